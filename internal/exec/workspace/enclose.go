package workspace

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

func (w *Workspace) fetchedDir() string { return filepath.Join(w.Dir, ".terraform", "modules") }

// copyFetched copies the modules that init has fetched, so that they need not be fetched again.
func (w *Workspace) copyFetched(dataDir string) error {
	fetched := filepath.Join(dataDir, "modules")
	if dataDir == filepath.Join(w.Source, ".terraform") {
		return w.copyFolder(fetched+string(filepath.Separator), w.fetchedDir())
	}
	// Under TF_DATA_DIR the manifest still says where each module is, and Enclose copies them.
	if _, err := w.reach(w.top, fetched, 0); err != nil {
		return err
	}
	const manifest = "modules.json"
	if err := os.MkdirAll(w.fetchedDir(), 0o700); err != nil {
		return err
	}
	return copyFile(filepath.Join(fetched, manifest), filepath.Join(w.fetchedDir(), manifest))
}

// Enclose copies the fetched modules that are still outside the workspace, and
// points the engine at the copies. For a source that is an absolute path, the
// engine only makes a link. config is loaded from Dir, and must be loaded again.
func (w *Workspace) Enclose(config *tfconfig.Config) error {
	if err := w.copyModules(config); err != nil {
		return err
	}
	entries, err := os.ReadDir(w.fetchedDir())
	if err != nil {
		return err
	}
	for _, e := range entries {
		link := filepath.Join(w.fetchedDir(), e.Name())
		if target, err := filepath.EvalSymlinks(link); err == nil && !w.Holds(target) && w.canLink {
			_, err := w.reach(w.top, target, 0)
			if err := errors.Join(err, os.Remove(link), w.symlink(w.Mirror(target), link)); err != nil {
				return err
			}
		}
	}
	if err := w.encloseManifest(filepath.Join(w.fetchedDir(), "modules.json")); err != nil {
		return err
	}
	return w.prepareFor(config)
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
