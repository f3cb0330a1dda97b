package verify

import (
	"context"
	"errors"
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// ErrStoppedByFinding ends a workflow whose findings already say why it cannot continue.
var ErrStoppedByFinding = errors.New("a finding kept the rest from being verified")

// unaffected lists the instances in state that have no status yet, and depend on
// none that has one.
func (t *Tally) unaffected(s *plan.Snapshot) []string {
	failed := map[string]bool{}
	for _, addr := range t.Addresses() {
		failed[address.Config(addr)] = true
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.Resources)), func(addr string) bool {
		return s.Resources[addr].Mode != tfjson.ManagedResourceMode || t.Status(addr) != "" ||
			slices.ContainsFunc(s.Upstream(addr), func(block string) bool { return failed[block] })
	})
}

// PlanAndTally plans, adds the crashes and the errors of single resources to the
// tally, and returns the plan of the other resources.
func PlanAndTally(ctx context.Context, root *plan.Root, t *Tally, stage result.Stage, request plan.Request) (*plan.Snapshot, error) {
	run, err := root.Plan(ctx, request)
	if err != nil {
		return nil, err
	}
	snapshot, err := showRun(ctx, root, request, run)
	if err != nil {
		return nil, err
	}
	return tallyRun(ctx, root, t, stage, request, run, snapshot)
}

// showRun returns nil if the engine saved no plan.
func showRun(ctx context.Context, root *plan.Root, request plan.Request, run plan.Run) (*plan.Snapshot, error) {
	if run.File == "" {
		return nil, nil
	}
	snapshot, err := root.Show(ctx, run)
	if err == nil {
		snapshot.Partial = run.Failed || len(request.Targets) > 0
	}
	return snapshot, err
}

// tallyRun is the part of PlanAndTally that follows the plan. snapshot may be nil.
func tallyRun(ctx context.Context, root *plan.Root, t *Tally, stage result.Stage, request plan.Request, run plan.Run, snapshot *plan.Snapshot) (*plan.Snapshot, error) {
	judgedBefore := len(t.Addresses())
	problems := t.AddFaults(stage, run)
	if len(run.Problems) > 0 {
		root.LearnSecrets(ctx)
	}
	if snapshot == nil || slices.ContainsFunc(problems, func(p plan.Problem) bool { return snapshot.Resources[p.Resource] == nil }) {
		if len(problems) == 0 {
			return nil, ErrStoppedByFinding
		}
		return nil, errors.New(plan.Explain(problems))
	}
	for _, p := range problems {
		t.Error(p.Resource, p.Text())
	}
	if err := isolate(ctx, root, t, stage, request, run.Crashes); err != nil {
		return nil, err
	}
	// What merely lost its connection is planned again, without the culprits.
	rest := t.unaffected(snapshot)
	lost := slices.ContainsFunc(rest, func(addr string) bool { return snapshot.Changes[addr] == nil })
	if len(run.Crashes) > 0 && lost && len(t.Addresses()) > judgedBefore {
		request.Targets = TargetArgs(rest)
		return PlanAndTally(ctx, root, t, stage, request)
	}
	for addr, r := range snapshot.Resources {
		if snapshot.Partial && r.Mode == tfjson.ManagedResourceMode && snapshot.Changes[addr] == nil && t.Status(addr) == "" {
			t.Block(addr, "a failure elsewhere kept it out of the plan")
		}
	}
	return snapshot, nil
}

// maxIsolated bounds the plans that look for a culprit without the host.
const maxIsolated = 25

// isolate plans the candidates of a crash one at a time until one crashes alone.
func isolate(ctx context.Context, root *plan.Root, t *Tally, stage result.Stage, request plan.Request, crashes []plan.Crash) error {
	for _, c := range crashes {
		if len(c.Culprits) > 0 {
			continue
		}
		for _, candidate := range c.Report.Candidates[:min(len(c.Report.Candidates), maxIsolated)] {
			request.Targets = []string{candidate}
			run, err := root.Plan(ctx, request)
			if err != nil {
				return err
			}
			if len(run.Crashes) == 0 {
				continue
			}
			if again := &run.Crashes[0]; len(again.Culprits) == 0 && slices.Equal(again.Report.Candidates, request.Targets) {
				again.Culprits, again.Report.Candidates = request.Targets, nil
			}
			if t.AddCrashes(stage, run.Crashes); len(run.Crashes[0].Culprits) > 0 {
				break
			}
		}
	}
	return nil
}

// ReportChanges records a finding for each resource that a plan, which should be
// empty, changes. What only follows from a change upstream is not blamed.
func ReportChanges(t *Tally, stage result.Stage, snapshot *plan.Snapshot) {
	followers, clean := snapshot.Followers(), true
	t.MarkJudged(stage)
	for _, addr := range snapshot.Addresses() {
		delta := snapshot.Deltas[addr]
		if followers[addr] != "" {
			continue
		}
		t.MarkJudged(stage, addr)
		if delta.Action != plan.NoChange {
			t.Add(ChangeFinding(delta, stage, addr))
			clean = false
		}
	}
	if clean && !snapshot.Partial {
		t.Findings = append(t.Findings, outputFindings(stage, snapshot.Plan, nil)...)
	}
}
