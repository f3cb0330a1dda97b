package environments

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/workspace"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

func must(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

// enter writes a repository, and makes its folder app the current one.
func enter(t *testing.T, archive string) *session.Session {
	t.Helper()
	top := files.Resolved(t.TempDir())
	for _, file := range txtar.Parse([]byte(archive + "-- .git/HEAD --\n-- app/main.tf --\nvariable \"size\" {}\n")).Files {
		path := filepath.Join(top, file.Name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, file.Data, 0o600))
	}
	dir := filepath.Join(top, "app")
	t.Chdir(dir)
	config, err := tfconfig.Load(dir, false)
	must(t, err)
	root := plan.Root{Config: config, Original: func(path string) string { return path }}
	return &session.Session{Root: root, Workspace: &workspace.Workspace{Source: dir, Dir: dir}}
}

func names(paths []string) string {
	var shown []string
	for _, path := range paths {
		rel, _ := filepath.Rel(files.Resolved("."), path)
		shown = append(shown, filepath.ToSlash(rel))
	}
	return strings.Join(shown, " ")
}

func TestVarFilesArePairedWithWorkspaces(t *testing.T) {
	var archive string
	for _, name := range []string{
		"app/terraform.tfvars", "app/common.tfvars", "app/envs/dev.tfvars", "app/envs/prod/terraform.tfvars",
		"app/staging.tfvars", "app/child/terraform.tfvars", "app/child/main.tf", "app/.terraform/x.tfvars",
	} {
		archive += "-- " + name + " --\nsize = 1\n"
	}
	s := enter(t, archive+"-- app/unrelated.tfvars --\nother = 1\n")
	s.Inputs = tfconfig.Inputs{Files: []string{"envs/dev.tfvars", "common.tfvars"}, Flags: map[string]string{"size": "2"}}
	dir := s.Workspace.Dir
	v := newVarFiles(s, dir, settingFiles(s, dir), []string{"dev"})
	prod := v.with(v.claim("prod")...)
	got := map[string]string{
		"own": names([]string{v.own()}), "prod": names(prod.Files), "prod's fallback": strings.Join(prod.Env, " "),
		"unclaimed": names(v.unclaimed()), "guesses": names(v.guesses()[0].Files) + "|" + names(v.guesses()[1].Files),
	}
	want := map[string]string{
		"own": "envs/dev.tfvars", "prod": "common.tfvars envs/prod/terraform.tfvars", "prod's fallback": "TF_VAR_size=2",
		"unclaimed": "staging.tfvars", "guesses": "|common.tfvars",
	}
	if difference := cmp.Diff(want, got); difference != "" {
		t.Error(difference)
	}
}

func TestVarFilesBesideOneOutsideTheRoot(t *testing.T) {
	s := enter(t, "-- envs/dev/app.tfvars --\nsize = 1\n-- envs/prod/app.tfvars --\nsize = 2\n")
	s.Inputs.Files = []string{"../envs/dev/app.tfvars"}
	v := newVarFiles(s, s.Workspace.Dir, settingFiles(s, s.Workspace.Dir), []string{"default"})
	if got := names(v.unclaimed()); got != "../envs/prod/app.tfvars" {
		t.Errorf("got %q", got)
	}
}

func TestWhichVarFilesAreEnvironments(t *testing.T) {
	archive := "-- app/tests/a.tftest.hcl --\n-- other/main.tf --\n-- envs/network.tfvars --\nsize = 1\ncidr = 1\n"
	environments := "example.com.tfvars test/terraform.tfvars ../envs/prod.tfvars"
	samples := "example.tfvars terraform.sample.tfvars examples/small.tfvars tests/unit.tfvars terraform.tfvars.example"
	for name := range strings.FieldsSeq(environments + " " + samples + " ../other/envs/prod.tfvars") {
		archive += "-- app/" + name + " --\nsize = 1\n"
	}
	s := enter(t, archive)
	v := newVarFiles(s, s.Workspace.Dir, settingFiles(s, s.Workspace.Dir), []string{"default"})
	if got := names(v.unclaimed()); got != environments {
		t.Errorf("got %q", got)
	}
	if got := names(v.claim("example")); !strings.Contains(got, "example.tfvars") {
		t.Errorf("the workspace named example has %q", got)
	}
}

func TestBackendFiles(t *testing.T) {
	s := enter(t, `-- app/backend.tf --
terraform {
  backend "s3" {}
}
-- app/.terraform/terraform.tfstate --
{"backend": {"type": "s3", "config": {"key": "dev", "encrypt": true, "bucket": null}}}
-- app/dev.s3.tfbackend --
key     = "dev"
encrypt = "true"
-- app/backends/backend-prod.hcl --
key = "prod"
-- app/envs/test/backend.tfvars --
key = "test"
-- app/envs/test/terraform.tfvars --
size = 1
-- app/scenario.hcl --
description = "Not a backend"
`)
	files := settingFiles(s, s.Workspace.Dir)
	found := splitBackendFiles(s, files)
	if names(found.own) != "dev.s3.tfbackend" || names(found.others) != "backends/backend-prod.hcl envs/test/backend.tfvars" {
		t.Fatalf("got %+v among %v", found, slices.Collect(maps.Keys(files)))
	}
	if got := []string{nameOf(found.own[0]), nameOf(found.others[0]), nameOf(found.others[1])}; !slices.Equal(got, []string{"dev", "prod", "test"}) {
		t.Errorf("their names are %v", got)
	}
}

func TestOtherRoots(t *testing.T) {
	s := enter(t, `-- app/terraform.tfvars --
-- app/examples/one/main.tf --
module "app" { source = "../.." }
-- caller/main.tf --
module "app" { source = "../app" }
-- live/unit/terragrunt.hcl --
terraform { source = "../..//app" }
-- linker/own.tf --
-- unrelated/main.tf --
locals { name = "app" }
`)
	must(t, os.Symlink("../app/main.tf", "../linker/main.tf"))
	got := map[string]bool{}
	for _, e := range otherRoots(s.Workspace.Dir) {
		folder := files.Resolved(strings.TrimPrefix(e.Name, "the folder "))
		for _, file := range []string{"main.tf", "terraform.tfvars"} {
			if slices.Contains(e.Files, files.Resolved(file)) {
				got[names([]string{folder})+" reads "+file] = true
			}
		}
	}
	want := []string{
		"../caller reads main.tf", "../linker reads main.tf", "../live/unit reads main.tf",
		"../live/unit reads terraform.tfvars", "examples/one reads main.tf",
	}
	if difference := cmp.Diff(want, slices.Sorted(maps.Keys(got))); difference != "" {
		t.Error(difference)
	}
}
