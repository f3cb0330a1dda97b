package runner

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tfroundtrip/tfroundtrip/internal/command/shrinkcmd"
	"github.com/tfroundtrip/tfroundtrip/internal/search/shrink"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// ShrinkOptions say what Shrink reduces.
type ShrinkOptions struct {
	// Path is one scenario. Out must be a new or empty folder.
	Path, Out string
	// Finding is a kind, a resource, KIND:RESOURCE or a fingerprint. Of the findings
	// that it matches, errors first, the first is kept. Empty matches any error.
	Finding string
}

// Shrink reduces a scenario to the fewest blocks and arguments that keep a finding, and
// writes it with a bug report. Its report is that of the fixture that it wrote.
func Shrink(ctx context.Context, what ShrinkOptions, options Options) (*result.Report, error) {
	if err := shrink.CheckTarget(what.Out); err != nil {
		return nil, err
	}
	c, err := newCommand(options)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	sel, err := c.selectJobs(Suite{Paths: []string{cmp.Or(what.Path, ".")}})
	if err != nil {
		return nil, err
	} else if len(sel.jobs) > 1 {
		return nil, fmt.Errorf("shrink takes one scenario on one engine, and this names %d", len(sel.jobs))
	}
	original := sel.jobs[0]
	s := &shrinkcmd.Shrink{Shared: c.Shared, Original: original.Job, Finding: what.Finding, Out: what.Out}
	if err := s.Check(); err != nil {
		return nil, err
	}
	if original.Risk != "" {
		original.Risk += ", and will run many times with arguments removed, so default names and values will be used"
	}
	if err := c.AskApproval(ctx, jobsIn(sel.jobs)...); err != nil {
		return nil, err
	}
	outcome, notes, err := s.Run(ctx)
	if err != nil {
		outcome.Status, outcome.Reason = result.Errored, err.Error()
	}
	c.Progress.Done(&outcome)
	report := c.NewReport(ctx, result.CommandShrink, []result.Scenario{outcome})
	report.Notes = notes
	return report, nil
}
