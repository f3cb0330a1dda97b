//go:build slow

package runner_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

func TestFixKeepsAReferenceToWhatChanges(t *testing.T) {
	t.Parallel()
	const upstream = "-- upstream.tf --\nresource \"faulty_thing\" \"upstream\" {\n  name  = \"upstream\"\n  value = \"old\"\n}\n"
	root := newFaultyRoot(t, upstream)
	root.Plain(t, "apply", "-auto-approve")
	root.Write(t, importOf("follower", "other")+`
resource "faulty_thing" "follower" {
  name  = "follower"
  value = faulty_thing.upstream.value
}
resource "faulty_thing" "other" {
  name = "other"
}
`+strings.Replace(upstream, "old", "new", 1))
	root.Stock(t, map[string]string{"follower": `"value": "old"`, "other": `"value": "v"`})
	keepsUnchanged(t, filepath.Join(root.Dir, "upstream.tf"))
	wantErrors(t, fixFolder(t, root.Dir, runner.FixOptions{Overrides: true}, root.Options).Report, 2, "drift import faulty_thing.follower value")
	wantLines(t, filepath.Join(root.Dir, "main.tf"), "  value = faulty_thing.upstream.value", `  value = "v"`)
}

// The failed import hides that the local is right for it.
func TestFixLeavesAnInputWhileThePlanFails(t *testing.T) {
	t.Parallel()
	root := newFaultyRoot(t, importOf("it", "missing")+`
locals {
  value = "old"
}
resource "faulty_thing" "it" {
  name  = "it"
  value = local.value
}
resource "faulty_thing" "missing" {
  name  = "missing"
  value = local.value
}
`)
	root.Stock(t, map[string]string{"it": `"value": "new"`})
	keepsUnchanged(t, root.Dir)
	report := fixFolder(t, root.Dir, runner.FixOptions{Overrides: true}, root.Options).Report
	wantClass(t, report, "faulty_thing.it", result.Overrides, "The plan still fails elsewhere")
}

func TestFixSaysWhatNeedsMore(t *testing.T) {
	t.Parallel()
	root := randomCase(t, "drops-intended-policy")
	keepsUnchanged(t, root.Dir)
	notes := root.Fix(t, runner.FixOptions{}).Report.Scenarios[0].Notes
	if !slices.Contains(notes, "An edit that overrides what you wrote needs --fix=all.") {
		t.Errorf("the notes are %q", notes)
	}
}
