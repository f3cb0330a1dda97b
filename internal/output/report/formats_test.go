package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/result"
)

func TestParseFormat(t *testing.T) {
	for _, format := range Formats() {
		if got, err := ParseFormat(strings.ToUpper(string(format))); got != format || err != nil {
			t.Errorf("%s: got %q, %v", format, got, err)
		}
	}
	for name, want := range map[string]string{
		"jsno": `did you mean "json"`, "md": `did you mean "markdown"`, "xml": `did you mean "junit"`, "spreadsheet": "the formats are text, json,", "": "the formats are",
	} {
		t.Run(name, func(t *testing.T) {
			_, err := ParseFormat(name)
			wantError(t, err, want)
		})
	}
}

func TestWriteChangesNothing(t *testing.T) {
	r := nightly()
	for _, format := range Formats() {
		first := rendered(t, format, r, Options{Timings: true})
		if first != rendered(t, format, r, Options{Timings: true}) {
			t.Errorf("%s differs from one call to the next", format)
		}
	}
	if diff := cmp.Diff(nightly(), r); diff != "" {
		t.Error(diff)
	}
}

func TestNoFormatPassesWhatWasNotVerified(t *testing.T) {
	skipped, stuck, leaky := scenario("a"), scenario("a"), scenario("a")
	skipped.Resources[0].Status, stuck.Resources[0].Status = result.Skipped, result.Errored
	leaky.Leftovers = []result.Leftover{{Address: "x.a"}}
	interrupted := runOf(scenario("a"))
	interrupted.Interrupted = true
	for name, r := range map[string]*result.Report{
		"errored": runOf(erroredScenario("a")), "errored resource": runOf(stuck), "skipped": runOf(skipped),
		"left behind": runOf(leaky), "empty": runOf(), "interrupted": interrupted,
	} {
		t.Run(name, func(t *testing.T) {
			for _, format := range []Format{Text, Markdown, GitHub} {
				got := strings.ReplaceAll(rendered(t, format, r, Options{}), "tfroundtrip cleanup", "")
				// A scenario that finished before the interruption keeps its own verdict.
				if r.Interrupted {
					got = strings.NewReplacer("passed  a", "", "`a`: passed", "").Replace(got)
				}
				wantNone(t, strings.ToLower(got), "passed", "clean", "no findings")
			}
			wantAll(t, rendered(t, GitHub, r, Options{}), "::error ")
			wantAll(t, rendered(t, HTML, r, Options{}), `<h1 class="bad">`)
			if parseJUnit(t, r).Errors == 0 {
				t.Error("JUnit has no error")
			}
			if results := parseSARIF(t, r).Runs[0].Results; len(results) == 0 || *results[0].RuleID != "not-verified" || results[0].Level != "error" {
				t.Errorf("SARIF does not tell: %+v", results)
			}
		})
	}
}

