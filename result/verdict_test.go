package result_test

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/result"
)

func drift(edit func(*result.Finding)) result.Finding {
	f := result.Finding{Kind: result.KindDrift, Severity: result.Error, Stage: result.StageImport, Resource: "x.a", Paths: []string{"a", "b"}}
	if edit != nil {
		edit(&f)
	}
	return f
}

func scenario(status result.Status, findings ...result.Finding) result.Scenario {
	return result.Scenario{Resources: []result.Resource{{Address: "x.a", Status: status}}, Findings: findings}
}

func settled(scenarios ...result.Scenario) *result.Report {
	r := &result.Report{Scenarios: scenarios}
	r.Settle()
	return r
}

func TestScenarioStatus(t *testing.T) {
	warning := drift(func(f *result.Finding) { f.Severity = result.Warning })
	leaky := scenario(result.Passed, drift(nil))
	leaky.Leftovers = []result.Leftover{{Address: "x.a"}}
	for name, c := range map[string]struct {
		scenario result.Scenario
		failOn   result.Severity
		want     result.Status
	}{
		"no finding":                  {scenario: scenario(result.Passed), want: result.Passed},
		"an error":                    {scenario: scenario(result.Passed, drift(nil)), want: result.Failed},
		"a warning":                   {scenario: scenario(result.Passed, warning), want: result.Passed},
		"a warning that is to fail":   {scenario: scenario(result.Passed, warning), failOn: result.Warning, want: result.Failed},
		"an expected error":           {scenario: scenario(result.Passed, drift(func(f *result.Finding) { f.Expected = "known" })), want: result.Passed},
		"an unchanged error":          {scenario: scenario(result.Passed, drift(func(f *result.Finding) { f.Change = result.Unchanged })), want: result.Passed},
		"a new error":                 {scenario: scenario(result.Passed, drift(func(f *result.Finding) { f.Change = result.New })), want: result.Failed},
		"an unknown severity":         {scenario: scenario(result.Passed, drift(func(f *result.Finding) { f.Severity = "fatal" })), want: result.Failed},
		"a finding accounts for skip": {scenario: scenario(result.Skipped, drift(func(f *result.Finding) { f.Resource = "" })), want: result.Failed},
		"nothing importable":          {scenario: scenario(result.Skipped), want: result.Skipped},
		"no resources":                {want: result.Skipped},
		"only a fixed finding":        {scenario: scenario(result.Skipped, drift(func(f *result.Finding) { f.Change = result.Fixed })), want: result.Skipped},
		"errored beats a finding":     {scenario: scenario(result.Errored, drift(nil)), want: result.Errored},
		"a leftover beats a finding":  {scenario: leaky, want: result.Errored},
		"errored is not undone":       {scenario: result.Scenario{Status: result.Errored, Reason: "timed out"}, want: result.Errored},
	} {
		t.Run(name, func(t *testing.T) {
			r := result.Report{FailOn: c.failOn, Scenarios: []result.Scenario{c.scenario}}
			r.Settle()
			s := r.Scenarios[0]
			if needsReason := c.want == result.Errored || c.want == result.Skipped; s.Status != c.want || needsReason != (s.Reason != "") {
				t.Errorf("got %s (%q), want %s", s.Status, s.Reason, c.want)
			}
			r.Settle()
			if diff := cmp.Diff(s, r.Scenarios[0]); diff != "" {
				t.Errorf("settling again changed it:\n%s", diff)
			}
		})
	}
}

func TestSettleAfterAComparison(t *testing.T) {
	r := settled(scenario(result.Passed, drift(nil)))
	if got := r.Scenarios[0].Resources[0].Status; got != result.Failed {
		t.Errorf("the resource is %s", got)
	}
	r.Scenarios[0].Findings[0].Change = result.Unchanged
	r.Settle()
	if s := r.Scenarios[0]; s.Status != result.Passed || s.Resources[0].Status != result.Passed {
		t.Errorf("got %+v", s)
	}
}

func TestErrorsComeFirstInStageOrder(t *testing.T) {
	r := settled(scenario(result.Passed,
		drift(func(f *result.Finding) { f.Summary, f.Severity, f.Stage = "3", result.Warning, result.StageValidate }),
		drift(func(f *result.Finding) { f.Summary = "2" }),
		drift(func(f *result.Finding) { f.Summary, f.Stage = "1", result.StageReplan }),
	))
	if f := r.Scenarios[0].Findings; f[0].Summary+f[1].Summary+f[2].Summary != "123" {
		t.Errorf("got %+v", f)
	}
}

