package generate

import (
	"context"
	"maps"
	"slices"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/search/lab"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

// removal is a candidate without one item. Resources of one type that have the same
// value there share it, which saves plans; dropTogether then plans each on its own.
type removal struct {
	*candidate
	item     hclgen.Item
	needless bool
}

// prune leaves out the arguments that make no difference. A second pass takes the blocks that the
// first has emptied.
func (g *Generator) prune(ctx context.Context, resources []*resource) error {
	restore, err := g.hideRefusedValues(ctx, resources)
	defer restore()
	if err != nil {
		return err
	}
	accepted, rejected := lo.FilterReject(resources, func(r *resource, _ int) bool { return r.verdict.Accepted() })
	shared := map[string]*removal{}
	keyOf := func(r *resource, item hclgen.Item) string {
		if item.Block {
			return r.kind + item.Key
		}
		return r.argumentOf(item) + item.Value.GoString()
	}
	for _, blocksOnly := range []bool{false, true} {
		var removals []*removal
		for _, r := range accepted {
			for _, item := range r.removable(blocksOnly) {
				if key := keyOf(r, item); shared[key] == nil {
					shared[key] = &removal{candidate: r.with(r.body.Without(item.Key)), item: item}
					removals = append(removals, shared[key])
				}
			}
		}
		if err := g.markNeedless(ctx, removals); err != nil {
			return err
		}
		keys := map[*resource][]string{}
		for _, r := range resources {
			for _, item := range r.removable(blocksOnly) {
				// A block that the provider rejects can only go by the schema, and by the answers for other blocks.
				known := shared[keyOf(r, item)]
				if known != nil && known.needless || known == nil && item.Computed && r.saysNothing(item) {
					keys[r] = append(keys[r], item.Key)
				}
			}
		}
		for _, r := range rejected {
			r.body = r.body.Without(keys[r]...)
		}
		if err := g.dropTogether(ctx, accepted, keys); err != nil {
			return err
		}
		maps.DeleteFunc(shared, func(_ string, r *removal) bool { return r.item.Block })
	}
	return nil
}

// removable lists the items that may make no difference. What is ignored would only seem so.
func (r *resource) removable(blocksOnly bool) []hclgen.Item {
	items, ignored := r.body.Items(), r.ignored()
	return lo.Filter(items, func(item hclgen.Item, _ int) bool {
		if item.Required || slices.ContainsFunc(ignored, func(path string) bool { return diff.Covers(path, item.Path) }) {
			return false
		}
		return item.Block && (item.Deprecated || holdsOnlyZeros(item, items)) || !item.Block && !blocksOnly
	})
}

// saysNothing reports whether a computed item would tell a reader nothing about the object.
func (r *resource) saysNothing(item hclgen.Item) bool {
	repeatsTags := slices.Contains(cloud.AllTags, item.Name) && !slices.Contains(cloud.OwnTags, item.Name)
	return item.Deprecated || isZero(item.Value) || repeatsTags || slices.Contains(providers.For(r.referent.Provider).GlobalIDs, item.Key)
}

// hideRefusedValues makes the required values that the provider refuses unknown. It does not validate
// those, and so it can still say which of the other arguments are defaults. restore puts them back.
func (g *Generator) hideRefusedValues(ctx context.Context, resources []*resource) (restore func(), err error) {
	var candidates []*candidate
	hidden, verdicts := map[*resource][]hclgen.Item{}, map[*resource]lab.Verdict{}
	for _, r := range resources {
		body := r.body
		for _, item := range r.body.Items() {
			if item.Required && !item.Block && slices.Contains(r.verdict.Arguments, item.Name) {
				body, hidden[r] = body.With(item.Key, cty.DynamicVal), append(hidden[r], item)
			}
		}
		if hidden[r] != nil {
			candidates, verdicts[r] = append(candidates, r.with(body)), r.verdict
		}
	}
	_, err = g.improve(ctx, candidates)
	return func() {
		for r, items := range hidden {
			r.verdict = verdicts[r]
			for _, item := range items {
				r.body = r.body.With(item.Key, item.Value)
			}
		}
	}, err
}

// holdsOnlyZeros reports whether a block holds nothing but zeros and empty values.
func holdsOnlyZeros(block hclgen.Item, items []hclgen.Item) bool {
	return !slices.ContainsFunc(items, func(item hclgen.Item) bool {
		return diff.Covers(block.Key, item.Key) && !item.Block && !cloud.IsUnset(item.Value)
	})
}

func isZero(value cty.Value) bool { return value.RawEquals(cty.False) || value.RawEquals(cty.Zero) }

// markNeedless marks the removals that lose nothing.
//
// Leaving out a computed argument, such as a name or a CIDR block, never changes the
// plan, but the configuration would no longer describe the object. So
// one of those goes only if the provider would fill in the same value for a new one.
func (g *Generator) markNeedless(ctx context.Context, removals []*removal) error {
	var candidates []*candidate
	for _, removal := range removals {
		candidates = append(candidates, removal.candidate)
	}
	if err := g.try(ctx, candidates); err != nil {
		return err
	}
	var doubtful []*removal
	var variants []lab.Variant
	for _, removal := range removals {
		switch item := removal.item; {
		case cost(removal.verdict) > cost(removal.owner.verdict):
		case !item.Computed || removal.owner.saysNothing(item):
			removal.needless = true
		default:
			doubtful, variants = append(doubtful, removal), append(variants, removal.owner.variant(removal.settings))
		}
	}
	planned, err := g.lab.PlanAsNew(ctx, variants)
	for i, values := range planned {
		removal := doubtful[i]
		if fresh, err := hclgen.FromState(values, removal.owner.referent.Schema); err == nil {
			removal.needless = slices.ContainsFunc(fresh.Items(), func(item hclgen.Item) bool {
				return item.Key == removal.item.Key && item.Value.RawEquals(removal.item.Value)
			})
		}
	}
	return err
}

// dropTogether leaves out the keys that could each go alone. Where they cannot all go, it
// drops the longest run from the front that it can, keeps the next key, and repeats.
func (g *Generator) dropTogether(ctx context.Context, resources []*resource, keys map[*resource][]string) error {
	for together := true; ; together = false {
		var candidates []*candidate
		dropped := map[*candidate]int{}
		for _, r := range resources {
			for n := len(keys[r]); n > 0 && (!together || n == len(keys[r])); n-- {
				c := r.with(r.body.Without(keys[r][:n]...))
				candidates, dropped[c] = append(candidates, c), n
			}
		}
		if len(candidates) == 0 {
			return nil
		}
		if err := g.try(ctx, candidates); err != nil {
			return err
		}
		gone := map[*resource]int{}
		for _, c := range candidates {
			if r := c.owner; gone[r] == 0 && cost(c.verdict) <= cost(r.verdict) {
				r.settings, gone[r] = c.settings, dropped[c]
			}
		}
		for r := range keys {
			if !together || gone[r] > 0 {
				keys[r] = keys[r][min(gone[r]+1, len(keys[r])):]
			}
		}
	}
}
