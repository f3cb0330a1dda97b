// Package hclread picks parts out of parsed HCL. It ignores errors, since the engine validates the configuration.
package hclread

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Nodes lists the syntax nodes of type T in a body or an expression, outer ones first. JSON has none.
func Nodes[T hclsyntax.Node, In any](in In) (found []T) {
	if native, ok := any(in).(hclsyntax.Node); ok {
		_ = hclsyntax.VisitAll(native, func(node hclsyntax.Node) hcl.Diagnostics {
			if match, ok := node.(T); ok {
				found = append(found, match)
			}
			return nil
		})
	}
	return found
}

// Names lists the names in a reference, without its keys.
func Names(traversal hcl.Traversal) (names []string) {
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			names = append(names, step.Name)
		case hcl.TraverseAttr:
			names = append(names, step.Name)
		}
	}
	return names
}

// AttributesOf lists the attributes that an expression reads from a variable, such as name in self.name.
func AttributesOf(expr hcl.Expression, variable string) (names []string) {
	for _, traversal := range expr.Variables() {
		if step, ok := traversal[min(1, len(traversal)-1)].(hcl.TraverseAttr); ok && traversal.RootName() == variable {
			names = append(names, step.Name)
		}
	}
	return names
}
