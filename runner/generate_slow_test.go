//go:build slow

package runner_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

// On moto a bucket can only be read with no account ID, hence the alias.
const corpusProviders = `
provider "aws" {
  region                  = "us-west-2"
  skip_metadata_api_check = true
  max_retries             = 1
}

provider "aws" {
  alias                       = "s3"
  region                      = "us-west-2"
  skip_metadata_api_check     = true
  s3_use_path_style           = true
  skip_credentials_validation = true
  skip_requesting_account_id  = true
}
`

// corpusScenarios add everyday types to the fixture of the import ID table.
var corpusScenarios = []string{
	"athena-workgroup", "dynamodb-table", "ecr-repository", "efs-file-system", "glue-table", "key-pair", "kms-key",
	"lb-target-group", "route53-health-check", "s3-bucket", "schedule", "secret", "sfn-activity", "sns-subscription", "ssm-parameters",
}

// corpusObject is an object in moto, with the import block for it.
type corpusObject struct {
	state *tfjson.StateResource
	block string
}

// createCorpus applies each fixture as a module, and gives the objects by the
// addresses that they are to have in a root module.
func createCorpus(t *testing.T, env []string) map[string]corpusObject {
	t.Helper()
	maker := newOwnedRoot(t, t.TempDir(), recentEngine, "aws", "6.46.0", env)
	folders := map[string]string{"ids": "../internal/tf/providers/testdata/aws"}
	for _, name := range corpusScenarios {
		folders[name] = "../scenarios/aws/" + name
	}
	calls := corpusProviders
	for name, folder := range folders {
		must(t, os.CopyFS(filepath.Join(maker.Dir, name), os.DirFS(folder)))
		must(t, os.RemoveAll(filepath.Join(maker.Dir, name, "provider.tf")))
		must(t, os.RemoveAll(filepath.Join(maker.Dir, name, "providers.tf")))
		calls += fmt.Sprintf("module %q {\n  source = \"./%[1]s\"\n  providers = { aws = %s }\n}\n", name, corpusProvider(name))
	}
	writeFiles(t, maker.Dir, calls)
	maker.Plain(t, "get")
	maker.Plain(t, "apply", "-auto-approve", "-parallelism=30")

	var state tfjson.State
	state.UseJSONNumber(true)
	must(t, json.Unmarshal([]byte(maker.Plain(t, "show", "-json")), &state))
	objects := map[string]corpusObject{}
	for _, module := range state.Values.RootModule.ChildModules {
		for _, r := range module.Resources {
			if r.Mode != tfjson.ManagedResourceMode {
				continue
			}
			id, err := new(scenario.Scenario).ImportID(r, scenario.Run{}, nil)
			must(t, err)
			name := strings.TrimPrefix(module.Address, "module.")
			addr := r.Type + "." + regexp.MustCompile(`\W+`).ReplaceAllString(strings.TrimSuffix(fmt.Sprint(name, "_", r.Name, "_", r.Index), "_<nil>"), "_")
			provider := ""
			if corpusProvider(name) != "aws" {
				provider = "  provider = " + corpusProvider(name) + "\n"
			}
			objects[addr] = corpusObject{r, fmt.Sprintf("import {\n%s  to = %s\n  id = %q\n}\n", provider, addr, strings.ReplaceAll(id.Value, "${", "$${"))}
		}
	}
	return objects
}

func corpusProvider(fixture string) string {
	if fixture == "s3-bucket" {
		return "aws.s3"
	}
	return "aws"
}

func writeCorpusImports(t *testing.T, root *ownedRoot, objects map[string]corpusObject) {
	t.Helper()
	text := corpusProviders
	for _, addr := range slices.Sorted(maps.Keys(objects)) {
		text += objects[addr].block
	}
	writeFiles(t, root.Dir, text)
}

