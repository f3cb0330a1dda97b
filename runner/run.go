package runner

import (
	"context"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/record/archive"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Run creates each scenario's resources, imports them again, plans, and destroys them.
func Run(ctx context.Context, suite Suite, options Options) (*result.Report, error) {
	c, err := newCommand(options)
	if err != nil {
		return nil, err
	}
	defer c.close()
	sel, err := c.selectJobs(suite)
	if err != nil {
		return nil, err
	}
	if err := sel.planRecordings(options); err != nil {
		return nil, err
	}
	report, err := c.runJobs(ctx, "run", sel, c.roundTrip)
	if err == nil {
		report.Coverage = result.MergeCoverage(c.coverage...)
	}
	return report, err
}

func (c *command) roundTrip(ctx context.Context, j *job) result.Scenario {
	if j.Scenario.Recording {
		return c.Replay(ctx, j.Spec, j.recorded)
	}
	live := j.live()
	live.EngineThreads = j.cores
	var imported *plan.Snapshot
	// The rules come last, since an expect block may name a crash in the destroy.
	live.AfterDestroy = func(a *attempt.Attempt) {
		if j.observe != nil {
			j.observe(a)
		}
		if imported != nil {
			rows := a.Coverage(imported)
			c.coverageMu.Lock()
			c.coverage = append(c.coverage, rows...)
			c.coverageMu.Unlock()
		}
		a.ApplyRules()
	}
	live.Recording = j.record.recording(j, archive.ByRun)
	outcome := c.Run(ctx, j.Spec, live, func(ctx context.Context, a *attempt.Attempt) error {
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
	live.Recording.Report(ctx, c.Shared, j.Label, &outcome)
	return outcome
}
