// Package runner runs tfroundtrip's workflows. Each is an order of the same
// stages, and returns a settled report; an error means that nothing was created.
package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/install"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Options are common to all workflows. The zero value is ready to use.
type Options struct {
	// Engines are values of --engine, such as "terraform@1.7.5". Each scenario
	// runs on each. With none, the scenario chooses, or PATH.
	Engines []string
	// Providers maps a local name or a source to a version, "latest", or the path
	// of a local build.
	Providers map[string]string
	Vars      map[string]string
	VarFiles  []string

	// Source is "official" or "conda-forge". It defaults to TFROUNDTRIP_SOURCE.
	Source string
	// CacheDir defaults to TFROUNDTRIP_CACHE_DIR, then to the user's cache folder.
	CacheDir string
	// StateDir holds clean-up records. It defaults to TFROUNDTRIP_STATE_DIR, then
	// to the user's state folder.
	StateDir string

	// ImportMethod is "id", "command" or "identity"; empty leaves it to the scenario.
	ImportMethod string
	// FailOn is the lowest severity that fails; empty is result.Error.
	FailOn result.Severity
	// Parallel is how many scenarios run at once; 0 goes by cores and memory.
	Parallel int
	// Timeout and DestroyTimeout bound one scenario; 0 leaves them to it.
	Timeout, DestroyTimeout time.Duration
	// NoHost uses the plain engine, without the provider host.
	NoHost bool
	// NoProbe leaves out the search for exclusive attributes, and NoAdvice that
	// for a configuration that plans empty.
	NoProbe, NoAdvice bool
	// Rehearse gives each drift an Effect: what applying it would send. Nothing is sent.
	// AllowStateOnly does so too, and makes a drift that changes only the state a warning.
	// Both are for Check and Run, without an upgrade.
	Rehearse, AllowStateOnly bool
	// Keep keeps the work folders, which hold state and so may hold secrets.
	Keep bool

	// Approve is asked once, before anything is created, with a line for each
	// scenario that may reach real infrastructure. Nil refuses.
	Approve func(ctx context.Context, risks []string) bool
	// Abort, once closed, stops destroying too. Ending a workflow's context stops
	// all but that. What is left is named in the report, and kept for Cleanup.
	Abort <-chan struct{}
	// Progress may be nil.
	Progress Progress
}

// Progress is told what is going on, from several goroutines at once.
type Progress = interface {
	Stage(scenario, stage string)
	// Log has an empty scenario for what concerns the whole run.
	Log(scenario, text string)
	Done(*result.Scenario)
}

// Suite chooses scenarios.
type Suite struct {
	// Paths default to the current folder.
	Paths []string
	// Tags keeps the scenarios that have any of them.
	Tags []string
	// Pattern is a regular expression to look for in their names.
	Pattern string
	// Shard is "I/N", or empty for all.
	Shard string
	// Baseline, if set, is an earlier report. Only what is new against it fails.
	Baseline *result.Report
	// Retries is how often to try again a scenario that could not be verified.
	Retries int
	// Record is for Run alone.
	Record Record

	// provider, if set, keeps the scenarios that use it.
	provider string
}

var (
	errRehearseNoHost  = errors.New("a rehearsal needs the provider host; leave out --no-host")
	errRehearseUpgrade = errors.New("an upgrade cannot be rehearsed; check the new release by itself, with --provider")
)

func (o Options) rehearses() bool { return o.Rehearse || o.AllowStateOnly }

func (o Options) validate() error {
	for _, spec := range o.Engines {
		if _, err := install.ParseEngine(spec); err != nil {
			return err
		}
	}
	switch {
	case !slices.Contains([]string{"", verify.ByID, verify.ByCommand, verify.ByIdentity}, o.ImportMethod):
		return fmt.Errorf("the import method is id, command or identity, not %q", o.ImportMethod)
	case !slices.Contains([]result.Severity{"", result.Error, result.Warning}, o.FailOn):
		return fmt.Errorf("the severity to fail on is error or warning, not %q", o.FailOn)
	case o.rehearses() && o.NoHost:
		return errRehearseNoHost
	case o.Parallel < 0:
		return fmt.Errorf("cannot run %d scenarios at once", o.Parallel)
	case o.Timeout < 0 || o.DestroyTimeout < 0:
		return fmt.Errorf("a time limit cannot be negative")
	}
	return nil
}
