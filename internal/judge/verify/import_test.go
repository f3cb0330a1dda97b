package verify_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/testenv/plantest"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// The IDs of up and refused are wrong on purpose: the first loses an argument.
func TestImporterJudgesEachResourceAlone(t *testing.T) {
	root, state := plantest.Open(t, "testdata/follower")
	var tally verify.Tally
	baseline, err := verify.PlanAndTally(t.Context(), root, &tally, result.StageReplan, plan.Request{State: state})
	must(t, err)
	importer := verify.Importer{Root: root, Baseline: baseline, Tally: &tally}
	_, err = importer.Run(t.Context(), []verify.Target{
		{Address: "random_integer.up", Method: verify.ByID, ID: "5,1,5", Known: true},
		{Address: "random_integer.down", Method: verify.ByID, ID: "5,5,5", Known: true},
		{Address: "random_integer.refused", Method: verify.ByID, ID: "five", Known: true},
	})
	must(t, err)
	want := []string{"error replace random_integer.up [min] []", "error import-failed random_integer.refused [] []"}
	if difference := cmp.Diff(want, describe(tally.Findings, nil)); difference != "" || tally.Status("random_integer.down") != result.Passed {
		t.Errorf("%s\nthe follower: %+v", difference, tally.Resource("random_integer.down"))
	}
}
