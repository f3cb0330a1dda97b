package runner_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/planfile"
)

func TestAnEmptyPlanIsReadAsTheEngineShowsIt(t *testing.T) {
	t.Parallel()
	onEngines(t, func(t *testing.T, engine string) {
		root := applied(t, engine, fmt.Sprintf(`
resource "faulty_thing" "counted" {
  count   = 2
  name    = "c${count.index}"
  items   = ["a", "<b>"]
  size_gb = 3
  action { type = "forward" }
}
data "faulty_thing" "read" { name = faulty_thing.counted[0].name }
module "m" { source = "./m" }
output "o" { value = { n = 1.5, id = data.faulty_thing.read.id } }
-- m/main.tf --
terraform {
  required_providers {
    faulty = { source = %q }
  }
}
resource "faulty_thing" "keyed" {
  for_each = toset(["x.y"])
  name     = "keyed"
}`, testenv.FaultySource))
		var schemas tfjson.ProviderSchemas
		must(t, json.Unmarshal([]byte(root.Plain(t, "providers", "schema", "-json")), &schemas))
		schemaOf := func(provider string, mode tfjson.ResourceMode, typeName string) *tfjson.SchemaBlock {
			if mode == tfjson.DataResourceMode {
				return schemas.Schemas[provider].DataSourceSchemas[typeName].Block
			}
			return schemas.Schemas[provider].ResourceSchemas[typeName].Block
		}
		file := filepath.Join(t.TempDir(), "plan")
		read := func() *tfjson.Plan {
			root.Plain(t, "plan", "-out", file)
			return planfile.Empty(file, schemaOf)
		}
		got := read()
		if got == nil {
			t.Fatal("the empty plan was left to the engine")
		}
		must(t, os.WriteFile(file+".json", []byte(root.Plain(t, "show", "-json", file)), 0o600))
		want, err := planfile.Read(file + ".json")
		must(t, err)
		parts := func(p *tfjson.Plan) *plan.Snapshot {
			snapshot := plan.NewSnapshot(p, schemaOf)
			snapshot.Plan = &tfjson.Plan{
				TerraformVersion: p.TerraformVersion, OutputChanges: p.OutputChanges,
				PriorState: &tfjson.State{Values: &tfjson.StateValues{Outputs: p.PriorState.Values.Outputs}},
			}
			return snapshot
		}
		options := cmp.Options{
			cmpopts.IgnoreUnexported(plan.Snapshot{}, tfjson.Plan{}, tfjson.State{}), cmp.Comparer(cty.Type.Equals),
			// No value is sensitive or unknown, which the engine says at length.
			cmpopts.IgnoreFields(tfjson.Change{}, "BeforeSensitive", "AfterSensitive", "AfterUnknown"),
			cmpopts.IgnoreFields(tfjson.StateResource{}, "SensitiveValues"),
		}
		if difference := cmp.Diff(parts(want.Plan), parts(got), options); difference != "" || len(got.ResourceChanges) != 3 {
			t.Errorf("%d changes; -engine +ours:\n%s", len(got.ResourceChanges), difference)
		}

		for _, test := range []struct {
			text  string
			apply bool
		}{
			{`output "more" { value = 1 }`, false},
			{thing("more", ""), false},
			{"resource \"faulty_thing\" \"more\" {\nname = \"more\"\nsecret = \"by the schema\"\n}", true},
			{"resource \"faulty_thing\" \"more\" {\nname = \"more\"\nvalue = sensitive(\"by a mark\")\n}", true},
			{"output \"more\" {\nvalue = \"of an output\"\nsensitive = true\n}", true},
			{`resource "terraform_data" "more" { input = 1 }`, true},
		} {
			must(t, os.WriteFile(filepath.Join(root.Dir, "more.tf"), []byte(test.text), 0o600))
			if test.apply {
				root.Plain(t, "apply", "-auto-approve")
				must(t, json.Unmarshal([]byte(root.Plain(t, "providers", "schema", "-json")), &schemas))
			}
			if read() != nil {
				t.Errorf("the engine was not asked for a plan with:\n%s", test.text)
			}
		}
	})
}
