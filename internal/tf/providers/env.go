package providers

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"
)

// ownPrefixes gives the prefixes that a provider's name suggests. Many providers use only
// the start of their name, as mongodbatlas reads MONGODB_ATLAS_BASE_URL.
func ownPrefixes(name string) []string {
	// A shorter start would give the variables of git to the github provider.
	const shortest = 4
	name = strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
	prefixes := []string{name + "_"}
	for length := shortest; length < len(name); length++ {
		prefixes = append(prefixes, name[:length]+"_")
	}
	return prefixes
}

// Reads reports whether an environment variable is meant for the provider.
func (f *Facts) Reads(variable string) bool {
	return slices.ContainsFunc(f.Variables, func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
}

// IsAddressVariable reports whether some provider takes an HTTP server from a variable even with no scheme.
func IsAddressVariable(name string) bool {
	return slices.ContainsFunc(known().Providers, func(row Facts) bool {
		return name == strings.ToUpper(name) && slices.Contains(row.Addresses, name)
	})
}

// Isolate gives the variables that keep every known provider away from the user's accounts.
// refused is a host and port that refuses every call, and home is an empty folder.
func Isolate(refused, home string) map[string]string {
	scope := &hcl.EvalContext{Variables: map[string]cty.Value{"refused": cty.StringVal(refused), "home": cty.StringVal(home)}}
	env := map[string]string{}
	for _, row := range known().Providers {
		for _, attribute := range []*hcl.Attribute{row.Endpoints, row.Isolation} {
			if attribute == nil {
				continue
			}
			var variables map[string]string
			if diags := gohcl.DecodeExpression(attribute.Expr, scope, &variables); diags.HasErrors() {
				panic(diags)
			}
			maps.Copy(env, variables)
		}
	}
	return env
}

// RequiredCredentials names the variables without which some provider does not start.
func RequiredCredentials() (names []string) {
	return lo.FlatMap(known().Providers, func(row Facts, _ int) []string { return row.Credentials })
}
