package verify

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/base/crash"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// PlanPending plans a root module with its own import blocks. Its error may come
// with a snapshot: then some imports failed, and the others can be judged.
func PlanPending(ctx context.Context, root *plan.Root, t *Tally, state *tfstate.State) (*plan.Snapshot, error) {
	request := plan.Request{State: state, AsWritten: true}
	run, err := root.Plan(ctx, request)
	if err != nil {
		return nil, err
	}
	for i := range run.Crashes {
		nameImportCulprits(root.Config.Root.Imports, &run.Crashes[i])
	}
	// An import's error has no address, and spoils no other verdict in a saved plan.
	var unaddressed []plan.Problem
	if run.File != "" {
		run.Problems = slices.DeleteFunc(run.Problems, func(p plan.Problem) bool {
			if p.Resource == "" && !p.BrokenProtocol {
				unaddressed = append(unaddressed, p)
				return true
			}
			return false
		})
	}
	snapshot, err := tallyRun(ctx, root, t, result.StageImport, request, run)
	if err == nil && len(unaddressed) > 0 {
		root.LearnSecrets(ctx)
		err = errors.New("the plan failed: " + plan.Explain(unaddressed))
	}
	if err != nil && slices.ContainsFunc(root.Config.Root.Imports, func(imp tfconfig.Import) bool { return root.Config.Resource(imp.To) == nil }) {
		err = errors.Join(err, errors.New("`tfroundtrip generate --out FILE` writes the configuration that import blocks lack"))
	}
	return snapshot, err
}

// nameImportCulprits finds the import blocks behind the calls that crashed.
func nameImportCulprits(imports []tfconfig.Import, c *plan.Crash) {
	for _, call := range c.Calls {
		blocks := slices.DeleteFunc(slices.Clone(imports), func(imp tfconfig.Import) bool {
			_, local := address.Split(imp.To)
			return !strings.HasPrefix(local, call.TypeName+".") || imp.ID != "" && imp.ID != call.ImportID
		})
		if call.Role == crash.Culprit && call.Method == "ImportResourceState" && len(blocks) == 1 {
			target := blocks[0].Instance
			if target == "" {
				target = blocks[0].To
			}
			c.Culprits = append(c.Culprits, target)
		}
	}
}

// JudgePending records the verdicts on imports of a snapshot, and returns the
// addresses that it cannot judge, as their changes are not known yet.
func JudgePending(t *Tally, snapshot *plan.Snapshot, addresses []string) (imported []Imported, doubtful []string) {
	var objects map[string]tfstate.Object
	if snapshot.State != nil {
		objects = snapshot.State.Index()
	}
	// An object that is being imported has no recorded dependencies, so any other block may be upstream.
	changed := map[string]bool{}
	for addr, delta := range snapshot.Deltas {
		if delta.Action != plan.NoChange && delta.Action != plan.Delete {
			changed[address.Config(addr)] = true
		}
	}
	t.MarkJudged(result.StageImport)
	for _, addr := range addresses {
		rc, delta := snapshot.Changes[addr], snapshot.Deltas[addr]
		if rc == nil || delta.MayFollow() && len(changed) > 1 {
			doubtful = append(doubtful, addr)
			continue
		}
		target := Target{Address: addr, Method: ByID, ID: rc.Change.Importing.ID}
		if target.ID == "" {
			target.Method = ByIdentity
		}
		imported = append(imported, Imported{Target: target, Pending: true, Change: rc, Delta: delta, Object: objects[address.Key(addr)]})
		t.Set(result.Resource{Address: addr, Status: result.Passed, ImportMethod: target.Method})
		if t.MarkJudged(result.StageImport, addr); delta.Action != plan.NoChange {
			t.Add(ChangeFinding(delta, result.StageImport, addr))
		}
	}
	return imported, doubtful
}

// BlockDoubtful records the imports that JudgePending could not judge.
func BlockDoubtful(t *Tally, doubtful []string) {
	for _, addr := range doubtful {
		t.Block(addr, "its arguments are not known until other changes in the plan are applied")
	}
}

// maxFreezes bounds the plans that look behind upstream changes.
const maxFreezes = 4

// Pending judges imports of the user's own import blocks. Where a change may
// come from upstream, it plans again with the other changes held back.
func Pending(ctx context.Context, root *plan.Root, t *Tally, snapshot *plan.Snapshot, addresses []string) ([]Imported, error) {
	imported, doubtful := JudgePending(t, snapshot, addresses)
	frozen := map[*tfconfig.Resource]string{}
	// The plan's own state is in the form that the present providers write.
	state := snapshot.State.Without(snapshot.Importing()...)
	for range maxFreezes {
		before := len(frozen)
		for addr, delta := range snapshot.Deltas {
			block := root.Config.Resource(addr)
			// Module calls share blocks, and a frozen one would plan clean.
			shared := slices.ContainsFunc(doubtful, func(other string) bool { return root.Config.Resource(other) == block })
			if block != nil && !shared && (delta.Action == plan.Update || delta.Action == plan.Replace) {
				frozen[block] = addr
			}
		}
		if len(doubtful) == 0 || len(frozen) == before {
			break
		}
		next, run, err := root.PlanAndShow(ctx, plan.Request{
			State: state, Targets: Narrow(doubtful), Overlay: plan.Overlay{Files: Freeze(root, slices.Sorted(maps.Values(frozen)))},
		})
		if err != nil {
			return nil, err
		} else if run.Failed {
			break
		}
		var more []Imported
		more, doubtful = JudgePending(t, next, doubtful)
		imported, snapshot = append(imported, more...), next
	}
	BlockDoubtful(t, doubtful)
	return imported, nil
}
