package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/output/report/inert"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// summary is the verdict on a whole run. Its strings are escaped by package inert.
type summary struct {
	// Verdict is a word or two, such as "Failed".
	Verdict string
	Tone    tone
	// Counts is the rest of the one-line summary.
	Counts string
	// Answer replies to the question that an upgrade or a bisect asks.
	Answer string
}

func (s summary) String() string { return s.Verdict + ": " + s.Counts }

// totals counts what a report holds. A finding is in exactly one of errors,
// warnings, expected, fixed and unchanged.
type totals struct {
	scenarios, resources                         map[result.Status]int
	errors, warnings, expected, fixed, unchanged int
	all, verified, leftovers, flaky, crashes     int
	compared                                     bool
}

func totalsOf(scenarios ...result.Scenario) totals {
	t := totals{scenarios: map[result.Status]int{}, resources: map[result.Status]int{}}
	for _, s := range scenarios {
		t.scenarios[s.Status]++
		t.all += len(s.Resources)
		t.leftovers += len(s.Leftovers)
		if s.Flaky {
			t.flaky++
		}
		for _, r := range s.Resources {
			t.resources[r.Status]++
		}
		for _, f := range s.Findings {
			t.compared = t.compared || f.Change != ""
			if f.Kind == result.KindCrash {
				t.crashes++
			}
			switch {
			case f.Change == result.Fixed:
				t.fixed++
			case f.Expected != "":
				t.expected++
			case f.Change == result.Unchanged:
				t.unchanged++
			case f.Severity == result.Warning:
				t.warnings++
			default:
				t.errors++
			}
		}
	}
	t.verified = t.resources[result.Passed] + t.resources[result.Failed]
	return t
}

// findings gives, for example, "1 new error, 2 fixed".
func (t totals) findings() string {
	age := ""
	if t.compared {
		age = "new "
	}
	return join(", ", countIfAny(t.errors, age+"error"), countIfAny(t.warnings, age+"warning"),
		ifAny(t.fixed, "fixed"), ifAny(t.unchanged, "unchanged"), ifAny(t.expected, "expected"))
}

func summarize(r *result.Report) summary {
	t := totalsOf(r.Scenarios...)
	s := summary{Verdict: "Not verified", Tone: bad}
	switch code := r.ExitCode(); {
	case r.Interrupted:
		s.Verdict = "Interrupted"
	case t.leftovers > 0:
		s.Verdict = "Left behind"
	case code == result.ExitUnverified && !r.Verifies():
		s.Verdict = "Incomplete"
	case code == result.ExitUnverified:
	case r.Bisect != nil:
		s.Verdict, s.Tone = "Found", good
	case code == result.ExitFindings && !r.Verifies():
		s.Verdict = "Found"
	case code == result.ExitFindings:
		s.Verdict = "Failed"
	case t.scenarios[result.Passed] == 0 || !r.Verifies():
		s.Verdict, s.Tone = "Done", plain
	default:
		s.Verdict, s.Tone = "Passed", good
	}
	counts := runCounts(r, t)
	switch {
	case r.Bisect != nil:
		s.Answer, counts = bisectAnswer(r), bisectCounts(r)
	case styleOf(r).counts != nil:
		counts = styleOf(r).counts(r, t)
	}
	if r.Upgrade != nil && r.Bisect == nil {
		s.Answer = upgradeAnswer(r, t)
	}
	shard := ""
	if r.Shard != nil {
		shard = fmt.Sprintf("shard %d/%d", r.Shard.Index, r.Shard.Count)
	}
	s.Counts = inert.Line(join("; ", counts, shard, elapsed(r.DurationMS)) + ".")
	s.Answer = inert.Line(s.Answer)
	return s
}

