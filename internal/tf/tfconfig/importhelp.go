package tfconfig

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclread"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
)

// OtherProviders lists the root's provider configurations, such as "aws.eu", that an
// import into the root module could use in place of the one that it does use.
func (c *Config) OtherProviders(imp Import) []string {
	if strings.HasPrefix(imp.To, "module.") {
		return nil
	}
	used := imp.Provider
	if resource := c.Root.Resources[imp.To]; resource != nil && used == "" {
		if attr := content(resource.body, []string{"provider"}).Attributes["provider"]; attr != nil {
			used = strings.Join(addressNames(attr.Expr), ".")
		}
	}
	used = cmp.Or(used, impliedProvider(imp.To))
	name, _, _ := strings.Cut(used, ".")
	var others []string
	for _, block := range c.Root.ProviderBlocks {
		reference := block.Name
		if attr := block.Arguments["alias"]; attr != nil {
			alias, _ := limited.Text(attr.Expr, nil)
			reference += "." + alias
		}
		if block.Name == name && reference != used {
			others = append(others, reference)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(others)))
}

// Identity is an import block's identity argument.
type Identity struct {
	// To is the import's target, without instance keys.
	To    string
	Range hcl.Range
	// Sensitive lists the sensitive variables that it refers to directly, as "var.name".
	Sensitive []string
}

// ComputedIdentities lists the identity arguments that are not constant.
func (c *Config) ComputedIdentities() []Identity {
	var all []Identity
	for _, imp := range c.Imports() {
		attr := content(imp.Body, []string{"identity"}).Attributes["identity"]
		if attr == nil {
			continue
		}
		if _, diags := limited.Value(attr.Expr, &hcl.EvalContext{}); !diags.HasErrors() {
			continue
		}
		identity := Identity{To: imp.To, Range: attr.Range}
		for _, reference := range attr.Expr.Variables() {
			if reference.RootName() != "var" || len(reference) < 2 {
				continue
			}
			step, _ := reference[1].(hcl.TraverseAttr)
			if v := c.Modules[imp.Module].Variables[step.Name]; v != nil && v.Sensitive && !isUnmarked(attr.Expr, reference) {
				identity.Sensitive = append(identity.Sensitive, "var."+step.Name)
			}
		}
		all = append(all, identity)
	}
	return all
}

// isUnmarked reports whether a reference lies inside a call of nonsensitive.
func isUnmarked(expr hcl.Expression, reference hcl.Traversal) bool {
	return slices.ContainsFunc(hclread.Nodes[*hclsyntax.FunctionCallExpr](expr), func(call *hclsyntax.FunctionCallExpr) bool {
		return call.Name == "nonsensitive" && call.Range().ContainsOffset(reference.SourceRange().Start.Byte)
	})
}
