package verify

import (
	"slices"
	"strings"
	"sync"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/depgraph"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// WholePlan is the plan that a user will apply. Judging it takes no other plan.
type WholePlan struct {
	Snapshot *plan.Snapshot
	// Graph is called only if the plan has changes. It must return the same graph each time.
	Graph func() *depgraph.Graph
}

// Judge records the verdicts on some of the plan's imports and on what depends on
// them, and returns the changes that are left.
func (w WholePlan) Judge(t *Tally, imports []string) ([]Imported, []result.OtherChange) {
	judged := map[string]bool{}
	for _, addr := range imports {
		judged[addr] = true
	}
	imported := w.judgeImports(t, imports)
	duplicates := w.judgeDuplicates(t, judged)

	var others []result.OtherChange
	upstream := sync.OnceValue(func() *instanceSearch { return newInstanceSearch(w.Graph(), imports) })
	for _, rc := range w.Snapshot.ManagedChanges() {
		delta, current := w.Snapshot.DeltaOf(rc), rc.DeposedKey == ""
		if delta.Action == plan.NoChange || current && (judged[rc.Address] || duplicates[rc.Address]) {
			continue
		}
		if cause := upstream().from(rc.Address); current && len(cause) > 0 {
			t.Add(knockOnFinding(rc.Address, delta, cause))
			continue
		}
		others = append(others, result.OtherChange{Address: rc.Address, Action: string(delta.Action)})
		if !delta.Action.IsKnown() {
			t.Error(rc.Address, "the plan would "+verbFor(delta))
		}
	}
	return imported, others
}

func (w WholePlan) judgeImports(t *Tally, imports []string) (imported []Imported) {
	var objects map[string]tfstate.Object
	if w.Snapshot.State != nil {
		objects = w.Snapshot.State.Index()
	}
	causes := sync.OnceValue(func() *causeSearch { return newCauseSearch(w) })
	t.MarkJudged(result.StageImport)
	for _, addr := range imports {
		rc, delta := w.Snapshot.Changes[addr], w.Snapshot.Deltas[addr]
		if rc == nil || rc.Change.Importing == nil {
			t.Block(addr, "a failure elsewhere kept it out of the plan")
			continue
		}
		t.MarkJudged(result.StageImport, addr)
		target := Target{Address: addr, Method: ByID, ID: rc.Change.Importing.ID}
		if target.ID == "" {
			target.Method = ByIdentity
		}
		imported = append(imported, Imported{Target: target, Pending: true, Change: rc, Delta: delta, Object: objects[address.Key(addr)]})
		t.Set(result.Resource{Address: addr, Status: result.Passed, ImportMethod: target.Method})
		if delta.Action != plan.NoChange {
			t.Add(importFinding(addr, delta, causes()))
		}
	}
	return imported
}

func importFinding(addr string, delta plan.Delta, causes *causeSearch) result.Finding {
	f := ChangeFinding(delta, result.StageImport, addr)
	causes.addUnknowns(&f, delta)
	switch cause := strings.Join(f.Cause, ", "); {
	case cause == "":
	case delta.Reason == tfjson.ActionReasonReplaceByTriggers:
		f.Help = "Apply the change of " + cause + " first, and import afterwards."
	default:
		f.Help = "It takes a value that is not known until the change of " + cause + " is applied. Fix or apply that change first, and check again."
	}
	return f
}

// addUnknowns adds to a finding the arguments that are known only after apply, and where they come from.
func (s *causeSearch) addUnknowns(f *result.Finding, delta plan.Delta) {
	f.Cause = s.of(f.Resource, delta, isUnknown)
	for _, c := range delta.Changes {
		path := c.Path.String()
		if delta.Action == plan.Update && c.Unknown && !slices.Contains(f.Paths, path) && s.isConfigured(f.Resource, c) {
			f.Paths, f.Attributes = append(f.Paths, path), append(f.Attributes, Attribute(c))
		}
	}
}

func knockOnFinding(addr string, delta plan.Delta, cause []string) result.Finding {
	f := ChangeFinding(delta, result.StageImport, addr)
	f.Kind, f.Action, f.Cause = result.KindKnockOn, string(delta.Action), cause
	f.Summary = "it depends on an import, and the plan would " + verbFor(delta)
	if !delta.Action.Destroys() {
		f.Severity = result.Warning
	}
	return f
}

// ChangesOf lists all of a plan's changes.
func ChangesOf(snapshot *plan.Snapshot) []result.OtherChange {
	var changes []result.OtherChange
	for _, rc := range snapshot.ManagedChanges() {
		if action := snapshot.DeltaOf(rc).Action; action != plan.NoChange {
			changes = append(changes, result.OtherChange{Address: rc.Address, Action: string(action)})
		}
	}
	return changes
}

// SetOtherChanges puts changes in a result, the most harmful first.
func SetOtherChanges(scenario *result.Scenario, changes []result.OtherChange) {
	scenario.OtherChanges = slices.Clone(changes)
	slices.SortStableFunc(scenario.OtherChanges, func(a, b result.OtherChange) int {
		return plan.Action(b.Action).Harm() - plan.Action(a.Action).Harm()
	})
	addresses := lo.UniqMap(changes, func(c result.OtherChange, _ int) string { return c.Address })
	scenario.UnrelatedChanges = slices.Sorted(slices.Values(addresses))
}
