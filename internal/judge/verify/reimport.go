package verify

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
)

// Reimport is a plan that repeats imports with an edited configuration.
type Reimport struct {
	// State holds the imported addresses, which the plan takes out.
	State   *tfstate.State
	Imports []Imported
	// Addresses are the instances to plan, the imported ones among them.
	Addresses []string
	// Frozen are instances whose blocks are kept from changing, one for each block.
	Frozen []string
	Edits  []plan.Edit
}

// Plan uses the user's own import blocks if they made all the imports. The
// snapshot is nil if no plan was saved.
func (r Reimport) Plan(ctx context.Context, root *plan.Root) (_ *plan.Snapshot, _ plan.Run, err error) {
	var imported []string
	var targets []Target
	for _, im := range r.Imports {
		if im.Target.Method == ByIdentity && im.Target.Identity == nil {
			im.Target.Identity = im.Object.Identity()
		}
		imported, targets = append(imported, im.Target.Address), append(targets, im.Target)
	}
	overlay := plan.Overlay{Files: map[string][]byte{}}
	if slices.ContainsFunc(r.Imports, func(im Imported) bool { return !im.Pending }) {
		if overlay, err = importOverlay(root, targets); err != nil {
			return nil, plan.Run{}, err
		}
	}
	maps.Copy(overlay.Files, Freeze(root, r.Frozen))
	overlay.Edits = append(overlay.Edits, r.Edits...)
	return root.PlanAndShow(ctx, plan.Request{State: r.State.Without(imported...), Targets: Narrow(r.Addresses), Overlay: overlay})
}

// Freeze gives the override files, by path, that keep these instances' blocks from changing.
func Freeze(root *plan.Root, frozen []string) map[string][]byte {
	files := map[string][]byte{}
	for _, addr := range frozen {
		module, local := address.Split(addr)
		file := hclwrite.NewEmptyFile()
		file.Body().AppendNewBlock("resource", strings.Split(local, ".")).Body().AppendNewBlock("lifecycle", nil).Body().
			SetAttributeTraversal("ignore_changes", hcl.Traversal{hcl.TraverseRoot{Name: "all"}})
		path := filepath.Join(root.Config.Modules[module].Dir, "zz_tfroundtrip_frozen_override.tf")
		files[path] = append(files[path], file.Bytes()...)
	}
	return files
}
