// Package advice looks for an edit of the user's configuration with which an import
// plans empty, and says what that edit costs.
//
// It has three steps. Screening plans many variants of a block at once, written as
// literals, to learn which values the provider wants. Package origin then finds where
// the user's text gives each of those values. Last, a plan of the whole root with the
// edited text confirms the edit.
package advice

import (
	"context"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// The numbers of plans that each step may take for a whole root.
const (
	screeningBudget  = 10
	confirmingBudget = 24
	providerBudget   = 3
)

// Adviser gives advice on the findings of one root module.
type Adviser struct {
	Root *plan.Root
	// Inputs are the sources of the root module's variables, and Variables their values.
	Inputs    tfconfig.Inputs
	Variables map[string]cty.Value
	// UnitConfig is the terragrunt.hcl whose inputs give the variables, if there is one.
	UnitConfig string
	// Baseline is a plan whose state holds all the imported addresses.
	Baseline *plan.Snapshot
	Imported []verify.Imported
	// Covered reports whether a finding is accepted, as by an expect or ignore block.
	Covered func(result.Finding) bool
	// AllowStateOnly is set when a change that reaches only the state is accepted.
	AllowStateOnly bool
	// IsStateOnly, if set, is session.Session.IsStateOnly.
	IsStateOnly func(ctx context.Context, object tfstate.Object, name string, other cty.Value) (stateOnly, known bool)

	// Workspace is the selected workspace, and OwnVarFile the var-file that serves it alone, if any.
	Workspace, OwnVarFile string
	// Others are the other environments that read the root module's files. They are planned
	// only if PlanOthers is set, as it must be for Fix. Otherwise the advice names them.
	Others     []plan.Environment
	PlanOthers bool
	// Repairs, if set, are in every plan of the Root.
	Repairs *Repairs

	sources *sources
	others  []*environment
	// sourcesAsked holds the answers of IsStateOnly.
	sourcesAsked map[string]valueSource
	// pending is the search for the user's own plan, from which Fix continues.
	pending *round
}

// Needs reports whether a finding is of a sort that gets advice.
func Needs(f result.Finding) bool {
	kinds := map[result.Stage][]result.Kind{
		result.StageImport:  {result.KindDrift, result.KindReplace, result.KindExclusive},
		result.StagePlan:    {result.KindDrift, result.KindReplace},
		result.StageUpgrade: {result.KindDrift, result.KindReplace},
	}
	hasValues := f.Stage != result.StagePlan || f.Action == "" || f.Action == string(plan.Update)
	return f.Severity == result.Error && f.Advice == nil && hasValues && slices.Contains(kinds[f.Stage], f.Kind)
}

// Run gives advice to the tally's findings on imports and on the plan. A search that fails says so
// in its advice, and changes no verdict.
func (a *Adviser) Run(ctx context.Context, t *verify.Tally) error {
	findings, ofPlan := a.findings(t, result.StageImport), a.findings(t, result.StagePlan)
	var pending, repeated []*target
	var reimports []verify.Imported
	for _, im := range a.Imported {
		own := findings[im.Target.Address]
		if im.Origin != "" {
			own = ofPlan[im.Target.Address]
		}
		// What only follows from a change upstream is fixed there.
		if im.Pending && (im.Delta.Action == plan.NoChange || im.Delta.MayFollow()) {
			own = where(own, func(f *result.Finding) bool { return f.Kind == result.KindExclusive })
		}
		if len(own) == 0 {
			continue
		}
		found := &target{change: im.Change, delta: im.Delta, object: im.Object, findings: own, origin: im.Origin}
		if im.Pending {
			pending = append(pending, found)
		} else {
			repeated, reimports = append(repeated, found), append(reimports, im)
		}
	}
	if len(pending) > 0 {
		a.pending = a.newRound(pendingImports, a.Baseline, a.pendingRequest(), revision{}, pending)
		a.pending.advise(ctx, t)
	}
	if len(repeated) > 0 {
		request, err := verify.ReimportRequest(a.Root, a.Baseline.State, reimports)
		if err != nil {
			return err
		}
		request.NoRefresh = true
		a.newRound(repeatedImports, a.Baseline, request, revision{}, repeated).advise(ctx, t)
	}
	return context.Cause(ctx)
}

// pendingRequest is the user's own plan, on the state that the first plan has just
// refreshed. It imports again, which an edit that may change the IDs needs.
func (a *Adviser) pendingRequest() plan.Request {
	return plan.Request{State: a.Baseline.State.Without(a.Baseline.Importing()...), NoRefresh: true}
}

// findings gives those of a stage that want advice, by resource.
func (a *Adviser) findings(t *verify.Tally, stage result.Stage) map[string][]*result.Finding {
	byResource := map[string][]*result.Finding{}
	for i := range t.Findings {
		if f := &t.Findings[i]; f.Stage == stage && Needs(*f) && a.Root.Config.Resource(f.Resource) != nil && !a.Covered(*f) {
			byResource[f.Resource] = append(byResource[f.Resource], f)
		}
	}
	return byResource
}
