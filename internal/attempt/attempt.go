// Package attempt holds the one lifecycle that every command goes through, and the
// steps that commands are made of. A Source opens a private copy of a configuration,
// the steps plan in it, and Run cleans up and gives the result.
package attempt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/host"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/rehearse"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/record/traffic"
	"github.com/tfroundtrip/tfroundtrip/internal/search/advice"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/ledger"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// DefaultTimeout bounds an attempt whose scenario and user give no time limit.
const DefaultTimeout = 30 * time.Minute

// Spec says what an attempt works on.
type Spec struct {
	// Scenario gives the name and the folder. For a root module it has nothing else.
	Scenario *scenario.Scenario
	Engine   string
	// Path is the folder's place in its repository, for the report.
	Path string
	// Label names the attempt in progress lines.
	Label string
	// Providers win over all other choices of providers.
	Providers map[string]string
	// SkipSearches ends the steps with the imports, for a command that asks nothing more about them.
	SkipSearches bool
	// Err, if set, says why the attempt cannot begin.
	Err error
}

// Source is where a configuration and its objects come from: Live, RootSource, Recorded
// or Abandoned.
type Source interface {
	// Open prepares the session without starting it, and registers its own clean-up.
	Open(context.Context, *Attempt) error
}

// Steps are what one command does with an opened attempt.
type Steps func(context.Context, *Attempt) error

// Attempt is one configuration on one engine, from the first copy to the result.
// It cannot apply or destroy: only a Live source can.
type Attempt struct {
	*Shared
	Spec Spec
	// Session is nil until the folder has been read.
	Session *session.Session
	Clock   *session.Clock
	// Rules give import IDs, and expect and ignore blocks.
	Rules *scenario.Scenario
	// State is the state to plan with. It is nil when the copy has its own.
	State *tfstate.State
	// Variables are the values of the root module's inputs.
	Variables map[string]cty.Value
	Tally     verify.Tally
	Result    result.Scenario
	// Targeted is set when the user's own plan has -target or -exclude, and SkipsRefresh when it has -refresh=false.
	Targeted, SkipsRefresh bool
	// AfterAdvice, if set, continues from the advice on imports while the providers still run.
	AfterAdvice func(context.Context, *advice.Adviser) error
	// IsOld, if set, reports whether the plan of a git reference has a finding's change too. It then gets no advice.
	IsOld func(result.Finding) bool
	// RepairsUpgrade has Upgrade look behind what the new release refuses. Repairs is set once Repair has done so.
	RepairsUpgrade bool
	Repairs        *advice.Repairs

	// TimeLimit bounds the steps, and CallLimit, if set, each call to a provider.
	TimeLimit, CallLimit time.Duration
	// AfterStart, if set, runs once the providers have started.
	AfterStart func()

	entry *ledger.Entry
	// env is the environment of the engine, the providers and the hooks.
	env []string
	// providerEnv, if set, changes env for each provider.
	providerEnv func(provider string, env []string) []string
	// allTypes keeps the whole schemas, where the host would cut them down to the types in use.
	allTypes bool
	// recorder keeps the providers' HTTP calls, if they are needed. A replay has replies and a player instead.
	recorder *traffic.Recorder
	replies  *traffic.Recording
	player   *traffic.Player
	// live is nil unless the attempt creates its own objects.
	live *Live
	// provenIDs holds the import IDs that a provider has accepted, by address.Key.
	provenIDs map[string]string
	cleanUps  []func() error
	// keepsEntry, if set, reports whether cleanup will need the ledger's entry.
	keepsEntry func() bool
}

