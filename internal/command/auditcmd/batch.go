package auditcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/importid"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/search/audit"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// maxApplies bounds the applies that end before they create anything, each of which
// drops the variants that the provider refused.
const maxApplies = 6

// variantBatch is one round trip that many variants share. An error of one does not stop the others.
type variantBatch struct {
	*attempt.Live
	attempt *attempt.Attempt
	all     []audit.Copy
	// began is set once a failure can be due to a variant.
	began bool
	// applied is the plan after the apply.
	applied *plan.Snapshot
	// then, if set, is the last step before the destroy.
	then func(context.Context, *variantBatch) error
}

// run takes the variants through one round trip beside a scenario's provider settings,
// and fills in their outcomes. The error is one that no variant can be to blame for.
func (b *variantBatch) run(ctx context.Context, s *attempt.Shared, spec attempt.Spec) ([]result.Leftover, error) {
	live, variants := b.Live, b.all
	live.AfterDestroy, live.EngineThreads = b.readVerdicts, max(runtime.GOMAXPROCS(0)/max(s.Parallel, 1), 1)
	live.IDs.First, live.IDs.Suggested = map[string]importid.Form{}, map[string][]importid.Form{}
	for _, c := range variants {
		live.IDs.First[c.Address()], live.IDs.Suggested[c.Address()] = c.ImportForm, c.OtherForms
	}
	outcome := s.Run(ctx, spec, live, b.steps)
	for _, c := range variants {
		c.Outcome.Suffix, c.Outcome.Failure = c.Suffix, outcome.Reason
		for _, f := range outcome.Findings {
			switch {
			// Alone, the resource is the only suspect of a crash that has no culprit.
			case f.Severity == result.Error && (f.Resource == c.Address() || c.Alone() && f.Resource == ""):
				c.Outcome.Findings = append(c.Outcome.Findings, f)
			case f.Severity == result.Error && c.Owns(f.Resource) && !c.Outcome.Created:
				c.Refuse(false, 0, f.Resource, f.Summary+": "+f.Detail)
			case f.Kind == result.KindStateMismatch && f.Resource == c.Address():
				c.Outcome.Differs = append(c.Outcome.Differs, f.Paths...)
			}
		}
		if i := slices.IndexFunc(outcome.Leftovers, func(l result.Leftover) bool { return l.Address == c.Address() }); i >= 0 {
			c.Outcome.Undeleted = outcome.Leftovers[i].Reason
		}
	}
	if live.Throwaway {
		outcome.Leftovers = nil
	}
	// A leftover stops the audit before any finding is confirmed, so it must name a crash that may have caused it.
	if f, crashed := lo.Find(outcome.Findings, func(f result.Finding) bool { return f.Crash != nil }); crashed {
		for i := range outcome.Leftovers {
			outcome.Leftovers[i].Reason += fmt.Sprintf(". The provider crashed in that run: %s (%s:%d)",
				f.Crash.Message, f.Crash.File, f.Crash.Line)
		}
	}
	if !b.began {
		return outcome.Leftovers, errors.New(cmp.Or(outcome.Reason, "the provider crashed as it started"))
	}
	return outcome.Leftovers, nil
}

func (b *variantBatch) steps(ctx context.Context, a *attempt.Attempt) (err error) {
	b.attempt = a
	// Only the types that the configuration has now are served.
	if err := errors.Join(b.write(b.all, false), b.CheckCopy()); err != nil {
		return err
	}
	if b.Throwaway {
		// One data source that waits for ever would keep all variants from being created.
		a.CallLimit = a.TimeLimit / 6
	}
	if err := a.StartProviders(ctx); err != nil {
		return err
	}
	if err := b.BeforeApply(ctx); err != nil {
		return err
	}
	updates, creates := lo.FilterReject(b.all, func(c audit.Copy, _ int) bool { return c.Updates() })
	updated, err := b.apply(ctx, updates, true)
	if err != nil {
		return err
	}
	created, err := b.apply(ctx, append(updated, creates...), false)
	if len(created) == 0 || err != nil {
		return err
	}
	var addresses []string
	for _, c := range created {
		c.Outcome.Created, addresses = true, append(addresses, c.Address())
	}

	if b.applied, err = b.Replan(ctx, addresses); err != nil {
		return err
	}
	err = a.VerifyImports(ctx, b.applied, addresses)
	b.excuseVanished(ctx)
	if b.then != nil && (err == nil || errors.Is(err, verify.ErrStoppedByFinding)) {
		return cmp.Or(b.then(ctx, b), err)
	}
	return err
}

