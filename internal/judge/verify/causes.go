package verify

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/depgraph"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// maxNamedInstances is the most instances of one block that a cause names one by one.
const maxNamedInstances = 10

// instances holds instance addresses by block, and within that by module instance.
type instances map[string]map[string][]string

func groupInstances(addresses []string) instances {
	grouped := instances{}
	for _, addr := range addresses {
		block, resource := address.Config(addr), address.Resource(addr)
		if grouped[block] == nil {
			grouped[block] = map[string][]string{}
		}
		grouped[block][resource] = append(grouped[block][resource], addr)
	}
	return grouped
}

// seenFrom names the instances of a block that an address can depend on.
func (in instances) seenFrom(addr, block string) (found []string) {
	resources := in[block]
	if sibling := address.Sibling(addr, block); sibling != "" {
		resources = map[string][]string{sibling: resources[sibling]}
	}
	for resource, all := range resources {
		if len(all) > maxNamedInstances {
			all = []string{resource}
		}
		if address.InSameModuleInstances(addr, resource) {
			found = append(found, all...)
		}
	}
	if len(found) > maxNamedInstances {
		return []string{block}
	}
	return found
}

// instanceSearch finds the nearest of some instances that an address depends on.
type instanceSearch struct {
	wanted instances
	blocks *depgraph.Search
}

func newInstanceSearch(graph *depgraph.Graph, addresses []string) *instanceSearch {
	wanted := groupInstances(addresses)
	return &instanceSearch{wanted, graph.Search(func(block string) bool { return wanted[block] != nil })}
}

func (s *instanceSearch) from(addr string) (found []string) {
	seen := map[string]bool{}
	for queue := slices.Clone(s.blocks.From(addr)); len(queue) > 0; queue = queue[1:] {
		if block := queue[0]; !seen[block] {
			seen[block] = true
			named := s.wanted.seenFrom(addr, block)
			found = append(found, named...)
			if len(named) == 0 {
				queue = append(queue, s.blocks.From(block)...)
			}
		}
	}
	slices.SortFunc(found, address.Compare)
	return found
}

// causeSearch finds the changing resources that an import takes values from. A resource
// with no change passes nothing on, so the search ends at any resource.
type causeSearch struct {
	changing  instances
	graph     *depgraph.Graph
	resources *depgraph.Search
}

func newCauseSearch(w WholePlan) *causeSearch {
	changing := slices.DeleteFunc(w.Snapshot.Addresses(), func(addr string) bool { return w.Snapshot.Changes[addr].Change.Actions.NoOp() })
	return &causeSearch{groupInstances(changing), w.Graph(), w.Graph().Search(func(block string) bool {
		_, local := address.Split(block)
		return strings.Count(local, ".") == 1
	})}
}

func isUnknown(c diff.Change) bool { return c.Unknown }

// isConfigured reports whether the configuration gives an unknown value, as with a reference or
// timestamp(). That is a change, unlike a value that the provider computes.
func (s *causeSearch) isConfigured(addr string, c diff.Change) bool {
	if len(c.Path) == 0 {
		return false
	}
	isArgument := len(c.Path) == 1 || len(c.Path) == 2 && c.Path[1].Kind == diff.Key
	set, _ := s.graph.Sets(addr, c.Path[0].Name)
	return isArgument && set || len(s.of(addr, plan.Delta{Changes: []diff.Change{c}}, isUnknown)) > 0
}

// of lists what the changed arguments that pass a test refer to, and what triggers a replacement.
func (s *causeSearch) of(addr string, delta plan.Delta, test func(diff.Change) bool) (found []string) {
	var blocks []string
	if delta.Reason == tfjson.ActionReasonReplaceByTriggers {
		blocks = append(blocks, s.resources.FromArgument(addr, depgraph.TriggersArgument)...)
	}
	for _, c := range delta.Changes {
		if len(c.Path) > 0 && test(c) && (delta.Action != plan.Replace || c.ForcesReplacement) {
			blocks = append(blocks, s.resources.FromArgument(addr, c.Path[:1].String())...)
		}
	}
	slices.Sort(blocks)
	for _, block := range slices.Compact(blocks) {
		found = append(found, s.changing.seenFrom(addr, block)...)
	}
	slices.SortFunc(found, address.Compare)
	return found
}

// maxFreezes bounds the plans that look behind upstream changes.
const maxFreezes = 4

