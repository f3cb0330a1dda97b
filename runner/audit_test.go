package runner_test

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

// coverageOf maps the types to whether they are importable, and TYPE.PATH to its status.
func coverageOf(report *result.Report) map[string]string {
	all := map[string]string{}
	for _, row := range report.Coverage {
		all[row.Type] = "unknown"
		if row.Importable != nil {
			all[row.Type] = map[bool]string{true: "importable", false: "no importer"}[*row.Importable]
		}
		for _, a := range row.Arguments {
			all[row.Type+"."+a.Path] = string(a.Status)
		}
	}
	return all
}

func wantCoverage(t *testing.T, report *result.Report, want map[string]string) {
	t.Helper()
	got := coverageOf(report)
	maps.DeleteFunc(got, func(key, _ string) bool { return want[key] == "" })
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("coverage (-want +got):\n%s\n%s", difference, asJSON(t, report))
	}
}

func TestAudit(t *testing.T) {
	t.Parallel()
	r := newFaultyRoot(t, `
resource "faulty_thing" "seed" {
  name   = "seed"
  secret = "LEAKED-in-a-scenario"
}`)
	keepsUnchanged(t, r.Dir)
	inputs := writeFiles(t, t.TempDir(), `-- values.hcl --
values = {
  "faulty_thing.fault"  = ["error-on-create", "error-on-import"]
  "faulty_thing.size_*" = []
  "faulty_thing.*_name" = []
}
`)
	out := filepath.Join(t.TempDir(), "out")
	what := runner.AuditOptions{
		Provider: "faulty", Paths: []string{r.Dir}, Values: filepath.Join(inputs, "values.hcl"), Out: out,
		Types: []string{"faulty_thing", "*_unimportable"},
	}
	writeFiles(t, r.Dir+"/..", "-- .git --\n-- suite.hcl --\nimport \"faulty_thing\" { id = self.id }\n")
	report, err := runner.Audit(t.Context(), what, r.Options)
	must(t, err)
	wantErrors(t, report, 2, "import-failed import faulty_thing.audit")
	wantCoverage(t, report, map[string]string{
		"faulty_thing": "importable", "faulty_unimportable": "no importer", "faulty_unimportable.name": "untried",
		"faulty_thing.fault": "faulty", "faulty_thing.value": "verified", "faulty_thing.action.target": "verified", "faulty_thing.size_gb": "untried",
	})
	if left := r.Objects(t); len(left) > 0 {
		t.Errorf("left in the store: %v", left)
	}
	for path, text := range contents(t, out) {
		if strings.Contains(text, "LEAKED") {
			t.Errorf("%s has a secret:\n%s", path, text)
		}
	}
	i := slices.IndexFunc(report.Scenarios, func(s result.Scenario) bool { return len(s.Findings) > 0 })
	wantErrors(t, runFolder(t, filepath.Dir(report.Scenarios[i].Findings[0].Location.File), r.Options), 2, "import-failed import faulty_thing.audit")
}

func TestAuditRefusesBeforeItCreates(t *testing.T) {
	t.Parallel()
	for want, change := range map[string]func(*faultyRoot, *runner.AuditOptions){
		"not approved": func(r *faultyRoot, _ *runner.AuditOptions) {
			r.Options.Approve = func(context.Context, []string) bool { return false }
		},
		`no scenario uses a provider called "other"`: func(_ *faultyRoot, what *runner.AuditOptions) { what.Provider = "other" },
		"matches none of the":                        func(_ *faultyRoot, what *runner.AuditOptions) { what.Types = []string{"thing"} },
		"has no HCL below":                           func(r *faultyRoot, what *runner.AuditOptions) { what.Examples = r.Dir },
		"is not empty":                               func(r *faultyRoot, what *runner.AuditOptions) { what.Out = r.Dir },
		"there is a backend": func(r *faultyRoot, _ *runner.AuditOptions) {
			r.Write(t, "terraform {\n  backend \"local\" {}\n}")
		},
		"refers to local.store": func(r *faultyRoot, _ *runner.AuditOptions) {
			r.Write(t, "-- providers.tf --\n$REQUIRE\nlocals { store = \"$STORE\" }\nprovider \"faulty\" { store = local.store }")
		},
		`values.hcl:1: Unknown argument`: func(r *faultyRoot, what *runner.AuditOptions) {
			r.Write(t, "-- values.hcl --\nvalues = { \"faulty_thing.colour\" = [1] }")
			what.Values = filepath.Join(r.Dir, "values.hcl")
		},
	} {
		r := newFaultyRoot(t, `resource "faulty_thing" "seed" { name = "seed" }`)
		what := runner.AuditOptions{Provider: "faulty", Paths: []string{r.Dir}}
		change(r, &what)
		if _, err := runner.Audit(t.Context(), what, r.Options); err == nil || !strings.Contains(err.Error(), want) || len(r.Objects(t)) > 0 {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCoverageOfARun(t *testing.T) {
	t.Parallel()
	r := newFaultyRoot(t, `
variable "zone" { default = null }
resource "faulty_thing" "a" {
  name  = "a"
  zone  = var.zone
  fault = "lost-value"
  value = "lost"
  action { type = "forward" }
}
resource "faulty_evolving" "b" {
  name  = "b"
  label = "hidden"
  lifecycle { ignore_changes = [label] }
}
resource "faulty_unimportable" "c" { name = "c" }
-- scenario.hcl --
ignore {
  resource = "faulty_thing.a"
  paths    = ["value"]
  reason   = "It is still not verified."
}
`)
	r.Options.NoProbe = true
	wantCoverage(t, r.Run(t), map[string]string{
		"faulty_thing": "importable", "faulty_thing.name": "verified", "faulty_thing.value": "faulty", "faulty_thing.zone": "untried",
		"faulty_thing.action.type": "verified", "faulty_thing.action.target": "untried", "faulty_thing.items": "untried",
		"faulty_evolving.label": "unjudged", "faulty_unimportable": "no importer", "faulty_unimportable.name": "unjudged",
	})
}
