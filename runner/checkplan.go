package runner

import (
	"path/filepath"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/planfile"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// CheckPlan judges the imports in a saved plan, or in the output of show -json
// for one. It needs no engine and no credentials. An empty failOn is result.Error.
func CheckPlan(path string, failOn result.Severity) (*result.Report, error) {
	if err := (Options{FailOn: failOn}).validate(); err != nil {
		return nil, err
	}
	saved, err := planfile.Read(path)
	if err != nil {
		return nil, err
	}
	noSchema := func(string, tfjson.ResourceMode, string) *tfjson.SchemaBlock { return nil }
	snapshot := plan.NewSnapshot(saved.Plan, noSchema)
	var t verify.Tally
	_, doubtful := verify.JudgePending(&t, snapshot, snapshot.Importing())
	verify.BlockDoubtful(&t, doubtful)

	scenario := result.Scenario{
		Name: filepath.Base(path), Reason: "the plan imports nothing", UnrelatedChanges: snapshot.Unrelated(snapshot.Importing()),
		Notes: []string{"With no provider to ask, exclusive attributes and invalid state were not probed, and there is no advice; " +
			"`tfroundtrip check` in the root module does both."},
	}
	if saved.Errored {
		scenario.Status, scenario.Reason = result.Errored, "the plan failed or is not whole, so imports may be missing from the plan"
	}
	t.Fill(&scenario)
	if saved.Saved {
		for _, f := range scenario.Findings {
			for i := range f.Attributes {
				f.Attributes[i].Before, f.Attributes[i].After, f.Attributes[i].Sensitive = nil, nil, true
			}
		}
		scenario.Notes = append(scenario.Notes, "A saved plan does not say of every value whether it is sensitive, so none is shown; the output of `show -json` does.")
	}
	var secrets secret.Set
	secrets.AddPlan(saved.Plan, noSchema)
	secrets.ScrubScenario(&scenario)
	report := &result.Report{Command: "check", FailOn: failOn, Scenarios: []result.Scenario{scenario}}
	report.Settle()
	return report, nil
}
