package environments

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/base/subpath"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/terragrunt"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// levelsOutsideRepository is how far up the search for other roots starts when no git
// repository bounds it. Two levels reach envs/prod from modules/app.
const levelsOutsideRepository = 2

var errOtherRoot = errors.New("it is another root module, with its own state and credentials")

// otherRoots finds the folders that use files of the root module in dir: through a link,
// as a module, or as the source of a Terragrunt unit.
func otherRoots(dir string) []plan.Environment {
	// uses has, for each folder, the files that it reads.
	uses := map[string][]string{}
	var callers []string
	walk(projectOf(dir), func(path string, entry fs.DirEntry) bool {
		folder := filepath.Dir(path)
		switch {
		case entry.IsDir() && path != dir && usesAsModule(path, dir):
			callers = append(callers, path)
		case entry.Type()&fs.ModeSymlink != 0 && folder != dir && subpath.Within(dir, files.Resolved(path)) && isModule(folder):
			uses[folder] = append(uses[folder], files.Resolved(path))
		}
		return true
	})
	for _, caller := range callers {
		entries, _ := os.ReadDir(dir) // The root module has just been read.
		for _, entry := range entries {
			// Terragrunt copies the source's var-files too, and a module call reads none.
			if terragrunt.IsUnit(caller) || !strings.Contains(entry.Name(), ".tfvars") {
				uses[caller] = append(uses[caller], files.Resolved(filepath.Join(dir, entry.Name())))
			}
		}
	}
	var all []plan.Environment
	for _, folder := range slices.Sorted(maps.Keys(uses)) {
		name := "the folder " + tfconfig.Display(folder)
		all = append(all, plan.Environment{Name: name, Files: uses[folder], Err: errOtherRoot})
	}
	return all
}

// Callers finds the folders that call the module in dir, or have it as their Terragrunt source.
// It searches the projects of the module and of the root module in rootDir.
func Callers(rootDir, dir string) (callers []string) {
	dir = files.Resolved(dir)
	for _, top := range slices.Compact([]string{projectOf(files.Resolved(rootDir)), projectOf(dir)}) {
		walk(top, func(path string, entry fs.DirEntry) bool {
			if entry.IsDir() && path != dir && !slices.Contains(callers, path) && usesAsModule(path, dir) {
				callers = append(callers, path)
			}
			return true
		})
	}
	return callers
}

// projectOf gives the folder below which other roots are looked for.
func projectOf(dir string) string {
	if top := files.Repository(dir); top != "" && top != filepath.Dir(top) {
		return top
	}
	top := dir
	for range levelsOutsideRepository {
		if isSearchable(filepath.Dir(top)) {
			top = filepath.Dir(top)
		}
	}
	return top
}

// usesAsModule reports whether a folder calls the module in dir, or has it as its Terragrunt source.
func usesAsModule(folder, dir string) bool {
	if terragrunt.IsUnit(folder) {
		isSource := func(end string) bool { return strings.HasSuffix(filepath.ToSlash(dir), "/"+end) }
		// A unit below the module can name it with dots alone, which gives no folder's name.
		sources := terragrunt.SourceFolders(folder)
		mayUseDots := len(sources) == 0 && subpath.Within(dir, folder) && !tfconfig.HasFiles(folder)
		if mayUseDots || slices.ContainsFunc(sources, isSource) {
			return true
		}
	}
	if !tfconfig.HasFiles(folder) || !subpath.Within(dir, folder) && !mentions(folder, filepath.Base(dir)) {
		return false
	}
	for _, tofu := range []bool{false, true} {
		config, err := tfconfig.Load(folder, tofu)
		if err != nil {
			continue // No plan can be made there, with or without an edit.
		}
		for _, module := range config.Each() {
			if module.Dir == dir {
				return true
			}
		}
	}
	return false
}

// mentions reports whether a configuration file in a folder holds a text. It saves parsing
// the modules of a large repository.
func mentions(folder, text string) bool {
	entries, _ := os.ReadDir(folder) // What cannot be read calls nothing.
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		if ext := filepath.Ext(strings.TrimSuffix(entry.Name(), ".json")); ext != ".tf" && ext != ".tofu" {
			return false
		}
		data, _ := os.ReadFile(filepath.Join(folder, entry.Name()))
		return bytes.Contains(data, []byte(text))
	})
}
