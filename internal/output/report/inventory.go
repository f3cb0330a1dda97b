package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// inventoryTables show what adopt found. A format that has them shows no unmanaged finding by itself.
func (o Options) inventoryTables(s *result.Scenario) []table {
	if s.Inventory == nil {
		return nil
	}
	return []table{o.unmanagedTable(s), countsByType(s.Inventory), o.setAsideTable(s.Inventory), o.failureTable(s.Inventory)}
}

// withoutUnmanaged leaves out the findings that inventoryTables show.
func (v scenarioView) withoutUnmanaged() scenarioView {
	if v.Scenario.Inventory != nil {
		inTable := func(c findingView) bool { return c.Finding.Object != nil }
		v.Full, v.Brief = slices.DeleteFunc(slices.Clone(v.Full), inTable), slices.DeleteFunc(slices.Clone(v.Brief), inTable)
	}
	return v
}

// unmanagedTable is in the order of types. Unless verbose, it leaves out what the baseline has too.
func (o Options) unmanagedTable(s *result.Scenario) table {
	t := table{Title: "Unmanaged objects", Header: []string{"Change", "Address", "Import ID", "Provider"}}
	findings := slices.DeleteFunc(slices.Clone(s.Findings), func(f result.Finding) bool {
		return f.Object == nil || f.Change == result.Unchanged && !o.Verbose
	})
	slices.SortStableFunc(findings, func(a, b result.Finding) int { return cmp.Compare(a.Resource, b.Resource) })
	for _, f := range findings {
		t.add(string(f.Change), f.Resource, f.Object.ID, providerIfSeveral(s.Inventory, f.Object.Provider))
	}
	return t.withoutEmptyColumns()
}

func providerIfSeveral(inventory *result.Inventory, name string) string {
	if len(inventory.Providers) < 2 {
		return ""
	}
	return name
}

func countsByType(inventory *result.Inventory) table {
	t := table{Title: "Objects by type", Header: []string{"Resource type", "Unmanaged", "Managed", "Set aside"}}
	for _, row := range inventory.Types {
		t.add(row.Type, strconv.Itoa(row.Unmanaged), strconv.Itoa(row.Managed), strconv.Itoa(row.SetAside))
	}
	return t
}

// setAsideTable has a row for each reason or, when verbose, for each object.
func (o Options) setAsideTable(inventory *result.Inventory) table {
	if o.Verbose {
		t := table{Title: "Set aside", Header: []string{"Resource type", "Import ID", "Provider", "Reason"}}
		for _, object := range inventory.SetAside {
			t.add(object.Type, object.ID, providerIfSeveral(inventory, object.Provider), sentence(object.Reason))
		}
		return t.withoutEmptyColumns()
	}
	t := table{Title: "Set aside (--verbose names each object)", Header: []string{"Objects", "Reason"}}
	for _, group := range lo.PartitionBy(inventory.SetAside, func(object result.Object) string { return object.Reason }) {
		t.add(strconv.Itoa(len(group)), o.clip(sentence(group[0].Reason), shortLine))
	}
	return t
}

func (o Options) failureTable(inventory *result.Inventory) table {
	t := table{Title: "Listings that failed", Header: []string{"Provider", "Resource type", "Reason"}}
	for _, f := range inventory.Failures {
		t.add(f.Provider, cmp.Or(f.Type, "(all)"), o.clip(sentence(f.Reason), 2*shortLine))
	}
	return t
}

