package origin

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hcledit"
)

// followMember is follow for the whole expression of an argument, a member or an
// element. In the root module, such an expression may in the end be written over,
// unless it depends on the workspace.
func (s *scope) followMember(expr hclsyntax.Expression, g goal) []Option {
	options := s.follow(expr, g)
	if s.owner != InRoot || s.constant(expr) || g.operation != set || slices.ContainsFunc(options, Option.empty) {
		return options
	}
	current, byWorkspace := s.eval(expr), s.byWorkspace(expr)
	if _, written := expr.(*hclsyntax.ObjectConsExpr); !written {
		merged := s.merged(expr, g, current)
		if !byWorkspace || !slices.ContainsFunc(merged, Option.Overrides) {
			options = append(options, inheritOverriding(options, merged)...)
		}
	}
	if len(g.path) == 0 && !byWorkspace {
		options = append(options, s.replaced(expr, g))
	}
	return options
}

// merged wraps a map in a call of merge that sets some keys.
func (s *scope) merged(expr hclsyntax.Expression, g goal, current cty.Value) []Option {
	parts := []goal{g}
	if len(g.path) == 0 {
		parts = g.split(current)
	}
	var option Option
	for _, part := range parts {
		if part.operation != set || len(part.path) != 1 || part.path[0].Type() != cty.String || part.value.CanIterateElements() {
			return nil
		}
		c := s.change(wrapInMerge, expr.Range(), part)
		c.Old = valueAt(current, part.path...)
		c.Overrides = !ctyvalue.IsEmpty(c.Old)
		option = append(option, c)
	}
	if option.empty() {
		return nil
	}
	return []Option{option}
}

func (s *scope) replaced(expr hclsyntax.Expression, g goal) Option {
	c := s.change(replaceValue, expr.Range(), g)
	c.base, c.Reference = s.eval(expr), s.reference(expr)
	if g.operation != push {
		c.Old = valueAt(c.base, g.path...)
	}
	c.Overrides = c.Reference != "" || !ctyvalue.IsEmpty(c.Old)
	return Option{c}
}

// removed takes out a member or an element. In a child module, one that a
// variable gives is never taken out, as other callers may set that variable.
func (s *scope) removed(member hcl.Range, expr hclsyntax.Expression, g goal) []Option {
	if s.owner != InRoot && !s.constant(expr) || s.byWorkspace(expr) {
		return nil
	}
	return []Option{s.omitted(member, expr, g)}
}

func (s *scope) omitted(member hcl.Range, expr hclsyntax.Expression, g goal) Option {
	c := s.change(removeMember, member, g.to(null))
	c.Old, c.Overrides, c.Reference = s.eval(expr), true, s.reference(expr)
	return Option{c}
}

// reference gives the text of an expression that is more than a constant, or "".
func (s *scope) reference(expr hclsyntax.Expression) string {
	if s.constant(expr) {
		return ""
	}
	return s.tracer.files[expr.Range().Filename].Slice(expr.Range())
}

// follow lists the ways to reach a goal for an expression, the most direct first.
func (s *scope) follow(expr hclsyntax.Expression, g goal) []Option {
	current := valueAt(s.eval(expr), g.path...)
	if g.operation == set && equal(current, g.value) {
		return []Option{nil}
	}
	if parts := g.split(current); len(parts) > 0 {
		var each [][]Option
		for _, part := range parts {
			each = append(each, s.follow(expr, part))
		}
		if options := allOf(each...); len(options) > 0 {
			return options
		}
	}
	if len(g.path) == 0 && g.operation == set && s.constant(expr) {
		return []Option{s.replaced(expr, g)}
	}
	options := s.followSyntax(expr, g)
	if len(options) == 0 && s.constant(expr) && ctyvalue.IsEmpty(s.eval(expr)) && g.value.IsWhollyKnown() {
		return []Option{s.replaced(expr, g)}
	}
	return options
}