func runCounts(r *result.Report, t totals) string {
	noun := scenarioNoun(r)
	switch {
	case r.AllowEmpty && !r.NoChanges && r.ExitCode() == result.ExitClean && t.all == 0 && t.findings() == "":
		return join("; ", "nothing to import", otherChangeCounts(r), countIfAny(len(r.Scenarios), noun))
	case len(r.Scenarios) == 0:
		return "no " + noun + " ran"
	}
	findings := t.findings()
	if r.ExitCode() == result.ExitClean && t.errors == 0 {
		switch {
		case findings == "":
			findings = "no findings"
		case t.compared && t.warnings == 0:
			findings = "nothing new, " + findings
		}
	}
	resources := count(t.all, "resource") + " checked"
	if t.verified < t.all {
		resources = fmt.Sprintf("%d of %s", t.verified, resources) + inParentheses(erroredAndSkipped(t.resources))
	}
	scenarios := ""
	if len(r.Scenarios) > 1 || t.verified == 0 || t.flaky > 0 {
		scenarios = count(len(r.Scenarios), noun) + inParentheses(ifAny(t.scenarios[result.Failed], "failed"), erroredAndSkipped(t.scenarios), ifAny(t.flaky, "flaky"))
	}
	return join("; ", leftoverCount(t), findings, effectCounts(r), otherChangeCounts(r),
		wrapIfSet("search: ", countBy(discoveries(r.Scenarios...), outcomeName), ""), resources, scenarios)
}

// effectCounts gives, for example, "rehearsed: 2 write, 3 state-only".
func effectCounts(r *result.Report) string {
	var rehearsed []result.Finding
	for _, s := range r.Scenarios {
		for _, f := range s.Findings {
			if f.Effect != nil && f.Change != result.Fixed {
				rehearsed = append(rehearsed, f)
			}
		}
	}
	slices.SortStableFunc(rehearsed, func(a, b result.Finding) int { return cmp.Compare(findingHarm(&a), findingHarm(&b)) })
	return wrapIfSet("rehearsed: ", countBy(rehearsed, effectName), "")
}

// otherChangeCounts gives, for example, "other changes: 1 to destroy, 2 to update".
func otherChangeCounts(r *result.Report) string {
	return wrapIfSet("other changes: ", countActions(otherChanges(r.Scenarios...)), "")
}

func inParentheses(parts ...string) string { return wrapIfSet(" (", join(", ", parts...), ")") }

func erroredAndSkipped(counts map[result.Status]int) string {
	return join(", ", ifAny(counts[result.Errored], "errored"), ifAny(counts[result.Skipped], "skipped"))
}

func leftoverCount(t totals) string {
	return wrapIfSet("", countIfAny(t.leftovers, "object"), " may still exist")
}

func triageCounts(_ *result.Report, t totals) string {
	found := "no crash found"
	if t.crashes == 1 {
		found = "1 crash"
	} else if t.crashes > 1 {
		found = fmt.Sprintf("%d different crashes", t.crashes)
	}
	return join(", ", found, countIfAny(max(0, t.errors+t.warnings-t.crashes), "other finding"),
		wrapIfSet("", countIfAny(t.scenarios[result.Errored], "log"), " not read"))
}

func mutateCounts(r *result.Report, t totals) string {
	var sum result.MutationSearch
	for _, s := range r.Scenarios {
		if m := s.Mutations; m != nil {
			sum.Total, sum.Tried, sum.Inconclusive = sum.Total+m.Total, sum.Tried+m.Tried, sum.Inconclusive+m.Inconclusive
		}
	}
	tried := fmt.Sprintf("tried %d of %s", sum.Tried, count(sum.Total, "mutation")) + inParentheses(ifAny(sum.Inconclusive, "inconclusive"))
	if sum.Tried < sum.Total {
		tried += ", so the search was cut short"
	}
	return join("; ", cmp.Or(t.findings(), "no crash found"), tried, count(len(r.Scenarios), "recording")+inParentheses(erroredAndSkipped(t.scenarios)))
}

func cleanupCounts(r *result.Report, t totals) string {
	if len(r.Scenarios) == 0 {
		return "nothing was destroyed"
	}
	return join("; ", leftoverCount(t), wrapIfSet("", countIfAny(t.verified, "object"), " destroyed"),
		count(len(r.Scenarios), "earlier run")+inParentheses(erroredAndSkipped(t.scenarios)))
}

