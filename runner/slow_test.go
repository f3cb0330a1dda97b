//go:build slow

package runner_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

func TestAWSCasesAgreeWithoutTheHost(t *testing.T) {
	for _, c := range awsCases {
		t.Run(c.name(), func(t *testing.T) { agreeWithoutHost(t, c) })
	}
}

func TestListenerWithItsLoadBalancer(t *testing.T) {
	t.Parallel()
	options := testOptions(t)
	options.Engines = []string{"terraform@1.7.5"}
	knownCase{folder: "aws/lb-listener", exit: 2, errors: []string{listenerDrift, listenerExclusive}}.verify(t, options)
}

func TestBisectTheListener(t *testing.T) {
	t.Parallel()
	options := testOptions(t)
	options.Engines = nil
	span := runner.Range{Path: casePath("aws/lb-listener"), Provider: "aws", From: "5.46.0", To: "5.100.0", Finding: "exclusive"}
	report, err := runner.Bisect(t.Context(), span, options)
	must(t, err)
	tried := map[string]bool{}
	for _, step := range report.Bisect.Steps {
		tried[step.Version] = true
	}
	t.Logf("%d of %d releases in %d ms", len(tried), report.Bisect.Releases, report.DurationMS)
	if report.FirstChanged != "5.69.0" || len(tried) > 9 || report.ExitCode() != 0 {
		t.Errorf("got:\n%s", asJSON(t, report))
	}
}

func TestLibraryIsStable(t *testing.T) {
	testenv.GoogleOnPath(t)
	var first []string
	for run := range 3 {
		options := testOptions(t)
		options.Engines, options.Approve, options.NoAdvice = nil, nil, false
		report := runFolder(t, filepath.Join("..", "scenarios"), options)
		var fingerprints []string
		for _, s := range report.Scenarios {
			if s.Status != passed {
				t.Errorf("%s", asJSON(t, &result.Report{Scenarios: []result.Scenario{s}}))
			}
			for _, f := range s.Findings {
				fingerprints = append(fingerprints, s.Name+" "+f.Fingerprint)
			}
		}
		t.Logf("%d scenarios, %d findings, %d ms", len(report.Scenarios), len(fingerprints), report.DurationMS)
		if run == 0 {
			first = fingerprints
		}
		if difference := cmp.Diff(first, fingerprints); difference != "" || len(report.Scenarios) < 40 {
			t.Errorf("%d scenarios; fingerprints of run %d:\n%s", len(report.Scenarios), run+1, difference)
		}
	}
}

func TestProbingSubnetsIsBounded(t *testing.T) {
	t.Parallel()
	commands := func(count int) int {
		dir := copyAWSCase(t, "network")
		writeFiles(t, dir, fmt.Sprintf(`resource "aws_vpc" "main" { cidr_block = "10.0.0.0/16" }
resource "aws_subnet" "zone" {
  count             = %d
  vpc_id            = aws_vpc.main.id
  cidr_block        = cidrsubnet(aws_vpc.main.cidr_block, 8, count.index)
  availability_zone = "us-west-2a"
}`, count))
		report := runFolder(t, dir, testOptions(t))
		wantErrors(t, report, 0)
		if conflicts := strings.Count(strings.Join(describe(report, result.Warning), "\n"), "exclusive"); conflicts != count {
			t.Errorf("%d conflicts on %d subnets", conflicts, count)
		}
		return commandCount(report, "probe")
	}
	one, many := commands(1), commands(200)
	t.Logf("probing took %d engine commands for one subnet, and %d for 200", one, many)
	if one > 10 || many > 3*one {
		t.Error("that is too many")
	}
}

func TestListenerImportBreaksInAnUpgrade(t *testing.T) {
	t.Parallel()
	dir := copyAWSCase(t, "lb-listener-quick")
	config, err := os.ReadFile(filepath.Join(dir, "main.tf"))
	must(t, err)
	head, _, _ := strings.Cut(string(config), "    forward {")
	writeFiles(t, dir, head+"    target_group_arn = aws_lb_target_group.app.arn\n  }\n}\n")
	options := testOptions(t)
	options.Engines = nil
	report := upgradeFolder(t, dir, result.Upgrade{Provider: "aws", From: "5.35.0", To: "5.36.0"}, options)
	wantErrors(t, report, 2, "new drift import aws_lb_listener.http default_action[0].forward", "new "+listenerExclusive)
}

// copyAWSCase copies a case together with the suite file that gives it moto.
func copyAWSCase(t *testing.T, name string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), name)
	must(t, os.CopyFS(dir, os.DirFS(casePath("aws/"+name))))
	suite, err := os.ReadFile(casePath("aws/suite.hcl"))
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "suite.hcl"), suite, 0o644))
	return dir
}
