package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/list"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/coverage"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// CoverageOf gives a report's row for a type, or nil.
func CoverageOf(r *result.Report, typeName string) *result.Coverage {
	if i := slices.IndexFunc(r.Coverage, func(c result.Coverage) bool { return c.Type == typeName }); i >= 0 {
		return &r.Coverage[i]
	}
	return nil
}

// addLosses adds to the audit of a type what the baseline verified and this audit did not. What the provider
// no longer has or accepts is a finding. Any other loss may be the audit's own, so it leaves the type unverified.
func addLosses(s *result.Scenario, now, then *result.Coverage) {
	if now == nil || then == nil || now.Importable == nil || !lo.FromPtr(then.Importable) || len(s.Resources) == 0 {
		return
	}
	resource := &s.Resources[0]
	// The losses against an earlier baseline say nothing about this one.
	s.Findings = slices.DeleteFunc(slices.Clone(s.Findings), func(f result.Finding) bool {
		return f.Kind == result.KindInvalidConfig || f.Kind == result.KindImportFailed && !*now.Importable
	})
	if !*now.Importable {
		s.Findings = append(s.Findings, result.Finding{
			Kind: result.KindImportFailed, Severity: result.Error, Stage: result.StageImport,
			Resource: resource.Address,
			Summary:  "the baseline imported it, and now the type has no importer",
		})
		return
	}
	var lost, unverified []string
	for _, was := range then.Arguments {
		if was.Status != result.ArgumentVerified || slices.ContainsFunc(lost, func(block string) bool {
			return coverage.Within(was.Path, block)
		}) {
			continue
		}
		f := result.Finding{
			Kind: result.KindInvalidConfig, Severity: result.Error, Stage: result.StageUpgrade,
			Resource: resource.Address, Paths: []string{was.Path},
		}
		switch is, exists := lo.Find(now.Arguments, func(a result.ArgumentCoverage) bool {
			return a.Path == was.Path
		}); {
		case !exists:
			f.Summary = "the baseline verified this argument, and now the type does not have it"
		case is.Status == result.ArgumentRefused:
			f.Summary, f.Detail = "the baseline verified this argument, and now every value that was tried is refused", is.Reason
		case is.Status == result.ArgumentVerified || is.Status == result.ArgumentFaulty:
			continue
		default:
			unverified = append(unverified, is.Path+" ("+cmp.Or(is.Reason, string(is.Status))+")")
			continue
		}
		lost, s.Findings = append(lost, was.Path), append(s.Findings, f)
	}
	newlyFaulty := slices.ContainsFunc(now.Arguments, func(a result.ArgumentCoverage) bool {
		return a.Status == result.ArgumentFaulty && coverage.Verifies(*then, []string{a.Path})
	})
	if len(unverified) > 0 && len(lost) == 0 && !newlyFaulty && resource.Status != result.Errored {
		const most = 5
		resource.Status = result.Errored
		resource.Reason = "the baseline verified arguments that this audit did not: " +
			strings.Join(list.Abridge(unverified, most), ", ")
	}
}
