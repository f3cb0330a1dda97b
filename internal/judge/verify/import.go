package verify

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// The ways to import.
const (
	ByID       = "id"
	ByCommand  = "command"
	ByIdentity = "identity"
)

// Target is an instance to import.
type Target struct {
	// Address is as the baseline plan spells it.
	Address string
	Method  string
	// MethodChosen is set when the user asked for the method, so that no other may be tried.
	MethodChosen bool
	// ID may be a secret.
	ID string
	// Known is false when the ID is a guess, whose refusal is nobody's fault.
	Known bool
	// Identity is a JSON object, for ByIdentity.
	Identity json.RawMessage
}

// Imported is the verdict on an import that worked.
type Imported struct {
	Target Target
	// Pending is set when one of the user's own import blocks made the import.
	Pending bool
	// Origin is set, with Pending, for no import but a change that the user's own plan makes to an object in state.
	Origin result.Origin
	// Change is the plan's entry: Before is the imported state.
	Change *tfjson.ResourceChange
	// Delta leaves out what the baseline changes too.
	Delta  plan.Delta
	Object tfstate.Object
}

// Importer is the import stage. It changes no state but private copies.
type Importer struct {
	Root *plan.Root
	// Command runs the import command. Only ByCommand needs it.
	Command func(ctx context.Context, state *tfstate.State, addr, id string) (*tfstate.State, plan.Run, error)
	// Baseline is a plan with all targets in its state.
	Baseline *plan.Snapshot
	Tally    *Tally
	// GuessHelp says what to do when a guessed ID is refused.
	GuessHelp func(Target) string
	// IDs, if set, has other IDs tried after a refused guess.
	IDs *IDSearch

	imported []Imported
	refused  []*refusedGuess
}

// Run imports the targets and records a verdict for each.
//
// One plan imports them all, which is enough for those that are clean. A change
// in that plan may come from upstream, though, so the others are imported again
// in batches whose members do not depend on each other, with all else in state.
func (im *Importer) Run(ctx context.Context, targets []Target) ([]Imported, error) {
	im.imported, im.refused = nil, nil
	targets = im.importable(targets)
	together := slices.DeleteFunc(slices.Clone(targets), func(t Target) bool { return t.Method == ByCommand })
	again := slices.DeleteFunc(slices.Clone(targets), func(t Target) bool { return t.Method != ByCommand })
	if len(together) > 0 {
		doubtful, err := im.importAll(ctx, together)
		if err != nil {
			return nil, err
		}
		again = append(again, doubtful...)
	}
	for _, batch := range im.independent(again) {
		if err := im.importBatch(ctx, batch); err != nil {
			return nil, err
		}
	}
	if err := im.searchIDs(ctx); err != nil {
		return nil, err
	}
	im.Tally.MarkJudged(result.StageImport)
	slices.SortFunc(im.imported, func(a, b Imported) int { return strings.Compare(a.Target.Address, b.Target.Address) })
	return im.imported, nil
}

// importable records the status of the targets that cannot be judged at all.
func (im *Importer) importable(targets []Target) []Target {
	followers := im.Baseline.Followers()
	return slices.DeleteFunc(slices.Clone(targets), func(t Target) bool {
		switch {
		case im.Baseline.Resources[t.Address].ProviderName == "terraform.io/builtin/terraform":
			im.Tally.Skip(t.Address, "it exists only in state, so there is nothing to import")
		case followers[t.Address] != "" && im.Baseline.Deltas[t.Address].Action == plan.Replace:
			im.Tally.Block(t.Address, "the change of "+followers[t.Address]+" replaces it, whatever an import gives")
		default:
			return false
		}
		return true
	})
}

