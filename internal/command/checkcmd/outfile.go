package checkcmd

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/install"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// BlocksLeftOut lists the resource blocks and module calls of the user's root module
// that the copy lacks, because their file is to be replaced.
func BlocksLeftOut(a *attempt.Attempt) ([]string, error) {
	original, err := session.Read(a.Session.Workspace.Source, string(a.Session.Engine.Kind))
	if err != nil {
		return nil, err
	}
	copied := a.Session.Config.Root
	blocks := slices.DeleteFunc(slices.Sorted(maps.Keys(original.Root.Resources)), func(addr string) bool { return copied.Resources[addr] != nil })
	for _, name := range slices.Sorted(maps.Keys(original.Root.Calls)) {
		if _, kept := copied.Calls[name]; !kept {
			blocks = append(blocks, "module."+name)
		}
	}
	return blocks, nil
}

// RefuseToReplaceResources keeps a file of import blocks from taking the place of configuration.
func RefuseToReplaceResources(a *attempt.Attempt, path string) error {
	blocks, err := BlocksLeftOut(a)
	if len(blocks) > 0 {
		return fmt.Errorf("%s holds %s, which would be lost; name another file", tfconfig.Display(path), strings.Join(blocks, ", "))
	}
	return err
}

// AddFile adds a file that was written for the user to the copy's root module, for all later plans.
func AddFile(a *attempt.Attempt, path string, text []byte) error {
	name := filepath.Base(path)
	if !isReadByEngine(a, path) {
		name = "zz_tfroundtrip_written.tf"
	}
	if err := os.WriteFile(filepath.Join(a.Session.Workspace.Dir, name), text, 0o600); err != nil {
		return err
	}
	return a.Session.Reload()
}

// NoteWritten tells the user of a file, and warns if their own plan will not read it.
func NoteWritten(a *attempt.Attempt, path string) {
	note := "Wrote " + tfconfig.Display(path) + "."
	if !isReadByEngine(a, path) {
		note += " Your plan reads it only once it is a .tf file in the root's folder, " + tfconfig.Display(a.Spec.Scenario.Dir) + "."
	}
	a.Root().Note(note)
}

func isReadByEngine(a *attempt.Attempt, path string) bool {
	name := filepath.Base(path)
	isConfig := filepath.Ext(name) == ".tf" || filepath.Ext(name) == ".tofu" && a.Session.Engine.Kind == install.Tofu
	// Terragrunt copies the files of a unit's folder into the root module in its cache.
	return isConfig && filepath.Dir(path) == a.Spec.Scenario.Dir && !strings.HasPrefix(name, ".")
}