// excuseVanished withdraws the finding that no ID imports an object, unless the object is still
// there. One with a short life, such as a token, may have expired before its import.
func (b *variantBatch) excuseVanished(ctx context.Context) {
	if len(b.IDs.Failed) == 0 {
		return
	}
	now, _, err := b.attempt.Root().PlanAndShow(ctx, plan.Request{Targets: verify.TargetArgs(lo.Keys(b.IDs.Failed))})
	maps.DeleteFunc(b.IDs.Failed, func(addr string, _ result.Finding) bool {
		return err != nil || now == nil || now.Resources[addr] == nil
	})
}

func (b *variantBatch) file(c audit.Copy) string { return "variant" + c.Tag + ".tf" }

// write makes these the only variants in the copy.
func (b *variantBatch) write(variants []audit.Copy, earlier bool) error {
	dir := b.attempt.Session.Workspace.Dir
	for _, c := range b.all {
		if err := os.Remove(filepath.Join(dir, b.file(c))); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	for _, c := range variants {
		if err := os.WriteFile(filepath.Join(dir, b.file(c)), c.Text(earlier), 0o600); err != nil {
			return err
		}
	}
	return b.attempt.Session.Reload()
}

// apply gives the variants whose resources are now as they are configured.
func (b *variantBatch) apply(ctx context.Context, variants []audit.Copy, earlier bool) ([]audit.Copy, error) {
	a := b.attempt
	for range maxApplies {
		if len(variants) == 0 {
			break
		} else if err := b.write(variants, earlier); err != nil {
			return nil, err
		}
		// A create that never ends must leave time to judge the others.
		limited, cancel := attempt.WithTimeLimit(ctx, a.TimeLimit/2, "half of timeout")
		run, err := b.Creator.Apply(limited)
		timedOut := limited.Err() != nil && ctx.Err() == nil
		if cancel(); err != nil && !timedOut {
			return nil, err
		}
		stage := result.StageValidate
		if slices.ContainsFunc(run.Events, func(e plan.Event) bool { return e.Type == "apply_start" && e.Action != "read" }) {
			stage = result.StageApply
		}
		// What the time limit cut off is told from the events, in plainer words.
		run.Problems = slices.DeleteFunc(run.Problems, func(problem plan.Problem) bool { return timedOut && problem.Cancelled })
		others := b.refuse(variants, earlier, a.Tally.AddFaults(stage, run))
		before := len(variants)
		variants = slices.DeleteFunc(variants, func(c audit.Copy) bool {
			blocked := slices.ContainsFunc(a.Tally.Addresses(), c.Owns)
			return blocked || len(c.Outcome.Refusals) > 0
		})
		if stage == result.StageApply || !run.Failed {
			b.began = true
			return slices.DeleteFunc(variants, func(c audit.Copy) bool { return !finished(c, run, earlier, timedOut, a.TimeLimit/2) }), nil
		}
		// An error in the provider's own block is no variant's.
		ofProvider := slices.ContainsFunc(others, func(problem plan.Problem) bool { return problem.Location != nil })
		b.began = b.began || !ofProvider
		if ofProvider || len(variants) == before {
			return nil, cmp.Or(err, errors.New(plan.Explain(others)))
		}
	}
	// The destroy needs a configuration that is valid.
	return nil, b.write(nil, false)
}

// refuse gives each variant its errors, and returns those that are nobody's.
func (b *variantBatch) refuse(variants []audit.Copy, earlier bool, problems []plan.Problem) (others []plan.Problem) {
	for _, problem := range problems {
		i := slices.IndexFunc(variants, func(c audit.Copy) bool { return b.file(c) == problem.File || c.Owns(problem.Resource) })
		switch {
		case problem.LostProvider || problem.Cancelled && problem.File == "":
		case i < 0:
			others = append(others, problem)
		default:
			variants[i].Refuse(earlier, problem.Line, problem.Resource, b.attempt.Session.Secrets.Scrub(problem.Text()))
		}
	}
	return others
}

// finished reports whether an apply made a variant's resource as it was asked to.
func finished(c audit.Copy, run plan.Run, earlier, timedOut bool, limit time.Duration) bool {
	planned, complete, replaced := false, false, false
	open := map[string]bool{}
	for _, e := range run.Events {
		if c.Owns(e.Address) && (e.Type == "apply_start" || e.Type == "apply_complete") {
			open[e.Address] = e.Type == "apply_start"
		}
		if e.Address == c.Address() {
			planned = planned || e.Type == "planned_change"
			complete = complete || e.Type == "apply_complete"
			replaced = replaced || e.Type == "planned_change" && e.Action == "replace"
		}
	}
	for addr, waiting := range open {
		if waiting && timedOut {
			c.Refuse(earlier, 0, addr, fmt.Sprintf("it was not created within %s", limit))
			return false
		}
	}
	if replaced {
		c.Outcome.Replaced = true
		c.Refuse(earlier, 0, c.Address(), "the update replaces it")
	}
	return !replaced && (complete || !planned && c.Updates() && !earlier)
}
