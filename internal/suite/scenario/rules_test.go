package scenario

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/result"
)

func finding(kind result.Kind, resource string, paths ...string) result.Finding {
	f := result.Finding{Kind: kind, Stage: result.StageImport, Resource: resource, Paths: paths}
	for _, path := range paths {
		f.Attributes = append(f.Attributes, result.Attribute{Path: path})
	}
	return f
}

func block(head, resource string, paths []string, more string) string {
	return fmt.Sprintf("%s {\nresource = %q\npaths = %s\nreason = \"why\"\n%s\n}\n", head, resource, strings.ReplaceAll(fmt.Sprintf("%q", paths), " ", ","), more)
}

func ignoring(resource string, paths ...string) string { return block("ignore", resource, paths, "") }

func expecting(kind, resource, more string, paths ...string) string {
	return block(`expect "`+kind+`"`, resource, paths, more)
}

func TestApplyRules(t *testing.T) {
	const old = `provider_versions = "< 5.69.0"`
	drift := func(resource string, paths ...string) []result.Finding {
		return []result.Finding{finding(result.KindDrift, resource, paths...)}
	}
	replace := finding(result.KindReplace, "a_b.c", "key")
	replace.Attributes = append(replace.Attributes, result.Attribute{Path: "arn"})
	graded := func(kind result.Kind, severity result.Severity, paths ...string) []result.Finding {
		f := finding(kind, "a_b.c", paths...)
		f.Severity = severity
		return []result.Finding{f}
	}
	for name, c := range map[string]struct {
		suite, rules, version, unverified string
		findings                          []result.Finding
		want                              string
	}{
		"ignore covers what is below": {rules: ignoring("a_b.c", "name"), findings: drift("a_b.c", "name[0].x", "name_prefix"), want: "drift a_b.c [name_prefix] 1"},
		"ignore of all forcing paths": {rules: ignoring("a_b.c", "key"), findings: []result.Finding{replace}, want: "replace a_b.c [key] 2 why"},
		"ignore of a bystander path":  {rules: ignoring("a_b.c", "arn"), findings: []result.Finding{replace}, want: "replace a_b.c [key] 1"},
		"ignore of all instances":     {rules: ignoring("a_b.many", "x"), findings: drift(`a_b.many["k.1"]`, "x")},
		"ignore keeps a deletion":     {suite: ignoring("a_b", "x"), findings: drift("a_b.c"), want: "drift a_b.c [] 0"},
		"ignore of a type":            {suite: ignoring("a_b", "x"), findings: drift("module.m.a_b.c", "x")},
		"ignore of another instance":  {rules: ignoring("a_b.many[0]", "x"), findings: drift("a_b.many[1]", "x"), want: "drift a_b.many[1] [x] 1; stale-rule warning a_b.many[0] [x] scenario.hcl:1"},
		"ignore hides no missed change": {
			suite: ignoring("a_b", "x"), findings: []result.Finding{finding(result.KindUndetectedChange, "a_b.c", "x")}, want: "undetected-change a_b.c [x] 1",
		},
		"two ignores of one path": {rules: ignoring("a_b.c", "x") + ignoring("a_b", "x.y"), findings: drift("a_b.c", "x.y")},
		"expect in any order":     {rules: expecting("drift", "a_b.c", "", "x", "y"), findings: drift("a_b.c", "y", "x"), want: "drift a_b.c [y x] 2 why"},
		"expect after ignore":     {rules: ignoring("a_b.c", "y") + expecting("drift", "a_b.c", "", "x"), findings: drift("a_b.c", "x", "y"), want: "drift a_b.c [x] 1 why"},
		"expect is exact":         {rules: expecting("drift", "a_b.c", "", "x"), findings: drift("a_b.c", "x", "y"), want: "drift a_b.c [x y] 2; stale-rule error a_b.c [x] scenario.hcl:1"},
		"expect of another stage": {rules: expecting("drift", "a_b.c", `stage = "replan"`), findings: drift("a_b.c"), want: "drift a_b.c [] 0; stale-rule error a_b.c [] scenario.hcl:1"},
		"expect of the root only": {rules: expecting("drift", "a_b.c", ""), findings: drift("module.m.a_b.c"), unverified: "a_b.c", want: "drift module.m.a_b.c [] 0"},
		"expect of an output":     {rules: expecting("drift", "output.url", ""), findings: drift("output.url"), want: "drift output.url [] 0 why"},
		"expect of a second address": {
			rules: expecting("duplicate", "a_b.c", ""), findings: graded(result.KindDuplicate, result.Warning), want: "duplicate a_b.c [] 0 why",
		},
		"the second address is destroyed": {
			rules: expecting("duplicate", "a_b.c", ""), findings: graded(result.KindDuplicate, result.Error), want: "duplicate a_b.c [] 0",
		},
		"a dependent is replaced": {
			rules: expecting("knock-on", "a_b.c", "", "x"), findings: graded(result.KindKnockOn, result.Error, "x"), want: "knock-on a_b.c [x] 1",
		},
		"expect of an error": {
			rules:    expecting("skipped-import", "a_b.c", `severity = "error"`),
			findings: graded(result.KindSkippedImport, result.Error), want: "skipped-import a_b.c [] 0 why",
		},
		"expect of a doubt": {
			rules:    expecting("duplicate", "a_b.c", "", "a_b.d"),
			findings: graded(result.KindDuplicate, result.Error, "a_b.d"), want: "duplicate a_b.c [a_b.d] 1 why",
		},
		"expect with no resource": {
			rules: `expect "drift" { reason = "why" }`, findings: slices.Concat(drift(""), drift("a_b.c")), want: "drift  [] 0 why; drift a_b.c [] 0",
		},
		"version that applies":        {rules: expecting("drift", "a_b.c", old), version: "5.46.0-beta1", findings: drift("a_b.c"), want: "drift a_b.c [] 0 why"},
		"version that does not":       {rules: expecting("drift", "a_b.c", old), version: "5.69.0", findings: drift("a_b.c"), want: "drift a_b.c [] 0"},
		"unknown version":             {rules: expecting("drift", "a_b.c", old), findings: drift("a_b.c"), want: "drift a_b.c [] 0"},
		"one instance was not judged": {rules: expecting("drift", "a_b.many", "") + ignoring("a_b.many", "x"), unverified: "a_b.many[1]"},
		"stage that did not run":      {rules: expecting("invalid-config", "a_b.c", "")},
		"no such resource":            {rules: expecting("drift", "a_b.gone", ""), want: "stale-rule error a_b.gone [] scenario.hcl:1"},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, fileTexts{"main.tf": "", scenarioFile: c.rules, suiteFile: c.suite})
			before := fmt.Sprint(c.findings)
			var got []string
			for _, f := range must(Load(".")).ApplyRules(c.findings, RuleContext{
				Resources:       []string{"a_b.c", "a_b.many[0]", "a_b.many[1]"},
				ProviderVersion: func(string) string { return c.version },
				Verified: func(resource string, stage result.Stage) bool {
					return resource != cmp.Or(c.unverified, "none") && stage != result.StageUpgrade
				},
			}) {
				if f.Kind == result.KindStaleRule {
					got = append(got, fmt.Sprintf("%s %s %s %v %s:%d", f.Kind, f.Severity, f.Resource, f.Paths, f.Location.File, f.Location.Line))
				} else {
					got = append(got, strings.TrimSpace(fmt.Sprintln(f.Kind, f.Resource, f.Paths, len(f.Attributes), f.Expected)))
				}
			}
			wantEqual(t, strings.Join(got, "; "), c.want)
			wantEqual(t, fmt.Sprint(c.findings), before)
		})
	}
}

func TestStaleRulesHaveDistinctFingerprints(t *testing.T) {
	s := load(t, expecting("drift", "a_b.c", "", "x")+expecting("replace", "a_b.c", "", "x")+ignoring("a_b.c", "x"))
	report := result.Report{Scenarios: []result.Scenario{{
		Findings: s.ApplyRules(nil, RuleContext{Verified: func(string, result.Stage) bool { return true }}),
	}}}
	report.Settle()
	fingerprints := map[string]bool{}
	for _, f := range report.Scenarios[0].Findings {
		fingerprints[f.Fingerprint] = true
	}
	wantEqual(t, len(fingerprints), 3)
}