// importAll returns the targets whose verdict may be due to others.
func (im *Importer) importAll(ctx context.Context, targets []Target) (doubtful []Target, err error) {
	if len(im.independent(targets)) == 1 {
		return nil, im.importBatch(ctx, targets)
	}
	trial, err := im.try(ctx, targets)
	if err != nil {
		return nil, err
	}
	blocks := map[string]bool{}
	for _, t := range targets {
		blocks[address.Config(t.Address)] = true
	}
	for _, t := range targets {
		alone := !slices.ContainsFunc(im.Baseline.Upstream(t.Address), func(block string) bool { return blocks[block] })
		if trial.seen(t) && (alone || im.delta(trial, t).Action == plan.NoChange) {
			im.accept(trial, t)
		} else {
			doubtful = append(doubtful, t)
		}
	}
	im.judgeOutputs(trial)
	return doubtful, nil
}

// independent splits targets so that no member of a batch depends on another.
func (im *Importer) independent(targets []Target) [][]Target {
	upstream := map[string]map[string]bool{}
	for _, t := range targets {
		block := address.Config(t.Address)
		if upstream[block] == nil {
			upstream[block] = map[string]bool{}
		}
		for _, dependency := range im.Baseline.Upstream(t.Address) {
			upstream[block][dependency] = true
		}
	}
	var batches [][]Target
	var members [][]string
	batchOf := map[string]int{}
	for _, t := range targets {
		block := address.Config(t.Address)
		i, placed := batchOf[block]
		if !placed {
			i = slices.IndexFunc(members, func(others []string) bool {
				return !slices.ContainsFunc(others, func(other string) bool { return upstream[block][other] || upstream[other][block] })
			})
			if i < 0 {
				i, batches, members = len(batches), append(batches, nil), append(members, nil)
			}
			batchOf[block], members[i] = i, append(members[i], block)
		}
		batches[i] = append(batches[i], t)
	}
	return batches
}

func (im *Importer) delta(trial *trial, t Target) plan.Delta {
	return trial.snapshot.Deltas[t.Address].Minus(im.Baseline.Deltas[t.Address])
}

// accept records the verdict of a trial that saw the target imported.
func (im *Importer) accept(trial *trial, t Target) {
	delta := im.delta(trial, t)
	im.imported = append(im.imported, Imported{
		Target: t, Change: trial.snapshot.Changes[t.Address], Delta: delta, Object: trial.objects[address.Key(t.Address)],
	})
	im.Tally.Set(result.Resource{Address: t.Address, Status: result.Passed, ImportMethod: t.Method})
	im.Tally.MarkJudged(result.StageImport, t.Address)
	if delta.Action != plan.NoChange {
		im.Tally.Add(ChangeFinding(delta, result.StageImport, t.Address))
	} else if im.Baseline.Deltas[t.Address].Action == plan.NoChange {
		im.compareStates(im.Baseline.Resources[t.Address], trial.snapshot.Resources[t.Address])
	}
}

func (im *Importer) compareStates(applied, imported *tfjson.StateResource) {
	if imported == nil {
		return
	}
	f := result.Finding{
		Kind: result.KindStateMismatch, Severity: result.Warning, Stage: result.StageImport, Resource: applied.Address,
		Summary: "the plan is empty, but the imported state differs from the applied one",
	}
	for _, c := range diff.States(applied, imported, im.Root.Schema(applied.ProviderName, applied.Mode, applied.Type)) {
		// No API stores the time limits of Terraform's own operations.
		if path := c.Path.String(); !c.OnlyEmptiness && !c.OnlyJSONForm && !diff.Covers("timeouts", path) {
			f.Paths, f.Attributes = append(f.Paths, path), append(f.Attributes, Attribute(c))
		}
	}
	if len(f.Paths) > 0 {
		im.Tally.Add(f)
	}
}

// judgeOutputs reports changed outputs where no changed resource explains them.
func (im *Importer) judgeOutputs(trial *trial) {
	if trial.snapshot == nil || trial.snapshot.Partial {
		return
	}
	for _, delta := range trial.snapshot.Deltas {
		if delta.Action != plan.NoChange {
			return
		}
	}
	im.Tally.Findings = append(im.Tally.Findings, outputFindings(result.StageImport, trial.snapshot.Plan, im.Baseline.Plan)...)
}
