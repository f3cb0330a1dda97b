package diff_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/diff"
)

func load(t *testing.T, name string, into any) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err == nil {
		err = json.Unmarshal(text, into)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestPlansOfRealEngines(t *testing.T) {
	want := map[string]string{
		"random_password.it": `bcrypt_hash: ? -> ? sensitive unknown; id: "none" -> ? unknown; ` +
			`keepers["other"]: "b0" -> "b1" replace; length: 12 -> 13 replace; result: ? -> ? sensitive unknown`,
		"terraform_data.it": `input["big"]: 9007199254740992 -> 9007199254740993; input["empty"]: "" -> null emptiness; ` +
			`input["hidden"]: ? -> ? sensitive; input["json"]: "{\"a\":1,\"b\":2}" -> "{ \"b\": 2, \"a\": 1 }" form; ` +
			`input["later"]: ? -> ? sensitive unknown; input["set"]: ["a","b0"] -> ["a","b1"]; output: ? -> ? sensitive unknown`,
		"terraform_data.marked": ``,
		"output.plain":          `["step"]: 0 -> 1`,
		"output.secret":         `: ? -> ? sensitive`,
	}
	var schemas map[string]*tfjson.SchemaBlock
	load(t, "schemas.json", &schemas)
	for _, engine := range []string{"terraform-1.5.7", "terraform-1.15.5", "tofu-1.11.5"} {
		t.Run(engine, func(t *testing.T) {
			var plan tfjson.Plan
			plan.UseJSONNumber(true)
			load(t, engine+".json", &plan)
			got := map[string]string{}
			for _, rc := range plan.ResourceChanges {
				got[rc.Address] = describe(diff.Resource(rc, schemas[rc.Type]))
				if bare := describe(diff.Resource(rc, nil)); bare != got[rc.Address] {
					t.Errorf("%s without a schema: %s", rc.Address, bare)
				}
			}
			for name, change := range plan.OutputChanges {
				got["output."+name] = describe(diff.Output(change))
			}
			for address := range want {
				if got[address] != want[address] {
					t.Errorf("%s:\ngot  %s\nwant %s", address, got[address], want[address])
				}
			}
		})
	}
}
