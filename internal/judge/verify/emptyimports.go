package verify

import (
	"context"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// EmptyImport is an import block that imports nothing: its for_each is empty, or the engine ignores it.
type EmptyImport struct {
	Location *result.Location
	// Created are the instances of its target that the plan creates instead.
	Created []string

	block tfconfig.Import
}

func (e EmptyImport) String() string {
	why := "has an empty for_each"
	if e.block.Module != "" && forEachOf(e.block) != nil {
		why += ", or the engine ignores it because it is not in the root module"
	} else if e.block.Module != "" {
		why = "is not in the root module, and the engine ignores it"
	}
	return fmt.Sprintf("the import at %s:%d %s", e.Location.File, e.Location.Line, why)
}

func (e EmptyImport) remedy() string {
	if e.block.Module != "" {
		return "Move the import block to the root module."
	}
	return "Give the for_each its values."
}

// FindEmpty lists the import blocks that expand to nothing, and records a warning for each covered
// instance that the plan creates in place of an import. It evaluates only the blocks that may matter:
// those whose target is created, and all of them if the plan imports nothing.
func (s SkippedImports) FindEmpty(ctx context.Context, t *Tally, covers func(addr string) bool) ([]EmptyImport, error) {
	all := s.Root.Config.Imports()
	blocks := lo.Filter(all, func(block tfconfig.Import, _ int) bool {
		return forEachOf(block) != nil || block.Module != ""
	})
	if len(blocks) == 0 {
		return nil, nil
	}
	inState, imported, created := s.State.Index(), map[string]bool{}, map[string][]string{}
	for _, addr := range s.Snapshot.Addresses() {
		_, wasInState := inState[address.Key(addr)]
		if block := address.Config(addr); s.Snapshot.Changes[addr].Change.Importing != nil {
			imported[block] = true
		} else if s.Snapshot.Deltas[addr].Action == plan.Create && !wasInState && covers(addr) {
			created[block] = append(created[block], addr)
		}
	}
	blocksFor := lo.CountValuesBy(all, func(block tfconfig.Import) string { return block.To })
	tracer := s.newTracer()
	blocks = slices.DeleteFunc(blocks, func(block tfconfig.Import) bool {
		count, known := countImports(tracer, block)
		importsSomething := known && count > 0 || imported[block.To] && blocksFor[block.To] == 1
		return importsSomething || len(created[block.To]) == 0 && (len(imported) > 0 || block.Module != "")
	})
	unknown := lo.Reject(blocks, func(block tfconfig.Import, _ int) bool {
		_, known := countImports(tracer, block)
		return known || block.Module != ""
	})
	expanded, err := ExpandImports(ctx, s.Root, s.Snapshot.State, unknown)
	if err != nil {
		return nil, err
	}
	var empty []EmptyImport
	warned := map[string]bool{}
	for _, block := range blocks {
		// An engine can also find nothing where for_each is the very resource that is imported.
		asked := lo.FilterSliceToMap(expanded, func(imp ImportInstance) (string, bool, bool) {
			return address.Key(imp.Address), true, imp.Block.Range == block.Range
		})
		e := EmptyImport{block: block, Location: s.Root.Location(block.Range)}
		e.Created = lo.Filter(created[block.To], func(addr string, _ int) bool {
			isTarget := block.Instance == "" || address.Key(block.Instance) == address.Key(addr)
			return !warned[addr] && (len(asked) == 0 && isTarget || asked[address.Key(addr)])
		})
		if len(asked) > 0 && len(e.Created) == 0 {
			continue
		}
		for _, addr := range e.Created {
			warned[addr] = true
			t.Add(e.finding(addr))
		}
		empty = append(empty, e)
	}
	return empty, nil
}

func (e EmptyImport) finding(addr string) result.Finding {
	return result.Finding{
		Kind: result.KindSkippedImport, Severity: result.Warning, Stage: result.StageImport, Resource: addr,
		Action: string(plan.Create), Location: e.Location, Summary: e.String() + ", so the plan would create its target",
		Help: e.remedy() + " If the object is meant to be new, accept this with an expect block.",
	}
}

// RequireAbsent marks as not verified each instance that is created in place of an import, unless an
// expect block accepts that or a search has told whether its object exists. It comes after the rules.
func RequireAbsent(t *Tally, empty []EmptyImport, searches []result.Discovery) {
	settled := map[string]bool{}
	for _, f := range t.Findings {
		settled[f.Resource] = settled[f.Resource] || f.Kind == result.KindSkippedImport && f.Expected != ""
	}
	for _, search := range searches {
		settled[search.Address] = settled[search.Address] || search.Outcome == result.Absent || search.Outcome == result.Found
	}
	for _, e := range empty {
		for _, addr := range e.Created {
			if !settled[addr] {
				t.Error(addr, e.String()+". The plan would create its target, whose object may exist.\n"+
					e.remedy()+" Or let --discover look for the object. If it is meant to be new, put this in scenario.hcl:\n"+
					expectBlock(result.KindSkippedImport, address.Config(addr), nil, "The object is new here."))
			}
		}
	}
}
