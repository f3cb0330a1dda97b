//go:build slow

package runner_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

func TestTwoRefusalsAreFixedTogether(t *testing.T) {
	moto := testenv.Moto(t)
	root := newOwnedRoot(t, casePath("changes/upgrade-two-errors-no-advice"), recentEngine, "aws", "5.100.0", moto.Env)
	root.Plain(t, "apply", "-auto-approve")
	check := runner.CheckOptions{Dir: root.Dir, Upgrade: &result.Upgrade{Provider: "aws", To: "6.46.0"}}
	report, err := runner.Check(t.Context(), check, root.Options)
	must(t, err)
	wantErrors(t, report, 2, "new invalid-config upgrade aws_eip.a", "new invalid-config upgrade aws_launch_template.t")
	wantClass(t, report, "aws_eip.a", result.Overrides, `remove vpc and set domain to "vpc"`)
	wantClass(t, report, "aws_launch_template.t", result.Overrides, `set ebs_optimized to "true"`)
	if got := describe(report, result.Warning); !slices.Equal(got, []string{"new schema-change upgrade aws_eip vpc"}) {
		t.Errorf("warnings: %q", got)
	}

	fixed, err := runner.Fix(t.Context(), check, runner.FixOptions{Overrides: true}, root.Options)
	must(t, err)
	wantErrors(t, fixed.Report, 0)
	upgraded := newOwnedRoot(t, root.Dir, recentEngine, "aws", "6.46.0", moto.Env)
	if out := upgraded.Plain(t, "plan", "-no-color"); !strings.Contains(out, "No changes.") {
		t.Error(out)
	}
}

func TestAMoveThatReplacesFails(t *testing.T) {
	root := newOwnedRoot(t, casePath("changes/moved-replace-is-green"), recentEngine, "aws", "6.46.0", testenv.Moto(t).Env)
	root.Plain(t, "apply", "-auto-approve")
	must(t, os.Rename(filepath.Join(root.Dir, "main.tf.after"), filepath.Join(root.Dir, "main.tf")))
	const moved = "aws_cloudwatch_log_group.new"
	check := func(check runner.CheckOptions) *result.Report {
		check.Dir = root.Dir
		report, err := runner.Check(t.Context(), check, root.Options)
		must(t, err)
		return report
	}
	if report := check(runner.CheckOptions{Resources: []string{moved}}); report.ExitCode() == result.ExitClean {
		t.Error(asJSON(t, report))
	}
	report := check(runner.CheckOptions{Roots: runner.Roots{Recursive: true, AllowEmpty: true}})
	wantErrors(t, report, 2, "replace plan "+moved+" name")
	wantClass(t, report, moved, result.Overrides, `"moved-case"`)
	report = check(runner.CheckOptions{Upgrade: &result.Upgrade{Provider: "aws", To: "6.46.0"}})
	wantErrors(t, report, 1)
	wantText(t, report, "--provider aws=VERSION")
}

func TestNightlyDriftFails(t *testing.T) {
	moto := testenv.Moto(t)
	root := newOwnedRoot(t, casePath("changes/nightly-drift-is-green"), recentEngine, "aws", "6.46.0", moto.Env)
	root.Plain(t, "apply", "-auto-approve")
	// Another copy of the root makes the change outside.
	other := newOwnedRoot(t, root.Dir, recentEngine, "aws", "6.46.0", moto.Env)
	writeFiles(t, other.Dir, "-- override.tf --\nresource \"aws_cloudwatch_log_group\" \"audit\" { retention_in_days = 1 }\n")
	other.Plain(t, "apply", "-auto-approve")
	report, err := runner.Check(t.Context(), runner.CheckOptions{Dir: root.Dir, NoChanges: true}, root.Options)
	must(t, err)
	wantChanges(t, report, 2, "error update aws_cloudwatch_log_group.audit outside")
	wantClass(t, report, "aws_cloudwatch_log_group.audit", result.Overrides, "set retention_in_days to 1")
}

// The new release drops legacy and requires owner, which the state has for one resource only.
func TestRefusalsWithAnotherWorkspace(t *testing.T) {
	t.Parallel()
	evolving := func(name, more string) string {
		return "resource \"faulty_evolving\" \"" + name + "\" {\n  name = \"" + name + "-${terraform.workspace}\"\n" + more + "}\n"
	}
	const lost = "  owner = \"me\"\n  legacy = \"x\"\n"
	config := evolving("a", lost) + evolving("none", lost+"  count = 0\n")
	root := applied(t, recentEngine, config)
	for _, args := range []string{"workspace new prod", "apply -auto-approve", "workspace select default"} {
		root.Plain(t, strings.Fields(args)...)
	}
	root.Options.NoAdvice = false
	next := testenv.Faulty(t, testenv.FaultyBuild{Release: 2})
	check := runner.CheckOptions{Dir: root.Dir, Upgrade: &result.Upgrade{Provider: "faulty", To: next}}
	fix := func() *runner.Fixed {
		fixed, err := runner.Fix(t.Context(), check, runner.FixOptions{Overrides: true, DryRun: true}, root.Options)
		must(t, err)
		return fixed
	}
	if fixed := fix(); strings.Count(fixed.Patch, "-  legacy") != 2 {
		t.Errorf("want both edits:\n%s\n%s", fixed.Patch, asJSON(t, fixed.Report))
	}

	// An error with no edit stops the plan, so the other edits are named and not written.
	root.Write(t, config+evolving("ownerless", ""))
	fixed := fix()
	wantText(t, fixed.Report, "The new release requires a value for owner")
	if wantText(t, fixed.Report, "The new release accepts the block if you remove legacy"); fixed.Patch != "" {
		t.Error(fixed.Patch)
	}
}
