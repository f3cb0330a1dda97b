package verify

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/overlap"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/origin"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// SkippedImports is the stage that reports the import blocks which the engine passes
// over in silence, because their targets are in state.
type SkippedImports struct {
	Root     *plan.Root
	Snapshot *plan.Snapshot
	// State is the state before the plan's refresh.
	State *tfstate.State
	// Rules give the import IDs that are known to name an object in state.
	Rules *scenario.Scenario
	// Variables are the values that the root module's variables were given.
	Variables map[string]cty.Value
}

// Run records a finding for each skipped import of a covered address. It plans only to
// learn what an ID names, where that is not the ID in state.
func (s SkippedImports) Run(ctx context.Context, t *Tally, covers func(addr string) bool) error {
	inState, blocks := map[string]string{}, map[string]bool{}
	for addr, rc := range s.Snapshot.Changes {
		if rc.Change.Importing == nil && !rc.Change.Actions.Delete() && !rc.Change.Actions.Forget() && covers(addr) {
			inState[address.Key(addr)], blocks[address.Config(addr)] = addr, true
		}
	}
	candidates := slices.DeleteFunc(s.Root.Config.Imports(), func(block tfconfig.Import) bool {
		return !blocks[block.To] || block.Instance != "" && inState[address.Key(block.Instance)] == ""
	})
	if len(candidates) == 0 || s.allImported() {
		return nil
	}
	imports, err := ExpandImports(ctx, s.Root, s.Snapshot.State, candidates)
	if err != nil {
		return err
	}
	applied, err := Applied(s.Snapshot)
	if err != nil {
		return err
	}
	refreshed, before := s.Snapshot.State.Index(), s.State.Index()
	var unclear []ImportInstance
	for _, imp := range imports {
		key := address.Key(imp.Address)
		if imp.Address = inState[key]; imp.Address == "" {
			continue
		}
		resource := s.Snapshot.Resources[imp.Address]
		if resource == nil {
			if _, was := before[key]; was {
				t.Add(s.finding(imp, namesStored(imp, before[key])))
			}
			continue
		}
		known, _ := s.Rules.ImportID(resource, scenario.Run{}, applied) // Without it, the provider is asked.
		if namesStored(imp, refreshed[key]) || known.Known && known.Value == imp.ID {
			t.Add(s.finding(imp, true))
		} else {
			unclear = append(unclear, imp)
		}
	}
	return s.askProvider(ctx, t, unclear)
}

// allImported reports whether the plan is seen to make as many imports as the blocks
// ask for. That saves the plan that evaluates them.
func (s SkippedImports) allImported() bool {
	tracer, asked := s.newTracer(), 0
	for _, block := range s.Root.Config.Imports() {
		count, known := countImports(tracer, block)
		if !known {
			return false
		}
		asked += count
	}
	return asked == len(s.Snapshot.Importing())
}

func (s SkippedImports) newTracer() *origin.Tracer {
	return origin.New(origin.Input{Config: s.Root.Config, Variables: s.Variables, Read: func(path string) (string, error) {
		text, err := os.ReadFile(path)
		return string(text), err
	}})
}

// forEachOf is nil for a block with no for_each.
func forEachOf(block tfconfig.Import) *hcl.Attribute {
	content, _, _ := block.Body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "for_each"}}})
	return content.Attributes["for_each"]
}

// countImports tells how many imports a block asks for, if that can be told with no plan.
func countImports(tracer *origin.Tracer, block tfconfig.Import) (count int, known bool) {
	switch forEach := forEachOf(block); {
	case block.Module != "":
		return 0, false
	case forEach != nil:
		return tracer.Length(forEach.Expr)
	}
	return 1, true
}

func namesStored(imp ImportInstance, stored tfstate.Object) bool {
	if imp.Identity == nil {
		return imp.ID != "" && imp.ID == stored.ID()
	}
	return stored.Identity() != nil && overlap.SameIdentity(identityJSON(imp), stored.Identity())
}

func identityJSON(imp ImportInstance) json.RawMessage {
	encoded, _ := json.Marshal(ctyjson.SimpleJSONValue{Value: cty.ObjectVal(imp.Identity)}) // Its values are known.
	return encoded
}

// askProvider makes the imports in a copy of the state, and compares the objects.
func (s SkippedImports) askProvider(ctx context.Context, t *Tally, imports []ImportInstance) error {
	var targets []Target
	for _, imp := range imports {
		if imp.Identity != nil {
			targets = append(targets, Target{Address: imp.Address, Method: ByIdentity, Identity: identityJSON(imp), Known: true})
		} else if imp.ID != "" {
			targets = append(targets, Target{Address: imp.Address, Method: ByID, ID: imp.ID, Known: true})
		}
	}
	var trial Tally
	importer := &Importer{Root: s.Root, Baseline: s.Snapshot, Tally: &trial}
	for _, batch := range importer.independent(targets) {
		if err := importer.importBatch(ctx, batch); err != nil {
			return err
		}
	}
	named := map[string]*overlap.Object{}
	for _, im := range importer.imported {
		named[im.Target.Address] = overlap.NewObject(im.Change, im.Object)
	}
	stored := s.Snapshot.State.Index()
	for _, imp := range imports {
		switch status := trial.Resource(imp.Address); {
		case named[imp.Address] != nil:
			t.Add(s.finding(imp, named[imp.Address].IsSame(overlap.NewObject(s.Snapshot.Changes[imp.Address], stored[address.Key(imp.Address)]))))
		case status.Status == result.Failed || status.Status == result.Skipped:
			t.Add(s.finding(imp, false))
		default:
			t.Error(imp.Address, "the engine skips its import block, and it is not known which object that block names: "+cmp.Or(status.Reason, "its ID is not known"))
		}
	}
	return nil
}

// finding quotes no ID, since one may be a secret that nothing marks.
func (s SkippedImports) finding(imp ImportInstance, sameObject bool) result.Finding {
	f := result.Finding{
		Kind: result.KindSkippedImport, Severity: result.Error, Stage: result.StageImport, Resource: imp.Address, Location: s.Root.Location(imp.Block.Range),
		Summary: "the engine skips its import block, which names another object than the state holds",
		Help:    fmt.Sprintf("Compare the block's ID with `terraform state show` of %s. Import it at a free address, or delete the block.", imp.Address),
	}
	if sameObject {
		f.Severity, f.Summary, f.Help = result.Warning, "its object is in the state already", "The import block has done its work, and can be deleted."
	}
	return f
}
