package runner_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

func TestAnEmptyForEachWhoseTargetIsCreatedIsNotVerified(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(verdictCase("empty-for-each"))))
	check := func() *result.Report {
		report, err := runner.Check(t.Context(), runner.CheckOptions{Dir: dir, Roots: runner.Roots{AllowEmpty: true}}, testOptions(t))
		must(t, err)
		return report
	}
	lines := []string{`warning skipped-import terraform_data.item["a"]`, `other create terraform_data.item["a"]`}
	report := check()
	wantVerdict(t, report, 1, lines...)
	wantText(t, report, "main.tf:6 has an empty for_each")

	writeFiles(t, dir, "-- scenario.hcl --\nexpect \"skipped-import\" {\nresource = \"terraform_data.item\"\nreason = \"new\"\n}")
	wantVerdict(t, check(), 0, lines...)

	// Only a plan can tell this for_each, and the block's target and ID are constant.
	writeFiles(t, dir, `
resource "terraform_data" "flag" {}
resource "terraform_data" "one" {}
import {
  for_each = terraform_data.flag.input == null ? [] : [1]
  to       = terraform_data.one
  id       = "one"
}`)
	wantVerdict(t, check(), 1, "warning skipped-import terraform_data.one", "other create terraform_data.one", "other create terraform_data.flag")
}

func TestAnImportThatTheEngineIgnoresInAModuleIsNotVerified(t *testing.T) {
	t.Parallel()
	dir := writeFiles(t, t.TempDir(), `
module "m" { source = "./m" }
-- m/main.tf --
resource "terraform_data" "db" {}
import {
  to = terraform_data.db
  id = "db"
}`)
	report, err := runner.Check(t.Context(), runner.CheckOptions{Dir: dir, Roots: runner.Roots{AllowEmpty: true}}, testOptions(t))
	must(t, err)
	wantVerdict(t, report, 1, "warning skipped-import module.m.terraform_data.db", "other create module.m.terraform_data.db")
}

func TestAResourceThatThePlanReplacesIsNotCalledClean(t *testing.T) {
	t.Parallel()
	root := applied(t, recentEngine, thing("old", `zone = "a"`))
	root.Write(t, thing("old", `zone = "b"`))
	report := root.Check(t, runner.CheckOptions{Resources: []string{"faulty_thing.old"}})
	wantErrors(t, report, 1)
	wantText(t, report, "your own plan would destroy and recreate it because of zone")

	report = root.Check(t, runner.CheckOptions{Upgrade: &result.Upgrade{Provider: "faulty", To: root.Options.Providers["faulty"]}})
	wantErrors(t, report, 1)
	wantText(t, report, "name the old release with --provider faulty=VERSION")
}

func TestAnotherRootsUnreadableStateIsNoPass(t *testing.T) {
	t.Parallel()
	dir := writeFiles(t, t.TempDir(), `-- new/main.tf --
resource "terraform_data" "db" {}
import {
  to = terraform_data.db
  id = "db"
}
-- old/main.tf --
-- old/terraform.tfstate --
{"version": 4, "resources": [
`)
	roots := runner.Roots{Dirs: []string{filepath.Join(dir, "new"), filepath.Join(dir, "old")}}
	report, err := runner.Check(t.Context(), runner.CheckOptions{Roots: roots}, testOptions(t))
	must(t, err)
	wantErrors(t, report, 1)
	wantText(t, report, "may hold an object that this one imports, and could not be read or planned")
}

func TestAnArgumentThatIsUnknownIsInTheDrift(t *testing.T) {
	t.Parallel()
	dir := writeFiles(t, t.TempDir(), `
resource "terraform_data" "a" { input = timestamp() }
import {
  to = terraform_data.a
  id = "a"
}`)
	report, err := runner.Check(t.Context(), runner.CheckOptions{Dir: dir}, testOptions(t))
	must(t, err)
	wantErrors(t, report, 2, "drift import terraform_data.a input")
}
