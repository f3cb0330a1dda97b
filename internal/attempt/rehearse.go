package attempt

import (
	"context"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/rehearse"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/record/traffic"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// startForRehearsal starts the session so that it keeps what a rehearsal needs: the
// providers' HTTP calls, and the engine's requests for plans.
func (a *Attempt) startForRehearsal(ctx context.Context, options session.StartOptions) (err error) {
	if a.recorder == nil && a.replies == nil {
		if a.recorder, err = traffic.NewRecorder(traffic.Options{Dir: a.Session.Workspace.Base, Env: a.env}); err != nil {
			return err
		}
		// The recorder is closed last, since the destroy's calls go through it too.
		a.cleanUps = slices.Insert(a.cleanUps, 0, func() error { a.recorder.Close(); return nil })
		a.providerEnv = func(provider string, env []string) []string {
			if rehearse.NeedsRecording(provider, a.isNamed(provider)) {
				return a.recorder.Env(provider, env)
			}
			return env
		}
		// If the plain engine must take over, the plan is still made, and each effect is unknown.
		options.ProviderEnv, options.MayFallBack = a.providerEnv, true
		a.routeBlocks(&options)
	}
	if err := a.Session.Start(ctx, options); err != nil {
		return err
	}
	if a.live == nil {
		a.keepForRehearsal()
	}
	return nil
}

// keepForRehearsal keeps the calls from here on, and drops earlier ones, whose replies
// may be out of date. No provider may have been configured since its last start.
func (a *Attempt) keepForRehearsal() {
	if !a.Rehearse {
		return
	}
	if a.recorder != nil {
		a.recorder.Forget()
		a.recorder.Start()
	}
	a.Session.TakeCalls()
	a.Session.KeepCalls(protocol.PlanResourceChange)
}

// isNamed reports whether the user gave a provider by its whole source, or as a local build.
func (a *Attempt) isNamed(provider string) bool {
	for name, choice := range a.SessionOptions(a.Spec).Providers {
		r, err := a.Session.Requirement(name)
		if err == nil && tfconfig.Name(r.Source) == provider && (strings.Contains(name, "/") || !session.IsRelease(choice)) {
			return true
		}
	}
	return false
}

// rehearseImports comes before the searches, whose plans are of other configurations.
func (a *Attempt) rehearseImports(ctx context.Context, imported []verify.Imported) error {
	if !a.Rehearse {
		return nil
	}
	defer a.Session.KeepCalls()
	entries := map[string]*tfjson.ResourceChange{}
	for _, im := range imported {
		if _, twice := entries[im.Target.Address]; twice {
			// A moved object that is imported again has two plans, and neither may stand for the other.
			im.Change = nil
		}
		entries[im.Target.Address] = im.Change
	}
	return a.RehearseDrifts(ctx, entries)
}

// RehearseDrifts gives an effect to each drift that has none yet. entries are the planned
// changes behind them, by address.
func (a *Attempt) RehearseDrifts(ctx context.Context, entries map[string]*tfjson.ResourceChange) error {
	if !a.Rehearse || !slices.ContainsFunc(a.Tally.Findings, rehearse.Needs) {
		return nil
	}
	a.Clock.Stage("rehearse")
	r := rehearse.Rehearsal{
		Config: a.Session.Config, Providers: a.Session, Replies: a.recordedReplies, Recorded: a.replies != nil, Named: a.isNamed,
		Secrets: a.Session.Secrets, Dir: a.Session.Workspace.Base,
	}
	if a.recorder != nil {
		r.Unrecorded = a.recorder.ProblemsOf
	}
	return r.Run(ctx, a.Tally.Findings, entries)
}

func (a *Attempt) recordedReplies(secrets []string) (*traffic.Recording, func(string) string, error) {
	if a.replies != nil {
		// A recording's replies, state and configuration hold only placeholders already.
		return a.replies, func(text string) string { return text }, nil
	}
	return a.recorder.Snapshot(traffic.Redaction{Secrets: secrets})
}
