package planfile

import (
	"archive/zip"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	tfjson "github.com/hashicorp/terraform-json"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const (
	applied = `
resource "terraform_data" "same" { input = { n = 1.5, list = ["a", 2] } }
resource "terraform_data" "old_name" { input = "moves" }
resource "terraform_data" "updated" { input = { "a.b" = 1 } }
resource "terraform_data" "replaced" { triggers_replace = 1 }
resource "terraform_data" "deleted" {
  for_each   = toset(["x.y"])
  depends_on = [terraform_data.same]
}
resource "terraform_data" "forgotten" {}
`
	planned = `
resource "terraform_data" "same" { input = { n = 1.5, list = ["a", 2] } }
resource "terraform_data" "new_name" { input = "moves" }
moved {
  from = terraform_data.old_name
  to   = terraform_data.new_name
}
resource "terraform_data" "updated" { input = { "a.b" = 2 } }
resource "terraform_data" "replaced" { triggers_replace = 2 }
removed {
  from = terraform_data.forgotten
  lifecycle { destroy = false }
}
module "m" {
  source   = "./m"
  for_each = toset(["k"])
}
import {
  to = module.m["k"].terraform_data.inner[0]
  id = "some-id"
}
`
)

func TestSavedPlanAgreesWithItsJSON(t *testing.T) {
	for _, spec := range []string{"terraform@1.15.5", "tofu@1.11.5"} {
		t.Run(spec, func(t *testing.T) {
			t.Parallel()
			engine, dir := testenv.Engine(t, spec), t.TempDir()
			write := func(name, text string) { must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)) }
			run := func(args string) string {
				cmd := exec.Command(engine.Path, strings.Fields(args)...)
				cmd.Dir, cmd.Env, cmd.Stderr = dir, []string{"HOME=" + dir, "CHECKPOINT_DISABLE=1"}, t.Output()
				out, err := cmd.Output()
				must(t, err)
				return string(out)
			}
			write("main.tf", applied)
			run("apply -auto-approve")
			must(t, os.Mkdir(filepath.Join(dir, "m"), 0o700))
			write("m/main.tf", `resource "terraform_data" "inner" { count = 2 }`)
			write("main.tf", planned)
			run("get")
			run("plan -out plan.bin")
			write("plan.json", run("show -json plan.bin"))

			changes := func(name string) map[string]*tfjson.ResourceChange {
				plan, err := Read(filepath.Join(dir, name))
				must(t, err)
				byAddress := map[string]*tfjson.ResourceChange{}
				if !slices.ContainsFunc(plan.PriorState.Values.RootModule.Resources, func(r *tfjson.StateResource) bool {
					return r.Address == `terraform_data.deleted["x.y"]` && slices.Equal(r.DependsOn, []string{"terraform_data.same"})
				}) {
					t.Errorf("the prior state of %s lacks a dependency", name)
				}
				for _, rc := range plan.ResourceChanges {
					byAddress[rc.Address] = rc
				}
				return byAddress
			}
			want := changes("plan.json")
			// The JSON leaves out unknown values, where a saved plan has null.
			ignored := cmp.Options{
				cmpopts.IgnoreMapEntries(func(_ string, value any) bool { return value == nil }),
				cmpopts.IgnoreFields(tfjson.ResourceChange{}, "Index"),
				cmpopts.IgnoreFields(tfjson.Change{}, "AfterUnknown", "BeforeSensitive", "AfterSensitive"),
			}
			if spec == "tofu@1.11.5" {
				// Only OpenTofu has a reason for forgetting, and nothing reads it.
				want["terraform_data.forgotten"].ActionReason = changes("plan.bin")["terraform_data.forgotten"].ActionReason
			}
			if difference := cmp.Diff(want, changes("plan.bin"), ignored); difference != "" || len(want) != 8 {
				t.Errorf("%d changes; -JSON +saved:\n%s", len(want), difference)
			}
		})
	}
}

// savedPlan makes a saved plan with one entry for each address, with the given action.
func savedPlan(t *testing.T, action uint64, value []byte, addresses ...string) []byte {
	part := func(field protowire.Number, data []byte) []byte {
		return protowire.AppendBytes(protowire.AppendTag(nil, field, protowire.BytesType), data)
	}
	number := func(field protowire.Number, n uint64) []byte {
		return protowire.AppendVarint(protowire.AppendTag(nil, field, protowire.VarintType), n)
	}
	plan := number(planVersion, formatVersion)
	for _, address := range addresses {
		change := append(number(changeAction, action), part(changeValues, part(dynamicMsgpack, value))...)
		plan = append(plan, part(planChanges, append(part(entryAddress, []byte(address)), part(entryChange, change)...))...)
	}
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	must(t, archive.AddFS(fstest.MapFS{"tfplan": {Data: plan}, "tfstate": {Data: []byte("{}")}}))
	must(t, archive.Close())
	return file.Bytes()
}

// readPiped reads a plan from standard input.
func readPiped(t *testing.T, data []byte) (*Plan, error) {
	path := filepath.Join(t.TempDir(), "plan")
	must(t, os.WriteFile(path, data, 0o600))
	file, err := os.Open(path)
	must(t, err)
	defer file.Close()
	defer func(stdin *os.File) { os.Stdin = stdin }(os.Stdin)
	os.Stdin = file
	return Read(Stdin)
}

func TestActions(t *testing.T) {
	for number, want := range map[uint64]tfjson.Actions{8: {"forget"}, 9: {"create", "forget"}, 10: {"forget", "create"}, 42: {"action-42"}} {
		plan, err := readPiped(t, savedPlan(t, number, nil, "module.m.ephemeral.x_y.left_out", "x_y.z"))
		must(t, err)
		if len(plan.ResourceChanges) != 1 || !cmp.Equal(plan.ResourceChanges[0].Change.Actions, want) {
			t.Errorf("action %d: got %d changes, the first with %v", number, len(plan.ResourceChanges), plan.ResourceChanges[0].Change.Actions)
		}
	}
}

func TestDamagedPlans(t *testing.T) {
	for want, data := range map[string][]byte{
		"standard input: it is empty": nil,
		"neither a saved plan":        []byte("Plan: 1 to import"),
		"is damaged":                  savedPlan(t, 0, nil, "x_y.z")[:40],
		"not the address":             savedPlan(t, 0, nil, ""),
		"EOF":                         savedPlan(t, 0, []byte{0xdd, 0x7f, 0xff, 0xff, 0xff}, "x_y.z"),
		"nested more than":            savedPlan(t, 0, bytes.Repeat([]byte{0x91}, 5000), "x_y.z"),
	} {
		if _, err := readPiped(t, data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
