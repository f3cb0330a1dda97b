package planfile

import (
	"encoding/json"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

// Empty gives what show -json would for a saved plan that changes nothing, but with no
// configuration or planned values, and with all resources in the root module. Such a plan
// says no more than its refreshed state. Empty is nil whenever the engine is needed: for
// any change, for a sensitive value, and for a value whose type the schema leaves open.
func Empty(path string, schemaOf secret.SchemaOf) *tfjson.Plan {
	saved, err := Read(path)
	if err != nil || !saved.Saved || saved.Errored || saved.changesOutputs {
		return nil
	}
	state := saved.state
	shown := tfjson.Plan{FormatVersion: "1.2", TerraformVersion: saved.TerraformVersion, OutputChanges: map[string]*tfjson.Change{}}
	for name, output := range state.Outputs {
		if output.Sensitive {
			return nil
		}
		shown.OutputChanges[name] = noChange(output.Value, json.RawMessage("false"))
	}
	var resources []shownResource
	byAddress := map[string]shownResource{}
	for _, r := range state.Resources {
		for _, instance := range r.Instances {
			resource, ok := r.show(instance, schemaOf)
			if !ok {
				return nil
			}
			resources, byAddress[resource.Address] = append(resources, resource), resource
		}
	}
	for _, rc := range saved.ResourceChanges {
		r, inState := byAddress[rc.Address]
		if !inState || !rc.Change.Actions.NoOp() || rc.Change.Importing != nil || rc.PreviousAddress != "" || rc.DeposedKey != "" {
			return nil
		}
		if rc.Mode == tfjson.ManagedResourceMode {
			rc.Index, rc.Change = r.Index, noChange(r.Values, r.SensitiveValues)
			rc.Change.BeforeIdentity, rc.Change.AfterIdentity = r.Identity, r.Identity
			shown.ResourceChanges = append(shown.ResourceChanges, rc)
		}
	}
	return decodeAsShown(shown, state.Outputs, resources)
}

// shownResource is a tfjson.StateResource whose values are still JSON.
type shownResource struct {
	tfjson.StateResource
	Values   json.RawMessage `json:"values"`
	Identity json.RawMessage `json:"identity,omitempty"`
}

func noChange(value, marks json.RawMessage) *tfjson.Change {
	return &tfjson.Change{Actions: tfjson.Actions{tfjson.ActionNoop}, Before: value, After: value, BeforeSensitive: marks, AfterSensitive: marks}
}

func (r stateResource) show(instance stateInstance, schemaOf secret.SchemaOf) (_ shownResource, ok bool) {
	shown := shownResource{StateResource: r.outline(instance), Values: instance.Attributes, Identity: instance.Identity}
	if match := providerSource.FindStringSubmatch(r.Provider); match != nil {
		shown.ProviderName = match[1]
	}
	schema := schemaOf(shown.ProviderName, r.Mode, r.Type)
	var values map[string]json.RawMessage
	if schema == nil || protocol.Type(schema).HasDynamicTypes() || instance.Deposed != "" || json.Unmarshal(instance.Attributes, &values) != nil {
		return shown, false
	}
	for name, value := range values {
		// Older engines leave the marks of the schema out of the state.
		marked := slices.ContainsFunc(instance.Sensitive, func(path []statePathStep) bool {
			return len(path) == 0 || string(path[0].Value) == `"`+name+`"`
		})
		if (marked || holdsSensitive(schema, name)) && string(value) != "null" && string(value) != "[]" {
			return shown, false
		}
	}
	shown.Index, shown.SchemaVersion, shown.SensitiveValues = instance.Key, instance.SchemaVersion, json.RawMessage("{}")
	if instance.Identity != nil {
		shown.IdentitySchemaVersion = instance.IdentityVersion
	}
	return shown, true
}

// holdsSensitive reports whether an attribute or block is sensitive, or has a part that is.
func holdsSensitive(block *tfjson.SchemaBlock, name string) bool {
	var inner *tfjson.SchemaBlock
	if a := block.Attributes[name]; a != nil && (a.Sensitive || a.AttributeNestedType == nil) {
		return a.Sensitive
	} else if a != nil {
		inner = &tfjson.SchemaBlock{Attributes: a.AttributeNestedType.Attributes}
	} else if nested := block.NestedBlocks[name]; nested != nil {
		inner = nested.Block
	} else {
		return true // It is not in the schema.
	}
	for name := range protocol.Type(inner).AttributeTypes() {
		if holdsSensitive(inner, name) {
			return true
		}
	}
	return false
}

// decodeAsShown goes through JSON, so that each value gets the Go type that it has after show -json.
func decodeAsShown(plan tfjson.Plan, outputs map[string]stateOutput, resources []shownResource) *tfjson.Plan {
	var whole struct {
		tfjson.Plan
		Errored    bool `json:"errored"`
		PriorState struct {
			FormatVersion string `json:"format_version"`
			Values        struct {
				Outputs    map[string]stateOutput `json:"outputs,omitempty"`
				RootModule struct {
					Resources []shownResource `json:"resources"`
				} `json:"root_module"`
			} `json:"values"`
		} `json:"prior_state"`
	}
	whole.Plan, whole.PriorState.FormatVersion = plan, "1.0"
	whole.PriorState.Values.Outputs, whole.PriorState.Values.RootModule.Resources = outputs, resources
	data, err := json.Marshal(whole)
	if err != nil {
		return nil
	}
	decoded, err := readJSON(data)
	if err != nil {
		return nil
	}
	return decoded.Plan
}
