package runner_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

func editsCase(name string) string { return filepath.Join("..", "testdata", "edits", name) }

func wantNotes(t testing.TB, report *result.Report, words ...string) {
	t.Helper()
	notes := strings.Join(report.Scenarios[0].Notes, "\n")
	for _, w := range words {
		if !strings.Contains(notes, w) {
			t.Errorf("the notes lack %q:\n%s", w, notes)
		}
	}
}

// The workspace prod is applied, and dev imports four objects that differ from the configuration.
func TestFixKeepsOtherWorkspacesAsTheyAre(t *testing.T) {
	t.Parallel()
	const main = `
variable "adopt" { default = [] }
variable "size" {}
locals {
  zone = { dev = "old", prod = "north" }
}
resource "faulty_thing" "shared" {
  name = "shared-${terraform.workspace}"
}
resource "faulty_thing" "lookup" {
  name = "lookup-${terraform.workspace}"
  zone = local.zone[terraform.workspace]
}
resource "faulty_thing" "variable" {
  name  = "variable-${terraform.workspace}"
  value = var.size
}
resource "faulty_thing" "only" {
  count = terraform.workspace == "dev" ? 1 : 0
  name  = "only-dev"
}
`
	imports := "-- imports.tf --\n"
	for name, to := range map[string]string{"shared": "shared", "lookup": "lookup", "variable": "variable", "only": "only[0]"} {
		imports += "import {\n  for_each = var.adopt\n  to = faulty_thing." + to + "\n  id = \"thing-" + name + "-dev\"\n}\n"
	}
	root := newFaultyRoot(t, main+imports+`
-- terraform.tfvars --
size = "small"
-- envs/dev.tfvars --
adopt = ["yes"]
`)
	root.Options.Engines, root.Options.NoProbe = []string{"terraform@1.15.5"}, true
	root.Options.VarFiles = []string{filepath.Join(root.Dir, "envs", "dev.tfvars")}
	root.Plain(t, "workspace", "new", "prod")
	root.Plain(t, "apply", "-auto-approve")
	root.Plain(t, "workspace", "new", "dev")
	root.Stock(t, map[string]string{
		"shared-dev": `"zone": "by hand"`, "lookup-dev": `"zone": "south"`, "variable-dev": `"value": "large"`,
		"only-dev": `"zone": "z"`,
	})

	report := root.Fix(t, runner.FixOptions{Overrides: true})
	wantErrors(t, report, 2, "replace import faulty_thing.shared zone")
	wantNotes(t, report, "--fix did not edit faulty_thing.shared.", "would replace faulty_thing.shared in the workspace prod")
	wantClass(t, report, "faulty_thing.shared", result.Fills, "also read by the workspace prod.", "only if their plans get no worse")
	wantLines(t, filepath.Join(root.Dir, "main.tf"), `  zone = { dev = "south", prod = "north" }`, `  zone = local.zone[terraform.workspace]`)
	wantLines(t, filepath.Join(root.Dir, "terraform.tfvars"), `size = "small"`)
	wantFile(t, root.Options.VarFiles[0], "adopt = [\"yes\"]\nsize  = \"large\"\n")
	root.Plain(t, "workspace", "select", "prod")
	root.Plain(t, "plan", "-detailed-exitcode")
}

// Nothing tells where the state of envs/prod.tfvars is, so only an edit that leaves its plan as it is may be written.
func TestFixKeepsOtherVarFilesAsTheyAre(t *testing.T) {
	t.Parallel()
	root := newFaultyRoot(t, `
variable "env" {}
locals {
  zone = { dev = "old", prod = "north" }
}
resource "faulty_thing" "shared" {
  name = "shared"
}
resource "faulty_thing" "lookup" {
  name = "lookup"
  zone = local.zone[var.env]
}
-- envs/dev.tfvars --
env = "dev"
-- envs/prod.tfvars --
env = "prod"
`+importOf("shared", "lookup"))
	root.Options.Engines, root.Options.NoProbe = []string{"terraform@1.15.5"}, true
	root.Options.VarFiles = []string{filepath.Join(root.Dir, "envs", "dev.tfvars")}
	root.Stock(t, map[string]string{"shared": `"zone": "by hand"`, "lookup": `"zone": "south"`})

	report := root.Fix(t, runner.FixOptions{Overrides: true})
	wantErrors(t, report, 2, "replace import faulty_thing.shared zone")
	wantNotes(t, report, "--fix did not edit faulty_thing.shared.", "envs/prod.tfvars, where its live values could not be read")
	wantLines(t, filepath.Join(root.Dir, "main.tf"), `  zone = { dev = "south", prod = "north" }`)
}

func TestFixEditsTheEntryOfALookupByWorkspace(t *testing.T) {
	t.Parallel()
	root := newOwnedRoot(t, editsCase("fix-all-drops-workspace-lookup"), testenv.Sample(t, testenv.Engines)[0], "random", "3.9.0", nil)
	root.Options.NoProbe = true
	wantErrors(t, root.Fix(t, runner.FixOptions{Overrides: true}).Report, 0)
	wantLines(t, filepath.Join(root.Dir, "main.tf"), "  max = { default = 10, prod = 500 }", "  max = local.max[terraform.workspace]")
}

// The provider never reads value from the cloud, as with skip_destroy. It does read delay.
func TestFixLeavesASettingThatLivesInState(t *testing.T) {
	t.Parallel()
	root := newFaultyRoot(t, `
module "guard" {
  source = "./guard"
}
import {
  to = module.guard.faulty_thing.it
  id = "thing-it"
}
-- guard/main.tf --
$REQUIRE
variable "keep" { default = "always" }
variable "delay" { default = "1s" }
resource "faulty_thing" "it" {
  name  = "it"
  fault = "lost-value"
  value = var.keep
  delay = var.delay
}
`)
	root.Options.Engines, root.Options.NoProbe = []string{"terraform@1.15.5"}, true
	root.Stock(t, map[string]string{"it": `"fault": "lost-value", "delay": "2s"`})
	report := root.Fix(t, runner.FixOptions{})
	wantErrors(t, report, 2, "drift import module.guard.faulty_thing.it value")
	wantClass(t, report, "module.guard.faulty_thing.it", result.Overrides, "does not read value from the cloud", `gives up value = "always"`)
	wantLines(t, filepath.Join(root.Dir, "main.tf"), `  delay  = "2s"`)
}

// Fix is check --fix.
func (r *faultyRoot) Fix(t *testing.T, fix runner.FixOptions) *result.Report {
	t.Helper()
	return fixFolder(t, r.Dir, fix, r.Options).Report
}
