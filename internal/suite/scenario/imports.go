package scenario

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// ID says how to import one instance. Its Value may be a secret.
type ID struct {
	// Value is empty when there is not even a guess.
	Value string
	// Known is false for a guess, whose refusal is not the provider's fault.
	Known bool
	// Given is set when an import block or a recording has the ID, which is then used as it is.
	Given bool
	// Method is that of an import block, which wins over the flag and over
	// Scenario.ImportMethod; it is empty when no block gives one.
	Method string
}

type importRule struct {
	pattern address.Parsed
	where   hcl.Range
	shared  bool
	id      expression
	method  string
	// existing and required are as Scenario.Existing and Scenario.MustImport report them.
	existing, required bool
}

func (d *decoder) importRule(block *hcl.Block) importRule {
	before := len(d.diags)
	args, _ := d.content(block.Body, "id method existing required")
	if len(d.diags) == before && len(args) == 0 {
		d.fail(block.DefRange, "Empty import block", "Give an id, a method, existing or required.")
	}
	rule := importRule{
		pattern:  d.address(block.Labels[0], block.DefRange),
		where:    block.DefRange,
		shared:   d.suite,
		id:       args["id"],
		method:   d.choice(args["method"], "import method", importMethods),
		existing: d.flag(args["existing"]),
		required: d.flag(args["required"]),
	}
	if rule.existing && len(d.diags) == before {
		switch {
		case d.suite:
			d.fail(block.DefRange, "Not allowed in a suite", "Move an import block with existing to the %s of the scenario that it concerns.", scenarioFile)
		case !rule.id.set():
			d.fail(block.DefRange, "Missing id", "An existing object has no state to take its ID from, so give an id.")
		case len(rule.pattern) < 2 || rule.pattern.String() != rule.pattern.Block():
			d.fail(block.DefRange, "Invalid address", "An import block with existing = true must name one resource block, with no instance key.")
		}
	}
	return rule
}

// Existing lists the resource blocks whose objects a hook makes, and apply does not.
func (s *Scenario) Existing() (blocks []string) {
	for _, rule := range s.imports {
		if rule.existing {
			blocks = append(blocks, rule.pattern.Block())
		}
	}
	return blocks
}

// MustImport reports whether it is a fault for an instance's type to have no importer.
func (s *Scenario) MustImport(instance string) bool {
	return slices.ContainsFunc(s.imports, func(rule importRule) bool {
		return (rule.required || rule.existing) && rule.pattern.Matches(instance)
	})
}

// ImportID takes the ID from the most specific import block, else from the
// built-in table, else from the id attribute.
func (s *Scenario) ImportID(r *tfjson.StateResource, run Run, applied *Applied) (ID, error) {
	if id, recorded := s.recordedIDs[r.Address]; recorded {
		return id, nil
	}
	self, err := ctyvalue.FromJSON(r.AttributeValues)
	if err != nil {
		return ID{}, fmt.Errorf("reading the state of %s: %w", r.Address, err)
	}
	scope := with(applied.scope(run), "self", self)
	id := ID{Method: s.importRuleFor(r.Address, func(rule importRule) bool { return rule.method != "" }).method}

	var e evaluator
	if rule := s.importRuleFor(r.Address, func(rule importRule) bool { return rule.id.set() }); rule.id.set() {
		if id.Value = e.text(rule.id, scope); e.diags == nil && id.Value == "" {
			e.fail(rule.id.Range(), "Invalid value", "The ID is empty.")
		}
		if e.diags != nil {
			return ID{}, fmt.Errorf("the import ID of %s: %w", r.Address, tfconfig.Error(e.diags))
		}
		id.Known, id.Given = true, true
		return id, nil
	}
	// The table's template fails on a release with other attributes; the id is then guessed.
	if id.Value = e.text(expression{Expression: providers.ImportID(r.Type)}, scope); id.Value != "" {
		id.Known = true
	} else if self.Type().IsObjectType() && self.Type().HasAttribute("id") {
		id.Value = e.text(expression{Expression: hcl.StaticExpr(self.GetAttr("id"), hcl.Range{})}, constants)
	}
	return id, nil
}

// importRuleFor returns the most specific wanted rule. Of equally specific ones, that of the nearest file wins.
func (s *Scenario) importRuleFor(instance string, wanted func(importRule) bool) (best importRule) {
	for _, rule := range s.imports {
		if wanted(rule) && rule.pattern.Matches(instance) && rule.pattern.Specificity() >= best.pattern.Specificity() {
			best = rule
		}
	}
	return best
}

// checkID evaluates what can be evaluated of the rule's ID before there is a state.
func (rule importRule) checkID(scope *hcl.EvalContext, budget *limited.Budget) hcl.Diagnostics {
	e := evaluator{budget: budget}
	e.text(rule.id, with(withUnknownState(scope, rule.id), "self", cty.DynamicVal))
	return e.diags
}
