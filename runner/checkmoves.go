package runner

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/command/checkcmd"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// unplannedRoot is a root that the check did not plan, and that may manage an object which
// another imports. The root that an object leaves usually has no import block.
type unplannedRoot struct {
	*job
	// importers are the roots whose objects its state may hold: all of them until that state has been read.
	importers []*job
	planned   *verify.RootObjects
	// holdsImport is set once its state has been read, and may hold an imported object.
	holdsImport bool
	// failure says why its state could not be read, or why it could not be planned.
	failure string
}

// findMoves advises blocks for the destroys and creates that are one object, in one root or in two.
func (c *command) findMoves(ctx context.Context, sel *rootSelection, report *result.Report, fixes *checkcmd.FixCollector) {
	byEngine := map[string][]*checkcmd.Movable{}
	for i, j := range sel.jobs {
		if j.movable != nil && c.Added == nil {
			byEngine[j.Engine] = append(byEngine[j.Engine], j.movable.For(&report.Scenarios[i]))
		}
	}
	for _, movables := range byEngine {
		checkcmd.FindMoves(ctx, c.Shared, movables, fixes)
		report.Interrupted, report.DurationMS = ctx.Err() != nil, time.Since(c.Start).Milliseconds()
	}
}

// compareRoots adds the duplicates across roots to the report of the selection's jobs.
func (c *command) compareRoots(ctx context.Context, sel *rootSelection, report *result.Report) {
	others := sel.unplannedRoots(report)
	sideBySide(c.Parallel, others, func(u *unplannedRoot) { c.planForComparison(ctx, u) })
	for _, u := range others {
		u.objects = u.planned // Until now, the other roots were reading it.
	}

	for i, j := range sel.jobs {
		s := &report.Scenarios[i]
		if j.objects.HasImports() {
			s.Findings = j.objects.AddDuplicates(s.Findings, sel.objectsBeside(j))
			// Its last progress line may have said that it passed.
			if s.Status == result.Passed && c.Settle(*s).Status == result.Failed {
				c.Progress.Log(j.Label, "another root has an object that it imports")
			}
		}
		for _, u := range others {
			switch {
			case u.failure == "" || !slices.Contains(u.importers, j) || s.Status == result.Errored:
			case slices.Contains(sel.unchanged, u.job) && !u.holdsImport:
				s.Notes = append(s.Notes, "The state of the unchanged root "+u.Scenario.Name+" could not be read, so it was not compared.")
			default:
				s.Status = result.Errored
				s.Reason = fmt.Sprintf("the root %s may hold an object that this one imports, and could not be read or planned: %s", u.Scenario.Name, u.failure)
			}
		}
	}
}

// unplannedRoots includes the roots of other shards, so that a split hides no destroy.
func (sel *rootSelection) unplannedRoots(report *result.Report) (others []*unplannedRoot) {
	for _, j := range slices.Concat(sel.allShards, sel.unchanged) {
		i := slices.Index(sel.jobs, j)
		unplanned := i < 0 || j.objects == nil && report.Scenarios[i].Status == result.Skipped
		if unplanned && j.root.HasState && len(sel.importersBeside(j)) > 0 {
			others = append(others, &unplannedRoot{job: j, importers: sel.importersBeside(j)})
		}
	}
	return others
}

// importersBeside lists this shard's other jobs on the same engine that import something.
func (sel *rootSelection) importersBeside(j *job) []*job {
	return slices.DeleteFunc(slices.Clone(sel.jobs), func(other *job) bool {
		return other == j || other.Engine != j.Engine || !other.objects.HasImports()
	})
}

// objectsBeside lists the objects of the other roots that were planned on the same engine.
func (sel *rootSelection) objectsBeside(j *job) (others []*verify.RootObjects) {
	for _, other := range slices.Concat(sel.allShards, sel.unchanged) {
		if other != j && other.Engine == j.Engine && other.objects != nil {
			others = append(others, other.objects)
		}
	}
	return others
}

// planForComparison reads a root's state, and plans it only if that may hold an imported object.
func (c *command) planForComparison(ctx context.Context, u *unplannedRoot) {
	const purpose = "looking for imported objects"
	outcome := c.lookAt(ctx, u.Spec, purpose, func(ctx context.Context, a *attempt.Attempt) error {
		u.importers = slices.DeleteFunc(u.importers, func(j *job) bool { return !j.objects.MayImportFrom(a.State) })
		if u.holdsImport = len(u.importers) > 0; !u.holdsImport {
			return nil
		}
		if err := a.StartProviders(ctx); err != nil {
			return err
		}
		own, err := verify.PlanAsWritten(ctx, a.Root(), &a.Tally, a.State)
		if err != nil {
			return err
		}
		u.planned = a.RootObjects(own.Snapshot)
		return own.Err
	})
	switch outcome.Status {
	case result.Errored:
		u.failure = outcome.Reason
	case result.Failed:
		u.failure = outcome.Findings[0].Summary
	}
}
