//go:build linux && slow

package main

import "testing"

func TestRecursiveCheckOfTerragruntUnits(t *testing.T) {
	onSampleOf(t, recentEngines, func(t *testing.T, engine string) {
		s := unitStage(t, units+`-- live/dependent/terragrunt.hcl --
`+includeRoot+`terraform { source = "../../modules//port" }
dependency "other" {
  config_path  = "../inputs"
  mock_outputs = { max = 9000 }
}
inputs = { max = dependency.other.outputs.max }
-- live/broken/terragrunt.hcl --
inputs = { max = nothing.here }
-- live/new/terragrunt.hcl --
`+includeRoot+`terraform {
  source = "../../modules//new"
  before_hook "b" {
    commands = ["plan"]
    execute  = ["touch", "$DIR/hooks/before"]
  }
  after_hook "a" {
    commands = ["plan"]
    execute  = ["touch", "$DIR/hooks/after"]
  }
}
-- hooks/.keep --
-- live/stack/terragrunt.stack.hcl --
-- modules/new/main.tf --
`+importing("db")+`-- live/old/terragrunt.hcl --
`+includeRoot+`-- live/old/main.tf --
-- live/old/terraform.tfstate --
`+holding("db"))
		report := s.start("check", "--recursive", "--engine", engine, "--no-probe", "--no-advice").ends(1)
		s.hasRoots(report, "live/broken errored", "live/dependent errored", "live/inputs failed replace/error",
			"live/new failed duplicate/error", "live/old skipped", "live/own-files failed replace/error", "live/stack errored")
		s.says(report, `"file":"live/new/terragrunt.hcl"`, "terragrunt stack generate")
		if ran := s.files("hooks"); len(ran) != 3 {
			t.Errorf("want both hooks run: %v", ran)
		}
		s.waitForNoProcess()
	})
}

func TestAgainstOnTerragruntUnits(t *testing.T) {
	t.Parallel()
	unit := func(size string) string {
		return "-- repo/live/app/terragrunt.hcl --\n" + includeRoot + `terraform { source = "${get_repo_root()}/modules//app" }
dependency "network" { config_path = "../network" }
inputs = { name = dependency.network.outputs.name, size = ` + size + " }\n"
	}
	s := unitStage(t, unit("1")+`-- repo/.gitignore --
*.tfstate
.terragrunt-cache
.terraform*
-- repo/live/root.hcl --
remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "${get_terragrunt_dir()}/terraform.tfstate" }
}
-- repo/modules/app/main.tf --
variable "name" {}
variable "size" {}
resource "terraform_data" "named" { input = var.name }
resource "terraform_data" "sized" { input = var.size }
-- repo/live/network/terragrunt.hcl --
`+includeRoot+`-- repo/live/network/terraform.tfstate --
{"version": 4, "serial": 1, "lineage": "x", "outputs": {"name": {"value": "net", "type": "string"}}}
`)
	s.commit("repo")
	check := []string{"check", "repo/live/app", "--against", "main", "--engine", "terraform@1.15.5"}
	s.hasRoots(s.start(check...).ends(0), "app passed drift/error/unchanged drift/error/unchanged")
	s.write(unit("2"))
	s.hasRoots(s.start(check...).ends(2), "app failed drift/error/unchanged drift/error/new")
	s.waitForNoProcess()
}
