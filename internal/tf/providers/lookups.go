package providers

import (
	_ "embed"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsimple"
)

//go:embed lookups.hcl
var lookupSource []byte

// Lookup says how to find an object from a resource's arguments. lookups.hcl
// explains the fields; one that a row leaves out is nil or empty.
type Lookup struct {
	Type      string         `hcl:"type,label"`
	ID        *hcl.Attribute `hcl:"id"`
	IDs       *hcl.Attribute `hcl:"ids"`
	Source    string         `hcl:"source,optional"`
	Arguments *hcl.Attribute `hcl:"arguments"`
}

var lookups = sync.OnceValue(func() map[string]Lookup {
	var file struct {
		Rows []Lookup `hcl:"type,block"`
	}
	if err := hclsimple.Decode("lookups.hcl", lookupSource, nil, &file); err != nil {
		panic(err)
	}
	byType := map[string]Lookup{}
	for _, row := range file.Rows {
		byType[row.Type] = row
	}
	return byType
})

// LookupFor returns a resource type's row. Without one, it gives the type's ImportID as the ID.
func LookupFor(resourceType string) Lookup {
	if row, found := lookups()[resourceType]; found {
		return row
	}
	if template := ImportID(resourceType); template != nil {
		return Lookup{ID: &hcl.Attribute{Expr: template}}
	}
	return Lookup{}
}

// DataSources lists the data sources that the rows of these resource types read.
func DataSources(resourceTypes []string) (sources []string) {
	for _, resourceType := range resourceTypes {
		if source := lookups()[resourceType].Source; source != "" {
			sources = append(sources, source)
		}
	}
	return sources
}
