package verify

import (
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// AddFaults records the crashes and the protocol faults of a run, and returns its other problems.
func (t *Tally) AddFaults(stage result.Stage, run plan.Run) []plan.Problem {
	t.AddCrashes(stage, run.Crashes)
	return t.reportProtocolFaults(stage, run.Problems)
}
