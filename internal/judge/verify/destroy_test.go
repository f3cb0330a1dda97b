package verify

import (
	"slices"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
)

// An engine that has lost its state destroys nothing and succeeds, so the
// journal decides what may still exist.
func TestJournalOutlivesALostState(t *testing.T) {
	create := func(addr, step string) plan.Event {
		return plan.Event{Type: step, Address: addr, Action: "create", ID: map[string]string{"apply_complete": "id"}[step]}
	}
	journal := plan.Run{
		Events: []plan.Event{
			create("t.lost", "apply_start"), create("t.lost", "apply_complete"),
			create("t.destroyed", "apply_start"), create("t.destroyed", "apply_complete"),
			create("t.in_flight", "apply_start"), create("t.refused", "apply_start"), create("t.cancelled", "apply_start"),
			{Type: "apply_complete", Address: "t.destroyed", Action: "delete"},
		},
		Problems: []plan.Problem{
			{Diagnostic: plan.Diagnostic{Address: "t.refused"}, Class: plan.Classify("Invalid name")},
			{Diagnostic: plan.Diagnostic{Address: "t.cancelled"}, Class: plan.Classify("creating: context canceled")},
		},
	}
	var got []string
	for _, left := range unaccounted(journal, &Tally{}) {
		got = append(got, left.Address)
	}
	if slices.Sort(got); !slices.Equal(got, []string{"t.cancelled", "t.in_flight", "t.lost"}) {
		t.Errorf("got %q", got)
	}
}

func TestForgottenObjectsAreNamed(t *testing.T) {
	got := forgotten(plan.Run{Events: []plan.Event{
		{Type: "apply_complete", Address: "t.kept", Action: "create", ID: "id-1"},
		{Type: "apply_complete", Address: "t.gone", Action: "create", ID: "id-2"},
		{Type: "planned_change", Address: "t.kept", Action: "remove"},
		{Type: "planned_change", Address: "t.gone", Action: "delete"},
	}})
	if len(got) != 1 || got[0].Address != "t.kept" || got[0].ID != "id-1" {
		t.Errorf("got %+v", got)
	}
}