// plainlyEmpty lists the objects that the engine alone imports with no change.
// One refused block leaves no verdict for any, so those are taken out.
func plainlyEmpty(t *testing.T, root *ownedRoot, objects map[string]corpusObject) map[string]bool {
	t.Helper()
	objects, path := maps.Clone(objects), filepath.Join(root.Dir, "out.tf")
	for {
		writeCorpusImports(t, root, objects)
		out, err := engineCommand(t, recentEngine, root.Dir, root.env, "plan", "-json").Output()
		text, readErr := os.ReadFile(path)
		must(t, readErr)
		file, _ := hclsyntax.ParseConfig(text, path, hcl.InitialPos)
		empty, before := map[string]bool{}, len(objects)
		for line := range bytes.Lines(out) {
			var message struct {
				Type       string
				Diagnostic tfjson.Diagnostic
				Change     struct {
					Action   string
					Resource struct{ Addr string }
				}
			}
			_ = json.Unmarshal(line, &message) // Other lines say nothing of a resource.
			if message.Type == "planned_change" && message.Change.Action == "import" {
				empty[message.Change.Resource.Addr] = true
			}
			d := message.Diagnostic
			if d.Severity != tfjson.DiagnosticSeverityError || d.Range == nil || d.Range.Filename != "out.tf" {
				continue
			}
			for _, block := range file.Body.(*hclsyntax.Body).Blocks {
				if r := block.Range(); r.Start.Line <= d.Range.Start.Line && d.Range.Start.Line <= r.End.Line {
					delete(objects, strings.Join(block.Labels, "."))
					copy(text[r.Start.Byte:r.End.Byte], bytes.Repeat([]byte(" "), r.End.Byte-r.Start.Byte))
				}
			}
		}
		if err == nil {
			return empty
		} else if len(objects) == before {
			t.Fatalf("the plan failed: %v\n%s", err, out)
		}
		must(t, os.WriteFile(path, text, 0o600))
	}
}

// countTypes counts the types all of whose objects plan empty.
func countTypes(t *testing.T, who string, objects map[string]corpusObject, empty map[string]bool) (clean, all int) {
	t.Helper()
	types, failing := map[string]bool{}, map[string]bool{}
	for addr, object := range objects {
		types[object.state.Type] = true
		if !empty[addr] {
			failing[object.state.Type] = true
		}
	}
	clean, all = len(types)-len(failing), len(types)
	t.Logf("%s: %d of %d types and %d of %d objects plan empty; not %v", who, clean, all, len(empty), len(objects), slices.Sorted(maps.Keys(failing)))
	return clean, all
}

func TestGenerateOnAWS(t *testing.T) {
	env := testenv.Moto(t).Env
	objects := createCorpus(t, env)

	theirs := newOwnedRoot(t, t.TempDir(), recentEngine, "aws", "6.46.0", env)
	writeCorpusImports(t, theirs, objects)
	// It exits 1 when the provider refuses what it wrote.
	_ = engineCommand(t, recentEngine, theirs.Dir, theirs.env, "plan", "-generate-config-out=out.tf").Run()
	countTypes(t, "-generate-config-out", objects, plainlyEmpty(t, theirs, objects))

	ours := newOwnedRoot(t, t.TempDir(), recentEngine, "aws", "6.46.0", env)
	writeCorpusImports(t, ours, objects)
	report, err := runner.Generate(t.Context(), runner.GenerateOptions{Dir: ours.Dir, Out: filepath.Join(ours.Dir, "out.tf")}, ours.Options)
	must(t, err)
	text, err := os.ReadFile(filepath.Join(ours.Dir, "out.tf"))
	if err != nil {
		t.Fatalf("%v\n%s", err, asJSON(t, report))
	}
	t.Logf("%d engine commands in %d ms wrote:\n%s\n%q", commandCount(report, ""), report.DurationMS, text, report.Scenarios[0].Notes)
	ours.Plain(t, "fmt", "-check", "out.tf")
	if bytes.Contains(text, []byte("tags_all")) || !regexp.MustCompile(`vpc_id += aws_vpc\.`).Match(text) || !bytes.Contains(text, []byte("jsonencode(")) {
		t.Error("the file has mirrors, or lacks references or jsonencode")
	}

	// The owner knows the values that the file leaves to variables.
	values := map[string]any{}
	for _, m := range regexp.MustCompile(`variable "(\w+)" \{\n +description = "The value of (\w+\.\w+)\.(\w+)`).FindAllStringSubmatch(string(text), -1) {
		applied := objects[m[2]].state.AttributeValues
		// A parameter that was made with insecure_value imports with that as its value.
		if values[m[1]] = applied[m[3]]; values[m[1]] == nil || values[m[1]] == "" {
			values[m[1]] = applied["insecure_"+m[3]]
		}
	}
	data, err := json.Marshal(values)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(ours.Dir, "terraform.tfvars.json"), data, 0o600))

	empty := plainlyEmpty(t, ours, objects)
	if clean, all := countTypes(t, "generate", objects, empty); all < 30 || clean*10 < all*9 {
		t.Errorf("%d of %d types plan empty", clean, all)
	}
	for _, r := range report.Scenarios[0].Resources {
		noted := slices.ContainsFunc(report.Scenarios[0].Notes, func(note string) bool {
			return strings.Contains(note, "no value changes for") && strings.Contains(note, " "+r.Address+",")
		})
		if (r.Status == "passed" && !noted) != empty[r.Address] {
			t.Errorf("%s is %s %s, but plans empty with the engine alone: %v", r.Address, r.Status, r.Reason, empty[r.Address])
		}
	}
}
