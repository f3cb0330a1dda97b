package attempt

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/ledger"
)

const defaultDestroyTimeout = 15 * time.Minute

// writeLedger tells the ledger how to destroy what is about to be created.
func (l *Live) writeLedger() error {
	a, s := l.a, l.a.Session
	record := ledger.Record{
		Scenario: a.Result.Name, Started: time.Now().UTC(), Dir: a.Spec.Scenario.Dir, Source: a.Source,
		Suffix: l.run.Suffix, Services: l.fence != nil, Engine: s.Engine.Path, Providers: map[string]string{},
		EngineRelease: s.Engine.String(), ScenarioVariables: l.scenarioVariables, Throwaway: l.Throwaway,
	}
	var names []string
	for _, p := range s.Providers {
		names, record.Providers[p.Source.String()] = append(names, p.Source.Type), s.Choice(p)
	}
	record.Identity = ledger.NewIdentity(names, l.identityEnv())
	err := a.entry.Write(record)
	l.inLedger = l.inLedger || err == nil
	return err
}

// identityEnv is the part of the environment that must be the same for a later
// clean-up. Services that we start come back on other ports, so they are left out.
func (l *Live) identityEnv() []string {
	if l.fence == nil {
		return l.a.env
	}
	var env []string
	for _, spec := range l.a.Rules.Services {
		for name, value := range l.run.Services[spec.Name].Env {
			if !spec.Owned() {
				env = append(env, name+"="+value)
			}
		}
	}
	return env
}

// DestroyWith has the objects destroyed by the first of some releases that can.
// Plans write no state, so the state stays as the release that applied left it.
func (l *Live) DestroyWith(provider string, choices ...string) {
	for _, choice := range choices {
		l.destroyWith = append(l.destroyWith, map[string]string{provider: choice})
	}
}

// destroy is given a context that outlasts an interrupt. refreshes is as in verify.Destroy.
func (l *Live) destroy(ctx context.Context, refreshes ...bool) error {
	a := l.a
	if !l.inLedger || l.Creator == nil {
		return nil
	}
	a.Clock.Stage("destroy")
	ctx, cancel := WithTimeLimit(ctx, cmp.Or(a.DestroyTimeout, a.Rules.DestroyTimeout, defaultDestroyTimeout), "destroy_timeout")
	defer cancel()
	var errs []error
	for i := range max(len(l.destroyWith), 1) {
		if i < len(l.destroyWith) {
			for provider, choice := range l.destroyWith[i] {
				_, err := a.Session.UseProvider(ctx, provider, choice)
				errs = append(errs, err)
			}
			errs = append(errs, l.writeLedger())
		}
		verify.Destroy(ctx, a.Root(), l.Creator, &a.Tally, refreshes...)
		if !l.stateHoldsObjects() {
			return nil
		} else if ctx.Err() != nil {
			break
		}
	}
	return errors.Join(errs...)
}

// stateHoldsObjects is true as well when the state cannot be read.
func (l *Live) stateHoldsObjects() bool {
	s := l.a.Session
	if s == nil || s.Workspace == nil {
		return true
	}
	state, err := s.State()
	return err != nil || len(state.Objects()) > 0
}
