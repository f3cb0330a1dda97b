package checkcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/compare"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// otherPlan is the outcome of another configuration, or of other releases, on the same state.
type otherPlan struct {
	outcome result.Scenario
	// snapshot is nil if err is set. problems are the engine's errors.
	snapshot *verify.ConfiguredPlan
	problems []plan.Problem
	err      error
}

// reference is the plan of the root as it is at a git reference.
type reference struct {
	otherPlan
	// withOldReleases plans the present configuration with the reference's providers and engine.
	// It gives nil if those are the present ones.
	withOldReleases func() *otherPlan
}

// planReference plans the root at Against, once. It gives nil if the reference has no such root.
func (c *Check) planReference(ctx context.Context, a *attempt.Attempt) *reference {
	old := c.Against
	if c.reference != nil || old.Dir == "" {
		return c.reference
	}
	c.reference = &reference{otherPlan: otherPlan{err: old.Err}}
	if old.Err == nil {
		spec := a.Spec
		spec.Scenario = &scenario.Scenario{Name: spec.Scenario.Name, Dir: old.Dir}
		c.reference.otherPlan = planOther(ctx, a, a.With(func(s *attempt.Settings) { s.VarFiles = old.VarFiles }), spec)
	}
	c.reference.withOldReleases = sync.OnceValue(func() *otherPlan {
		spec, earlier, now := a.Spec, c.reference.outcome, a.Session.Versions()
		spec.Providers, spec.SkipSearches = map[string]string{}, true
		for source, version := range earlier.Providers {
			if version != session.LocalBuild && version != cmp.Or(now[source], version) {
				spec.Providers[source] = version
			}
		}
		if earlier.Engine != a.Session.Engine.String() {
			spec.Engine = earlier.Engine
		} else if len(spec.Providers) == 0 {
			return nil
		}
		return new(planOther(ctx, a, a.Shared, spec))
	})
	return c.reference
}

// planOther judges a spec with the state and the rules of an attempt.
func planOther(ctx context.Context, first *attempt.Attempt, shared *attempt.Shared, spec attempt.Spec) otherPlan {
	shared = shared.With(func(s *attempt.Settings) {
		s.NoAdvice, s.Rehearse, s.AllowStateOnly, s.Keep = true, false, false, false
	})
	again, source := &Check{NoChanges: true}, attempt.RootSource{OneOfMany: true, State: first.State}
	outcome := shared.Run(ctx, spec, source, func(ctx context.Context, a *attempt.Attempt) error {
		a.Rules = first.Rules
		err := again.Steps(ctx, a)
		if again.FirstPlan != nil {
			again.compared = verify.NewConfiguredPlan(a.Root(), again.FirstPlan, repositoryOf(spec.Scenario.Dir, first))
		}
		return err
	})
	other := otherPlan{outcome: shared.Settle(outcome)}
	if again.own != nil {
		other.problems = again.own.Run.Problems
	}
	if other.outcome.Status == result.Errored || again.FirstPlan == nil || again.FirstPlan.Partial {
		other.err = errors.New(cmp.Or(other.outcome.Reason, "the plan failed"))
	} else {
		other.snapshot = again.compared
	}
	return other
}

// repositoryOf gives the top folder above another version of an attempt's root. A reference's files are in no repository.
func repositoryOf(dir string, a *attempt.Attempt) string {
	own := a.Spec.Scenario.Dir
	return filepath.Join(dir, files.Relative(own, files.Repository(own)))
}

// planBehindRefusals turns the errors of the root's own plan into findings if they all come from an upgrade,
// and plans the root with the edits that end them. Otherwise it gives the own plan and its error as they are.
func (c *Check) planBehindRefusals(ctx context.Context, a *attempt.Attempt, planErr error) (*verify.OwnPlan, error) {
	ref := c.planReference(ctx, a)
	if ref == nil || ref.err != nil {
		return c.own, planErr
	}
	for _, p := range c.own.Run.Problems {
		same := func(other plan.Problem) bool {
			return other.Summary == p.Summary && other.File == p.File && other.Line == p.Line
		}
		if verify.AtUpgradedModule(a.Root(), ref.snapshot.Snapshot, p) {
			continue
		}
		held := ref.withOldReleases()
		if held == nil || held.err != nil && len(held.problems) == 0 || slices.ContainsFunc(held.problems, same) {
			return c.own, planErr
		}
	}
	a.Tally = verify.Tally{}
	verify.ReportRefusals(a.Root(), &a.Tally, result.StagePlan, ref.snapshot.Snapshot, c.own.Run)
	if repaired, err := a.Repair(ctx, result.StagePlan, ref.snapshot.Snapshot, a.State); !repaired {
		return nil, cmp.Or(err, verify.ErrStoppedByFinding)
	}
	return verify.PlanAsWritten(ctx, a.Root(), &a.Tally, a.State)
}

