package inventory

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

// This file evaluates the expressions of the package listings. They are our own, so they need no budget.

// errUnread is wrapped by the error of an expression that needs a fact which could not be read.
var errUnread = errors.New("what it depends on could not be read")

func (w *walk) evaluate(ctx context.Context, expr hcl.Expression, variables map[string]cty.Value) (cty.Value, error) {
	facts := map[string]cty.Value{}
	for _, name := range factsIn(expr) {
		r := w.fact(ctx, name)
		if r.err != nil {
			return cty.NilVal, fmt.Errorf("%w: %w", errUnread, r.err)
		}
		facts[name] = r.value
	}
	scope := (&hcl.EvalContext{Variables: variables, Functions: w.knowledge.Functions}).NewChild()
	scope.Variables = map[string]cty.Value{"fact": cty.ObjectVal(facts)}
	value, diags := expr.Value(scope)
	switch {
	case diags.HasErrors():
		return cty.NilVal, fmt.Errorf("the provider's answer is not what the built-in table expects: %w", diags)
	case value.IsNull() && value.Type().IsCollectionType():
		return cty.EmptyTupleVal, nil // A data source that finds nothing may leave its list unset.
	case value.IsNull() || !value.IsKnown():
		return cty.NilVal, fmt.Errorf("the built-in table gives no value at %s", expr.Range())
	}
	return value, nil
}

// argumentsOf gives the arguments of each of a query's calls.
func (w *walk) argumentsOf(
	ctx context.Context, q providers.Query, variables map[string]cty.Value,
) ([]map[string]cty.Value, error) {
	if q.Arguments == nil {
		return []map[string]cty.Value{nil}, nil
	}
	value, err := w.evaluate(ctx, q.Arguments.Expr, variables)
	if err != nil {
		return nil, err
	}
	if value.Type().IsObjectType() {
		value = cty.TupleVal([]cty.Value{value})
	}
	return lo.Map(value.AsValueSlice(), func(v cty.Value, _ int) map[string]cty.Value { return v.AsValueMap() }), nil
}

// query evaluates an expression for each reading of the query's data source, or once if it has none.
// After an error it still gives the values that it has.
func (w *walk) query(
	ctx context.Context, q providers.Query, expr hcl.Expression, variables map[string]cty.Value,
) (values []cty.Value, failure error) {
	calls, failure := w.argumentsOf(ctx, q, variables)
	for _, arguments := range calls {
		value, err := w.call(ctx, q.Source, arguments, expr, variables)
		if errors.Is(err, cloud.ErrNoAnswer) {
			return values, err
		}
		if failure = cmp.Or(failure, err); err == nil {
			values = append(values, value)
		}
	}
	return values, failure
}

// call evaluates an expression for one reading of a data source, which may be "".
func (w *walk) call(
	ctx context.Context, source string, arguments map[string]cty.Value, expr hcl.Expression, variables map[string]cty.Value,
) (_ cty.Value, err error) {
	scope := lo.Assign(variables)
	if source != "" {
		if scope["data"], err = w.reader.ReadData(ctx, source, arguments); err != nil {
			return cty.NilVal, err
		}
	}
	return w.evaluate(ctx, expr, scope)
}

func (w *walk) queryIDs(
	ctx context.Context, q providers.Query, variables map[string]cty.Value,
) (ids []string, _ error) {
	values, err := w.query(ctx, q, q.IDs.Expr, variables)
	for _, value := range values {
		ids = append(ids, texts(value)...)
	}
	return lo.Uniq(ids), err
}

// texts gives the strings in a collection, without those that are null or empty.
func texts(collection cty.Value) []string {
	return lo.Compact(lo.Map(collection.AsValueSlice(), func(v cty.Value, _ int) string { return ctyvalue.Text(v) }))
}