func TestJUnitCases(t *testing.T) {
	r := nightly()
	output, nobody := drift("output.url"), crashFinding()
	nobody.Resource = ""
	r.Scenarios = append(r.Scenarios, scenario("loose", output, nobody))
	r.Settle()
	var got []string
	for _, suite := range parseJUnit(t, r).Suites {
		for _, c := range suite.Testcases {
			outcome := ""
			switch {
			case c.Error != nil:
				outcome = "error"
			case c.Failure != nil:
				outcome = c.Failure.Type
			case c.Skipped != nil:
				outcome = c.Skipped.Data
			}
			got = append(got, join(" ", c.Classname, c.Name, outcome))
		}
	}
	want := []string{
		"aws/iam aws_iam_policy.read drift", "aws/iam aws_iam_user.ci error", "aws/iam (scenario) error",
		"aws/lb-listener aws_lb_listener.http drift", "aws/lb-listener aws_subnet.a", "aws/lb-listener aws_vpc.main",
		"random/apply-panic random_string.code crash", "random/keepers random_id.server", "random/password random_password.db replace",
		"time/static time_static.now",
		"tls/certificate tls_private_key.ca its type has no importer", "tls/certificate tls_self_signed_cert.ca its type has no importer",
		"loose x.a", "loose output.url drift", "loose (scenario) crash",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestSARIFResults(t *testing.T) {
	finding := func(path string, edit func(*result.Finding)) result.Finding {
		f := drift("x.a", attribute(path, "{}", "null"))
		edit(&f)
		return f
	}
	r := runOf(scenario("dir/a",
		finding("a", func(f *result.Finding) {
			f.Change, f.Location = result.New, &result.Location{File: "my café/#1.tf", Line: 7}
		}),
		finding("b", func(f *result.Finding) { f.Change = result.Unchanged }),
		finding("d", func(f *result.Finding) { f.Expected = "known" }),
		finding("c", func(f *result.Finding) { f.Change = result.Fixed }),
	))
	results := parseSARIF(t, r).Runs[0].Results
	if len(results) != 2 {
		t.Fatalf("%d results, want the two that are neither fixed nor expected", len(results))
	}
	at := results[0].Locations[0].PhysicalLocation
	got := []string{
		*results[0].BaselineState, *at.ArtifactLocation.URI, fmt.Sprint(*at.Region.StartLine),
		*results[1].BaselineState, *results[1].Locations[0].PhysicalLocation.ArtifactLocation.URI,
	}
	if diff := cmp.Diff([]string{"new", "my%20caf%C3%A9/%231.tf", "7", "unchanged", "dir/a"}, got); diff != "" {
		t.Error(diff)
	}
	wantAll(t, *results[0].Message.Text, "~ a = {{}} -> null")
}

func TestSARIFFingerprints(t *testing.T) {
	fingerprint := func(name, engine, value string) string {
		s := scenario(name, drift("x.a", attribute("size", value, "2")))
		s.Engine = engine
		return parseSARIF(t, runOf(s)).Runs[0].Results[0].PartialFingerprints["tfroundtrip/v1"]
	}
	first := fingerprint("a", "terraform@1.5.7", "1")
	if first == "" || first != fingerprint("a", "terraform@1.15.5", "9") {
		t.Error("it changes with a value or the engine's version")
	}
	if first == fingerprint("b", "terraform@1.5.7", "1") {
		t.Error("two scenarios share it")
	}
}

func TestMarkdownFitsAComment(t *testing.T) {
	big := func(i int) result.Finding {
		f := drift(fmt.Sprintf("x.r%d", i), attribute("policy", jsonString(strings.Repeat("ü line\n", 20)), "null"))
		f.Detail = "```"
		return f
	}
	var findings []result.Finding
	var scenarios []result.Scenario
	leaky, wordy := scenario("leaky"), erroredScenario("wordy")
	for i := range 3000 {
		findings = append(findings, big(i))
		scenarios = append(scenarios, scenario(fmt.Sprint("s", i), big(i)))
		leaky.Leftovers = append(leaky.Leftovers, result.Leftover{Address: fmt.Sprintf("x.a[%d]", i), Reason: "timed out"})
	}
	wordy.Reason = strings.Repeat("long ", 30000)
	for name, c := range map[string]struct {
		report *result.Report
		want   []string
	}{
		"many findings":  {runOf(scenario("a", findings...)), []string{"3000 errors", " findings, the details of "}},
		"many scenarios": {runOf(append(scenarios, erroredScenario("last"))...), []string{"| last | errored |", " sections, "}},
		"many leftovers": {runOf(leaky), []string{"3000 objects may still exist", "tfroundtrip cleanup", " leftovers"}},
		"one huge text":  {runOf(wordy), []string{"`wordy`: errored", "1 remark"}},
	} {
		t.Run(name, func(t *testing.T) {
			got := rendered(t, Markdown, c.report, Options{Verbose: true})
			if len(got) >= 65000 {
				t.Errorf("%d bytes", len(got))
			}
			wantAll(t, got, append(c.want, "Left out to fit a comment")...)
			checkMarkdown(t, got)
		})
	}
}

func TestBugReportWithNoStackSaysHowToGetOne(t *testing.T) {
	r := triaged()
	f := &r.Scenarios[0].Findings[0]
	f.Crash.Stack, f.Help = "", "Run it again with debug logging."
	got := rendered(t, Markdown, r, Options{})
	wantAll(t, got, f.Help)
	wantNone(t, got, "Stack trace")
}
