package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jstemmer/go-junit-report/v2/junit"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/output/report/inert"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// renderJUnit makes a suite of each scenario and a case of each resource.
func renderJUnit(r *result.Report, opts Options) (string, error) {
	suites := junit.Testsuites{Name: toolName, Time: seconds(r.DurationMS)}
	for i, v := range opts.scenarioViews(r) {
		suites.AddSuite(opts.junitSuite(r, i, v))
	}
	if len(r.Groups) > 0 {
		suites.AddSuite(opts.junitGroups(r))
	}
	// A run that exits 1 must show an error, even if no scenario errored.
	if r.Interrupted || r.ExitCode() == result.ExitUnverified && suites.Errors == 0 {
		suite := junit.Testsuite{Name: toolName, ID: len(suites.Suites), Time: seconds(0)}
		suite.AddTestcase(junit.Testcase{Name: "(run)", Classname: toolName, Error: &junit.Result{Message: summarize(r).String()}})
		suites.AddSuite(suite)
	}
	// The JUnit schema allows no total of skipped tests.
	suites.Skipped = 0
	var b strings.Builder
	b.WriteString(xml.Header)
	if err := suites.WriteXML(&b); err != nil {
		return "", fmt.Errorf("encoding the report: %w", err)
	}
	// The schema allows no message on <skipped>, which the library always writes.
	// Escaped text holds no tab, so only that element can match.
	return strings.ReplaceAll(b.String(), "\t<skipped message=\"\">", "\t<skipped>"), nil
}

// junitGroups has a case for each group of an audit. The case of a type then only names its groups.
func (o Options) junitGroups(r *result.Report) junit.Testsuite {
	suite := junit.Testsuite{Name: "groups", ID: len(r.Scenarios), Time: seconds(0)}
	for _, g := range o.groupViews(r) {
		c := junit.Testcase{Name: g.Name, Classname: suite.Name}
		if r.Fails(g.Finding) {
			c.Failure = &junit.Result{Type: inert.Line(string(g.Finding.Kind)), Message: g.Title + " (" + g.Size + ")", Data: o.groupText(g)}
		} else {
			c.Name, c.SystemOut = g.Name+inParentheses(g.Label), &junit.Output{Data: g.Title + "\n" + o.groupText(g)}
		}
		suite.AddTestcase(c)
	}
	return suite
}

func seconds(ms int64) string { return fmt.Sprintf("%.3f", float64(max(ms, 0))/1000) }

func (o Options) junitSuite(r *result.Report, index int, v scenarioView) junit.Testsuite {
	s := v.Scenario
	suite := junit.Testsuite{Name: v.RunName, ID: index, Time: seconds(s.DurationMS)}
	suite.AddProperty("engine", inert.Line(s.Engine))
	for _, source := range slices.Sorted(maps.Keys(s.Providers)) {
		suite.AddProperty(inert.Line("provider "+source), inert.Line(s.Providers[source]))
	}
	if s.Flaky {
		suite.AddProperty("flaky", "true")
	}
	if s.Path != "" {
		suite.AddProperty("path", inert.Line(s.Path))
	}
	if lines := slices.Concat(v.otherChangeLines(), v.discoveryLines(), s.Notes); len(lines) > 0 {
		suite.SystemOut = &junit.Output{Data: inertText(strings.Join(lines, "\n"))}
	}

	findings := lo.GroupBy(orderFindings(r, s.Findings), func(f result.Finding) string { return f.Resource })
	addCase := func(resource result.Resource) {
		c := o.junitCase(r, resource, findings[resource.Address])
		c.Classname = suite.Name
		suite.AddTestcase(c)
		delete(findings, resource.Address)
	}
	for _, resource := range s.Resources {
		addCase(resource)
	}
	if otherChangesFail(r, s) {
		suite.AddTestcase(junit.Testcase{Name: "(other changes)", Classname: suite.Name, Failure: &junit.Result{
			Type: string(topicOtherChanges), Message: countActions(otherChanges(*s)), Data: strings.Join(v.otherChangeLines(), "\n"),
		}})
	}
	// Outputs, resource types, stale rules and what only depends on an import are not among the resources.
	for _, address := range slices.Sorted(maps.Keys(findings)) {
		if address != "" {
			addCase(result.Resource{Address: address, Status: result.Passed})
		}
	}
	if len(findings) > 0 || len(suite.Testcases) == 0 || s.Status == result.Errored {
		reason := s.Reason
		for _, l := range s.Leftovers {
			reason += "\n" + leftoverLine(l)
		}
		addCase(result.Resource{Status: s.Status, Reason: reason})
	}
	return suite
}

func (o Options) junitCase(r *result.Report, resource result.Resource, findings []result.Finding) junit.Testcase {
	c := junit.Testcase{Name: cmp.Or(inert.Line(resource.Address), "(scenario)")}
	var headlines, failures, others []string
	var kind string
	for _, f := range findings {
		view := o.findingView(f)
		text := o.findingText(view)
		if isGrouped(r, &f) {
			text = inert.Line(view.Label + ": " + view.Brief + ": see the group " + f.Group)
		}
		if failsRun(r, &f) {
			kind = cmp.Or(kind, inert.Line(string(f.Kind)))
			headlines = append(headlines, join(": ", view.Title, view.Brief))
			failures = append(failures, text)
		} else {
			others = append(others, text)
		}
	}
	if len(failures) > 0 {
		c.Failure = &junit.Result{Type: kind, Message: strings.Join(headlines, "; "), Data: strings.Join(failures, "\n\n")}
	}
	if len(others) > 0 {
		c.SystemOut = &junit.Output{Data: strings.Join(others, "\n\n")}
	}
	firstLine, _, _ := strings.Cut(strings.TrimSpace(resource.Reason), "\n")
	switch {
	case resource.Status == result.Skipped:
		c.Skipped = &junit.Result{Data: inertText(resource.Reason)}
	case !hasVerdict(resource):
		c.Error = &junit.Result{Message: sentence(firstLine), Data: inertText(resource.Reason)}
	}
	return c
}
