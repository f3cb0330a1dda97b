package origin

import (
	"strconv"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// iteration is one turn of a for expression, at a key of its collection.
type iteration struct {
	key   cty.Value
	scope *scope
}

func (s *scope) followFor(loop *hclsyntax.ForExpr, g goal) []Option {
	if len(g.path) > 0 && !loop.Group {
		if turn, found := s.iterations(loop)[keyText(g.path[0])]; found {
			if g.operation == drop && len(g.path) == 1 {
				g.path = []cty.Value{turn.key}
				return s.follow(loop.CollExpr, g)
			}
			g.path = g.path[1:]
			return turn.scope.follow(loop.ValExpr, g)
		}
	}
	return s.solveForReferences(loop, g)
}

// iterations gives the turns of a for expression by the key or index of their result.
func (s *scope) iterations(loop *hclsyntax.ForExpr) map[string]iteration {
	if turns, done := s.loops[loop]; done {
		return turns
	}
	turns := map[string]iteration{}
	if s.loops == nil {
		s.loops = map[*hclsyntax.ForExpr]map[string]iteration{}
	}
	s.loops[loop] = turns
	collection := s.eval(loop.CollExpr)
	if !isMapping(collection) && !isSequence(collection) {
		return turns
	}
	for key := range collection.Elements() {
		inner := s.bind(loop.KeyVar, binding{value: key}).bind(loop.ValVar, s.element(loop.CollExpr, key))
		switch {
		case loop.CondExpr != nil && differ(inner.eval(loop.CondExpr), cty.True):
		case loop.KeyExpr != nil:
			turns[keyText(inner.eval(loop.KeyExpr))] = iteration{key, inner}
		default:
			turns[strconv.Itoa(len(turns))] = iteration{key, inner}
		}
	}
	return turns
}
