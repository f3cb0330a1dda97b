package limited

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"
)

// metered is a node of a syntax tree that counts its steps. Once the budget is
// spent it is unknown, which makes HCL skip the loops and calls that use it.
type metered struct {
	hclsyntax.Expression
	meter *meter
	// paysForValue is set if the node's value is not made of parts that were paid for already.
	paysForValue bool
}

func (e metered) Value(scope *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if !e.meter.spend(1) {
		return cty.DynamicVal, nil
	}
	value, diags := e.Expression.Value(scope)
	for _, d := range diags {
		e.meter.spend(1 + len(d.Detail)/bytesPerStep)
	}
	if e.meter.exceeded || e.paysForValue && !e.meter.spendOnValue(value) {
		return cty.DynamicVal, nil
	}
	return value, diags
}

// wrap copies a syntax tree, with a meter on each node. used is false where the value is
// only looked into or passed on, so that var.large[key] does not cost the size of var.large.
func (m *meter) wrap(expr hclsyntax.Expression, used bool) hclsyntax.Expression {
	use := func(part hclsyntax.Expression) hclsyntax.Expression { return m.wrap(part, true) }
	useAll := func(parts []hclsyntax.Expression) []hclsyntax.Expression {
		return lo.Map(parts, func(part hclsyntax.Expression, _ int) hclsyntax.Expression { return use(part) })
	}
	switch e := expr.(type) {
	case nil:
		return nil
	case *hclsyntax.ParenthesesExpr:
		return m.wrap(e.Expression, used)
	case *hclsyntax.TemplateWrapExpr:
		return m.wrap(e.Wrapped, used)
	case *hclsyntax.ObjectConsKeyExpr:
		// HCL takes a bare name as the key itself, and must still recognise it.
		_, isReference := e.Wrapped.(*hclsyntax.ScopeTraversalExpr)
		if !e.ForceNonLiteral && (isReference || hcl.ExprAsKeyword(e.Wrapped) != "") {
			return metered{e, m, true}
		}
		c := *e
		c.Wrapped = use(e.Wrapped)
		return &c
	case *hclsyntax.RelativeTraversalExpr:
		c := *e
		c.Source = m.wrap(e.Source, false)
		return metered{&c, m, used}
	case *hclsyntax.IndexExpr:
		c := *e
		c.Collection, c.Key = m.wrap(e.Collection, false), use(e.Key)
		return metered{&c, m, used}
	case *hclsyntax.SplatExpr:
		c := *e
		c.Source, c.Each = m.wrap(e.Source, false), use(e.Each)
		return metered{&c, m, used}
	case *hclsyntax.FunctionCallExpr:
		c := *e
		c.Args = useAll(e.Args)
		return metered{&c, m, true}
	case *hclsyntax.BinaryOpExpr:
		c := *e
		c.LHS, c.RHS = use(e.LHS), use(e.RHS)
		return metered{&c, m, true}
	case *hclsyntax.UnaryOpExpr:
		c := *e
		c.Val = use(e.Val)
		return metered{&c, m, true}
	case *hclsyntax.ConditionalExpr:
		c := *e
		c.Condition, c.TrueResult, c.FalseResult = use(e.Condition), use(e.TrueResult), use(e.FalseResult)
		return metered{&c, m, false}
	case *hclsyntax.TupleConsExpr:
		c := *e
		c.Exprs = useAll(e.Exprs)
		return metered{&c, m, false}
	case *hclsyntax.ObjectConsExpr:
		c := *e
		c.Items = make([]hclsyntax.ObjectConsItem, len(e.Items))
		for i, item := range e.Items {
			c.Items[i] = hclsyntax.ObjectConsItem{KeyExpr: use(item.KeyExpr), ValueExpr: use(item.ValueExpr)}
		}
		return metered{&c, m, false}
	case *hclsyntax.ForExpr:
		c := *e
		c.CollExpr, c.KeyExpr, c.ValExpr, c.CondExpr = use(e.CollExpr), use(e.KeyExpr), use(e.ValExpr), use(e.CondExpr)
		return metered{&c, m, false}
	case *hclsyntax.TemplateExpr:
		c := *e
		c.Parts = useAll(e.Parts)
		return metered{&c, m, false}
	case *hclsyntax.TemplateJoinExpr:
		return metered{&hclsyntax.TemplateJoinExpr{Tuple: use(e.Tuple)}, m, false}
	}
	return metered{expr, m, used}
}

// Native gives an expression in native syntax. What is not valid in JSON syntax is left to the engine to report.
func Native(expr hcl.Expression) hclsyntax.Expression {
	native, isNative := expr.(hclsyntax.Expression)
	if !isNative {
		native, _ = fromJSON(expr)
	}
	return native
}

// fromJSON gives an expression in JSON syntax as the same one in native syntax.
func fromJSON(expr hcl.Expression) (hclsyntax.Expression, hcl.Diagnostics) {
	var all hcl.Diagnostics
	convert := func(part hcl.Expression) hclsyntax.Expression {
		native, diags := fromJSON(part)
		all = append(all, diags...)
		return native
	}
	if elements, diags := hcl.ExprList(expr); !diags.HasErrors() {
		tuple := &hclsyntax.TupleConsExpr{SrcRange: expr.Range(), OpenRange: expr.StartRange()}
		for _, element := range elements {
			tuple.Exprs = append(tuple.Exprs, convert(element))
		}
		return tuple, all
	}
	if pairs, diags := hcl.ExprMap(expr); !diags.HasErrors() {
		object := &hclsyntax.ObjectConsExpr{SrcRange: expr.Range(), OpenRange: expr.StartRange()}
		for _, pair := range pairs {
			object.Items = append(object.Items, hclsyntax.ObjectConsItem{KeyExpr: convert(pair.Key), ValueExpr: convert(pair.Value)})
		}
		return object, all
	}
	value, diags := expr.Value(nil)
	if diags.HasErrors() || value.Type() != cty.String {
		return &hclsyntax.LiteralValueExpr{Val: value, SrcRange: expr.Range()}, diags
	}
	return ParseTemplate([]byte(value.AsString()), expr.Range().Filename, expr.Range().Start)
}
