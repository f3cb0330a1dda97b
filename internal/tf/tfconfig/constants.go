package tfconfig

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/functions"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclread"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
)

// Constants lists the constant values of the arguments, at any depth of the
// block, whose names match. In a JSON file it sees the top level only.
func (r *Resource) Constants(match func(argument string) bool) []cty.Value {
	// With no context at all, a template in JSON would count as its own text.
	return r.values(match, &hcl.EvalContext{})
}

// Evaluated is like Constants for one name, and also calls the functions that we have.
func (r *Resource) Evaluated(name string) []cty.Value {
	return r.values(func(argument string) bool { return argument == name }, &hcl.EvalContext{Functions: functions.Common})
}

func (r *Resource) values(match func(argument string) bool, scope *hcl.EvalContext) []cty.Value {
	var values []cty.Value
	add := func(name string, expr hcl.Expression) {
		if !match(name) {
			return
		}
		if value, diags := limited.Value(expr, scope); !diags.HasErrors() {
			values = append(values, value)
		}
	}
	if _, native := r.body.(*hclsyntax.Body); !native {
		attrs, _ := r.body.JustAttributes()
		for name, attr := range attrs {
			add(name, attr.Expr)
		}
	}
	for _, attr := range hclread.Nodes[*hclsyntax.Attribute](r.body) {
		add(attr.Name, attr.Expr)
	}
	return values
}

// sensitiveConstants lists the constants that a file passes to sensitive().
func sensitiveConstants(file *hcl.File) []cty.Value {
	var values []cty.Value
	for _, call := range hclread.Nodes[*hclsyntax.FunctionCallExpr](file.Body) {
		if call.Name == "sensitive" && len(call.Args) == 1 {
			if value, diags := limited.Value(call.Args[0], nil); !diags.HasErrors() {
				values = append(values, value)
			}
		}
	}
	return values
}
