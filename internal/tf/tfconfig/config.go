// Package tfconfig reads what must be known about a Terraform configuration
// before an engine runs: its modules, providers, variables and source ranges.
// Whether the configuration is valid is for the engine to say.
package tfconfig

import (
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
)

// maxModuleDepth ends the recursion when a module calls itself.
const maxModuleDepth = 50

// Config is a root module and the modules that it calls.
type Config struct {
	Root *Module
	// Modules is keyed by the path of calls, such as "a.b"; the root is "".
	Modules map[string]*Module
	// HasRemoteModules is set when a call's source is not a local path. Such a
	// module is in Modules only if it has been fetched.
	HasRemoteModules bool
	// HasUnfetchedModules is set when such a module is missing from Modules.
	HasUnfetchedModules bool

	tofu bool
}

// Load reads the configuration in dir. With tofu set, .tofu files count, and
// take the place of their .tf twins.
func Load(dir string, tofu bool) (*Config, error) {
	fetched, err := fetchedModules(dir)
	if err != nil {
		return nil, err
	}
	l := loader{fetched: fetched, byDir: map[string]*Module{}, config: &Config{Modules: map[string]*Module{}, tofu: tofu}}
	if diags := l.load("", dir, nil); diags.HasErrors() {
		return nil, Error(diags)
	}
	l.config.Root = l.config.Modules[""]
	if len(l.config.Root.Files) == 0 {
		return nil, fmt.Errorf("%s holds no Terraform files", Display(dir))
	}
	return l.config, nil
}

// For gives the configuration as OpenTofu or Terraform reads it.
func (c *Config) For(tofu bool) (*Config, error) {
	if c.tofu == tofu {
		return c, nil
	}
	return Load(c.Root.Dir, tofu)
}

type loader struct {
	fetched map[string]string
	byDir   map[string]*Module
	config  *Config
}

func (l *loader) load(key, dir string, caller *hcl.Range) hcl.Diagnostics {
	if strings.Count(key, ".") > maxModuleDepth {
		return errorAt(caller, "Modules are nested too deeply", "A module seems to call itself.")
	}
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return errorAt(caller, "Cannot read the module's folder", err.Error())
	}
	module, known := l.byDir[dir]
	if !known {
		var diags hcl.Diagnostics
		if module, diags = loadModule(dir, l.config.tofu); diags.HasErrors() {
			return diags
		}
		l.byDir[dir] = module
	}
	l.config.Modules[key] = module

	for _, name := range slices.Sorted(maps.Keys(module.Calls)) {
		call, childKey := module.Calls[name], strings.TrimPrefix(key+"."+name, ".")
		childDir := filepath.Join(dir, call.Source)
		if !strings.HasPrefix(call.Source, "./") && !strings.HasPrefix(call.Source, "../") {
			l.config.HasRemoteModules = true
			if childDir = l.fetched[childKey]; childDir == "" {
				l.config.HasUnfetchedModules = true
				continue
			}
		}
		if diags := l.load(childKey, childDir, &call.Range); diags.HasErrors() {
			return diags
		}
	}
	return nil
}

// fetchedModules returns the folders of the modules that init or get has installed, by key.
func fetchedModules(root string) (map[string]string, error) {
	type listing struct{ Modules []struct{ Key, Dir string } }
	manifest, err := readIfPresent[listing](filepath.Join(root, ".terraform", "modules", "modules.json"))
	dirs := map[string]string{}
	for _, m := range manifest.Modules {
		dir := filepath.Join(root, m.Dir)
		if _, err := os.Stat(dir); err == nil {
			dirs[m.Key] = dir
		}
	}
	return dirs, err
}

// Each yields the modules in the order of their keys, the root first.
func (c *Config) Each() iter.Seq2[string, *Module] {
	return func(yield func(string, *Module) bool) {
		for _, key := range slices.Sorted(maps.Keys(c.Modules)) {
			if !yield(key, c.Modules[key]) {
				return
			}
		}
	}
}

// Resource finds the block behind an instance address, or returns nil.
func (c *Config) Resource(addr string) *Resource {
	key, local := address.Split(addr)
	if module := c.Modules[key]; module != nil {
		return module.Resources[local]
	}
	return nil
}

// ResourceAt gives the address of the block that spans a line of a file. It is
// empty when there is none, or when several module calls share the file.
func (c *Config) ResourceAt(file string, line int) string {
	var found []string
	for key, module := range c.Each() {
		for local, r := range module.Resources {
			if r.Range.Filename == file && r.Range.Start.Line <= line && line <= r.Range.End.Line {
				found = append(found, address.Join(key, local))
			}
		}
	}
	if len(found) != 1 {
		return ""
	}
	return found[0]
}

// Addresses lists the resource, data and ephemeral blocks of all modules.
func (c *Config) Addresses() []string {
	var all []string
	for key, module := range c.Each() {
		for local := range module.Resources {
			all = append(all, address.Join(key, local))
		}
	}
	slices.Sort(all)
	return all
}

// Types lists every type name that the configuration may ask a provider about.
func (c *Config) Types() []string {
	types := lo.FlatMap(c.distinct(), func(module *Module, _ int) []string { return module.types })
	slices.Sort(types)
	return slices.Compact(types)
}
