package environments

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// sharedNames are what people call a var-file that they give to every environment.
var sharedNames = []string{"all", "base", "common", "defaults", "global", "globals", "secret", "secrets", "shared"}

// varFiles works out which variables each environment is planned with. Terraform keeps no
// record of that, so it goes by the names of the files.
type varFiles struct {
	dir string
	// inputs are this environment's, and given the var-files among them, in their order.
	inputs tfconfig.Inputs
	given  []string
	// named are the given files that are named for this environment.
	named []string
	// others are the var-files that were not given. claimed marks those of a workspace.
	others  []string
	claimed map[string]bool
}

func newVarFiles(s *session.Session, dir string, found map[string]arguments, ownNames []string) varFiles {
	v := varFiles{dir: dir, inputs: s.Inputs, given: givenFiles(s.Inputs), claimed: map[string]bool{}}
	v.named = lo.Filter(v.given, func(path string, _ int) bool {
		return slices.ContainsFunc(ownNames, func(name string) bool { return isNamed(dir, path, name) })
	})
	inUse, _ := s.Config.Root.VariableFiles(s.Inputs, func(path string) string { return files.Resolved(s.Original(path)) })
	for _, path := range slices.Sorted(maps.Keys(found)) {
		// A file that cannot be parsed may set any variable.
		setsVariable := found[path] == nil ||
			lo.SomeBy(lo.Keys(found[path]), func(name string) bool { return s.Config.Root.Variables[name] != nil })
		if strings.Contains(filepath.Base(path), ".tfvars") && setsVariable && !slices.Contains(inUse, path) {
			v.others = append(v.others, path)
		}
	}
	return v
}

// givenFiles lists the var-files that Terraform does not load by itself.
func givenFiles(inputs tfconfig.Inputs) []string {
	var paths []string
	for _, argument := range inputs.Arguments {
		if argument.File != "" {
			paths = append(paths, files.Resolved(argument.File))
		}
	}
	for _, path := range inputs.Files {
		paths = append(paths, files.Resolved(path))
	}
	return paths
}

// own gives the given file that is most likely to serve this environment alone, or "".
func (v varFiles) own() string {
	candidates := v.named
	if len(candidates) == 0 {
		candidates = v.given
	}
	last, _, _ := lo.FindLastIndexOf(candidates, func(path string) bool { return !isSharedName(path) })
	return last
}

func isSharedName(path string) bool { return lo.Some(words(filepath.Base(path)), sharedNames) }

// claim gives the other files that are named for a workspace.
func (v varFiles) claim(workspace string) []string {
	files := lo.Filter(v.others, func(path string, _ int) bool { return isNamed(v.dir, path, workspace) })
	for _, path := range files {
		v.claimed[path] = true
	}
	return files
}

// unclaimed gives the other files that are neither a workspace's nor a sample.
func (v varFiles) unclaimed() []string {
	return lo.Reject(v.others, func(path string, _ int) bool { return v.claimed[path] || isSample(v.dir, path) })
}

// with gives the inputs of an environment that has var-files of its own. They take the place of
// this environment's, and values from the command line only fill in what no file sets.
func (v varFiles) with(files ...string) tfconfig.Inputs {
	inputs := tfconfig.Inputs{Env: slices.Clone(v.inputs.Env)}
	for name, value := range v.flags() {
		inputs.Env = append(inputs.Env, "TF_VAR_"+name+"="+value)
	}
	inputs.Files = append(lo.Without(v.given, append(slices.Clone(v.named), v.own())...), files...)
	return inputs
}

// guesses gives the possible inputs of an environment with no var-file of its own: with
// and without what this command was given. Files named for this environment never count.
func (v varFiles) guesses() []tfconfig.Inputs {
	bare := tfconfig.Inputs{Env: v.inputs.Env}
	alike := tfconfig.Inputs{Env: v.inputs.Env, Files: lo.Without(v.given, v.named...), Flags: v.flags()}
	if len(alike.Files)+len(alike.Flags) == 0 {
		return []tfconfig.Inputs{bare}
	}
	return []tfconfig.Inputs{bare, alike}
}

// flags gives the values from the command line.
func (v varFiles) flags() map[string]string {
	flags := map[string]string{}
	for _, argument := range v.inputs.Arguments {
		if argument.File == "" {
			flags[argument.Name] = argument.Value
		}
	}
	maps.Copy(flags, v.inputs.Flags)
	return flags
}
