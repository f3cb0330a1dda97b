package attempt

import (
	"context"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/coverage"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// RoundTrip creates a job's resources from live, imports them again, plans and destroys them. It also
// says which arguments that has verified. A recording is replayed instead, and live is not used.
func (s *Shared) RoundTrip(ctx context.Context, j *Job, live *Live) (outcome result.Scenario, rows []result.Coverage) {
	if j.Scenario.Recording {
		return s.Replay(ctx, j.Spec, j.Recorded), nil
	}
	var imported *plan.Snapshot
	observe := live.AfterDestroy
	live.AfterDestroy = func(a *Attempt) {
		if observe != nil {
			observe(a)
		}
		if imported != nil {
			rows = coverage.OfRun(a.Root(), imported, &a.Tally)
		}
		for i := range rows {
			rows[i].Reason = a.Session.Secrets.Scrub(rows[i].Reason)
		}
		// The rules come last, since an expect block may name a crash in the destroy.
		a.ApplyRules()
	}
	outcome = s.Run(ctx, j.Spec, live, func(ctx context.Context, a *Attempt) error {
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
	live.Recording.Report(ctx, s, j.Label, &outcome)
	return outcome, rows
}
