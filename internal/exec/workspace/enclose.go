package workspace

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// Enclose copies the fetched modules that are still outside the workspace, and
// points the engine at the copies. For a source that is an absolute path, the
// engine only makes a link. config is loaded from Dir, and must be loaded again.
func (w *Workspace) Enclose(config *tfconfig.Config) error {
	c := copier{workspace: w, seen: map[string]bool{w.Source: true}}
	if err := c.copyModules(config); err != nil {
		return err
	}
	dir := filepath.Join(w.Dir, ".terraform", "modules")
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, e := range entries {
		link := filepath.Join(dir, e.Name())
		if target, err := filepath.EvalSymlinks(link); err == nil && !w.Holds(target) {
			if err := errors.Join(c.copy(target), os.Remove(link), os.Symlink(w.Mirror(target), link)); err != nil {
				return err
			}
		}
	}
	return w.encloseManifest(filepath.Join(dir, "modules.json"))
}

func (w *Workspace) encloseManifest(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var manifest struct{ Modules []map[string]string }
	if err := json.Unmarshal(data, &manifest); err != nil {
		return err
	}
	for _, module := range manifest.Modules {
		if dir := module["Dir"]; filepath.IsAbs(dir) && !w.Holds(dir) {
			module["Dir"] = w.Mirror(dir)
		}
	}
	if data, err = json.Marshal(manifest); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}
