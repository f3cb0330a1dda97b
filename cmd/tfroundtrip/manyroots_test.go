//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// importing is a root's configuration that imports an object cleanly.
func importing(id string) string {
	return fmt.Sprintf("resource \"terraform_data\" \"new\" {}\nimport {\n  to = terraform_data.new\n  id = %q\n}\n", id)
}

// holding is a state with an object at terraform_data.old.
func holding(id string) string {
	return fmt.Sprintf(`{"version": 4, "serial": 1, "lineage": "x", "resources": [{"mode": "managed", "type": "terraform_data", "name": "old",
  "provider": "provider[\"terraform.io/builtin/terraform\"]",
  "instances": [{"schema_version": 0, "attributes": {"id": %q, "input": null, "output": null, "triggers_replace": null}}]}]}
`, id)
}

// hasRoots requires these roots, each as "NAME STATUS" and then its findings as "KIND/SEVERITY".
func (s *stage) hasRoots(report *result.Report, want ...string) {
	s.t.Helper()
	var got []string
	for _, root := range report.Scenarios {
		line := root.Name + " " + string(root.Status)
		for _, f := range root.Findings {
			line += strings.TrimSuffix(fmt.Sprintf(" %s/%s/%s", f.Kind, f.Severity, f.Change), "/")
		}
		got = append(got, line)
	}
	if strings.Join(got, "\n") != strings.Join(want, "\n") {
		whole, _ := json.MarshalIndent(report, "", "  ")
		s.t.Errorf("got %q, want %q\n%s", got, want, whole)
	}
}

func TestManyRoots(t *testing.T) {
	onSampleOf(t, recentEngines, func(t *testing.T, engine string) {
		s := newStage(t, `-- envs/prod/app/main.tf --
variable "tier" {}
`+importing("prod")+`-- envs/staging/app/main.tf --
`+importing("staging")+`import {
  to = terraform_data.twice
  id = "staging"
}
resource "terraform_data" "twice" {}
-- envs/broken/main.tf --
resource {
-- envs/idle/main.tf --
resource "terraform_data" "a" {}
`)
		check := func(args ...string) *running {
			return s.start(append([]string{"check", "--engine", engine, "--fail-on", "warning", "--no-probe"}, args...)...)
		}
		report := check("--recursive", "envs", "--var", "tier=1", "--output", "json=all.json").ends(1)
		s.hasRoots(report, "broken errored", "idle skipped", "prod/app passed", "staging/app failed duplicate/warning duplicate/warning")
		if idle := report.Scenarios[1]; idle.Path != "envs/idle" || idle.Timings != nil {
			t.Errorf("want a path, and no engine command: %+v", idle)
		}

		// One root has another name than under --recursive, and the baseline knows it by its path.
		report = check("envs/staging/app", "--baseline", "all.json", "--output", "json=staging.json").ends(0)
		s.hasRoots(report, "app passed duplicate/warning/unchanged duplicate/warning/unchanged")
		check("envs/prod/app", "--var", "tier=1", "--output", "json=prod.json").ends(0)
		if merged := s.start("report", "prod.json", "staging.json").ends(0); len(merged.Scenarios) != 2 {
			t.Errorf("want both roots called app: %+v", merged)
		}
	})
}

func TestObjectThatMovesBetweenRoots(t *testing.T) {
	const kept = `resource "terraform_data" "old" {}` + "\n"
	t.Parallel()
	for name, c := range map[string]struct {
		old, held string
		status    int
		want      string
	}{
		"its block is deleted":  {"", "db", 2, "new failed duplicate/error"},
		"it is kept":            {kept, "db", 0, "new passed duplicate/warning"},
		"it is forgotten":       {"removed {\n  from = terraform_data.old\n  lifecycle { destroy = false }\n}\n", "db", 0, "new passed"},
		"another is destroyed":  {"variable \"never_planned\" { default = 1 }\noutput \"o\" { value = nothing.here }\n", "other", 0, "new passed"},
		"the old root is wrong": {"output \"o\" { value = nothing.here }\n", "db", 1, "new errored"},
	} {
		t.Run(name, func(t *testing.T) {
			onSampleOf(t, recentEngines, func(t *testing.T, engine string) {
				s := newStage(t, "-- new/main.tf --\n"+importing("db")+"-- old/main.tf --\n"+c.old+"-- old/terraform.tfstate --\n"+holding(c.held))
				before := s.files("old")
				report := s.start("check", "new", "old", "--engine", engine, "--no-probe").ends(c.status)
				s.hasRoots(report, c.want, "old skipped")
				if c.want != "new passed" {
					s.says(report, "the root old")
				}
				if fmt.Sprint(s.files("old")) != fmt.Sprint(before) {
					t.Error("the old root was changed")
				}
			})
		})
	}
}

