// Package runcmd holds the round trip of the run command and the replay of a recording, which
// upgrade, bisect, shrink and mutate use too.
package runcmd

import (
	"context"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/coverage"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// RoundTrip creates a job's resources from live, imports them again, plans and destroys them. It also
// says which arguments that has verified. A recording is replayed instead, and live is not used.
func RoundTrip(
	ctx context.Context, s *attempt.Shared, j *attempt.Job, live *attempt.Live,
) (outcome result.Scenario, rows []result.Coverage) {
	return ObservedRoundTrip(ctx, s, j, live, func(*attempt.Attempt, *plan.Snapshot) {})
}

// ObservedRoundTrip is RoundTrip, and calls observe after the destroy, with the plan of
// the applied state. That is nil if nothing was applied.
func ObservedRoundTrip(
	ctx context.Context, s *attempt.Shared, j *attempt.Job, live *attempt.Live, observe func(*attempt.Attempt, *plan.Snapshot),
) (outcome result.Scenario, rows []result.Coverage) {
	if j.Scenario.Recording {
		return Replay(ctx, s, j.Spec, j.Recorded), nil
	}
	var imported *plan.Snapshot
	live.AfterDestroy = func(a *attempt.Attempt) {
		observe(a, imported)
		if imported != nil {
			rows = coverage.OfRun(a.Root(), imported, &a.Tally)
		}
		for i := range rows {
			rows[i].Reason = a.Session.Secrets.Scrub(rows[i].Reason)
		}
		// The rules come last, since an expect block may name a crash in the destroy.
		a.ApplyRules()
	}
	outcome = s.Run(ctx, j.Spec, live, func(ctx context.Context, a *attempt.Attempt) error {
		baseline, err := live.Create(ctx)
		if err != nil {
			return err
		}
		defer verify.DropUnfinished(&a.Tally, baseline)
		if baseline, err = live.AddExisting(ctx, baseline); err != nil {
			return err
		}
		imported = baseline
		if err := a.VerifyImports(ctx, baseline, baseline.Addresses()); err != nil {
			return err
		}
		return live.Recording.SaveRun(ctx, a, baseline)
	})
	DescribeRecording(ctx, s, live.Recording, j.Label, &outcome)
	return outcome, rows
}
