package runner_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

func TestCheckFindsMissingImports(t *testing.T) {
	t.Parallel()
	onEach(t, testenv.Sample(t, forEachEngines), func(t *testing.T, engine string) {
		root := newFaultyRoot(t, thing("forgotten", "")+thing("follower", `value = faulty_thing.each["wrong"].id`)+`
resource "faulty_thing" "each" {
  for_each = toset(["right", "wrong"])
  name     = each.key
}
resource "terraform_data" "only_in_state" {}
-- imports.tf --
import {
  to = faulty_thing.follower
  id = "follower"
}
import {
  for_each = { right = "right", wrong = "typo" }
  to       = faulty_thing.each[each.key]
  id       = each.value
}
`)
		root.Options.Engines = []string{engine}
		for _, name := range []string{"forgotten", "follower", "right", "wrong"} {
			stockByName(t, root.Store, name)
		}
		report := root.Check(t, runner.CheckOptions{Discover: true})
		wantErrors(t, report, 1, `import-failed import faulty_thing.each["wrong"]`, "already-exists import faulty_thing.forgotten")
		wantOutcomes(t, report, map[string]string{"faulty_thing.forgotten": "forgotten"})
		for _, f := range report.Scenarios[0].Findings {
			atItsBlock := filepath.Base(f.Location.File) == "imports.tf" && f.Location.Line == 5
			if f.Kind == result.KindImportFailed && (!atItsBlock || !strings.Contains(f.Summary, "typo") || !strings.Contains(f.Help, "imports as wrong.")) {
				t.Errorf("got %+v at %v", f, f.Location)
			}
		}
	})
}

func TestCheckLeavesAnotherRootsObject(t *testing.T) {
	t.Parallel()
	root, owner := newFaultyRoot(t, thing("a", "")), newFaultyRoot(t, thing("a", ""))
	owner.Store = root.Store
	owner.Write(t, `
-- providers.tf --
$REQUIRE
provider "faulty" {
  store = "$STORE"
}
-- terraform.tfstate --
{"version": 4, "serial": 1, "lineage": "x", "resources": [{
  "mode": "managed", "type": "faulty_thing", "name": "a", "provider": "provider[\"`+testenv.FaultySource+`\"]",
  "instances": [{"schema_version": 0, "attributes": {"id": "a", "name": "a"}}]
}]}
`)
	stockByName(t, root.Store, "a")
	check := runner.CheckOptions{Dir: root.Dir, Roots: runner.Roots{Dirs: []string{owner.Dir}}, Discover: true}
	report, err := runner.Check(t.Context(), check, root.Options)
	must(t, err)
	wantErrors(t, report, 1)
	wantText(t, report, "is managed in the root ")
}
