package attempt

import (
	"context"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/service"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/guard"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Live is the source for a scenario whose objects the attempt creates. It is the
// only one that can apply, and it destroys all that it made.
type Live struct {
	// Approved is set when the user has agreed to reach real infrastructure.
	Approved bool
	// KnownValues are the variables' values from which the need for approval was judged.
	KnownValues map[string]cty.Value
	// UnmatchedProviders are names that only a fetched module can still match.
	UnmatchedProviders []string
	// Releases, if set, is how many releases of a provider share the objects. Each
	// has the scenario's time limit.
	Releases int
	// OwnServices starts all services for this attempt alone.
	OwnServices bool
	// Disposable keeps no record for cleanup of what could not be destroyed in a
	// service that we started.
	Disposable bool
	// EngineThreads, if set, is how many cores the engine may use.
	EngineThreads int
	// Recording, if set, is made of the imports.
	Recording *Recording
	// AfterDestroy, if set, is the last step.
	AfterDestroy func(*Attempt)
	// IDs has what is known and what is learnt of import IDs that are not a resource's id.
	IDs verify.IDSearch

	// Creator applies and destroys. Open sets it.
	Creator *session.Creator
	// Throwaway is set by Open when all objects are in services that end with the command.
	Throwaway bool
	// ServiceDied is set after the destroy when a service's end has withdrawn the verdicts.
	ServiceDied bool

	a     *Attempt
	run   scenario.Run
	fence *service.Fence
	// ownServices has the services that no other attempt shares.
	ownServices *service.Pool
	// showExisting puts back the blocks that hideExisting took out.
	showExisting func() error
	// scenarioVariables names the variables whose values came from scenario.hcl.
	scenarioVariables []string
	// inLedger is set once the ledger has a record, and so objects may exist.
	inLedger bool
	// destroyWith lists the choices of providers to destroy with, in the order to try them.
	destroyWith []map[string]string
}

// Open implements Source.
func (l *Live) Open(ctx context.Context, a *Attempt) (err error) {
	l.attach(a, strings.ToLower(rand.Text()[:8]))
	a.TimeLimit *= time.Duration(max(l.Releases, 1))
	a.onClose(func() error {
		if l.Disposable && l.Throwaway {
			return l.destroy(a.aborted, false)
		}
		return l.destroy(a.aborted, false, true)
	})
	options := a.SessionOptions(a.Spec)
	options.EngineThreads = l.EngineThreads
	if err := a.prepare(ctx, options); err != nil {
		return err
	}
	l.Creator = session.NewCreator(a.aborted, a.Session)
	if err := l.CheckCopy(); err != nil {
		return err
	}
	if err := l.startServices(ctx); err != nil {
		return err
	}
	inputs := a.Inputs()
	if inputs.Values, err = a.Rules.Variables(l.run); err != nil {
		return err
	}
	if a.Variables, err = a.Session.SetVariables(inputs); err != nil {
		return err
	}
	for name, value := range inputs.Values {
		if given, declared := a.Variables[name]; declared && given.RawEquals(value) {
			l.scenarioVariables = append(l.scenarioVariables, name)
		}
	}
	return l.Recording.open(ctx, a)
}

// attach joins the source to an attempt, and registers what follows the destroy.
func (l *Live) attach(a *Attempt, suffix string) {
	l.a, a.live, l.run.Suffix = a, l, suffix
	a.keepsEntry = func() bool { return l.inLedger && (!l.Disposable || !l.Throwaway) && l.stateHoldsObjects() }
	a.onClose(func() error {
		if a.Session != nil && l.inLedger {
			a.Session.EndProvisioners()
		}
		if l.ownServices == nil {
			return nil
		}
		return l.ownServices.Close()
	})
	a.onClose(func() error {
		l.checkServices()
		if l.fence != nil {
			defer l.fence.Close()
			if hosts := l.fence.Blocked(); len(hosts) > 0 {
				a.Result.Notes = append(a.Result.Notes, "The fence refused requests to "+strings.Join(hosts, ", ")+".")
			}
		}
		if l.AfterDestroy != nil && l.Creator != nil {
			l.AfterDestroy(a)
		}
		return nil
	})
}

// CheckCopy repeats the checks of the folder on the copy, as the chosen engine
// reads it and with its fetched modules.
func (l *Live) CheckCopy() error {
	a, config := l.a, l.a.Session.Config
	if err := guard.Fixture(config, a.Session.Original); err != nil {
		return err
	}
	risk := guard.Risk(config, a.Rules.Owned(), l.KnownValues)
	l.Throwaway = risk == "" && a.Rules.Owned() && guard.OneAPI(config)
	if risk != "" && !l.Approved {
		return fmt.Errorf("it needs approval, as %s; name the engine with --engine", risk)
	}
	if err := a.requireProviders(l.UnmatchedProviders); err != nil {
		return err
	}
	declared := config.Addresses()
	for name := range config.Root.Outputs {
		declared = append(declared, "output."+name)
	}
	return a.Rules.Check(declared)
}

// startServices starts the scenario's services, if it has any, and fences the environment to them.
func (l *Live) startServices(ctx context.Context) (err error) {
	a := l.a
	if len(a.Rules.Services) == 0 {
		return nil
	}
	a.Clock.Stage("services")
	var running []service.Running
	l.ownServices = a.Services.ForScenario(l.OwnServices)
	l.run.Services = map[string]service.Running{}
	for _, spec := range a.Rules.Services {
		if l.run.Services[spec.Name], err = l.ownServices.Get(ctx, spec); err != nil {
			return err
		}
		running = append(running, l.run.Services[spec.Name])
	}
	if l.fence, err = service.NewFence(filepath.Join(a.entry.Dir, "home")); err != nil {
		return err
	}
	a.env = l.fence.Env(a.env, running)
	return nil
}

// checkServices withdraws all verdicts if a service has died.
func (l *Live) checkServices() {
	for _, running := range l.run.Services {
		if err := running.Alive(); err != nil {
			l.a.Tally = verify.Tally{Leftovers: l.a.Tally.Leftovers}
			l.ServiceDied = true
			l.a.fail(err)
		}
	}
}

// Create starts the providers, applies the scenario and runs its hooks. It returns
// the last plan, which the imports are compared with.
func (l *Live) Create(ctx context.Context) (*plan.Snapshot, error) {
	a := l.a
	if err := a.StartProviders(ctx); err != nil {
		return nil, err
	}
	if err := l.hideExisting(ctx); err != nil {
		return nil, err
	}
	if err := l.BeforeApply(ctx); err != nil {
		return nil, err
	}
	created, err := verify.Apply(ctx, a.Root(), l.Creator, &a.Tally)
	if err != nil {
		return nil, l.explainHidden(err)
	}

	applied, err := l.Replan(ctx, created)
	if err != nil {
		return nil, err
	}
	if err := a.RehearseDrifts(ctx, applied.Changes); err != nil {
		return nil, err
	}
	if len(a.Rules.AfterApply) == 0 {
		return applied, nil
	} else if applied.Partial {
		// The hooks count on resources that a fault has blocked.
		return nil, verify.ErrStoppedByFinding
	}

	a.Clock.Stage("change")
	hooks := l.hookContext()
	if hooks.Applied, err = verify.Applied(applied); err != nil {
		return nil, err
	}
	if err := a.Rules.RunAfterApply(ctx, hooks); err != nil {
		return nil, err
	}
	changed, err := l.plan(ctx, result.StageChange, created)
	if err != nil {
		return nil, err
	}
	verify.CheckNotices(a.Root(), &a.Tally, a.Rules.Notices, applied, changed)
	return changed, nil
}

func (l *Live) hookContext() scenario.HookContext {
	return scenario.HookContext{Run: l.run, Dir: l.a.Session.Workspace.Dir, Env: l.a.env}
}

// BeforeApply runs the before_apply hooks, and writes the clean-up record. Nothing may be applied without it.
func (l *Live) BeforeApply(ctx context.Context) error {
	if err := l.a.Rules.RunBeforeApply(ctx, l.hookContext()); err != nil {
		return err
	}
	l.a.Clock.Stage("apply")
	return l.writeLedger()
}

// Replan plans after the apply, and reports what that plan would change. If only some
// addresses were created, they are given, and the plan keeps to them.
func (l *Live) Replan(ctx context.Context, created []string) (*plan.Snapshot, error) {
	l.a.Clock.Stage("replan")
	applied, err := l.plan(ctx, result.StageReplan, created)
	if err == nil {
		verify.ReportChanges(&l.a.Tally, result.StageReplan, applied)
	}
	return applied, err
}

// plan plans with new provider processes, since what the old ones remember could
// hide drift. A recording begins with the last such plan before the imports.
func (l *Live) plan(ctx context.Context, stage result.Stage, created []string) (*plan.Snapshot, error) {
	a, request := l.a, plan.Request{Targets: verify.TargetArgs(created), ExpectEmpty: created == nil}
	if l.Recording != nil && (stage == result.StageChange || len(a.Rules.AfterApply) == 0) {
		if err := l.Recording.beginRun(a, stage, request.Targets); err != nil {
			return nil, err
		}
	}
	a.keepForRehearsal()
	a.Session.RestartProviders()
	return verify.PlanAndTally(ctx, a.Root(), &a.Tally, stage, request)
}
