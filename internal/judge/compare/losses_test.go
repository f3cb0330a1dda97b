package compare_test

import (
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/compare"
	"github.com/tfroundtrip/tfroundtrip/result"
)

func TestAnAuditLosesNothingThatItsBaselineVerified(t *testing.T) {
	audit := func(importable bool, status result.ArgumentStatus) *result.Report {
		r := &result.Report{
			Command: result.CommandAudit,
			Scenarios: []result.Scenario{{Name: "x_role",
				Resources: []result.Resource{{Address: "x_role.audit", Status: result.Passed}}}},
			Coverage: []result.Coverage{{Type: "x_role", Importable: &importable}},
		}
		if status != "" {
			r.Coverage[0].Arguments = []result.ArgumentCoverage{{Path: "ttl", Status: status}}
		}
		r.Settle()
		return r
	}
	for name, test := range map[string]struct {
		now  *result.Report
		exit int
		kind result.Kind
	}{
		"the same":       {audit(true, result.ArgumentVerified), 0, ""},
		"no importer":    {audit(false, result.ArgumentUntried), 2, result.KindImportFailed},
		"no argument":    {audit(true, ""), 2, result.KindInvalidConfig},
		"refused values": {audit(true, result.ArgumentRefused), 2, result.KindInvalidConfig},
		"no value tried": {audit(true, result.ArgumentUntried), 1, ""},
	} {
		// `report --baseline` compares a report that has been compared before.
		for range 2 {
			compare.Baseline(test.now, audit(true, result.ArgumentVerified))
			var kinds result.Kind
			for _, f := range test.now.Scenarios[0].Findings {
				kinds += f.Kind
			}
			if test.now.ExitCode() != test.exit || kinds != test.kind {
				t.Errorf("%s gives exit status %d and %+v", name, test.now.ExitCode(), test.now.Scenarios)
			}
		}
	}
}

func TestANewFindingFailsAnAuditThoughATestIgnoresIt(t *testing.T) {
	audit := func(findings ...result.Finding) *result.Report {
		return &result.Report{Command: result.CommandAudit, Scenarios: []result.Scenario{{
			Name: "x_role", Findings: findings,
			Resources: []result.Resource{{Address: "x_role.audit", Status: result.Passed}},
		}}}
	}
	known := result.Finding{
		Kind: result.KindDrift, Severity: result.Error, Stage: result.StageImport, Resource: "x_role.audit",
		Paths: []string{"ttl"}, Expected: `ImportStateVerifyIgnore has "ttl"`,
	}
	for exit, baseline := range map[int]*result.Report{0: audit(known), 2: audit()} {
		now := audit(known)
		baseline.Settle()
		compare.Baseline(now, baseline)
		if now.ExitCode() != exit {
			t.Errorf("the exit status is %d, not %d: %+v", now.ExitCode(), exit, now.Scenarios)
		}
	}
}
