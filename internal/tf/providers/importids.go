package providers

import (
	_ "embed"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

//go:embed importids.hcl
var source []byte

var table = sync.OnceValue(func() hclsyntax.Attributes {
	file, diags := hclsyntax.ParseConfig(source, "the built-in table of import IDs", hcl.InitialPos)
	if diags.HasErrors() {
		panic(diags)
	}
	return file.Body.(*hclsyntax.Body).Attributes
})

// ImportID returns the expression that gives a resource type's import ID from
// self, an instance's applied state, or nil when the type has no row.
func ImportID(resourceType string) hcl.Expression {
	if row, ok := table()[resourceType]; ok {
		return row.Expr
	}
	return nil
}
