// Package guard decides whether a folder may be applied and destroyed.
package guard

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/loopback"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/workspace"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// Fixture refuses a configuration that looks like a real root module. original
// maps the configuration's paths to the user's.
func Fixture(config *tfconfig.Config, original func(string) string) error {
	refuse := func(at hcl.Range, what string) error {
		at.Filename = original(at.Filename)
		return fmt.Errorf("%s: %s, so this looks like a real root module, and this command creates and destroys; "+
			"`tfroundtrip check` verifies one without changing it", tfconfig.Position(at), what)
	}
	root := config.Root
	switch states := workspace.StateFiles(original(root.Dir)); {
	case root.Backend != nil && root.Backend.Type == "cloud":
		return refuse(root.Backend.Range, "there is a cloud block")
	case root.Backend != nil:
		return refuse(root.Backend.Range, "there is a backend")
	case len(states) > 0:
		return refuse(hcl.Range{Filename: states[0], Start: hcl.InitialPos}, "there is state")
	}
	// What is imported would be destroyed with the rest.
	for _, module := range config.Each() {
		if len(module.Imports) > 0 {
			return refuse(module.Imports[0].Range, "there are import blocks")
		}
	}
	return nil
}

var (
	proxyArgument = regexp.MustCompile(`proxy`)
	// hostArgument is for protocols other than HTTP, which no proxy setting fences.
	hostArgument = regexp.MustCompile(`^(host(name)?s?|address|server|endpoint|uri|dsn|connection_string|bootstrap_servers)$`)
)

// Risk says why applying a configuration needs approval, or is empty. fenced
// says that it runs behind the fence, with services of its own only; variables
// are the values given for the root module.
func Risk(config *tfconfig.Config, fenced bool, variables map[string]cty.Value) string {
	requirements, err := config.Required()
	if err != nil {
		return "its providers are not known"
	}
	for _, module := range config.Each() {
		for _, local := range slices.Sorted(maps.Keys(module.Resources)) {
			if module.Resources[local].HasProvisioners {
				return local + " has a provisioner"
			}
		}
		var scope *hcl.EvalContext
		if module == config.Root {
			scope = variableScope(module, variables)
		}
		for _, block := range module.ProviderBlocks {
			for _, name := range slices.Sorted(maps.Keys(block.Arguments)) {
				if fenced && (proxyArgument.MatchString(name) || hostArgument.MatchString(name) && !staysFenced(block.Arguments[name].Expr, scope)) {
					return fmt.Sprintf("the %s argument of provider %q may reach something other than the scenario's local services", name, block.Name)
				}
			}
		}
	}
	if config.HasRemoteModules {
		return "it calls a module that is not local"
	}
	for _, r := range requirements {
		if !fenced && !tfconfig.IsOffline(r.Source) {
			return "it uses " + tfconfig.Name(r.Source) + " with your own credentials"
		}
	}
	return ""
}

// OneAPI reports whether at most one provider keeps objects outside the state. A
// second one, such as that of local files, need not keep them in a service.
func OneAPI(config *tfconfig.Config) bool {
	requirements, err := config.Required()
	return err == nil && len(slices.DeleteFunc(requirements, func(r tfconfig.Requirement) bool { return tfconfig.IsOffline(r.Source) })) <= 1
}

func variableScope(root *tfconfig.Module, given map[string]cty.Value) *hcl.EvalContext {
	values := map[string]cty.Value{}
	for name, variable := range root.Variables {
		if variable.Default != cty.NilVal {
			values[name] = variable.Default
		}
	}
	maps.Copy(values, given)
	return &hcl.EvalContext{Variables: map[string]cty.Value{"var": cty.ObjectVal(values)}}
}

// staysFenced reports whether an address is known to be on loopback.
func staysFenced(expr hcl.Expression, scope *hcl.EvalContext) bool {
	host, known := limited.Text(expr, scope)
	if !strings.Contains(host, "://") {
		host = "//" + host
	}
	return known && loopback.IsURL(host)
}
