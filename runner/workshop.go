package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/host"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/install"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/service"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/ledger"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// shared holds what all scenarios of one command share.
type shared struct {
	Options
	cache    *install.Cache
	services *service.Pool
	start    time.Time
	// abort ends when Options.Abort is closed.
	abort    context.Context
	endAbort context.CancelCauseFunc
}

var errAborted = errors.New("it was interrupted a second time")

func openShared(options Options) (w *shared, err error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	for _, spec := range options.Engines {
		if _, err := install.ParseEngine(spec); err != nil {
			return nil, err
		}
	}
	w = &shared{Options: options, start: time.Now()}
	if w.Progress == nil {
		w.Progress = silent{}
	}
	source, err := install.ParseSource(cmp.Or(w.Source, os.Getenv("TFROUNDTRIP_SOURCE")))
	if err != nil {
		return nil, err
	}
	w.Source = string(source)
	log := func(line string) { w.Progress.Log("", line) }
	w.cache, err = install.Open(install.Options{Dir: cmp.Or(w.CacheDir, os.Getenv("TFROUNDTRIP_CACHE_DIR")), Source: source, Progress: log})
	if err != nil {
		return nil, err
	}
	w.services = service.NewPool(service.PoolOptions{Packages: w.cache.Packages, Log: log})
	w.abort, w.endAbort = context.WithCancelCause(context.Background())
	go func() {
		select {
		case <-w.Abort:
			w.endAbort(errAborted)
		case <-w.abort.Done():
		}
	}()
	return w, nil
}

func (w *shared) close() {
	w.endAbort(nil)
	if err := errors.Join(w.services.Close(), w.cache.Close()); err != nil {
		w.Progress.Log("", err.Error())
	}
}

func (w *shared) stateDir() (string, error) {
	if w.StateDir != "" {
		return w.StateDir, nil
	}
	return ledger.DefaultDir()
}

// sessionOptions lets the command's providers win over a scenario's defaults,
// by whichever name each is given.
func (w *shared) sessionOptions(dir, work, engine string, defaults map[string]string) session.Options {
	return session.Options{
		Cache: w.cache, Dir: dir, Work: work, Engine: engine, NoHost: w.NoHost,
		Providers: maps.Clone(w.Providers), DefaultProviders: defaults,
	}
}

func (w *shared) inputs() tfconfig.Inputs {
	return tfconfig.Inputs{Env: os.Environ(), Files: w.VarFiles, Flags: w.Vars}
}

// report settles the results of a command.
func (w *shared) report(ctx context.Context, command string, scenarios []result.Scenario) *result.Report {
	r := &result.Report{
		Command: command, FailOn: w.FailOn, Interrupted: ctx.Err() != nil,
		DurationMS: time.Since(w.start).Milliseconds(), Scenarios: scenarios,
	}
	r.Settle()
	return r
}

func (w *shared) settle(scenario result.Scenario) result.Scenario {
	r := result.Report{FailOn: w.FailOn, Scenarios: []result.Scenario{scenario}}
	r.Settle()
	return r.Scenarios[0]
}

// recordFailure marks a result as errored, unless its findings account for err.
func recordFailure(scenario *result.Scenario, err error) {
	if err == nil || errors.Is(err, verify.ErrStoppedByFinding) {
		return
	}
	if scenario.Status != result.Errored {
		scenario.Reason = ""
	}
	scenario.Status, scenario.Reason = result.Errored, strings.TrimSpace(scenario.Reason+"\n"+err.Error())
}

// startFailure turns the death of a provider that was starting into a finding.
func startFailure(t *verify.Tally, stage result.Stage, err error) error {
	var died *host.CrashError
	if !errors.As(err, &died) {
		return err
	}
	t.AddCrashes(stage, []session.Crash{{Report: died.Crash.Report}})
	return verify.ErrStoppedByFinding
}

// closeWork removes a work folder with nothing left to destroy, or keeps it if asked to.
func (w *shared) closeWork(entry *ledger.Entry, s *session.Session, scenario *result.Scenario) error {
	if !w.Keep || s == nil || s.Workspace == nil {
		return entry.Remove()
	}
	scenario.Notes = append(scenario.Notes, "The work folder, which may hold secrets, is kept in "+s.Workspace.Dir+".")
	return entry.Keep()
}

// guarded turns a panic of ours into an error, so that destroy still runs and
// the other scenarios keep their results.
func guarded(stage func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("tfroundtrip itself failed; please report this: %v\n%s", p, debug.Stack())
		}
	}()
	return stage()
}

// limited bounds a context, with a cause that says which limit to raise.
func limited(ctx context.Context, limit time.Duration, setting string) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("the time limit of %s was reached (%s)", limit, setting))
}
