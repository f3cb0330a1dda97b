// Package workspace makes the private copy of a configuration in which the
// engine runs, so that the user's folder is never written to.
package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// Workspace mirrors absolute paths below a private folder, so that relative
// paths such as ../modules/x lead to copies.
type Workspace struct {
	// Base is the private folder. Plans, states and logs go directly in it.
	Base string
	// Source is the user's root module, and Dir its copy.
	Source, Dir string
	// Selected is the engine's workspace in the copy; it is empty for the default one.
	Selected string
}

// At describes the workspace for source in base, which may have been filled earlier.
func At(base, source string) (*Workspace, error) {
	base, err := filepath.EvalSymlinks(base)
	if err != nil {
		return nil, err
	}
	w := &Workspace{Base: base, Source: source}
	w.Dir = w.Mirror(source)
	return w, nil
}

// Create copies a configuration into base, a folder that only the user can
// read. State, the lock file and .terraform are neither copied nor linked, but
// for modules that have been fetched into dataDir, the user's .terraform.
func Create(base string, config *tfconfig.Config, dataDir string) (*Workspace, error) {
	w, err := At(base, config.Root.Dir)
	if err != nil {
		return nil, err
	}
	c := copier{workspace: w, seen: map[string]bool{}}
	if err := c.copyModules(config); err != nil || !config.HasRemoteModules {
		return w, err
	}
	if err := c.copy(filepath.Join(dataDir, "modules")); err != nil {
		return w, err
	}
	// Under TF_DATA_DIR the manifest is elsewhere, and still says where each module is.
	manifest, err := os.ReadFile(filepath.Join(dataDir, "modules", "modules.json"))
	if err != nil {
		return w, nil //nolint:nilerr // The modules are fetched anew.
	}
	modules := filepath.Join(w.Dir, ".terraform", "modules")
	return w, errors.Join(os.MkdirAll(modules, 0o700), os.WriteFile(filepath.Join(modules, "modules.json"), manifest, 0o600))
}

// Holds reports whether a path, with links resolved, is in the copy.
func (w *Workspace) Holds(path string) bool { return within(w.tree(), path) }

func within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

func (w *Workspace) tree() string { return filepath.Join(w.Base, "tree") }

// Mirror gives the place of the copy of an absolute path.
func (w *Workspace) Mirror(path string) string {
	return filepath.Join(w.tree(), strings.TrimPrefix(path, filepath.VolumeName(path)))
}

// Original is the reverse of Mirror. A relative path starts from Dir.
func (w *Workspace) Original(path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(w.Dir, path)
	}
	if !within(w.tree(), path) {
		return path
	}
	return filepath.VolumeName(w.Source) + strings.TrimPrefix(path, w.tree())
}

// Unmirror rewrites all paths of copies in a text to those of their originals.
func (w *Workspace) Unmirror(text string) string {
	return strings.ReplaceAll(text, w.tree(), filepath.VolumeName(w.Source))
}

// ownMark is in the name of each file that WriteLast writes.
const ownMark = "_tfroundtrip"

// Wrote reports whether a file of the copy is ours rather than the user's.
func (w *Workspace) Wrote(path string) bool {
	_, err := os.Lstat(w.Original(path))
	return strings.Contains(filepath.Base(path), ownMark) && errors.Is(err, fs.ErrNotExist)
}

// WriteLast writes a file in Dir whose name ends in suffix and sorts after all
// the user's, since the last override or .auto.tfvars file wins. Writing the
// same suffix again replaces the file.
func (w *Workspace) WriteLast(suffix string, data []byte) error {
	return os.WriteFile(w.lastPath(suffix), data, 0o600)
}

func (w *Workspace) lastPath(suffix string) string {
	entries, _ := os.ReadDir(w.Dir) // Writing the file reports a folder that cannot be used.
	suffix = ownMark + suffix
	name := "zz" + suffix
	for _, e := range entries {
		if strings.HasSuffix(e.Name(), suffix) {
			name = e.Name()
			break
		}
		if e.Name() >= name {
			name = e.Name() + suffix
		}
	}
	return filepath.Join(w.Dir, name)
}

// Select creates and selects one of the engine's workspaces in the copy.
func (w *Workspace) Select(name string) error {
	w.Selected = name
	dataDir := filepath.Join(w.Dir, ".terraform")
	return errors.Join(os.MkdirAll(filepath.Join(w.Dir, "terraform.tfstate.d", name), 0o700),
		os.MkdirAll(dataDir, 0o700), os.WriteFile(filepath.Join(dataDir, "environment"), []byte(name), 0o600))
}

// StatePath is the file in which the copy's local backend keeps its state.
func (w *Workspace) StatePath() string {
	if w.Selected == "" {
		return filepath.Join(w.Dir, "terraform.tfstate")
	}
	return filepath.Join(w.Dir, "terraform.tfstate.d", w.Selected, "terraform.tfstate")
}

// StateFiles lists the local state of a root module.
func StateFiles(dir string) []string {
	var found []string
	for _, name := range []string{"terraform.tfstate", "terraform.tfstate.d"} {
		if _, err := os.Lstat(filepath.Join(dir, name)); !errors.Is(err, fs.ErrNotExist) {
			found = append(found, filepath.Join(dir, name))
		}
	}
	return found
}
