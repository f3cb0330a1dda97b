package environments

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/terragrunt"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// arguments are the content of a var-file or of a backend configuration file.
type arguments = map[string]cty.Value

// settingSuffixes are the usual ends of the names of var-files and backend configuration files.
var settingSuffixes = []string{".tfvars", ".tfvars.json", ".tfbackend", ".hcl", ".conf", ".config", ".cfg"}

// settingFiles reads the files that may be var-files or backend configuration files of the
// root module in dir. They are below dir, or near a var-file that was given. The arguments
// of a file that cannot be parsed are nil.
func settingFiles(s *session.Session, dir string) map[string]arguments {
	tops := []string{dir}
	for _, path := range givenFiles(s.Inputs) {
		if folder := filepath.Dir(path); !within(dir, folder) && isSearchable(folder) {
			tops = append(tops, folder)
			// In a layout such as envs/dev/terraform.tfvars, the others are in sibling folders.
			siblings, _ := filepath.Glob(filepath.Join(filepath.Dir(folder), "*", filepath.Base(path)))
			tops = append(tops, siblings...)
		}
	}
	files := map[string]arguments{}
	for _, top := range tops {
		walk(top, func(path string, entry fs.DirEntry) bool {
			folder := filepath.Dir(path)
			isSetting := lo.SomeBy(settingSuffixes, func(end string) bool { return strings.HasSuffix(path, end) })
			// The files beside another module are that module's.
			if isSetting && !entry.IsDir() && (folder == dir || !isModule(folder)) {
				values, err := tfconfig.ReadArguments(path)
				files[resolved(path)] = values
				if err != nil {
					files[resolved(path)] = nil
				}
			}
			return path == top || !entry.IsDir() || !isModule(path)
		})
	}
	return files
}

func isModule(dir string) bool { return tfconfig.HasFiles(dir) || terragrunt.IsUnit(dir) }

// walk visits what is at or below top, except for folders that tools fill and what cannot be
// read. It follows no links, and enters a folder only if visit returns true.
func walk(top string, visit func(path string, entry fs.DirEntry) bool) {
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // Terraform could not read it either.
		}
		filled := slices.Contains([]string{".git", ".terraform", ".terragrunt-cache", "node_modules"}, entry.Name())
		if (filled && path != top || !visit(path, entry)) && entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
}

// isSearchable is false for the folders that hold much besides one project.
func isSearchable(dir string) bool {
	home, _ := os.UserHomeDir() // Without one, the other tests remain.
	return dir != resolved(home) && dir != resolved(os.TempDir()) && filepath.Dir(dir) != dir
}

// resolved gives an absolute path without links, as far as the file exists.
func resolved(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// within reports whether path is dir or below it.
func within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// words splits a path into the names that could be an environment's, such as envs, prod and
// secrets for envs/prod.secrets.tfvars.
func words(path string) []string {
	return strings.FieldsFunc(filepath.ToSlash(path), func(r rune) bool { return r == '/' || r == '.' })
}

// isNamed reports whether a file, or a folder on the way to it from dir, is named for an environment.
func isNamed(dir, path, name string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && strings.Contains("."+strings.Join(words(rel), ".")+".", "."+name+".")
}

// nameOf gives the environment that a backend configuration file is named for, such as prod
// for prod.s3.tfbackend, backend-prod.hcl and prod/backend.hcl.
func nameOf(path string) string {
	name, _, _ := strings.Cut(strings.TrimLeft(strings.TrimPrefix(filepath.Base(path), "backend"), "-_"), ".")
	if name = strings.TrimRight(strings.TrimSuffix(name, "backend"), "-_"); name == "" {
		return filepath.Base(filepath.Dir(path))
	}
	return name
}
