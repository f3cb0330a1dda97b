package origin

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
)

// ByWorkspace reports whether an argument, or a nested block of that name, depends on terraform.workspace.
func (b *Block) ByWorkspace(name string) bool {
	if argument := b.Syntax.Body.Attributes[name]; argument != nil {
		return b.scope.byWorkspace(argument.Expr)
	}
	return slices.ContainsFunc(b.Syntax.Body.Blocks, func(block *hclsyntax.Block) bool {
		return block.Type == name && b.scope.bodyByWorkspace(block.Body)
	})
}

// byWorkspace reports whether an expression depends on terraform.workspace. Such an
// expression gives each workspace its own value, so it is never replaced or removed.
func (s *scope) byWorkspace(expr hclsyntax.Expression) bool {
	return slices.ContainsFunc(expr.Variables(), func(reference hcl.Traversal) bool {
		if b, bound := s.bound[reference.RootName()]; bound {
			return b.byWorkspace
		}
		keys := keysOf(reference[1:])
		return len(keys) > 0 && s.namedByWorkspace(reference.RootName(), keyText(keys[0]))
	})
}

// namedByWorkspace is byWorkspace for a reference such as local.size.
func (in *instance) namedByWorkspace(root, name string) bool {
	if depends, done := in.perWorkspace[root+"."+name]; done {
		return depends
	}
	in.perWorkspace[root+"."+name] = false // This ends a cycle.
	var depends bool
	switch root {
	case "terraform", "tofu":
		depends = name == "workspace"
	case "local":
		depends = in.module.locals[name] != nil && in.scope.byWorkspace(in.module.locals[name].Expr)
	case "var":
		if in.call != nil && in.call.Syntax.Body.Attributes[name] != nil {
			depends = in.call.scope.byWorkspace(in.call.Syntax.Body.Attributes[name].Expr)
		}
	case "module":
		if child := in.child(address.Step{Name: name}); child != nil {
			for _, output := range child.module.outputs {
				depends = depends || child.scope.bodyByWorkspace(output.Body)
			}
		}
	}
	in.perWorkspace[root+"."+name] = depends
	return depends
}

func (s *scope) bodyByWorkspace(body *hclsyntax.Body) bool {
	for _, argument := range body.Attributes {
		if s.byWorkspace(argument.Expr) {
			return true
		}
	}
	return slices.ContainsFunc(body.Blocks, func(block *hclsyntax.Block) bool { return s.bodyByWorkspace(block.Body) })
}
