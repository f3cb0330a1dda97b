package inventory

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers/listings"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers/parts"
)

// catalog says how each of a provider's types is listed, and to which type it belongs. It makes no calls.
type catalog struct {
	reader    *cloud.Reader
	schemas   *protocol.Schemas
	knowledge *listings.File
	parts     *parts.Provider
	rows      map[string]listings.Type
	facts     map[string]listings.Fact
	// types leaves out those that are skipped. It is sorted.
	types     []string
	byService map[string][]string
	links     map[string]link
	ways      map[string][]way
}

// method is how a way finds objects.
type method int

const (
	// byListResource calls the provider's list resource.
	byListResource method = iota
	// byQuery imports the IDs that an expression gives.
	byQuery
	// byParentID imports a setting by the ID of its parent.
	byParentID
)

// way is one way to find the objects of a type.
type way struct {
	method
	typeName string
	// each, if set, is the type for each of whose objects the way runs: the parent, or one that refers to the type.
	each  string
	query providers.Query
	// through, if set, is a type whose import by the parent's ID the query sees as data.
	through string
	// partial ways may miss objects, and may try IDs that name nothing.
	partial bool
}

// newCatalog takes the types that the user has named, since some are listed only then.
func newCatalog(block Block, reader *cloud.Reader, named []string) *catalog {
	c := &catalog{
		reader: reader, schemas: block.Schemas, knowledge: cmp.Or(block.knowledge, listings.For(block.Provider)),
		parts: parts.For(block.Provider), links: map[string]link{}, ways: map[string][]way{},
	}
	c.rows = lo.KeyBy(c.knowledge.Types, func(row listings.Type) string { return row.Type })
	c.facts = lo.KeyBy(c.knowledge.Facts, func(f listings.Fact) string { return f.Name })
	c.types = slices.DeleteFunc(slices.Sorted(maps.Keys(c.schemas.Resources)), func(typeName string) bool {
		return matchesAny(c.knowledge.Skip, typeName) ||
			matchesAny(c.knowledge.OnRequest, typeName) && !slices.Contains(named, typeName)
	})
	c.byService = lo.GroupBy(c.types, c.serviceOf)
	for _, typeName := range c.types {
		if l := c.findParent(typeName); !slices.Contains(c.lineage(l.parent), typeName) {
			c.links[typeName] = l
		}
		c.ways[typeName] = c.findWays(typeName)
	}
	return c
}

func (c *catalog) serviceOf(typeName string) string {
	_, rest, _ := strings.Cut(typeName, "_")
	second, _, _ := strings.Cut(rest, "_")
	return cmp.Or(c.parts.Service(typeName), second, typeName)
}

func (c *catalog) findWays(typeName string) (ways []way) {
	row, parent, list := c.rows[typeName], c.links[typeName].parent, c.schemas.Lists[typeName]
	for _, l := range row.Lists {
		if l.Fallback && list != nil || l.IDs == nil && list == nil || !c.canRead(l.Query) {
			continue
		}
		if l.Through != "" && c.schemas.Resources[l.Through] == nil {
			continue
		}
		w := way{
			method: byQuery, typeName: typeName, each: l.From, query: l.Query, through: l.Through,
			partial: l.Partial || l.From != "",
		}
		if l.Through != "" || mentions("parent", l.Arguments, l.IDs) {
			if parent == "" {
				continue // This release of the provider does not show the parent.
			}
			w.each = parent
		}
		if l.IDs == nil {
			w.method = byListResource
		}
		ways = append(ways, w)
	}
	if slices.ContainsFunc(ways, func(w way) bool { return !w.partial }) {
		return ways
	}

	lookup := providers.LookupFor(typeName)
	if unlisted := lookup.Unlisted; unlisted != nil && c.canRead(*unlisted) {
		ways = append(ways, way{method: byQuery, typeName: typeName, query: *unlisted})
	}
	isSetting, isCertain := c.isSetting(typeName)
	plural := c.pluralQuery(typeName)
	switch needed := cloud.ArgumentsIn(lookup.Arguments); {
	case isSetting && len(ways) == 0 && (isCertain || list == nil):
		ways = append(ways, way{method: byParentID, typeName: typeName, each: parent, partial: !isCertain})
	case list != nil && !requiresArguments(list):
		ways = append(ways, way{method: byListResource, typeName: typeName, partial: row.Partial})
	case list != nil && parent != "" && len(requiredStrings(list)) > 0:
		ways = append(ways, way{method: byListResource, typeName: typeName, each: parent, partial: row.Partial})
	case plural.IDs != nil && parent == "":
		ways = append(ways, way{method: byQuery, typeName: typeName, query: plural})
	case len(row.Lists) > 0 || lookup.IDs == nil || !c.canRead(lookup.Query):
	case slices.Equal(needed, []string{c.links[typeName].argument}):
		ways = append(ways, way{method: byQuery, typeName: typeName, each: parent, query: lookup.Query})
	}
	return ways
}

