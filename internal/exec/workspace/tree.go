package workspace

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// node is a private file, folder or link in the tree. An entry of a folder that has
// no node is a link to the user's own, or is missing if the folder is not complete.
type node struct {
	// path is that of the original.
	path   string
	parent *node
	// children is nil unless the node is a folder.
	children map[string]*node
	// target is where the user's link leads. It is nil for a link that leads nowhere.
	target *node
	// complete is set once each entry of a folder is in the tree, and copied once its files are private.
	complete, copied bool
	// named is set once a folder has been copied for a provider.
	named bool
}

const (
	// maxLinks bounds the links that a folder gets unless they are known to be needed.
	// Without it, checking all roots in one folder would take quadratic time.
	maxLinks = 256
	// maxLinkDepth ends a loop of links.
	maxLinkDepth = 40
)

var (
	// testFile matches the files for the test and query commands. They play no part in
	// a plan, but init would install what they need.
	testFile = regexp.MustCompile(`\.(tftest|tofutest|tfquery)\.(hcl|json)$`)
	// kernelFolders stay links: they hold no real files, and reading one may never end.
	kernelFolders = []string{"/proc", "/sys", "/dev"}
	// engineFile matches the files that the engine reads by their names, and that we may edit.
	engineFile = regexp.MustCompile(`\.(tf|tofu|tfvars)(\.json)?$`)
)

// leftOut reports whether a path must be neither copied nor linked: what the engine
// writes in the root module, and the folders of other runs.
func (w *Workspace) leftOut(path string) bool {
	dir, name := filepath.Dir(path), filepath.Base(path)
	switch dir {
	case w.Source:
		isState := strings.HasPrefix(strings.TrimPrefix(name, "."), "terraform.tfstate")
		return isState || name == ".terraform" || name == tfconfig.LockFile || testFile.MatchString(name)
	case filepath.Join(w.Source, "tests"):
		return testFile.MatchString(name)
	}
	// The private folder of another run is left out, unless the root module is in it.
	holdsSource := strings.HasPrefix(w.Source, path+string(filepath.Separator))
	return path == w.Base || dir == filepath.Dir(w.Base) && IsWorkFolder(name) && !holdsSource
}

// WorkFolderPrefix begins the name of a run's private folder.
const WorkFolderPrefix = "tfroundtrip-run-"

// IsWorkFolder reports whether a name is that of a run's private folder, which holds copies of the user's files.
func IsWorkFolder(name string) bool { return strings.HasPrefix(name, WorkFolderPrefix) }

