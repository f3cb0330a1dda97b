//go:build slow

package runner_test

import (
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
