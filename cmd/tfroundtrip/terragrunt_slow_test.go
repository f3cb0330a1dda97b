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
