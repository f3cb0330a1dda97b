package runner

import (
	"context"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/search/advice"
	"github.com/tfroundtrip/tfroundtrip/internal/search/probe"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// examine runs the searches that follow an import. baseline is a plan whose
// state holds all the imported addresses. What rules expect or ignore gets no advice.
func (w *shared) probeAndAdvise(ctx context.Context, s *session.Session, t *verify.Tally, rules *scenario.Scenario, baseline *verify.Snapshot, imported []verify.Imported) error {
	if w.NoProbe {
		s.Note("Exclusive attributes were not looked for.")
	} else {
		s.Clock.Stage("probe")
		if err := probe.Run(ctx, s, t, baseline.State, imported, probe.DefaultBudget); err != nil {
			return err
		}
	}
	wanted := func(f result.Finding) bool { return advice.Needs(f) && !coveredByRule(s, rules, f) }
	if w.NoAdvice || !slices.ContainsFunc(t.Findings, wanted) {
		return nil
	}
	s.Clock.Stage("advice")
	adviser := &advice.Adviser{Session: s, Baseline: baseline, Imported: imported, Budget: advice.DefaultBudget}
	return adviser.Run(ctx, t, wanted)
}

// coveredByRule reports whether the rules will mark a finding as expected, or drop it.
func coveredByRule(s *session.Session, rules *scenario.Scenario, f result.Finding) bool {
	kept := rules.ApplyRules([]result.Finding{f}, scenario.RuleContext{
		ProviderVersion: func(addr string) string { return s.ProviderOf(addr).Version },
		Verified:        func(string, result.Stage) bool { return false },
	})
	return len(kept) == 0 || kept[0].Expected != ""
}
