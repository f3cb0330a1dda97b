package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/output/report/inert"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// scenarioView is what every format says about a scenario. Its own strings are
// escaped by package inert.
type scenarioView struct {
	Scenario *result.Scenario
	// Name is the scenario's name or, when another has that name too, its path.
	Name string
	// RunName adds the engine to Name, when the scenario ran on several.
	RunName string
	// Status is the verdict in a word.
	Status string
	Tone   tone
	// Context names the engine, the providers and the time taken.
	Context string
	// Reason says why the scenario errored or was skipped.
	Reason []row
	// Full are the findings to show whole, and Brief those that get a line each.
	Full, Brief []findingView
	// Unverified has an entry for each reason why resources got no verdict.
	Unverified []unverified
	// Remarks count the remaining warnings, and hold the notes.
	Remarks []fact
	// OtherChanges is the heading of Actions, the changes that no import causes.
	OtherChanges string
	Actions      []actionGroup
	Discovery    table
	// Inventory has the tables of adopt.
	Inventory []table

	harm harm
}

// unverified is a set of resources that got no verdict, for one reason.
type unverified struct {
	Status    string
	Tone      tone
	Addresses string
	Reason    []row
}

// scenarioViews keeps the order of the report.
func (o Options) scenarioViews(r *result.Report) []scenarioView {
	runs := lo.CountValuesBy(r.Scenarios, folderKey)
	folders := lo.CountValuesBy(lo.UniqBy(r.Scenarios, folderKey), func(s result.Scenario) string { return s.Name })
	views := make([]scenarioView, len(r.Scenarios))
	for i := range r.Scenarios {
		s := &r.Scenarios[i]
		v := o.scenarioView(r, s)
		v.Name = inert.Line(s.Name)
		if folders[s.Name] > 1 {
			v.Name = inert.Line(cmp.Or(s.Path, s.Name))
		}
		v.RunName = v.Name
		if runs[folderKey(*s)] > 1 {
			v.RunName = inert.Line(v.Name + inParentheses(s.Engine))
		}
		views[i] = v
	}
	return views
}

// folderKey is the same for the runs of one scenario on several engines.
func folderKey(s result.Scenario) string { return s.Name + "\x00" + s.Path }

// worstFirst is the order for a page that is read from the top.
func worstFirst(views []scenarioView) []scenarioView {
	return slices.SortedStableFunc(slices.Values(views), compareWorst)
}

// worstLast is the order for a terminal, which leaves the end in sight.
func worstLast(views []scenarioView) []scenarioView {
	return slices.SortedStableFunc(slices.Values(views), func(a, b scenarioView) int { return compareWorst(b, a) })
}

// alwaysInFull reports whether a finding is shown in full even as a warning,
// because it tells of a change or a risk that the user may not know of.
func alwaysInFull(f *result.Finding) bool {
	changesObject := f.Stage == result.StagePlan && f.Origin != "" && f.Action != "output" && f.Effect == nil
	return (f.Kind == result.KindKnockOn || f.Kind == result.KindDuplicate || changesObject) && f.Fails(result.Warning)
}

func shownInFull(r *result.Report, f *result.Finding) bool { return r.Fails(f) || alwaysInFull(f) }

// onlyCounted is true of the warnings that are common on resources that import well.
func onlyCounted(f *result.Finding) bool {
	return f.Severity == result.Warning && f.Change != result.New && f.Expected == "" && f.Effect == nil && f.Kind != result.KindSkippedImport
}

func (o Options) scenarioView(r *result.Report, s *result.Scenario) scenarioView {
	v := scenarioView{
		Scenario:   s,
		Status:     inert.Line(string(s.Status)),
		Tone:       statusTone(s.Status),
		Context:    inert.Line(join(", ", s.Engine, providers(s), elapsed(s.DurationMS))),
		Reason:     o.message(s.Reason),
		Unverified: o.unverified(s),
		Discovery:  o.discoveryTable(s),
		Inventory:  o.inventoryTables(s),
		harm:       worstHarm(s),
	}
	changes := otherChanges(*s)
	v.OtherChanges, v.Actions = otherChangesHeading(r, s, changes), o.actionGroups(changes)
	if word := styleOf(r).statusWords[s.Status]; word != "" {
		v.Status = word
		if s.Status == result.Skipped {
			// The word says it all.
			v.Tone, v.Reason = plain, nil
		}
	}
	var full, brief, counted []result.Finding
	for _, f := range orderFindings(r, s.Findings) {
		switch {
		case isGrouped(r, &f):
		case o.Verbose || shownInFull(r, &f):
			full = append(full, f)
		case onlyCounted(&f):
			counted = append(counted, f)
		default:
			brief = append(brief, f)
		}
	}
	v.Full, v.Brief = o.findingViews(full), o.findingViews(brief)
	warnings := countBy(counted, func(f result.Finding) string { return join(" ", string(f.Change), string(f.Kind)) })
	v.Remarks = addFact(v.Remarks, "warnings", wrapIfSet("", warnings, verboseHint))
	if s.Flaky {
		v.Remarks = addFact(v.Remarks, "flaky", "the result varied over "+count(max(s.Attempts, 2), "attempt"))
	} else if s.Attempts > 1 {
		v.Remarks = addFact(v.Remarks, "retried", count(s.Attempts, "attempt"))
	}
	v.Remarks = append(v.Remarks, o.inventoryFacts(s)...)
	for _, note := range s.Notes {
		v.Remarks = addFact(v.Remarks, "note", note)
	}
	return v
}

func statusTone(status result.Status) tone {
	switch status {
	case result.Passed:
		return good
	case result.Skipped:
		return caution
	default:
		return bad
	}
}

func providers(s *result.Scenario) string {
	var names []string
	upgraded := false
	for _, source := range slices.Sorted(maps.Keys(s.Providers)) {
		version := s.Providers[source]
		if u := s.Upgrade; u != nil && (source == u.Provider || strings.HasSuffix(source, "/"+u.Provider)) {
			version, upgraded = u.From+" to "+u.To, true
		}
		names = append(names, join(" ", source, version))
	}
	if u := s.Upgrade; u != nil && !upgraded {
		names = append(names, u.Provider+" "+u.From+" to "+u.To)
	}
	return strings.Join(names, ", ")
}

func hasVerdict(r result.Resource) bool {
	return r.Status == result.Passed || r.Status == result.Failed
}

// unverified leaves out the resources whose reason is in the table of the search.
func (o Options) unverified(s *result.Scenario) []unverified {
	inTable := map[string]bool{}
	for _, d := range s.Discovered {
		inTable[d.Address] = d.Outcome != result.Found
	}
	resources := slices.DeleteFunc(slices.Clone(s.Resources), func(r result.Resource) bool { return hasVerdict(r) || inTable[r.Address] })
	slices.SortStableFunc(resources, func(a, b result.Resource) int { return cmp.Compare(a.Status, b.Status) })
	var entries []unverified
	for _, group := range lo.PartitionBy(resources, func(r result.Resource) string {
		if o.Verbose || r.Address == "" {
			return string(r.Status) + r.Reason
		}
		// Reasons that differ only in naming their own instance are one reason.
		return string(r.Status) + strings.ReplaceAll(r.Reason, r.Address, address.AnyInstance(r.Address))
	}) {
		var addresses []string
		for _, r := range group {
			addresses = append(addresses, r.Address)
		}
		entries = append(entries, unverified{
			Status:    inert.Line(string(group[0].Status)),
			Tone:      statusTone(group[0].Status),
			Addresses: inert.Line(o.list(addresses)),
			Reason:    o.message(group[0].Reason),
		})
	}
	return entries
}
