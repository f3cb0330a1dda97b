package limited

import (
	"sync/atomic"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
)

const (
	// maxSteps is a budget. A step is one operation, one element of a value, or bytesPerStep of text.
	maxSteps     = 1_000_000
	bytesPerStep = 16
	// freeSteps, and a step for each byte of an expression, are not taken from the budget. So a large
	// literal is always evaluated, and so is a small expression however often it is asked for.
	freeSteps = 100
	// maxTime ends the work that steps do not measure, such as cty's search for the common type of a list.
	maxTime = 10 * time.Second
	// maxBinaryExponent is that of 1e999.
	maxBinaryExponent = 3400
)

// Budget is the work that several expressions may take together. The zero value
// is a full budget. It is safe for concurrent use.
type Budget struct{ spent atomic.Int64 }

// Value is expr.Value(scope), with a budget of its own.
func Value(expr hcl.Expression, scope *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	return new(Budget).Value(expr, scope)
}

// Text evaluates an expression, and reports whether it gives a string that is known and not null.
func Text(expr hcl.Expression, scope *hcl.EvalContext) (string, bool) {
	value, diags := Value(expr, scope)
	if diags.HasErrors() || !ctyvalue.IsText(value) {
		return "", false
	}
	return value.AsString(), true
}

// Value is expr.Value(scope). If that exceeds the budget, it returns an unknown value and one error.
func (b *Budget) Value(expr hcl.Expression, scope *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	native, isNative := expr.(hclsyntax.Expression)
	if !isNative && scope == nil {
		return expr.Value(nil) // Without a scope, JSON is only data.
	} else if !isNative {
		var diags hcl.Diagnostics
		if native, diags = fromJSON(expr); diags.HasErrors() {
			return cty.DynamicVal, diags
		}
	}
	if isTrivial(native) {
		return native.Value(scope)
	}

	m := &meter{budget: b, free: freeSteps + expr.Range().End.Byte - expr.Range().Start.Byte}
	var (
		value    cty.Value
		diags    hcl.Diagnostics
		panicked any
		done     = make(chan struct{})
	)
	go func() {
		defer close(done)
		defer func() { panicked = recover() }()
		value, diags = m.wrap(native, false).Value(m.withMeteredFunctions(native, scope))
	}()
	select {
	case <-done:
		if panicked != nil {
			panic(panicked)
		}
		if !m.exceeded {
			return value, diags
		}
	case <-time.After(maxTime):
		b.spent.Add(maxSteps) // The goroutine stops at its next step.
	}
	return cty.DynamicVal, refuse(expr.Range(), "Too much to evaluate",
		"The limit is %d steps and %s. A step is one operation, one element of a collection, or %d bytes of text. "+
			"Look for nested for expressions, or for a function that makes a very large value.", maxSteps, maxTime, bytesPerStep)
}

// isTrivial reports whether an expression only names a value that exists already.
func isTrivial(expr hclsyntax.Expression) bool {
	switch expr := expr.(type) {
	case *hclsyntax.LiteralValueExpr, *hclsyntax.ScopeTraversalExpr:
		return true
	case *hclsyntax.TemplateExpr:
		return expr.IsStringLiteral()
	}
	return false
}

// meter counts the steps of one evaluation.
type meter struct {
	budget   *Budget
	free     int
	exceeded bool
}

// spend takes steps, and reports whether the evaluation may continue.
func (m *meter) spend(steps int) bool {
	if m.free -= steps; m.free < 0 {
		m.exceeded = m.exceeded || m.budget.spent.Add(int64(-m.free)) > maxSteps
		m.free = 0
	}
	return !m.exceeded
}

// spendOnValue takes the steps that writing a value out would take. A value that
// holds another twice is cheap to build, but not to compare, convert or print.
func (m *meter) spendOnValue(value cty.Value) bool {
	value, _ = value.Unmark()
	switch t := value.Type(); {
	case t == cty.NilType:
		return m.spend(1)
	case value.IsNull() || !value.IsKnown():
		return m.spendOnType(t)
	case t == cty.String:
		return m.spend(1 + len(value.AsString())/bytesPerStep)
	case t == cty.Number:
		exponent := value.AsBigFloat().MantExp(nil)
		if exponent = max(exponent, -exponent); exponent > maxBinaryExponent {
			m.exceeded = true
		}
		return m.spend(1 + exponent/64)
	case !value.CanIterateElements() || value.LengthInt() == 0:
		return m.spendOnType(t)
	}
	for key, element := range value.Elements() {
		if key.Type() == cty.String && key.IsKnown() && !key.IsNull() && !key.IsMarked() {
			m.spend(len(key.AsString()) / bytesPerStep)
		}
		if !m.spendOnValue(element) {
			return false
		}
	}
	return m.spend(1)
}

func (m *meter) spendOnType(t cty.Type) bool {
	if !m.spend(1) {
		return false
	}
	switch {
	case t.IsCollectionType():
		m.spendOnType(t.ElementType())
	case t.IsTupleType():
		for _, element := range t.TupleElementTypes() {
			m.spendOnType(element)
		}
	case t.IsObjectType():
		for _, attribute := range t.AttributeTypes() {
			m.spendOnType(attribute)
		}
	}
	return !m.exceeded
}
