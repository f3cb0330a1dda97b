package generate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// moveByHand is what the user can do when a module cannot be written to.
const moveByHand = `Import the object to an address without "module.", or write the block in the module yourself`

// call is one module block on the way from the root module to another.
type call struct {
	name           string
	caller, called *tfconfig.Module
}

// callsTo lists the calls that lead to a resource's module, the root module's first.
// It fails unless a new resource in that module would serve this address alone.
func callsTo(config *tfconfig.Config, addr string) ([]call, error) {
	key, _ := address.Split(addr)
	if key == "" {
		return nil, nil
	}
	var calls []call
	names, caller := strings.Split(key, "."), config.Root
	for i, name := range names {
		block, exists := caller.Calls[name]
		called := config.Modules[strings.Join(names[:i+1], ".")]
		switch {
		case !exists:
			return nil, fmt.Errorf("is in the module %q, and no module block has that name", name)
		case called == nil || !strings.HasPrefix(block.Source, "./") && !strings.HasPrefix(block.Source, "../"):
			return nil, fmt.Errorf("is in the module %q, which is not a local folder, so generate cannot add a resource to it. "+
				`Import the object to a resource that the module has, or to an address without "module."`, name)
		}
		calls, caller = append(calls, call{name, caller, called}), called
	}
	for other, module := range config.Each() {
		if module.Dir == caller.Dir && other != key {
			return nil, fmt.Errorf("is in a module that module.%s calls too, where a new resource would create an object. %s",
				strings.ReplaceAll(other, ".", ".module."), moveByHand)
		}
	}
	return calls, nil
}

// ModuleDirs lists the folders in the private copy of the child modules that lead to
// the target of a block that Missing gave. Its own module is the last.
func ModuleDirs(config *tfconfig.Config, block tfconfig.Import) []string {
	calls, _ := callsTo(config, block.To) // Missing has reported the error.
	return lo.Map(calls, func(c call, _ int) string { return c.called.Dir })
}

// rootProvider gives the root module's provider configuration that a new resource
// in a child module would use. It is empty for the default one.
func rootProvider(config *tfconfig.Config, addr string) (string, error) {
	calls, err := callsTo(config, addr)
	if err != nil {
		return "", err
	}
	_, local := address.Split(addr)
	implied, _, _ := strings.Cut(local, "_")
	provider := implied
	for _, c := range slices.Backward(calls) {
		name, _, isAlias := strings.Cut(provider, ".")
		if slices.ContainsFunc(c.called.ProviderBlocks, func(b tfconfig.ProviderBlock) bool {
			return b.Name == name && (b.Arguments["alias"] != nil) == isAlias
		}) {
			return "", fmt.Errorf("is in the module %q, which has a provider block of its own. "+
				"generate can import only with the root module's providers. %s", c.name, moveByHand)
		}
		if provider, err = c.passedAs(provider); err != nil {
			return "", err
		}
	}
	return lo.Ternary(provider == implied, "", provider), nil
}

// passedAs gives the caller's name for one of the module's provider configurations.
func (c call) passedAs(provider string) (string, error) {
	passed := provider
	for _, block := range c.caller.Definitions().OfType("module") {
		content, _, _ := block.Body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "providers"}}})
		if block.Labels[0] != c.name || content.Attributes["providers"] == nil {
			continue
		}
		pairs, _ := hcl.ExprMap(content.Attributes["providers"].Expr) // The engine reports what is invalid.
		for _, pair := range pairs {
			if providerName(pair.Key) == provider {
				passed = providerName(pair.Value)
			}
		}
	}
	if passed == "" {
		return "", errors.New("is in a module whose provider is chosen by a key. " + moveByHand)
	}
	return passed, nil
}

// providerName reads "aws" or "aws.west", and gives "" for any other expression.
func providerName(expr hcl.Expression) string {
	traversal, _ := hcl.AbsTraversalForExpr(expr)
	parsed, whole := address.FromTraversal(traversal)
	if !whole || slices.ContainsFunc(parsed, address.Step.Keyed) {
		return ""
	}
	return parsed.String()
}

// moduleOf gives the start of an address that names its module instance, as in `module.a["x"].`.
func moduleOf(addr string) string {
	parsed, _ := address.Parse(addr)
	if module := parsed[:len(parsed)-len(parsed.Local())]; len(module) > 0 {
		return module.String() + "."
	}
	return ""
}

// localAddress gives an address as an expression in its own module spells it.
func localAddress(addr string) string {
	if !strings.HasPrefix(addr, "module.") {
		return addr
	}
	parsed, _ := address.Parse(addr)
	return parsed.Local().String()
}
