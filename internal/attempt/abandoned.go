package attempt

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/ledger"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Abandoned is the source for what an earlier run created and left in the ledger.
// It destroys that only after Resume has found the account to be the same.
type Abandoned struct {
	Entry  *ledger.Entry
	Record ledger.Record
	// CredentialsRotated and DryRun are as in runner.CleanupOptions.
	CredentialsRotated, DryRun bool

	live Live
	// objects are the addresses in the state before the destroy.
	objects    []string
	mayDestroy bool
}

// Open implements Source. It takes up the run's copy once the run's engine has ended.
func (ab *Abandoned) Open(ctx context.Context, a *Attempt) (err error) {
	l := &ab.live
	l.attach(a, ab.Record.Suffix)
	a.entry, l.inLedger = ab.Entry, true
	if ab.Record.Throwaway {
		return ab.drop(ctx, a)
	}
	a.onClose(func() error { return ab.destroy(ctx) })
	if ab.DryRun {
		a.keepsEntry = func() bool { return true }
	} else if err := session.EndOrphans(ctx, a.entry.Dir); err != nil {
		return err
	}
	options := session.Options{
		Cache: a.Cache, Dir: ab.Record.Dir, Work: a.entry.Dir, Reopen: true, Engine: ab.Record.Engine,
		Providers: ab.Record.Providers, Locks: tfconfig.Locks{}, NoHost: a.NoHost, Clock: a.Clock,
	}
	if _, err := os.Stat(ab.Record.Engine); err != nil {
		options.Engine = ab.Record.EngineRelease
	}
	a.Session, err = session.Prepare(ctx, options)
	if a.Session.Config != nil {
		l.Creator = session.NewCreator(a.aborted, a.Session)
	}
	return err
}

// drop gives up the record of a run whose objects ended with its services.
func (ab *Abandoned) drop(ctx context.Context, a *Attempt) (err error) {
	a.Result.Status, a.Result.Engine = result.Skipped, ab.Record.EngineRelease
	a.Result.Reason = "its objects existed only in local services that have stopped, so there is nothing to destroy"
	if !ab.DryRun {
		err = session.KillOrphans(a.entry.Dir)
	}
	keep := ab.DryRun || err != nil || ctx.Err() != nil
	a.keepsEntry = func() bool { return keep }
	return err
}

// Resume starts the providers, and allows the destroy if they act where they did for the run.
func (ab *Abandoned) Resume(ctx context.Context, a *Attempt) error {
	if ab.Record.Throwaway {
		return nil
	}
	state, err := a.Session.State()
	if err != nil || len(state.Objects()) == 0 || ab.DryRun {
		return err
	}
	for _, object := range state.Objects() {
		ab.objects = append(ab.objects, object.Address())
	}
	if err := ab.restoreEnvironment(ctx, a); err != nil {
		return err
	}
	if err := a.StartProviders(ctx); err != nil {
		return err
	}
	a.Clock.Stage("refresh")
	refreshed, _, err := a.Root().PlanAndShow(ctx, plan.Request{})
	if refreshed != nil && err == nil {
		if changed := verify.ChangedIdentities(refreshed.Plan); len(changed) > 0 {
			err = fmt.Errorf("refusing to destroy, as the account seems to have changed: %s is now another object", strings.Join(changed, ", "))
		}
	}
	ab.mayDestroy = err == nil
	return err
}

func (ab *Abandoned) restoreEnvironment(ctx context.Context, a *Attempt) error {
	if ab.Record.Services {
		rules, err := scenario.Load(ab.Record.Dir)
		if err != nil {
			return fmt.Errorf("the scenario's services are needed: %w", err)
		} else if len(rules.Services) == 0 {
			return errors.New("the run was fenced to services that its scenario no longer has")
		}
		a.Rules = rules
	}
	if err := ab.live.startServices(ctx); err != nil {
		return err
	}
	settings, credentials := ab.Record.Identity.Changes(ab.live.identityEnv())
	if len(settings) > 0 {
		return fmt.Errorf("refusing to destroy, as %s changed since the run; set the environment as it was then", strings.Join(settings, ", "))
	} else if len(credentials) > 0 && !ab.CredentialsRotated {
		return fmt.Errorf("refusing to destroy, as %s changed since the run; if the account is the same, add --credentials-rotated",
			strings.Join(credentials, ", "))
	}
	values, err := a.Rules.Variables(ab.live.run)
	if err != nil {
		return err
	}
	// The copy holds the run's values. Only a service that we start has a new port.
	maps.DeleteFunc(values, func(name string, _ cty.Value) bool {
		return !a.Rules.Owned() || !slices.Contains(ab.Record.ScenarioVariables, name)
	})
	_, err = a.Session.SetVariables(tfconfig.Inputs{Values: values})
	return err
}

// destroy stops at the first interrupt, since destroying is all that cleanup does.
func (ab *Abandoned) destroy(ctx context.Context) error {
	a := ab.live.a
	if a.Session != nil && (!ab.mayDestroy || ctx.Err() != nil) {
		// With a stopped session, the destroy only lists what is left.
		a.Session.Stop()
	}
	err := ab.live.destroy(ctx, true, false)
	for _, addr := range ab.objects {
		if !slices.ContainsFunc(a.Tally.Leftovers, func(l result.Leftover) bool { return l.Address == addr }) {
			a.Tally.Set(result.Resource{Address: addr, Status: result.Passed})
		}
	}
	return err
}
