package runner

import (
	"cmp"
	"context"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/engine"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Run creates each scenario's resources, imports them again, plans, and destroys them.
func Run(ctx context.Context, suite Suite, options Options) (*result.Report, error) {
	w, err := openShared(options)
	if err != nil {
		return nil, err
	}
	defer w.close()
	sel, err := w.selectJobs(suite)
	if err != nil {
		return nil, err
	}
	if err := w.planRecordings(sel); err != nil {
		return nil, err
	}
	return w.runSuite(ctx, "run", sel, w.roundTrip)
}

func (w *shared) roundTrip(ctx context.Context, j *job) result.Scenario {
	if j.scenario.Recording {
		return w.replay(ctx, j, nil)
	}
	f := w.newFixture(j)
	f.within(ctx, func(ctx context.Context) error {
		baseline, err := f.create(ctx)
		if err != nil {
			return err
		}
		defer verify.Withhold(&f.tally, baseline)
		if err := f.verifyImports(ctx, &f.tally, baseline); err != nil {
			return err
		}
		return f.saveTape(ctx, baseline)
	})
	f.applyRules(&f.tally)
	outcome := f.finish()
	w.reportTape(ctx, f.tape, j.label, &outcome)
	return outcome
}

// create runs the stages before import, and returns the last plan of them.
func (f *fixture) create(ctx context.Context) (*verify.Snapshot, error) {
	s, hooks := f.job.scenario, scenario.HookContext{Run: f.run, Dir: f.session.Workspace.Dir, Env: f.env}
	if err := s.RunBeforeApply(ctx, hooks); err != nil {
		return nil, err
	}

	f.clock.Stage("apply")
	if err := f.record(); err != nil {
		return nil, err
	}
	created, err := verify.Apply(ctx, f.creator, &f.tally)
	if err != nil {
		return nil, err
	}

	f.clock.Stage("replan")
	request := engine.PlanRequest{Targets: verify.Narrow(created)}
	if err := f.beforePlan(result.StageReplan, request.Targets); err != nil {
		return nil, err
	}
	f.session.FreshProviders()
	applied, err := verify.PlanAndTally(ctx, f.session, &f.tally, result.StageReplan, request)
	if err != nil {
		return nil, err
	}
	verify.ReportChanges(&f.tally, result.StageReplan, applied)
	if len(s.AfterApply) == 0 {
		return applied, nil
	} else if applied.Partial {
		// The hooks count on resources that a fault has blocked.
		return nil, verify.ErrStoppedByFinding
	}

	f.clock.Stage("change")
	if hooks.Applied, err = applied.Applied(); err != nil {
		return nil, err
	}
	if err := s.RunAfterApply(ctx, hooks); err != nil {
		return nil, err
	}
	if err := f.beforePlan(result.StageChange, request.Targets); err != nil {
		return nil, err
	}
	f.session.FreshProviders()
	changed, err := verify.PlanAndTally(ctx, f.session, &f.tally, result.StageChange, request)
	if err != nil {
		return nil, err
	}
	verify.Notice(f.session, &f.tally, s.Notices, applied, changed)
	return changed, nil
}

// verifyImports runs the import stage and the searches that follow it.
func (f *fixture) verifyImports(ctx context.Context, t *verify.Tally, baseline *verify.Snapshot) error {
	f.clock.Stage("import")
	s := f.job.scenario
	targets, err := verify.Targets(f.session, t, baseline, baseline.Addresses(), s, f.run, cmp.Or(f.ImportMethod, s.ImportMethod))
	if err != nil {
		return err
	}
	for i := range targets {
		// An ID that one release of the provider took is no guess for the next.
		targets[i].Known = targets[i].Known || f.provenIDs[targets[i].Address]
	}
	importer := &verify.Importer{Session: f.session, Command: f.creator.Import, Baseline: baseline, Tally: t, GuessHelp: verify.ScenarioBlockHelp}
	imported, err := importer.Run(ctx, targets)
	if err != nil {
		return err
	}
	for _, im := range imported {
		f.provenIDs[im.Target.Address] = true
	}
	return f.probeAndAdvise(ctx, f.session, t, s, baseline, imported)
}

// applyRules applies the scenario's expect and ignore blocks.
func (f *fixture) applyRules(t *verify.Tally) {
	if f.session == nil || f.session.Config == nil {
		return
	}
	t.Findings = f.job.scenario.ApplyRules(t.Findings, scenario.RuleContext{
		Resources:       t.Addresses(),
		ProviderVersion: func(addr string) string { return f.session.ProviderOf(addr).Version },
		Verified: func(addr string, stage result.Stage) bool {
			return f.result.Status != result.Errored && t.Status(addr) != result.Errored && t.Judged(addr, stage)
		},
	})
}
