package origin

import (
	"math"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
)

// input is a part of an expression that has no rule of its own in follow. Values
// are tried for it, to see which brings the whole to its goal.
type input struct {
	expr hclsyntax.Expression
	// whole evaluates the whole expression with another value for the input. It gives
	// cty.NilVal if that fails.
	whole func(cty.Value) cty.Value
	// hints are goals for the input that the function at hand suggests.
	hints []goal
}

// solveForReferences tries the references in an expression as its inputs.
func (s *scope) solveForReferences(expr hclsyntax.Expression, g goal) []Option {
	var options []Option
	for _, reference := range expr.Variables() {
		options = append(options, s.solve(expr, g, input{
			expr: &hclsyntax.ScopeTraversalExpr{Traversal: reference, SrcRange: reference.SourceRange()},
			whole: func(value cty.Value) cty.Value {
				ctx, root := s.context(expr), reference.RootName()
				ctx.Variables[root] = goal{path: keysOf(reference[1:]), value: value}.apply(ctx.Variables[root])
				return evalIn(ctx, expr)
			},
		})...)
	}
	return options
}

// followCall tries the arguments of a function as its inputs, then the references in them.
func (s *scope) followCall(call *hclsyntax.FunctionCallExpr, g goal) []Option {
	if call.Name == "jsonencode" && len(call.Args) == 1 && g.operation == set {
		if document := decode(g.value); !document.IsNull() {
			return s.follow(call.Args[0], g.to(document))
		}
	}
	var inputs, constants []input
	for i, argument := range call.Args {
		in := input{expr: argument, hints: s.hints(call, i, g), whole: func(value cty.Value) cty.Value {
			changed := *call
			changed.Args = slices.Clone(call.Args)
			changed.Args[i] = &hclsyntax.LiteralValueExpr{Val: value}
			return evalIn(s.context(&changed), &changed)
		}}
		if value := s.eval(argument); s.constant(argument) && !isMapping(value) && !isSequence(value) {
			constants = append(constants, in)
		} else {
			inputs = append(inputs, in)
		}
	}
	// What is new goes into the last of the joined collections, which is shared least.
	if (call.Name == "merge" || call.Name == "concat") && (g.operation == push || valueAt(s.eval(call), g.path...).IsNull()) {
		slices.Reverse(inputs)
	}
	var options, inOwnEntry []Option
	for _, in := range append(inputs, constants...) {
		found := inheritOverriding(slices.Concat(options, inOwnEntry), s.solve(call, g, in))
		// In merge(local.defaults, local.settings[var.env]), the defaults serve other environments too.
		if call.Name == "merge" && s.isLookup(in.expr, maxLookupDepth) {
			inOwnEntry = append(inOwnEntry, found...)
		} else {
			options = append(options, found...)
		}
	}
	options = append(inOwnEntry, options...)
	return append(options, inheritOverriding(options, s.solveForReferences(call, g))...)
}

// maxLookupDepth bounds the locals that isLookup follows, which may form a cycle.
const maxLookupDepth = 8

// isLookup reports whether an expression takes one entry of a table, by a key that comes from
// a variable, a local or the workspace.
func (s *scope) isLookup(expr hclsyntax.Expression, depth int) bool {
	isOuterKey := func(key hclsyntax.Expression) bool {
		return slices.ContainsFunc(key.Variables(), func(reference hcl.Traversal) bool {
			return slices.Contains([]string{"var", "local", "terraform"}, reference.RootName())
		})
	}
	switch expr := expr.(type) {
	case *hclsyntax.IndexExpr:
		return isOuterKey(expr.Key)
	case *hclsyntax.RelativeTraversalExpr:
		return s.isLookup(expr.Source, depth)
	case *hclsyntax.FunctionCallExpr:
		return len(expr.Args) > 1 &&
			(expr.Name == "lookup" && isOuterKey(expr.Args[1]) || expr.Name == "try" && s.isLookup(expr.Args[0], depth))
	case *hclsyntax.ScopeTraversalExpr:
		if keys := keysOf(expr.Traversal[1:]); expr.Traversal.RootName() == "local" && len(keys) > 0 && depth > 0 {
			local := s.module.locals[keyText(keys[0])]
			return local != nil && s.isLookup(local.Expr, depth-1)
		}
	}
	return false
}

