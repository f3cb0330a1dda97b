package archive

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/record/traffic"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// CopyWith writes a recording of this take alone to dir, which must not exist, with
// other exchanges. releases name the providers that a replay of it will use.
func (t *Take) CopyWith(dir string, origin Origin, exchanges *traffic.Recording, releases map[string]string) error {
	if files.Exists(dir) {
		return fmt.Errorf("%s exists already", tfconfig.Display(dir))
	}
	const name = "take-1"
	copied := *t
	copied.Dir, copied.Providers = filepath.Join(dir, name), maps.Clone(t.Providers)
	for source := range copied.Providers {
		if release := releases[source]; release != "" {
			copied.Providers[source] = []string{release}
		}
	}
	if err := os.CopyFS(copied.Dir, os.DirFS(t.Dir)); err != nil {
		return err
	}
	if err := exchanges.Write(copied.Dir); err != nil {
		return err
	}
	if err := writeJSON(filepath.Join(copied.Dir, takeFile), &copied); err != nil {
		return err
	}
	return writeJSON(filepath.Join(dir, ManifestFile), manifest{Format: formatVersion, Origin: origin, Takes: []string{name}})
}
