package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/result"
)

func checkOf(roots ...result.Scenario) *result.Report {
	return settled(result.Report{Command: "check", Scenarios: roots})
}

func rehearsed(resource string, severity result.Severity, effect result.Effect) result.Finding {
	f := drift(resource, attribute("size", "1", "2"))
	f.Severity, f.Effect = severity, &effect
	return f
}

func advised(resource string, class result.AdviceClass) result.Finding {
	f := drift(resource, attribute("retention", "30", "7"))
	f.Location = &result.Location{File: "envs/prod/logs/main.tf", Line: 3}
	f.Advice = &result.Advice{
		Found: class != result.Ignores, Tried: 1, Class: class, Summary: "set retention to 30",
		Diff:     "--- a/envs/prod/logs/main.tf\n+++ b/envs/prod/logs/main.tf\n@@ -3 +3 @@\n-  retention = 7\n+  retention = 30\n",
		Expect:   "expect \"drift\" {\n  paths = [\"retention\"]\n}",
		Cautions: []string{"This gives up retention = 7."},
		Edits: []result.Edit{{File: "envs/prod/logs/main.tf", NewText: "30", Range: result.Range{
			Start: result.Position{Line: 3, Column: 15, Byte: 50}, End: result.Position{Line: 3, Column: 16, Byte: 51},
		}}},
	}
	return f
}

func withOtherChanges(s result.Scenario, action string, n int) result.Scenario {
	for i := range n {
		address := fmt.Sprintf("other.%s%d", strings.Fields(action)[0], i)
		s.OtherChanges = append(s.OtherChanges, result.OtherChange{Address: address, Action: action})
		s.UnrelatedChanges = append(s.UnrelatedChanges, address)
	}
	return s
}

// estate is a check of several roots, with all that only check and discover report.
func estate() *result.Report {
	finding := func(kind result.Kind, severity result.Severity, resource, action string, cause ...string) result.Finding {
		return result.Finding{Kind: kind, Severity: severity, Stage: result.StageImport, Resource: resource, Action: action, Cause: cause}
	}
	root := func(name string, checked []string, findings ...result.Finding) result.Scenario {
		return result.Scenario{Name: name, Path: "envs/" + name, Engine: "terraform@1.15.5", Resources: resources(checked...), Findings: findings}
	}
	lost := root("prod/lost", nil, finding(result.KindAlreadyExists, result.Error, "aws_vpc.main", ""))
	lost.Resources = []result.Resource{{Address: "aws_subnet.a", Status: result.Errored, Reason: "several objects fit"}}
	lost.Discovered = []result.Discovery{
		{Address: "aws_vpc.main", Outcome: result.Found, ID: "vpc-1"},
		{Address: "aws_sns_topic.new", Outcome: result.Absent, Reason: "the listing has no such topic"},
		{Address: "aws_iam_group.ops", Outcome: result.NotSearchable, Reason: "its type has no list and no identity"},
		{Address: "aws_subnet.a", Outcome: result.Ambiguous, Candidates: []result.Candidate{
			{ID: "subnet-1", Differences: map[string]string{`tags["Team"]`: "blue"}}, {ID: "subnet-2", Differences: map[string]string{`tags["Team"]`: "green"}},
		}},
	}
	return checkOf(
		root("prod/apps", []string{"aws_ecr_repository.api", "aws_ssm_parameter.colour", "local_file.a", "module.db.aws_db_instance.main"},
			rehearsed("aws_ecr_repository.api", result.Error, result.Effect{Verdict: result.EffectStateOnly}),
			rehearsed("aws_ssm_parameter.colour", result.Error, result.Effect{
				Verdict: result.EffectWrite, Calls: []string{"ssm:PutParameter"}, Bodies: []string{`{"Name":"colour","Overwrite":true}`},
			}),
			rehearsed("local_file.a", result.Error, result.Effect{Verdict: result.EffectUnknown, Reason: "its provider writes files"}),
			finding(result.KindDuplicate, result.Error, "module.db.aws_db_instance.main", "delete", "aws_db_instance.old")),
		result.Scenario{Name: "prod/dns", Path: "envs/prod/dns", Reason: "it has no import block"},
		root("prod/logs", []string{"aws_cloudwatch_log_group.api"}, advised("aws_cloudwatch_log_group.api", result.Overrides)),
		lost,
		withOtherChanges(withOtherChanges(root("prod/network", []string{"aws_vpc.main"},
			finding(result.KindKnockOn, result.Warning, "aws_default_security_group.legacy", "create", "aws_vpc.main"),
			finding(result.KindSkippedImport, result.Warning, "aws_subnet.old", "")), "update", 8), "delete", 1),
		root("staging/network", []string{"aws_vpc.main"}),
	)
}

