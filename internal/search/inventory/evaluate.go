package inventory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers/listings"
)

// This file evaluates the expressions of the package listings. They are our own, so they need no budget.

// errUnread is wrapped by the error of an expression that needs a fact which could not be read.
var errUnread = errors.New("what it depends on could not be read")

func (w *walk) evaluate(ctx context.Context, expr hcl.Expression, variables map[string]cty.Value) (cty.Value, error) {
	facts := map[string]cty.Value{}
	for _, name := range factsIn(expr) {
		var err error
		if facts[name], err = w.fact(ctx, name); err != nil {
			return cty.NilVal, fmt.Errorf("%w: %w", errUnread, err)
		}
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

func factsIn(expr hcl.Expression) (names []string) {
	for _, steps := range expr.Variables() {
		if steps.RootName() == "fact" {
			names = append(names, steps[1].(hcl.TraverseAttr).Name)
		}
	}
	return names
}

// fact reads a fact once. A failure is entered under the name of its data source.
func (w *walk) fact(ctx context.Context, name string) (cty.Value, error) {
	read, _ := w.factValues.LoadOrStore(name, sync.OnceValues(func() (cty.Value, error) {
		fact := w.facts[name]
		from := lo.Filter(slices.Concat(w.given, w.listed), func(o *Object, _ int) bool {
			return o.TypeName == fact.From
		})
		if err := w.failureOf(fact.From); err != nil && len(from) == 0 {
			return cty.NilVal, err
		}
		value, err := w.readFact(ctx, fact, from)
		if err == nil || errors.Is(err, errUnread) {
			return value, err
		}
		w.fail(cmp.Or(fact.Source, fact.From), err)
		if fact.InParts == nil || denied.MatchString(err.Error()) {
			return value, err
		}
		fact.Arguments = fact.InParts
		values, _ := w.query(ctx, fact.Query, fact.Value, nil) // The failure is entered already.
		return merge(values), nil
	}))
	return read.(func() (cty.Value, error))()
}

func (w *walk) readFact(ctx context.Context, fact listings.Fact, from []*Object) (cty.Value, error) {
	if fact.From == "" {
		values, err := w.query(ctx, fact.Query, fact.Value, nil)
		return lo.FirstOrEmpty(values), err
	}
	var all []cty.Value
	for _, o := range from {
		values, err := w.query(ctx, fact.Query, fact.Value, map[string]cty.Value{"from": o.Value})
		if err != nil {
			return cty.NilVal, err
		}
		all = append(all, values...)
	}
	return merge(all), nil
}

func merge(values []cty.Value) cty.Value {
	merged := map[string]cty.Value{}
	for _, value := range values {
		maps.Copy(merged, value.AsValueMap())
	}
	return cty.ObjectVal(merged)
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
		scope := lo.Assign(variables)
		var value cty.Value
		var err error
		if q.Source != "" {
			scope["data"], err = w.reader.ReadData(ctx, q.Source, arguments)
		}
		if err == nil {
			value, err = w.evaluate(ctx, expr, scope)
		}
		if errors.Is(err, cloud.ErrNoAnswer) {
			return values, err
		}
		if failure = cmp.Or(failure, err); err == nil {
			values = append(values, value)
		}
	}
	return values, failure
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
	return lo.Compact(lo.Map(collection.AsValueSlice(), func(v cty.Value, _ int) string { return cloud.Text(v) }))
}