func (s *scope) followSyntax(expr hclsyntax.Expression, g goal) []Option {
	switch e := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return s.follow(e.Expression, g)
	case *hclsyntax.TemplateWrapExpr:
		return s.follow(e.Wrapped, g)
	case *hclsyntax.ScopeTraversalExpr:
		return s.followReference(e.Traversal, g)
	case *hclsyntax.RelativeTraversalExpr:
		return s.follow(e.Source, g.below(keysOf(e.Traversal)...))
	case *hclsyntax.IndexExpr:
		if key := s.eval(e.Key); ctyvalue.Present(key) {
			return s.follow(e.Collection, g.below(key))
		}
		return nil
	case *hclsyntax.ObjectConsExpr:
		return s.followObject(e, g)
	case *hclsyntax.TupleConsExpr:
		return s.followTuple(e, g)
	case *hclsyntax.ForExpr:
		return s.followFor(e, g)
	case *hclsyntax.FunctionCallExpr:
		return s.followCall(e, g)
	case *hclsyntax.ConditionalExpr:
		var direct []Option
		if !differ(s.eval(e.Condition), cty.True) {
			direct = s.follow(e.TrueResult, g)
		}
		if !differ(s.eval(e.Condition), cty.False) {
			direct = append(direct, s.follow(e.FalseResult, g)...)
		}
		return append(direct, inheritOverriding(direct, s.solveForReferences(e, g))...)
	}
	return s.solveForReferences(expr, g)
}

// followReference stops at a resource: its value is no input.
func (s *scope) followReference(reference hcl.Traversal, g goal) []Option {
	g = g.below(keysOf(reference[1:])...)
	if b, bound := s.bound[reference.RootName()]; bound {
		if b.follow == nil {
			return nil
		}
		return b.follow(g)
	}
	if len(g.path) == 0 {
		return nil
	}
	if reference.RootName() == "data" {
		return s.followData(g)
	}
	name := keyText(g.path[0])
	switch g.path = g.path[1:]; reference.RootName() {
	case "var":
		return s.followVariable(name, g)
	case "local":
		if local := s.module.locals[name]; local != nil {
			return s.scope.follow(local.Expr, g.at("local."+name))
		}
	case "module":
		return s.followOutput(name, g)
	}
	return nil
}

func (s *scope) followObject(object *hclsyntax.ObjectConsExpr, g goal) []Option {
	if len(g.path) == 0 {
		return nil
	}
	key, inner := keyText(g.path[0]), g.enter()
	for _, item := range slices.Backward(object.Items) {
		switch {
		case keyText(s.eval(item.KeyExpr)) != key:
		case g.operation == drop && len(inner.path) == 0:
			return s.removed(hcl.RangeBetween(item.KeyExpr.Range(), item.ValueExpr.Range()), item.ValueExpr, inner)
		default:
			return s.followMember(item.ValueExpr, inner)
		}
	}
	if g.operation == drop {
		return nil
	}
	return []Option{s.added(hcledit.InObject(object), key, inner)}
}

// added writes a member that is missing.
func (s *scope) added(in *hcledit.Enclosure, name string, g goal) Option {
	c := s.change(addMember, in.Range, g)
	c.enclosure, c.member = in, name
	return Option{c}
}

func (s *scope) followTuple(tuple *hclsyntax.TupleConsExpr, g goal) []Option {
	if len(g.path) == 0 && g.operation == push && g.value.IsWhollyKnown() {
		c := s.change(addElement, tuple.Range(), g.to(g.value))
		c.tuple = tuple
		return []Option{{c}}
	}
	if len(g.path) == 0 {
		return nil
	}
	i, found := position(g.path[0], len(tuple.Exprs))
	switch {
	case !found:
		return nil
	case g.operation == drop && len(g.path) == 1:
		return s.removed(tuple.Exprs[i].Range(), tuple.Exprs[i], g.enter())
	}
	return s.followMember(tuple.Exprs[i], g.enter())
}