func TestEveryFormatShowsWhatCheckFinds(t *testing.T) {
	for _, format := range Formats() {
		t.Run(string(format), func(t *testing.T) {
			// Words may be wrapped, or set as code.
			got := strings.Join(strings.Fields(strings.NewReplacer("`", "", "%0A", " ", `\n`, " ").Replace(rendered(t, format, estate(), Options{}))), " ")
			wantAll(t, got, "knock-on", "aws_default_security_group.legacy", "aws_db_instance.old", "skipped-import", "already-exists",
				"other.delete0", "ssm:PutParameter", "state-only", "its provider writes files", "overrides", "This gives up retention = 7.",
				"subnet-2", "green", "no list and no identity")
			if format != JSON {
				wantAll(t, got, "1 to destroy", "8 to update", "More calls may follow", "Even a create can alter", expectHint)
				wantNone(t, got, "Overwrite", "confirmed", "is safe")
			}
			wantAll(t, rendered(t, format, estate(), Options{Verbose: true}), "Overwrite")
		})
	}
}

func TestDestroysAndReplacementsAreFirstAndNeverCut(t *testing.T) {
	s := scenario("a")
	for _, action := range []string{"create", "update", "forget", "replace", "delete", "vanish slowly"} {
		s = withOtherChanges(s, action, 40)
	}
	for _, format := range []Format{Text, Markdown, GitHub, JUnit, SARIF, HTML} {
		t.Run(string(format), func(t *testing.T) {
			got := rendered(t, format, checkOf(s), Options{})
			wantInOrder(t, got, "other.vanish39", "other.delete39", "other.replace39", "other.forget0", "other.update0", "other.create0")
			if format != HTML {
				wantNone(t, got, "other.update39")
			}
		})
	}
}

func wantInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing, or out of order, in:\n%.3000s", part, text)
		}
	}
}

func TestOlderReportsShowTheirUnrelatedChanges(t *testing.T) {
	s := scenario("a")
	s.UnrelatedChanges = []string{"x.old"}
	wantAll(t, rendered(t, Text, checkOf(s), Options{}), "1 of an action that the report does not hold: x.old")
}

func TestImportsOnlyFailsInEveryFormat(t *testing.T) {
	knockOn := result.Finding{Kind: result.KindKnockOn, Severity: result.Warning, Resource: "x.b", Action: "create", Cause: []string{"x.a"}}
	for name, s := range map[string]result.Scenario{"other change": withOtherChanges(scenario("a"), "update", 1), "knock-on": scenario("a", knockOn)} {
		for _, importsOnly := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " ", importsOnly), func(t *testing.T) {
				r := settled(result.Report{Command: "check", ImportsOnly: importsOnly, Scenarios: []result.Scenario{s}})
				results := parseSARIF(t, r).Runs[0].Results
				got := []bool{
					parseJUnit(t, r).Failures > 0, strings.Contains(rendered(t, GitHub, r, Options{}), "::error "), len(results) > 0 && results[0].Level == "error",
				}
				if diff := cmp.Diff([]bool{importsOnly, importsOnly, importsOnly}, got); diff != "" {
					t.Errorf("whether JUnit, GitHub and SARIF fail:\n%s", diff)
				}
			})
		}
	}
}

func TestFindingsAreOrderedByHarm(t *testing.T) {
	replaced, destroyed := drift("x.d"), drift("x.e")
	replaced.Kind, replaced.Action, destroyed.Action = result.KindReplace, "", "delete"
	r := checkOf(scenario("a", replaced, destroyed,
		rehearsed("x.a", result.Error, result.Effect{Verdict: result.EffectStateOnly}),
		rehearsed("x.b", result.Error, result.Effect{Verdict: result.EffectUnknown}),
		rehearsed("x.c", result.Error, result.Effect{Verdict: result.EffectWrite})))
	for _, format := range []Format{Text, Markdown, GitHub, SARIF, HTML} {
		wantInOrder(t, rendered(t, format, r, Options{}), "x.e", "x.d", "x.c", "x.b", "x.a")
	}
}

func TestInstancesWithOtherEffectsAreApart(t *testing.T) {
	got := rendered(t, Text, checkOf(scenario("a",
		rehearsed("x.a[0]", result.Error, result.Effect{Verdict: result.EffectStateOnly}),
		rehearsed("x.a[1]", result.Error, result.Effect{Verdict: result.EffectWrite}))), Options{})
	wantInOrder(t, got, "x.a[1]", "Effect: write", "x.a[0]", "Effect: state-only")
}

func TestAnUpdateThatWasNotRehearsedMakesNoClaim(t *testing.T) {
	for _, stage := range result.Stages() {
		f := drift("x.a")
		f.Stage = stage
		wantNone(t, strings.Join(strings.Fields(rendered(t, Text, checkOf(scenario("a", f)), Options{})), " "), "real object")
	}
}

func TestAnAllowedStateOnlyDriftIsNamed(t *testing.T) {
	r := checkOf(scenario("a", rehearsed("x.a", result.Warning, result.Effect{Verdict: result.EffectStateOnly})))
	wantAll(t, rendered(t, Text, r, Options{}), "warning: drift in x.a: size (state-only)", "Passed: 1 warning; rehearsed: 1 state-only")
}

