package report

import (
	"testing"

	"github.com/tfroundtrip/tfroundtrip/result"
)

func TestAStoppedComparisonCountsOnlyTypes(t *testing.T) {
	r := &result.Report{
		Command: result.CommandAudit, Upgrade: &result.Upgrade{Provider: "toy", From: "1.0.0", To: "2.0.0"},
		Coverage: []result.Coverage{{Type: "toy_box"}},
		Scenarios: []result.Scenario{
			{Name: "toy_box", Status: result.Errored, Reason: "it was interrupted"},
			{Name: "audit toy", Status: result.Errored, Reason: "it was interrupted"},
		},
	}
	r.Settle()
	wantAll(t, rendered(t, Text, r, Options{}), "compared 0 of 1 type (1 errored)")
}

func TestAComparisonWithNoChangedTypeSaysSo(t *testing.T) {
	r := &result.Report{Command: result.CommandAudit, Upgrade: &result.Upgrade{Provider: "toy"}, AllowEmpty: true}
	r.Settle()
	wantAll(t, rendered(t, Text, r, Options{}), "none of the chosen types has changed")
}