// Run opens a source, runs the steps within the time limit, and cleans up whatever
// becomes of them. Secrets are removed from the result last.
func (s *Shared) Run(ctx context.Context, spec Spec, source Source, steps Steps) result.Scenario {
	a := &Attempt{
		Shared: s, Spec: spec, Rules: spec.Scenario, env: os.Environ(), provenIDs: map[string]string{},
		TimeLimit: cmp.Or(s.Timeout, spec.Scenario.Timeout, DefaultTimeout),
		Clock:     session.NewClock(func(stage string) { s.Progress.Stage(spec.Label, stage) }),
		Result: result.Scenario{
			Name: spec.Scenario.Name, Path: spec.Path, Description: spec.Scenario.Description, Tags: spec.Scenario.Tags,
			Engine: spec.Engine, StartMS: time.Since(s.Start).Milliseconds(),
		},
	}
	defer a.Clock.Watch(func(text string) { s.Progress.Log(spec.Label, text) })()
	err := catchPanic(func() error {
		a.Clock.Stage("install")
		if err := source.Open(ctx, a); err != nil {
			return err
		}
		ctx, cancel := WithTimeLimit(ctx, a.TimeLimit, "timeout")
		defer cancel()
		return steps(ctx, a)
	})
	a.fail(a.crashAtStart(result.StageValidate, err))
	for _, cleanUp := range slices.Backward(a.cleanUps) {
		a.fail(catchPanic(cleanUp))
	}
	if a.AllowStateOnly {
		rehearse.AllowStateOnly(a.Tally.Findings)
	}
	a.Tally.Fill(&a.Result)
	if a.Session != nil {
		a.Session.Finish(&a.Result)
	}
	if a.entry != nil {
		a.fail(a.closeEntry())
	}
	a.Result.DurationMS, a.Result.Timings = a.Clock.ElapsedMS(), a.Clock.Timings()
	return a.Result
}

// onClose registers a clean-up. They run in reverse order, as deferred calls do.
func (a *Attempt) onClose(cleanUp func() error) { a.cleanUps = append(a.cleanUps, cleanUp) }

// prepare copies the configuration into a new entry of the ledger, where cleanup
// finds it if we are killed, and installs what it needs.
func (a *Attempt) prepare(ctx context.Context, options session.Options) (err error) {
	if err := cmp.Or(a.Spec.Err, context.Cause(ctx)); err != nil {
		return err
	}
	if a.entry, err = ledger.Begin(a.StateDir); err != nil {
		return err
	}
	options.Work, options.Clock = a.entry.Dir, a.Clock
	a.Session, err = session.Prepare(ctx, options)
	return err
}

// StartProviders starts the providers and initialises the copy, unless they run already.
func (a *Attempt) StartProviders(ctx context.Context) error {
	if a.Session.Started() {
		return nil
	}
	a.Clock.Stage("start")
	options := session.StartOptions{Env: a.env, ProviderEnv: a.providerEnv, AllTypes: a.allTypes, CallLimit: a.CallLimit}
	a.routeBlocks(&options)
	if a.State != nil {
		options.Types = append(a.State.Types(), providers.DataSources(a.Session.Config.Types())...)
	}
	start := a.Session.Start
	if a.Rehearse {
		start = a.startForRehearsal
	}
	err := start(ctx, options)
	if err == nil && a.AfterStart != nil {
		a.AfterStart()
	}
	return err
}

// Root is the private copy, as the judging and the searches see it.
func (a *Attempt) Root() *plan.Root { return &a.Session.Root }

// fail marks the result as errored, unless its findings account for err.
func (a *Attempt) fail(err error) {
	if err == nil || errors.Is(err, verify.ErrStoppedByFinding) {
		return
	}
	if a.Result.Status != result.Errored {
		a.Result.Reason = ""
	}
	a.Result.Status, a.Result.Reason = result.Errored, strings.TrimSpace(a.Result.Reason+"\n"+err.Error())
}

// crashAtStart turns the death of a provider that was starting into a finding.
func (a *Attempt) crashAtStart(stage result.Stage, err error) error {
	died, ok := errors.AsType[*host.CrashError](err)
	if !ok {
		return err
	}
	a.Tally.AddCrashes(stage, []plan.Crash{{Report: died.Crash.Report}})
	return verify.ErrStoppedByFinding
}

// closeEntry removes the work folder, unless cleanup or the user needs it.
func (a *Attempt) closeEntry() error {
	switch {
	case a.keepsEntry != nil && a.keepsEntry():
		a.Result.Notes = append(a.Result.Notes, "Its state is kept in "+a.entry.Dir+" for `tfroundtrip cleanup`.")
		return a.entry.Release()
	case a.Keep && a.Session != nil && a.Session.Workspace != nil:
		a.Result.Notes = append(a.Result.Notes, "The work folder, which may hold secrets, is kept in "+a.Session.Workspace.Dir+".")
		return a.entry.Keep()
	}
	return a.entry.Remove()
}

// catchPanic turns a panic of ours into an error, so that destroy still runs and
// the other scenarios keep their results.
func catchPanic(run func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("tfroundtrip itself failed; please report this: %v\n%s", p, debug.Stack())
		}
	}()
	return run()
}

// WithTimeLimit bounds a context, with a cause that names the setting to raise.
func WithTimeLimit(ctx context.Context, limit time.Duration, setting string) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("the time limit of %s was reached (%s)", limit, setting))
}
