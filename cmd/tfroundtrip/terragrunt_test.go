//go:build linux

package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

const portImport = `terraform {
  required_providers {
    random = { source = "hashicorp/random", version = "3.9.0" }
  }
}
import {
  to = random_integer.port
  id = "8080,8000,9000"
}
`

const includeRoot = `include "root" { path = find_in_parent_folders("root.hcl") }` + "\n"

const units = `-- live/root.hcl --
remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "${get_terragrunt_dir()}/terraform.tfstate" }
}
-- modules/port/main.tf --
` + portImport + `variable "max" { type = number }
resource "random_integer" "port" {
  min = 8000
  max = var.max
}
-- live/inputs/terragrunt.hcl --
` + includeRoot + `terraform { source = "../../modules//port" }
inputs = { max = 9500 }
-- live/own-files/terragrunt.hcl --
` + includeRoot + `-- live/own-files/main.tf --
` + portImport + `resource "random_integer" "port" {
  min = 8000
  max = 9100
}
`

// unitStage has Terragrunt on PATH, since the command has no network to fetch it.
func unitStage(t *testing.T, archive string) *stage {
	t.Helper()
	prefix, err := testenv.Cache(t).Packages(t.Context(), []string{"terragrunt"})
	if err != nil {
		t.Fatal(err)
	}
	return newStage(t, archive, "PATH="+filepath.Join(prefix, "bin")+":"+os.Getenv("PATH"))
}

func TestAdviceOnATerragruntUnit(t *testing.T) {
	onSampleOf(t, recentEngines, func(t *testing.T, engine string) {
		s := unitStage(t, units)
		unit := s.start("check", "live/inputs", "--engine", engine, "--fix=all").ends(2).Scenarios[0]
		f := unit.Findings[0]
		if f.Location.File != "live/inputs/terragrunt.hcl" || f.Location.Line != 3 || len(f.Advice.Edits) > 0 ||
			!strings.Contains(f.Advice.Summary, "max to 9000 in the inputs of live/inputs/terragrunt.hcl") || strings.Contains(strings.Join(unit.Notes, ""), "-no-color") {
			t.Errorf("want the unit's inputs named, no edit, and no note on our own flag: %+v\n%+v\n%v", f, f.Advice, unit.Notes)
		}

		// A new default would change every unit that uses the module.
		s.write(`-- modules/port/default_override.tf --
variable "max" { default = 9500 }
-- live/default/terragrunt.hcl --
terraform { source = "../../modules//port" }`)
		s.says(s.start("check", "live/default", "--engine", engine, "--no-probe").ends(2),
			"max to 9000 in the inputs of live/default/terragrunt.hcl")

		s.start("check", "live/own-files", "--engine", engine, "--no-probe", "--fix=all").ends(0)
		if text := s.files("live/own-files")["main.tf"]; !strings.Contains(text, "max = 9000") {
			t.Errorf("the unit's own file was not fixed:\n%s", text)
		}
		s.waitForNoProcess()
	})
}

func TestATerragruntUnitLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	const credential = "not-a-real-credential-4711"
	s := unitStage(t, units+`-- live/hooked/terragrunt.hcl --
terraform {
  source = "../../modules//port"
  after_hook "search" {
    commands = ["plan"]
    execute  = ["sh", "-c", "grep -rls \"$SOME_TOKEN\" $DIR >$DIR/found; true"]
  }
}
inputs = { max = 9000 }
-- live/hooked/extra.tf --
import {
  to = random_integer.extra
  id = "5,1,10"
}
`)
	s.env = append(s.env, "SOME_TOKEN="+credential, "TFROUNDTRIP_STATE_DIR="+filepath.Join(s.dir, "home", "state"))
	listing := func() []string {
		paths, err := filepath.Glob(filepath.Join(s.dir, "*"))
		s.must(err)
		return slices.DeleteFunc(paths, func(path string) bool {
			return slices.Contains([]string{"home", "found"}, filepath.Base(path))
		})
	}
	before := listing()
	report := s.start("generate", "live/hooked", "--out", "live/hooked/imported.tf", "--engine", "terraform@1.15.5").ends(0)
	if notes := strings.Join(report.Scenarios[0].Notes, "\n"); strings.Contains(notes, "reads it only once") {
		t.Errorf("Terragrunt reads the file where it is, but the report says:\n%s", notes)
	}
	if after := listing(); !slices.Equal(before, after) {
		t.Errorf("the working folder held %v, and now holds %v", before, after)
	}
	// The hook runs while Terragrunt's work folder still exists.
	if found, err := os.ReadFile(filepath.Join(s.dir, "found")); err != nil || len(found) > 0 {
		t.Errorf("the credential was on disk: %s (%v)", found, err)
	}
	s.waitForNoProcess()
}

func TestDependenciesOfATerragruntUnit(t *testing.T) {
	t.Parallel()
	dependent := func(on string) string {
		return `-- live/on-` + on + `/terragrunt.hcl --
dependency "network" {
  config_path  = "../` + on + `"
  mock_outputs = { name = "mock-name" }
}
inputs = { name = dependency.network.outputs.name }
-- live/on-` + on + `/main.tf --
variable "name" { type = string }
import {
  to = terraform_data.app
  id = var.name
}
resource "terraform_data" "app" {}
`
	}
	s := unitStage(t, units+dependent("empty")+dependent("applied")+dependent("gcs")+`-- live/empty/terragrunt.hcl --
`+includeRoot+`-- live/applied/terragrunt.hcl --
`+includeRoot+`-- live/applied/terraform.tfstate --
{"version": 4, "serial": 1, "lineage": "x", "outputs": {"name": {"value": "mock-name", "type": "string"}}}
-- live/gcs/terragrunt.hcl --
remote_state {
  backend  = "gcs"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { bucket = "states" }
}
`)
	report := s.start("check", "live/on-applied", "live/on-empty", "live/on-gcs", "--engine", "terraform@1.15.5", "--no-probe").ends(1)
	s.hasRoots(report, "on-applied passed", "on-empty errored", "on-gcs errored")
	s.says(report, "mock outputs (dependency.network.outputs.name)", "would initialise the gcs backend of live/gcs")
	s.waitForNoProcess()
}
