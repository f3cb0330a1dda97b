package attempt

import (
	"context"
	"maps"
	"os"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/install"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/service"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Shared is what all attempts of one command have in common. The fields that
// runner.Options has too mean the same.
type Shared struct {
	Providers, Vars         map[string]string
	VarFiles                []string
	Source, StateDir        string
	ImportMethod            string
	FailOn                  result.Severity
	ImportsOnly             bool
	Timeout, DestroyTimeout time.Duration
	NoHost, Keep            bool
	NoProbe, NoAdvice       bool
	Rehearse                bool
	AllowStateOnly          bool
	Progress                Progress

	Cache    *install.Cache
	Services *service.Pool
	Start    time.Time
	// Abort ends when even destroying must stop.
	Abort context.Context
}

// Progress is told what is going on, from several goroutines at once.
type Progress interface {
	Stage(scenario, stage string)
	Log(scenario, text string)
	Done(*result.Scenario)
}

// Silent is a Progress that shows nothing.
type Silent struct{}

// Stage implements Progress.
func (Silent) Stage(_, _ string) {}

// Log implements Progress.
func (Silent) Log(_, _ string) {}

// Done implements Progress.
func (Silent) Done(*result.Scenario) {}

// Inputs are the user's values of variables.
func (s *Shared) Inputs() tfconfig.Inputs {
	return tfconfig.Inputs{Env: os.Environ(), Files: s.VarFiles, Flags: s.Vars}
}

// Settle gives a result with its fingerprints and statuses.
func (s *Shared) Settle(scenario result.Scenario) result.Scenario {
	r := result.Report{FailOn: s.FailOn, ImportsOnly: s.ImportsOnly, Scenarios: []result.Scenario{scenario}}
	r.Settle()
	return r.Scenarios[0]
}

// SessionOptions are those of a session on a spec's folder, less its work folder.
func (s *Shared) SessionOptions(spec Spec) session.Options {
	choices := map[string]string{}
	maps.Copy(choices, s.Providers)
	maps.Copy(choices, spec.Providers)
	return session.Options{
		Cache: s.Cache, Dir: spec.Scenario.Dir, Engine: spec.Engine, NoHost: s.NoHost, Parallelism: spec.Scenario.Parallelism,
		Providers: choices, DefaultProviders: spec.Scenario.Providers, Inputs: s.Inputs(),
	}
}
