// Package roots finds the root modules and Terragrunt units that check runs on.
package roots

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/terragrunt"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/workspace"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// Root is a root module or a Terragrunt unit.
type Root struct {
	// Dir is absolute, with links resolved.
	Dir string
	// Name and Path are as in result.Scenario. No two roots have the same name.
	Name, Path string
	Terragrunt bool
	// HasState is set for a Terragrunt unit, and for a folder with a backend or a
	// state file. Such a folder is a root even if others call it.
	HasState bool
	// configs holds the configuration as each engine reads it. It is empty for a
	// Terragrunt unit, and for a root that cannot be read.
	configs []*tfconfig.Config
}

// Found is the outcome of Find.
type Found struct {
	// Roots are sorted by name.
	Roots []Root
	// Notes mention what looks like a root and was left out.
	Notes []string
}

// Find lists the roots in dirs. No dirs means the current folder.
// With recursive set, each is searched for roots; otherwise each is a root.
func Find(dirs []string, recursive bool) (Found, error) {
	if len(dirs) == 0 {
		dirs = []string{"."}
	}
	var all []Root
	var notes []string
	for _, dir := range dirs {
		found, err := findIn(dir, recursive)
		if err != nil {
			return Found{}, err
		} else if len(found) == 0 {
			return Found{}, fmt.Errorf("no root module was found in or below %s", dir)
		}
		all = append(all, found...)
	}
	all = lo.UniqBy(all, func(root Root) string { return root.Dir })
	if recursive {
		all, notes = withoutChildModules(all)
	}
	makeNamesUnique(all)
	slices.SortFunc(all, func(a, b Root) int { return cmp.Compare(a.Name, b.Name) })
	return Found{Roots: all, Notes: notes}, nil
}

func findIn(dir string, recursive bool) ([]Root, error) {
	named, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(named); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder", named)
	}
	resolved, err := filepath.EvalSymlinks(named)
	if err != nil {
		return nil, err
	}
	if recursive {
		return search(resolved, filepath.Base(named))
	}
	return []Root{newRoot(resolved, filepath.Base(named))}, nil
}

func newRoot(dir, name string) Root {
	root := Root{Dir: dir, Name: name, Path: pathInRepository(dir), Terragrunt: terragrunt.IsUnit(dir) || terragrunt.IsMissingStack(dir)}
	if root.Terragrunt {
		root.HasState = true
		return root
	}
	// The engine is not chosen yet, and only OpenTofu reads .tofu files.
	for _, tofu := range []bool{false, true} {
		if config, err := tfconfig.Load(dir, tofu); err == nil {
			root.configs = append(root.configs, config)
		} else if tofu {
			root.configs = nil
		}
	}
	hasBackend := slices.ContainsFunc(root.configs, func(c *tfconfig.Config) bool { return c.Root.Backend != nil })
	root.HasState = hasBackend || len(workspace.StateFiles(dir)) > 0
	return root
}

// MayImport reports false if the root is known to have no import or moved block. Of a remote
// module that is known only after `get`, as what init has fetched may be out of date.
func (r Root) MayImport() bool {
	return r.ShowsImports() || slices.ContainsFunc(r.configs, func(c *tfconfig.Config) bool { return c.HasRemoteModules || c.HasMoves() })
}

// ShowsImports reports false if the files that are on disk have no import block.
func (r Root) ShowsImports() bool {
	return len(r.configs) == 0 || slices.ContainsFunc(r.configs, func(c *tfconfig.Config) bool { return len(c.Imports()) > 0 })
}

// makeNamesUnique names each of the roots that share a name by its path from the current folder.
func makeNamesUnique(all []Root) {
	for renamed := true; renamed; {
		uses := lo.CountValuesBy(all, func(root Root) string { return root.Name })
		renamed = false
		for i, root := range all {
			if path := tfconfig.Display(root.Dir); uses[root.Name] > 1 && root.Name != path {
				all[i].Name, renamed = path, true
			}
		}
	}
}

// pathInRepository is Root.Path. Outside a repository it starts from the current
// folder, and is empty unless dir is below that.
func pathInRepository(dir string) string {
	if top := files.Repository(dir); top != "" {
		return files.Relative(top, dir)
	}
	if path := tfconfig.Display(dir); path != "." && filepath.IsLocal(path) {
		return path
	}
	return ""
}
