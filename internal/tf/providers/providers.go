// Package providers holds what is known about particular providers, so that no other
// package names one. The knowledge itself is in the three HCL files beside this one.
package providers

import (
	_ "embed"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsimple"
	tfjson "github.com/hashicorp/terraform-json"
)

//go:embed providers.hcl
var providerSource []byte

// Calls says how a provider reaches its objects. It is empty when that is not known.
type Calls string

// The values of Calls, which providers.hcl explains.
const (
	CallsHTTP  Calls = "http"
	CallsOther Calls = "other"
	CallsFiles Calls = "files"
	CallsNone  Calls = "none"
)

// Facts are what is known about one provider. providers.hcl explains the fields.
type Facts struct {
	Sources     []string          `hcl:"sources,optional"`
	Variables   []string          `hcl:"variables,optional"`
	Files       []string          `hcl:"files,optional"`
	Addresses   []string          `hcl:"addresses,optional"`
	Endpoints   *hcl.Attribute    `hcl:"endpoints"`
	Isolation   *hcl.Attribute    `hcl:"isolation"`
	Credentials []string          `hcl:"credentials,optional"`
	Calls       Calls             `hcl:"calls,optional"`
	GlobalIDs   []string          `hcl:"global_ids,optional"`
	Scope       []string          `hcl:"scope,optional"`
	AddedKeys   map[string]string `hcl:"added_keys,optional"`
	RegionInID  string            `hcl:"region_in_id,optional"`
}

type factsFile struct {
	Defaults  Facts   `hcl:"defaults,block"`
	Providers []Facts `hcl:"provider,block"`
}

var known = sync.OnceValue(func() (file factsFile) {
	if err := hclsimple.Decode("providers.hcl", providerSource, nil, &file); err != nil {
		panic(err)
	}
	return file
})

// factsByAddress keeps the answers of For, which is asked once for each resource of a plan.
var factsByAddress sync.Map

// For gives the facts of a provider, defaults included. The address is a source, with or
// without its registry, or only a type name such as "aws". Do not change the result.
func For(address string) *Facts {
	if facts, found := factsByAddress.Load(address); found {
		return facts.(*Facts)
	}
	source := strings.ToLower(address)
	source = strings.TrimPrefix(strings.TrimPrefix(source, "registry.terraform.io/"), "registry.opentofu.org/")
	name := path.Base(source)

	var facts Facts
	for _, row := range known().Providers {
		if slices.ContainsFunc(row.Sources, func(s string) bool { return path.Base(s) == name }) {
			facts = row
		}
	}
	if !slices.Contains(facts.Sources, source) {
		facts.Calls = ""
	}
	facts.Variables = slices.Concat(ownPrefixes(name), facts.Variables)
	facts.GlobalIDs = slices.Concat(facts.GlobalIDs, known().Defaults.GlobalIDs)
	facts.Scope = slices.Concat(facts.Scope, known().Defaults.Scope)
	factsByAddress.Store(address, &facts)
	return &facts
}

// IsOffline reports whether the provider makes no calls, so that none need be recorded.
func (f *Facts) IsOffline() bool { return f.Calls == CallsNone || f.Calls == CallsFiles }

// IsTrusted reports whether a recording may run the provider although the user has not named it.
func (f *Facts) IsTrusted() bool { return f.IsOffline() || f.Calls == CallsHTTP }

// OverridesRegion reports whether a type has a region argument that takes the place of its provider
// block's. The import ID must then name the region too. A release that is not a version, as that of a
// local build, counts as the newest.
func (f *Facts) OverridesRegion(release string, schema *tfjson.SchemaBlock) bool {
	// An argument that the provider cannot fill in means something else.
	if argument := schema.Attributes["region"]; f.RegionInID == "" || argument == nil || !argument.Computed {
		return false
	}
	v, err := version.NewVersion(release)
	return err != nil || version.MustConstraints(version.NewConstraint(f.RegionInID)).Check(v.Core())
}

// InRegion adds a region to an import ID. An empty one adds nothing.
func InRegion(id, region string) string {
	if region == "" {
		return id
	}
	return id + "@" + region
}
