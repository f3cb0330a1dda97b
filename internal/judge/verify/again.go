package verify

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/engine"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
)

// Reimport is a plan that repeats imports, after the copy's files were edited.
type Reimport struct {
	// State holds the imported addresses, which the plan takes out.
	State   *tfstate.State
	Imports []Imported
	// Addresses are the instances to plan, the imported ones among them.
	Addresses []string
	// Frozen are instances whose blocks are kept from changing, one for each block.
	Frozen []string
}

// Plan imports with the configuration's own import blocks while the copy has
// them, and otherwise with ours. The snapshot is nil if no plan was saved.
func (a Reimport) Plan(ctx context.Context, s *session.Session) (*Snapshot, session.Run, error) {
	var gone []string
	var targets []Target
	for _, im := range a.Imports {
		if im.Target.Method == ByIdentity && im.Target.Identity == nil {
			im.Target.Identity = im.Object.Identity()
		}
		gone, targets = append(gone, im.Target.Address), append(targets, im.Target)
	}
	files := freezing(s, a.Frozen)
	if len(s.Config.Root.Imports) == 0 {
		text, err := ImportBlocks(targets)
		if err != nil {
			return nil, session.Run{}, err
		}
		files[filepath.Join(s.Workspace.Dir, importsFile)] = text
	}
	run, err := planWith(ctx, s, files, engine.PlanRequest{State: a.State.Without(gone...), Targets: Narrow(a.Addresses)})
	if err != nil || run.File == "" {
		return nil, run, err
	}
	snapshot, err := Read(ctx, s, run)
	return snapshot, run, err
}

// planWith plans with files that are in the copy for that plan only.
func planWith(ctx context.Context, s *session.Session, files map[string][]byte, request engine.PlanRequest) (session.Run, error) {
	for path, text := range files {
		defer os.Remove(path)
		if err := os.WriteFile(path, text, 0o600); err != nil {
			return session.Run{}, err
		}
	}
	return s.Plan(ctx, request)
}

// freezing gives the override files, by path, that keep these instances' blocks from changing.
func freezing(s *session.Session, frozen []string) map[string][]byte {
	files := map[string][]byte{}
	for _, addr := range frozen {
		module, local := address.Split(addr)
		file := hclwrite.NewEmptyFile()
		file.Body().AppendNewBlock("resource", strings.Split(local, ".")).Body().AppendNewBlock("lifecycle", nil).Body().
			SetAttributeTraversal("ignore_changes", hcl.Traversal{hcl.TraverseRoot{Name: "all"}})
		path := filepath.Join(s.Config.Modules[module].Dir, "zz_tfroundtrip_frozen_override.tf")
		files[path] = append(files[path], file.Bytes()...)
	}
	return files
}
