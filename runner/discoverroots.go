package runner

import (
	"context"
	"errors"
	"sync"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/search/ids"
)

// otherRoots gives, for each root of a check, a function that reads the states of the others, so
// that a search matches none of their objects. A state is read once, and only when a search asks.
func (c *command) otherRoots(ctx context.Context, sel *rootSelection) func(*job) func() []ids.OtherState {
	states := map[*job]func() ids.OtherState{}
	for _, j := range sel.allShards {
		states[j] = sync.OnceValue(func() ids.OtherState { return c.readRootState(ctx, j) })
	}
	return func(j *job) func() []ids.OtherState {
		return func() (others []ids.OtherState) {
			for _, other := range sel.allShards {
				if other != j && other.Engine == j.Engine && other.root.HasState {
					others = append(others, states[other]())
				}
			}
			return others
		}
	}
}

func (c *command) readRootState(ctx context.Context, j *job) ids.OtherState {
	read := ids.OtherState{Name: "the root " + j.Scenario.Name}
	outcome := c.lookAt(ctx, j.Spec, "reading its state", func(_ context.Context, a *attempt.Attempt) error {
		read.State = a.State
		return nil
	})
	if read.State == nil {
		read.Err = errors.New(outcome.Reason)
	}
	return read
}
