package advice

import (
	"maps"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/origin"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// newTracer lets package origin see a revision, and the round's plan.
func (r *round) newTracer(revised revision) *origin.Tracer {
	return r.tracerOf(r.Workspace, r.Inputs, r.Variables, revised)
}

// tracerOf is newTracer for any workspace and variables.
func (r *round) tracerOf(
	workspace string, inputs tfconfig.Inputs, given map[string]cty.Value, revised revision,
) *origin.Tracer {
	variables := map[string]cty.Value{}
	maps.Copy(variables, given)
	maps.Copy(variables, revised.variables)
	files, elsewhere := r.Root.Config.Root.VariableFiles(inputs, r.Root.Original)
	own, _ := lo.Find(files, func(path string) bool { return r.sources.userPath(path) == r.OwnVarFile })
	var instances map[string][]instance
	return origin.New(origin.Input{
		Config: r.Root.Config, Variables: variables, VariableFiles: files, Elsewhere: elsewhere,
		OwnFile: own, Workspace: workspace, IsShared: r.isUnitSource,
		Read: func(path string) (string, error) {
			if text, edited := revised.texts[path]; edited {
				return text, nil
			}
			return r.sources.text(path)
		},
		Resource: func(block string) cty.Value {
			if instances == nil {
				instances = r.instancesByBlock()
			}
			return referenceValue(instances[block])
		},
	})
}

// isUnitSource reports whether a file is Terragrunt's copy of a source that other units may use.
func (r *round) isUnitSource(path string) bool {
	return r.UnitConfig != "" && isDownloaded(r.Root.Original(path))
}

// instance has the attributes that a reference to a resource instance sees.
type instance struct {
	key        cty.Value
	attributes values
	// unknown marks the attributes that are known only after apply.
	unknown values
}

// instancesByBlock takes a target to be as it was imported, since that is what its
// own advice aims at. A reference to it then needs no edit.
func (r *round) instancesByBlock() map[string][]instance {
	byAddress := map[string]instance{}
	for addr, resource := range r.snapshot.Resources {
		byAddress[addr] = instance{attributes: resource.AttributeValues}
	}
	for addr, rc := range r.snapshot.Changes {
		if after, planned := rc.Change.After.(values); planned {
			unknown, _ := rc.Change.AfterUnknown.(values)
			byAddress[addr] = instance{attributes: after, unknown: unknown}
		}
	}
	for _, t := range r.targets {
		imported, _ := t.change.Change.Before.(values)
		byAddress[t.address()] = instance{attributes: imported}
	}
	byBlock := map[string][]instance{}
	for addr, in := range byAddress {
		if parsed, valid := address.Parse(addr); valid {
			in.key, parsed[len(parsed)-1].Key = parsed[len(parsed)-1].Key, cty.NilVal
			byBlock[parsed.String()] = append(byBlock[parsed.String()], in)
		}
	}
	return byBlock
}

// referenceValue gives an object, or the list or map that count or for_each makes.
func referenceValue(instances []instance) cty.Value {
	list, byKey := make([]cty.Value, len(instances)), map[string]cty.Value{}
	for _, in := range instances {
		attributes := map[string]cty.Value{}
		for name, value := range in.attributes {
			attributes[name] = fromJSON(value)
		}
		for name, unknown := range in.unknown {
			if unknown == true {
				attributes[name] = cty.DynamicVal
			}
		}
		switch object := cty.ObjectVal(attributes); {
		case in.key == cty.NilVal:
			return object
		case in.key.Type() == cty.String:
			byKey[in.key.AsString()] = object
		default:
			index, _ := in.key.AsBigFloat().Int64()
			if index >= int64(len(list)) {
				return cty.DynamicVal
			}
			list[index] = object
		}
	}
	switch len(byKey) {
	case len(instances):
		if len(instances) > 0 {
			return cty.ObjectVal(byKey)
		}
	case 0:
		return cty.TupleVal(list)
	}
	return cty.DynamicVal
}

// fromJSON gives a value of a plan, in which a list is a tuple and a map an object.
func fromJSON(value any) cty.Value {
	converted, _ := ctyvalue.FromJSON(value)
	return converted
}
