package runner

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/compare"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// ErrNotApproved is the error of a workflow that was not allowed to create.
var ErrNotApproved = attempt.ErrNotApproved

// runJobs runs the jobs side by side, and compares them with the baseline.
func (c *command) runJobs(ctx context.Context, name string, sel *selection, one func(context.Context, *job) result.Scenario) (*result.Report, error) {
	if err := c.AskApproval(ctx, jobsIn(sel.jobs)...); err != nil {
		return nil, err
	}
	results := make([]result.Scenario, len(sel.jobs))
	queue := sel.queue()
	// Engines that each take all cores lose time contending for them.
	cores := max(runtime.GOMAXPROCS(0)/max(min(c.Parallel, len(queue)), 1), 1)
	// One scenario's engines take turns, as they would create the same names.
	sideBySide(c.Parallel, queue, func(positions []int) {
		for _, i := range positions {
			sel.jobs[i].cores = cores
			results[i] = c.withRetries(ctx, sel.jobs[i], sel.suite.Retries, one)
		}
	})

	report := c.NewReport(ctx, name, results)
	report.Shard, report.Notes = sel.shard, sel.notes
	if sel.suite.Baseline != nil {
		compare.Baseline(report, sel.suite.Baseline)
	}
	return report, nil
}

// queue groups the positions of jobs by scenario, those known to be slow first.
func (sel *selection) queue() [][]int {
	var groups [][]int
	for i, j := range sel.jobs {
		if i == 0 || j.Scenario != sel.jobs[i-1].Scenario {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], i)
	}
	if baseline := sel.suite.Baseline; baseline != nil {
		took := map[string]int64{}
		for _, s := range baseline.Scenarios {
			took[s.Name] += s.DurationMS
		}
		slices.SortStableFunc(groups, func(a, b []int) int {
			return cmp.Compare(took[sel.jobs[b[0]].Scenario.Name], took[sel.jobs[a[0]].Scenario.Name])
		})
	}
	return groups
}

// withRetries tries again what could not be verified, unless it left something
// behind that the next attempt would meet.
func (c *command) withRetries(ctx context.Context, j *job, retries int, one func(context.Context, *job) result.Scenario) result.Scenario {
	outcome := c.Settle(one(ctx, j))
	for count := 2; count <= retries+1; count++ {
		if outcome.Status != result.Errored || len(outcome.Leftovers) > 0 || j.Err != nil || ctx.Err() != nil {
			break
		}
		c.Progress.Log(j.Label, "could not be verified; trying again")
		earlier := outcome
		outcome = c.Settle(one(ctx, j))
		outcome.Attempts, outcome.Flaky = count, outcome.Status != earlier.Status
		if outcome.Flaky {
			outcome.Notes = append(outcome.Notes, "An earlier attempt could not be verified: "+earlier.Reason)
			// What an attempt did find stays found.
			for _, f := range earlier.Findings {
				if !slices.ContainsFunc(outcome.Findings, func(have result.Finding) bool { return have.Fingerprint == f.Fingerprint }) {
					outcome.Findings = append(outcome.Findings, f)
				}
			}
			outcome = c.Settle(outcome)
		}
	}
	shown := outcome
	if j.Label != j.Scenario.Name {
		shown.Engine = j.Engine
	}
	c.Progress.Done(&shown)
	return outcome
}

// sideBySide calls do for each item, for up to limit items at once, and waits for them all.
func sideBySide[T any](limit int, items []T, do func(T)) {
	var group errgroup.Group
	group.SetLimit(limit)
	for _, item := range items {
		group.Go(func() error {
			do(item)
			return nil
		})
	}
	_ = group.Wait() // None returns an error.
}

// lookAt opens a root for the sake of other roots. Its outcome is in no report, so purpose tells
// the user why it runs.
func (c *command) lookAt(
	ctx context.Context, spec attempt.Spec, purpose string, steps func(context.Context, *attempt.Attempt) error,
) result.Scenario {
	spec.Label += " (" + purpose + ")"
	outcome := c.Settle(c.Run(ctx, spec, attempt.RootSource{OneOfMany: true, DeferProviders: true}, steps))
	done := result.Scenario{Name: spec.Label, Status: result.Passed, DurationMS: outcome.DurationMS}
	if outcome.Status == result.Errored || outcome.Status == result.Failed {
		done.Status = result.Errored
	}
	c.Progress.Done(&done)
	return outcome
}
