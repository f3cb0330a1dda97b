package sensitive

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclread"
)

// marked lists the expressions in an argument that are sensitive by their name,
// or by a call of sensitive().
func marked(a argument) (found []hclsyntax.Expression) {
	if (secret.IsSecretField(a.valueName()) || a.isHeaderValue()) && !isSwitch(a.Expr) {
		found = append(found, a.Expr)
	}
	for _, node := range hclread.Nodes[hclsyntax.Node](a.Expr) {
		switch node := node.(type) {
		case *hclsyntax.FunctionCallExpr:
			if node.Name == "sensitive" {
				found = append(found, node)
			}
		case *hclsyntax.ObjectConsExpr:
			for _, item := range node.Items {
				if secret.IsSecretField(keyOf(item.KeyExpr)) && !isSwitch(item.ValueExpr) {
					found = append(found, item.ValueExpr)
				}
			}
		}
	}
	return found
}

// valueName is the name by which a reader knows the argument's value. It is empty
// where the value is no data, as in a variable's type.
func (a argument) valueName() string {
	switch {
	case a.inVarFile:
	case a.Is("variable", "*", "default"):
		return a.Path[1]
	case a.Path[0] == "terraform" && slices.Contains(a.Path, "required_providers"):
		return ""
	}
	return a.Name()
}

var headersName = regexp.MustCompile(`(^|_)headers?$`)

// isHeaderValue reports whether the argument gives a provider the values of extra
// HTTP headers. These are how gateways are passed, under any name.
func (a argument) isHeaderValue() bool {
	return a.InProvider() && a.Name() != "name" && slices.ContainsFunc(a.Path[2:], headersName.MatchString)
}

// isSwitch reports whether an expression is true, false or null, as in skip_child_token = true.
func isSwitch(expr hclsyntax.Expression) bool {
	literal, ok := expr.(*hclsyntax.LiteralValueExpr)
	return ok && (literal.Val.IsNull() || literal.Val.Type() == cty.Bool)
}

// declared lists the parts of an argument that a provider's schema calls sensitive.
func (e *Expressions) declared(a argument) (parts []part) {
	path := a.Path
	if path[0] == "check" && len(path) > 2 {
		path = path[2:]
	}
	if a.inVarFile || len(path) < 3 {
		return nil
	}
	for source, provider := range e.schemas {
		var schema *tfjson.Schema
		below := path[3:]
		switch path[0] {
		case "resource":
			schema = provider.ResourceSchemas[path[1]]
		case "data":
			schema = provider.DataSourceSchemas[path[1]]
		case "provider":
			if e.mayBeCalled(source, path[1]) {
				schema, below = provider.ConfigSchema, path[2:]
			}
		}
		if schema != nil && schema.Block != nil {
			parts = append(parts, declaredIn(schema.Block, below)...)
		}
	}
	return parts
}

// mayBeCalled reports whether a local name may stand for a provider. A name that
// is no provider's own may stand for any.
func (e *Expressions) mayBeCalled(source, localName string) bool {
	for other := range e.schemas {
		if strings.HasSuffix(other, "/"+localName) {
			return strings.HasSuffix(source, "/"+localName)
		}
	}
	return true
}

func declaredIn(block *tfjson.SchemaBlock, path []string) []part {
	if len(path) > 3 && path[0] == "dynamic" && path[2] == "content" {
		path = append([]string{path[1]}, path[3:]...)
	}
	if len(path) == 0 {
		return nil
	}
	if nested := block.NestedBlocks[path[0]]; nested != nil && len(path) > 1 {
		if nested.NestingMode == tfjson.SchemaNestingModeMap {
			path = path[1:] // The block has a label.
		}
		return declaredIn(nested.Block, path[1:])
	}
	attribute := block.Attributes[path[0]]
	// In JSON each member of an attribute is a setting of its own.
	if attribute != nil && !attribute.Sensitive && attribute.AttributeNestedType != nil && len(path) > 1 {
		if attribute.AttributeNestedType.NestingMode == tfjson.SchemaNestingModeMap {
			path = path[1:]
		}
		return declaredIn(&tfjson.SchemaBlock{Attributes: attribute.AttributeNestedType.Attributes}, path[1:])
	}
	return sensitiveParts(attribute)
}

func sensitiveParts(attribute *tfjson.SchemaAttribute) (parts []part) {
	switch {
	case attribute == nil:
	case attribute.Sensitive || attribute.WriteOnly:
		parts = []part{nil}
	case attribute.AttributeNestedType != nil:
		var element part
		if attribute.AttributeNestedType.NestingMode != tfjson.SchemaNestingModeSingle {
			element = part{"*"}
		}
		for name, member := range attribute.AttributeNestedType.Attributes {
			for _, p := range sensitiveParts(member) {
				parts = append(parts, slices.Concat(element, part{name}, p))
			}
		}
	}
	return parts
}
