package tfconfig

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Constants lists the constant values of the arguments, at any depth of the
// block, whose names match. Of JSON it sees the top level only.
func (r *Resource) Constants(match func(argument string) bool) []cty.Value {
	var values []cty.Value
	add := func(name string, expr hcl.Expression) {
		if value, diags := expr.Value(nil); !diags.HasErrors() && match(name) {
			values = append(values, value)
		}
	}
	body, native := r.body.(*hclsyntax.Body)
	if !native {
		attrs, _ := r.body.JustAttributes()
		for name, attr := range attrs {
			add(name, attr.Expr)
		}
		return values
	}
	_ = hclsyntax.VisitAll(body, func(node hclsyntax.Node) hcl.Diagnostics {
		if attr, ok := node.(*hclsyntax.Attribute); ok {
			add(attr.Name, attr.Expr)
		}
		return nil
	})
	return values
}

// sensitiveConstants lists the constants that a file passes to sensitive().
func sensitiveConstants(file *hcl.File) []cty.Value {
	var values []cty.Value
	if body, native := file.Body.(*hclsyntax.Body); native {
		_ = hclsyntax.VisitAll(body, func(node hclsyntax.Node) hcl.Diagnostics {
			if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && call.Name == "sensitive" && len(call.Args) == 1 {
				if value, diags := call.Args[0].Value(nil); !diags.HasErrors() {
					values = append(values, value)
				}
			}
			return nil
		})
	}
	return values
}
