package runner_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

func TestImportsWhatAHookMade(t *testing.T) {
	t.Parallel()
	r := newFaultyRoot(t, `
resource "faulty_thing" "made" { name = "made" }
resource "faulty_thing" "same" {
  name  = "same"
  value = faulty_thing.made.name
}
resource "faulty_evolving" "other" {
  name  = "other"
  label = "wanted"
}
resource "faulty_unimportable" "must" { name = "must" }
resource "faulty_unimportable" "may" { name = "may" }
-- scenario.hcl --
after_apply {
  command = ["sh", "-c", <<-EOT
    echo '{"id": "thing-same", "name": "same", "region": "local", "value": "made"}' > $STORE/thing-same.json
    echo '{"id": "evolving-other", "name": "other", "region": "local", "label": "found"}' > $STORE/evolving-other.json
  EOT
  ]
}
import "faulty_thing.same" {
  existing = true
  id       = "thing-${self.name}"
}
import "faulty_evolving.other" {
  existing = true
  id       = "evolving-other"
}
import "faulty_unimportable.must" { required = true }
`)
	r.Options.NoAdvice = false
	report := runFolder(t, r.Dir, r.Options)
	wantErrors(t, report, 2, "drift import faulty_evolving.other label", "import-failed import faulty_unimportable.must")
	wantStatuses(t, report, map[string]result.Status{
		"faulty_thing.made": result.Passed, "faulty_thing.same": result.Passed, "faulty_unimportable.may": result.Skipped,
	})
	if left := r.Objects(t); !slices.Equal(left, []string{"evolving-other.json", "thing-same.json"}) {
		t.Errorf("the hook's objects, and no others, must stay: %v", left)
	}
}

func TestServicesOfOneScenario(t *testing.T) {
	t.Parallel()
	log := filepath.Join(t.TempDir(), "log")
	dir := writeFiles(t, t.TempDir(), strings.ReplaceAll(`-- suite.hcl --
service "front" {
  command = ["python3", "-m", "http.server", "-b", "127.0.0.1", self.port]
  setup   = [["python3", "-c", "import socket; socket.create_connection(('127.0.0.1', ${service.back.port}))"]]
}
service "back" {
  command      = ["python3", "-m", "http.server", "-b", "127.0.0.1", self.port]
  setup        = [["sh", "-c", "echo started >> $LOG"]]
  per_scenario = true
}
-- a/scenario.hcl --
-- a/main.tf --
resource "terraform_data" "it" {}
-- b/scenario.hcl --
-- b/main.tf --
resource "terraform_data" "it" {}
`, "$LOG", log))
	report, err := runner.Run(t.Context(), runner.Suite{Paths: []string{dir}}, testOptions(t))
	must(t, err)
	started, err := os.ReadFile(log)
	must(t, err)
	if strings.Count(string(started), "started") != 2 || slices.ContainsFunc(report.Scenarios, func(s result.Scenario) bool { return s.Status == result.Errored }) {
		t.Errorf("want a start for each scenario, got %q\n%s", started, asJSON(t, report))
	}
}
