package probe_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/search/probe"
	"github.com/tfroundtrip/tfroundtrip/internal/testenv/plantest"
	"github.com/tfroundtrip/tfroundtrip/result"
)

func TestConflicts(t *testing.T) {
	root, state := plantest.Open(t, "testdata/conflicts")
	var tally verify.Tally
	own, err := verify.PlanAsWritten(t.Context(), root, &tally, state)
	if err != nil {
		t.Fatal(err)
	}
	imported, _ := own.Judge(&tally, own.Snapshot.Importing())
	tally.Findings = nil
	if err := probe.Run(t.Context(), root, &tally, own.Snapshot.State, imported); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range tally.Findings {
		got = append(got, fmt.Sprint(f.Severity, " ", f.Kind, " ", f.Resource, " ", f.Paths))
	}
	want := []string{
		"warning exclusive faulty_thing.computed [size_gb size_mb]",
		"warning exclusive faulty_thing.elsewhere [size_gb size_mb]",
		"error exclusive faulty_thing.planned [rule_id rule_name]",
		"error exclusive faulty_thing.validated [target_id target_name]",
	}
	if difference := cmp.Diff(want, got); difference != "" || tally.Status("faulty_thing.clean") != result.Passed {
		t.Errorf("%s\nthe clean one: %+v", difference, tally.Resource("faulty_thing.clean"))
	}
}
