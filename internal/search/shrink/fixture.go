// Package shrink reduces a scenario to the fewest blocks and arguments that keep a
// finding, and writes the bug report for it.
package shrink

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/record/archive"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

const (
	valuesFile = "terraform.tfvars"
	// pinsFile is an override file, so it needs no change to the user's own required_providers block.
	pinsFile = "versions_override.tf"
	// maxFileBytes keeps a provider's binary out of a fixture.
	maxFileBytes = 20 << 20
)

// Fixture is the files of a scenario, by their paths in it, with forward slashes.
type Fixture map[string]File

// File is one file of a Fixture.
type File struct {
	Data       []byte
	Executable bool
}

// Read reads the folder of a configuration. rules is its scenario.hcl, and values
// take the place of its .tfvars files.
func Read(config *tfconfig.Config, rules []byte, values map[string]cty.Value) (Fixture, error) {
	dir := config.Root.Dir
	for _, module := range config.Each() {
		if rel, err := filepath.Rel(dir, module.Dir); err != nil || !filepath.IsLocal(rel) {
			return nil, fmt.Errorf("the module in %s is outside the scenario's folder, and a bug report must stand alone; copy it in", tfconfig.Display(module.Dir))
		}
	}
	fixture := Fixture{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		full := filepath.Join(dir, name)
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || archive.IsRecording(full)):
			return fs.SkipDir
		case leftOut(entry.Name()):
			return nil
		}
		info, err := os.Stat(full)
		if err != nil || !info.Mode().IsRegular() || info.Size() > maxFileBytes {
			return nil //nolint:nilerr // If the scenario needs it, the copy's run says so.
		}
		data, err := os.ReadFile(full)
		if isHCL(name) {
			data = bytes.ReplaceAll(bytes.TrimPrefix(data, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
		}
		fixture[name] = File{Data: data, Executable: info.Mode()&0o100 != 0}
		return err
	})
	fixture[scenario.File] = File{Data: rules}
	fixture.SetValues(values)
	return fixture, err
}

// SetValues gives the root module's variables their values.
func (f Fixture) SetValues(values map[string]cty.Value) {
	file := hclwrite.NewEmptyFile()
	for _, name := range slices.Sorted(maps.Keys(values)) {
		file.Body().SetAttributeValue(name, values[name])
		f[valuesFile] = File{Data: file.Bytes()}
	}
}

// Pin makes plain Terraform install the releases that ran, whatever versions the files allow.
func (f Fixture) Pin(requirements []tfconfig.Requirement, releases map[string]string) {
	file := hclwrite.NewEmptyFile()
	pins := file.Body().AppendNewBlock("terraform", nil).Body().AppendNewBlock("required_providers", nil).Body()
	for _, r := range requirements {
		if source := tfconfig.Name(r.Source); releases[source] != "" && len(r.Names) > 0 {
			pins.SetAttributeValue(r.Names[0], cty.ObjectVal(map[string]cty.Value{"source": cty.StringVal(source), "version": cty.StringVal(releases[source])}))
			f[pinsFile] = File{Data: file.Bytes()}
		}
	}
}

func leftOut(name string) bool {
	return strings.HasPrefix(name, ".") && name != tfconfig.LockFile || name == "suite.hcl" ||
		strings.Contains(name, ".tfstate") || strings.Contains(name, ".tfvars")
}

// isHCL reports whether a file is one of the fixture's own in native syntax.
func isHCL(name string) bool {
	return name == scenario.File || name == valuesFile || path.Ext(name) == ".tf" || path.Ext(name) == ".tofu"
}

func (f Fixture) names() []string { return slices.Sorted(maps.Keys(f)) }

// Write writes the files into dir.
func (f Fixture) Write(dir string) error {
	for name, file := range f {
		target, mode := filepath.Join(dir, filepath.FromSlash(name)), os.FileMode(0o644)
		if file.Executable {
			mode = 0o755
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(target), 0o755), os.WriteFile(target, file.Data, mode)); err != nil {
			return err
		}
	}
	return nil
}

// Digest is equal for fixtures with the same files.
func (f Fixture) Digest() string {
	hash := sha256.New()
	for _, name := range f.names() {
		fmt.Fprintf(hash, "%q %d %s", name, len(f[name].Data), f[name].Data)
	}
	return string(hash.Sum(nil))
}

// CheckTarget refuses a folder to write into unless it is new or empty.
func CheckTarget(dir string) error {
	if dir == "" {
		return errors.New("name the folder to write with --out")
	}
	return files.CheckEmptyFolder(dir)
}
