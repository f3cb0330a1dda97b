package verify

import (
	"sync"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/depgraph"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/planfile"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// JudgeSavedPlan gives the result of a plan that was made elsewhere, with its secrets removed.
func (s Scope) JudgeSavedPlan(saved *planfile.Plan, rules *scenario.Scenario) result.Scenario {
	noSchema := func(string, tfjson.ResourceMode, string) *tfjson.SchemaBlock { return nil }
	snapshot := plan.NewSnapshot(saved.Plan, noSchema)
	whole := WholePlan{Snapshot: snapshot, Graph: sync.OnceValue(func() *depgraph.Graph { return depgraph.FromPlan(snapshot) })}
	var t Tally
	_, others := whole.Judge(&t, snapshot.Importing())
	_, others = whole.JudgeChanges(&t, s, others)
	t.PassJudged()
	t.Findings = rules.ApplyRules(t.Findings, scenario.RuleContext{
		Resources: t.Addresses(), ProviderVersion: func(string) string { return "" },
		// A rule may be for a finding that takes a provider, so none is called stale.
		Verified: func(string, result.Stage) bool { return false },
	})

	judged := result.Scenario{
		Reason: "the plan imports nothing",
		Notes: []string{"A plan does not show the import blocks that it skips, nor every reference. With no provider to ask, " +
			"exclusive attributes and invalid state were not probed, and there is no advice. `tfroundtrip check` in the root module does all that."},
	}
	if s.All {
		judged.Reason = "the plan has no resources"
	}
	if saved.Errored {
		judged.Status, judged.Reason = result.Errored, "the plan failed or is not whole, so imports and changes may be missing from the plan"
	}
	SetOtherChanges(&judged, others)
	t.Fill(&judged)
	if saved.Saved {
		for _, f := range judged.Findings {
			for i := range f.Attributes {
				f.Attributes[i].Before, f.Attributes[i].After, f.Attributes[i].Sensitive = nil, nil, true
			}
		}
		judged.Notes = append(judged.Notes, "A saved plan does not say of every value whether it is sensitive, so none is shown; the output of `show -json` does.")
	}
	var secrets secret.Set
	secrets.AddPlan(saved.Plan, noSchema)
	secrets.ScrubScenario(&judged)
	return judged
}
