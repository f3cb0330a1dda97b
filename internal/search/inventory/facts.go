package inventory

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers/listings"
)

// reading is what is known of a fact. One that was read in part has a value, which may lack entries.
type reading struct {
	value cty.Value
	// err is set if there is no value.
	err error
	// failed names the data source or the type that could not be read in full, if there is one.
	failed string
	// parts has the arguments of the calls that succeeded, if the fact was read in parts.
	parts []cty.Value
}

func factsIn(expr hcl.Expression) (names []string) {
	for _, steps := range expr.Variables() {
		if steps.RootName() == "fact" {
			names = append(names, steps[1].(hcl.TraverseAttr).Name)
		}
	}
	return names
}

// fact reads a fact once.
func (w *walk) fact(ctx context.Context, name string) reading {
	read, _ := w.factValues.LoadOrStore(name, sync.OnceValue(func() reading { return w.readFact(ctx, w.facts[name]) }))
	return read.(func() reading)()
}

// readFact enters a failure under the name of the fact's data source.
func (w *walk) readFact(ctx context.Context, fact listings.Fact) (r reading) {
	if fact.From == "" {
		r.value, r.err = w.queryOnce(ctx, fact)
	} else {
		r.value, r.err = w.queryEach(ctx, fact)
		if w.failureOf(fact.From) != nil {
			r.failed = fact.From
		}
	}
	if r.err == nil || errors.Is(r.err, errUnread) {
		return r
	}
	r.failed = cmp.Or(fact.Source, fact.From)
	w.fail(r.failed, r.err)
	if fact.InParts == nil || denied.MatchString(r.err.Error()) {
		return r
	}
	fact.Arguments = fact.InParts
	calls, _ := w.argumentsOf(ctx, fact.Query, nil) // The failure is entered already.
	var values []cty.Value
	for _, arguments := range calls {
		value, err := w.call(ctx, fact.Source, arguments, fact.Value, nil)
		if errors.Is(err, cloud.ErrNoAnswer) {
			break
		}
		if err == nil {
			values, r.parts = append(values, value), append(r.parts, cty.ObjectVal(arguments))
		}
	}
	r.value, r.err = merge(values), nil
	return r
}

func (w *walk) queryOnce(ctx context.Context, fact listings.Fact) (cty.Value, error) {
	values, err := w.query(ctx, fact.Query, fact.Value, nil)
	return lo.FirstOrEmpty(values), err
}

func (w *walk) queryEach(ctx context.Context, fact listings.Fact) (cty.Value, error) {
	var all []cty.Value
	for _, o := range slices.Concat(w.given, w.listed) {
		if o.TypeName == fact.From {
			values, err := w.query(ctx, fact.Query, fact.Value, map[string]cty.Value{"from": o.Value})
			if err != nil {
				return cty.NilVal, err
			}
			all = append(all, values...)
		}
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

// failedFor names a listing whose failure may hide what an expression's facts would say of an object, or gives "".
func (w *walk) failedFor(ctx context.Context, expr hcl.Expression, o *Object) string {
	for _, name := range factsIn(expr) {
		fact, r := w.facts[name], w.fact(ctx, name)
		if r.failed != "" && !w.partsCover(ctx, fact, r.parts, o) {
			return r.failed
		}
		inner := []hcl.Expression{fact.Value}
		if fact.Arguments != nil {
			inner = append(inner, fact.Arguments.Expr)
		}
		for _, expr := range inner {
			if failed := w.failedFor(ctx, expr, o); failed != "" {
				return failed
			}
		}
	}
	return ""
}

func (w *walk) partsCover(ctx context.Context, fact listings.Fact, parts []cty.Value, o *Object) bool {
	if len(parts) == 0 || fact.Covers == nil {
		return false
	}
	covers, err := w.evaluate(ctx, fact.Covers.Expr, map[string]cty.Value{
		"parts": cty.TupleVal(parts), "id": cty.StringVal(o.globalID()),
	})
	return err == nil && covers.RawEquals(cty.True)
}
