package runner

import (
	"context"
	"sync"

	"github.com/tfroundtrip/tfroundtrip/internal/command/runcmd"
	"github.com/tfroundtrip/tfroundtrip/internal/record/archive"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Run creates each scenario's resources, imports them again, plans, and destroys them.
func Run(ctx context.Context, suite Suite, options Options) (*result.Report, error) {
	c, err := newCommand(options)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	sel, err := c.selectJobs(suite)
	if err != nil {
		return nil, err
	}
	if err := sel.planRecordings(options); err != nil {
		return nil, err
	}
	var coverage []result.Coverage
	var mu sync.Mutex
	report, err := c.runJobs(ctx, result.CommandRun, sel, func(ctx context.Context, j *job) result.Scenario {
		live := j.Live()
		live.EngineThreads, live.Recording = j.cores, j.record.recording(j, archive.ByRun)
		outcome, rows := runcmd.RoundTrip(ctx, c.Shared, j.Job, live)
		mu.Lock()
		defer mu.Unlock()
		coverage = append(coverage, rows...)
		return outcome
	})
	if err == nil {
		report.Coverage = result.MergeCoverage(coverage...)
	}
	return report, err
}
