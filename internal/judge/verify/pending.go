package verify

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/engine"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/host"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// LookPending plans a root module with its own import blocks. Its error may come
// with a snapshot: then some imports failed, and the others can be judged.
func LookPending(ctx context.Context, s *session.Session, t *Tally, state *tfstate.State) (*Snapshot, error) {
	request := engine.PlanRequest{State: state}
	run, err := s.Plan(ctx, request)
	if err != nil {
		return nil, err
	}
	for i := range run.Crashes {
		nameImportCulprits(s.Config.Root.Imports, &run.Crashes[i])
	}
	// An import's error has no address, and spoils no other verdict in a saved plan.
	var unowned []session.Problem
	if run.File != "" {
		run.Problems = slices.DeleteFunc(run.Problems, func(p session.Problem) bool {
			if p.Resource == "" && !brokenProtocol.MatchString(p.Text()) {
				unowned = append(unowned, p)
				return true
			}
			return false
		})
	}
	snapshot, err := Interpret(ctx, s, t, result.StageImport, request, run)
	if err == nil && len(unowned) > 0 {
		s.LearnSecrets(ctx)
		err = errors.New("the plan failed: " + session.Explain(unowned))
	}
	if err != nil && slices.ContainsFunc(s.Config.Root.Imports, func(imp tfconfig.Import) bool { return s.Config.Resource(imp.To) == nil }) {
		err = errors.Join(err, errors.New("`tfroundtrip generate --out FILE` writes the configuration that import blocks lack"))
	}
	return snapshot, err
}

// nameImportCulprits finds the import blocks behind the calls that crashed.
func nameImportCulprits(imports []tfconfig.Import, c *session.Crash) {
	for _, call := range c.Calls {
		blocks := slices.DeleteFunc(slices.Clone(imports), func(imp tfconfig.Import) bool {
			_, local := address.Split(imp.To)
			return !strings.HasPrefix(local, call.TypeName+".") || imp.ID != "" && imp.ID != call.ImportID
		})
		if call.Role == host.Culprit && call.Method == "ImportResourceState" && len(blocks) == 1 {
			target := blocks[0].Instance
			if target == "" {
				target = blocks[0].To
			}
			c.Culprits = append(c.Culprits, target)
		}
	}
}

// Importing lists the instances that the plan imports.
func (s *Snapshot) Importing() []string {
	return slices.DeleteFunc(s.Addresses(), func(addr string) bool { return s.Changes[addr].Change.Importing == nil })
}

// Unrelated lists the instances that the plan changes, other than these.
func (s *Snapshot) Unrelated(checked []string) []string {
	return slices.DeleteFunc(s.Addresses(), func(addr string) bool { return s.Deltas[addr].Action == "" || slices.Contains(checked, addr) })
}

// inDoubt reports whether an instance's change may only follow from another.
// An object that is being imported has no recorded dependencies to go by.
func (s *Snapshot) inDoubt(addr string) bool {
	if !s.Deltas[addr].MayFollow() {
		return false
	}
	for other, delta := range s.Deltas {
		if delta.Action != "" && delta.Action != "delete" && address.Config(other) != address.Config(addr) {
			return true
		}
	}
	return false
}

// JudgePending enters the verdicts on imports of a snapshot, and returns the
// addresses that it cannot judge, as their changes are not known yet.
func JudgePending(t *Tally, snapshot *Snapshot, addresses []string) (imported []Imported, doubtful []string) {
	var objects map[string]tfstate.Object
	if snapshot.State != nil {
		objects = snapshot.State.Index()
	}
	t.Judge(result.StageImport)
	for _, addr := range addresses {
		rc, delta := snapshot.Changes[addr], snapshot.Deltas[addr]
		if rc == nil || snapshot.inDoubt(addr) {
			doubtful = append(doubtful, addr)
			continue
		}
		target := Target{Address: addr, Method: ByID, ID: rc.Change.Importing.ID}
		if target.ID == "" {
			target.Method = ByIdentity
		}
		imported = append(imported, Imported{Target: target, Change: rc, Delta: delta, Object: objects[address.Key(addr)]})
		t.Set(result.Resource{Address: addr, Status: result.Passed, ImportMethod: target.Method})
		if t.Judge(result.StageImport, addr); delta.Action != "" {
			t.Add(delta.Finding(result.StageImport, addr))
		}
	}
	return imported, doubtful
}

// BlockDoubtful enters the imports that JudgePending could not judge.
func BlockDoubtful(t *Tally, doubtful []string) {
	for _, addr := range doubtful {
		t.Block(addr, "its arguments are not known until other changes in the plan are applied")
	}
}

// maxFreezes bounds the plans that look behind upstream changes.
const maxFreezes = 4

// Pending judges imports of the user's own import blocks. Where a change may
// come from upstream, it plans again with the other changes held back.
func Pending(ctx context.Context, s *session.Session, t *Tally, snapshot *Snapshot, addresses []string) ([]Imported, error) {
	imported, doubtful := JudgePending(t, snapshot, addresses)
	frozen := map[*tfconfig.Resource]string{}
	// The plan's own state is in the form that the present providers write.
	state := snapshot.State.Without(snapshot.Importing()...)
	for range maxFreezes {
		before := len(frozen)
		for addr, delta := range snapshot.Deltas {
			block := s.Config.Resource(addr)
			// Module calls share blocks, and a frozen one would plan clean.
			shared := slices.ContainsFunc(doubtful, func(other string) bool { return s.Config.Resource(other) == block })
			if block != nil && !shared && (delta.Action == "update" || delta.Action == "replace") {
				frozen[block] = addr
			}
		}
		if len(doubtful) == 0 || len(frozen) == before {
			break
		}
		next, err := planFrozen(ctx, s, frozen, engine.PlanRequest{State: state, Targets: Narrow(doubtful)})
		if err != nil {
			return nil, err
		} else if next == nil {
			break
		}
		var more []Imported
		more, doubtful = JudgePending(t, next, doubtful)
		imported, snapshot = append(imported, more...), next
	}
	BlockDoubtful(t, doubtful)
	return imported, nil
}

// planFrozen plans with ignore_changes = all on some blocks. It gives nil if that fails.
func planFrozen(ctx context.Context, s *session.Session, frozen map[*tfconfig.Resource]string, request engine.PlanRequest) (*Snapshot, error) {
	run, err := planWith(ctx, s, freezing(s, slices.Sorted(maps.Values(frozen))), request)
	if err != nil || run.Failed {
		return nil, err
	}
	return Read(ctx, s, run)
}

// DropImportBlocks removes the configuration's own import blocks from the copy,
// as two for one address are an error. It returns their constant IDs by target.
func DropImportBlocks(s *session.Session) (map[string]string, error) {
	ids := map[string]string{}
	var native, inJSON []hcl.Range
	for _, imp := range s.Config.Root.Imports {
		if imp.ID != "" && imp.Instance != "" {
			ids[address.Key(imp.Instance)] = imp.ID
		}
		if strings.HasSuffix(imp.Range.Filename, ".json") {
			inJSON = append(inJSON, imp.Range)
		} else {
			native = append(native, imp.Range)
		}
	}
	// "//" is a comment in JSON syntax.
	return ids, errors.Join(s.Edit(native, ""), s.Edit(inJSON, `"//"`))
}
