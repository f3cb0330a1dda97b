package runner

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/service"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/guard"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/ledger"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// fixture is one scenario, from the first copy until all is destroyed.
type fixture struct {
	*shared
	job   *job
	clock *session.Clock
	entry *ledger.Entry
	// session is nil until the folder has been read.
	session *session.Session
	creator *session.Creator
	run     scenario.Run
	fence   *service.Fence
	// variables holds the root module's inputs; ownVariables names those that
	// came from the scenario.
	variables    map[string]cty.Value
	ownVariables []string
	// env is the environment of the engine, the providers and the hooks.
	env []string
	// providerEnv, if set, changes it for each provider.
	providerEnv func(provider string, env []string) []string
	// tape is nil unless the run is recorded.
	tape *tape
	// provenIDs holds the addresses whose import IDs a provider has taken.
	provenIDs map[string]bool
	// destroyers, if any, are tried in turn until one leaves nothing: each picks
	// the providers to destroy with.
	destroyers []func(context.Context) error
	// timeLimits, if set, is how many times the scenario's time limit it may take.
	timeLimits int
	// recorded is set once the ledger has a record, and so things may exist.
	recorded bool
	// holdRecord keeps the record even when the state holds nothing.
	holdRecord bool
	tally      verify.Tally
	result     result.Scenario
}

func (w *shared) newFixture(j *job) *fixture {
	s := j.scenario
	f := &fixture{
		shared: w, job: j, provenIDs: map[string]bool{}, run: scenario.Run{Suffix: strings.ToLower(rand.Text()[:8])},
		result: result.Scenario{
			Name: s.Name, Description: s.Description, Tags: s.Tags, Engine: j.engine, StartMS: time.Since(w.start).Milliseconds(),
		},
	}
	f.clock = session.NewClock(func(stage string) { w.Progress.Stage(j.label, stage) })
	return f
}

// within sets the fixture up, runs stages within its time limit, and destroys
// what they made whatever becomes of them.
func (f *fixture) within(ctx context.Context, stages func(context.Context) error) {
	err := guarded(func() error {
		if err := cmp.Or(f.job.err, context.Cause(ctx)); err != nil {
			return err
		}
		if err := f.setUp(ctx); err != nil {
			return err
		}
		limit := cmp.Or(f.Timeout, f.job.scenario.Timeout, defaultTimeout) * time.Duration(max(f.timeLimits, 1))
		ctx, cancel := limited(ctx, limit, "timeout")
		defer cancel()
		if err := f.session.Start(ctx, session.StartOptions{Env: f.env, ProviderEnv: f.providerEnv}); err != nil {
			return err
		}
		return stages(ctx)
	})
	f.fail(startFailure(&f.tally, result.StageValidate, err))
	if f.recorded {
		f.fail(guarded(func() error { return f.destroy(false, true) }))
	}
	f.checkServices()
}

func (f *fixture) fail(err error) { recordFailure(&f.result, err) }

func (f *fixture) setUp(ctx context.Context) error {
	f.clock.Stage("install")
	stateDir, err := f.stateDir()
	if err != nil {
		return err
	}
	if f.entry, err = ledger.Begin(stateDir); err != nil {
		return err
	}
	s := f.job.scenario
	options := f.sessionOptions(s.Dir, f.entry.Dir, f.job.engine, s.Providers)
	options.Parallelism, options.Clock = s.Parallelism, f.clock
	options.Providers = merged(options.Providers, f.job.providers)
	if f.session, err = session.Prepare(ctx, options); err != nil {
		return err
	}
	f.creator = session.NewCreator(f.abort, f.session)
	if err := f.checkCopy(); err != nil {
		return err
	}
	if err := f.startServices(ctx); err != nil {
		return err
	}
	inputs := f.inputs()
	if inputs.Values, err = s.Variables(f.run); err != nil {
		return err
	}
	if f.variables, err = f.session.SetVariables(inputs); err != nil {
		return err
	}
	for name, value := range inputs.Values {
		if given, declared := f.variables[name]; declared && given.RawEquals(value) {
			f.ownVariables = append(f.ownVariables, name)
		}
	}
	if err := f.openTape(ctx); err != nil {
		return err
	}
	f.clock.Stage("start")
	return nil
}

func merged(base, over map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, base)
	maps.Copy(all, over)
	return all
}

