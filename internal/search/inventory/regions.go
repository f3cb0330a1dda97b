package inventory

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/sync/errgroup"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers/listings"
)

// A stack is seen only in its own region, but a role that it made is seen in all. So this file asks every
// region of an account for the owners of its global objects, whether or not the region has a provider block.

// AllRegions is the Region of a failure to list the regions. As a glob it matches them all.
const AllRegions = "*"

// RegionFailure is a region that could not be asked for the owners of global objects.
type RegionFailure struct {
	Failure
	Region string
}

// region is one region of an account, with what could be read of it.
type region struct {
	name string
	// walk is nil if the region could not be reached, and unreached then says why.
	walk      *walk
	unreached Failure
	// showsOwners is false if the facts of the rules for every region are all empty, as they are in most regions.
	showsOwners bool
}

// askAllRegions sets aside the global objects that have an owner in another region. If a region cannot be asked,
// it holds back the others. It gives the failures for which it did so.
func askAllRegions(ctx context.Context, walks []*walk, objects []*Object) (failures []RegionFailure) {
	free := map[*walk][]*Object{}
	walkOf := lo.KeyBy(walks, func(w *walk) string { return w.block.Name })
	for _, o := range objects {
		if w := walkOf[o.Block]; o.SetAside == nil && w.isGlobal(ctx, o) {
			free[w] = append(free[w], o)
		}
	}
	if len(free) == 0 {
		return nil
	}
	walks = lo.Filter(walks, func(w *walk, _ int) bool { return w.knowledge.Regions != nil })
	for _, account := range lo.PartitionBy(walks, func(w *walk) string { return w.account(ctx) }) {
		globals := lo.FlatMap(account, func(w *walk, _ int) []*Object { return free[w] })
		if len(globals) == 0 {
			continue
		}
		regions := readRegions(ctx, account)
		for _, o := range globals {
			if o.SetAside = ownerIn(ctx, regions, o); o.SetAside != nil || account[0].acceptsUnknownOwners() {
				continue
			}
			for _, r := range regions {
				if failure := r.failureFor(ctx, o); failure.Err != nil {
					o.SetAside = &SetAside{
						Kind: KindUnknown, Reason: "held back, since a stack in another region may own it",
						InOtherRegion: true,
					}
					failures = append(failures, RegionFailure{failure, r.name})
				}
			}
		}
	}
	return lo.UniqBy(failures, func(f RegionFailure) [2]string { return [2]string{f.Block, f.Region} })
}

func (w *walk) isGlobal(ctx context.Context, o *Object) bool {
	if w.knowledge.Regions == nil {
		return false
	}
	isGlobal, err := w.evaluate(ctx, w.knowledge.Regions.Global, map[string]cty.Value{
		"id": cty.StringVal(o.globalID()), "type": cty.StringVal(o.TypeName),
	})
	return err != nil || isGlobal.True()
}

// account is equal for the blocks that are known to reach one account.
func (w *walk) account(ctx context.Context) string {
	return w.block.Provider + " " + cmp.Or(w.textOf(ctx, w.knowledge.Regions.Account), "of "+w.block.Name)
}

// textOf gives "" for an expression that cannot be evaluated.
func (w *walk) textOf(ctx context.Context, expr hcl.Expression) string {
	value, _ := w.evaluate(ctx, expr, nil)
	return ctyvalue.Text(value)
}

// readRegions takes the walks of one account's blocks. The first of them asks the regions that have no block.
func readRegions(ctx context.Context, blocks []*walk) (regions []*region) {
	first, known := blocks[0], blocks[0].knowledge.Regions
	withBlock := lo.KeyBy(blocks, func(w *walk) string { return w.textOf(ctx, known.Own) })
	for _, name := range slices.Sorted(maps.Keys(withBlock)) {
		r := &region{name: name, walk: withBlock[name]}
		r.readFacts(ctx)
		regions = append(regions, r)
	}
	if slices.Contains(first.options.UnusedRegions, AllRegions) {
		return regions
	}
	names, err := first.queryIDs(ctx, known.Query, nil)
	if err != nil {
		return append(regions, &region{name: AllRegions, unreached: first.newFailure(known.Source, err)})
	}
	var reading errgroup.Group
	if !first.takesRegionInCalls() {
		reading.SetLimit(maxReconfigured)
	}
	for _, name := range slices.Sorted(slices.Values(names)) {
		if withBlock[name] == nil && !matchesAny(first.options.UnusedRegions, name) {
			r := &region{name: name}
			regions = append(regions, r)
			reading.Go(func() error {
				r.read(ctx, first)
				return nil
			})
		}
	}
	_ = reading.Wait() // Each region keeps its own failure.
	return regions
}

// read lists only the owners, through the block of another region.
func (r *region) read(ctx context.Context, through *walk) {
	client, closeClient, err := through.clientIn(ctx, r.name)
	if err != nil {
		r.unreached = through.newFailure(through.knowledge.OwnersSource, err)
		return
	}
	defer closeClient()
	r.walk = through.withClient(client)
	needed := map[string]bool{}
	for _, name := range r.facts() {
		needed[r.walk.facts[name].From] = true
	}
	r.walk.startListing(ctx, needed)
	r.walk.wait()
	r.readFacts(ctx)
}

func (r *region) rules() []listings.Rule {
	return lo.Filter(r.walk.knowledge.Rules, func(rule listings.Rule, _ int) bool { return rule.EveryRegion })
}

func (r *region) facts() []string {
	return lo.FlatMap(r.rules(), func(rule listings.Rule, _ int) []string { return factsIn(rule.When.Expr) })
}

func (r *region) readFacts(ctx context.Context) {
	for _, name := range r.facts() {
		if fact := r.walk.fact(ctx, name); fact.err == nil && fact.value.LengthInt() > 0 {
			r.showsOwners = true
		}
	}
}

// ownerIn looks for an owner of the object or of one of its ancestors.
func ownerIn(ctx context.Context, regions []*region, o *Object) *SetAside {
	for _, r := range regions {
		for a := o; a != nil && r.showsOwners; a = a.Parent {
			variables := r.walk.variablesOf(a)
			for _, rule := range r.rules() {
				if r.walk.holds(ctx, rule, variables) {
					reason, _ := r.walk.evaluate(ctx, rule.Reason, variables)
					return &SetAside{Kind: rule.Kind, Reason: "in " + r.name + ", " + ctyvalue.Text(reason)}
				}
			}
		}
	}
	return nil
}

// failureFor gives a failure that may hide an owner of the object, or the zero value.
func (r *region) failureFor(ctx context.Context, o *Object) Failure {
	if r.walk == nil || len(r.walk.failures) == 0 {
		return r.unreached
	}
	for _, rule := range r.rules() {
		if failure := r.walk.failures[r.walk.failedFor(ctx, rule.When.Expr, o)]; failure != nil && failure.Type != "" {
			return *failure
		}
	}
	return Failure{}
}