// reach makes each step of a path private, as the system would follow it from a folder.
// It gives the last step, or nil if that does not exist. So a write to the path stays in the tree.
func (w *Workspace) reach(from *node, path string, depth int) (*node, error) {
	if filepath.IsAbs(path) {
		volume := filepath.VolumeName(path)
		if !strings.EqualFold(volume, filepath.VolumeName(w.Source)) {
			return w.reach(w.otherVolume(volume), strings.TrimLeft(path[len(volume):], `/\`), depth)
		}
		from, path = w.top, path[len(volume):]
	}
	at := from
	for name := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		var err error
		switch {
		case at == nil || at.children == nil:
			return nil, nil
		case name == "" || name == ".":
		case name == ".." && at.parent == nil:
			w.climbedOut = true
		case name == "..":
			at = at.parent
		default:
			if at, err = w.child(at, name, depth); err != nil {
				return nil, err
			}
		}
	}
	return at, nil
}

// otherVolume gives the top of another Windows drive, whose entries share the tree's top folder.
func (w *Workspace) otherVolume(volume string) *node {
	if w.top.children[volume] == nil {
		w.top.children[volume] = &node{path: volume + string(filepath.Separator), children: map[string]*node{}}
	}
	return w.top.children[volume]
}

// child makes one entry of a folder private, and follows it if it is a link. What is
// missing or unreadable gives nil: the engine complains if it needs it.
func (w *Workspace) child(dir *node, name string, depth int) (*node, error) {
	if known := dir.children[name]; known != nil {
		return known.followed(), nil
	}
	n := &node{path: filepath.Join(dir.path, name), parent: dir}
	info, err := os.Lstat(n.path)
	if err != nil || w.leftOut(n.path) || depth > maxLinkDepth || slices.Contains(kernelFolders, n.path) {
		return nil, nil //nolint:nilerr // See above.
	}
	// Where names ignore case, another spelling may have made it private already.
	if copied, err := os.Lstat(w.Mirror(n.path)); err == nil && copied.Mode()&fs.ModeSymlink == 0 {
		for other, known := range dir.children {
			if strings.EqualFold(other, name) {
				return known.followed(), nil
			}
		}
		return nil, nil // A provider has written it.
	}
	dir.children[name] = n
	if text, err := os.Readlink(n.path); err == nil {
		err := w.copyLink(n, text, depth)
		return n.followed(), err
	}
	switch {
	case info.IsDir():
		n.children = map[string]*node{}
		return n, w.openFolder(n)
	case info.Mode().IsRegular():
		return n, w.replace(n.path, func(staged string) error { return copyFile(n.path, staged) })
	}
	return n, nil
}

func (n *node) followed() *node { return cmp.Or(n.target, n) }

// copyLink makes a link of the user's lead to the private copy of its target. A link
// that leads nowhere stays one, since the engine may fail on it.
func (w *Workspace) copyLink(n *node, text string, depth int) (err error) {
	if n.target, err = w.reach(n.parent, text, depth+1); err != nil {
		return err
	}
	if filepath.IsAbs(text) {
		text = w.Mirror(text)
	}
	info, statErr := os.Stat(n.path)
	isFile := statErr == nil && info.Mode().IsRegular()
	return w.replace(n.path, func(staged string) error {
		switch {
		// Two modules that link to one file are edited apart. A file that is left out has no copy to link to.
		case isFile && (engineFile.MatchString(n.path) || !w.canLink || n.target == nil):
			return copyFile(n.path, staged)
		case w.canLink:
			return w.symlink(text, staged)
		case statErr == nil:
			return w.copyFolder(n.path+string(filepath.Separator), staged)
		case engineFile.MatchString(n.path):
			return statErr
		}
		return nil
	})
}

// openFolder puts a private folder in the place of a link, with a link for each entry.
func (w *Workspace) openFolder(n *node) error {
	err := w.replace(n.path, func(staged string) error {
		if err := os.Mkdir(staged, 0o700); err != nil {
			return err
		}
		return w.linkEntries(n, staged)
	})
	if err != nil {
		return err
	}
	return w.openWayToBase(n)
}

// openWayToBase keeps any link from leading back into the tree, where a search would never end.
func (w *Workspace) openWayToBase(n *node) error {
	if rel, err := filepath.Rel(n.path, w.Base); err == nil && filepath.IsLocal(rel) && n.complete {
		name, _, _ := strings.Cut(rel, string(filepath.Separator))
		_, err := w.child(n, name, 0)
		return err
	}
	return nil
}

// linkEntries links the entries of a folder that are not private, in the folder into.
func (w *Workspace) linkEntries(n *node, into string) error {
	limit := maxLinks
	if w.linkAll {
		limit = noLimit
	}
	if !w.canLink || n.complete {
		return nil
	}
	entries, all := readDir(n.path, limit)
	n.complete = all
	if !all {
		return nil
	}
	for _, e := range entries {
		if path := filepath.Join(n.path, e.Name()); n.children[e.Name()] == nil && !w.leftOut(path) {
			if err := w.symlink(path, filepath.Join(into, e.Name())); err != nil && !errors.Is(err, fs.ErrExist) {
				return err
			}
		}
	}
	return nil
}

// linkRest completes a folder and those below it.
func (w *Workspace) linkRest(n *node) error {
	if n.children == nil {
		return nil
	}
	if err := errors.Join(w.linkEntries(n, w.Mirror(n.path)), w.openWayToBase(n)); err != nil {
		return err
	}
	for _, child := range n.children {
		if err := w.linkRest(child); err != nil {
			return err
		}
	}
	return nil
}

const noLimit = -1

// readDir lists a folder in order, unless it has more entries than limit. A folder that
// cannot be read counts as empty.
func readDir(path string, limit int) (entries []fs.DirEntry, all bool) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, true
	}
	defer dir.Close()
	entries, _ = dir.ReadDir(limit + 1)
	if limit != noLimit && len(entries) > limit {
		return nil, false
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, true
}

// replace has build make something beside the tree, and moves it to the place of a
// path's link. The engine, which may be reading, thus never sees a part of it.
func (w *Workspace) replace(path string, build func(staged string) error) error {
	staged, place := filepath.Join(w.Base, "staged"), w.Mirror(path)
	if err := build(staged); err != nil {
		return errors.Join(err, os.RemoveAll(staged))
	}
	info, err := os.Lstat(staged)
	if err != nil {
		return nil //nolint:nilerr // The original cannot be read, so its link stays.
	}
	if info.IsDir() {
		_ = os.Remove(place) // A folder cannot be moved onto a link. Rename reports any other failure.
	}
	return os.Rename(staged, place)
}

// LinkOrCopy links to a file or a folder, or copies it where links need a privilege.
func LinkOrCopy(target, link string) error { return linkOrCopy(target, link, os.Symlink) }

func linkOrCopy(target, link string, symlink func(target, link string) error) error {
	if symlink(target, link) == nil {
		return nil
	}
	return (&Workspace{}).copyFolder(target, link)
}

// copyFile makes no copy of a file that the user may not read.
func copyFile(path, to string) error {
	original, err := os.Open(path)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer original.Close()
	info, err := original.Stat()
	if err != nil {
		return err
	}
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	// Archives and their hashes include the mode, and build programs go by the time.
	mode := info.Mode().Perm()
	if engineFile.MatchString(path) {
		mode |= 0o600
	}
	_, err = io.Copy(copied, original)
	return errors.Join(err, copied.Close(), os.Chmod(to, mode), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// copyFolder copies a folder to a place that need not be its mirror, with its links as they are.
func (w *Workspace) copyFolder(dir, to string) error {
	return filepath.WalkDir(dir, func(path string, e fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // The engine complains if it needs what is missing.
		}
		rel, err := filepath.Rel(dir, path)
		if err != nil {
			return err
		}
		switch copied := filepath.Join(to, rel); {
		case e.IsDir() && e.Name() == ".git":
			return fs.SkipDir
		case e.IsDir():
			return os.MkdirAll(copied, 0o700)
		case e.Type().IsRegular():
			return copyFile(path, copied)
		default:
			if text, err := os.Readlink(path); err == nil && w.canLink {
				return w.symlink(text, copied)
			}
			return nil
		}
	})
}