// pluralQuery reads the data source that is called like several of a type, if that needs no arguments and
// gives the IDs, the names or the ARNs. Otherwise it is zero.
func (c *catalog) pluralQuery(typeName string) providers.Query {
	attributes := []string{"ids", "names", "arns"}
	if slices.Equal(c.reader.RequiredIdentity(typeName), []string{"arn"}) {
		attributes = []string{"arns"}
	}
	for _, source := range []string{typeName + "s", typeName + "es", strings.TrimSuffix(typeName, "y") + "ies"} {
		schema := c.schemas.DataSources[source]
		if schema == nil || requiresArguments(schema) {
			continue
		}
		for _, name := range attributes {
			if a := schema.Attributes[name]; a != nil && a.Computed && a.AttributeType.IsCollectionType() {
				steps := hcl.Traversal{hcl.TraverseRoot{Name: "data"}, hcl.TraverseAttr{Name: name}}
				ids := &hclsyntax.ScopeTraversalExpr{Traversal: steps}
				return providers.Query{Source: source, IDs: &hcl.Attribute{Expr: ids}}
			}
		}
	}
	return providers.Query{}
}

func (c *catalog) canRead(q providers.Query) bool {
	return q.Source == "" || c.schemas.DataSources[q.Source] != nil
}

func requiresArguments(schema *tfjson.SchemaBlock) bool {
	return lo.SomeBy(lo.Values(schema.Attributes), func(a *tfjson.SchemaAttribute) bool { return a.Required })
}

// mentions reports whether one of some attributes, which may be nil, uses a variable.
func mentions(variable string, attributes ...*hcl.Attribute) bool {
	return slices.ContainsFunc(lo.Compact(attributes), func(a *hcl.Attribute) bool {
		return slices.ContainsFunc(a.Expr.Variables(), func(t hcl.Traversal) bool { return t.RootName() == variable })
	})
}

// isSetting reports whether a parent has at most one object of the type, which its ID imports.
// That is certain if the type's identity or our table says so, and otherwise worth a try.
func (c *catalog) isSetting(typeName string) (likely, certain bool) {
	l, schema := c.links[typeName], c.schemas.Resources[typeName]
	if l.argument == "" {
		return false, false
	}
	needed := c.reader.RequiredIdentity(typeName)
	if id := providers.LookupFor(typeName).ID; id != nil {
		needed = cloud.ArgumentsIn(id)
	}
	if identity := c.schemas.Identities[typeName]; len(needed) > 0 || identity != nil {
		certain = slices.Equal(needed, []string{l.argument}) && len(requiredStrings(c.schemas.Lists[typeName])) == 0
		return certain, certain
	}
	namesAnother := slices.ContainsFunc(requiredStrings(schema), func(name string) bool {
		_, suffix := splitReference(name)
		return name != l.argument && suffix != ""
	})
	hasOwnName := schema.Attributes["name"] != nil || schema.Attributes["tags"] != nil ||
		schema.Attributes["arn"] != nil && l.argument != "arn"
	return !namesAnother && !hasOwnName, false
}

// reach is how many of a type's objects can be found.
type reach int

const (
	none reach = iota
	some
	all
)

// reaches takes the types that are also found in other ways, and those whose listing has failed.
// A way that only tries a parent's ID counts for nothing, since it may never work.
func (c *catalog) reaches(alsoFound, failed map[string]bool) map[string]reach {
	reaches := map[string]reach{}
	for changed := true; changed; {
		changed = false
		for _, typeName := range c.types {
			best := lo.Ternary(alsoFound[typeName], some, none)
			for _, w := range c.ways[typeName] {
				r := lo.Ternary(w.partial, lo.Ternary(w.method == byParentID, none, some), all)
				if w.each != "" {
					r = min(r, reaches[w.each])
				}
				best = max(best, r)
			}
			if best > reaches[typeName] && !failed[typeName] {
				reaches[typeName], changed = best, true
			}
		}
	}
	return reaches
}

// needs gives the types that must be listed in order to find and judge the wanted ones.
func (c *catalog) needs(wanted []string) map[string]bool {
	for _, rule := range c.knowledge.Rules {
		applies := func(typeName string) bool { return rule.Types == nil || matchesAny(rule.Types, typeName) }
		if rule.When != nil && slices.ContainsFunc(wanted, applies) {
			for _, name := range factsIn(rule.When.Expr) {
				wanted = append(wanted, c.facts[name].From)
			}
		}
	}
	needed := map[string]bool{"": true}
	for len(wanted) > 0 {
		typeName := wanted[0]
		if wanted = wanted[1:]; needed[typeName] {
			continue
		}
		needed[typeName], wanted = true, append(wanted, c.links[typeName].parent)
		for _, w := range c.ways[typeName] {
			wanted = append(wanted, w.each)
		}
	}
	return needed
}