// upgradeAnswer names the versions that ran where all scenarios agree on them,
// since what was asked for may be "latest" or a path.
func upgradeAnswer(r *result.Report, t totals) string {
	var ran []result.Upgrade
	for _, s := range r.Scenarios {
		if s.Upgrade != nil {
			ran = append(ran, *s.Upgrade)
		}
	}
	u := *r.Upgrade
	if ran = slices.Compact(ran); len(ran) == 1 {
		u = ran[0]
	}
	upgrade := join(" ", "Upgrading", u.Provider, wrapIfSet("from ", u.From, ""), wrapIfSet("to ", u.To, ""))
	fixes := wrapIfSet(" It fixes ", countIfAny(t.fixed, "finding"), ".")
	var failing []result.Finding
	unverified, why := r.ExitCode() == result.ExitUnverified, ""
	for _, s := range r.Scenarios {
		for _, f := range s.Findings {
			// Where the new release never ran, the findings are those of the old one.
			ofOldRelease := s.Upgrade == nil && f.Change != result.New
			if ofOldRelease && f.Crash != nil && f.Crash.Cause != result.CauseEngine && sameProvider(f.Crash.Provider, u.Provider) {
				why = ": the old release crashes"
			}
			if r.Fails(&f) && ofOldRelease {
				unverified = true
			} else if r.Fails(&f) {
				failing = append(failing, f)
			}
		}
	}
	kinds := countBy(failing, func(f result.Finding) string { return string(f.Kind) })
	broken := fmt.Sprintf("%s brings %s (%s).", upgrade, count(len(failing), "new finding"), kinds)
	switch {
	case unverified && len(failing) > 0:
		return broken + " Not everything could be verified, so there may be more."
	case !unverified && r.AllowEmpty && len(r.Scenarios) == 0:
		return upgrade + " was not checked, since none of the chosen types has changed."
	case unverified || len(r.Scenarios) == 0:
		return upgrade + " could not be verified" + why + "."
	case len(failing) > 0:
		return broken + fixes
	}
	return upgrade + " breaks nothing that was checked." + fixes + wrapIfSet(" It brings ", countIfAny(t.warnings, "new warning"), ".")
}

// sameProvider compares the last parts of two names, since either may lack its namespace.
func sameProvider(a, b string) bool {
	return a[strings.LastIndex(a, "/")+1:] == b[strings.LastIndex(b, "/")+1:]
}

func bisectAnswer(r *result.Report) string {
	b := r.Bisect
	switch {
	case r.FirstChanged != "" && b.Gap:
		return fmt.Sprintf("The result changes after %s %s and no later than %s. The source has no release between the two, "+
			"so the change may be in one that it lacks.", b.Provider, b.LastUnchanged, r.FirstChanged)
	case r.FirstChanged != "":
		return fmt.Sprintf("The result first changes in %s %s%s.", b.Provider, r.FirstChanged,
			wrapIfSet("; the last release without the change is ", b.LastUnchanged, ""))
	case len(b.Candidates) > 0:
		return fmt.Sprintf("The result first changes in one of these releases of %s: %s. It is not known which, since some of them could not be verified.",
			b.Provider, strings.Join(b.Candidates, ", "))
	}
	return fmt.Sprintf("The search through %s from %s to %s ended without an answer.", b.Provider, b.From, b.To)
}

func bisectCounts(r *result.Report) string {
	b := r.Bisect
	tried := len(lo.PartitionBy(b.Steps, func(step result.BisectStep) string { return step.Version }))
	answer := cmp.Or(wrapIfSet("first changed in ", r.FirstChanged, ""), "no single release was found")
	if b.Gap {
		answer = "changed no later than " + r.FirstChanged
	}
	return fmt.Sprintf("%s; tried %d of %s from %s to %s", answer, tried, count(b.Releases, "release"), b.From, b.To)
}
