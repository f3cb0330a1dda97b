// Package workspace makes the private copy of a configuration in which the
// engine runs, so that the user's folder is never written to.
package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/base/subpath"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// Workspace mirrors absolute paths in a tree below a private folder, so that a relative
// path leads where it does for the user. The modules are copies. All else is a link to
// the user's file, until something that can write is about to get its path.
type Workspace struct {
	// Base is the private folder. Plans, states and logs go directly in it.
	Base string
	// Source is the user's root module, and Dir its copy.
	Source, Dir string
	// Selected is the engine's workspace in the copy; it is empty for the default one.
	Selected string
	// HasOwnState says that the state was written in Source, so that path.cwd must name that folder.
	HasOwnState bool

	use     tfconfig.FileUse
	symlink func(target, link string) error
	// canLink is false where links need a privilege, as on Windows.
	canLink bool
	// rootNames holds the entries of Source in lower case.
	rootNames map[string]bool

	// mutex guards the rest once providers run.
	mutex sync.Mutex
	// top and root are the nodes of "/" and Source. They are nil for a copy that was filled earlier.
	top, root *node
	modules   []*node
	// linkAll and surrounded are set by LinkAll and CopySurroundings.
	linkAll, surrounded bool
	// climbedOut is set by reach when it meets ".." at the top.
	climbedOut bool
	doubts     []string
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
	return create(base, config, dataDir, os.Symlink)
}

func create(
	base string, config *tfconfig.Config, dataDir string, symlink func(target, link string) error,
) (*Workspace, error) {
	w, err := At(base, config.Root.Dir)
	if err != nil {
		return nil, err
	}
	trial := filepath.Join(w.Base, "link")
	w.symlink, w.canLink = symlink, symlink(w.Source, trial) == nil && os.Remove(trial) == nil
	w.rootNames = map[string]bool{".terraform": true}
	entries, _ := readDir(w.Source, noLimit)
	for _, e := range entries {
		w.rootNames[strings.ToLower(e.Name())] = true
	}

	w.top = &node{path: filepath.VolumeName(w.Source) + string(filepath.Separator), children: map[string]*node{}}
	if err := w.openFolder(w.top); err != nil {
		return w, err
	}
	if w.root, err = w.reach(w.top, w.Source, 0); err != nil {
		return w, err
	}
	if err := w.copyModules(config); err != nil {
		return w, err
	}
	if config.HasRemoteModules {
		return w, w.copyFetched(dataDir)
	}
	return w, w.prepareFor(config)
}

// prepareFor gives the tree what a configuration needs beyond ReadOriginals and CopyNamed.
func (w *Workspace) prepareFor(config *tfconfig.Config) error {
	w.use = config.FileUse()
	w.use.Indirect = w.use.Indirect || w.use.ReadsFiles() && !w.canPointFileset()
	// We read these files too, to learn which of them hold secrets.
	if err := w.CopyNamed(lo.Map(w.use.Paths, func(path string, _ int) string {
		return w.Mirror(w.Original(path))
	}), ReadsFile); err != nil {
		return err
	}
	if !w.canLink && (w.use.Programs || w.use.Indirect) {
		w.doubt("the configuration may use files that its text does not name, and the private copy cannot hold " +
			"them all without symbolic links (on Windows, switch on Developer Mode)")
	}
	switch {
	case w.use.Programs || w.use.Indirect && !w.canLink:
		return w.CopySurroundings()
	case w.use.Indirect:
		return w.LinkAll()
	}
	return nil
}

// FileUse is that of the configuration, with all its modules.
func (w *Workspace) FileUse() tfconfig.FileUse { return w.use }

// Holds reports whether a path, with links resolved, is in the copy.
func (w *Workspace) Holds(path string) bool { return subpath.Within(w.tree(), path) }

func (w *Workspace) tree() string { return filepath.Join(w.Base, "tree") }

// Mirror gives the place of the copy of an absolute path.
func (w *Workspace) Mirror(path string) string {
	return filepath.Join(w.tree(), strings.TrimPrefix(path, filepath.VolumeName(path)))
}

// Original is the reverse of Mirror. A relative path starts from Dir.
func (w *Workspace) Original(path string) string {
	path = files.From(w.Dir, path)
	if !subpath.Within(w.tree(), path) {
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
