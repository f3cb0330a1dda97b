//go:build linux

package main

import (
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

const randomProvider = `terraform {
  required_providers {
    random = { source = "hashicorp/random", version = "3.9.0" }
  }
}
`

// importWithMax imports a number whose max is 10, so any other value replaces it.
func importWithMax(expression string) string {
	return `import {
  to = random_integer.n
  id = "5,1,10"
}
resource "random_integer" "n" {
  min = 1
  max = ` + expression + "\n}\n"
}

func TestThePlanSeesFilesOutsideTheRoot(t *testing.T) {
	onSampleOf(t, recentEngines, func(t *testing.T, engine string) {
		s := newStage(t, `-- repo/shared/readers/a.txt --
-- repo/pattern/main.tf --
`+randomProvider+importWithMax(`10 + length(fileset(path.module, "../shared/*/*.txt"))`)+`-- repo/dangling/main.tf --
`+randomProvider+importWithMax("var.m")+`variable "m" { default = 10 }
-- repo/hash/main.tf --
`+randomProvider+importWithMax(`md5(path.cwd) == md5("$DIR/repo/hash") ? 10 : 11`))
		s.must(os.Symlink("../gone/common.auto.tfvars", filepath.Join(s.dir, "repo/dangling/common.auto.tfvars")))
		report := s.start("check", "repo", "--recursive", "--engine", engine, "--no-probe", "--no-advice").ends(1)
		s.hasRoots(report, "dangling errored", "hash passed", "pattern failed replace/error")
		s.says(report, "common.auto.tfvars")
	})
}

func TestProvidersReadTheUsersFilesAndWriteCopies(t *testing.T) {
	onSampleOf(t, recentEngines, func(t *testing.T, engine string) {
		for name, release := range map[string]string{"archive": archiveRelease, "external": externalRelease} {
			testenv.Provider(t, testenv.Engine(t, engine), "hashicorp/"+name, release)
		}
		s := newStage(t, `-- repo/src/a.txt --
source
-- repo/build/a.zip --
old
-- repo/out/made.txt --
old
-- repo/shared/four.txt --
4
-- repo/archive/main.tf --
terraform {
  required_providers {
    random  = { source = "hashicorp/random", version = "3.9.0" }
    archive = { source = "hashicorp/archive", version = "`+archiveRelease+`" }
  }
}
data "archive_file" "a" {
  type        = "zip"
  source_dir  = "${path.module}/../${lower("SRC")}"
  output_path = abspath("${path.module}/../build/a.zip")
}
`+importWithMax(`filemd5(data.archive_file.a.output_path) == data.archive_file.a.output_md5 ? 10 : 11`)+`-- repo/program/main.tf --
terraform {
  required_providers {
    random   = { source = "hashicorp/random", version = "3.9.0" }
    external = { source = "hashicorp/external", version = "`+externalRelease+`" }
  }
}
data "external" "e" { program = ["sh", "run.sh"] }
`+importWithMax(`data.external.e.result.n + trimspace(file(data.external.e.result.made))`)+`-- repo/program/run.sh --
echo 6 >../out/made.txt
echo "{\"n\": \"$(cat ../shared/four.txt)\", \"made\": \"../out/made.txt\"}"
`)
		before := s.files("repo")
		check := []string{"check", "repo", "--recursive", "--engine", engine, "--no-probe", "--no-advice"}
		s.hasRoots(s.start(check...).ends(0), "archive passed", "program passed")
		s.hasRoots(s.start(append(check, "--no-host")...).ends(0), "archive passed", "program passed")
		if after := s.files("repo"); !maps.Equal(before, after) {
			t.Errorf("the user's files were written:\n%v\n%v", before, after)
		}
	})
}

const archiveRelease, externalRelease = "2.8.0", "2.4.0"

func TestRecursiveCheckFetchesModules(t *testing.T) {
	t.Parallel()
	s := newStage(t, `-- repo/idle/main.tf --
terraform {
  backend "gcs" {}
}
variable "unset" {}
module "m" { source = "$DIR/modules/empty" }
-- repo/hidden/main.tf --
module "m" { source = "$DIR/modules/importing" }
-- modules/empty/main.tf --
-- modules/importing/main.tf --
`+goodImport)
	check := []string{"check", "--allow-empty", "--engine", "terraform@1.15.5", "--no-probe"}
	s.hasRoots(s.start(append(check, "repo/idle")...).ends(0), "idle skipped")
	// This release ignores an import block in a module, so the import is not verified.
	s.hasRoots(s.start(append(check, "repo", "--recursive")...).ends(1),
		"hidden errored skipped-import/warning", "idle skipped")
}
