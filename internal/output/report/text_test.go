package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/result"
)

func TestAttributeRows(t *testing.T) {
	long := strings.Repeat("x", 300)
	for name, c := range map[string]struct {
		attribute result.Attribute
		want      []string
	}{
		"empty against null":  {attribute("a", "{ }", "null"), []string{"~ a = {} -> null"}},
		"a big number":        {attribute("a", "123456789012345678901234567890", "1"), []string{"~ a = 123456789012345678901234567890 -> 1"}},
		"escapes are decoded": {attribute("a", `"\u003cb\u003e é"`, `"\"\\"`), []string{`~ a = "<b> é" -> "\"\\"`}},
		"no values":           {result.Attribute{Path: "a", Note: "its order changed"}, []string{"~ a # its order changed"}},
		"sensitive hides values that slipped in": {
			result.Attribute{Path: "a", Before: []byte(`"hunter2"`), Sensitive: true, Unknown: true, ForcesReplacement: true},
			[]string{"~ a = (sensitive value) # forces replacement"},
		},
		"only a final line break": {attribute("a", `"key\n"`, `"key"`), []string{`~ a = "key\n" -> "key"`}},
		"several lines":           {attribute("a", `"one\ntwo\n"`, `"one\n2\n"`), []string{"~ a =", "      one", "    - two", "    + 2"}},
		"several lines that differ only at the end": {
			attribute("a", `"one\ntwo\n"`, `"one\ntwo"`), []string{"~ a =", `    - "one\ntwo\n"`, `    + "one\ntwo"`},
		},
		"several lines that differ only in line ends": {
			attribute("a", `"one\r\ntwo"`, `"one\ntwo"`), []string{"~ a =", `    - "one\r\ntwo"`, `    + "one\ntwo"`},
		},
		"a line that looks like a diff header": {
			attribute("a", `"-- one\n@@\n"`, `"++ one\n@@\n"`), []string{"~ a =", "    - -- one", "    + ++ one", "      @@"},
		},
		"a late difference in a long value": {
			attribute("a", `"`+long+`1"`, `"`+long+`2"`), []string{"~ a =", "    - …" + long[:40] + `1"`, "    + …" + long[:40] + `2"`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := drift("x.a", c.attribute)
			if diff := cmp.Diff(c.want, texts(Options{}.attributeRows(&f))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestLongValuesAreCutUnlessVerbose(t *testing.T) {
	r := runOf(scenario("a", drift("x.a", attribute("script", jsonString(strings.Repeat("line\n", 500)+"last"), "null"))))
	short := rendered(t, Text, r, Options{})
	wantAll(t, short, "478 more lines (--verbose shows them)")
	wantNone(t, short, "last")
	wantAll(t, rendered(t, Text, r, Options{Verbose: true}), "- last")
}

func TestALongErrorKeepsItsEnd(t *testing.T) {
	s := erroredScenario("a")
	s.Reason = strings.Repeat("while doing this: ", 40) + "AccessDenied"
	wantAll(t, rendered(t, Text, runOf(s), Options{}), s.Reason)
}

func manyInstances(n int, value func(int) string) result.Scenario {
	s := scenario("many")
	for i := range n {
		address := fmt.Sprintf(`module.m["a]%d"].x.a[%d]`, i%2, i)
		s.Findings = append(s.Findings, drift(address, attribute("name", value(i), "null")))
		s.Resources = append(s.Resources, result.Resource{Address: fmt.Sprintf("y.b[%d]", i), Status: result.Errored, Reason: fmt.Sprintf("y.b[%d] has no ID", i)})
	}
	return s
}

func TestInstancesShareAParagraph(t *testing.T) {
	r := runOf(manyInstances(500, func(i int) string { return fmt.Sprint(i) }))
	for _, format := range []Format{Text, Markdown, GitHub} {
		t.Run(string(format), func(t *testing.T) {
			got := rendered(t, format, r, Options{})
			wantAll(t, got, "and 499 more instances", "500 errors", "the values of", "and 495 more")
			if len(got) > 2000 {
				t.Errorf("%d bytes:\n%s", len(got), got)
			}
		})
	}
	t.Run("verbose keeps different values apart", func(t *testing.T) {
		wantAll(t, rendered(t, Text, r, Options{Verbose: true}), "~ name = 499 -> null")
	})
	t.Run("verbose joins equal values and names every instance", func(t *testing.T) {
		got := rendered(t, Text, runOf(manyInstances(500, func(int) string { return "1" })), Options{Verbose: true})
		wantAll(t, got, "and 499 more instances", "x.a[499]")
		wantNone(t, got, "the values of")
	})
	t.Run("other paths are another paragraph", func(t *testing.T) {
		r := runOf(scenario("a", drift("x.a[0]", attribute("one", "1", "2")), drift("x.a[1]", attribute("two", "1", "2"))))
		wantAll(t, rendered(t, Text, r, Options{}), "~ one", "~ two", "What to do: As above.")
	})
}

func TestFindingWording(t *testing.T) {
	for name, c := range map[string]struct {
		edit       func(*result.Finding)
		failOn     result.Severity
		want, lack []string
	}{
		"a perpetual diff is not import's fault": {
			edit: func(f *result.Finding) { f.Stage = result.StageReplan }, want: []string{"perpetual diff", "Import is not at fault"},
		},
		"help replaces the default": {
			edit: func(f *result.Finding) { f.Help = "Do this." }, want: []string{"What to do: Do this.\n"}, lack: []string{"Make the configuration"},
		},
		"lines of help do not run together": {
			edit: func(f *result.Finding) { f.Help = "Run: a b\nThen wait." }, want: []string{"Run: a b. Then wait."},
		},
		"help keeps a block to copy": {
			edit: func(f *result.Finding) { f.Help = "Add:\nignore {\n  paths = []\n}" }, want: []string{"      ignore {\n        paths = []\n"},
		},
		"a warning is counted": {
			edit: func(f *result.Finding) { f.Severity = result.Warning }, want: []string{"warnings: 1 drift", "Passed: 1 warning"}, lack: []string{"~ size"},
		},
		"a warning that fails is shown": {
			edit: func(f *result.Finding) { f.Severity = result.Warning }, failOn: result.Warning, want: []string{"warning: drift in x.a", "~ size", "Failed: 1 warning"},
		},
		"an unchanged error is a line": {
			edit: func(f *result.Finding) { f.Change = result.Unchanged }, want: []string{"unchanged error: drift in x.a: size", "nothing new"}, lack: []string{"~ size"},
		},
		"an unconfirmed diff is not offered": {
			edit: func(f *result.Finding) {
				f.Advice = &result.Advice{Summary: "no edit was confirmed", Incomplete: true, StopReason: "time ran out", Diff: "+ guess"}
			},
			want: []string{"Advice: no edit was confirmed. The search stopped early: time ran out.\n"}, lack: []string{"guess"},
		},
		"a diff says where its paths start": {
			edit: func(f *result.Finding) { f.Advice = &result.Advice{Found: true, Diff: "+ size = 1", DiffRoot: "../"} },
			want: []string{"paths start from ../", "+ size = 1"},
		},
		"an edit for a provider's fault is a workaround": {
			edit: func(f *result.Finding) { f.Advice = &result.Advice{Found: true, Class: result.Fills, Workaround: true} },
			want: []string{"Workaround (fills"}, lack: []string{"Advice"},
		},
		"a kind from a later release": {
			edit: func(f *result.Finding) { f.Kind = "haunted" }, want: []string{"error: haunted in x.a", "does not know this kind"},
		},
		"a crash keeps the mutation that caused it": {
			edit: func(f *result.Finding) {
				*f = crashFinding()
				f.Summary, f.Mutation = "it panics when Rules is empty", &result.Mutation{Path: "Rules", Change: result.EmptyList}
			},
			want: []string{"it panics when Rules is empty"},
		},
		"candidates are not blamed": {
			edit: func(f *result.Finding) {
				*f = crashFinding()
				f.Resource, f.Crash.Candidates = "", []string{"x.a", "x.b"}
			},
			want: []string{"error: crash\n", "Candidates: x.a, x.b (in progress"}, lack: []string{"goroutine"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := drift("x.a", attribute("size", "1", "2"))
			c.edit(&f)
			got := rendered(t, Text, settled(result.Report{FailOn: c.failOn, Scenarios: []result.Scenario{scenario("a", f)}}), Options{})
			wantAll(t, got, c.want...)
			wantNone(t, got, c.lack...)
		})
	}
}

func TestSummary(t *testing.T) {
	one := func(s result.Scenario) []result.Scenario { return []result.Scenario{s} }
	upgrade := &result.Upgrade{Provider: "tls", From: "1", To: "2"}
	broken := drift("x.a")
	broken.Change = result.New
	for name, c := range map[string]struct {
		report       result.Report
		line, answer string
	}{
		"nothing wrong":  {report: result.Report{Scenarios: one(scenario("a")), DurationMS: 61500}, line: "Passed: no findings; 1 resource checked; 1m2s."},
		"an empty shard": {report: result.Report{Shard: &result.Shard{Index: 3, Count: 3}}, line: "Done: no scenario ran; shard 3/3."},
		"a log with no crash": {
			report: result.Report{Command: "triage", Scenarios: one(result.Scenario{Name: "a.log"})}, line: "Done: no crash found.",
		},
		"nothing to import": {
			report: result.Report{Command: "check", AllowEmpty: true, Scenarios: one(result.Scenario{Name: "a"})}, line: "Done: nothing to import; 1 root.",
		},
		"mutations that were cut short": {
			report: result.Report{Command: "mutate", Scenarios: one(result.Scenario{
				Name: "a", Resources: resources("x.a"), Mutations: &result.MutationSearch{Total: 9, Tried: 4, Inconclusive: 1},
			})},
			line: "Passed: no crash found; tried 4 of 9 mutations (1 inconclusive), so the search was cut short; 1 recording.",
		},
		"nothing to clean up": {report: result.Report{Command: "cleanup"}, line: "Done: nothing was destroyed."},
		"cleaned up":          {report: result.Report{Command: "cleanup", Scenarios: one(scenario("a"))}, line: "Done: 1 object destroyed; 1 earlier run."},
		"a harmless upgrade": {
			report: result.Report{Upgrade: upgrade, Scenarios: one(scenario("a"))},
			line:   "Passed: no findings; 1 resource checked.", answer: "Upgrading tls from 1 to 2 breaks nothing that was checked.",
		},
		"an upgrade that errored": {
			report: result.Report{Upgrade: upgrade, Scenarios: one(erroredScenario("a"))},
			line:   "Not verified: 0 resources checked; 1 scenario (1 errored).", answer: "Upgrading tls from 1 to 2 could not be verified.",
		},
		"an interrupted upgrade": {
			report: result.Report{Upgrade: upgrade, Interrupted: true, Scenarios: one(scenario("a", broken))},
			line:   "Interrupted: 1 new error; 1 resource checked.",
			answer: "Upgrading tls from 1 to 2 brings 1 new finding (1 drift). Not everything could be verified, so there may be more.",
		},
		"a blurred bisect": {
			report: result.Report{Bisect: &result.Bisect{Provider: "tls", From: "1", To: "4", Releases: 4, Candidates: []string{"2", "3"}}},
			line:   "Not verified: no single release was found; tried 0 of 4 releases from 1 to 4.",
			answer: "The result first changes in one of these releases of tls: 2, 3. It is not known which, since some of them could not be verified.",
		},
		"an interrupted bisect": {
			report: result.Report{Interrupted: true, Bisect: &result.Bisect{Provider: "tls", From: "1", To: "4", Releases: 4}},
			line:   "Interrupted: no single release was found; tried 0 of 4 releases from 1 to 4.",
			answer: "The search through tls from 1 to 4 ended without an answer.",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := summarize(settled(c.report)); got.String() != c.line || got.Answer != c.answer {
				t.Errorf("got  %q %q\nwant %q %q", got, got.Answer, c.line, c.answer)
			}
		})
	}
}

func TestEnginesThatAgreeGetNoTable(t *testing.T) {
	r := onTwoEngines()
	r.Scenarios[1].Findings = r.Scenarios[0].Findings
	wantNone(t, rendered(t, Text, settled(*r), Options{}), "Engines differ")
}

func BenchmarkText(b *testing.B) {
	r := runOf(manyInstances(5000, func(i int) string { return fmt.Sprint(i) }))
	for b.Loop() {
		rendered(b, Text, r, Options{})
	}
}
