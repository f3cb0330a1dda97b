package protocol

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/wire"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
)

// Change is a provider's plan for one object.
type Change struct {
	Prior, Planned Object
	// Config may hold unknown values. In a kept call, the engine has already put
	// the prior values in for ignore_changes.
	Config cty.Value
	// Replace lists the changed paths that force a replacement.
	Replace []cty.Path
}

// These are the fields of a PlanResourceChange request.
var planPrior = objectFields{value: 2, private: 5, identity: 8}

const planConfig = 4

// Change decodes a kept call of PlanResourceChange.
func (s *Schemas) Change(e Exchange) (Change, error) {
	codec := s.codec(e.TypeName())
	if err := e.Error(e.Reply); err != nil {
		return Change{}, err
	}
	return codec.change(codec.object(e.Body, planPrior), codec.decode(codec.block, wire.Bytes(e.Body, planConfig)), e.Reply)
}

func (c *codec) change(prior Object, config cty.Value, reply Message) (Change, error) {
	const requiresReplace = 2
	change := Change{Prior: prior, Config: config, Planned: c.object(reply, objectFields{value: 1, private: 3, identity: 7})}
	if c.err != nil || prior.Value.IsNull() {
		return change, c.err
	}
	for encoded := range wire.Repeated(reply, requiresReplace) {
		// A provider also names paths that have not changed, which the engine skips.
		if path := decodePath(encoded); !sameAt(path, prior.Value, change.Planned.Value) {
			change.Replace = append(change.Replace, path)
		}
	}
	return change, nil
}

func decodePath(m Message) (path cty.Path) {
	const steps, attributeName, stringKey, intKey = 1, 1, 2, 3
	for step := range wire.Repeated(m, steps) {
		if name := wire.Bytes(step, attributeName); name != nil {
			path = path.GetAttr(string(name))
		} else if key := wire.Bytes(step, stringKey); key != nil {
			path = path.IndexString(string(key))
		} else {
			path = path.Index(cty.NumberUIntVal(wire.Number(step, intKey)))
		}
	}
	return path
}

func sameAt(path cty.Path, prior, planned cty.Value) bool {
	return valueAt(path, prior).RawEquals(valueAt(path, planned))
}

// valueAt gives one and the same null for a null and for a path that leads nowhere.
func valueAt(path cty.Path, whole cty.Value) cty.Value {
	if value, diags := hcl.ApplyPath(whole, path, nil); !diags.HasErrors() && !value.IsNull() {
		return value
	}
	return cty.NullVal(cty.DynamicPseudoType)
}

// Changed lists, in order, the top-level attributes and blocks that the plan changes.
func (c Change) Changed() []string {
	values := c.Planned.Value
	if values.IsNull() {
		values = c.Prior.Value
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(values.Type().AttributeTypes())), func(name string) bool {
		return sameAt(cty.GetAttrPath(name), c.Prior.Value, c.Planned.Value)
	})
}

// Matches reports whether an entry of an engine's plan can have come from this
// change. Only the values can tell, since the protocol has no addresses.
func (c Change) Matches(entry *tfjson.ResourceChange) bool {
	_, matches := c.As(entry)
	return matches
}

// As is Matches, and also gives the change as the engine would apply it: for a
// provider on the older SDK, the engine undoes changes that ignore_changes names.
func (c Change) As(entry *tfjson.ResourceChange) (_ Change, matches bool) {
	if entry.Type != c.Prior.TypeName || !agrees(c.Prior.Value, entry.Change.Before) {
		return c, false
	}
	if after, ok := entry.Change.After.(map[string]any); ok && ctyvalue.Present(c.Prior.Value) && ctyvalue.Present(c.Planned.Value) {
		values := c.Planned.Value.AsValueMap()
		for name, planned := range values {
			if prior := c.Prior.Value.GetAttr(name); !agrees(planned, after[name]) && agrees(prior, after[name]) {
				values[name] = prior
			}
		}
		c.Planned.Value = cty.ObjectVal(values)
	}
	return c, agrees(c.Planned.Value, entry.Change.After)
}

// agrees compares a value with its form in a plan's JSON, which leaves out what is unknown.
func agrees(value cty.Value, shown any) bool {
	if !ctyvalue.Present(value) {
		_, isList := shown.([]any)
		// The engine shows an unknown list of blocks as one block of unknown values.
		return shown == nil || isList && !value.IsKnown()
	}
	t := value.Type()
	switch shown := shown.(type) {
	case map[string]any:
		return (t.IsObjectType() || t.IsMapType()) && agreeByKey(value.AsValueMap(), shown)
	case []any:
		return (t.IsListType() || t.IsSetType() || t.IsTupleType()) && slices.EqualFunc(value.AsValueSlice(), shown, agrees)
	case string:
		return value.RawEquals(cty.StringVal(shown))
	case bool:
		return value.RawEquals(cty.BoolVal(shown))
	default:
		number, err := cty.ParseNumberVal(fmt.Sprint(shown))
		return err == nil && value.RawEquals(number)
	}
}

func agreeByKey(values map[string]cty.Value, shown map[string]any) bool {
	if !lo.Every(lo.Keys(values), lo.Keys(shown)) {
		return false
	}
	for key, value := range values {
		if !agrees(value, shown[key]) {
			return false
		}
	}
	return true
}
