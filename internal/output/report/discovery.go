package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// outcomeOrder puts first the outcomes that leave the user something to do.
var outcomeOrder = []result.DiscoveryOutcome{result.Ambiguous, result.NotSearchable, result.Found, result.Absent}

func outcomeName(d result.Discovery) string { return strings.ReplaceAll(string(d.Outcome), "-", " ") }

// undecided reports whether a search ended with neither an object nor proof that there is none.
func undecided(d result.Discovery) bool {
	return d.Outcome != result.Found && d.Outcome != result.Absent
}

func discoveries(scenarios ...result.Scenario) []result.Discovery {
	var all []result.Discovery
	for _, s := range scenarios {
		all = append(all, s.Discovered...)
	}
	slices.SortStableFunc(all, func(a, b result.Discovery) int {
		return cmp.Compare(slices.Index(outcomeOrder, a.Outcome), slices.Index(outcomeOrder, b.Outcome))
	})
	return all
}

// discoveryTable has a row for each resource, and one for each object that fits an
// ambiguous one. Only found and absent resources are ever left out.
func (o Options) discoveryTable(s *result.Scenario) table {
	all := discoveries(*s)
	t := table{
		Title:  wrapIfSet("Search for existing objects: ", sentence(countBy(all, outcomeName)), ""),
		Header: []string{"Resource", "Outcome", "Import ID or reason"},
	}
	for i, d := range all {
		if !o.Verbose && !undecided(d) && i >= shortBlock && i < len(all)-1 {
			t.add("…", "", count(len(all)-i, "more resource")+verboseHint)
			break
		}
		fits := wrapIfSet("", countIfAny(len(d.Candidates), "object"), " fit")
		t.add(d.Address, outcomeName(d), o.clip(sentence(cmp.Or(join(": ", d.ID, d.Reason), fits)), shortMessage))
		for n, c := range d.Candidates {
			if !o.Verbose && n == shortList && n < len(d.Candidates)-1 {
				t.add("", "", count(len(d.Candidates)-n, "more candidate")+verboseHint)
				break
			}
			t.add("", "candidate", c.ID+o.clip(differences(c), shortLine))
		}
	}
	return t
}

// differences gives, for example, ` (tags["Team"] = blue)`.
func differences(c result.Candidate) string {
	var values []string
	for _, path := range slices.Sorted(maps.Keys(c.Differences)) {
		values = append(values, path+" = "+c.Differences[path])
	}
	return inParentheses(values...)
}

// discoveryLines is a scenario's search or inventory as plain text, for the formats that embed it.
func (v scenarioView) discoveryLines() []string {
	if len(v.Discovery.Rows) == 0 {
		return v.inventoryLines()
	}
	lines := []string{v.Discovery.Title}
	for _, cells := range v.Discovery.Rows {
		lines = append(lines, sentence(join(": ", cells...)))
	}
	return lines
}
