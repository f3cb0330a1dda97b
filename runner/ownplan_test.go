package runner_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

func verdictCase(name string) string { return filepath.Join("..", "testdata", "verdicts", name) }

func wantVerdict(t testing.TB, report *result.Report, exit int, lines ...string) {
	t.Helper()
	difference := cmp.Diff(lines, verdictLines(report), cmpopts.EquateEmpty(), cmpopts.SortSlices(strings.Compare))
	if difference != "" || report.ExitCode() != exit {
		t.Fatalf("exit %d, want %d (-want +got):\n%s\n%s", report.ExitCode(), exit, difference, asJSON(t, report))
	}
}

func causesOf(report *result.Report) (causes []string) {
	for _, f := range report.Scenarios[0].Findings {
		causes = append(causes, f.Cause...)
	}
	return causes
}

func TestVerdictCases(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		exit        int
		lines       []string
		cause, says string
	}{
		"held-back-replace": {
			2, []string{"error replace random_integer.port", "other update terraform_data.limit"},
			"terraform_data.limit", "With terraform_data.limit left unchanged, the import has no change.",
		},
		"ignored-import": {2, []string{"error skipped-import terraform_data.db"}, "", "names another object"},
		"knock-on": {
			2, []string{"error drift terraform_data.network", "error knock-on terraform_data.database"}, "terraform_data.network", "destroy and recreate",
		},
		"prevent-destroy": {1, []string{"other replace terraform_data.database"}, "", "the imports are clean, but the root's own plan fails"},
		"replace-triggered-by": {
			2, []string{"error replace terraform_data.server", "other update terraform_data.release"},
			"terraform_data.release", "Apply the change of terraform_data.release first",
		},
		"same-object-destroyed": {2, []string{"error duplicate terraform_data.new"}, "terraform_data.old", "`moved` block"},
		"unrelated-destroy":     {0, []string{"other delete terraform_data.database", "other update terraform_data.label"}, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			onEngines(t, func(t *testing.T, engine string) {
				options := testOptions(t)
				options.Engines = []string{engine}
				report, err := runner.Check(t.Context(), runner.CheckOptions{Dir: verdictCase(name)}, options)
				must(t, err)
				wantVerdict(t, report, c.exit, c.lines...)
				if wantText(t, report, c.says); strings.Join(causesOf(report), " ") != c.cause {
					t.Errorf("the cause is %q, want %q", causesOf(report), c.cause)
				}
			})
		})
	}
}

func TestImportsOnlyFailsOnAnyOtherChange(t *testing.T) {
	t.Parallel()
	report, err := runner.Check(t.Context(), runner.CheckOptions{Dir: verdictCase("unrelated-destroy"), ImportsOnly: true}, testOptions(t))
	must(t, err)
	wantErrors(t, report, 2)
}

func TestAFailedPlanNeverPasses(t *testing.T) {
	t.Parallel()
	root := existing(t, recentEngine, lostZone)
	root.Write(t, thing("up", "zone = \"z\"\nfault = \"lost-zone\"\nlifecycle { prevent_destroy = true }")+importOf("up"))
	report := root.Check(t, runner.CheckOptions{})
	wantErrors(t, report, 2, "replace import faulty_thing.up zone")
	wantText(t, report, "as prevent_destroy is set")

	root.Write(t, "-- scenario.hcl --\nignore {\nresource = \"faulty_thing.up\"\npaths = [\"zone\"]\nreason = \"accepted\"\n}")
	report = root.Check(t, runner.CheckOptions{})
	wantErrors(t, report, 1, "replace import faulty_thing.up zone")
	wantText(t, report, "own plan fails")
}

func TestAnErrorInANewResourceSpoilsNoVerdict(t *testing.T) {
	t.Parallel()
	root := existing(t, recentEngine, lostZone)
	root.Write(t, lostZone+"variable \"ready\" { default = false }\n"+
		thing("new", "lifecycle {\nprecondition {\ncondition = var.ready\nerror_message = \"Not yet.\"\n}\n}")+importOf("up"))
	report := root.Check(t, runner.CheckOptions{})
	wantErrors(t, report, 1, "replace import faulty_thing.up zone")
	wantText(t, report, "Not yet.")
}

func TestACleanRootNeedsOnePlan(t *testing.T) {
	t.Parallel()
	const things = "variable \"names\" { default = [%s] }\nresource \"faulty_thing\" \"n\" {\nfor_each = toset(var.names)\nname = each.key\n}\n"
	root := applied(t, recentEngine, fmt.Sprintf(things, `"old", "x"`))
	root.Plain(t, "state", "rm", `faulty_thing.n["x"]`)
	root.Write(t, "-- imports.tf --\nimport {\nfor_each = toset(slice(var.names, 1, 2))\nto = faulty_thing.n[each.key]\nid = \"thing-${each.key}\"\n}")
	report := root.Check(t, runner.CheckOptions{})
	// They are plan and show.
	if wantVerdict(t, report, 0); commandCount(report, "import") != 2 {
		t.Errorf("commands: %+v", report.Scenarios[0].Timings.Commands)
	}
}

func TestSavedPlansHonourRules(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(verdictCase("knock-on"))))
	saved, shown := filepath.Join(dir, "plan.bin"), filepath.Join(dir, "plan.json")
	plainEngine(t, recentEngine, dir, nil, "plan", "-out", saved)
	must(t, os.WriteFile(shown, []byte(plainEngine(t, recentEngine, dir, nil, "show", "-json", saved)), 0o600))
	writeFiles(t, dir, "-- scenario.hcl --\nignore {\nresource = \"terraform_data.network\"\npaths = [\"input\"]\nreason = \"accepted\"\n}")
	report, err := runner.CheckPlans(runner.PlanOptions{Paths: []string{saved, shown}})
	must(t, err)
	wantVerdict(t, report, 2, "error knock-on terraform_data.database", "error knock-on terraform_data.database")
}
