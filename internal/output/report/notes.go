package report

import (
	"slices"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// minSharingScenarios is how many scenarios must have a note before it is said only once.
const minSharingScenarios = 3

// withSharedNotesOnce gives a copy of a report in which a note that every verified
// scenario has is a note on the whole run. Twenty roots would otherwise say it twenty times.
func withSharedNotesOnce(r *result.Report) *result.Report {
	verified := slices.DeleteFunc(slices.Clone(r.Scenarios), func(s result.Scenario) bool {
		return s.Status != result.Passed && s.Status != result.Failed
	})
	if len(verified) < minSharingScenarios {
		return r
	}
	shared := slices.DeleteFunc(slices.Clone(verified[0].Notes), func(note string) bool {
		return slices.ContainsFunc(verified, func(s result.Scenario) bool { return !slices.Contains(s.Notes, note) })
	})
	shorter := *r
	shorter.Scenarios, shorter.Notes = slices.Clone(r.Scenarios), slices.Clone(r.Notes)
	for i, s := range shorter.Scenarios {
		shorter.Scenarios[i].Notes = lo.Without(s.Notes, shared...)
	}
	for _, note := range shared {
		shorter.Notes = append(shorter.Notes, "In every "+scenarioNoun(r)+" that was checked: "+note)
	}
	return &shorter
}
