//go:build slow

package runner_test

import (
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

func TestACreateThatAdoptsADefaultIsAKnockOn(t *testing.T) {
	root := awsCase(t, testenv.Moto(t), verdictCase("adopt-default"))
	root.Options.NoProbe = true
	for engine, importsOnly := range map[string]bool{recentEngine: false, "tofu@1.11.5": true} {
		root.Options.Engines = []string{engine}
		report, err := runner.Check(t.Context(), runner.CheckOptions{Dir: root.Dir, ImportsOnly: importsOnly}, root.Options)
		must(t, err)
		wantVerdict(t, report, map[bool]int{false: 0, true: 2}[importsOnly], "warning knock-on aws_default_security_group.legacy")
		if f := report.Scenarios[0].Findings[0]; f.Action != "create" || len(f.Cause) != 1 || f.Cause[0] != "aws_vpc.legacy" {
			t.Errorf("%+v", f)
		}
	}
}
