package providers

import (
	_ "embed"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsimple"
	"github.com/samber/lo"
)

//go:embed lookups.hcl
var lookupSource []byte

// Lookup says how to find an object from a resource's arguments. lookups.hcl
// explains the fields; one that a row leaves out is nil or empty.
type Lookup struct {
	Type      string            `hcl:"type,label"`
	ID        *hcl.Attribute    `hcl:"id"`
	Name      string            `hcl:"name,optional"`
	Exclusive []string          `hcl:"exclusive,optional"`
	Kind      map[string]string `hcl:"kind,optional"`
	Unlisted  *Query            `hcl:"unlisted,block"`
	Conflicts *Conflicts        `hcl:"conflicts,block"`
	Defaults  []Default         `hcl:"default,block"`
	Query     `hcl:",remain"`
}

// Query gives import IDs, from a resource's arguments and from a data source.
type Query struct {
	Source    string         `hcl:"source,optional"`
	Arguments *hcl.Attribute `hcl:"arguments"`
	IDs       *hcl.Attribute `hcl:"ids"`
}

// Conflicts names the objects that would make the creation of a resource fail.
type Conflicts struct {
	Reason string `hcl:"reason"`
	Query  `hcl:",remain"`
}

// Default gives the IDs from which the provider chooses when a configuration omits a reference.
type Default struct {
	Argument string `hcl:"argument,label"`
	Query    `hcl:",remain"`
}

type lookupsFile struct {
	CommonArguments []string `hcl:"common_arguments"`
	Rows            []Lookup `hcl:"type,block"`
}

var lookupTable = sync.OnceValue(func() (file lookupsFile) {
	if err := hclsimple.Decode("lookups.hcl", lookupSource, nil, &file); err != nil {
		panic(err)
	}
	return file
})

var lookups = sync.OnceValue(func() map[string]Lookup {
	return lo.KeyBy(lookupTable().Rows, func(row Lookup) string { return row.Type })
})

// IsCommonArgument reports whether many unrelated objects share their value of an argument.
func IsCommonArgument(name string) bool {
	return slices.Contains(lookupTable().CommonArguments, name) || slices.Contains(known().Defaults.Scope, name)
}

// LookupFor returns a resource type's row. If that names no way to find an object, the ID is the type's ImportID.
func LookupFor(resourceType string) Lookup {
	row := lookups()[resourceType]
	if template := ImportID(resourceType); template != nil && row.ID == nil && row.IDs == nil {
		row.ID = &hcl.Attribute{Expr: template}
	}
	return row
}

// DataSources lists the data sources that the rows of these resource types read.
func DataSources(resourceTypes []string) (sources []string) {
	for _, resourceType := range resourceTypes {
		row := lookups()[resourceType]
		sources = append(sources, row.Source, lo.FromPtr(row.Unlisted).Source, lo.FromPtr(row.Conflicts).Source)
		for _, d := range row.Defaults {
			sources = append(sources, d.Source)
		}
	}
	return lo.Compact(sources)
}
