package verify

import (
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// ReimportRequest asks for a plan of the whole root that makes some imports again, with
// our own import blocks. The state holds the imported addresses.
func ReimportRequest(root *plan.Root, state *tfstate.State, imports []Imported) (plan.Request, error) {
	var addresses []string
	var targets []Target
	for _, im := range imports {
		if im.Target.Method == ByIdentity && im.Target.Identity == nil {
			im.Target.Identity = im.Object.Identity()
		}
		addresses, targets = append(addresses, im.Target.Address), append(targets, im.Target)
	}
	overlay, err := importOverlay(root, targets)
	return plan.Request{State: state.Without(addresses...), Overlay: overlay}, err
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

// RequireNoReplacement marks as not verified the resources in state that passed only because the root's own
// plan replaces them too. Imported into that configuration, their objects would be destroyed.
func RequireNoReplacement(t *Tally, own *plan.Snapshot, reimported []string) {
	failed := map[string]bool{}
	for _, f := range t.Findings {
		failed[f.Resource] = failed[f.Resource] || f.Kind == result.KindReplace
	}
	for _, addr := range reimported {
		if delta := own.Deltas[addr]; delta.Action == plan.Replace && t.Status(addr) == result.Passed && !failed[addr] {
			forced := ChangeFinding(delta, result.StageImport, addr).Paths
			reason := "your own plan would " + verbFor(delta)
			if len(forced) > 0 {
				reason += " because of " + strings.Join(forced, ", ")
			}
			t.Error(addr, reason+", so its import cannot be called clean. Apply or undo that change, and check again")
		}
	}
}
