package providers_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/hashicorp/terraform-exec/tfexec"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestEveryRowHasAFixture(t *testing.T) {
	var fixtures strings.Builder
	for _, file := range must(filepath.Glob("testdata/*/*.tf")) {
		fixtures.Write(must(os.ReadFile(file)))
	}
	for _, resourceType := range providers.Types() {
		if !strings.Contains(fixtures.String(), `resource "`+resourceType+`"`) {
			t.Errorf("%s has no instance in testdata", resourceType)
		}
	}
}

func TestRandomAndTimeRows(t *testing.T) {
	testRows(t, "testdata/offline", map[string]string{"random": "3.9.0", "time": "0.13.1"}, nil)
}

// testRows applies a fixture, and imports into an empty state all that has a row.
func testRows(t *testing.T, fixture string, versions map[string]string, env []string) {
	tf := initialize(t, fixture, versions, env)
	if err := tf.Apply(t.Context(), tfexec.Parallelism(30)); err != nil {
		t.Fatal(err)
	}
	state := must(tf.Show(t.Context(), tfexec.JSONNumber(true)))
	if err := os.Remove(filepath.Join(tf.WorkingDir(), "terraform.tfstate")); err != nil {
		t.Fatal(err)
	}

	ids := map[string]string{}
	imports := hclwrite.NewEmptyFile()
	for _, r := range state.Values.RootModule.Resources {
		if providers.ImportID(r.Type) == nil {
			continue
		}
		ids[r.Address] = rowID(t, r)
		block := imports.Body().AppendNewBlock("import", nil).Body()
		block.SetAttributeRaw("to", hclwrite.Tokens{{Type: hclsyntax.TokenIdent, Bytes: []byte(r.Address)}})
		block.SetAttributeValue("id", cty.StringVal(ids[r.Address]))
	}
	if err := os.WriteFile(filepath.Join(tf.WorkingDir(), "imports.tf"), imports.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := tf.Plan(t.Context(), tfexec.Out("plan")); err != nil {
		t.Fatal(err)
	}

	// The imported state giving the same ID shows that it is the same object.
	for _, change := range must(tf.ShowPlanFile(t.Context(), "plan", tfexec.JSONNumber(true))).ResourceChanges {
		if want, ok := ids[change.Address]; ok && change.Change.Importing != nil {
			delete(ids, change.Address)
			imported := &tfjson.StateResource{Address: change.Address, Type: change.Type, AttributeValues: change.Change.Before.(map[string]any)}
			if got := rowID(t, imported); got != want {
				t.Errorf("%s: importing %q gave %q", change.Address, want, got)
			}
		}
	}
	if len(ids) > 0 {
		t.Errorf("not imported: %v", ids)
	}
}

func rowID(t *testing.T, r *tfjson.StateResource) string {
	id, err := new(scenario.Scenario).ImportID(r, scenario.Run{}, nil)
	if err != nil || !id.Known {
		t.Errorf("%s: the row does not fit the state (%v): %v", r.Address, err, r.AttributeValues)
	}
	return id.Value
}

func initialize(t *testing.T, fixture string, versions map[string]string, env []string) *tfexec.Terraform {
	engine := testenv.Engine(t, "terraform@1.15.5")
	dir, mirror := t.TempDir(), t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(fixture)); err != nil {
		t.Fatal(err)
	}
	for name, version := range versions {
		provider := testenv.Provider(t, engine, "hashicorp/"+name, version)
		release := filepath.Join(mirror, provider.Source.String(), version)
		if err := os.MkdirAll(release, 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.Symlink(provider.Dir, filepath.Join(release, runtime.GOOS+"_"+runtime.GOARCH)); err != nil {
			t.Fatal(err)
		}
	}
	tf := must(tfexec.NewTerraform(dir, engine.Path))
	variables := map[string]string{"CHECKPOINT_DISABLE": "1"}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		variables[name] = value
	}
	if err := tf.SetEnv(variables); err != nil {
		t.Fatal(err)
	}
	if err := tf.Init(t.Context(), tfexec.PluginDir(mirror)); err != nil {
		t.Fatal(err)
	}
	return tf
}
