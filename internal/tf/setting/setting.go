// Package setting reads a configuration file as a flat list of blocks and
// arguments, which looks the same for native syntax and for JSON.
package setting

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// Setting is a block or an argument of a configuration file, in either syntax.
type Setting struct {
	// Path holds the types and labels of the blocks around it, and its own name.
	Path []string
	// Expr is nil for a block, and in JSON for all but a string. In JSON the
	// ranges inside it count from the start of that string.
	Expr hclsyntax.Expression
	// Elements are the strings of a JSON array.
	Elements []hclsyntax.Expression
	// Whole spans the name and the value. Value is empty for a block in native syntax.
	Whole, Value hcl.Range
}

// Name is the last element of the path.
func (s Setting) Name() string { return s.Path[len(s.Path)-1] }

// Is reports whether the path is this one; "*" stands for any name.
func (s Setting) Is(path ...string) bool {
	return slices.EqualFunc(s.Path, path, func(have, want string) bool { return want == "*" || have == want })
}

// Text gives the value if it is a string that needs no more than scope.
func (s Setting) Text(scope *hcl.EvalContext) (string, bool) {
	if s.Expr == nil {
		return "", false
	}
	return limited.Text(s.Expr, scope)
}

// IsJSON reports whether a file is in JSON syntax.
func IsJSON(path string) bool { return strings.HasSuffix(path, ".json") }

// IsConfigFile reports whether either engine reads a file as configuration.
func IsConfigFile(path string) bool {
	path = strings.TrimSuffix(path, ".json")
	return strings.HasSuffix(path, ".tf") || strings.HasSuffix(path, ".tofu")
}

// Parse lists all that a file holds, in its order: a block before its content.
func Parse(path string, src []byte) (all []Setting, err error) {
	if IsJSON(path) {
		expr, diags := limited.ParseJSONExpression(src, path)
		return jsonSettings(nil, expr), tfconfig.Error(diags)
	}
	file, diags := limited.ParseConfig(src, path, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, tfconfig.Error(diags)
	}
	all = nativeSettings(nil, file.Body.(*hclsyntax.Body))
	slices.SortFunc(all, func(a, b Setting) int { return cmp.Compare(a.Whole.Start.Byte, b.Whole.Start.Byte) })
	return all, nil
}

func nativeSettings(path []string, body *hclsyntax.Body) (all []Setting) {
	for name, attribute := range body.Attributes {
		value := hcl.RangeBetween(attribute.Expr.Range(), attribute.SrcRange)
		all = append(all, Setting{Path: slices.Concat(path, []string{name}), Expr: attribute.Expr, Whole: attribute.SrcRange, Value: value})
	}
	for _, block := range body.Blocks {
		inner := slices.Concat(path, []string{block.Type}, block.Labels)
		all = append(append(all, Setting{Path: inner, Whole: block.Range()}), nativeSettings(inner, block.Body)...)
	}
	return all
}

// jsonSettings uses HCL's JSON parser, since it keeps both values of a repeated key.
func jsonSettings(path []string, expr hcl.Expression) (all []Setting) {
	elements, _ := hcl.ExprList(expr)
	for _, element := range elements {
		all = append(all, jsonSettings(path, element)...)
	}
	pairs, _ := hcl.ExprMap(expr)
	for _, pair := range pairs {
		key, _ := limited.Value(pair.Key, nil)
		if key.AsString() == "//" {
			continue
		}
		s := Setting{
			Path:  slices.Concat(path, []string{key.AsString()}),
			Whole: hcl.RangeBetween(pair.Key.Range(), pair.Value.Range()), Value: pair.Value.Range(),
		}
		s.Expr = jsonTemplate(pair.Value)
		elements, _ := hcl.ExprList(pair.Value)
		for _, element := range elements {
			if template := jsonTemplate(element); template != nil {
				s.Elements = append(s.Elements, template)
			}
		}
		all = append(append(all, s), jsonSettings(s.Path, pair.Value)...)
	}
	return all
}

// jsonTemplate parses a JSON string as the engines do, and returns nil for any other value.
func jsonTemplate(expr hcl.Expression) hclsyntax.Expression {
	value, _ := limited.Value(expr, nil)
	if value.Type() != cty.String {
		return nil
	}
	template, diags := limited.ParseTemplate([]byte(value.AsString()), expr.Range().Filename, hcl.InitialPos)
	if diags.HasErrors() {
		return nil
	}
	return template
}

// InProvider reports whether a setting is in a provider block, and not in a map of tags or labels.
func (s Setting) InProvider() bool {
	return s.Path[0] == "provider" && len(s.Path) > 2 &&
		!slices.ContainsFunc(s.Path[2:], func(name string) bool { return strings.HasSuffix(name, "tags") || strings.HasSuffix(name, "labels") })
}
