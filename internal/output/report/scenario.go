package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/output/report/inert"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// scenarioView is what every format says about a scenario. Its own strings are
// escaped by package inert.
type scenarioView struct {
	Scenario *result.Scenario
	Name     string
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
}

// unverified is a set of resources that got no verdict, for one reason.
type unverified struct {
	Status    string
	Tone      tone
	Addresses string
	Reason    []row
}

// worstLast puts the worst scenarios last, where a terminal leaves them in sight.
func (o Options) worstLast(r *result.Report) []scenarioView {
	views := make([]scenarioView, len(r.Scenarios))
	for i := range r.Scenarios {
		views[i] = o.scenarioView(r, &r.Scenarios[i])
	}
	slices.SortStableFunc(views, func(a, b scenarioView) int { return cmp.Compare(a.statusRank(), b.statusRank()) })
	return views
}

// worstFirst puts the worst scenarios first, for a page that is read from the top.
func (o Options) worstFirst(r *result.Report) []scenarioView {
	views := o.worstLast(r)
	slices.SortStableFunc(views, func(a, b scenarioView) int { return cmp.Compare(b.statusRank(), a.statusRank()) })
	return views
}

func (v scenarioView) statusRank() int {
	return slices.Index([]result.Status{result.Passed, result.Skipped, result.Failed, result.Errored}, v.Scenario.Status)
}

func (o Options) scenarioView(r *result.Report, s *result.Scenario) scenarioView {
	v := scenarioView{
		Scenario:   s,
		Name:       inert.Line(s.Name),
		Status:     inert.Line(string(s.Status)),
		Tone:       statusTone(s.Status),
		Context:    inert.Line(join(", ", s.Engine, providers(s), elapsed(s.DurationMS))),
		Reason:     o.message(s.Reason),
		Unverified: o.unverified(s.Resources),
	}
	// triage and cleanup verify nothing, so "passed" and "failed" would mislead.
	switch {
	case r.Command == "triage" && s.Status == result.Skipped:
		v.Status, v.Tone, v.Reason = "no crash", plain, nil
	case r.Command == "triage" && s.Status == result.Failed:
		v.Status = "crashed"
	case r.Command == "cleanup" && s.Status == result.Passed:
		v.Status = "destroyed"
	}
	var full, brief, counted []result.Finding
	for _, f := range failingFirst(s.Findings, r.FailOn) {
		switch {
		case o.Verbose || f.Fails(r.FailOn):
			full = append(full, f)
		case f.Severity != result.Warning || f.Change == result.New || f.Expected != "":
			brief = append(brief, f)
		default:
			counted = append(counted, f)
		}
	}
	v.Full, v.Brief = o.findingViews(full), o.findingViews(brief)
	warnings := countBy(counted, func(f result.Finding) string { return join(" ", string(f.Change), string(f.Kind)) })
	v.Remarks = addFact(v.Remarks, "warnings", around("", warnings, verboseHint))
	if s.Flaky {
		v.Remarks = addFact(v.Remarks, "flaky", "the result varied over "+count(max(s.Attempts, 2), "attempt"))
	} else if s.Attempts > 1 {
		v.Remarks = addFact(v.Remarks, "retried", count(s.Attempts, "attempt"))
	}
	if n := len(s.UnrelatedChanges); n > 0 {
		v.Remarks = addFact(v.Remarks, "unrelated", fmt.Sprintf("%s, not judged: %s", count(n, "other planned change"), o.list(s.UnrelatedChanges)))
	}
	for _, note := range s.Notes {
		v.Remarks = addFact(v.Remarks, "note", note)
	}
	return v
}

// failingFirst orders findings as failing, new, fixed, and the rest.
func failingFirst(findings []result.Finding, failOn result.Severity) []result.Finding {
	rank := func(f result.Finding) int {
		return slices.Index([]bool{f.Fails(failOn), f.Change == result.New && f.Expected == "", f.Change == result.Fixed, true}, true)
	}
	return slices.SortedStableFunc(slices.Values(findings), func(a, b result.Finding) int { return cmp.Compare(rank(a), rank(b)) })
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

func (o Options) unverified(resources []result.Resource) []unverified {
	resources = slices.DeleteFunc(slices.Clone(resources), hasVerdict)
	slices.SortStableFunc(resources, func(a, b result.Resource) int { return cmp.Compare(a.Status, b.Status) })
	var entries []unverified
	for _, group := range groupBy(resources, func(r result.Resource) string {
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