// sortOutOld comes before the advice, which is only for what is new, and depends on the origin. It
// returns the other changes, less those of the reference if --imports-only would fail on them.
func (c *Check) sortOutOld(
	ctx context.Context, a *attempt.Attempt, changed []verify.Imported, others []result.OtherChange,
) []result.OtherChange {
	ref := c.planReference(ctx, a)
	if ref == nil || ref.err != nil {
		return others
	}
	c.compared = verify.NewConfiguredPlan(a.Root(), c.FirstPlan, files.Repository(a.Spec.Scenario.Dir))
	pair := verify.NewPlanPair(ref.snapshot, c.compared)
	a.IsOld = func(f result.Finding) bool { return !pair.AddsChange(f) }
	fromReleases := sync.OnceValue(func() func(addr string) bool {
		held := ref.withOldReleases()
		if held != nil && held.err == nil {
			return verify.NewPlanPair(ref.snapshot, held.snapshot).AddsNothing
		} else if held != nil {
			a.Session.Note("The earlier providers and engine cannot plan the present configuration, " +
				"so a change may come from their upgrade although its origin does not say so.")
		}
		return func(string) bool { return false }
	})
	upgraded := map[string]bool{}
	for i := range a.Tally.Findings {
		f := &a.Tally.Findings[i]
		if f.Origin == "" || f.Kind == result.KindInvalidConfig || a.IsOld(*f) ||
			f.Action != "output" && c.FirstPlan.Changes[f.Resource] == nil {
			continue
		}
		inModule := f.Origin == result.OriginConfiguration && pair.InUpgradedModule(f.Resource)
		if upgraded[f.Resource] = inModule || fromReleases()(f.Resource); upgraded[f.Resource] {
			verify.BlameUpgrade(f, a.Root(), c.FirstPlan)
		}
	}
	for i := range changed {
		if upgraded[changed[i].Target.Address] {
			changed[i].Origin = result.OriginUpgrade
		}
	}
	return slices.DeleteFunc(others, func(o result.OtherChange) bool {
		return a.ImportsOnly && c.FirstPlan.Changes[o.Address] != nil && pair.AddsNothing(o.Address)
	})
}

// Compare marks each finding of the outcome of Steps as new, fixed or unchanged against the git
// reference, if there is one. Whatever cannot be compared is new.
func (c *Check) Compare(shared *attempt.Shared, outcome *result.Scenario) {
	old, ref := c.Against, c.reference
	if old == nil || c.own == nil {
		return
	}
	if ref != nil && ref.err == nil && c.compared != nil && !c.compared.Partial {
		c.compare(outcome)
		return
	}
	outcome.Findings = compare.Findings(nil, outcome.Findings, func(result.Finding) bool { return false })
	switch {
	case old.Dir == "":
		outcome.Notes = append(outcome.Notes, old.Ref+" does not have this root, so every change is new.")
	case ref == nil:
		outcome.Notes = append(outcome.Notes, "Its plan fails, so it was not compared with "+old.Ref+".")
	case ref.err != nil:
		// A root that passes as it is needs no comparison.
		text := fmt.Sprintf("It could not be planned as it is at %s, so what is new is not known: %v", old.Ref, ref.err)
		if shared.Settle(*outcome).Status == result.Failed {
			outcome.Status, outcome.Reason = result.Errored, text
		} else {
			outcome.Notes = append(outcome.Notes, text)
		}
	}
}

func (c *Check) compare(outcome *result.Scenario) {
	pair := verify.NewPlanPair(c.reference.snapshot, c.compared)
	before := slices.DeleteFunc(c.reference.outcome.Findings, func(f result.Finding) bool {
		return f.Kind == result.KindStaleRule
	})
	for i := range before {
		// The location is in a folder that is about to be removed.
		before[i].Resource, before[i].Location = pair.NewAddress(before[i].Resource), nil
	}
	outcome.Findings = compare.Findings(before, outcome.Findings, func(f result.Finding) bool {
		// A refusal leaves the resources that it concerns without a verdict.
		skipped := func(r result.Resource) bool { return r.Address == f.Resource && r.Status == result.Skipped }
		return outcome.Status != result.Errored && !slices.ContainsFunc(outcome.Resources, skipped)
	})
	for i := range outcome.Findings {
		// The same paths may get other values. An address that is not in the plan has had a secret removed.
		f := &outcome.Findings[i]
		isChange := f.Kind == result.KindDrift || f.Kind == result.KindReplace
		if isChange && f.Change == result.Unchanged && pair.AddsChange(*f) {
			f.Change = result.New
		}
	}
}
