//go:build slow

package runner_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

func TestFixKeepsAReferenceToWhatChanges(t *testing.T) {
	t.Parallel()
	const upstream = "-- upstream.tf --\nresource \"faulty_thing\" \"upstream\" {\n  name  = \"upstream\"\n  value = \"old\"\n}\n"
	root := newFaultyRoot(t, upstream)
	root.Plain(t, "apply", "-auto-approve")
	root.Write(t, `
resource "faulty_thing" "follower" {
  name  = "follower"
  value = faulty_thing.upstream.value
}
resource "faulty_thing" "other" {
  name = "other"
}
`+strings.Replace(upstream, "old", "new", 1)+importOf("follower", "other"))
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
	if !slices.Contains(notes, "Edits that override what you wrote, or a default, are written only by --fix=all.") {
		t.Errorf("the notes are %q", notes)
	}
}

// unprotectedPlan gives the plain engine's entries by address, and whether the plan succeeds
// as it is written. If prevent_destroy refuses it, the entries are those without that.
func (r *generatedRoot) unprotectedPlan(t *testing.T) (byAddress map[string]plainEntry, succeeds bool) {
	t.Helper()
	entries, succeeds := r.plainPlan(t)
	if !succeeds {
		for _, name := range []string{"main.tf", "m/main.tf"} {
			text, err := os.ReadFile(filepath.Join(r.Dir, name))
			must(t, err)
			must(t, os.WriteFile(filepath.Join(r.Dir, name), bytes.ReplaceAll(text, []byte("prevent_destroy = true"), nil), 0o644))
			defer func() { must(t, os.WriteFile(filepath.Join(r.Dir, name), text, 0o644)) }()
		}
		var unprotected bool
		if entries, unprotected = r.plainPlan(t); !unprotected {
			t.Fatal("the plan fails without prevent_destroy too")
		}
	}
	byAddress = map[string]plainEntry{}
	for _, e := range entries {
		byAddress[e.Address] = e
	}
	return byAddress, succeeds
}

func TestFixNeverMakesThePlainPlanWorse(t *testing.T) {
	t.Parallel()
	const roots = 90
	var edited atomic.Int32
	t.Cleanup(func() {
		if t.Logf("--fix=all edited %d of %d roots", edited.Load(), roots); edited.Load() == 0 {
			t.Error("so nothing was tested")
		}
	})
	// milder lists what an edit may make of an action, other than leave it.
	milder := map[string][]string{"replace": {"update", "no-op"}, "update": {"no-op"}}
	for seed := range roots {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			root := newGeneratedRoot(t, seed)
			root.Options.NoProbe = true
			before, succeeded := root.unprotectedPlan(t)
			fixed := root.Fix(t, runner.FixOptions{Overrides: true})
			if fixed.Patch == "" {
				return
			}
			edited.Add(1)
			t.Log(fixed.Patch)
			after, succeeds := root.unprotectedPlan(t)
			if succeeded && !succeeds || len(after) != len(before) || strings.Contains(fixed.Patch, "/m/main.tf") {
				t.Fatalf("the plan fails now or has other resources, or the module was edited: %v", after)
			}
			better := false
			for addr, was := range before {
				now := after[addr]
				if now.Address == "" || (was.Change.Importing == nil) != (now.Change.Importing == nil) || was.Change.Before.ID != now.Change.Before.ID {
					t.Fatalf("%s is another object now, or none", addr)
				}
				if slices.Contains(milder[was.action()], now.action()) {
					better = true
				} else if now.action() != was.action() {
					t.Errorf("%s: %s became %s", addr, was.action(), now.action())
				}
			}
			if !better {
				t.Error("the edit did no good")
			}
			if again := root.Fix(t, runner.FixOptions{Overrides: true}).Patch; again != "" {
				t.Errorf("a second run edits:\n%s", again)
			}
		})
	}
}
