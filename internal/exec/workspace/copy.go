package workspace

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/subpath"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// budget bounds what is copied at one time. What lies beyond it stays a link.
type budget struct {
	entries int
	bytes   int64
}

var (
	// nearBudget is for files that may never be used, so it must take well under a second.
	nearBudget = budget{entries: 4000, bytes: 256 << 20}
	// namedBudget is for a folder that a provider is about to read.
	namedBudget = budget{entries: 200_000, bytes: 4 << 30}
)

// copyModules makes the modules of a configuration private, and the way to each of them.
func (w *Workspace) copyModules(config *tfconfig.Config) error {
	for _, module := range config.Each() {
		original := w.Original(module.Dir)
		for _, call := range module.Calls {
			if strings.HasPrefix(call.Source, "./") || strings.HasPrefix(call.Source, "../") {
				if _, err := w.reach(w.top, filepath.Join(original, call.Source), 0); err != nil {
					return err
				}
			}
		}
		dir, err := w.reach(w.top, original, 0)
		if err != nil {
			return err
		}
		if dir == nil || slices.Contains(w.modules, dir) {
			continue // A fetched module has no node.
		}
		w.modules = append(w.modules, dir)
		entries, _ := readDir(dir.path, noLimit)
		for _, e := range entries {
			// The engine looks for test files in "tests", so that must not be a link.
			if engineFile.MatchString(e.Name()) || dir.path == w.Source && e.Name() == "tests" {
				if _, err := w.child(dir, e.Name(), 0); err != nil {
					return err
				}
			}
		}
	}
	_, err := w.copyBelow(w.modules, nearBudget, isToolData)
	return err
}

// isToolData reports whether a path is not worth copying unless it is named: the large
// folders of git and the engines, and what a home folder holds of logins and personal files.
func isToolData(path string) bool {
	dir, name := filepath.Dir(path), filepath.Base(path)
	if dir == homeFolder() {
		personal := []string{"Library", "AppData", "Desktop", "Documents", "Downloads", "Pictures", "Movies", "Music"}
		return strings.HasPrefix(name, ".") || slices.Contains(personal, name)
	}
	// git rewrites its index even to answer a question, and sees no repository if HEAD is a link to a file.
	isGitData := filepath.Base(dir) == ".git" && name != "index" && name != "HEAD"
	return isGitData || name == ".terraform" || name == ".terragrunt-cache"
}

func homeFolder() string {
	home, _ := os.UserHomeDir() // Without one, no folder is special.
	return filepath.Clean(home)
}

// copyBelow copies what some folders hold, as far as a budget goes, and reports whether
// that was all. A folder with few others beside it goes before one among many, so that
// no large folder uses up the budget.
func (w *Workspace) copyBelow(dirs []*node, left budget, skip func(path string) bool) (all bool, err error) {
	type waiting struct {
		// name is an entry of dir, or "." for dir itself.
		dir  *node
		name string
		// rank is the product of the sizes of the folders on the way.
		rank float64
	}
	queue := lo.Map(dirs, func(dir *node, _ int) waiting { return waiting{dir: dir, name: ".", rank: 1} })
	all = true
	seen := map[*node]bool{}
	for len(queue) > 0 {
		next := queue[0]
		queue = queue[1:]
		entries, fits := readDir(filepath.Join(next.dir.path, next.name), left.entries)
		if !fits {
			all = false
			continue
		}
		dir, err := w.reach(next.dir, next.name, 0)
		if err != nil {
			return false, err
		} else if dir == nil || dir.children == nil || seen[dir] {
			continue
		}
		seen[dir] = true
		if !dir.copied {
			left.entries -= len(entries)
		}
		dir.copied = true
		var below []waiting
		rank := next.rank * float64(len(entries)+1)
		for _, e := range entries {
			path := filepath.Join(dir.path, e.Name())
			info, err := os.Stat(path)
			switch {
			case skip(path):
				continue
			case err == nil && info.IsDir():
				below = append(below, waiting{dir: dir, name: e.Name(), rank: rank})
				continue
			case err == nil && dir.children[e.Name()] == nil:
				if info.Size() > left.bytes {
					all = false
					continue
				}
				left.bytes -= info.Size()
			}
			if _, err := w.child(dir, e.Name(), 0); err != nil {
				return false, err
			}
		}
		at, _ := slices.BinarySearchFunc(queue, rank, func(q waiting, rank float64) int {
			return cmp.Or(cmp.Compare(q.rank, rank), -1)
		})
		queue = slices.Insert(queue, at, below...)
	}
	return all, nil
}

// CopySurroundings prepares for a program, or anything else that uses files without our
// knowing which. All files can be read afterwards, and the nearest ones are private.
func (w *Workspace) CopySurroundings() error {
	if err := w.LinkAll(); err != nil {
		return err
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.top == nil || w.surrounded {
		return nil
	}
	w.surrounded = true
	var parents []*node
	for _, module := range w.modules {
		// The top of the disk and the folders that hold everybody's files are no part of a project.
		for dir := module.parent; dir != nil && dir.parent != nil; dir = dir.parent {
			isShared := subpath.Within(dir.path, homeFolder()) || subpath.Within(dir.path, os.TempDir())
			if isShared && dir != module.parent {
				break
			}
			parents = append(parents, dir)
		}
	}
	parents = lo.Uniq(parents)
	_, err := w.copyBelow(parents, nearBudget, func(path string) bool {
		// A neighbour's link may lead anywhere on the machine.
		target := path
		if _, err := os.Readlink(path); err == nil {
			target, _ = filepath.EvalSymlinks(path)
		}
		return isToolData(path) || !slices.ContainsFunc(parents, func(dir *node) bool { return subpath.Within(dir.path, target) })
	})
	return err
}

// LinkAll makes every file of the user's readable in the tree, where the system allows links.
func (w *Workspace) LinkAll() error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.top == nil || w.linkAll {
		return nil
	}
	w.linkAll = true
	return w.linkRest(w.top)
}

// PrepareForUnseenCalls takes the place of CopyNamed when the engine starts the providers itself.
func (w *Workspace) PrepareForUnseenCalls() error {
	if w.top != nil && !w.canLink && w.use.Writers {
		w.doubt("without the provider host, the private copy needs symbolic links to hold the files that providers read")
	}
	if w.use.Writers || !w.canLink {
		return w.CopySurroundings()
	}
	return w.LinkAll()
}
