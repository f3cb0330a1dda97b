package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/subpath"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// Use says what the receiver of a path may do with it.
type Use int

// The uses.
const (
	// ReadsFile is for a provider that writes no files, and reads no folders.
	ReadsFile Use = iota
	// ChangesFiles is for any other provider.
	ChangesFiles
	// ReadsFolders is ChangesFiles for a data source, whose result may depend on all that a folder holds.
	ReadsFolders
	// RunsProgram is for the arguments of a program, in which any word may be a path.
	RunsProgram
)

// CopyNamed makes private whatever some texts name, taken as paths from the root module.
// It is safe for concurrent use, also while the engine runs.
func (w *Workspace) CopyNamed(texts []string, use Use) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.top == nil {
		return nil
	}
	for _, text := range texts {
		paths := []string{text}
		if use == RunsProgram {
			paths = append(paths, words(text)...)
			if err := w.copyParentPaths(text, w.root); err != nil {
				return err
			}
		}
		// Go programs drop "link/.." from a path, where the system would follow the link.
		if strings.Contains(text, "..") {
			paths = append(paths, filepath.Clean(text))
		}
		for _, path := range paths {
			if err := w.copyNamed(path, use); err != nil {
				return fmt.Errorf("copying a file that the configuration names: %w", err)
			}
		}
	}
	return nil
}

const (
	maxPathLength  = 4096
	maxScriptBytes = 1 << 20
)

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n\"'`;|&<>()[]{}=,", r) })
}

// copyParentPaths makes private what the paths with ".." in a script may name, from some folders.
// The script could read those files through links as well, but it must not write through one.
func (w *Workspace) copyParentPaths(script string, dirs ...*node) error {
	for _, word := range words(script) {
		start := strings.Index(word, "../")
		if start < 0 || len(word) > maxPathLength {
			continue
		}
		for _, dir := range dirs {
			if _, err := w.reach(dir, word[start:], 0); err != nil {
				return err
			}
		}
	}
	return nil
}

// copyForScript is copyParentPaths for a file that a program is given.
func (w *Workspace) copyForScript(file *node) error {
	if info, err := os.Stat(file.path); err != nil || !info.Mode().IsRegular() || info.Size() > maxScriptBytes {
		return nil //nolint:nilerr // It is no script.
	}
	script, _ := os.ReadFile(file.path) // The program reports a file that it cannot read.
	return w.copyParentPaths(string(script), w.root, file.parent)
}

func (w *Workspace) copyNamed(path string, use Use) error {
	if path == "" || len(path) > maxPathLength {
		return nil
	}
	if filepath.IsAbs(path) {
		rest, inTree := strings.CutPrefix(filepath.FromSlash(path), w.tree())
		if !inTree {
			return nil // It means the same with or without a copy.
		}
		path = filepath.VolumeName(w.Source) + rest
	} else if first, _, _ := strings.Cut(filepath.ToSlash(path), "/"); !w.isInRoot(first) {
		return nil
	} else if first == ".terraform" {
		// Fetched modules have no nodes, but a path may lead out of them.
		if path = filepath.Clean(path); strings.HasPrefix(path, first) {
			return nil
		}
	}
	if use == ReadsFile && w.isReadable(path) {
		return nil
	}
	w.climbedOut = false
	n, err := w.reach(w.root, path, 0)
	if w.climbedOut && (use == ReadsFolders || use == RunsProgram) && strings.Trim(path, `./\`) != "" {
		return errors.New("a path has more \"..\" than there are folders above the root module, " +
			"so it would lead out of the private copy; take the extra ones out")
	}
	switch {
	case err != nil || n == nil || use == ReadsFile:
		return err
	case n.children != nil:
		return w.copyNamedFolder(n, use)
	case use == RunsProgram:
		return w.copyForScript(n)
	}
	return nil
}

func (w *Workspace) copyNamedFolder(n *node, use Use) error {
	holdsRoot := subpath.Within(n.path, w.Source)
	if use == ReadsFolders && holdsRoot {
		w.doubt("a data source was given the folder " + tfconfig.Display(n.path) + ", which holds the root module. " +
			"The private copy of it has other working files than yours, so the result may differ")
	}
	limit, skip := namedBudget, func(string) bool { return false }
	if use == RunsProgram || holdsRoot {
		limit, skip = nearBudget, isToolData
	}
	if n.named {
		return nil
	}
	n.named = limit == namedBudget || holdsRoot
	all, err := w.copyBelow([]*node{n}, limit, skip)
	if !all && use == ReadsFolders && !holdsRoot {
		w.doubt("a data source was given the folder " + tfconfig.Display(n.path) + ", which is too large to copy")
	}
	return err
}

// isInRoot reports whether a path may begin with a name. It saves asking the system about each string.
func (w *Workspace) isInRoot(name string) bool {
	return name == "." || name == ".." || w.rootNames[strings.ToLower(name)]
}

func (w *Workspace) isReadable(path string) bool {
	if !filepath.IsAbs(path) {
		path = w.Dir + string(filepath.Separator) + path
	} else {
		path = w.Mirror(path)
	}
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

func (w *Workspace) doubt(reason string) { w.doubts = lo.Uniq(append(w.doubts, reason)) }

// Doubt is an error if a plan in the copy may have seen other files than the user's plan sees.
func (w *Workspace) Doubt() error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if len(w.doubts) == 0 {
		return nil
	}
	return fmt.Errorf("the plan may not be the one that you would get: %s. "+
		"Use `check --plan` on a plan of your own", strings.Join(w.doubts, "; "))
}