func TestShardsSeeADestroyInAnotherShard(t *testing.T) {
	onSampleOf(t, recentEngines, func(t *testing.T, engine string) {
		s := newStage(t, "-- new/main.tf --\n"+importing("db")+"-- old/main.tf --\n"+importing("cache")+"-- old/terraform.tfstate --\n"+holding("db"))
		check := []string{"check", "--recursive", "--engine", engine, "--no-probe"}
		s.hasRoots(s.start(append(check, "--shard", "1/2", "--output", "json=1.json")...).ends(2), "new failed duplicate/error")
		s.hasRoots(s.start(append(check, "--shard", "2/2", "--output", "json=2.json")...).ends(0), "old passed")
		s.hasRoots(s.start("report", "1.json", "2.json").ends(2), "new failed duplicate/error", "old passed")
	})
}

// commit makes a folder a repository, with all its files on the branch main.
func (s *stage) commit(dir string) {
	for _, args := range []string{"init -q -b main", "add .", "-c user.name=test -c user.email=test@example.test commit -qm first"} {
		git := exec.Command("git", strings.Fields("-C "+dir+" "+args)...)
		git.Dir = s.dir
		s.must(git.Run())
	}
}

func TestChangedSinceSeesADestroyOfAnImportedObject(t *testing.T) {
	t.Parallel()
	const kept = `resource "terraform_data" "old" {}` + "\n"
	check := []string{"check", "repo", "--recursive", "--changed-since", "main", "--allow-empty", "--engine", "terraform@1.15.5", "--no-probe"}
	s := newStage(t, "-- repo/new/main.tf --\n"+importing("db")+"-- repo/old/main.tf --\n"+kept+"-- repo/old/terraform.tfstate --\n"+holding("db"))
	s.commit("repo")
	s.write("-- repo/old/main.tf --\n# changed\n" + kept)
	s.hasRoots(s.start(check...).ends(0), "old skipped")
	s.write("-- repo/old/main.tf --\n")
	s.hasRoots(s.start(check...).ends(2), "new failed duplicate/error", "old skipped")

	// The root that destroys may be the unchanged one too.
	s = newStage(t, "-- repo/new/main.tf --\n-- repo/old/main.tf --\n-- repo/old/terraform.tfstate --\n"+holding("db"))
	s.commit("repo")
	s.write("-- repo/new/main.tf --\n" + importing("db"))
	s.hasRoots(s.start(check...).ends(2), "new failed duplicate/error")
}

func TestRequiredCheckOfAPullRequest(t *testing.T) {
	onSampleOf(t, recentEngines, func(t *testing.T, engine string) {
		s := newStage(t, "-- repo/app/main.tf --\n"+importing("app")+`module "m" { source = "../modules/m" }
-- repo/modules/m/main.tf --
-- repo/idle/main.tf --
-- repo/broken/main.tf --
terraform {
  backend "local" {}
}
variable "unset" {}
`+importing("broken"))
		s.commit("repo")
		check := []string{"check", "repo", "--recursive", "--changed-since", "main", "--engine", engine, "--no-probe"}
		s.hasRoots(s.start(check...).ends(1))
		check = append(check, "--allow-empty")
		s.hasRoots(s.start(check...).ends(0))
		s.write("-- repo/idle/main.tf --\n# changed")
		s.hasRoots(s.start(check...).ends(0), "idle skipped")
		s.write("-- repo/app/more.tf --\n# new")
		s.hasRoots(s.start(check...).ends(0), "app passed", "idle skipped")
		// A file that belongs to no root keeps them all.
		s.write("-- repo/modules/m/main.tf --\nresource \"terraform_data\" \"other\" {}")
		if report := s.start(check...).ends(1); len(report.Scenarios) != 3 {
			t.Errorf("want all three roots: %+v", report.Scenarios)
		}

		// Neither an import that the plan leaves out nor a folder with no Terraform counts as empty.
		s.env = append(s.env, "TF_CLI_ARGS_plan=-target=module.m")
		s.says(s.start(check...).ends(1), "leaves this import out")
		s.start("check", "repo/modules", "--allow-empty", "--engine", engine).ends(1)
	})
}
