package report

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// scenarioNoun is what the command calls the folders that it works on.
func scenarioNoun(r *result.Report) string {
	if styleOf(r).onRoots {
		return "root"
	}
	return "scenario"
}

// scenarioTable has a row for each view, in their order.
func scenarioTable(r *result.Report, views []scenarioView) table {
	t := table{Header: []string{capitalized(scenarioNoun(r)), "Status", "Checked", "Findings", "Other changes", "Reason"}}
	for _, v := range views {
		s, reason := v.Scenario, ""
		if len(v.Reason) > 0 {
			reason = Options{}.clip(v.Reason[0].Text, textWidth)
		}
		t.add(v.RunName, v.Status, strconv.Itoa(totalsOf(*s).verified), countKinds(r, s.Findings), countActions(otherChanges(*s)), reason)
	}
	return t.withoutEmptyColumns()
}

// countKinds gives, for example, "1 replace, 2 drift (write), 3 warnings", the worst first.
func countKinds(r *result.Report, findings []result.Finding) string {
	var named, rest []result.Finding
	for _, f := range orderFindings(r, findings) {
		if shownInFull(r, &f) {
			named = append(named, f)
		} else {
			rest = append(rest, f)
		}
	}
	kinds := countBy(named, func(f result.Finding) string {
		if f.Action == "delete" || f.Action == "replace" {
			return string(f.Kind) + inParentheses(actionName(f.Action))
		}
		return string(f.Kind) + inParentheses(effectName(f))
	})
	return join(", ", kinds, totalsOf(result.Scenario{Findings: rest}).findings())
}

// resourceType is empty for an output, and for a finding on no resource.
func resourceType(addr string) string {
	_, resource := address.Split(addr)
	if name, _, _ := strings.Cut(resource, "."); name != "output" {
		return name
	}
	return ""
}

// typeTable sums up all scenarios by resource type, the types that fail most first.
func typeTable(r *result.Report) table {
	byType := map[string]*result.Scenario{}
	of := func(addr string) *result.Scenario {
		name := resourceType(addr)
		if byType[name] == nil {
			byType[name] = &result.Scenario{Name: name}
		}
		return byType[name]
	}
	for _, s := range r.Scenarios {
		for _, resource := range s.Resources {
			group := of(resource.Address)
			group.Resources = append(group.Resources, resource)
		}
		for _, f := range s.Findings {
			group := of(f.Resource)
			group.Findings = append(group.Findings, f)
		}
	}
	delete(byType, "")
	totalsByType := map[string]totals{}
	for name, group := range byType {
		totalsByType[name] = totalsOf(*group)
	}
	names := slices.SortedFunc(maps.Keys(byType), func(a, b string) int {
		return cmp.Or(cmp.Compare(totalsByType[b].errors, totalsByType[a].errors), cmp.Compare(a, b))
	})
	t := table{Header: []string{"Resource type", "Passed", "Failed", "Not checked", "Findings"}}
	for _, name := range names {
		n := totalsByType[name]
		t.add(name, strconv.Itoa(n.resources[result.Passed]), strconv.Itoa(n.resources[result.Failed]), strconv.Itoa(n.all-n.verified),
			countKinds(r, byType[name].Findings))
	}
	return t
}
