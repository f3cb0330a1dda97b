package ids

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

// This file runs the queries in the built-in table, providers/lookups.hcl.

// query imports the objects that a query names. gap is the error for one that could not be read.
func (r *resource) query(ctx context.Context, q providers.Query) (objects []*candidate, gap, err error) {
	ids, err := r.queryIDs(ctx, q)
	for _, id := range ids {
		target := r.byID(id)
		object, err := r.reader.Fetch(ctx, r.typeName, target)
		if err != nil {
			gap = cmp.Or(gap, cloud.Unreadable(target, err))
		} else if !object.Value.IsNull() {
			objects = append(objects, &candidate{object: object, target: target})
		}
	}
	return objects, gap, err
}

// queryIfAny runs a query that a row need not have, and that need not apply to the resource.
func (r *resource) queryIfAny(ctx context.Context, q *providers.Query) (objects []*candidate, gap error) {
	if q == nil {
		return nil, nil
	}
	objects, gap, err := r.query(ctx, *q)
	if errors.Is(err, errNoWay) {
		return nil, nil
	}
	return objects, cmp.Or(err, gap)
}

func (r *resource) queryIDs(ctx context.Context, q providers.Query) (ids []string, err error) {
	if q.IDs == nil {
		return nil, errNoWay
	}
	value, err := r.evaluate(ctx, q, q.IDs.Expr)
	if err != nil {
		return nil, err
	}
	for _, id := range value.AsValueSlice() {
		ids = append(ids, ctyvalue.Text(id))
	}
	return ids, nil
}

// readDefaults finds the parents that the provider would choose for the references that the
// configuration omits. One that cannot be read stays unproven.
func (r *resource) readDefaults(ctx context.Context) {
	r.defaults = map[string][]string{}
	for _, d := range r.row.Defaults {
		if slices.Contains(r.omittedReferences(), d.Argument) {
			if ids, err := r.queryIDs(ctx, d.Query); err == nil {
				r.defaults[d.Argument] = ids
			}
		}
	}
}

// evaluate gives the value of an expression, for which it reads the query's data source.
func (r *resource) evaluate(ctx context.Context, q providers.Query, expr hcl.Expression) (cty.Value, error) {
	scope := map[string]cty.Value{"self": r.known}
	if q.Source != "" {
		arguments := map[string]cty.Value{}
		if q.Arguments != nil {
			given, ok := scenario.Evaluate(q.Arguments.Expr, scope)
			if !ok || slices.ContainsFunc(given.AsValueSlice(), ctyvalue.IsEmpty) {
				return cty.NilVal, errNoWay
			}
			arguments = given.AsValueMap()
		}
		schema := r.reader.Schemas.DataSources[q.Source]
		if schema == nil {
			return cty.NilVal, errNoWay
		}
		if region := r.ownRegion(); region != "" && schema.Attributes["region"] != nil {
			arguments["region"] = cty.StringVal(region)
		}
		var err error
		if scope["data"], err = r.reader.ReadData(ctx, q.Source, arguments); err != nil {
			return cty.NilVal, err
		}
	}
	value, ok := scenario.Evaluate(expr, scope)
	if !ok || value.IsNull() || value.RawEquals(cty.StringVal("")) {
		return cty.NilVal, errNoWay
	}
	return value, nil
}
