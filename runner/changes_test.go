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

func movedBlock(from, to string) string {
	return fmt.Sprintf("moved {\nfrom = %s\nto = %s\n}\n", from, to)
}

func dataBlock(name, arguments string) string {
	return fmt.Sprintf("resource \"terraform_data\" %q {\n%s\n}\n", name, arguments)
}

// wantChanges requires an exit status, and the findings of the plan stage as "[change] severity action resource origin".
func wantChanges(t *testing.T, report *result.Report, exit int, want ...string) {
	t.Helper()
	var got []string
	for _, f := range report.Scenarios[0].Findings {
		if f.Kind == result.KindReplace {
			f.Action = "replace"
		}
		if f.Stage == result.StagePlan {
			got = append(got, strings.TrimSpace(fmt.Sprintln(f.Change, f.Severity, f.Action, f.Resource, f.Origin)))
		}
	}
	difference := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.SortSlices(strings.Compare))
	if difference != "" || report.ExitCode() != exit {
		t.Fatalf("exit %d, want %d (-want +got):\n%s\n%s", report.ExitCode(), exit, difference, asJSON(t, report))
	}
}

// savePlans has the plain engine plan, requires its summary line, and gives the plan in both forms.
func (r *faultyRoot) savePlans(t *testing.T, summary string) []string {
	t.Helper()
	saved, shown := filepath.Join(t.TempDir(), "plan.bin"), filepath.Join(t.TempDir(), "plan.json")
	if out := r.Plain(t, "plan", "-no-color", "-out", saved); !strings.Contains(out, summary) {
		t.Fatalf("the plain engine does not say %q:\n%s", summary, out)
	}
	must(t, os.WriteFile(shown, []byte(r.Plain(t, "show", "-json", saved)), 0o600))
	return []string{saved, shown}
}

func TestPendingMovesAreJudged(t *testing.T) {
	t.Parallel()
	const call = "module \"m\" { source = \"./m\" }\n"
	root := applied(t, recentEngine, call+dataBlock("a", "")+dataBlock("b", "input = 1")+dataBlock("c", "")+dataBlock("d", "")+
		dataBlock("taken", "")+dataBlock("other", "")+"-- m/main.tf --\n"+dataBlock("old", "triggers_replace = 1"))
	inRecursive := runner.CheckOptions{Roots: runner.Roots{Recursive: true, AllowEmpty: true}}

	// A root whose blocks are done needs no plan, and no value for its variable.
	root.Write(t, "-- done.tf --\nvariable \"unset\" {}\n"+movedBlock("terraform_data.gone", "terraform_data.a"))
	report := root.Check(t, inRecursive)
	if s := report.Scenarios[0]; report.ExitCode() != 0 || s.Status != result.Skipped || commandCount(report, "import") != 0 {
		t.Fatal(asJSON(t, report))
	}
	must(t, os.Remove(filepath.Join(root.Dir, "done.tf")))

	root.Write(t, call+dataBlock("a2", "")+dataBlock("b2", "input = 2")+dataBlock("taken", "")+
		movedBlock("terraform_data.a", "terraform_data.a2")+movedBlock("terraform_data.b", "terraform_data.b2")+
		movedBlock("terraform_data.c", "terraform_data.typo")+movedBlock("terraform_data.d", "terraform_data.taken")+
		"-- m/main.tf --\n"+dataBlock("new", "triggers_replace = 2")+movedBlock("terraform_data.old", "terraform_data.new"))
	plans := root.savePlans(t, "1 to add, 1 to change, 4 to destroy")
	want := []string{
		"warning update terraform_data.b2 configuration", "error replace module.m.terraform_data.new configuration",
		"error delete terraform_data.typo configuration",
	}
	report = root.Check(t, inRecursive)
	wantChanges(t, report, 2, append(want, "error delete terraform_data.d configuration")...)
	wantStatuses(t, report, statuses{"terraform_data.a2": passed, "terraform_data.b2": passed})
	if others := report.Scenarios[0].OtherChanges; len(others) != 1 || others[0].Address != "terraform_data.other" {
		t.Errorf("other changes: %v", others)
	}
	// A block that does not name the severity accepts no destroy.
	root.Write(t, "-- scenario.hcl --\nexpect \"drift\" {\nresource = \"terraform_data.typo\"\nreason = \"meant\"\n}\n")
	for _, path := range plans {
		report, err := runner.CheckPlans(runner.PlanOptions{Paths: []string{path}, Dir: root.Dir})
		must(t, err)
		wantChanges(t, report, 2, want...)
		wantStatuses(t, report, statuses{"terraform_data.typo": result.Failed})
	}
}

func TestNoChangesTellsOrigins(t *testing.T) {
	t.Parallel()
	same := thing("filled", "") + thing("drifted", `value = "v"`) + thing("deleted", "") + thing("rezoned", `zone = "z"`) +
		thing("follower", "value = faulty_thing.deleted.id")
	root := applied(t, recentEngine, same+thing("edited", `value = "v"`)+thing("both", `value = "v"`)+thing("dropped", "")+
		thing("forgotten", ""))
	noChanges := runner.CheckOptions{NoChanges: true}
	report := root.Check(t, noChanges)
	// They are plan and show.
	if wantChanges(t, report, 0); commandCount(report, "import") != 2 {
		t.Errorf("commands: %+v", report.Scenarios[0].Timings.Commands)
	}

	root.Stock(t, map[string]string{
		"filled": `"value": "live"`, "drifted": `"value": "live"`, "both": `"value": "live"`, "rezoned": `"zone": "live"`,
	})
	must(t, os.Remove(filepath.Join(root.Store, "thing-deleted.json")))
	root.Write(t, same+thing("edited", "")+thing("both", "")+thing("added", "")+
		"removed {\nfrom = faulty_thing.forgotten\nlifecycle { destroy = false }\n}\n")
	plans := root.savePlans(t, "3 to add, 5 to change, 2 to destroy")
	want := []string{
		"error update faulty_thing.filled outside", "error update faulty_thing.drifted outside",
		"error create faulty_thing.deleted outside", "error replace faulty_thing.rezoned outside",
		"error update faulty_thing.edited configuration", "error update faulty_thing.both configuration",
		"error create faulty_thing.added configuration", "error delete faulty_thing.dropped configuration",
	}
	const follower = "error update faulty_thing.follower "
	// A saved plan in binary form has no references.
	for i, origin := range []string{"configuration", "outside"} {
		report, err := runner.CheckPlans(runner.PlanOptions{Paths: plans[i : i+1], NoChanges: true})
		must(t, err)
		wantChanges(t, report, 2, append(want, follower+origin)...)
	}

	// Only the value that was added outside is written. The others would override or undo what the user wrote.
	root.Options.NoAdvice, noChanges.Dir = false, root.Dir
	fixed, err := runner.Fix(t.Context(), noChanges, runner.FixOptions{}, root.Options)
	must(t, err)
	wantChanges(t, fixed.Report, 2, append(want[1:], follower+"outside")...)
	wantText(t, fixed.Report, "it was deleted outside Terraform")
	wantText(t, fixed.Report, "To keep the object as it is")
	root.savePlans(t, "3 to add, 4 to change, 2 to destroy")
}
