package attempt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// hideExisting takes the blocks whose objects a hook makes out of the copy, so that
// the apply does not create them.
func (l *Live) hideExisting(ctx context.Context) error {
	s, blocks := l.a.Session, l.a.Rules.Existing()
	if len(blocks) == 0 {
		return nil
	} else if l.Recording != nil {
		return errors.New("a scenario that imports an existing object cannot be recorded")
	}
	var overlay plan.Overlay
	for _, addr := range blocks {
		block := s.Config.Resource(addr)
		if block == nil || strings.HasSuffix(block.Range.Filename, ".json") {
			return fmt.Errorf("%s is marked as existing, so it must be a resource block in a .tf file", addr)
		}
		overlay.Edits = append(overlay.Edits, plan.Edit{Range: block.Range})
	}
	// Only the schemas of the types in the configuration are kept.
	if _, err := s.Schemas(ctx); err != nil {
		return err
	}
	undo, err := s.Workspace.Apply(overlay)
	l.showExisting = func() error { return errors.Join(undo(), s.Reload()) }
	return errors.Join(err, s.Reload())
}

// explainHidden adds to the error of an apply why a block may seem to be missing.
func (l *Live) explainHidden(err error) error {
	if l.showExisting == nil || errors.Is(err, verify.ErrStoppedByFinding) {
		return err
	}
	return fmt.Errorf("%w\nWhat is marked as existing is left out of the apply, so nothing may refer to %s", err, strings.Join(l.a.Rules.Existing(), ", "))
}

// AddExisting gives Create's plan with the instances whose objects a hook made. They
// never enter the state, so the destroy leaves them alone.
func (l *Live) AddExisting(ctx context.Context, applied *plan.Snapshot) (*plan.Snapshot, error) {
	a := l.a
	if l.showExisting == nil {
		return applied, nil
	} else if applied.Partial {
		return nil, verify.ErrStoppedByFinding
	}
	if err := l.showExisting(); err != nil {
		return nil, err
	}
	a.Clock.Stage("import")
	baseline, err := verify.PlanAndTally(ctx, a.Root(), &a.Tally, result.StageImport, plan.Request{})
	if err != nil {
		return nil, err
	}
	for addr, change := range baseline.Changes {
		if slices.Contains(a.Rules.Existing(), address.Config(addr)) {
			planned, _ := change.Change.After.(map[string]any)
			baseline.Resources[addr] = &tfjson.StateResource{
				Address: addr, Mode: change.Mode, Type: change.Type, Name: change.Name, ProviderName: change.ProviderName, AttributeValues: planned,
			}
		}
	}
	return baseline, nil
}

// requireImporters turns the skip of a type with no importer into a finding, where
// the scenario says that it must have one.
func (a *Attempt) requireImporters() {
	t := &a.Tally
	for _, addr := range t.NoImporter {
		if t.Status(addr) == result.Skipped && a.Rules.MustImport(addr) {
			t.Set(result.Resource{Address: addr, Status: result.Failed})
			t.MarkJudged(result.StageImport, addr)
			t.Add(result.Finding{
				Kind: result.KindImportFailed, Severity: result.Error, Stage: result.StageImport, Resource: addr,
				Summary: "its type has no importer, and the scenario requires one",
			})
		}
	}
}
