package archive

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// setting is a block or an argument of a configuration file, in either syntax.
type setting struct {
	// path holds the types and labels of the blocks around it, and its own name.
	path []string
	// expr is nil for a block, and in JSON for all but a string.
	expr         hclsyntax.Expression
	whole, value hcl.Range
}

func (s setting) name() string { return s.path[len(s.path)-1] }

// is reports whether the path is this one; "*" stands for any name.
func (s setting) is(path ...string) bool {
	return slices.EqualFunc(s.path, path, func(have, want string) bool { return want == "*" || have == want })
}

// text gives the value if it is a string that needs no more than scope.
func (s setting) text(scope *hcl.EvalContext) (string, bool) {
	if s.expr == nil {
		return "", false
	}
	value, diags := s.expr.Value(scope)
	if diags.HasErrors() || !value.IsKnown() || value.IsNull() || value.Type() != cty.String {
		return "", false
	}
	return value.AsString(), true
}

func isJSON(path string) bool { return strings.HasSuffix(path, ".json") }

func isConfigFile(path string) bool {
	path = strings.TrimSuffix(path, ".json")
	return strings.HasSuffix(path, ".tf") || strings.HasSuffix(path, ".tofu")
}

// settings lists all that a file holds, in its order: a block before its content.
func settings(path string, src []byte) (all []setting, err error) {
	if isJSON(path) {
		expr, diags := hcljson.ParseExpression(src, path)
		return jsonSettings(nil, expr), tfconfig.Error(diags)
	}
	file, diags := hclsyntax.ParseConfig(src, path, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, tfconfig.Error(diags)
	}
	all = nativeSettings(nil, file.Body.(*hclsyntax.Body))
	slices.SortFunc(all, func(a, b setting) int { return cmp.Compare(a.whole.Start.Byte, b.whole.Start.Byte) })
	return all, nil
}

func nativeSettings(path []string, body *hclsyntax.Body) (all []setting) {
	for name, attribute := range body.Attributes {
		value := hcl.RangeBetween(attribute.Expr.Range(), attribute.SrcRange)
		all = append(all, setting{path: slices.Concat(path, []string{name}), expr: attribute.Expr, whole: attribute.SrcRange, value: value})
	}
	for _, block := range body.Blocks {
		inner := slices.Concat(path, []string{block.Type}, block.Labels)
		all = append(append(all, setting{path: inner, whole: block.Range()}), nativeSettings(inner, block.Body)...)
	}
	return all
}

// jsonSettings uses HCL's JSON parser, since it keeps both values of a repeated key.
func jsonSettings(path []string, expr hcl.Expression) (all []setting) {
	elements, _ := hcl.ExprList(expr)
	for _, element := range elements {
		all = append(all, jsonSettings(path, element)...)
	}
	pairs, _ := hcl.ExprMap(expr)
	for _, pair := range pairs {
		key, _ := pair.Key.Value(nil)
		if key.AsString() == "//" {
			continue
		}
		s := setting{
			path:  slices.Concat(path, []string{key.AsString()}),
			whole: hcl.RangeBetween(pair.Key.Range(), pair.Value.Range()), value: pair.Value.Range(),
		}
		if value, _ := pair.Value.Value(nil); value.Type() == cty.String {
			if template, diags := hclsyntax.ParseTemplate([]byte(value.AsString()), s.whole.Filename, hcl.InitialPos); !diags.HasErrors() {
				s.expr = template
			}
		}
		all = append(append(all, s), jsonSettings(s.path, pair.Value)...)
	}
	return all
}

// editor changes the settings of one file, which must come in their order.
type editor struct {
	src, out []byte
	done     int
}

// replaced reports whether a setting lies inside one that has been replaced or removed.
func (e *editor) replaced(s setting) bool { return s.whole.Start.Byte < e.done }

func (e *editor) splice(start, end int, text string) {
	e.out, e.done = append(append(e.out, e.src[e.done:start]...), text...), end
}

// set gives an argument a value, which is quoted already.
func (e *editor) set(s setting, quoted string) {
	e.splice(s.value.Start.Byte, s.value.End.Byte, quoted)
}

func (e *editor) remove(s setting) {
	start, end := s.whole.Start.Byte, s.whole.End.Byte
	if isJSON(s.whole.Filename) {
		// A comment takes its place, so that the commas stay valid.
		e.splice(start, end, `"//": "removed"`)
		return
	}
	before, after := bytes.TrimRight(e.src[:start], " \t"), bytes.TrimLeft(e.src[end:], " \t\r")
	if bytes.HasSuffix(before, []byte("\n")) && bytes.HasPrefix(after, []byte("\n")) {
		start, end = len(before), len(e.src)-len(after)+1
	}
	e.splice(start, end, "")
}

func (e *editor) result() []byte { return append(e.out, e.src[e.done:]...) }
