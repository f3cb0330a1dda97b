package verify

import (
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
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
