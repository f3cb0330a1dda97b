package environments

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/base/subpath"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/terragrunt"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/workspace"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// arguments are the content of a var-file or of a backend configuration file.
type arguments = map[string]cty.Value

// settingSuffixes are the usual ends of the names of var-files and backend configuration files.
var settingSuffixes = []string{".tfvars", ".tfvars.json", ".tfbackend", ".hcl", ".conf", ".config", ".cfg"}

// settingFiles reads the files that may be var-files or backend configuration files of the
// root module in dir. They are below dir, or near a var-file that was given, or else anywhere
// in the project. The arguments of a file that cannot be parsed are nil.
func settingFiles(s *session.Session, dir string) map[string]arguments {
	tops := []string{dir}
	for _, path := range givenFiles(s.Inputs) {
		if folder := filepath.Dir(path); !subpath.Within(dir, folder) && isSearchable(folder) {
			tops = append(tops, folder)
			// In a layout such as envs/dev/terraform.tfvars, the others are in sibling folders.
			siblings, _ := filepath.Glob(filepath.Join(filepath.Dir(folder), "*", filepath.Base(path)))
			tops = append(tops, siblings...)
		}
	}
	found := map[string]arguments{}
	// A given var-file shows where the others are kept, and Terragrunt's environments are its units.
	isUnit := terragrunt.IsUnit(dir) || strings.Contains(dir, ".terragrunt-cache")
	if len(givenFiles(s.Inputs)) == 0 && !isUnit {
		found = projectVarFiles(s.Config.Root, dir)
	}
	for _, top := range tops {
		walk(top, func(path string, entry fs.DirEntry) bool {
			folder := filepath.Dir(path)
			isSetting := lo.SomeBy(settingSuffixes, func(end string) bool { return strings.HasSuffix(path, end) })
			// The files beside another module are that module's.
			if isSetting && !entry.IsDir() && (folder == dir || !isModule(folder)) {
				values, err := tfconfig.ReadArguments(path)
				found[files.Resolved(path)] = values
				if err != nil {
					found[files.Resolved(path)] = nil
				}
			}
			return path == top || !entry.IsDir() || !isModule(path)
		})
	}
	return found
}

// projectVarFiles reads the var-files of the project that belong to no module's folder, and that set
// only variables of the root module in dir. One that sets any other is taken to be another root's.
func projectVarFiles(root *tfconfig.Module, dir string) map[string]arguments {
	found := map[string]arguments{}
	isDeclared := func(name string) bool { return root.Variables[name] != nil }
	walk(projectOf(dir), func(path string, entry fs.DirEntry) bool {
		if entry.IsDir() {
			return path != dir && (subpath.Within(path, dir) || !isModule(path))
		}
		if strings.HasSuffix(strings.TrimSuffix(path, ".json"), ".tfvars") && !isModule(filepath.Dir(path)) {
			if values, err := tfconfig.ReadArguments(path); err == nil && lo.EveryBy(lo.Keys(values), isDeclared) {
				found[files.Resolved(path)] = values
			}
		}
		return true
	})
	return found
}

// sampleName matches the path of a file to copy from, such as example.tfvars or examples/small.tfvars.
var sampleName = regexp.MustCompile(`(^|/)examples/|(^|[/._-])(example|sample|template)\.[a-z]+(\.json)?$`)

// isSample reports whether a file of the root module in dir describes no real environment,
// because it is an example or the input of "terraform test".
func isSample(dir, path string) bool {
	if rel, err := filepath.Rel(dir, path); err == nil && sampleName.MatchString(filepath.ToSlash(rel)) {
		return true
	}
	entries, _ := os.ReadDir(filepath.Dir(path)) // The file has just been found there.
	return filepath.Dir(path) != dir && slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return strings.Contains(entry.Name(), ".tftest.") || strings.Contains(entry.Name(), ".tofutest.")
	})
}

func isModule(dir string) bool { return tfconfig.HasFiles(dir) || terragrunt.IsUnit(dir) }

// walk visits what is at or below top, except for folders that tools fill and what cannot be
// read. It follows no links, and enters a folder only if visit returns true.
func walk(top string, visit func(path string, entry fs.DirEntry) bool) {
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // Terraform could not read it either.
		}
		filled := files.IsDownload(entry.Name()) || workspace.IsWorkFolder(entry.Name())
		if (filled && path != top || !visit(path, entry)) && entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
}

// isSearchable is false for the folders that hold much besides one project.
func isSearchable(dir string) bool {
	home, _ := os.UserHomeDir() // Without one, the other tests remain.
	return dir != files.Resolved(home) && dir != files.Resolved(os.TempDir()) && filepath.Dir(dir) != dir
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
