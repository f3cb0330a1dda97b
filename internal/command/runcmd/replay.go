package runcmd

import (
	"context"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/command/checkcmd"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/record/archive"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Replay gives the result of a recording.
func Replay(ctx context.Context, s *attempt.Shared, spec attempt.Spec, r attempt.Recorded) result.Scenario {
	return s.Run(ctx, spec, &r, func(ctx context.Context, a *attempt.Attempt) error { return ReplaySteps(ctx, a, &r) })
}

// ReplaySteps repeats what the recorded command did, and stops at the first unrecorded call.
func ReplaySteps(ctx context.Context, a *attempt.Attempt, r *attempt.Recorded) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(r.Unrecorded, cancel)()
	if r.Folder.Command == archive.ByCheck {
		return (&checkcmd.Check{All: r.Take.All, Resources: r.Take.Resources, Upgrade: r.Upgrade}).Steps(ctx, a)
	}
	return repeatRun(ctx, a, r)
}

// repeatRun repeats what a run did from its last plan before the imports.
func repeatRun(ctx context.Context, a *attempt.Attempt, r *attempt.Recorded) (err error) {
	var to string
	if r.Upgrade != nil {
		if _, to, err = attempt.ResolveUpgrade(ctx, a.Session, *r.Upgrade); err != nil {
			return err
		}
	}
	if err := a.StartProviders(ctx); err != nil {
		return err
	}
	stage := r.Take.Baseline
	a.Clock.Stage(string(stage))
	baseline, err := verify.PlanAndTally(ctx, a.Root(), &a.Tally, stage, plan.Request{State: a.State, Targets: r.Take.Resources})
	if err != nil {
		return err
	}
	if stage == result.StageReplan {
		verify.ReportChanges(&a.Tally, stage, baseline)
		if err := a.RehearseDrifts(ctx, baseline.Changes); err != nil {
			return err
		}
	} else {
		verify.SetOtherChanges(&a.Result, verify.ChangesOf(baseline))
	}
	recorded := map[string]bool{}
	for _, im := range r.Take.Imports {
		recorded[im.Address] = true
		if baseline.Changes[im.Address] == nil && a.Tally.Status(im.Address) == "" {
			a.Tally.Block(im.Address, "it was recorded, but is not in the plan")
		}
	}

	// What after_apply deleted was not imported then, and cannot be now.
	addresses := slices.DeleteFunc(baseline.Addresses(), func(addr string) bool {
		return stage == result.StageChange && baseline.Resources[addr] == nil && !recorded[addr]
	})
	imports := func(baseline *plan.Snapshot) error { return a.VerifyImports(ctx, baseline, addresses) }
	err = imports(baseline)
	a.ApplyRules()
	if err != nil || r.Upgrade == nil {
		return err
	}
	return a.Upgrade(ctx, r.Upgrade.Provider, to, baseline, imports)
}
