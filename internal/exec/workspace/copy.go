package workspace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// The limits catch a link to a home folder or the like.
const (
	maxFiles = 200_000
	maxBytes = 4 << 30
)

// copier makes real copies only: a write through a link would reach the
// user's files, and even a plan can write (archive_file does).
type copier struct {
	workspace *Workspace
	seen      map[string]bool
	bytes     int64
}

// testFile matches the files for the test and query commands. They play no part in
// a plan, but init would install what they need.
var testFile = regexp.MustCompile(`\.(tftest|tofutest|tfquery)\.(hcl|json)$`)

// skipped leaves out the root module's own state. A copy of another folder's is
// harmless, and terraform_remote_state may read it.
func (c *copier) skipped(dir, name string) bool {
	switch name {
	case ".git", ".terraform", ".terragrunt-cache", tfconfig.LockFile:
		return true
	}
	if source := c.workspace.Source; testFile.MatchString(name) && (dir == source || dir == filepath.Join(source, "tests")) {
		return true
	}
	return dir == c.workspace.Source && strings.HasPrefix(strings.TrimPrefix(name, "."), "terraform.tfstate")
}

// copyModules mirrors the modules of a configuration that are outside the
// workspace, and what their strings name.
func (c *copier) copyModules(config *tfconfig.Config) error {
	w := c.workspace
	for _, module := range config.Each() {
		if within(w.Base, module.Dir) {
			continue
		}
		if err := c.copy(module.Dir); err != nil {
			return err
		}
		for _, path := range module.ParentPaths {
			// A path is relative to its module or to the working folder.
			if err := errors.Join(c.copyNamed(filepath.Join(module.Dir, path)), c.copyNamed(filepath.Join(w.Source, path))); err != nil {
				return err
			}
		}
	}
	return nil
}

// maxGuessedBytes bounds a file that is copied only because it might be meant.
const maxGuessedBytes = 1 << 20

// copyNamed mirrors what a string names. For the start of a computed path, such
// as "../" or "../config-", that is the small files in its folder.
func (c *copier) copyNamed(path string) error {
	dir, prefix := path, ""
	if _, err := os.Stat(path); err != nil {
		dir, prefix = filepath.Split(path)
	} else if !within(path, c.workspace.Source) {
		return c.copy(path)
	}
	entries, _ := os.ReadDir(dir) // The string need not be a path at all.
	for _, e := range entries {
		file := filepath.Join(dir, e.Name())
		info, err := os.Stat(file)
		if err != nil || !info.Mode().IsRegular() || info.Size() > maxGuessedBytes || !strings.HasPrefix(e.Name(), prefix) || c.skipped(dir, e.Name()) {
			continue
		}
		if err := c.copy(file); err != nil {
			return err
		}
	}
	return nil
}

// copy mirrors a file or a folder. What is missing or unreadable is left out:
// the engine complains if it needs it.
func (c *copier) copy(path string) error {
	if c.seen[path] || within(c.workspace.Base, path) {
		return nil
	}
	c.seen[path] = true
	if len(c.seen) > maxFiles || c.bytes > maxBytes {
		return fmt.Errorf("the configuration's folders hold more than %d files or %d GiB, the most that is copied (reached at %s)",
			maxFiles, maxBytes>>30, tfconfig.Display(path))
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil //nolint:nilerr // See above.
	case info.Mode().IsRegular():
		c.bytes += info.Size()
		return c.copyFile(path, info.Mode())
	case info.IsDir():
		return c.copyDir(path)
	}
	return nil
}

func (c *copier) copyDir(path string) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	if target != path {
		return c.copyLinkedDir(path, target)
	}
	if err := os.MkdirAll(c.workspace.Mirror(path), 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(path)
	if err != nil && !errors.Is(err, fs.ErrPermission) {
		return err
	}
	for _, e := range entries {
		if c.skipped(path, e.Name()) {
			continue
		}
		if err := c.copy(filepath.Join(path, e.Name())); err != nil {
			return err
		}
	}
	return nil
}

// copyLinkedDir links to the copy of the target, so that ".." leads where it
// does in the original.
func (c *copier) copyLinkedDir(path, target string) error {
	if err := c.copy(target); err != nil {
		return err
	}
	link := c.workspace.Mirror(path)
	if err := os.MkdirAll(filepath.Dir(link), 0o700); err != nil {
		return err
	}
	if err := os.Symlink(c.workspace.Mirror(target), link); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

func (c *copier) copyFile(path string, mode fs.FileMode) error {
	from, err := os.Open(path)
	if errors.Is(err, fs.ErrPermission) {
		return nil
	} else if err != nil {
		return err
	}
	defer from.Close()
	copyPath := c.workspace.Mirror(path)
	if err := os.MkdirAll(filepath.Dir(copyPath), 0o700); err != nil {
		return err
	}
	// The mode is kept because archives and their hashes include it.
	to, err := os.OpenFile(copyPath, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode.Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}
