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
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// advise looks for edits that end the findings on imports and on the plan.
func (a *Attempt) advise(ctx context.Context, baseline *plan.Snapshot, imported []verify.Imported) error {
	if !a.wantsAdvice(result.StageImport, result.StagePlan) {
		return nil
	}
	// Under --upgrade, --fix writes only what the upgrade needs.
	fixes := a.AfterAdvice != nil && !a.RepairsUpgrade
	anyPending := a.Repairs != nil || slices.ContainsFunc(imported, func(im verify.Imported) bool { return im.Pending })
	adviser := a.adviser(baseline)
	if adviser.Imported = imported; anyPending && a.live == nil && a.replies == nil {
		a.findOthers(ctx, adviser, fixes)
	}
	if err := adviser.Run(ctx, &a.Tally); err != nil || !fixes {
		return err
	}
	return a.AfterAdvice(ctx, adviser)
}

// AdviseUpgrade looks for edits that end the changes which a new provider release plans. before
// is the plan with the old release, and after the one with the new, or nil.
func (a *Attempt) AdviseUpgrade(ctx context.Context, before, after *plan.Snapshot) error {
	if after == nil || !a.wantsAdvice(result.StageUpgrade) {
		return nil
	}
	adviser := a.adviser(before)
	a.findOthers(ctx, adviser, a.AfterAdvice != nil)
	if err := adviser.Upgrade(ctx, &a.Tally, after); err != nil || a.AfterAdvice == nil {
		return err
	}
	return a.AfterAdvice(ctx, adviser)
}

// Repair gives advice on the refusals of a stage. earlier is a plan from before the upgrade. If the
// root plans with the edits, they stay in all later plans, and the resources are left to be judged again.
func (a *Attempt) Repair(
	ctx context.Context, stage result.Stage, earlier *plan.Snapshot, state *tfstate.State,
) (bool, error) {
	refused := func(f result.Finding) bool { return f.Kind == result.KindInvalidConfig && !a.isAccepted(f) }
	if a.NoAdvice || !slices.ContainsFunc(a.Tally.Findings, refused) {
		return false, nil
	}
	if _, err := a.Session.Schemas(ctx); err != nil {
		return false, err
	}
	repairs, err := a.adviser(earlier).Repair(ctx, &a.Tally, stage, state)
	if repairs == nil || err != nil {
		return false, err
	}
	a.Repairs, a.Root().Planner = repairs, repairs.Planner()
	a.Tally = verify.Tally{Findings: slices.DeleteFunc(a.Tally.Findings, func(f result.Finding) bool {
		return f.Kind != result.KindInvalidConfig && f.Kind != result.KindSchemaChange
	})}
	a.Session.Note("The configuration is refused, so the rest was judged in a private copy " +
		"with the refused arguments edited.")
	return true, nil
}

// wantsAdvice reports whether a finding of these stages needs advice, or --fix has repairs to write.
func (a *Attempt) wantsAdvice(stages ...result.Stage) bool {
	a.Repairs.DropGuesses(&a.Tally)
	wanted := func(f result.Finding) bool {
		return slices.Contains(stages, f.Stage) && advice.Needs(f) && !a.isAccepted(f)
	}
	return !a.NoAdvice && (slices.ContainsFunc(a.Tally.Findings, wanted) || a.Repairs != nil && a.AfterAdvice != nil)
}

func (a *Attempt) adviser(baseline *plan.Snapshot) *advice.Adviser {
	a.Clock.Stage("advice")
	return &advice.Adviser{
		Root: a.Root(), Inputs: a.Session.Inputs, Variables: a.Variables, UnitConfig: a.unitConfig(),
		Workspace: backend.Selected(a.Session), Baseline: baseline, Covered: a.isAccepted,
		AllowStateOnly: a.AllowStateOnly, IsStateOnly: a.Session.IsStateOnly, Repairs: a.Repairs,
	}
}

func (a *Attempt) findOthers(ctx context.Context, adviser *advice.Adviser, plans bool) {
	found := environments.Find(ctx, a.Session, a.env)
	adviser.Others, adviser.OwnVarFile, adviser.PlanOthers = found.Others, found.OwnVarFile, plans
}

// isAccepted reports whether a finding will not fail the command, so that it needs no edit.
func (a *Attempt) isAccepted(f result.Finding) bool {
	// Fix asks about findings of its own making, which have not been rehearsed.
	stateOnly := func(other result.Finding) bool {
		return other.Resource == f.Resource && other.Kind == f.Kind && lo.Every(other.Paths, f.Paths) &&
			other.Effect != nil && other.Effect.Verdict == result.EffectStateOnly
	}
	return a.AllowStateOnly && slices.ContainsFunc(a.Tally.Findings, stateOnly) || a.coveredByRule(f) ||
		a.IsOld != nil && a.IsOld(f)
}

// coveredByRule reports whether ApplyRules will mark a finding as expected, or drop it.
func (a *Attempt) coveredByRule(f result.Finding) bool {
	kept := a.Rules.ApplyRules([]result.Finding{f}, scenario.RuleContext{
		ProviderVersion: a.providerVersion, Verified: func(string, result.Stage) bool { return false },
	})
	return len(kept) == 0 || kept[0].Expected != ""
}
