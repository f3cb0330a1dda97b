package verify

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

// Applied is a snapshot's state as a scenario's expressions see it.
func Applied(s *plan.Snapshot) (*scenario.Applied, error) {
	var outputs map[string]*tfjson.StateOutput
	if s.Plan.PriorState != nil && s.Plan.PriorState.Values != nil {
		outputs = s.Plan.PriorState.Values.Outputs
	}
	return scenario.NewApplied(slices.Collect(maps.Values(s.Resources)), outputs)
}

// noID stands in for the ID of a resource that has none, so that the provider
// still gets to say whether the type has an importer.
const noID = "unknown"

// Targets says how to import those of the addresses that have no status yet.
// method holds where no import block of the scenario names one.
func Targets(root *plan.Root, t *Tally, baseline *plan.Snapshot, addresses []string, rules *scenario.Scenario, run scenario.Run, method string) ([]Target, error) {
	applied, err := Applied(baseline)
	if err != nil {
		return nil, err
	}
	objects := baseline.State.Index()
	var targets []Target
	for _, addr := range addresses {
		r := baseline.Resources[addr]
		if t.Status(addr) != "" {
			continue
		} else if r == nil {
			t.Block(addr, "it is gone from the state after a refresh")
			continue
		}
		id, err := ImportID(root, r, rules, run, applied)
		if err != nil {
			t.Error(addr, err.Error())
			continue
		}
		target := Target{Address: addr, Method: cmp.Or(id.Method, method, ByID), ID: cmp.Or(id.Value, noID), Known: id.Known}
		target.MethodChosen = id.Method != "" || method != ""
		if target.Method == ByIdentity {
			if target.Identity = objects[address.Key(addr)].Identity(); target.Identity != nil && root.ImportsByIdentity {
				target.Known = true
			} else {
				target.Method = ByID
				root.Note(fmt.Sprintf("%s was imported by ID: it has no resource identity that this engine can import by.", r.Type))
			}
		}
		targets = append(targets, target)
	}
	return targets, nil
}

// ImportID derives the ID by which a root module would import a resource.
func ImportID(
	root *plan.Root, r *tfjson.StateResource, rules *scenario.Scenario, run scenario.Run, applied *scenario.Applied,
) (scenario.ID, error) {
	id, err := rules.ImportID(r, run, applied)
	if id.Value != "" && !id.Given {
		id.Value = inOwnRegion(root, r, id.Value)
	}
	return id, err
}

// inOwnRegion gives the import ID of a resource whose block may set a region in place of its provider's.
func inOwnRegion(root *plan.Root, r *tfjson.StateResource, id string) string {
	block, schema := root.Config.Resource(r.Address), root.Schema(r.ProviderName, r.Mode, r.Type)
	if block == nil || schema == nil || !block.Sets("region") ||
		!providers.For(r.ProviderName).OverridesRegion(root.Release(r.Address), schema) {
		return id
	}
	region, _ := r.AttributeValues["region"].(string)
	return providers.InRegion(id, region)
}

// RootBlockHelp gives the import block of a root module that sets a target's ID.
func RootBlockHelp(t Target) string {
	block, _ := ImportBlocks([]Target{{Address: t.Address, ID: "THE ID"}}) // Only an identity can be wrong.
	return lookUpID + "and add to the root module, where it changes nothing while the resource is in state:\n\n" + strings.TrimSpace(string(block))
}

const lookUpID = "Look up the ID's form under \"Import\" on the resource's page in the provider's documentation, "

// ScenarioBlockHelp gives the import block of scenario.hcl that sets a target's ID.
func ScenarioBlockHelp(t Target) string {
	file := hclwrite.NewEmptyFile()
	file.Body().AppendNewBlock("import", []string{address.Config(t.Address)})
	header := file.Bytes()[:len(file.Bytes())-len("}\n")]
	return lookUpID + "and add to scenario.hcl:\n\n" +
		string(header) + "  id = \"${self.FIRST_ATTRIBUTE}/${self.SECOND_ATTRIBUTE}\"\n}"
}
