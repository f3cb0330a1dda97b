package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/backend"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/ledger"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// realRoot is a private copy of somebody's root module and of its state. It has
// no session.Creator, so nothing that holds it can apply or destroy.
type realRoot struct {
	*shared
	session   *session.Session
	state     *tfstate.State
	variables map[string]cty.Value
	// env is the environment of the engine and the providers.
	env []string
	// providerEnv, if set, changes the environment of each provider.
	providerEnv func(provider string, env []string) []string
	tally       verify.Tally
	result      result.Scenario
}

// inspectRoot runs read-only stages on the root module in dir, on each engine.
// The stages begin with start.
func (w *shared) inspectRoot(ctx context.Context, command, dir string, stages func(context.Context, *realRoot) error) (*result.Report, error) {
	dir, err := filepath.Abs(cmp.Or(dir, "."))
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(dir); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder", dir)
	}
	engines := w.Engines
	if len(engines) == 0 {
		engines = []string{""}
	}
	var results []result.Scenario
	for _, engine := range engines {
		r := &realRoot{shared: w, env: os.Environ(), result: result.Scenario{Name: filepath.Base(dir), Engine: engine}}
		r.inspect(ctx, dir, engine, stages)
		shown := w.settle(r.result)
		w.Progress.Done(&shown)
		results = append(results, r.result)
	}
	return w.report(ctx, command, results), nil
}

func (r *realRoot) inspect(ctx context.Context, dir, engine string, stages func(context.Context, *realRoot) error) {
	clock := session.NewClock(func(stage string) { r.Progress.Stage(r.result.Name, stage) })
	clock.Stage("install")
	// In the ledger, cleanup finds the copy of the state if we are killed.
	var entry *ledger.Entry
	err := guarded(func() error {
		stateDir, err := r.stateDir()
		if err != nil {
			return err
		}
		if entry, err = ledger.Begin(stateDir); err != nil {
			return err
		}
		options := r.sessionOptions(dir, entry.Dir, engine, nil)
		options.Clock = clock
		if err := r.open(ctx, options); err != nil {
			return err
		}
		ctx, cancel := limited(ctx, cmp.Or(r.Timeout, defaultTimeout), "timeout")
		defer cancel()
		return stages(ctx, r)
	})
	recordFailure(&r.result, startFailure(&r.tally, result.StageValidate, err))
	r.tally.Fill(&r.result)
	if r.session != nil {
		r.session.Finish(&r.result)
	}
	if entry != nil {
		recordFailure(&r.result, r.closeWork(entry, r.session, &r.result))
	}
	r.result.DurationMS, r.result.Timings = clock.ElapsedMS(), clock.Timings()
}

func (r *realRoot) open(ctx context.Context, options session.Options) (err error) {
	if r.session, err = session.Prepare(ctx, options); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(r.Vars)) {
		if r.session.Config.Root.Variables[name] == nil {
			return fmt.Errorf("the root module declares no variable called %q", name)
		}
	}
	if r.variables, err = r.session.SetVariables(r.inputs()); err != nil {
		return err
	}
	r.session.Clock.Stage("state")
	if r.state, err = backend.Detach(ctx, r.session); err != nil {
		return err
	}
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(r.Providers)) {
		_, err := r.session.Requirement(name)
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// start starts the providers.
func (r *realRoot) start(ctx context.Context) error {
	r.session.Clock.Stage("start")
	return r.session.Start(ctx, session.StartOptions{Env: r.env, ProviderEnv: r.providerEnv, Types: r.state.Types()})
}
