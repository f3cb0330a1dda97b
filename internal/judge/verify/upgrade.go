package verify

import (
	"context"
	"errors"
	"slices"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Upgrade plans the state of old with the providers that run now,
// and records what that alone changes or breaks.
func Upgrade(ctx context.Context, root *plan.Root, t *Tally, old *plan.Snapshot) (*plan.Snapshot, error) {
	request := plan.Request{State: old.State}
	if old.Partial {
		request = requestOnly(old, old.Addresses())
	}
	run, err := root.Plan(ctx, request)
	if err != nil {
		return nil, err
	}
	t.AddCrashes(result.StageUpgrade, run.Crashes)
	var snapshot *plan.Snapshot
	if run.File != "" {
		if snapshot, err = root.Show(ctx, run); err != nil && !run.Failed {
			return nil, err
		}
	}
	problems := t.reportProtocolFaults(result.StageUpgrade, run.Problems)
	if len(run.Problems) > 0 {
		root.LearnSecrets(ctx)
	}
	if slices.ContainsFunc(problems, func(p plan.Problem) bool { return p.Environment }) {
		return nil, errors.New("the plan after the upgrade failed: " + plan.Explain(problems))
	}
	run.Problems = problems
	ReportRefusals(root, t, result.StageUpgrade, old, run)
	if rest := t.unaffected(old); run.Failed && run.File != "" && snapshot == nil && len(rest) > 0 {
		if again, err := root.Plan(ctx, requestOnly(old, rest)); err != nil {
			return nil, err
		} else if !again.Failed {
			if snapshot, err = root.Show(ctx, again); err != nil {
				return nil, err
			}
		}
	}
	for _, addr := range old.Addresses() {
		if (snapshot == nil || snapshot.Changes[addr] == nil) && t.Status(addr) == "" {
			t.Block(addr, "a failure elsewhere kept it out of the plan after the upgrade")
		}
	}
	if snapshot == nil {
		return nil, ErrStoppedByFinding
	}
	snapshot.Partial = run.Failed || old.Partial

	added := &plan.Snapshot{Plan: snapshot.Plan, Resources: snapshot.Resources, Changes: snapshot.Changes, Deltas: map[string]plan.Delta{}, Partial: true}
	for addr, delta := range snapshot.Deltas {
		added.Deltas[addr] = delta.Minus(old.Deltas[addr])
	}
	before := len(t.Findings)
	if ReportChanges(t, result.StageUpgrade, added); len(t.Findings) == before && !snapshot.Partial {
		t.Findings = append(t.Findings, outputFindings(result.StageUpgrade, snapshot.Plan, old.Plan)...)
	}
	return snapshot, nil
}

// requestOnly asks for a plan of some instances, with no others in the state. The engine
// cannot show a plan whose state holds an object that was not upgraded.
func requestOnly(s *plan.Snapshot, addresses []string) plan.Request {
	others := lo.Without(lo.Keys(s.Resources), addresses...)
	return plan.Request{State: s.State.Without(others...), Targets: TargetArgs(addresses)}
}

// CarryOver completes the tally of the new provider from that of the old one,
// once both have tried the imports. upgraded is the plan that Upgrade returned.
func CarryOver(old, t *Tally, upgraded *plan.Snapshot) {
	for _, f := range old.Findings {
		switch {
		case f.Stage == result.StageImport || f.Kind == result.KindStaleRule:
		case f.Stage == result.StageReplan && f.Crash == nil && upgraded != nil && upgraded.Changes[f.Resource] != nil && upgraded.Deltas[f.Resource].Action == plan.NoChange:
			t.MarkJudged(result.StageReplan, f.Resource)
		default:
			// The new provider did not run that stage.
			t.Add(f)
		}
	}
	for _, addr := range old.Addresses() {
		was, now := old.Resource(addr), t.Resource(addr)
		switch {
		case now.Status == "" || was.Status == result.Errored && now.Status != result.Passed:
			t.Set(was)
		case now.Status == result.Skipped && was.ImportMethod != "" && was.Status == result.Passed:
			t.Set(result.Resource{Address: addr, Status: result.Failed, ImportMethod: was.ImportMethod})
			t.Add(result.Finding{
				Kind: result.KindImportFailed, Severity: result.Error, Stage: result.StageImport, Resource: addr,
				Summary: "it could be imported before the upgrade, and now " + now.Reason,
			})
		}
	}
	// A resource that cannot be imported has had its upgrade verified all the same.
	for _, addr := range t.Addresses() {
		if now := t.Resource(addr); now.Status == result.Skipped && t.Judged(addr, result.StageUpgrade) {
			t.Set(result.Resource{Address: addr, Status: result.Passed, Reason: "import skipped: " + now.Reason})
		}
	}
}
