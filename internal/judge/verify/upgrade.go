package verify

import (
	"context"
	"errors"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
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
	blameUpgrade(t, old, run, problems)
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
	var others []string
	for addr := range s.Resources {
		if _, wanted := slices.BinarySearch(addresses, addr); !wanted {
			others = append(others, addr)
		}
	}
	return plan.Request{State: s.State.Without(others...), Targets: TargetArgs(addresses)}
}

// blameUpgrade turns errors into findings. The old provider had none, so they
// are the upgrade's doing. How far a resource got tells what failed.
func blameUpgrade(t *Tally, old *plan.Snapshot, run plan.Run, problems []plan.Problem) {
	reached := map[string]string{}
	for _, e := range run.Events {
		if strings.HasPrefix(e.Type, "refresh_") {
			reached[e.Address] = e.Type
		}
	}
	texts := map[string][]string{}
	var order []plan.Problem
	for _, p := range problems {
		if texts[p.Resource] == nil {
			order = append(order, p)
		}
		texts[p.Resource] = append(texts[p.Resource], p.Text())
	}
	for _, p := range order {
		f := result.Finding{
			Kind: result.KindInvalidConfig, Severity: result.Error, Stage: result.StageUpgrade, Resource: p.Resource, Location: p.Location,
			Summary: "after the upgrade, the configuration is refused", Detail: strings.Join(slices.Compact(texts[p.Resource]), "\n"),
		}
		if p.Resource == "" && p.Location == nil && len(reached)+len(run.File) > 0 {
			// The errors of state upgraders have no address.
			if first := firstUnreached(t, old, reached, texts); len(first) == 1 {
				f.Resource = first[0]
			} else if len(first) > 1 {
				f.Detail += "\nIt concerns one or more of: " + strings.Join(first, ", ")
			}
		}
		inState := old.Resources[f.Resource] != nil && old.Resources[f.Resource].Mode == tfjson.ManagedResourceMode
		if run.File != "" && (inState && reached[f.Resource] != "refresh_complete" || f.Resource == "" && p.Location == nil) {
			f.Kind, f.Summary = result.KindProviderError, "the new provider cannot upgrade or read the state that the old one wrote"
		}
		t.Add(f)
		for _, addr := range old.Addresses() {
			if f.Resource != "" && address.Covers(f.Resource, addr) {
				t.Block(addr, f.Summary)
				t.MarkJudged(result.StageUpgrade, addr)
			}
		}
	}
}

// firstUnreached lists the resources that were never refreshed although all
// that they depend on was, and that no other error or crash accounts for.
func firstUnreached(t *Tally, old *plan.Snapshot, reached map[string]string, blamed map[string][]string) []string {
	stopped := map[string]bool{}
	for _, addr := range old.Addresses() {
		stopped[address.Config(addr)] = stopped[address.Config(addr)] || reached[addr] != "refresh_complete" || blamed[addr] != nil
	}
	return slices.DeleteFunc(old.Addresses(), func(addr string) bool {
		return old.Resources[addr] == nil || reached[addr] != "" || blamed[addr] != nil || t.Status(addr) != "" ||
			slices.ContainsFunc(old.Upstream(addr), func(block string) bool { return stopped[block] })
	})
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
