package origin

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// ImportInputs gives all that the import blocks depend on: the values of variables and the texts of locals.
// Two revisions with equal inputs import the same objects. The result is unknown if a block depends on
// anything else, such as a resource, or is not in the root module in native syntax.
func (t *Tracer) ImportInputs() cty.Value {
	var open []hcl.Traversal
	for _, block := range t.root.Config.Imports() {
		body, native := block.Body.(*hclsyntax.Body)
		if !native || block.Module != "" {
			return cty.DynamicVal
		}
		for name, attribute := range body.Attributes {
			references := attribute.Expr.Variables()
			if (name == "to" || name == "provider") && len(references) > 0 {
				// The first reference is the address itself, and not a value.
				references = references[1:]
			}
			open = append(open, references...)
		}
	}
	inputs := map[string]cty.Value{}
	for ; len(open) > 0; open = open[1:] {
		root, keys := open[0].RootName(), keysOf(open[0][1:])
		if root == "each" || root == "path" || root == "terraform" {
			continue
		} else if len(keys) == 0 {
			return cty.DynamicVal
		}
		name := keyText(keys[0])
		if _, seen := inputs[root+"."+name]; seen {
			continue
		}
		switch local := t.top.module.locals[name]; {
		case root == "var":
			inputs["var."+name] = t.top.variable(name)
		case root == "local" && local != nil:
			at := local.Expr.Range()
			inputs["local."+name] = cty.StringVal(t.file(at.Filename).Slice(at))
			open = append(open, local.Expr.Variables()...)
		default:
			return cty.DynamicVal
		}
	}
	return cty.ObjectVal(inputs)
}