func TestManyDriftsAreFolded(t *testing.T) {
	var findings []result.Finding
	var roots []result.Scenario
	for i := range 20 {
		findings = append(findings, advised(fmt.Sprint("x.a", i), result.Fills))
		roots = append(roots, scenario(fmt.Sprint("root", i), findings[i]))
	}
	for name, r := range map[string]*result.Report{"in one root": checkOf(scenario("a", findings...)), "in twenty": checkOf(roots...)} {
		t.Run(name, func(t *testing.T) {
			visible, depth := 0, 0
			for line := range strings.Lines(rendered(t, Markdown, r, Options{})) {
				if depth == 0 && line != "\n" {
					visible++
				}
				depth += strings.Count(line, "<details>") - strings.Count(line, "</details>")
			}
			if depth != 0 || visible > 45 {
				t.Errorf("%d lines are visible, and %d folds are not closed", visible, depth)
			}
		})
	}
}

func TestRootsOfOneNameAreToldApartByPath(t *testing.T) {
	at := func(path string, findings ...result.Finding) *result.Report {
		s := scenario("app", findings...)
		s.Path = path
		return checkOf(s)
	}
	merged, err := Merge(at("envs/staging/app", drift("x.a")), at("envs/prod/app", drift("x.a")), at("envs/test/app"))
	if err != nil {
		t.Fatal(err)
	}
	for _, format := range Formats() {
		got := rendered(t, format, merged, Options{})
		wantAll(t, got, "envs/prod/app", "envs/staging/app")
		wantNone(t, got, "Engines differ")
	}
	if results := parseSARIF(t, merged).Runs[0].Results; cmp.Equal(results[0].PartialFingerprints, results[1].PartialFingerprints) {
		t.Error("the two drifts are one alert")
	}
	for _, path := range []string{"envs/prod/app", ""} {
		_, err := Merge(at("envs/prod/app"), at(path))
		wantError(t, err, "more than one report")
	}
}

func TestOverviewByResourceType(t *testing.T) {
	rows := typeTable(estate()).Rows
	for _, want := range [][]string{
		{"aws_db_instance", "0", "1", "0", "1 duplicate (destroy)"},
		{"aws_subnet", "0", "0", "1", "1 warning"},
		{"aws_vpc", "2", "0", "0", "1 already-exists"},
	} {
		wantAll(t, fmt.Sprintf("%q", rows), fmt.Sprintf("%q", want))
	}
}

func TestSARIFFixes(t *testing.T) {
	for _, class := range []result.AdviceClass{result.Fills, result.Overrides, result.Ignores} {
		fix := parseSARIF(t, checkOf(scenario("a", advised("x.a", class)))).Runs[0].Results[0].Fixes[0]
		change := fix.ArtifactChanges[0]
		region := change.Replacements[0].DeletedRegion
		got := fmt.Sprint(*change.ArtifactLocation.URI, " ", *region.StartLine, *region.StartColumn, *region.EndLine, *region.EndColumn, " ", *change.Replacements[0].InsertedContent.Text)
		if want := "envs/prod/logs/main.tf 3 15 3 16 30"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		wantAll(t, *fix.Description.Text, string(class), "Caution: This gives up")
	}
}

// The rules are those of "SARIF support for code scanning" in GitHub's documentation.
func TestSARIFHasWhatGitHubRequires(t *testing.T) {
	for name, r := range allSamples(t) {
		t.Run(name, func(t *testing.T) {
			run := parseSARIF(t, r).Runs[0]
			if *run.Invocations[0].ExecutionSuccessful == r.Interrupted {
				t.Error("only an interrupted run may be rejected")
			}
			for _, rule := range run.Tool.Driver.Rules {
				for _, text := range []string{*rule.ShortDescription.Text, *rule.FullDescription.Text, *rule.Help.Text} {
					if text == "" || len(text) > 1024 {
						t.Errorf("rule %s has a text of %d bytes", *rule.ID, len(text))
					}
				}
			}
			for _, res := range run.Results {
				at := res.Locations[0].PhysicalLocation
				if res.PartialFingerprints["primaryLocationLineHash"] == "" || *at.ArtifactLocation.URI == "" || *at.Region.StartLine < 1 || len(res.Suppressions) > 0 {
					t.Errorf("GitHub would not show or track: %s", *res.Message.Text)
				}
			}
		})
	}
}

func TestANoteOfEveryRootIsSaidOnce(t *testing.T) {
	r := &result.Report{Command: "check"}
	for _, name := range []string{"a", "b", "c"} {
		r.Scenarios = append(r.Scenarios, result.Scenario{
			Name: name, Resources: []result.Resource{{Address: "x.y", Status: result.Passed}}, Notes: []string{"Shared remark.", "Remark on " + name},
		})
	}
	r.Settle()
	for _, format := range []Format{Text, Markdown} {
		got := rendered(t, format, r, Options{})
		wantAll(t, got, "In every root that was checked: Shared remark.", "Remark on a", "Remark on c")
		if strings.Count(got, "Shared remark") != 1 || len(r.Scenarios[0].Notes) != 2 {
			t.Errorf("want the note once, and the report unchanged:\n%s", got)
		}
	}
}