// inventoryFacts say how far an inventory reaches, and what was done with it.
func (o Options) inventoryFacts(s *result.Scenario) (facts []fact) {
	inventory := s.Inventory
	if inventory == nil {
		return nil
	}
	var listed, unrecognized, states []string
	for _, p := range inventory.Providers {
		listed = append(listed, fmt.Sprintf("%d of the %d resource types of %s", p.Listed, p.Types, p.Name)+
			inParentheses(ifAny(p.Partly, "more in part")))
		unrecognized = append(unrecognized, p.Unrecognized...)
	}
	facts = addFact(facts, "could be listed", wrapIfSet("", strings.Join(listed, ", "), ". Objects of the other types may exist."))
	facts = addFact(facts, "narrowed by", strings.Join(inventory.Filters, " "))
	facts = addFact(facts, "could not be looked for", o.gaps(inventory, false))
	facts = addFact(facts, "listed only in part", o.gaps(inventory, true))
	facts = addFact(facts, "of no known type", o.list(unrecognized))
	for _, state := range inventory.States {
		states = append(states, state.Root+inParentheses("workspace "+state.Workspace, count(state.Objects, "object")))
	}
	facts = addFact(facts, "states read", o.list(states))
	facts = addFact(facts, "wrote", strings.Join(inventory.Files, ", "))
	if slices.ContainsFunc(s.Findings, func(f result.Finding) bool { return f.Object != nil && f.Fails(result.Error) }) {
		facts = addFact(facts, "what to do", kindGuidance[result.KindUnmanaged].todo)
	}
	return facts
}

// gaps names every child type. It shortens the list of the others if there is a filter, as a glob can make it very long.
func (o Options) gaps(inventory *result.Inventory, partly bool) string {
	gaps := slices.DeleteFunc(slices.Clone(inventory.Gaps), func(g result.ListingGap) bool { return g.Partly != partly })
	var groups []string
	for _, group := range lo.PartitionBy(gaps, func(g result.ListingGap) string { return g.Parent }) {
		types := lo.Map(group, func(g result.ListingGap, _ int) string { return g.Type })
		if parent := group[0].Parent; parent != "" {
			groups = append(groups, strings.Join(types, ", ")+" (of "+parent+")")
		} else if len(inventory.Filters) == 0 {
			groups = append(groups, strings.Join(types, ", "))
		} else {
			groups = append(groups, o.list(types))
		}
	}
	return strings.Join(groups, "; ")
}

// inventoryLines is an inventory as plain text, for the formats that list each finding by itself.
func (v scenarioView) inventoryLines() (lines []string) {
	if len(v.Inventory) == 0 {
		return nil
	}
	for _, f := range (Options{}).inventoryFacts(v.Scenario) {
		lines = append(lines, f.String())
	}
	for _, t := range v.Inventory[1:] {
		if len(t.Rows) > 0 {
			lines = append(lines, t.Title+": "+strings.Join(t.Header, ", "))
		}
		for _, cells := range t.Rows {
			lines = append(lines, sentence(strings.Join(cells, ", ")))
		}
	}
	return lines
}

// adoptCounts gives, for example, "12 unmanaged, 3 managed, 5 set aside; no findings; 12 resources checked".
func adoptCounts(r *result.Report, t totals) string {
	var sum result.TypeCount
	failures, isListed, isDryRun := 0, false, false
	for _, s := range r.Scenarios {
		if inventory := s.Inventory; inventory != nil {
			failures, isListed, isDryRun = failures+len(inventory.Failures), true, inventory.DryRun
			for _, row := range inventory.Types {
				sum.Unmanaged, sum.Managed, sum.SetAside = sum.Unmanaged+row.Unmanaged, sum.Managed+row.Managed, sum.SetAside+row.SetAside
			}
		}
	}
	if !isListed {
		return runCounts(r, t)
	}
	found := fmt.Sprintf("found %d unmanaged, %d managed and %d set aside", sum.Unmanaged, sum.Managed, sum.SetAside)
	verdicts := ""
	if isDryRun && t.compared {
		verdicts = join(", ", strconv.Itoa(t.errors)+" new", ifAny(t.fixed, "fixed"), ifAny(t.unchanged, "unchanged"))
	} else if !isDryRun && (t.all > 0 || t.findings() != "") {
		verdicts = runCounts(r, t)
	}
	return join("; ", found, wrapIfSet("", countIfAny(failures, "listing"), " failed"), verdicts)
}
