package origin

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/functions"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclread"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
)

// scope is a place in a module instance where expressions are evaluated.
type scope struct {
	*instance
	// bound holds each, count, and the names of for expressions and dynamic blocks.
	bound map[string]binding
	// values and loops keep work on a large collection from being repeated for each element.
	values map[hclsyntax.Expression]cty.Value
	loops  map[*hclsyntax.ForExpr]map[string]iteration
}

// binding is the value of a name, and the way back to where that comes from.
type binding struct {
	value cty.Value
	// follow is nil for a value that no edit can change, such as an instance key.
	follow func(goal) []Option
	// byWorkspace is set if the value depends on terraform.workspace.
	byWorkspace bool
}

func (s *scope) bind(name string, b binding) *scope {
	return &scope{instance: s.instance, bound: lo.Assign(s.bound, map[string]binding{name: b})}
}

// element is one element of the collection that an expression gives.
func (s *scope) element(collection hclsyntax.Expression, key cty.Value) binding {
	whole, b := s.eval(collection), binding{value: key, byWorkspace: s.byWorkspace(collection)}
	if !whole.Type().IsSetType() {
		b.value, b.follow = valueAt(whole, key), func(g goal) []Option { return s.follow(collection, g.below(key)) }
	}
	return b
}

// pair is the object with a key and a value that for_each gives.
func pair(key cty.Value, element binding) binding {
	return binding{
		value:       cty.ObjectVal(map[string]cty.Value{"key": key, "value": element.value}),
		byWorkspace: element.byWorkspace,
		follow: func(g goal) []Option {
			if element.follow == nil || len(g.path) == 0 || keyText(g.path[0]) != "value" {
				return nil
			}
			g.path = g.path[1:]
			return element.follow(g)
		},
	}
}

// repeated gives the scope inside one instance of a resource or a module call.
func (s *scope) repeated(block *hclsyntax.Block, key cty.Value) *scope {
	if key == cty.NilVal {
		return s
	}
	if forEach := block.Body.Attributes["for_each"]; forEach != nil {
		return s.bind("each", pair(key, s.element(forEach.Expr, key)))
	}
	return s.bind("count", binding{value: cty.ObjectVal(map[string]cty.Value{"index": key})})
}

// eval gives the value of an expression. It is null where the expression fails, as
// for an attribute that was left out, and unknown where only the engine can tell.
func (s *scope) eval(expr hclsyntax.Expression) cty.Value {
	value, done := s.values[expr]
	if !done {
		if value = evalIn(s.context(expr), expr); value == cty.NilVal {
			value = null
		}
		if s.values == nil {
			s.values = map[hclsyntax.Expression]cty.Value{}
		}
		s.values[expr] = value
	}
	return value
}

// evalIn gives cty.NilVal if the expression fails, and an unknown value if it is too costly.
func evalIn(ctx *hcl.EvalContext, expr hclsyntax.Expression) cty.Value {
	value, diags := limited.Value(expr, ctx)
	if diags.HasErrors() && !limited.Exceeded(diags) {
		return cty.NilVal
	}
	return value
}

// context holds only what an expression refers to, as the rest may be costly.
func (s *scope) context(expr hclsyntax.Expression) *hcl.EvalContext {
	ctx := &hcl.EvalContext{Variables: map[string]cty.Value{}, Functions: map[string]function.Function{}}
	for _, reference := range expr.Variables() {
		root, keys := reference.RootName(), keysOf(reference[1:])
		length := 1
		if root == "data" || root == "ephemeral" {
			length = 2
		}
		if b, bound := s.bound[root]; bound {
			ctx.Variables[root] = b.value
		} else if len(keys) < length {
			ctx.Variables[root] = cty.DynamicVal
		} else {
			names := []string{root}
			for _, key := range keys[:length] {
				names = append(names, keyText(key))
			}
			ctx.Variables[root] = goal{path: keys[:length], value: s.value(names)}.apply(ctx.Variables[root])
		}
	}
	for _, call := range hclread.Nodes[*hclsyntax.FunctionCallExpr](expr) {
		known, found := functions.Common[call.Name]
		ctx.Functions[call.Name] = known
		if !found {
			ctx.Functions[call.Name] = unknownFunction
		}
	}
	return ctx
}

var unknownFunction = function.New(&function.Spec{
	VarParam: &function.Parameter{Name: "arguments", Type: cty.DynamicPseudoType, AllowNull: true},
	Type:     function.StaticReturnType(cty.DynamicPseudoType),
	Impl:     func([]cty.Value, cty.Type) (cty.Value, error) { return cty.DynamicVal, nil },
})

// keysOf gives the attribute names and the indexes of a relative traversal.
func keysOf(traversal hcl.Traversal) []cty.Value {
	var keys []cty.Value
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			keys = append(keys, cty.StringVal(step.Name))
		case hcl.TraverseIndex:
			keys = append(keys, step.Key)
		}
	}
	return keys
}

// constant reports whether an expression is a value written out.
func (s *scope) constant(expr hclsyntax.Expression) bool {
	return len(expr.Variables()) == 0 && s.eval(expr).IsWhollyKnown()
}
