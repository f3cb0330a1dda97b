package runner_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/runner"
)

func TestShrinkThirtyResources(t *testing.T) {
	t.Parallel()
	var others strings.Builder
	for i := range 27 {
		fmt.Fprintf(&others, "resource \"faulty_thing\" \"n%d\" {\n  name  = \"n%[1]d\"\n  value = faulty_thing.base.id\n}\n", i)
	}
	r := newFaultyRoot(t, `
# LEAKED-in-a-comment
variable "password" { sensitive = true }
resource "faulty_thing" "base" {
  name  = "base"
  items = ["a"]
}
resource "faulty_thing" "near" { name = "near" }
resource "faulty_thing" "bad" {
  name   = "${faulty_thing.base.name}-bad"
  fault  = "lost-value"
  value  = "token ${var.password}"
  zone   = faulty_thing.near.name
  action { type = "forward" }
}
-- others.tf --
`+others.String()+`-- notes.txt --
LEAKED-in-a-file
`)
	keepsUnchanged(t, r.Dir)
	r.Options.Vars = map[string]string{"password": "LEAKED-in-a-variable"}
	out := filepath.Join(t.TempDir(), "bug")
	report, err := runner.Shrink(t.Context(), runner.ShrinkOptions{Path: r.Dir, Out: out}, r.Options)
	must(t, err)
	wantErrors(t, report, 2, "drift import faulty_thing.bad value")
	got, err := os.ReadFile(filepath.Join(out, "fixture", "main.tf"))
	must(t, err)
	want := `variable "password" { sensitive = true }
resource "faulty_thing" "base" {
  name = "base"
}
resource "faulty_thing" "bad" {
  name  = "${faulty_thing.base.name}-bad"
  fault = "lost-value"
  value = "token ${var.password}"
}
`
	if difference := cmp.Diff(want, string(got)); difference != "" {
		t.Errorf("main.tf (-want +got):\n%s", difference)
	}
	written := contents(t, out)
	for path, text := range written {
		if strings.Contains(text, "LEAKED") || strings.HasSuffix(path, "others.tf") || strings.Contains(path, "recording") {
			t.Errorf("%s should not be there, or not so:\n%s", path, text)
		}
	}
	if text := written[filepath.Join(out, "REPORT.md")]; !strings.Contains(text, `'"${faulty_thing.bad.id}"' | terraform console`) {
		t.Errorf("the report lacks the import:\n%s", text)
	}
	if !slices.ContainsFunc(report.Notes, func(note string) bool { return strings.Contains(note, "No recording was written: no HTTP call of") }) {
		t.Errorf("the notes do not say why there is no recording: %q", report.Notes)
	}
	if left := r.Objects(t); len(left) > 0 {
		t.Errorf("left in the store: %v", left)
	}
	if _, err := runner.Shrink(t.Context(), runner.ShrinkOptions{Path: r.Dir, Out: out}, r.Options); err == nil || !strings.Contains(err.Error(), "not empty") {
		t.Errorf("a second report in one folder: %v", err)
	}
}
