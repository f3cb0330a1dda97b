package checkcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/compare"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/roots"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Compare follows Steps. It plans the root as it is at a git reference, on the same state, and marks
// each finding of the outcome as new, fixed or unchanged. Whatever cannot be compared is new.
func (c *Check) Compare(ctx context.Context, shared *attempt.Shared, spec attempt.Spec, old roots.Exported, outcome *result.Scenario) {
	if c.FirstPlan == nil {
		return
	}
	var err error
	switch {
	case c.planFailed:
		outcome.Notes = append(outcome.Notes, "Its plan fails, so it was not compared with "+old.Ref+".")
	case old.Dir == "":
		outcome.Notes = append(outcome.Notes, old.Ref+" does not have this root, so every change is new.")
	default:
		if err = c.compare(ctx, shared, spec, old, outcome); err == nil {
			return
		}
	}
	outcome.Findings = compare.Findings(nil, outcome.Findings, func(result.Finding) bool { return false })
	if err == nil {
		return
	}
	// A root that passes as it is needs no comparison.
	text := fmt.Sprintf("It could not be planned as it is at %s, so what is new is not known: %v", old.Ref, err)
	if shared.Settle(*outcome).Status == result.Failed {
		outcome.Status, outcome.Reason = result.Errored, text
	} else {
		outcome.Notes = append(outcome.Notes, text)
	}
}

func (c *Check) compare(ctx context.Context, shared *attempt.Shared, spec attempt.Spec, old roots.Exported, outcome *result.Scenario) error {
	if old.Err != nil {
		return old.Err
	}
	oldSpec := spec
	oldSpec.Scenario = &scenario.Scenario{Name: spec.Scenario.Name, Dir: old.Dir}
	earlier, oldPlan, err := c.planAgain(ctx, shared.With(func(s *attempt.Settings) { s.VarFiles = old.VarFiles }), oldSpec)
	if err != nil {
		return err
	}
	pair := verify.NewPlanPair(oldPlan, c.FirstPlan)
	before := slices.DeleteFunc(earlier.Findings, func(f result.Finding) bool { return f.Kind == result.KindStaleRule })
	for i := range before {
		// The location is in a folder that is about to be removed.
		before[i].Resource, before[i].Location = pair.NewAddress(before[i].Resource), nil
	}
	outcome.Findings = compare.Findings(before, outcome.Findings, func(result.Finding) bool { return outcome.Status != result.Errored })

	var added []*result.Finding
	for i := range outcome.Findings {
		f := &outcome.Findings[i]
		// The same paths may get other values. An address that is not in the plan has had a secret removed.
		isChange := f.Kind == result.KindDrift || f.Kind == result.KindReplace
		inPlan := f.Action == "output" || c.FirstPlan.Changes[f.Resource] != nil
		if isChange && f.Change == result.Unchanged && (!inPlan || !pair.AddsNothing(f.Resource)) {
			f.Change = result.New
		}
		if f.Change == result.New && f.Origin != "" && inPlan {
			added = append(added, f)
		}
	}
	if len(added) == 0 {
		return nil
	}
	fromPrograms := c.blameReleases(ctx, shared, spec, earlier, oldPlan, outcome)
	for _, f := range added {
		if fromPrograms(f.Resource) || f.Origin == result.OriginConfiguration && pair.InUpgradedModule(f.Resource) {
			verify.BlameUpgrade(f, c.FirstPlan)
		}
	}
	return nil
}

// blameReleases plans the present configuration with the earlier providers and engine, if they
// differ. It returns a test of whether the new change at an address is gone in that plan.
func (c *Check) blameReleases(
	ctx context.Context, shared *attempt.Shared, spec attempt.Spec, earlier result.Scenario, oldPlan *plan.Snapshot, now *result.Scenario,
) func(addr string) bool {
	never := func(string) bool { return false }
	spec.Providers, spec.SkipSearches = map[string]string{}, true
	for source, version := range earlier.Providers {
		if version != session.LocalBuild && version != cmp.Or(now.Providers[source], version) {
			spec.Providers[source] = version
		}
	}
	if earlier.Engine != now.Engine {
		spec.Engine = earlier.Engine
	} else if len(spec.Providers) == 0 {
		return never
	}
	_, held, err := c.planAgain(ctx, shared, spec)
	if err != nil {
		now.Notes = append(now.Notes, "The earlier providers and engine cannot plan the present configuration, "+
			"so a change may come from their upgrade although its origin does not say so.")
		return never
	}
	return verify.NewPlanPair(oldPlan, held).AddsNothing
}

// planAgain judges another configuration, or other releases, with the state and the rules of the first plan.
func (c *Check) planAgain(ctx context.Context, shared *attempt.Shared, spec attempt.Spec) (result.Scenario, *plan.Snapshot, error) {
	shared = shared.With(func(s *attempt.Settings) {
		s.NoAdvice, s.Rehearse, s.AllowStateOnly, s.Keep = true, false, false, false
	})
	again, source := &Check{NoChanges: true}, attempt.RootSource{OneOfMany: true, State: c.state}
	outcome := shared.Settle(shared.Run(ctx, spec, source, func(ctx context.Context, a *attempt.Attempt) error {
		a.Rules = c.rules
		return again.Steps(ctx, a)
	}))
	if outcome.Status == result.Errored || again.FirstPlan == nil || again.FirstPlan.Partial {
		return outcome, nil, errors.New(cmp.Or(outcome.Reason, "the plan failed"))
	}
	return outcome, again.FirstPlan, nil
}
