package generate

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
)

// An account has many objects that differ only in their names and the like. Two of each such group
// are searched, and the others get the same edits. The last plan still judges every block.

// fewValues is the most values that an argument can have among the objects of a type, and still
// count as a choice between settings. With more, it counts as a name.
const fewValues = 4

var elementIndex = regexp.MustCompile(`\[\d+\]`)

// argumentOf is equal for the same argument of the objects of one type and provider, in whichever block of a list it is.
func (r *resource) argumentOf(item hclgen.Item) string {
	return r.kind + " " + elementIndex.ReplaceAllString(item.Key, "[]")
}

func valueOf(item hclgen.Item) string {
	if item.Block || item.HasItems {
		return ""
	}
	return item.Value.GoString()
}

// commonValues has, for each argument, the values that may be its default.
type commonValues map[string][]string

func findCommonValues(resources []*resource) commonValues {
	values := map[string][]string{}
	for _, r := range resources {
		for _, item := range r.whole.Items() {
			values[r.argumentOf(item)] = append(values[r.argumentOf(item)], valueOf(item))
		}
	}
	return lo.MapValues(values, func(all []string, _ string) []string {
		counts := lo.CountValues(all)
		if len(counts) <= fewValues {
			return slices.Collect(maps.Keys(counts))
		}
		commonest := slices.MaxFunc(all, func(a, b string) int { return counts[a] - counts[b] })
		if counts[commonest] == 1 {
			return nil
		}
		return []string{commonest}
	})
}

// trait is an item's argument, with its value if that may be a default.
func (c commonValues) trait(r *resource, item hclgen.Item) string {
	argument := r.argumentOf(item)
	if value := valueOf(item); slices.Contains(c[argument], value) || !item.Block && (isZero(item.Value) || item.Value.IsNull()) {
		return argument + "=" + value
	}
	return argument
}

func (c commonValues) traits(r *resource, items []hclgen.Item) []string {
	return lo.Uniq(lo.Map(items, func(item hclgen.Item, _ int) string { return c.trait(r, item) }))
}

// shape is equal for resources that can share a search.
func (c commonValues) shape(r *resource) string {
	traits := c.traits(r, r.whole.Items())
	for _, item := range r.whole.Blanks() {
		traits = append(traits, r.argumentOf(item)+" is blank")
	}
	return fmt.Sprintln(r.kind, strings.Join(slices.Compact(slices.Sorted(slices.Values(traits))), "\n"))
}

// searchAlike finds the settings of all resources.
func (g *Generator) searchAlike(ctx context.Context, resources []*resource) {
	common := findCommonValues(resources)
	groups := lo.PartitionBy(resources, common.shape)
	const searched = 2
	g.search(ctx, lo.FlatMap(groups, func(group []*resource, _ int) []*resource { return lo.Slice(group, 0, searched) }))

	var alone []*resource
	for _, group := range groups {
		// One of the two may have lost an argument only because its own value is the default.
		leaders := lo.Filter(lo.Slice(group, 0, searched), func(r *resource, _ int) bool { return r.verdict.Accepted() })
		leader := lo.MinBy(leaders, func(a, b *resource) bool { return len(common.dropped(a)) < len(common.dropped(b)) })
		followers := lo.Drop(group, searched)
		if leader == nil {
			alone = append(alone, followers...)
			continue
		}
		dropped := common.dropped(leader)
		for _, r := range followers {
			r.follow(leader, lo.FilterMap(r.whole.Items(), func(item hclgen.Item, _ int) (string, bool) {
				return item.Key, slices.Contains(dropped, common.trait(r, item))
			}))
		}
	}
	g.search(ctx, alone)
}

// dropped lists the traits that a search has left out.
func (c commonValues) dropped(r *resource) []string {
	kept := lo.KeyBy(r.body.Items(), func(item hclgen.Item) string { return item.Key })
	stays, gone := lo.FilterReject(r.whole.Items(), func(item hclgen.Item, _ int) bool { return lo.HasKey(kept, item.Key) })
	return lo.Without(c.traits(r, gone), c.traits(r, stays)...)
}

// follow gives a resource the edits that were found for another.
func (r *resource) follow(leader *resource, dropped []string) {
	r.settings, r.leader = leader.settings, leader
	r.body = r.whole.Without(dropped...)
	had := lo.KeyBy(leader.whole.Items(), func(item hclgen.Item) string { return item.Key })
	for _, item := range leader.body.Items() {
		if !lo.HasKey(had, item.Key) || leader.isPlaceholder(item.Key) {
			r.body = r.body.With(item.Key, item.Value)
		}
	}
}
