package advice

import (
	"slices"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/origin"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// ignoreTrials try ignore_changes where there is no edit, or where the edit leaves a
// replacement. All instances of a block share its lifecycle, so they share the list.
func (r *round) ignoreTrials() []*trial {
	var blocks []*tfconfig.Resource
	byBlock := map[*tfconfig.Resource][]*target{}
	for _, t := range where(r.targets, func(t *target) bool { return t.screened != nil }) {
		block := r.Root.Config.Resource(t.address())
		if byBlock[block] == nil {
			blocks = append(blocks, block)
		}
		byBlock[block] = append(byBlock[block], t)
	}
	var trials []*trial
	for _, block := range blocks {
		left := where(byBlock[block], func(t *target) bool {
			return (!t.fix.isConfirmed() || len(t.fix.replacedFor) > 0) && t.stopped == nil
		})
		// A provider may refuse the mix that exact paths give, and take whole arguments.
		exact := ignorablePaths(left, byBlock[block], func(p diff.Path) diff.Path { return p })
		whole := ignorablePaths(left, byBlock[block], func(p diff.Path) diff.Path { return p[:1] })
		for _, t := range left {
			t.ignore = &trial{target: t}
			for _, paths := range slices.CompactFunc([][]string{exact, whole}, slices.Equal) {
				if steps := ignoreSteps(t, paths); len(steps) > 0 {
					t.ignore.candidates, t.ignored = append(t.ignore.candidates, steps), exact
				}
			}
			trials = append(trials, t.ignore)
		}
	}
	return trials
}

// ignoreSteps gives a step for each of the target's own paths. They all make the same change.
func ignoreSteps(t *target, paths []string) []step {
	var steps []step
	for _, path := range paths {
		if changesPath(t.delta.Changes, path) && t.block.Owner() != origin.InFetchedModule {
			steps = append(steps, step{path: path, direct: true, options: t.block.Ignore(paths)})
		}
	}
	return steps
}

// ignorablePaths lists what the plans of some targets change of their own accord, less
// what an edit can fix in any instance of the block, or the provider block causes.
func ignorablePaths(targets, instances []*target, widen func(diff.Path) diff.Path) []string {
	var explained, paths []string
	for _, t := range instances {
		explained = append(explained, t.screened.fixable()...)
		if t.fix.isConfirmed() {
			for _, s := range t.fix.steps() {
				explained = append(explained, s.path)
			}
		}
		if t.setting != nil {
			explained = append(explained, t.setting.paths...)
		}
	}
	slices.Sort(explained)
	explained = slices.Compact(explained)
	for _, t := range where(targets, func(t *target) bool { return len(t.screened.hits()) == 0 || t.fix.isConfirmed() }) {
		for _, c := range t.delta.Changes {
			incidental := c.Unknown || c.OnlyEmptiness && t.delta.Action == plan.Replace && !c.ForcesReplacement
			if len(c.Path) == 0 || incidental {
				continue
			}
			if path := widen(c.Path).String(); !slices.ContainsFunc(explained, func(other string) bool { return overlap(path, other) }) {
				paths = append(paths, path)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
