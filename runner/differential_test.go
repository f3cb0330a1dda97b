package runner_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/internal/testenv/rootgen"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// generatedRoot is a root of rootgen's, with its prior state applied by the plain engine.
type generatedRoot struct {
	*ownedRoot
	model   *rootgen.Root
	imports []rootgen.Import
}

func newGeneratedRoot(t *testing.T, seed int) *generatedRoot {
	t.Helper()
	engine := testenv.Engines[seed%len(testenv.Engines)]
	r := &generatedRoot{
		ownedRoot: newOwnedRoot(t, t.TempDir(), engine, "random", "3.9.0", nil),
		model:     rootgen.New(uint64(seed), engine == testenv.Engines[0]),
	}
	r.write(t, r.model.Before())
	r.Plain(t, "get")
	if r.model.Workspace != "" {
		r.Plain(t, "workspace", "new", r.model.Workspace)
	}
	ids := map[string]string{}
	for line := range strings.Lines(r.Plain(t, "apply", "-auto-approve", "-json")) {
		var event struct {
			Hook struct {
				Resource struct{ Addr string }
				ID       string `json:"id_value"`
			}
		}
		if json.Unmarshal([]byte(line), &event) == nil && event.Hook.ID != "" {
			ids[event.Hook.Resource.Addr] = event.Hook.ID
		}
	}
	r.imports = r.model.Imports(ids)
	r.write(t, r.model.After(r.imports, true))
	return r
}

func (r *generatedRoot) write(t *testing.T, files map[string]string) {
	t.Helper()
	for name, text := range files {
		writeFiles(t, r.Dir, "-- "+name+" --\n"+text)
	}
}

// plainEntry is an entry of resource_changes. The oracle reads plans with no code of the product's.
type plainEntry struct {
	Address, Type string
	MovedFrom     string `json:"previous_address"`
	Change        struct {
		Actions   []string
		Before    struct{ ID string }
		Importing *struct{}
	}
}

func (e plainEntry) action() string {
	if len(e.Change.Actions) == 2 {
		return "replace"
	}
	return e.Change.Actions[0]
}

func (e plainEntry) destroyed() bool { return slices.Contains(e.Change.Actions, "delete") }

// plainPlan returns false if the plan fails.
func (r *generatedRoot) plainPlan(t *testing.T) ([]plainEntry, bool) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "plan")
	if out, err := engineCommand(t, r.Options.Engines[0], r.Dir, r.env, "plan", "-no-color", "-out", file).CombinedOutput(); err != nil {
		t.Logf("the plan fails:\n%s", out)
		return nil, false
	}
	var shown struct {
		Entries []plainEntry `json:"resource_changes"`
	}
	must(t, json.Unmarshal([]byte(r.Plain(t, "show", "-json", file)), &shown))
	return shown.Entries, true
}

// oracle applies the table in docs/check.md to a plan. Its lines are as those of verdictLines.
func (r *generatedRoot) oracle(entries []plainEntry) (lines []string) {
	imports := slices.DeleteFunc(slices.Clone(entries), func(e plainEntry) bool { return e.Change.Importing == nil })
	severity := map[bool]string{true: "error", false: "warning"}
	same := func(a, b plainEntry) bool {
		return a.Address != b.Address && a.Type == b.Type && a.Change.Before.ID == b.Change.Before.ID
	}
	for _, imp := range imports {
		others := slices.DeleteFunc(slices.Clone(entries), func(e plainEntry) bool { return !same(e, imp) })
		if len(others) > 0 {
			lines = append(lines, severity[slices.ContainsFunc(others, plainEntry.destroyed)]+" duplicate "+imp.Address)
		}
		updatedElsewhere := slices.ContainsFunc(others, func(e plainEntry) bool { return e.action() == "update" && e.Change.Importing == nil })
		if imp.destroyed() {
			lines = append(lines, "error replace "+imp.Address)
		} else if imp.action() != "no-op" || updatedElsewhere {
			lines = append(lines, "error drift "+imp.Address)
		}
	}
	for _, e := range entries {
		if e.Change.Importing != nil {
			continue
		}
		if i := slices.IndexFunc(r.imports, func(imp rootgen.Import) bool { return imp.To == e.Address }); i >= 0 {
			lines = append(lines, severity[r.imports[i].ObjectID != e.Change.Before.ID]+" skipped-import "+e.Address)
		}
		duplicate := slices.ContainsFunc(imports, func(imp plainEntry) bool { return same(e, imp) })
		switch upstream := r.model.DependsOn(e.Address); {
		case e.action() == "no-op":
		case !duplicate && slices.ContainsFunc(imports, func(imp plainEntry) bool { return slices.Contains(upstream, imp.Address) }):
			lines = append(lines, severity[e.destroyed()]+" knock-on "+e.Address)
		case e.MovedFrom != "" && e.action() == "replace":
			lines = append(lines, "error replace "+e.Address)
		case e.MovedFrom != "":
			lines = append(lines, severity[e.destroyed()]+" drift "+e.Address)
		case !duplicate:
			lines = append(lines, "other "+e.action()+" "+e.Address)
		}
	}
	return lines
}

// verdictLines lists findings as "severity kind address", and other changes as "other action address".
func verdictLines(report *result.Report) (lines []string) {
	for _, s := range report.Scenarios {
		for _, f := range s.Findings {
			lines = append(lines, fmt.Sprint(f.Severity, " ", f.Kind, " ", f.Resource))
		}
		for _, change := range s.OtherChanges {
			lines = append(lines, "other "+change.Action+" "+change.Address)
		}
	}
	return lines
}

func TestCheckAgreesWithThePlainEngine(t *testing.T) {
	t.Parallel()
	for seed := range testenv.Count(20, 500) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			root := newGeneratedRoot(t, seed)
			root.Options.NoAdvice, root.Options.NoProbe = true, seed%10 > 0
			report := root.Check(t)
			entries, plans := root.plainPlan(t)
			if !plans {
				if report.ExitCode() == result.ExitClean {
					t.Fatalf("exit 0, though the plan fails\n%s", asJSON(t, report))
				}
				root.write(t, root.model.After(root.imports, false))
				var unprotected bool
				if entries, unprotected = root.plainPlan(t); !unprotected {
					t.Fatal("the plan fails without prevent_destroy too")
				}
			}
			want, exit := root.oracle(entries), result.ExitUnverified
			moves := slices.ContainsFunc(entries, func(e plainEntry) bool { return e.MovedFrom != "" })
			if len(root.imports) == 0 && !moves {
				want = nil // With no import block and no move, check does not plan.
			}
			if slices.ContainsFunc(want, func(line string) bool { return strings.HasPrefix(line, "error") }) {
				exit = result.ExitFindings
			} else if moves || slices.ContainsFunc(entries, func(e plainEntry) bool { return e.Change.Importing != nil }) {
				exit = result.ExitClean
			}
			t.Logf("exit %d: %q", report.ExitCode(), want)
			difference := cmp.Diff(want, verdictLines(report), cmpopts.EquateEmpty(), cmpopts.SortSlices(strings.Compare))
			if difference != "" || plans && report.ExitCode() != exit {
				for _, name := range []string{"main.tf", "m/main.tf", "imports.tf"} {
					text, _ := os.ReadFile(filepath.Join(root.Dir, name))
					t.Logf("%s:\n%s", name, text)
				}
				t.Errorf("exit %d, want %d (-want +got):\n%s\n%s", report.ExitCode(), exit, difference, asJSON(t, report))
			}
		})
	}
}
