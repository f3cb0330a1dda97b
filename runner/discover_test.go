package runner_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

// stockByName stores a thing whose ID is its name, which is the only kind that a search can find.
func stockByName(t *testing.T, store, name string) {
	t.Helper()
	object := fmt.Sprintf(`{"id": %q, "name": %[1]q, "region": "local"}`, name)
	must(t, os.WriteFile(filepath.Join(store, name+".json"), []byte(object), 0o600))
}

// discover writes found.tf. The text is empty if there is no such file afterwards.
func discover(t *testing.T, dir string, options runner.Options) (*result.Report, string) {
	t.Helper()
	out := filepath.Join(dir, "found.tf")
	report, err := runner.Discover(t.Context(), runner.DiscoverOptions{Dir: dir, Out: out, Force: true}, options)
	must(t, err)
	text, _ := os.ReadFile(out)
	return report, string(text)
}

// outcomes gives, by address, the ID that was found or else the outcome.
func outcomes(report *result.Report) map[string]string {
	byAddress := map[string]string{}
	for _, row := range report.Scenarios[0].Discovered {
		byAddress[row.Address] = row.ID
		if row.Outcome != result.Found {
			byAddress[row.Address] = string(row.Outcome)
		}
	}
	return byAddress
}

func wantOutcomes(t *testing.T, report *result.Report, want map[string]string) {
	t.Helper()
	if difference := cmp.Diff(want, outcomes(report)); difference != "" {
		t.Errorf("outcomes (-want +got):\n%s\n%s", difference, asJSON(t, report))
	}
}

func TestDiscoverFollowsDependencies(t *testing.T) {
	t.Parallel()
	onEngines(t, func(t *testing.T, engine string) {
		north := t.TempDir()
		root := newFaultyRoot(t, `
provider "faulty" {
  alias = "north"
  store = "`+filepath.ToSlash(north)+`"
}
resource "faulty_thing" "parent" {
  name  = "parent"
  value = "drifted"
}
module "children" {
  source = "./children"
  prefix = "${faulty_thing.parent.id}-${faulty_thing.parent.region}"
}
resource "faulty_thing" "here" {
  name = "twin"
}
resource "faulty_thing" "there" {
  provider = faulty.north
  name     = "twin"
}
-- children/main.tf --
$REQUIRE
variable "prefix" {}
resource "faulty_thing" "child" {
  for_each = { "a.$${b}" = "one" }
  name     = "${var.prefix}-${each.value}"
}
`)
		root.Options.Engines = []string{engine}
		stockByName(t, root.Store, "parent")
		stockByName(t, root.Store, "parent-local-one")
		stockByName(t, north, "twin")
		keepsUnchanged(t, root.Store, north)

		report, text := discover(t, root.Dir, root.Options)
		const child = `module.children.faulty_thing.child["a.$${b}"]`
		wantOutcomes(t, report, map[string]string{
			"faulty_thing.parent": "parent", child: "parent-local-one", "faulty_thing.here": "not-searchable", "faulty_thing.there": "twin",
		})
		if report.ExitCode() != 1 || !strings.Contains(text, "to = "+child) || strings.Contains(text, "faulty_thing.here") {
			t.Errorf("exit %d, and the file holds:\n%s", report.ExitCode(), text)
		}
		wantStatuses(t, report, map[string]result.Status{"faulty_thing.parent": result.Failed, child: result.Passed})
	})
}

func TestDiscoverNeverMatchesAnObjectTwice(t *testing.T) {
	t.Parallel()
	root := newFaultyRoot(t, `
resource "faulty_thing" "pair" {
  count = 2
  name  = "shared"
}
resource "faulty_thing" "old" {
  name = "taken"
}
resource "faulty_thing" "new" {
  name = "taken"
}
import {
  to = faulty_thing.old
  id = "taken"
}
`)
	stockByName(t, root.Store, "shared")
	stockByName(t, root.Store, "taken")
	keepsUnchanged(t, root.Dir, root.Store)
	report, _ := discover(t, root.Dir, root.Options)
	wantOutcomes(t, report, map[string]string{"faulty_thing.pair[0]": "ambiguous", "faulty_thing.pair[1]": "ambiguous", "faulty_thing.new": "ambiguous"})
	wantText(t, report, "managed as faulty_thing.old")
	wantErrors(t, report, 1, "duplicate import faulty_thing.old faulty_thing.new")
}

func TestDiscoverKeepsTheUsersFiles(t *testing.T) {
	t.Parallel()
	root := newFaultyRoot(t, thing("a", ""))
	keepsUnchanged(t, root.Dir)
	request := runner.DiscoverOptions{Dir: root.Dir, Out: filepath.Join(root.Dir, "main.tf")}
	if _, err := runner.Discover(t.Context(), request, root.Options); err == nil || !strings.Contains(err.Error(), "--force") {
		t.Errorf("got %v", err)
	}
	request.Force = true
	report, err := runner.Discover(t.Context(), request, root.Options)
	must(t, err)
	wantText(t, report, "holds faulty_thing.a, which would be lost")
}

func TestDiscoverDoesNotPassABlockThatTheEngineIgnores(t *testing.T) {
	t.Parallel()
	root := newFaultyRoot(t, thing("a", "")+`
-- terraform.tfstate --
{"version": 4, "serial": 1, "lineage": "x", "resources": [{
  "mode": "managed", "type": "faulty_thing", "name": "a", "provider": "provider[\"`+testenv.FaultySource+`\"]",
  "instances": [{"schema_version": 0, "attributes": {"id": "deleted", "name": "a"}}]
}]}
`)
	stockByName(t, root.Store, "a")
	out := filepath.Join(t.TempDir(), "elsewhere.tf")
	report, err := runner.Discover(t.Context(), runner.DiscoverOptions{Dir: root.Dir, Out: out}, root.Options)
	must(t, err)
	wantOutcomes(t, report, map[string]string{"faulty_thing.a": "a"})
	wantStatuses(t, report, map[string]result.Status{"faulty_thing.a": result.Errored})
	wantText(t, report, "state rm")
	wantText(t, report, "reads it only once")
}

func TestDiscoverLeavesAnotherWorkspacesObject(t *testing.T) {
	t.Parallel()
	root := newFaultyRoot(t, thing("a", "")+thing("b", "")+`
-- terraform.tfstate.d/prod/terraform.tfstate --
{"version": 4, "serial": 1, "lineage": "x", "resources": [{
  "mode": "managed", "type": "faulty_thing", "name": "a", "provider": "provider[\"`+testenv.FaultySource+`\"]",
  "instances": [{"schema_version": 0, "attributes": {"id": "a", "name": "a"}}]
}]}
`)
	stockByName(t, root.Store, "a")
	stockByName(t, root.Store, "b")
	report, _ := discover(t, root.Dir, root.Options)
	wantOutcomes(t, report, map[string]string{"faulty_thing.a": "ambiguous", "faulty_thing.b": "b"})
	wantText(t, report, "managed in the workspace prod")
}
