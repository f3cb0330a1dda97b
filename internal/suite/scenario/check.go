package scenario

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// checkExpressions links the services, and finds the errors that show without a run or a state.
func (s *Scenario) checkExpressions() hcl.Diagnostics {
	ports := map[string]cty.Value{}
	for _, spec := range s.Services {
		if spec.Owned() {
			ports[spec.Name] = cty.UnknownVal(cty.Number)
		}
	}
	scope, budget := runScope(cty.UnknownVal(cty.String), ports), new(limited.Budget)

	_, diags := s.evalVariables(scope)
	diags = append(diags, s.linkServices()...)
	for _, hook := range s.BeforeApply {
		_, more := hook.evaluate(scope, budget)
		diags = append(diags, more...)
	}
	for _, hook := range s.AfterApply {
		_, more := hook.evaluate(withUnknownState(scope, slices.Collect(maps.Values(hook.args))...), budget)
		diags = append(diags, more...)
	}
	for _, rule := range s.imports {
		diags = append(diags, rule.checkID(scope, budget)...)
	}
	if len(s.Notices) > 0 && len(s.AfterApply) == 0 {
		var e evaluator
		e.fail(s.Notices[0].where, "Nothing to notice", "A notice needs an after_apply block that makes the change.")
		diags = append(diags, e.diags...)
	}
	return diags
}

// stateReferences lists the references to resources, data sources and outputs.
func stateReferences(expressions ...expression) []hcl.Traversal {
	var references []hcl.Traversal
	for _, x := range expressions {
		if x.set() {
			references = append(references, x.Variables()...)
		}
	}
	return slices.DeleteFunc(references, func(t hcl.Traversal) bool {
		return slices.Contains([]string{"run", "service", "path", "self", "var", "local", "each", "count"}, t.RootName())
	})
}

func withUnknownState(scope *hcl.EvalContext, expressions ...expression) *hcl.EvalContext {
	scope = scope.NewChild()
	scope.Variables = map[string]cty.Value{}
	for _, reference := range stateReferences(expressions...) {
		scope.Variables[reference.RootName()] = cty.DynamicVal
	}
	return scope
}

// Check reports, before anything is created, the hooks, import blocks and notices
// that name something that the configuration does not declare.
//
// Declared holds addresses such as "aws_vpc.main", "data.aws_region.this" and
// "output.url"; keys are ignored. Give a module as "module.net" to have all below
// it accepted, or give its resources, as "module.net.aws_vpc.main".
func (s *Scenario) Check(declared []string) error {
	c := checker{}
	for _, text := range declared {
		if a, ok := address.Parse(text); ok {
			text = a.Block()
		}
		c.blocks = append(c.blocks, text)
	}
	var used []expression
	for _, hook := range s.AfterApply {
		used = slices.AppendSeq(used, maps.Values(hook.args))
	}
	for _, rule := range s.imports {
		// A suite's rule need not concern each of its scenarios.
		if !rule.shared {
			c.pattern(rule.pattern, rule.where)
			used = append(used, rule.id)
		}
	}
	for _, notice := range s.Notices {
		c.pattern(notice.pattern, notice.where)
	}
	for _, reference := range stateReferences(used...) {
		a, _ := address.FromTraversal(reference)
		c.reference(a, reference.SourceRange())
	}
	return tfconfig.Error(c.diags)
}

type checker struct {
	evaluator
	blocks []string
}

func (c *checker) pattern(a address.Parsed, where hcl.Range) {
	if len(a) > 1 {
		c.reference(a, where)
		return
	}
	var types []string
	for _, block := range c.blocks {
		b, ok := address.Parse(block)
		// A module that was given as a whole may hold any type.
		if !ok || a.Matches(block) {
			return
		}
		types = append(types, b.Local()[0].Name)
	}
	c.fail(where, "Unknown resource type", "The configuration has no %s.%s", a.Block(), didYouMean(a.Block(), types))
}

// reference accepts what lies within a declared block, or on the way to one.
func (c *checker) reference(a address.Parsed, where hcl.Range) {
	name := a.Block() + "."
	if slices.ContainsFunc(c.blocks, func(block string) bool {
		return strings.HasPrefix(name, block+".") || strings.HasPrefix(block+".", name)
	}) {
		return
	}
	local, length := a.Local(), 2
	if local[0].Name == "data" {
		length = 3
	}
	name = a[:min(len(a), len(a)-len(local)+length)].Block()
	c.fail(where, "Unknown reference", "The configuration declares no resource, data source or root output %s.%s", name, didYouMean(name, c.blocks))
}
