package ids

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

// listNarrowly is listByTable where the resource's arguments narrow the listing, which
// spares reading every object of the type. Only a fit is an answer, so that a wider
// listing can still show an object that is in doubt.
func (r *resource) listNarrowly(ctx context.Context) (*findings, error) {
	if providers.LookupFor(r.typeName).Arguments == nil {
		return nil, errNoWay
	}
	found, err := r.listByTable(ctx)
	if err != nil || !slices.ContainsFunc(found.candidates, func(c *candidate) bool { return c.fit >= drifted }) {
		return nil, errNoWay
	}
	return found, nil
}

// listByTable judges the objects that a data source in the table names.
func (r *resource) listByTable(ctx context.Context) (*findings, error) {
	row := providers.LookupFor(r.typeName)
	if row.IDs == nil {
		return nil, errNoWay
	}
	ids, err := r.evaluate(ctx, row, row.IDs.Expr)
	if err != nil {
		return nil, err
	}
	var candidates []*candidate
	for _, id := range ids.AsValueSlice() {
		target := r.byID(text(id))
		object, err := r.cloud.fetch(ctx, r.typeName, target)
		if err != nil {
			return nil, fmt.Errorf("looking up %s: %w", target, err)
		}
		if !object.Value.IsNull() {
			candidates = append(candidates, &candidate{object: object, target: target})
		}
	}
	return r.sift(ctx, candidates)
}

// listByProvider judges the objects of the provider's list resource.
func (r *resource) listByProvider(ctx context.Context) (*findings, error) {
	queries, missing := r.listQueries()
	if queries == nil || missing != "" {
		return nil, errNoWay
	}
	var candidates []*candidate
	seen := map[string]bool{}
	for _, arguments := range queries {
		objects, err := r.cloud.list(ctx, r.typeName, arguments)
		if err != nil {
			return nil, fmt.Errorf("listing %s: %w", r.typeName, err)
		}
		for _, object := range objects {
			if len(queries) > 1 {
				identity := object.Identity.GoString()
				if seen[identity] {
					continue
				}
				seen[identity] = true
			}
			candidates = append(candidates, &candidate{object: object})
		}
	}
	return r.sift(ctx, candidates)
}

// listQueries fills the arguments of the list resource from the resource's own.
// missing names a required one that they do not give.
func (r *resource) listQueries() (queries []map[string]cty.Value, missing string) {
	schema := r.cloud.schemas.Lists[r.typeName]
	if schema == nil {
		return nil, ""
	}
	arguments := map[string]cty.Value{}
	var switches []string
	for _, name := range slices.Sorted(maps.Keys(schema.Attributes)) {
		a, value := schema.Attributes[name], attribute(r.known, name)
		if a.Required && value.IsNull() {
			value = attribute(r.known, strings.TrimSuffix(name, "_name"))
		}
		// An optional filter would hide an object that has drifted in that argument.
		switch {
		case a.Required && (!value.IsWhollyKnown() || isEmpty(value)):
			missing = name
		case a.Required || r.inIdentity(name) && text(value) != "" || name == "region" && r.ownRegion() != "":
			arguments[name] = value
		case a.AttributeType == cty.Bool:
			switches = append(switches, name)
		}
	}
	// A switch may select objects that the default leaves out, such as private zones.
	queries = append(queries, arguments)
	for _, name := range switches {
		switched := maps.Clone(arguments)
		switched[name] = cty.True
		queries = append(queries, switched)
	}
	return queries, missing
}

func (r *resource) inIdentity(name string) bool {
	identity := r.cloud.schemas.Identities[r.typeName]
	return identity != nil && identity.Attributes[name] != nil
}

// cannotList says why listByProvider does not apply.
func (r *resource) cannotList() string {
	if _, missing := r.listQueries(); missing != "" {
		return fmt.Sprintf("listing %s needs %s, which its arguments do not give", r.typeName, missing)
	}
	return "the provider cannot list " + r.typeName
}

// sift keeps the listed objects that may be the resource's.
func (r *resource) sift(ctx context.Context, listed []*candidate) (*findings, error) {
	found := &findings{absence: fmt.Sprintf("a listing of %s found %d, and none that fits", r.typeName, len(listed))}
	if len(listed) == 0 {
		found.absence = "a listing of " + r.typeName + " found nothing"
	}
	for _, c := range listed {
		if c.object.Value.IsNull() {
			if err := r.load(ctx, c); err != nil {
				return nil, err
			}
		}
		// Most objects are ruled out by their values alone, which saves a call for each.
		if r.compare(c.object.Value, r.known, r.cloud.knownToReplace(r.typeName), mayBeEqual).ruledOut() {
			continue
		}
		if err := r.judge(ctx, c); err != nil {
			return nil, err
		}
		// A listing may tell less about an object than an import does.
		if c.fit >= drifted && c.target.isZero() {
			if err := r.load(ctx, c); err != nil {
				return nil, err
			}
			if err := r.judge(ctx, c); err != nil {
				return nil, err
			}
		}
		if c.fit != different {
			found.candidates = append(found.candidates, c)
		}
	}
	return found, nil
}
