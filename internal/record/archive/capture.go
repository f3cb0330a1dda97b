package archive

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/record/traffic"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/setting"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// fetchedDir, in the root module, takes the place of .terraform/modules.
const fetchedDir = "fetched-modules"

// Config is a configuration that needs nothing outside itself. It is not scrubbed yet.
type Config struct {
	// root and the keys of files are relative to one folder, with forward slashes.
	root  string
	files map[string]file
	// literals are the strings in it and in its variables.
	literals []string
}

type file struct {
	data       []byte
	executable bool
}

// capture collects the files of a configuration, by absolute path.
type capture struct {
	config    *tfconfig.Config
	secrets   *secret.Set
	files     map[string]file
	fileNeeds fileNeeds
}

// Capture reads a configuration whose modules have been fetched, with the files
// that it refers to. Credentials that it gives to providers are added to secrets.
// isGenerated recognises our own override files, which are left out if only a backend is in them.
func Capture(config *tfconfig.Config, variables map[string]cty.Value, secrets *secret.Set, isGenerated func(path string) bool) (*Config, error) {
	c := &capture{config: config, secrets: secrets, files: map[string]file{}}
	for _, value := range variables {
		c.fileNeeds.mention(value)
	}
	top, seen := config.Root.Dir, map[string]bool{}
	for key, module := range config.Each() {
		if seen[module.Dir] {
			continue
		}
		seen[module.Dir] = true
		if err := c.module(key, module, variables, isGenerated); err != nil {
			return nil, err
		}
		for _, reached := range reachedPaths(config, module) {
			for !within(top, reached) && top != filepath.Dir(top) {
				top = filepath.Dir(top)
			}
		}
	}
	needed, err := c.fileNeeds.find(top, config.Root.Dir)
	if err != nil {
		return nil, err
	}
	for _, path := range needed {
		if c.files[path], err = read(path); err != nil {
			return nil, err
		}
	}
	captured := &Config{root: relative(top, config.Root.Dir), files: map[string]file{}, literals: c.fileNeeds.mentioned}
	for path, f := range c.files {
		captured.files[relative(top, c.place(path))] = f
	}
	return captured, nil
}

func read(path string) (file, error) {
	info, err := os.Stat(path)
	if err != nil {
		return file{}, err
	} else if info.Size() > maxFileSize {
		return file{}, fmt.Errorf("the configuration needs %s, which is larger than the limit of %d MiB", filepath.Base(path), maxFileSize>>20)
	}
	data, err := os.ReadFile(path)
	return file{data: data, executable: info.Mode()&0o100 != 0}, err
}

// relative cannot fail, since both paths are absolute and in one copy.
func relative(from, to string) string {
	rel, _ := filepath.Rel(from, to)
	return filepath.ToSlash(rel)
}

// place returns where a file goes in the recording: fetched modules move out of .terraform.
func (c *capture) place(path string) string {
	if fetched := filepath.Join(c.config.Root.Dir, ".terraform", "modules"); within(fetched, path) {
		return filepath.Join(c.config.Root.Dir, fetchedDir, relative(fetched, path))
	}
	return path
}

func (c *capture) module(key string, module *tfconfig.Module, variables map[string]cty.Value, isGenerated func(string) bool) error {
	var credentials, locals []setting.Setting
	for _, path := range module.Files {
		f, err := read(path)
		if err != nil {
			return err
		}
		all, err := setting.Parse(path, f.data)
		if err != nil {
			return err
		}
		e, kept := editor{src: f.data}, 0
		for _, s := range all {
			if s.InProvider() && s.Expr != nil && secret.IsCredentialArgument(s.Name()) {
				credentials = append(credentials, s)
			} else if s.Is("locals", "*") && s.Expr != nil {
				locals = append(locals, s)
			}
			if !e.replaced(s) && c.edit(&e, key, module, s) {
				c.fileNeeds.scan(s, module.Dir, c.config.Root.Dir)
				kept++
			}
		}
		if kept > 1 || !isGenerated(path) {
			c.files[path] = file{data: e.result()}
		}
	}
	values := map[string]cty.Value{}
	for name, variable := range module.Variables {
		if variable.Default != cty.NilVal {
			values[name] = variable.Default
		}
	}
	if key == "" {
		maps.Copy(values, variables)
	}
	c.learnCredentials(credentials, locals, values)
	return nil
}

// edit removes or rewrites a setting that cannot be replayed, and reports whether it was kept.
func (c *capture) edit(e *editor, key string, module *tfconfig.Module, s setting.Setting) bool {
	switch {
	case forbidden(s), s.Is("module", "*", "version"):
		e.remove(s)
	case s.InProvider() && s.Expr != nil && secret.IsCredentialArgument(s.Name()):
		e.set(s, strconv.Quote(traffic.DummyCredential))
	case s.Is("module", "*", "source"):
		called := c.config.Modules[strings.TrimPrefix(key+"."+s.Path[1], ".")]
		if called == nil {
			return true
		}
		// A local source is rewritten too, since it may lead through a symbolic link.
		source := relative(c.place(module.Dir), c.place(called.Dir))
		if source == ".." {
			source += "/"
		} else if !strings.HasPrefix(source, "../") {
			source = "./" + source
		}
		quoted, _ := json.Marshal(source) // A string always marshals.
		e.set(s, string(quoted))
	default:
		return true
	}
	return false
}

// learnCredentials follows arguments to the variables and locals that feed them,
// which are often not marked sensitive.
func (c *capture) learnCredentials(credentials, locals []setting.Setting, variables map[string]cty.Value) {
	known := map[string]cty.Value{}
	scope := &hcl.EvalContext{Variables: map[string]cty.Value{"var": cty.ObjectVal(variables), "local": cty.EmptyObjectVal}}
	for before := -1; len(known) > before; {
		before = len(known)
		for _, s := range locals {
			if value, diags := s.Expr.Value(scope); !diags.HasErrors() {
				known[s.Name()] = value
			}
		}
		scope.Variables["local"] = cty.ObjectVal(known)
	}
	followed := map[string]bool{}
	for i := 0; i < len(credentials); i++ {
		if text, ok := credentials[i].Text(scope); ok {
			c.secrets.AddCredential(cty.StringVal(text))
			continue
		}
		// The expression cannot be evaluated, so any value that it refers to may be the credential.
		for _, reference := range credentials[i].Expr.Variables() {
			if value, diags := reference.TraverseAbs(scope); !diags.HasErrors() {
				for _, part := range cty.DeepValues(value) {
					if part.IsKnown() {
						c.secrets.AddCredential(part)
					}
				}
				continue
			}
			for _, s := range locals {
				if refersToLocal(reference, s.Name()) && !followed[s.Name()] {
					followed[s.Name()], credentials = true, append(credentials, s)
				}
			}
		}
	}
}

func refersToLocal(reference hcl.Traversal, name string) bool {
	if len(reference) < 2 || reference.RootName() != "local" {
		return false
	}
	step, named := reference[1].(hcl.TraverseAttr)
	return named && step.Name == name
}
