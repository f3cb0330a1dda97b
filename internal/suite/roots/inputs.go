package roots

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/base/subpath"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/terragrunt"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/cliargs"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// inputs says what a root may read in the folders of other roots.
type inputs struct {
	// anything is set when that is not known.
	anything bool
	// modules are the folders of its modules, and paths the files and folders that it
	// names or links to. All have their links resolved.
	modules, paths []string
	// text is the configuration of a Terragrunt unit, which only Terragrunt can evaluate.
	text string
}

func (in inputs) include(c change) bool {
	// git names a changed submodule by its folder.
	overlaps := func(path string) bool { return subpath.Within(path, c.file) || subpath.Within(c.file, path) }
	// A root in a subfolder of a module is no part of that module.
	isPart := func(dir string) bool {
		return overlaps(dir) && (dir == c.owner.Dir || !subpath.Within(dir, c.owner.Dir))
	}
	return in.anything || slices.ContainsFunc(in.paths, overlaps) || slices.ContainsFunc(in.modules, isPart) ||
		in.text != "" && namesFolder(in.text, filepath.Base(c.owner.Dir))
}

func namesFolder(text, name string) bool {
	return regexp.MustCompile(`["/]` + regexp.QuoteMeta(name) + `["/]`).MatchString(text)
}

var (
	// dependencyPaths are about another unit's state, not its files.
	dependencyPaths = regexp.MustCompile(`\bdependency\s+"[^"]*"|\bconfig_path\s*=.*|\bpaths\s*=\s*\[[^\]]*\]`)
	// unitMayReadAnything matches a search, a program, and a path whose folder is computed.
	unitMayReadAnything = regexp.MustCompile(`\b(fileset|run_cmd|execute)\b|/\$\{[^}]*\}/`)
	// stateKey is a computed path that names no file.
	stateKey = regexp.MustCompile(`(?m)^\s*(key|prefix)\s*=.*`)
)

func (r Root) inputs(varFiles []string, owners owners) (in inputs) {
	args, err := cliargs.Parse(r.Dir, os.Environ(), nil)
	in.anything = err != nil || len(r.configs) == 0 && !r.Terragrunt
	given := tfconfig.Inputs{Env: os.Environ(), Arguments: args.Variables, Files: varFiles}
	in.paths = slices.Clone(varFiles)
	for _, argument := range args.Variables {
		if argument.File != "" {
			in.paths = append(in.paths, argument.File)
		}
	}
	configs := r.configs
	if r.Terragrunt {
		in.addUnit(r.Dir)
		// A unit may have Terraform files of its own.
		if config, err := tfconfig.Load(r.Dir, true); err == nil {
			configs = append(configs, config)
		}
	}
	for _, config := range configs {
		in.addConfig(config, given)
	}
	in.followLinks(owners)
	return in
}

func (in *inputs) addUnit(dir string) {
	for _, path := range terragrunt.NearbyFiles(dir) {
		text, _ := os.ReadFile(path) // Terragrunt reports what it needs and cannot read.
		in.text += stateKey.ReplaceAllString(dependencyPaths.ReplaceAllString(string(text), ""), "")
	}
	in.anything = in.anything || unitMayReadAnything.MatchString(in.text)
	in.modules = append(in.modules, dir)
}

func (in *inputs) addConfig(config *tfconfig.Config, given tfconfig.Inputs) {
	use := config.FileUse()
	named, complete := config.NamedPaths()
	in.paths = slices.Concat(in.paths, use.Paths, named)
	in.anything = in.anything || !complete || use.Computed || use.Indirect || use.Programs
	for _, module := range config.Each() {
		in.modules = append(in.modules, module.Dir)
	}
	// A provider may take the value of any variable for a path.
	values, _ := config.Root.Values(given)
	in.anything = in.anything || values == nil
	for _, value := range cty.DeepValues(cty.ObjectVal(values)) {
		if value.Type() == cty.String && !value.IsNull() && tfconfig.HasParentStep(value.AsString()) {
			in.anything = true
		}
	}
}

// followLinks resolves the links in the paths, and adds the targets of those in the folders.
func (in *inputs) followLinks(owners owners) {
	seen := map[string]bool{}
	var follow func(path string)
	follow = func(path string) {
		path, _ = filepath.Abs(path) // Only a var-file may be relative, and its error is reported later.
		if seen[path] || in.anything {
			return
		}
		seen[path] = true
		_ = filepath.WalkDir(path, func(found string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case entry.IsDir() && found != path && (files.IsDownload(entry.Name()) || owners[found] != nil):
				return fs.SkipDir
			case entry.Type()&fs.ModeSymlink != 0:
				target, err := filepath.EvalSymlinks(found)
				// What a link led to before it broke is not known.
				in.anything = in.anything || err != nil
				in.paths = append(in.paths, target)
				follow(target)
			}
			return nil //nolint:nilerr // What cannot be read holds no link that a plan could follow.
		})
	}
	named := in.paths
	in.paths = nil
	for _, path := range named {
		path = files.Resolved(path)
		in.paths = append(in.paths, path)
		// A string such as "/usr" leads out of the repository, and need not be a path at all.
		if files.Repository(path) != "" {
			follow(path)
		}
	}
	for _, dir := range in.modules {
		follow(dir)
	}
}
