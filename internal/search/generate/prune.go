package generate

import (
	"context"
	"fmt"
	"slices"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/search/lab"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

// removal is a candidate without one item. Resources of one type that have the same
// value there share it, which saves plans; dropTogether then plans each on its own.
type removal struct {
	candidate
	item     hclgen.Item
	needless bool
}

// prune leaves out the arguments that make no difference. A second pass takes the blocks that the
// first has emptied.
func (g *Generator) prune(ctx context.Context, resources []*resource) error {
	resources = lo.Filter(resources, func(r *resource, _ int) bool { return r.verdict.Accepted() })
	for _, blocksOnly := range []bool{false, true} {
		shared, own := map[string]*removal{}, map[*resource][]*removal{}
		var removals []*removal
		for _, r := range resources {
			provider, _ := r.subject.Object.Provider() // The lab has reported the error.
			items := r.body.Items()
			for _, item := range items {
				if item.Required || item.Block && !item.Deprecated && !holdsOnlyZeros(item, items) || !item.Block && blocksOnly {
					continue
				}
				key := fmt.Sprintf("%s %v %s %#v", r.referent.Type, provider, item.Key, item.Value)
				if shared[key] == nil {
					shared[key] = &removal{candidate: candidate{owner: r, body: r.body.Without(item.Key)}, item: item}
					removals = append(removals, shared[key])
				}
				own[r] = append(own[r], shared[key])
			}
		}
		if err := g.markNeedless(ctx, removals); err != nil {
			return err
		}
		keys := map[*resource][]string{}
		for r, removals := range own {
			for _, removal := range removals {
				if removal.needless {
					keys[r] = append(keys[r], removal.item.Key)
				}
			}
		}
		if err := g.dropTogether(ctx, resources, keys); err != nil {
			return err
		}
	}
	return nil
}

// holdsOnlyZeros reports whether a block holds nothing but zeros.
func holdsOnlyZeros(block hclgen.Item, items []hclgen.Item) bool {
	return !slices.ContainsFunc(items, func(item hclgen.Item) bool {
		return diff.Covers(block.Key, item.Key) && !item.Block && !isZero(item.Value)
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
		candidates = append(candidates, &removal.candidate)
	}
	if err := g.try(ctx, candidates); err != nil {
		return err
	}
	var doubtful []*removal
	var variants []lab.Variant
	for _, removal := range removals {
		switch item := removal.item; {
		case cost(removal.verdict) > cost(removal.owner.verdict):
		case !item.Computed || item.Deprecated || isZero(item.Value) ||
			slices.Contains(providers.For(removal.owner.referent.Provider).GlobalIDs, item.Key):
			removal.needless = true
		default:
			doubtful, variants = append(doubtful, removal), append(variants, removal.owner.variant(removal.body))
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
				c := &candidate{owner: r, body: r.body.Without(keys[r][:n]...)}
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
				r.body, r.verdict, gone[r] = c.body, c.verdict, dropped[c]
			}
		}
		for r := range keys {
			if !together || gone[r] > 0 {
				keys[r] = keys[r][min(gone[r]+1, len(keys[r])):]
			}
		}
	}
}
