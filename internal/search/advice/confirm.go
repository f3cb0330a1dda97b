package advice

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/search/lab"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// trial takes a targetBlock's proposals to real import plans, one after the other.
type trial struct {
	targetBlock *targetBlock
	// proposals holds those that have not been rejected; the first is on trial.
	proposals []proposal
	rejected  int
	confirmed *proposal
	stopped   error
}

// confirm plans the first proposals of all trials together. One block's plan
// may hang on another's edit, so only a plan in which all are empty confirms any.
func (a *Adviser) confirm(ctx context.Context, trials []*trial) {
	frozen := map[*tfconfig.Resource]string{}
	for budget := a.Budget; ; budget-- {
		trials = slices.DeleteFunc(slices.Clone(trials), func(tr *trial) bool { return len(tr.proposals) == 0 })
		if len(trials) == 0 {
			return
		}
		err := lab.ErrBudget
		var snapshot *plan.Snapshot
		var run plan.Run
		if budget > 0 {
			snapshot, run, err = a.plan(ctx, trials, frozen)
		}
		if err == nil {
			err = noAnswer(run)
		}
		if err != nil {
			for _, tr := range trials {
				tr.stopped = err
			}
			return
		}

		failing := slices.DeleteFunc(slices.Clone(trials), func(tr *trial) bool { return tr.targetBlock.emptyIn(snapshot) })
		if len(failing) == 0 {
			for _, tr := range trials {
				tr.confirmed = &tr.proposals[0]
				tr.confirmed.frozen = slices.Sorted(maps.Values(frozen))
			}
			return
		}
		blamed := slices.DeleteFunc(slices.Clone(failing), func(tr *trial) bool { return !tr.targetBlock.atFault(snapshot, run) })
		if len(blamed) == 0 && snapshot != nil && a.freeze(frozen, snapshot, trials) {
			continue
		}
		if len(blamed) == 0 {
			blamed = slices.DeleteFunc(slices.Clone(failing), func(tr *trial) bool { return !tr.proposals[0].refers })
		}
		if len(blamed) == 0 {
			blamed = failing
		}
		for _, tr := range blamed {
			tr.proposals, tr.rejected = tr.proposals[1:], tr.rejected+1
		}
	}
}

// noAnswer gives the error of a plan that failed for reasons other than its edits.
func noAnswer(run plan.Run) error {
	for _, p := range run.Problems {
		if p.Environment && p.Resource == "" {
			return errors.New(p.Text())
		}
	}
	return nil
}

func (a *Adviser) plan(ctx context.Context, trials []*trial, frozen map[*tfconfig.Resource]string) (*plan.Snapshot, plan.Run, error) {
	again := verify.Reimport{State: a.Baseline.State, Frozen: slices.Sorted(maps.Values(frozen))}
	for _, tr := range trials {
		again.Imports, again.Addresses = append(again.Imports, tr.targetBlock.imports...), append(again.Addresses, tr.targetBlock.instances...)
		block := a.Root.Config.Resource(tr.targetBlock.sample.Target.Address)
		again.Edits = append(again.Edits, plan.Edit{Range: block.Range, Text: tr.proposals[0].text})
	}
	return again.Plan(ctx, a.Root)
}

// emptyIn reports whether a plan imported what it should, and changes no instance.
func (p *targetBlock) emptyIn(snapshot *plan.Snapshot) bool {
	if snapshot == nil {
		return false
	}
	return !slices.ContainsFunc(p.instances, func(addr string) bool {
		return snapshot.Changes[addr] == nil || snapshot.Deltas[addr].Action != plan.NoChange
	}) && !slices.ContainsFunc(p.imports, func(im verify.Imported) bool {
		rc := snapshot.Changes[im.Target.Address]
		return rc == nil || rc.Change.Importing == nil
	})
}

// atFault reports whether a plan shows a fault of the block that nothing upstream explains.
func (p *targetBlock) atFault(snapshot *plan.Snapshot, run plan.Run) bool {
	return slices.ContainsFunc(p.instances, func(addr string) bool {
		if snapshot != nil && snapshot.Deltas[addr].Action != plan.NoChange && !snapshot.Deltas[addr].MayFollow() {
			return true
		}
		return slices.ContainsFunc(run.Problems, func(problem plan.Problem) bool { return address.Config(problem.Resource) == address.Config(addr) }) ||
			slices.ContainsFunc(run.Crashes, func(c plan.Crash) bool { return slices.Contains(c.Culprits, addr) })
	})
}

// freeze adds the blocks that a plan changes and that are not on trial. It
// reports whether there were any.
func (a *Adviser) freeze(frozen map[*tfconfig.Resource]string, snapshot *plan.Snapshot, trials []*trial) bool {
	before := len(frozen)
	for _, addr := range snapshot.Addresses() {
		block, action := a.Root.Config.Resource(addr), snapshot.Deltas[addr].Action
		onTrial := slices.ContainsFunc(trials, func(tr *trial) bool { return tr.targetBlock.block == block })
		if block != nil && !onTrial && (action == plan.Update || action == plan.Replace) {
			frozen[block] = address.Config(addr)
		}
	}
	return len(frozen) > before
}
