package runner_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

const healthy = `resource "faulty_thing" "ok" {
  count = 6
  name  = "ok${count.index}"
}
`

func onlyCrash(t *testing.T, report *result.Report) *result.Crash {
	t.Helper()
	if findings := report.Scenarios[0].Findings; len(findings) != 1 || findings[0].Crash == nil {
		t.Fatalf("want one finding, a crash:\n%s", asJSON(t, report))
	}
	return report.Scenarios[0].Findings[0].Crash
}

func TestCrashes(t *testing.T) {
	t.Parallel()
	engines := []string{recentEngine, "tofu@1.11.5"}
	for _, c := range []struct {
		fault, stage, function string
		cause                  result.CrashCause
	}{
		{"panic-on-validate", "validate", "panicOnValidate", result.CausePanic},
		{"panic-on-plan", "validate", "panicOnPlan", result.CausePanic},
		{"panic-on-create", "apply", "panicOnCreate", result.CausePanic},
		{"panic-on-read", "replan", "panicOnRead", result.CausePanic},
		{"panic-on-import", "import", "panicOnImport", result.CausePanic},
		{"exit-on-import", "import", "", result.CauseExit},
		{"kill-on-read", "replan", "", result.CauseKilled},
		{"oom-on-read", "replan", "", result.CauseOutOfMemory},
	} {
		for _, engine := range engines {
			for _, noHost := range []bool{false, true} {
				if noHost && (c.cause != result.CausePanic || !slices.Contains(testenv.Sample(t, engines), engine)) {
					continue
				}
				t.Run(fmt.Sprintf("%s on %s, no host %t", c.fault, engine, noHost), func(t *testing.T) {
					t.Parallel()
					root := newFaultyRoot(t, healthy+thing("bad", fmt.Sprintf("fault = %q", c.fault)))
					root.Options.Engines, root.Options.NoHost = []string{engine}, noHost
					if c.stage == "apply" || noHost && c.stage == "validate" {
						// A create that is in flight beside the culprit may be lost.
						root.Write(t, healthy+thing("bad", fmt.Sprintf("fault = %q\ndepends_on = [faulty_thing.ok]", c.fault)))
					}
					report := root.Run(t)
					crash := onlyCrash(t, report)
					if !strings.HasSuffix(crash.Function, c.function) || crash.Cause != c.cause || crash.Provider != testenv.FaultySource {
						t.Errorf("got %+v", crash)
					}
					// Without the host, a culprit may be unknown, but never wrong.
					if noHost && report.Scenarios[0].Findings[0].Resource == "" && c.stage == "validate" {
						wantErrors(t, report, 2, "crash "+c.stage)
						return
					}
					wantErrors(t, report, 2, "crash "+c.stage+" faulty_thing.bad")
					wantStatuses(t, report, statuses{"faulty_thing.ok[0]": passed, "faulty_thing.ok[5]": passed, "faulty_thing.bad": failed})
				})
			}
		}
	}
}

func TestCrashWhileDestroyingNamesWhatIsLeft(t *testing.T) {
	t.Parallel()
	root := newFaultyRoot(t, healthy+thing("bad", `fault = "panic-on-delete"`)+"-- scenario.hcl --\nparallelism = 1")
	report := runFolder(t, root.Dir, root.Options)
	wantErrors(t, report, 1, "crash destroy faulty_thing.bad")
	if left := report.Scenarios[0].Leftovers; len(left) != 1 || left[0].ID != "thing-bad" || len(root.Objects(t)) != 1 {
		t.Errorf("store %v\n%s", root.Objects(t), asJSON(t, report))
	}
}

func TestModelledCrashes(t *testing.T) {
	t.Parallel()
	models, err := filepath.Glob("../testdata/models/*/scenario.hcl")
	if err != nil || len(models) != 4 {
		t.Fatalf("want four models, got %v (%v)", models, err)
	}
	for _, model := range models {
		t.Run(filepath.Base(filepath.Dir(model)), func(t *testing.T) {
			t.Parallel()
			root := newFaultyRoot(t, "")
			root.Dir, root.Options.Vars = filepath.Dir(model), map[string]string{"store": root.Store}
			report := root.Run(t)
			onlyCrash(t, report)
			counts := map[result.Status]int{}
			for _, r := range report.Scenarios[0].Resources {
				counts[r.Status]++
			}
			if counts[passed] != 20 || counts[failed] != 1 || report.ExitCode() != 2 {
				t.Errorf("want 20 passed and the culprit failed:\n%s", asJSON(t, report))
			}
		})
	}
}

func TestEngineThatDies(t *testing.T) {
	t.Parallel()
	// The engine is the parent of the shell of a provisioner.
	root := newFaultyRoot(t, `resource "terraform_data" "d" {
  provisioner "local-exec" { command = "kill -9 $PPID" }
}`)
	report := root.Run(t)
	if crash := onlyCrash(t, report); crash.Provider != "terraform" || crash.Cause != result.CauseKilled {
		t.Errorf("got %+v", crash)
	}
}

func TestTimeLimits(t *testing.T) {
	t.Parallel()
	t.Run("a hang in apply is stopped, and the rest destroyed", func(t *testing.T) {
		t.Parallel()
		root := newFaultyRoot(t, thing("a", "")+thing("b", "fault = \"hang-on-create\"\ndepends_on = [faulty_thing.a]"))
		root.Options.Timeout = 10 * time.Second
		report := root.Run(t)
		wantErrors(t, report, 1)
		wantText(t, report, "time limit of 10s")
	})
	t.Run("a read that ignores the stop is killed, and all destroyed", func(t *testing.T) {
		t.Parallel()
		root := newFaultyRoot(t, thing("a", `fault = "stuck-on-read"`))
		root.Options.Timeout = 10 * time.Second
		wantErrors(t, root.Run(t), 1)
	})
	t.Run("a destroy that hangs names what is left, and cleanup finishes it", func(t *testing.T) {
		t.Parallel()
		root := newFaultyRoot(t, thing("a", `fault = "hang-on-delete"`))
		root.Options.DestroyTimeout = 5 * time.Second
		report := runFolder(t, root.Dir, root.Options)
		wantErrors(t, report, 1)
		wantText(t, report, "thing-a")

		dry, err := runner.Cleanup(t.Context(), runner.CleanupOptions{DryRun: true}, root.Options)
		must(t, err)
		if len(dry.Scenarios) != 1 || len(dry.Scenarios[0].Leftovers) != 1 || len(root.Objects(t)) != 1 {
			t.Fatalf("a dry run must name it and leave it:\n%s", asJSON(t, dry))
		}
		object := filepath.Join(root.Store, "thing-a.json")
		stored, err := os.ReadFile(object)
		must(t, err)
		must(t, os.WriteFile(object, []byte(strings.ReplaceAll(string(stored), "hang-on-delete", "")), 0o600))
		must(t, os.RemoveAll(root.Dir))
		root.Options.DestroyTimeout = 0
		for _, runs := range []int{1, 0} {
			cleaned, err := runner.Cleanup(t.Context(), runner.CleanupOptions{}, root.Options)
			must(t, err)
			if wantErrors(t, cleaned, 0); len(cleaned.Scenarios) != runs || len(root.Objects(t)) != 0 {
				t.Fatalf("store %v\n%s", root.Objects(t), asJSON(t, cleaned))
			}
		}
	})
}
