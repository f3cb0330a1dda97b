//go:build linux

package main

import (
	"os"
	"path/filepath"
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
		if f.Location.File != "live/inputs/terragrunt.hcl" || f.Location.Line != 3 || len(f.Advice.Edits.Items()) > 0 ||
			!strings.Contains(f.Advice.Summary, "max to 9000 in the inputs of live/inputs/terragrunt.hcl") || strings.Contains(strings.Join(unit.Notes, ""), "-no-color") {
			t.Errorf("want the unit's inputs named, no edit, and no note on our own flag: %+v\n%+v\n%v", f, f.Advice, unit.Notes)
		}

		s.start("check", "live/own-files", "--engine", engine, "--no-probe", "--fix=all").ends(0)
		if text := s.files("live/own-files")["main.tf"]; !strings.Contains(text, "max = 9000") {
			t.Errorf("the unit's own file was not fixed:\n%s", text)
		}
		s.waitForNoProcess()
	})
}
