package runner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/engine"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/ledger"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// CleanupOptions tune Cleanup.
type CleanupOptions struct {
	// CredentialsRotated vouches that changed credentials lead to the same account.
	CredentialsRotated bool
	// DryRun only names what is left.
	DryRun bool
}

// Cleanup destroys what earlier runs created and left. It acts on their records
// alone, and passes by the runs that are still alive.
func Cleanup(ctx context.Context, cleanup CleanupOptions, options Options) (*result.Report, error) {
	w, err := openShared(options)
	if err != nil {
		return nil, err
	}
	defer w.close()
	stateDir, err := w.stateDir()
	if err != nil {
		return nil, err
	}
	entries, alive, err := ledger.Claim(stateDir)
	if err != nil {
		return nil, err
	}
	var results []result.Scenario
	for _, entry := range entries {
		record, err := entry.Read()
		switch {
		case errors.Is(err, ledger.ErrNoRecord) && cleanup.DryRun:
			err = entry.Release()
		case errors.Is(err, ledger.ErrNoRecord):
			err = errors.Join(session.EndStrays(ctx, entry.Dir), entry.Remove())
		case err != nil:
			err = errors.Join(err, entry.Release())
		default:
			results = append(results, cleanUp(ctx, entry, record, cleanup, options))
		}
		if err != nil {
			results = append(results, result.Scenario{Name: entry.Dir, Status: result.Errored, Reason: err.Error()})
		}
	}
	report := w.report(ctx, "cleanup", results)
	if alive > 0 {
		report.Notes = append(report.Notes, fmt.Sprintf("Runs that are still alive were left alone: %d.", alive))
	}
	return report, nil
}

func cleanUp(ctx context.Context, entry *ledger.Entry, record ledger.Record, cleanup CleanupOptions, options Options) result.Scenario {
	options.Source, options.Providers = record.Source, nil
	w, err := openShared(options)
	if err != nil {
		return result.Scenario{Name: record.Scenario, Status: result.Errored, Reason: errors.Join(err, entry.Release()).Error()}
	}
	defer w.close()
	f := w.newFixture(&job{scenario: &scenario.Scenario{Name: record.Scenario, Dir: record.Dir}, label: record.Scenario})
	f.entry, f.recorded, f.run.Suffix = entry, true, record.Suffix

	var held []string
	f.fail(guarded(func() error {
		if err := f.reopen(ctx, record, cleanup.DryRun); err != nil {
			return err
		}
		state, err := f.session.State()
		if err != nil || len(state.Objects()) == 0 || cleanup.DryRun {
			return err
		}
		for _, object := range state.Objects() {
			held = append(held, object.Address())
		}
		return f.resume(ctx, record, cleanup)
	}))
	if f.creator != nil {
		// A session that was not started only lists what is left.
		if f.result.Status == result.Errored || ctx.Err() != nil {
			f.session.Stop()
		}
		stop := context.AfterFunc(ctx, func() { w.endAbort(context.Cause(ctx)) })
		f.fail(guarded(func() error { return f.destroy(true, false) }))
		stop()
	}
	for _, addr := range held {
		if !slices.ContainsFunc(f.tally.Leftovers, func(l result.Leftover) bool { return l.Address == addr }) {
			f.tally.Set(result.Resource{Address: addr, Status: result.Passed})
		}
	}
	f.holdRecord = cleanup.DryRun
	outcome := w.settle(f.finish())
	w.Progress.Done(&outcome)
	return outcome
}

// reopen takes up the copy that a run left, once that run's engine has ended.
func (f *fixture) reopen(ctx context.Context, record ledger.Record, dryRun bool) (err error) {
	f.clock.Stage("install")
	if !dryRun {
		if err := session.EndStrays(ctx, f.entry.Dir); err != nil {
			return err
		}
	}
	options := f.sessionOptions(record.Dir, f.entry.Dir, record.Engine, record.Providers)
	if _, err := os.Stat(record.Engine); err != nil {
		options.Engine = record.EngineRelease
	}
	options.Reopen, options.Locks, options.Clock = true, tfconfig.Locks{}, f.clock
	f.session, err = session.Prepare(ctx, options)
	if f.session.Config != nil {
		f.creator = session.NewCreator(f.abort, f.session)
	}
	return err
}

// resume starts the providers, if they would act where they did for the run.
func (f *fixture) resume(ctx context.Context, record ledger.Record, cleanup CleanupOptions) (err error) {
	if record.Services {
		if f.job.scenario, err = scenario.Load(record.Dir); err != nil {
			return fmt.Errorf("the scenario's services are needed: %w", err)
		} else if len(f.job.scenario.Services) == 0 {
			return errors.New("the run was fenced to services that its scenario no longer has")
		}
	}
	if err := f.startServices(ctx); err != nil {
		return err
	}
	settings, credentials := record.Identity.Changes(f.identityEnv())
	if len(settings) > 0 {
		return fmt.Errorf("refusing to destroy, as %s changed since the run; set the environment as it was then", strings.Join(settings, ", "))
	} else if len(credentials) > 0 && !cleanup.CredentialsRotated {
		return fmt.Errorf("refusing to destroy, as %s changed since the run; if the account is the same, add --credentials-rotated",
			strings.Join(credentials, ", "))
	}
	values, err := f.job.scenario.Variables(f.run)
	if err != nil {
		return err
	}
	// The copy holds the run's values. Only a service of our own has a new port.
	maps.DeleteFunc(values, func(name string, _ cty.Value) bool {
		return !f.job.scenario.Owned() || !slices.Contains(record.ScenarioVariables, name)
	})
	if _, err := f.session.SetVariables(tfconfig.Inputs{Values: values}); err != nil {
		return err
	}

	ctx, cancel := limited(ctx, defaultTimeout, "timeout")
	defer cancel()
	if err := f.session.Start(ctx, session.StartOptions{Env: f.env}); err != nil {
		return err
	}
	f.clock.Stage("refresh")
	run, err := f.session.Plan(ctx, engine.PlanRequest{})
	if err != nil || run.File == "" {
		return err
	}
	plan, err := f.session.Show(ctx, run)
	if err != nil {
		return err
	}
	if strangers := verify.ChangedIdentities(plan); len(strangers) > 0 {
		return fmt.Errorf("refusing to destroy, as the account seems to have changed: %s is now another object", strings.Join(strangers, ", "))
	}
	return nil
}
