package files

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Exists reports whether anything is at a path, even a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Resolved makes a path absolute, and resolves the links in as much of it as exists.
func Resolved(path string) string {
	path, _ = filepath.Abs(path) // It fails only when the current folder is gone.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	} else if path == filepath.Dir(path) {
		return path
	}
	return filepath.Join(Resolved(filepath.Dir(path)), filepath.Base(path))
}

// Relative gives the way from one absolute path to another, with forward slashes.
func Relative(from, to string) string {
	rel, _ := filepath.Rel(from, to)
	return filepath.ToSlash(rel)
}

// Repository gives the top of the git repository that holds a folder, or "".
func Repository(dir string) string {
	for ; !Exists(filepath.Join(dir, ".git")); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
	return dir
}

// IsDownload reports whether a folder of this name is filled by a program, and holds none of the user's files.
func IsDownload(name string) bool {
	return slices.Contains([]string{".git", ".terraform", ".terragrunt-cache", "node_modules"}, name)
}

// CheckWritable makes and removes a file in a folder, or in the nearest one above it that exists.
func CheckWritable(folder string) error {
	for !Exists(folder) && folder != filepath.Dir(folder) {
		folder = filepath.Dir(folder)
	}
	f, err := os.CreateTemp(folder, TempPrefix)
	if err != nil {
		return fmt.Errorf("no file can be made in %s: %w", folder, Cause(err))
	}
	_ = f.Close() // Nothing was written.
	return os.Remove(f.Name())
}
