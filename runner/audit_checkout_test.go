package runner_test

import (
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

// faultyCheckout has ~ for a backquote.
const faultyCheckout = `-- docs/resources/terse_entry.md --
## Import

    terraform import faulty_terse_entry.example 'my-shelf|entry-name'
-- provider/thing_test.go --
package provider

func TestThing(t *testing.T) {
	resource.Test(t, resource.TestCase{Steps: []resource.TestStep{
		{Config: config(acctest.RandomWithPrefix("thing"), "lost-value")},
	}})
}

func config(name, fault string) string {
	return fmt.Sprintf(~
resource "faulty_thing" "first" {
  name  = "%s"
  value = "kept"
  fault = %q
  provisioner "local-exec" { command = "exit 1" }
}
resource "faulty_thing" "second" {
  name = "${faulty_thing.first.name}-b"
  zone = "north"
  fault = "lost-zone"
}~, name, fault)
}
-- values.hcl --
values = { "faulty_thing.*" = [] }
`

func TestAuditUsesWhatTheCheckoutHas(t *testing.T) {
	t.Parallel()
	r := newFaultyRoot(t, `resource "faulty_thing" "seed" { name = "seed" }`)
	checkout := writeFiles(t, t.TempDir(), strings.ReplaceAll(faultyCheckout, "~", "`"))
	report, err := runner.Audit(t.Context(), runner.AuditOptions{
		Provider: "faulty", Paths: []string{r.Dir}, Examples: checkout, Values: checkout + "/values.hcl",
		Types: []string{"faulty_thing", "*_entry", "*_limited"},
	}, r.Options)
	must(t, err)
	wantErrors(t, report, 2,
		"import-failed import faulty_broken_entry.audit",
		"drift import faulty_thing.audit value",
		"replace import faulty_thing.audit zone",
	)
	wantCoverage(t, report, map[string]string{
		"faulty_entry": "importable", "faulty_terse_entry": "importable", "faulty_broken_entry": "unknown",
		"faulty_limited.limits.cpu": "verified", "faulty_limited.limits.memory": "verified",
	})
	for _, want := range []string{"configuration at provider/thing_test.go:5.", "missing entry path", `id = self.id`} {
		if text := asJSON(t, report); !strings.Contains(text, want) {
			t.Errorf("the report lacks %q:\n%s", want, text)
		}
	}
	if left := r.Objects(t); len(left) > 0 {
		t.Errorf("left in the store: %v", left)
	}
}

func TestRunLearnsAnImportIDFromTheError(t *testing.T) {
	t.Parallel()
	r := newFaultyRoot(t, `
resource "faulty_entry" "a" {
  name  = "a"
  shelf = "top"
}
resource "faulty_terse_entry" "b" {
  name  = "b"
  shelf = "top"
}`)
	r.Options.NoProbe = true
	report := r.Run(t)
	wantErrors(t, report, 1)
	if got := report.Scenarios[0].Resources; got[0].Status != result.Passed || got[1].Status != result.Errored {
		t.Errorf("got %+v", got)
	}
}