// ExplainCauses plans again the changing imports that take values from other changing
// resources, with those held as they are. That tells which changes are an import's own,
// and imported then has only these. It never takes a finding away.
func (w WholePlan) ExplainCauses(ctx context.Context, root *plan.Root, t *Tally, imported []Imported) error {
	suspects := w.suspects(imported)
	findings := map[string]*result.Finding{}
	for i, f := range t.Findings {
		if f.Stage == result.StageImport && (f.Kind == result.KindDrift || f.Kind == result.KindReplace) {
			findings[f.Resource] = &t.Findings[i]
		}
	}
	for round := 0; round < maxFreezes && len(suspects) > 0; round++ {
		followers, frozen := w.nextFollowers(root, suspects)
		if len(frozen) == 0 {
			break
		}
		// The plan's own state is in the form that the present providers write.
		held, run, err := root.PlanAndShow(ctx, plan.Request{
			State: w.Snapshot.State.Without(w.Snapshot.Importing()...), Targets: TargetArgs(followers), Overlay: plan.Overlay{Files: Freeze(root, frozen)},
		})
		if err != nil || run.Failed {
			return err
		}
		for i := range imported {
			im, addr := &imported[i], imported[i].Target.Address
			if _, planned := slices.BinarySearch(followers, addr); !planned {
				continue
			}
			if own := held.Deltas[addr]; held.Changes[addr] != nil && (own.Action != im.Delta.Action || len(own.Changes) < len(im.Delta.Changes)) {
				im.Change, im.Delta = held.Changes[addr], own
				explain(findings[addr], suspects[addr], own)
			}
			delete(suspects, addr)
		}
	}
	return nil
}

// suspects maps changing imports to the changing resources that they take values from.
func (w WholePlan) suspects(imported []Imported) map[string][]string {
	suspects := map[string][]string{}
	causes := sync.OnceValue(func() *causeSearch { return newCauseSearch(w) })
	for _, im := range imported {
		if im.Delta.Action == plan.NoChange {
			continue
		}
		if found := causes().of(im.Target.Address, im.Delta, func(diff.Change) bool { return true }); len(found) > 0 {
			suspects[im.Target.Address] = found
		}
	}
	return suspects
}

// nextFollowers picks the imports that no other of them follows, in order, and an
// instance of each other block that the plan updates or replaces.
func (w WholePlan) nextFollowers(root *plan.Root, suspects map[string][]string) (followers, frozen []string) {
	// Module calls share blocks, and a frozen one would plan clean.
	followed, spared := map[*tfconfig.Resource]bool{}, map[*tfconfig.Resource]bool{}
	for addr, upstream := range suspects {
		for _, suspect := range upstream {
			if block := root.Config.Resource(suspect); block != root.Config.Resource(addr) {
				followed[block] = true
			}
		}
	}
	for _, addr := range slices.Sorted(maps.Keys(suspects)) {
		if block := root.Config.Resource(addr); !followed[block] {
			followers, spared[block] = append(followers, addr), true
		}
	}
	useful := false
	for _, addr := range w.Snapshot.Addresses() {
		actions, block := w.Snapshot.Changes[addr].Change.Actions, root.Config.Resource(addr)
		if block != nil && !spared[block] && (actions.Update() || actions.Replace()) {
			frozen, spared[block], useful = append(frozen, addr), true, useful || followed[block]
		}
	}
	if !useful || len(followers) == 0 {
		return nil, nil
	}
	return followers, frozen
}

// explain adds to a finding what is left of its change when its cause is held back.
func explain(f *result.Finding, cause []string, own plan.Delta) {
	f.Cause = cause
	left := "the import has no change"
	if own.Action != plan.NoChange {
		left = "the plan would still " + verbFor(own)
	}
	f.Detail = strings.TrimSpace(f.Detail + "\nWith " + strings.Join(cause, ", ") + " left unchanged, " + left + ".")
	if f.Help == "" && own.Action == plan.NoChange {
		f.Help = "Take the change of " + strings.Join(cause, ", ") + " out of this plan, and make it after the import."
	}
}

// Following gives those of the plan's imports whose changed arguments take values from
// other resources that the plan changes.
func (w WholePlan) Following() map[string][]string {
	return w.suspects(lo.Map(w.Snapshot.Importing(), func(addr string, _ int) Imported {
		return Imported{Target: Target{Address: addr}, Delta: w.Snapshot.Deltas[addr]}
	}))
}
