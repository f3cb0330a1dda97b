package runner

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/roots"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// keepChanged leaves out the roots that have not changed since a git reference. One with import blocks
// stays if a changed root may destroy something, since that may be the object which it imports.
func (c *command) keepChanged(ctx context.Context, sel *rootSelection, all []roots.Root, ref string) error {
	changed, err := roots.ChangedSince(ctx, all, ref, c.VarFiles)
	if err != nil {
		return err
	}
	sel.notes = append(sel.notes, fmt.Sprintf("Roots that have changed since %s: %d of %d.", ref, len(changed), len(all)))
	isChanged := func(j *job, _ int) bool {
		return slices.ContainsFunc(changed, func(root roots.Root) bool { return root.Dir == j.Scenario.Dir })
	}
	kept, unchanged := lo.FilterReject(sel.jobs, isChanged)
	imports := func(j *job) bool { return j.root.ShowsImports() }
	if slices.ContainsFunc(unchanged, imports) && c.mayDestroy(ctx, kept) {
		sel.notes = append(sel.notes,
			"The roots that may have import blocks are checked too, because a changed root may destroy an object.")
		kept, unchanged = lo.FilterReject(sel.jobs, func(j *job, i int) bool { return isChanged(j, i) || imports(j) })
	}
	sel.jobs, sel.unchanged = kept, unchanged
	return nil
}

// mayDestroy reports false if the plans of some roots are shown to destroy and replace nothing.
func (c *command) mayDestroy(ctx context.Context, jobs []*job) bool {
	var may atomic.Bool
	sideBySide(c.Parallel, jobs, func(j *job) {
		// A root that fails may destroy.
		if j.root.HasState && !may.Load() && !c.destroysNothing(ctx, j.Spec) {
			may.Store(true)
		}
	})
	return may.Load()
}

func (c *command) destroysNothing(ctx context.Context, spec attempt.Spec) (shown bool) {
	spec.Label += " (looking for destroys)"
	source := attempt.RootSource{OneOfMany: true, DeferProviders: true}
	outcome := c.Run(ctx, spec, source, func(ctx context.Context, a *attempt.Attempt) error {
		if shown = len(a.State.Objects()) == 0; shown {
			return nil
		}
		if err := a.StartProviders(ctx); err != nil {
			return err
		}
		own, err := verify.PlanAsWritten(ctx, a.Root(), &a.Tally, a.State)
		shown = err == nil && !own.Failed() &&
			!slices.ContainsFunc(lo.Values(own.Snapshot.Deltas), func(d plan.Delta) bool { return d.Action.Destroys() })
		return err
	})
	c.Progress.Done(&result.Scenario{Name: spec.Label, Status: result.Passed, DurationMS: outcome.DurationMS})
	return shown && outcome.Status != result.Errored
}
