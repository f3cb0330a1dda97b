package files

import "path/filepath"

// From gives a path as a program that runs in dir takes it. An absolute path stays as it is.
func From(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
