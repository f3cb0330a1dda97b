package report

import (
	"cmp"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// harm grades what an apply would do to a real object, the worst first.
type harm int

const (
	harmDestroyed harm = iota
	harmReplaced
	harmWritten
	harmUnknown
	harmStateOnly
	harmNone
)

func findingHarm(f *result.Finding) harm {
	switch {
	case f.Action == "delete":
		return harmDestroyed
	case f.Action == "replace" || f.Kind == result.KindReplace:
		return harmReplaced
	case f.Effect != nil && f.Effect.Verdict == result.EffectWrite:
		return harmWritten
	case f.Effect != nil && f.Effect.Verdict == result.EffectStateOnly:
		return harmStateOnly
	}
	return harmUnknown
}

// worstHarm looks only at the findings that would fail, or are always shown in full.
func worstHarm(s *result.Scenario) harm {
	worst := harmNone
	for _, f := range s.Findings {
		if f.Fails(result.Error) || alwaysInFull(&f) {
			worst = min(worst, findingHarm(&f))
		}
	}
	for _, change := range s.OtherChanges {
		worst = min(worst, findingHarm(&result.Finding{Action: change.Action}))
	}
	return worst
}

// orderFindings puts findings in the order failing, new, fixed and the rest, and
// those of each part in the order of their harm.
func orderFindings(r *result.Report, findings []result.Finding) []result.Finding {
	part := func(f *result.Finding) int {
		switch {
		case r.Fails(f):
			return 0
		case f.Change == result.New && f.Expected == "":
			return 1
		case f.Change == result.Fixed:
			return 2
		}
		return 3
	}
	return slices.SortedStableFunc(slices.Values(findings), func(a, b result.Finding) int {
		return cmp.Or(cmp.Compare(part(&a), part(&b)), cmp.Compare(findingHarm(&a), findingHarm(&b)))
	})
}

// compareWorst orders scenarios by status and then by harm, the worst first.
func compareWorst(a, b scenarioView) int {
	rank := func(s *result.Scenario) int {
		if nothingToCheck(s) {
			return 4
		}
		return slices.Index([]result.Status{result.Errored, result.Failed, result.Skipped, result.Passed}, s.Status)
	}
	return cmp.Or(cmp.Compare(rank(a.Scenario), rank(b.Scenario)), cmp.Compare(a.harm, b.harm))
}

// nothingToCheck is true of, for example, a root module with no import block.
func nothingToCheck(s *result.Scenario) bool {
	return s.Status == result.Skipped && len(s.Resources)+len(s.Findings)+len(s.OtherChanges) == 0
}
