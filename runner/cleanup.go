package runner

import (
	"context"
	"errors"
	"fmt"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/ledger"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// CleanupOptions tune Cleanup.
type CleanupOptions struct {
	// CredentialsRotated vouches that changed credentials lead to the same account.
	CredentialsRotated bool
	// DryRun only names what is left.
	DryRun bool
}

// Cleanup destroys what earlier runs created and left. It acts on their records
// alone, and leaves alone the runs that are still alive.
func Cleanup(ctx context.Context, cleanup CleanupOptions, options Options) (*result.Report, error) {
	c, err := newCommand(options)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	stateDir, err := ledger.Dir(c.StateDir)
	if err != nil {
		return nil, err
	}
	entries, alive, err := ledger.Claim(stateDir)
	if err != nil {
		return nil, err
	}
	var results []result.Scenario
	for _, entry := range entries {
		record, err := entry.Read()
		switch {
		case errors.Is(err, ledger.ErrNoRecord) && cleanup.DryRun:
			err = entry.Release()
		case errors.Is(err, ledger.ErrNoRecord):
			err = errors.Join(session.EndOrphans(ctx, entry.Dir), entry.Remove())
		case err != nil:
			err = errors.Join(err, entry.Release())
		default:
			results = append(results, cleanUp(ctx, entry, record, cleanup, options))
		}
		if err != nil {
			results = append(results, result.Scenario{Name: entry.Dir, Status: result.Errored, Reason: err.Error()})
		}
	}
	report := c.NewReport(ctx, result.CommandCleanup, results)
	if alive > 0 {
		report.Notes = append(report.Notes, fmt.Sprintf("Runs that are still in progress were skipped: %d.", alive))
	}
	return report, nil
}

func cleanUp(ctx context.Context, entry *ledger.Entry, record ledger.Record, cleanup CleanupOptions, options Options) result.Scenario {
	options.Source = record.Source
	c, err := newCommand(options)
	if err != nil {
		return result.Scenario{Name: record.Scenario, Status: result.Errored, Reason: errors.Join(err, entry.Release()).Error()}
	}
	defer c.Close()
	spec := attempt.Spec{Scenario: &scenario.Scenario{Name: record.Scenario, Dir: record.Dir}, Label: record.Scenario}
	source := &attempt.Abandoned{Entry: entry, Record: record, CredentialsRotated: cleanup.CredentialsRotated, DryRun: cleanup.DryRun}
	outcome := c.Settle(c.Run(ctx, spec, source, source.Resume))
	c.Progress.Done(&outcome)
	return outcome
}
