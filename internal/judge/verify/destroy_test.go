package verify

import (
	"slices"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/engine"
)

// An engine that has lost its state destroys nothing and succeeds, so the
// journal decides what may still exist.
func TestJournalOutlivesALostState(t *testing.T) {
	create := func(addr, step string) engine.Event {
		return engine.Event{Type: step, Address: addr, Action: "create", ID: map[string]string{"apply_complete": "id"}[step]}
	}
	journal := engine.Outcome{
		Events: []engine.Event{
			create("t.lost", "apply_start"), create("t.lost", "apply_complete"),
			create("t.destroyed", "apply_start"), create("t.destroyed", "apply_complete"),
			create("t.in_flight", "apply_start"), create("t.refused", "apply_start"), create("t.cancelled", "apply_start"),
			{Type: "apply_complete", Address: "t.destroyed", Action: "delete"},
		},
		Errors: []engine.Diagnostic{{Summary: "Invalid name", Address: "t.refused"}, {Summary: "creating: context canceled", Address: "t.cancelled"}},
	}
	var got []string
	for _, left := range unsettled(journal, &Tally{}) {
		got = append(got, left.Address)
	}
	if slices.Sort(got); !slices.Equal(got, []string{"t.cancelled", "t.in_flight", "t.lost"}) {
		t.Errorf("got %q", got)
	}
}
