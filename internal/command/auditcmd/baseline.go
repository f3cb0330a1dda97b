package auditcmd

import (
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/compare"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/coverage"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// compareWithBaseline marks the findings against the baseline. A type that was out of reach then too
// is nothing new, and only an argument that has now been verified is fixed.
func (au *auditor) compareWithBaseline(report *result.Report) {
	baseline := au.What.Baseline
	if baseline == nil {
		return
	}
	compare.Baseline(report, baseline)
	for i := range report.Scenarios {
		s := &report.Scenarios[i]
		now, then := compare.CoverageOf(report, s.Name), compare.CoverageOf(baseline, s.Name)
		if now == nil || len(s.Resources) == 0 {
			continue
		}
		// A comparison of releases needs no import, so there a type is out of reach only if nothing was created.
		unreached := then != nil && then.Importable == nil && (report.Upgrade == nil || then.Set+now.Set == 0)
		if unreached && au.finished && s.Status == result.Errored {
			s.Status, s.Resources[0].Status = "", result.Skipped
		}
		s.Findings = slices.DeleteFunc(s.Findings, func(f result.Finding) bool {
			return f.Change == result.Fixed && !coverage.Verifies(*now, f.Paths)
		})
	}
	report.Settle()
	for i := range report.Scenarios {
		if s := &report.Scenarios[i]; s.Status == result.Skipped && len(s.Resources) > 0 {
			s.Reason = s.Resources[0].Reason
		}
	}
}