// checkCopy repeats the checks of the folder on the copy, as the chosen engine
// reads it and with its remote modules.
func (f *fixture) checkCopy() error {
	config := f.session.Config
	if err := guard.Fixture(config, f.session.Workspace.Original); err != nil {
		return err
	}
	if risk := guard.Risk(config, f.job.scenario.Owned(), f.job.values); risk != "" && f.job.risk == "" {
		return fmt.Errorf("it needs approval, as %s; name the engine with --engine", risk)
	}
	for _, name := range f.job.unmatched {
		if _, err := f.session.Requirement(name); err != nil {
			return err
		}
	}
	declared := config.Addresses()
	for name := range config.Root.Outputs {
		declared = append(declared, "output."+name)
	}
	return f.job.scenario.Check(declared)
}

// startServices sets the environment: the user's own, or a fenced one.
func (f *fixture) startServices(ctx context.Context) (err error) {
	if f.env = os.Environ(); len(f.job.scenario.Services) == 0 {
		return nil
	}
	f.clock.Stage("services")
	var running []service.Running
	f.run.Services = map[string]service.Running{}
	for _, spec := range f.job.scenario.Services {
		if f.run.Services[spec.Name], err = f.services.Get(ctx, spec); err != nil {
			return err
		}
		running = append(running, f.run.Services[spec.Name])
	}
	if f.fence, err = service.NewFence(filepath.Join(f.entry.Dir, "home")); err != nil {
		return err
	}
	f.env = f.fence.Env(f.env, running)
	return nil
}

// checkServices withdraws all verdicts if a service has died.
func (f *fixture) checkServices() {
	for _, running := range f.run.Services {
		if err := running.Alive(); err != nil {
			f.tally = verify.Tally{Leftovers: f.tally.Leftovers}
			f.fail(err)
		}
	}
}

// record tells the ledger how to destroy what is about to be created.
func (f *fixture) record() error {
	record := ledger.Record{
		Scenario: f.job.scenario.Name, Started: time.Now().UTC(), Dir: f.job.scenario.Dir, Source: f.Source,
		Suffix: f.run.Suffix, Services: f.fence != nil, Engine: f.session.Engine.Path, Providers: map[string]string{},
		EngineRelease: f.session.Engine.String(), ScenarioVariables: f.ownVariables,
	}
	var names []string
	for _, p := range f.session.Providers {
		names, record.Providers[p.Source.String()] = append(names, p.Source.Type), f.session.Choice(p)
	}
	record.Identity = ledger.NewIdentity(names, f.identityEnv())
	err := f.entry.Write(record)
	f.recorded = f.recorded || err == nil
	return err
}

// identityEnv is the part of the environment that must be the same for a later
// clean-up. Services of our own come back on other ports.
func (f *fixture) identityEnv() []string {
	if f.fence == nil {
		return f.env
	}
	var env []string
	for _, spec := range f.job.scenario.Services {
		for name, value := range f.run.Services[spec.Name].Env {
			if !spec.Owned() {
				env = append(env, name+"="+value)
			}
		}
	}
	return env
}

func (f *fixture) destroy(refreshes ...bool) error {
	f.clock.Stage("destroy")
	ctx, cancel := limited(f.abort, cmp.Or(f.DestroyTimeout, f.job.scenario.DestroyTimeout, defaultDestroyTimeout), "destroy_timeout")
	defer cancel()
	var errs []error
	for i := range max(len(f.destroyers), 1) {
		if i < len(f.destroyers) {
			errs = append(errs, f.destroyers[i](ctx), f.record())
		}
		if verify.Destroy(ctx, f.creator, &f.tally, refreshes...); !f.stateHolds() {
			return nil
		} else if ctx.Err() != nil {
			break
		}
	}
	return errors.Join(errs...)
}

// finish stops all that the fixture started, and returns its result.
func (f *fixture) finish() result.Scenario {
	f.tape.close()
	f.tally.Fill(&f.result)
	if f.fence != nil {
		if hosts := f.fence.Blocked(); len(hosts) > 0 {
			f.result.Notes = append(f.result.Notes, "The fence refused requests to "+strings.Join(hosts, ", ")+".")
		}
		f.fence.Close()
	}
	if f.session != nil {
		f.session.Finish(&f.result)
	}
	if f.entry != nil {
		f.fail(f.closeEntry())
	}
	f.result.DurationMS, f.result.Timings = f.clock.ElapsedMS(), f.clock.Timings()
	return f.result
}

// closeEntry keeps the record for as long as its state holds anything.
func (f *fixture) closeEntry() error {
	if f.holdRecord || f.recorded && f.stateHolds() {
		f.result.Notes = append(f.result.Notes, "Its state is kept in "+f.entry.Dir+" for `tfroundtrip cleanup`.")
		return f.entry.Release()
	}
	return f.closeWork(f.entry, f.session, &f.result)
}

func (f *fixture) stateHolds() bool {
	if f.session == nil || f.session.Workspace == nil {
		return true
	}
	state, err := f.session.State()
	return err != nil || len(state.Objects()) > 0
}
