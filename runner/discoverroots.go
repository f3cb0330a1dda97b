package runner

import (
	"context"
	"errors"
	"sync"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/search/ids"
	"github.com/tfroundtrip/tfroundtrip/result"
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
	spec := j.Spec
	spec.Label += " (reading its state)"
	root := attempt.RootSource{OneOfMany: true, DeferProviders: true}
	outcome := c.Run(ctx, spec, root, func(_ context.Context, a *attempt.Attempt) error {
		read.State = a.State
		return nil
	})
	done := result.Scenario{Name: spec.Label, Status: result.Passed, DurationMS: outcome.DurationMS}
	if read.State == nil {
		done.Status, read.Err = result.Errored, errors.New(c.Settle(outcome).Reason)
	}
	c.Progress.Done(&done)
	return read
}
