package attempt

import (
	"context"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/search/advice"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// advise looks for edits that end the findings which no rule covers.
func (a *Attempt) advise(ctx context.Context, baseline *plan.Snapshot, imported []verify.Imported) error {
	wanted := func(f result.Finding) bool { return advice.Needs(f) && !a.coveredByRule(f) }
	if a.NoAdvice || !slices.ContainsFunc(a.Tally.Findings, wanted) {
		return nil
	}
	a.Clock.Stage("advice")
	adviser := &advice.Adviser{Root: a.Root(), Baseline: baseline, Imported: imported, Budget: advice.DefaultBudget}
	return adviser.Run(ctx, &a.Tally, wanted)
}

// coveredByRule reports whether ApplyRules will mark a finding as expected, or drop it.
func (a *Attempt) coveredByRule(f result.Finding) bool {
	kept := a.Rules.ApplyRules([]result.Finding{f}, scenario.RuleContext{
		ProviderVersion: a.providerVersion, Verified: func(string, result.Stage) bool { return false },
	})
	return len(kept) == 0 || kept[0].Expected != ""
}
