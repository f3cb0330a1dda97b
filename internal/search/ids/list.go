package ids

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
)

// listNarrowly is listByTable where the resource's arguments narrow the listing, which
// avoids reading every object of the type. Only a fit is an answer, so that a wider
// listing can still show an object that is in doubt.
func (r *resource) listNarrowly(ctx context.Context) (*findings, error) {
	if r.row.Arguments == nil {
		return nil, errNoWay
	}
	listed, gap, err := r.query(ctx, r.row.Query)
	if err != nil {
		return nil, errNoWay
	}
	found := r.sift(ctx, listed, gap)
	if !found.hasFit() {
		return nil, errNoWay
	}
	return found, nil
}

// listByTable judges the objects that a data source in the table names.
func (r *resource) listByTable(ctx context.Context) (*findings, error) {
	listed, gap, err := r.query(ctx, r.row.Query)
	if err != nil {
		return nil, err
	}
	return r.siftWithUnlisted(ctx, listed, gap), nil
}

// listByProvider judges the objects of the provider's list resource.
func (r *resource) listByProvider(ctx context.Context) (*findings, error) {
	queries, missing := r.listQueries()
	if queries == nil || missing != "" {
		return nil, errNoWay
	}
	var candidates []*candidate
	var gap error
	seen := map[string]bool{}
	for _, arguments := range queries {
		listed, err := r.reader.List(ctx, r.typeName, arguments)
		if err != nil {
			return nil, fmt.Errorf("listing %s failed: %w", r.typeName, err)
		}
		if listed.Skipped != nil {
			gap = fmt.Errorf("the listing of %s may be incomplete, so check that you may read all of them; %w",
				r.typeName, listed.Skipped)
		}
		for _, object := range listed.Objects {
			if key := cloud.IdentityKey(object); key == "" || !seen[key] {
				seen[key] = true
				candidates = append(candidates, &candidate{object: object})
			}
		}
	}
	return r.siftWithUnlisted(ctx, candidates, gap), nil
}

// listQueries fills the arguments of the list resource from the resource's own.
// missing names a required one that they do not give.
func (r *resource) listQueries() (queries []map[string]cty.Value, missing string) {
	schema := r.reader.Schemas.Lists[r.typeName]
	if schema == nil {
		return nil, ""
	}
	arguments, optional := map[string]cty.Value{}, map[string]cty.Value{}
	for _, name := range slices.Sorted(maps.Keys(schema.Attributes)) {
		a, value := schema.Attributes[name], ctyvalue.Attribute(r.known, name)
		if a.Required && value.IsNull() {
			value = ctyvalue.Attribute(r.known, strings.TrimSuffix(name, "_name"))
		}
		switch {
		case a.Required && (!value.IsWhollyKnown() || ctyvalue.IsEmpty(value)):
			missing = name
		case a.Required || r.inIdentity(name) && ctyvalue.Text(value) != "" || name == "region" && r.ownRegion() != "":
			arguments[name] = value
		case a.AttributeType == cty.Bool:
			optional[name] = cty.True
		case a.AttributeType == cty.String && ctyvalue.Text(ctyvalue.Attribute(r.config, name)) != "":
			optional[name] = value
		}
	}
	// An optional argument may hide an object that has drifted in it. It may also select objects
	// that the default leaves out, such as private zones. So we list both with and without it.
	queries = append(queries, arguments)
	for _, name := range slices.Sorted(maps.Keys(optional)) {
		with := maps.Clone(arguments)
		with[name] = optional[name]
		queries = append(queries, with)
	}
	return queries, missing
}

func (r *resource) inIdentity(name string) bool {
	identity := r.reader.Schemas.Identities[r.typeName]
	return identity != nil && identity.Attributes[name] != nil
}

// cannotList says why listByProvider does not apply.
func (r *resource) cannotList() string {
	if _, missing := r.listQueries(); missing != "" {
		return fmt.Sprintf("the provider lists %s only by %s, which the resource does not set", r.typeName, missing)
	}
	return "the provider cannot list " + r.typeName
}

// siftWithUnlisted adds the objects that listings leave out on purpose, such as a default network.
func (r *resource) siftWithUnlisted(ctx context.Context, listed []*candidate, gap error) *findings {
	unlisted, unlistedGap := r.queryIfAny(ctx, r.row.Unlisted)
	for _, c := range unlisted {
		c.builtIn = true
	}
	return r.sift(ctx, append(listed, unlisted...), cmp.Or(gap, unlistedGap))
}

// sift keeps the listed objects that may be the resource's. gap says why the listing may be incomplete.
func (r *resource) sift(ctx context.Context, listed []*candidate, gap error) *findings {
	found := &findings{gap: gap, absence: fmt.Sprintf("no %s fits; the listing has %d", r.typeName, len(listed))}
	if len(listed) == 0 {
		found.absence = "the listing of " + r.typeName + " is empty"
	}
	r.readDefaults(ctx)
	for _, c := range listed {
		if err := r.judgeListed(ctx, c); err != nil {
			found.gap = cmp.Or(found.gap, err)
		} else if c.fit != different {
			found.candidates = append(found.candidates, c)
		}
	}
	return found
}

func (r *resource) judgeListed(ctx context.Context, c *candidate) error {
	if c.object.Value.IsNull() {
		if err := r.load(ctx, c); err != nil {
			return err
		}
	}
	// Most objects are ruled out by their values alone, which saves a call for each.
	if r.compare(c.object.Value, r.known, r.reader.KnownToReplace(r.typeName), mayBeEqual).isAnother() {
		return nil
	}
	if err := r.judge(ctx, c); err != nil || c.fit < drifted || !c.target.IsZero() {
		return err
	}
	// A listing may tell less about an object than an import does.
	if err := r.load(ctx, c); err != nil {
		return err
	}
	return r.judge(ctx, c)
}
