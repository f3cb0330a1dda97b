// Package subpath tells whether a path lies in a folder.
package subpath

import "path/filepath"

// Within reports whether path is dir or below it. It follows no links.
func Within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
