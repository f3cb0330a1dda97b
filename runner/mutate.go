package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/command/mutatecmd"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// MutateOptions shape the search of Mutate.
type MutateOptions struct {
	// Budget, if set, bounds the search over all recordings. The crashes that it has
	// found are confirmed afterwards.
	Budget time.Duration
	// Seed orders the mutations that are equally likely, and so chooses those within a budget.
	Seed uint64
	// HangLimit is how long a provider may be silent before it is taken to hang. The default is 30s.
	HangLimit time.Duration
	// Out, if set, is a new or empty folder that gets a recording of each crash.
	Out string
}

const defaultHangLimit = 30 * time.Second

// Mutate changes the replies in recordings, and reports each change that crashes a
// provider. It creates nothing, and reaches no cloud.
func Mutate(ctx context.Context, suite Suite, mutate MutateOptions, options Options) (*result.Report, error) {
	if err := mutate.validate(options); err != nil {
		return nil, err
	}
	c, err := newCommand(options)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	sel, err := c.selectJobs(suite)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(sel.jobs, func(j *job) bool { return !j.Scenario.Recording }); i >= 0 {
		return nil, fmt.Errorf("%s is not a recording; make one with `tfroundtrip run --record DIR`", sel.jobs[i].Scenario.Name)
	}

	var started, skipped atomic.Int64
	report, err := c.runJobs(ctx, result.CommandMutate, sel, func(ctx context.Context, j *job) result.Scenario {
		position := int(started.Add(1))
		if mutate.Budget > 0 && time.Since(c.Start) >= mutate.Budget && position > 1 {
			skipped.Add(1)
			return result.Scenario{Name: j.Scenario.Name, Engine: j.Engine, Reason: "the budget ended before its turn"}
		}
		turns := 1 + max(len(sel.jobs)-position, 0)/c.Parallel
		mutation := &mutatecmd.Mutation{
			Recorded: j.Recorded, Seed: mutate.Seed, HangLimit: cmp.Or(mutate.HangLimit, defaultHangLimit), Out: mutate.Out,
			Deadline: func() time.Time { return mutate.deadline(c.Start, turns) },
		}
		return mutation.Run(ctx, c.Shared, j.Spec)
	})
	if err != nil {
		return nil, err
	}
	if n := skipped.Load(); n > 0 {
		report.Notes = append(report.Notes, fmt.Sprintf("The search was cut short: the budget ended before %d of %d recordings were begun.", n, len(sel.jobs)))
	}
	return report, nil
}

// deadline gives a search an equal share of what is left of the budget, so that a large
// recording does not use it all. turns counts this search and those that wait for its end.
func (m MutateOptions) deadline(start time.Time, turns int) time.Time {
	if m.Budget == 0 {
		return time.Time{}
	}
	return time.Now().Add((m.Budget - time.Since(start)) / time.Duration(turns))
}

func (m MutateOptions) validate(options Options) error {
	switch {
	case m.Budget < 0 || m.HangLimit < 0:
		return errors.New("a time limit cannot be negative")
	case len(options.Engines) > 1:
		return errors.New("mutate takes one engine, since its search needs none")
	case m.Out == "":
		return nil
	}
	return files.CheckEmptyFolder(m.Out)
}