// hints gives the goals for an argument of the functions that move a value to another
// key, or between a list and a text.
func (s *scope) hints(call *hclsyntax.FunctionCallExpr, i int, g goal) []goal {
	switch {
	case (call.Name == "lookup" || call.Name == "element") && i == 0 && len(call.Args) > 1 && ctyvalue.Present(s.eval(call.Args[1])):
		return []goal{g.below(s.eval(call.Args[1]))}
	case (call.Name == "split" || call.Name == "join") && i == 1:
		inverse, kind := stdlib.SplitFunc, cty.String
		if call.Name == "split" {
			inverse, kind = stdlib.JoinFunc, cty.List(cty.String)
		}
		wanted, err := convert.Convert(g.apply(s.eval(call)), kind)
		if err == nil {
			if value, err := inverse.Call([]cty.Value{s.eval(call.Args[0]), wanted}); err == nil && value.IsWhollyKnown() {
				return []goal{g.to(value)}
			}
		}
	case call.Name == "concat" && len(g.path) > 0:
		index, _ := position(g.path[0], math.MaxInt)
		for _, earlier := range call.Args[:i] {
			if list := s.eval(earlier); isSequence(list) {
				index -= list.LengthInt()
			}
		}
		g.path = g.path[1:]
		return []goal{g.below(cty.NumberIntVal(int64(index)))}
	}
	return nil
}

// solve follows the first goal for an input that brings the whole expression to its own.
func (s *scope) solve(expr hclsyntax.Expression, g goal, in input) []Option {
	current, before := s.eval(in.expr), s.eval(expr)
	result := in.whole
	wanted := g.apply(before)
	if g.operation == set {
		wanted, result = g.value, func(value cty.Value) cty.Value {
			if value = in.whole(value); value == cty.NilVal {
				return value
			}
			return valueAt(value, g.path...)
		}
	}
	candidates := append(slices.Clip(in.hints), g)
	for _, value := range []cty.Value{g.value, solveNumber(result, wanted), solveText(result, wanted), cty.True, cty.False, null} {
		if value != cty.NilVal && value.IsWhollyKnown() && fits(value, current) {
			candidates = append(candidates, g.to(value))
		}
	}
	for _, candidate := range candidates {
		changed := candidate.apply(current)
		got := result(changed)
		switch {
		case got == cty.NilVal || equal(changed, current) || candidate.operation == set && !fits(candidate.value, valueAt(current, candidate.path...)):
		case !got.IsKnown() && !s.constant(in.expr):
			// Only a plan can tell. The likeliest case is that the value passes through.
			return s.follow(in.expr, candidate)
		case got.IsKnown() && !differ(got, wanted):
			return s.follow(in.expr, candidate)
		}
	}
	return nil
}

// fits reports whether a value is of a kind that an input could take.
func fits(value, input cty.Value) bool {
	if value.IsNull() || input.Type() == cty.DynamicPseudoType {
		return true
	}
	return value.Type().IsPrimitiveType() == input.Type().IsPrimitiveType() && (value.Type() == cty.Bool) == (input.Type() == cty.Bool)
}

// solveNumber inverts arithmetic such as days * 86400, if a whole number does it.
func solveNumber(result func(cty.Value) cty.Value, wanted cty.Value) cty.Value {
	var points []float64
	for _, value := range []cty.Value{result(cty.NumberIntVal(1)), result(cty.NumberIntVal(2)), wanted} {
		if !ctyvalue.Present(value) || value.Type() != cty.Number {
			return cty.NilVal
		}
		number, _ := value.AsBigFloat().Float64()
		points = append(points, number)
	}
	if points[0] == points[1] {
		return cty.NilVal
	}
	return cty.NumberIntVal(int64(math.Round(1 + (points[2]-points[0])/(points[1]-points[0]))))
}

// solveText inverts a template such as "${name}-jobs".
func solveText(result func(cty.Value) cty.Value, wanted cty.Value) cty.Value {
	const marker = "\x00"
	prefix, suffix, marked := strings.Cut(keyText(result(cty.StringVal(marker))), marker)
	rest, starts := strings.CutPrefix(keyText(wanted), prefix)
	middle, ends := strings.CutSuffix(rest, suffix)
	if !marked || !starts || !ends || !ctyvalue.Present(wanted) {
		return cty.NilVal
	}
	return cty.StringVal(middle)
}
