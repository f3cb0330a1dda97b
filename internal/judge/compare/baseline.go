package compare

import (
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/base/list"
	"github.com/tfroundtrip/tfroundtrip/result"
)

const (
	erroredNote  = "This scenario errored in the baseline, so a finding that is marked new may be older."
	notRunPrefix = "In the baseline but not in this run, so not compared: "
)

// Baseline marks the findings of r against those of an earlier report, and
// updates r's statuses. Scenarios are paired by path or name, and by engine, whatever the
// engine's version. Nothing is fixed that this run did not judge.
func Baseline(r, baseline *result.Report) {
	if r.Upgrade == nil && r.Bisect == nil && r.Against == "" {
		clearComparison(r)
	}
	r.Settle()
	for i := range r.Scenarios {
		s := &r.Scenarios[i]
		var old []result.Finding
		if before := findInBaseline(s, baseline); before != nil {
			old = before.Findings
			if r.Command == result.CommandAudit && r.Upgrade == nil {
				addLosses(s, CoverageOf(r, s.Name), CoverageOf(baseline, s.Name))
			}
			if before.Status == result.Errored && len(s.Findings) > 0 {
				s.Notes = append(s.Notes, erroredNote)
			}
		}
		s.Findings = Findings(old, s.Findings, wouldShow(s, r))
		for j, f := range s.Findings {
			// A change that breaks an import can also add its path to ImportStateVerifyIgnore.
			if r.Command == result.CommandAudit && f.Change == result.New {
				s.Findings[j].Expected = ""
			}
		}
	}
	var notRun []string
	for _, old := range baseline.Scenarios {
		if !slices.ContainsFunc(r.Scenarios, func(s result.Scenario) bool { return sameFolder(&s, &old) }) {
			notRun = append(notRun, old.Name)
		}
	}
	// A shard leaves most of the baseline to the other shards.
	if len(notRun) > 0 && r.Shard == nil {
		r.Notes = append(r.Notes, notRunNote(notRun))
	}
	r.Settle()
}

// clearComparison undoes an earlier Baseline, as what was unchanged against that
// baseline may be new against this one.
func clearComparison(r *result.Report) {
	for i := range r.Scenarios {
		s := &r.Scenarios[i]
		s.Findings = slices.DeleteFunc(slices.Clone(s.Findings), func(f result.Finding) bool {
			return isFixed(f) && f.Kind != result.KindStaleRule
		})
		for j := range s.Findings {
			s.Findings[j].Change = ""
		}
		s.Notes = slices.DeleteFunc(slices.Clone(s.Notes), func(note string) bool { return note == erroredNote })
	}
	r.Notes = slices.DeleteFunc(slices.Clone(r.Notes), func(note string) bool { return strings.HasPrefix(note, notRunPrefix) })
}

// findInBaseline picks the baseline's run of a scenario. It prefers the same engine
// version, as a report can hold several versions of one engine.
func findInBaseline(s *result.Scenario, baseline *result.Report) *result.Scenario {
	var found *result.Scenario
	for i := range baseline.Scenarios {
		switch old := &baseline.Scenarios[i]; {
		case !sameFolder(s, old):
		case old.Engine == s.Engine:
			return old
		case found == nil && engineKind(old.Engine) == engineKind(s.Engine):
			found = old
		}
	}
	return found
}

// sameFolder goes by path where both have one, since a root's name depends on how it
// was found, and two roots can have the same name.
func sameFolder(a, b *result.Scenario) bool {
	if a.Path != "" && b.Path != "" {
		return a.Path == b.Path
	}
	return a.Name == b.Name
}

func engineKind(engine string) string {
	kind, _, _ := strings.Cut(engine, "@")
	return kind
}

// wouldShow returns a test of whether this run of s would have shown a finding.
func wouldShow(s *result.Scenario, r *result.Report) func(result.Finding) bool {
	judged := func(status result.Status) bool { return status == result.Passed || status == result.Failed }
	statuses := map[string]result.Status{}
	for _, resource := range s.Resources {
		statuses[resource.Address] = resource.Status
	}
	return func(f result.Finding) bool {
		if !judged(s.Status) || f.Stage == result.StageUpgrade && r.Upgrade == nil {
			return false
		}
		if f.Object != nil {
			// A filter may have left the object out.
			return s.Inventory != nil && s.Inventory.DryRun && len(s.Inventory.Filters) == 0
		}
		if _, listed := statuses[f.Resource]; f.Stage == result.StagePlan && !listed {
			// An object that is no longer in the plan has been destroyed, or was never created.
			return r.NoChanges
		}
		if m := s.Mutations; f.Mutation != nil && (m == nil || m.Tried < m.Total) {
			return false
		}
		if status, listed := statuses[f.Resource]; listed {
			return judged(status)
		}
		// These findings name no instance. For any other, the resource is gone, so it was not judged.
		return f.Resource == "" || f.Action == "output" || f.Kind == result.KindStaleRule || f.Kind == result.KindSchemaChange
	}
}

func notRunNote(names []string) string {
	const most = 5
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	return notRunPrefix + strings.Join(list.Abridge(names, most), ", ") + "."
}
