package attempt

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"runtime"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/base/proc"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/install"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/service"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Settings are what the user has chosen. runner.Options documents them, and converts to this type.
type Settings struct {
	Engines                    []string
	Providers, Vars            map[string]string
	VarFiles                   []string
	Source, CacheDir, StateDir string
	ImportMethod               string
	FailOn                     result.Severity
	Parallel                   int
	Timeout, DestroyTimeout    time.Duration
	NoHost, NoProbe, NoAdvice  bool
	Rehearse, AllowStateOnly   bool
	Keep                       bool
	Approve                    func(ctx context.Context, risks []string) bool
	Abort                      <-chan struct{}
	Progress                   Progress
}

// Shared is what all attempts of one command have in common.
type Shared struct {
	// Settings have their defaults filled in.
	Settings
	// ImportsOnly makes any change but an import fail a root module.
	ImportsOnly bool
	// NoChanges is as in result.Report.
	NoChanges bool
	// Added has, by the folder of a root module, the files that are planned as if they were in it.
	Added map[string]map[string]string

	Cache    *install.Cache
	Services *service.Pool
	Start    time.Time

	// aborted ends when even destroying must stop.
	aborted context.Context
	abort   context.CancelCauseFunc
}

// memoryPerScenario allows for a large provider, twice, and the engine.
const memoryPerScenario = 1 << 30

// NewShared opens the cache and the pool of services. Close must follow.
func NewShared(settings Settings) (*Shared, error) {
	s := &Shared{Settings: settings, Start: time.Now()}
	source, err := install.ParseSource(cmp.Or(s.Source, os.Getenv("TFROUNDTRIP_SOURCE")))
	if err != nil {
		return nil, err
	}
	s.Source, s.CacheDir = string(source), cmp.Or(s.CacheDir, os.Getenv("TFROUNDTRIP_CACHE_DIR"))
	s.Rehearse = s.Rehearse || s.AllowStateOnly
	if s.Progress == nil {
		s.Progress = Silent{}
	}
	if s.Parallel == 0 {
		// Scenarios spend much of their time waiting for a cloud.
		s.Parallel = 2 * runtime.GOMAXPROCS(0)
		if memory := proc.AvailableMemory(); memory > 0 {
			s.Parallel = max(min(s.Parallel, int(memory/memoryPerScenario)), 1)
		}
	}

	log := func(line string) { s.Progress.Log("", line) }
	if s.Cache, err = install.Open(install.Options{Dir: s.CacheDir, Source: source, Progress: log}); err != nil {
		return nil, err
	}
	s.Services = service.NewPool(service.PoolOptions{Packages: s.Cache.Packages, Log: log})
	s.aborted, s.abort = context.WithCancelCause(context.Background())
	go func() {
		select {
		case <-s.Abort:
			s.abort(errors.New("it was interrupted a second time"))
		case <-s.aborted.Done():
		}
	}()
	return s, nil
}

// Close stops the services, and releases the cache.
func (s *Shared) Close() {
	s.abort(nil)
	if err := errors.Join(s.Services.Close(), s.Cache.Close()); err != nil {
		s.Progress.Log("", err.Error())
	}
}

// With gives a copy with some settings changed, which shares the cache and the services.
func (s *Shared) With(change func(*Settings)) *Shared {
	other := *s
	change(&other.Settings)
	return &other
}

// Inputs are the user's values of variables.
func (s *Shared) Inputs() tfconfig.Inputs {
	return tfconfig.Inputs{Env: os.Environ(), Files: s.VarFiles, Flags: s.Vars}
}

// Settle gives a result with its fingerprints and statuses.
func (s *Shared) Settle(scenario result.Scenario) result.Scenario {
	return s.NewReport(context.Background(), "", []result.Scenario{scenario}).Scenarios[0]
}

// NewReport gives the settled report of a command.
func (s *Shared) NewReport(ctx context.Context, command string, scenarios []result.Scenario) *result.Report {
	r := &result.Report{
		Command: command, FailOn: s.FailOn, ImportsOnly: s.ImportsOnly, NoChanges: s.NoChanges, Interrupted: ctx.Err() != nil,
		DurationMS: time.Since(s.Start).Milliseconds(), Scenarios: scenarios,
	}
	r.Settle()
	return r
}

// SessionOptions are those of a session on a spec's folder, less its work folder.
func (s *Shared) SessionOptions(spec Spec) session.Options {
	choices := map[string]string{}
	maps.Copy(choices, s.Providers)
	maps.Copy(choices, spec.Providers)
	return session.Options{
		Cache: s.Cache, Dir: spec.Scenario.Dir, Engine: spec.Engine, NoHost: s.NoHost, Parallelism: spec.Scenario.Parallelism,
		Providers: choices, DefaultProviders: spec.Scenario.Providers, Inputs: s.Inputs(),
		Added: s.Added[spec.Scenario.Dir],
	}
}
