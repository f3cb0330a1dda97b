package verify

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
)

const (
	importsFile = "zz_tfroundtrip_imports.tf"
	// maxInstanceTargets keeps a command line short.
	maxInstanceTargets = 100
)

// trial is one plan that imports some targets.
type trial struct {
	plan.Run
	size int
	// snapshot is nil when the engine saved no plan.
	snapshot *plan.Snapshot
	objects  map[string]tfstate.Object
	// byCommand holds the addresses that the import command brought in.
	byCommand map[string]bool
}

// seen reports whether the plan judged the target as imported. The engine
// silently skips an import block whose target is in state already.
func (tr *trial) seen(t Target) bool {
	if tr.snapshot == nil || tr.snapshot.Changes[t.Address] == nil {
		return false
	}
	return tr.byCommand[t.Address] || tr.snapshot.Changes[t.Address].Change.Importing != nil
}

// try plans with the targets gone from a copy of the state, and imported.
func (im *Importer) try(ctx context.Context, targets []Target) (*trial, error) {
	tr := &trial{size: len(targets), byCommand: map[string]bool{}}
	var addresses []string
	var blocks []Target
	var objects []tfstate.Object
	for _, t := range targets {
		if t.Method != ByCommand {
			addresses, blocks = append(addresses, t.Address), append(blocks, t)
			continue
		}
		object, imported, err := im.importByCommand(ctx, tr, t)
		if err != nil {
			return nil, err
		} else if imported {
			addresses, objects, tr.byCommand[t.Address] = append(addresses, t.Address), append(objects, object), true
		}
	}
	if len(addresses) == 0 {
		return tr, nil
	}

	overlay, err := importOverlay(im.Root, blocks)
	if err != nil {
		return nil, err
	}
	request := plan.Request{State: im.Baseline.State.Without(addresses...).With(objects...), Overlay: overlay}
	if im.Baseline.Partial || len(addresses) < len(im.Baseline.Changes) {
		request.Targets = TargetArgs(addresses)
	}
	snapshot, run, err := im.Root.PlanAndShow(ctx, request)
	tr.Problems, tr.Crashes = append(tr.Problems, run.Problems...), append(tr.Crashes, run.Crashes...)
	tr.snapshot = snapshot
	if snapshot == nil || err != nil {
		return tr, err
	}
	if baseline := im.Baseline.Plan; baseline.Config == nil {
		// An empty baseline is read without its configuration, which is the same here.
		baseline.Config, baseline.Variables = snapshot.Plan.Config, snapshot.Plan.Variables
	}
	tr.snapshot.Partial = run.Failed || request.Targets != nil
	tr.objects = tr.snapshot.State.Index()
	return tr, nil
}

// importByCommand imports one target with everything else in state.
func (im *Importer) importByCommand(ctx context.Context, tr *trial, t Target) (tfstate.Object, bool, error) {
	after, run, err := im.Command(ctx, im.Baseline.State.Without(t.Address), t.Address, t.ID)
	if err != nil {
		return tfstate.Object{}, false, err
	}
	for _, p := range run.Problems {
		p.Resource = t.Address
		tr.Problems = append(tr.Problems, p)
	}
	for _, c := range run.Crashes {
		c.Culprits = []string{t.Address}
		tr.Crashes = append(tr.Crashes, c)
	}
	if run.Failed {
		return tfstate.Object{}, false, nil
	}
	object, found := after.Index()[address.Key(t.Address)]
	return object, found, nil
}

// TargetArgs gives the -target values for some instances.
func TargetArgs(addresses []string) []string {
	targets := slices.Clone(addresses)
	if len(targets) > maxInstanceTargets {
		for i, addr := range targets {
			targets[i] = address.Resource(addr)
		}
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}

// importOverlay puts import blocks for the targets in the place of the user's own,
// since two blocks for one address are an error.
func importOverlay(root *plan.Root, targets []Target) (plan.Overlay, error) {
	text, err := ImportBlocks(targets)
	files := map[string][]byte{filepath.Join(root.Config.Root.Dir, importsFile): text}
	return plan.Overlay{Files: files, Edits: plan.RemoveImports(root.Config.Root.Imports)}, err
}

// ImportBlocks writes an import block for each target.
func ImportBlocks(targets []Target) ([]byte, error) {
	file := hclwrite.NewEmptyFile()
	for _, t := range targets {
		body := file.Body().AppendNewBlock("import", nil).Body()
		// The engine wrote the address, so it reads it back.
		body.SetAttributeRaw("to", hclwrite.Tokens{{Type: hclsyntax.TokenIdent, Bytes: []byte(t.Address)}})
		if t.Method != ByIdentity {
			body.SetAttributeValue("id", cty.StringVal(t.ID))
			continue
		}
		var identity ctyjson.SimpleJSONValue
		if err := identity.UnmarshalJSON(t.Identity); err != nil || !identity.Type().IsObjectType() {
			return nil, fmt.Errorf("the identity of %s is not an object", t.Address)
		}
		body.SetAttributeValue("identity", identity.Value)
	}
	return file.Bytes(), nil
}