func TestExitCode(t *testing.T) {
	with := func(statuses ...result.Status) (all []result.Scenario) {
		for _, status := range statuses {
			all = append(all, result.Scenario{Status: status})
		}
		return all
	}
	for name, c := range map[string]struct {
		report result.Report
		want   int
	}{
		"passed and skipped":      {result.Report{Scenarios: with(result.Passed, result.Skipped)}, 0},
		"failed":                  {result.Report{Scenarios: with(result.Passed, result.Failed)}, 2},
		"errored beats failed":    {result.Report{Scenarios: with(result.Failed, result.Errored)}, 1},
		"only skipped":            {result.Report{Scenarios: with(result.Skipped)}, 1},
		"nothing ran":             {result.Report{}, 1},
		"interrupted":             {result.Report{Interrupted: true, Scenarios: with(result.Passed)}, 1},
		"an empty shard":          {result.Report{Shard: &result.Shard{Index: 2, Count: 2}}, 0},
		"a bisect with an answer": {result.Report{Bisect: &result.Bisect{}, FirstChanged: "2.0.0", Scenarios: with(result.Failed)}, 0},
		"a bisect with none":      {result.Report{Bisect: &result.Bisect{}, Scenarios: with(result.Passed)}, 1},
		"a log with no crash":     {result.Report{Command: "triage", Scenarios: with(result.Skipped)}, 0},
		"a log with a crash":      {result.Report{Command: "triage", Scenarios: with(result.Failed)}, 2},
		"nothing to clean up":     {result.Report{Command: "cleanup"}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			if got := c.report.ExitCode(); got != c.want {
				t.Errorf("got %d, want %d", got, c.want)
			}
		})
	}
}

func TestFingerprint(t *testing.T) {
	of := func(edit func(*result.Finding)) string {
		return settled(scenario(result.Passed, drift(edit))).Scenarios[0].Findings[0].Fingerprint
	}
	crash := func(provider, function, resource string) string {
		return of(func(f *result.Finding) {
			f.Kind, f.Resource, f.Crash = result.KindCrash, resource, &result.Crash{Provider: provider, Function: function}
		})
	}
	base, baseCrash := of(nil), crash("hashicorp/aws", "read", "x.a")
	for name, c := range map[string]struct {
		a, b string
		same bool
	}{
		"paths in another order":   {base, of(func(f *result.Finding) { f.Paths = []string{"b", "a", "b"} }), true},
		"other values and words":   {base, of(func(f *result.Finding) { f.Detail, f.Attributes = "i-123", []result.Attribute{{Before: []byte("1")}} }), true},
		"another severity":         {base, of(func(f *result.Finding) { f.Severity = result.Warning }), true},
		"another kind":             {base, of(func(f *result.Finding) { f.Kind = result.KindReplace }), false},
		"another stage":            {base, of(func(f *result.Finding) { f.Stage = result.StageReplan }), false},
		"another resource":         {base, of(func(f *result.Finding) { f.Resource = "x.b" }), false},
		"paths that run together":  {base, of(func(f *result.Finding) { f.Paths = []string{"ab"} }), false},
		"a crash as a log has it":  {baseCrash, crash("aws", "read", ""), true},
		"a crash somewhere else":   {baseCrash, crash("hashicorp/aws", "write", "x.a"), false},
		"another provider's crash": {baseCrash, crash("hashicorp/google", "read", "x.a"), false},
	} {
		t.Run(name, func(t *testing.T) {
			if c.a == "" || (c.a == c.b) != c.same {
				t.Errorf("got %q and %q", c.a, c.b)
			}
		})
	}
}

func TestTheCoreOfTheJSONIsNeverNull(t *testing.T) {
	got, err := json.Marshal(settled(result.Scenario{Name: "a", Status: result.Errored, Reason: "r"}))
	want := `{"format_version":"` + result.FormatVersion +
		`","scenarios":[{"name":"a","status":"errored","reason":"r","engine":"","providers":{},"resources":[],"findings":[]}]}`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestTheListsOfAdviceAreArrays(t *testing.T) {
	const text = `{"found":true,"tried":1,"summary":"s","remaining":["a","b"]}`
	var advice result.Advice
	if err := json.Unmarshal([]byte(text), &advice); err != nil || len(advice.Remaining) != 2 {
		t.Fatalf("%+v: %v", advice, err)
	}
	if written, err := json.Marshal(advice); string(written) != text {
		t.Errorf("%s: %v", written, err)
	}
}
