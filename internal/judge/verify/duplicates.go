package verify

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/overlap"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// judgeDuplicates reports the other resources that manage or change the judged imports' objects.
// It returns the addresses whose changes those findings describe in full.
func (w WholePlan) judgeDuplicates(t *Tally, judged map[string]bool) map[string]bool {
	reported := map[string]bool{}
	if len(judged) == 0 {
		return reported
	}
	drifts := map[string]int{}
	for i, f := range t.Findings {
		if f.Kind == result.KindDrift && f.Stage == result.StageImport {
			drifts[f.Resource] = i
		}
	}
	root := overlap.NewRoot(w.Snapshot, w.Graph)
	for _, o := range root.Imports() {
		if !judged[o.Address] {
			continue
		}
		found := slices.DeleteFunc(root.Find(o), func(found overlap.Overlap) bool {
			// This is how an object is handed over from one type to another.
			return !found.Harms && found.Other.Forgets() && found.Other.Type() != o.Type()
		})
		t.Findings = append(t.Findings, duplicateFindings(o.Address, found, "")...)
		for _, same := range found {
			other := same.Other
			if same.Relation != overlap.Same || same.Doubt != "" {
				continue
			}
			reported[other.Address] = reported[other.Address] || !other.Deposed && (same.Harms || other.Forgets())
			if same.Harms && other.Delta.Action == plan.Update && !judged[other.Address] && !o.Delta.Action.Destroys() {
				addUpdateElsewhere(t, drifts, o.Address, other)
			}
		}
	}
	return reported
}

// addUpdateElsewhere reports an update at another address, which changes the imported object just as well.
// drifts has the position of each import's drift among the findings.
func addUpdateElsewhere(t *Tally, drifts map[string]int, addr string, other *overlap.Object) {
	f := ChangeFinding(other.Delta, result.StageImport, addr)
	f.Cause, f.Summary = []string{other.Address}, "the plan would update the same object at "+other.Address
	f.Help = "Keep one of the two resources."
	i, drifted := drifts[addr]
	if !drifted {
		drifts[addr] = len(t.Findings)
		t.Add(f)
		return
	}
	own := &t.Findings[i]
	own.Paths, own.Attributes = append(own.Paths, f.Paths...), append(own.Attributes, f.Attributes...)
	own.Detail = strings.TrimSpace(own.Detail + "\nAlso, " + f.Summary + ".")
}

// duplicateFindings gives one finding for the overlaps that are shown, and one for those in doubt.
// otherRoot is the name of the root that has the other resources, if the import's own does not.
func duplicateFindings(addr string, overlaps []overlap.Overlap, otherRoot string) (findings []result.Finding) {
	for _, inDoubt := range []bool{false, true} {
		group := lo.Filter(overlaps, func(o overlap.Overlap, _ int) bool { return (o.Doubt != "") == inDoubt })
		if len(group) == 0 {
			continue
		}
		worst := slices.MaxFunc(group, func(a, b overlap.Overlap) int {
			return cmp.Compare(harmOf(a, otherRoot), harmOf(b, otherRoot))
		})
		f := result.Finding{
			Kind: result.KindDuplicate, Severity: result.Warning, Stage: result.StageImport, Resource: addr,
			Action: string(worst.Other.Delta.Action), Summary: overlapSummary(worst), Detail: worst.Doubt,
		}
		f.Cause = slices.Compact(lo.Map(group, func(o overlap.Overlap, _ int) string { return o.Other.Address }))
		if inDoubt {
			// An expect block must name these, so that it accepts no other doubt later.
			f.Paths = slices.Clone(f.Cause)
		}
		if isError(worst, otherRoot) {
			f.Severity = result.Error
		}
		f.Help = overlapHelp(&f, worst, otherRoot)
		if otherRoot != "" {
			f.Summary = "in the root " + otherRoot + ", " + f.Summary
		}
		findings = append(findings, f)
	}
	return findings
}

// isError is false for an update of the same object in the import's own root, which is reported as a drift.
func isError(o overlap.Overlap, otherRoot string) bool {
	drift := o.Relation == overlap.Same && o.Doubt == "" && o.Other.Delta.Action == plan.Update &&
		(otherRoot == "" || o.Other.Imported)
	return o.Harms && !drift
}

func harmOf(o overlap.Overlap, otherRoot string) int {
	switch {
	case isError(o, otherRoot):
		return plan.Delete.Harm() + o.Other.Delta.Action.Harm()
	case o.Other.Forgets():
		return plan.Forget.Harm()
	}
	return o.Other.Delta.Action.Harm()
}

func overlapSummary(o overlap.Overlap) string {
	other, arguments := o.Other.Address, strings.Join(o.Arguments, ", ")
	if o.Other.Deposed {
		other = "a deposed object of " + other
	}
	action := strings.Replace(verbFor(o.Other.Delta), " it", " "+other, 1)
	if !o.Other.Delta.Action.IsKnown() {
		action += " on " + other
	}
	switch {
	case o.Doubt != "":
		return "the plan would " + action + ", and does not show that this leaves the imported object alone"
	case o.Relation == overlap.Holder:
		return "the plan would " + action + ", whose " + arguments + " would then remove or overwrite the imported object"
	case o.Relation == overlap.Parent:
		return "the plan would " + action + ", and the imported object goes with it"
	case o.Relation == overlap.Part:
		return "the plan would " + action + ", which changes the " + arguments + " of the imported object"
	}
	summary := "the same object is at " + o.Other.Address
	if o.Other.Imported {
		summary = "the same object is imported at " + o.Other.Address + " too"
	}
	if o.Other.Delta.Action != plan.NoChange {
		summary += ", where the plan would " + verbFor(o.Other.Delta)
	}
	return summary
}
