package protocol

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
)

// propose gives the new state that the engine suggests to a provider when it asks
// for a plan: the configuration, with the prior value of each computed attribute
// that it leaves out.
func propose(block *tfjson.SchemaBlock, prior, config cty.Value) cty.Value {
	if !ctyvalue.Present(config) || !ctyvalue.Present(prior) {
		return config
	}
	values := config.AsValueMap()
	for name, configured := range values {
		a, nested := block.Attributes[name], nestedIn(block, name)
		if a != nil && a.Computed && configured.IsNull() {
			// A value that only a configuration can have given shows that the argument was removed.
			if !a.Optional || nested == nil || !holdsConfigured(nested, prior.GetAttr(name)) {
				values[name] = prior.GetAttr(name)
			}
		} else if nested != nil {
			values[name] = proposeNested(nested, prior.GetAttr(name), configured)
		}
	}
	return cty.ObjectVal(values)
}

// holdsConfigured reports whether a nested value has an attribute set that the provider cannot compute.
func holdsConfigured(nested *tfjson.SchemaBlockType, value cty.Value) (found bool) {
	mapObjects(nested, value, func(_, object cty.Value) cty.Value {
		for name, a := range nested.Block.Attributes {
			if ctyvalue.Present(object) && !object.GetAttr(name).IsNull() {
				inner := nestedIn(nested.Block, name)
				found = found || !a.Computed || inner != nil && holdsConfigured(inner, object.GetAttr(name))
			}
		}
		return object
	})
	return found
}

// proposeNested pairs each configured object with the prior one that has its key.
func proposeNested(nested *tfjson.SchemaBlockType, prior, config cty.Value) cty.Value {
	switch {
	case !ctyvalue.Present(prior):
		return config
	case nested.NestingMode == tfjson.SchemaNestingModeSet:
		return proposeSet(nested, prior.AsValueSlice(), config)
	}
	return mapObjects(nested, config, func(key, object cty.Value) cty.Value {
		if key.IsNull() {
			return propose(nested.Block, prior, object)
		}
		earlier, _ := hcl.Index(prior, key, nil) // It is unknown if the key is new.
		return propose(nested.Block, earlier, object)
	})
}

// proposeSet has no keys to go by, so it pairs objects that differ only in what is computed.
func proposeSet(nested *tfjson.SchemaBlockType, unpaired []cty.Value, config cty.Value) cty.Value {
	return mapObjects(nested, config, func(_, object cty.Value) cty.Value {
		i := slices.IndexFunc(unpaired, func(prior cty.Value) bool { return propose(nested.Block, prior, object).RawEquals(prior) })
		if i < 0 {
			return object
		}
		paired := unpaired[i]
		unpaired = slices.Delete(unpaired, i, i+1)
		return paired
	})
}
