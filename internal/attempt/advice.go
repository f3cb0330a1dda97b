package attempt

import (
	"context"
	"slices"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/backend"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/environments"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/search/advice"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// advise looks for edits that end the findings on imports.
func (a *Attempt) advise(ctx context.Context, baseline *plan.Snapshot, imported []verify.Imported) error {
	adviser := a.adviser(baseline, result.StageImport, result.StagePlan)
	if adviser == nil {
		return nil
	}
	adviser.Imported = imported
	anyPending := slices.ContainsFunc(imported, func(im verify.Imported) bool { return im.Pending })
	if anyPending && a.live == nil && a.replies == nil {
		found := environments.Find(ctx, a.Session, a.env)
		adviser.Others, adviser.OwnVarFile, adviser.PlanOthers = found.Others, found.OwnVarFile, a.AfterAdvice != nil
	}
	if err := adviser.Run(ctx, &a.Tally); err != nil || a.AfterAdvice == nil {
		return err
	}
	return a.AfterAdvice(ctx, adviser)
}

// AdviseUpgrade looks for edits that end the findings on a new provider release. before
// is the plan with the old release, and after the one with the new, or nil.
func (a *Attempt) AdviseUpgrade(ctx context.Context, before, after *plan.Snapshot) error {
	if adviser := a.adviser(before, result.StageUpgrade); adviser != nil {
		return adviser.Upgrade(ctx, &a.Tally, after)
	}
	return nil
}

// adviser returns nil if no finding of these stages wants advice.
func (a *Attempt) adviser(baseline *plan.Snapshot, stages ...result.Stage) *advice.Adviser {
	wanted := func(f result.Finding) bool {
		return slices.Contains(stages, f.Stage) && advice.Needs(f) && !a.isAccepted(f)
	}
	if a.NoAdvice || !slices.ContainsFunc(a.Tally.Findings, wanted) {
		return nil
	}
	a.Clock.Stage("advice")
	return &advice.Adviser{
		Root: a.Root(), Inputs: a.Session.Inputs, Variables: a.Variables, UnitConfig: a.unitConfig(),
		Workspace: backend.Selected(a.Session), Baseline: baseline, Covered: a.isAccepted,
		AllowStateOnly: a.AllowStateOnly, IsStateOnly: a.Session.IsStateOnly,
	}
}

// isAccepted reports whether a finding will not fail the command, so that it needs no edit.
func (a *Attempt) isAccepted(f result.Finding) bool {
	// Fix asks about findings of its own making, which have not been rehearsed.
	stateOnly := func(other result.Finding) bool {
		return other.Resource == f.Resource && other.Kind == f.Kind && lo.Every(other.Paths, f.Paths) &&
			other.Effect != nil && other.Effect.Verdict == result.EffectStateOnly
	}
	return a.AllowStateOnly && slices.ContainsFunc(a.Tally.Findings, stateOnly) || a.coveredByRule(f)
}

// coveredByRule reports whether ApplyRules will mark a finding as expected, or drop it.
func (a *Attempt) coveredByRule(f result.Finding) bool {
	kept := a.Rules.ApplyRules([]result.Finding{f}, scenario.RuleContext{
		ProviderVersion: a.providerVersion, Verified: func(string, result.Stage) bool { return false },
	})
	return len(kept) == 0 || kept[0].Expected != ""
}
