package roots

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/base/subpath"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/terragrunt"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/workspace"
	"github.com/tfroundtrip/tfroundtrip/internal/record/archive"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// search lists the folders at or below top that hold a configuration. It follows no links.
func search(top, topName string) ([]Root, error) {
	var found []Root
	err := filepath.WalkDir(top, func(dir string, entry fs.DirEntry, err error) error {
		name := files.Relative(top, dir)
		if dir == top {
			name = topName
		}
		switch {
		case err != nil:
			// An unreadable folder may be a root. Checking it reports the error.
			found = append(found, Root{Dir: dir, Name: name, Path: pathInRepository(dir)})
		case !entry.IsDir():
		case dir != top && isSkipped(dir):
			return fs.SkipDir
		case terragrunt.IsUnit(dir) || terragrunt.IsMissingStack(dir) || tfconfig.HasFiles(dir):
			found = append(found, newRoot(dir, name))
		}
		return nil
	})
	return found, err
}

// isSkipped reports whether a folder holds only downloads, tool data or a recording.
func isSkipped(dir string) bool {
	name := filepath.Base(dir)
	hidden := strings.HasPrefix(name, ".") && name != terragrunt.StackDir
	return hidden || name == "node_modules" || archive.IsRecording(dir)
}

// withoutChildModules drops the folders that are only a part of another root: the
// modules that one calls, the sources of Terragrunt units, and a terragrunt.hcl that
// the units below it include.
func withoutChildModules(found []Root) (kept []Root, notes []string) {
	called := map[string]bool{}
	var sources []string
	for _, root := range found {
		for _, config := range root.configs {
			for key, module := range config.Each() {
				called[module.Dir] = called[module.Dir] || key != ""
			}
		}
		if root.Terragrunt {
			sources = append(sources, terragrunt.SourceFolders(root.Dir)...)
		}
	}
	isPart := func(root Root) bool {
		if root.Terragrunt {
			hasUnitsBelow := slices.ContainsFunc(found, func(other Root) bool {
				return other.Terragrunt && other.Dir != root.Dir && subpath.Within(root.Dir, other.Dir)
			})
			return hasUnitsBelow && !tfconfig.HasFiles(root.Dir) && terragrunt.IsOnlyIncluded(root.Dir)
		}
		isSource := slices.ContainsFunc(sources, func(source string) bool { return strings.HasSuffix(filepath.ToSlash(root.Dir), "/"+source) })
		// A module that Terragrunt uses often has an empty backend block, for it to fill.
		isSource = isSource && len(workspace.StateFiles(root.Dir)) == 0 && (!root.HasState || root.isShared())
		return isSource || called[root.Dir] && !root.HasState
	}
	for _, root := range found {
		if !isPart(root) {
			kept = append(kept, root)
		} else if !root.Terragrunt && root.ShowsImports() {
			notes = append(notes, tfconfig.Display(root.Dir)+" was taken for a module of other roots, and not checked by itself.")
		}
	}
	return kept, notes
}
