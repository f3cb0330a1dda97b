package advice

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/search/probe"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// trial takes a targetBlock's proposals to real import plans, one after the other.
type trial struct {
	targetBlock *targetBlock
	// proposals holds those that have not been rejected; the first is on trial.
	proposals []proposal
	rejected  int
	confirmed *proposal
	cutShort  error
}

// confirm plans the first proposals of all trials together. One block's plan
// may hang on another's edit, so only a plan in which all are empty confirms any.
// Its error means that the copy could not be put back.
func (a *Adviser) confirm(ctx context.Context, trials []*trial) error {
	frozen := map[*tfconfig.Resource]string{}
	for budget := a.Budget; ; budget-- {
		trials = slices.DeleteFunc(slices.Clone(trials), func(tr *trial) bool { return len(tr.proposals) == 0 })
		if len(trials) == 0 {
			return nil
		}
		err := probe.ErrBudget
		var snapshot *verify.Snapshot
		var run session.Run
		if budget > 0 {
			restore, writeErr := a.write(trials)
			if err = writeErr; err == nil {
				snapshot, run, err = a.plan(ctx, trials, frozen)
			}
			if err := restore(); err != nil {
				return err
			}
		}
		if err == nil {
			err = noAnswer(run)
		}
		if err != nil {
			for _, tr := range trials {
				tr.cutShort = err
			}
			return nil
		}

		failing := slices.DeleteFunc(slices.Clone(trials), func(tr *trial) bool { return tr.targetBlock.emptyIn(snapshot) })
		if len(failing) == 0 {
			for _, tr := range trials {
				tr.confirmed = &tr.proposals[0]
				tr.confirmed.frozen = slices.Sorted(maps.Values(frozen))
			}
			return nil
		}
		guilty := slices.DeleteFunc(slices.Clone(failing), func(tr *trial) bool { return !tr.targetBlock.atFault(snapshot, run) })
		if len(guilty) == 0 && snapshot != nil && a.freeze(frozen, snapshot, trials) {
			continue
		}
		if len(guilty) == 0 {
			guilty = slices.DeleteFunc(slices.Clone(failing), func(tr *trial) bool { return !tr.proposals[0].refers })
		}
		if len(guilty) == 0 {
			guilty = failing
		}
		for _, tr := range guilty {
			tr.proposals, tr.rejected = tr.proposals[1:], tr.rejected+1
		}
	}
}

// noAnswer gives the error of a plan that failed for reasons other than its edits.
func noAnswer(run session.Run) error {
	for _, p := range run.Problems {
		if verify.IsEnvironmentError(p.Text()) && p.Resource == "" {
			return errors.New(p.Text())
		}
	}
	return nil
}

func (a *Adviser) plan(ctx context.Context, trials []*trial, frozen map[*tfconfig.Resource]string) (*verify.Snapshot, session.Run, error) {
	again := verify.Reimport{State: a.Baseline.State, Frozen: slices.Sorted(maps.Values(frozen))}
	for _, tr := range trials {
		again.Imports, again.Addresses = append(again.Imports, tr.targetBlock.imports...), append(again.Addresses, tr.targetBlock.instances...)
	}
	return again.Plan(ctx, a.Session)
}

// write puts the proposals into the private copy, until restore is called.
func (a *Adviser) write(trials []*trial) (restore func() error, err error) {
	config, originals := a.Session.Config, map[string][]byte{}
	restore = func() error {
		a.Session.Config = config
		var errs []error
		for path, text := range originals {
			errs = append(errs, os.WriteFile(path, text, 0o600))
		}
		return errors.Join(errs...)
	}
	byFile := map[string][]*trial{}
	for _, tr := range trials {
		path := tr.targetBlock.block.Range.Filename
		byFile[path] = append(byFile[path], tr)
	}
	for path, trials := range byFile {
		file, err := readSource(path)
		if err != nil {
			return restore, err
		}
		var edits []udiff.Edit
		for _, tr := range trials {
			r := file.resource(tr.targetBlock.source.block.Labels).Range()
			edits = append(edits, udiff.Edit{Start: r.Start.Byte, End: r.End.Byte, New: tr.proposals[0].text})
		}
		edited, err := udiff.Apply(file.text, edits)
		if err != nil {
			return restore, err
		}
		originals[path] = []byte(file.text)
		if err := os.WriteFile(path, []byte(edited), 0o600); err != nil {
			return restore, err
		}
	}
	// Errors are told apart by their lines, which have moved.
	return restore, a.Session.Reload()
}

// emptyIn reports whether a plan imported what it should, and changes no instance.
func (p *targetBlock) emptyIn(snapshot *verify.Snapshot) bool {
	if snapshot == nil {
		return false
	}
	return !slices.ContainsFunc(p.instances, func(addr string) bool {
		return snapshot.Changes[addr] == nil || snapshot.Deltas[addr].Action != ""
	}) && !slices.ContainsFunc(p.imports, func(im verify.Imported) bool {
		rc := snapshot.Changes[im.Target.Address]
		return rc == nil || rc.Change.Importing == nil
	})
}

// atFault reports whether a plan shows a fault of the block that nothing upstream explains.
func (p *targetBlock) atFault(snapshot *verify.Snapshot, run session.Run) bool {
	return slices.ContainsFunc(p.instances, func(addr string) bool {
		if snapshot != nil && snapshot.Deltas[addr].Action != "" && !snapshot.Deltas[addr].MayFollow() {
			return true
		}
		return slices.ContainsFunc(run.Problems, func(problem session.Problem) bool { return address.Config(problem.Resource) == address.Config(addr) }) ||
			slices.ContainsFunc(run.Crashes, func(c session.Crash) bool { return slices.Contains(c.Culprits, addr) })
	})
}

// freeze adds the blocks that a plan changes and that are not on trial. It
// reports whether there were any.
func (a *Adviser) freeze(frozen map[*tfconfig.Resource]string, snapshot *verify.Snapshot, trials []*trial) bool {
	before := len(frozen)
	for _, addr := range snapshot.Addresses() {
		block, action := a.Session.Config.Resource(addr), snapshot.Deltas[addr].Action
		onTrial := slices.ContainsFunc(trials, func(tr *trial) bool { return tr.targetBlock.block == block })
		if block != nil && !onTrial && (action == "update" || action == "replace") {
			frozen[block] = address.Config(addr)
		}
	}
	return len(frozen) > before
}
