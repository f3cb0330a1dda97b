package runner_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

// Stock puts things into the store. Each is a name and more members of its JSON.
func (r *faultyRoot) Stock(t testing.TB, things map[string]string) {
	t.Helper()
	for name, members := range things {
		object := map[string]json.RawMessage{}
		must(t, json.Unmarshal([]byte("{"+members+"}"), &object))
		must(t, json.Unmarshal(fmt.Appendf(nil, `{"id": "thing-%s", "name": %[1]q}`, name), &object))
		if object["region"] == nil {
			object["region"] = json.RawMessage(`"local"`)
		}
		data, err := json.Marshal(object)
		must(t, err)
		must(t, os.WriteFile(filepath.Join(r.Store, "thing-"+name+".json"), data, 0o600))
	}
}

// Advise checks the pending imports, with advice.
func (r *faultyRoot) Advise(t *testing.T) *result.Report {
	t.Helper()
	r.Options.NoAdvice = false
	return r.Check(t, runner.CheckOptions{})
}

// wantAdvice requires the outcome and some words of the first advice on a resource.
func wantAdvice(t testing.TB, report *result.Report, resource string, found bool, words string) *result.Advice {
	t.Helper()
	for _, f := range report.Scenarios[0].Findings {
		if a := f.Advice; f.Resource == resource && a != nil {
			if a.Found != found || a.Incomplete || !strings.Contains(a.Summary+"\n"+a.Diff, words) {
				t.Errorf("%s: want found=%v and %q, got %+v", resource, found, words, *a)
			}
			return a
		}
	}
	t.Fatalf("no advice on %s:\n%s", resource, asJSON(t, report))
	return nil
}

// takeAdvice applies each distinct diff with a command. The folders of tests lie
// outside the current one, so it runs where the advice says.
func takeAdvice(t testing.TB, report *result.Report, command ...string) {
	t.Helper()
	taken := map[string]bool{"": true}
	for _, f := range report.Scenarios[0].Findings {
		if f.Advice == nil || taken[f.Advice.Diff] {
			continue
		}
		taken[f.Advice.Diff] = true
		cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
		cmd.Dir, cmd.Stdin = f.Advice.DiffRoot, strings.NewReader(f.Advice.Diff)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s\n%s", command, err, out, f.Advice.Diff)
		}
	}
}

// plainPlanner runs the engine itself, and returns what it prints.
type plainPlanner func(t testing.TB, args ...string) string

// plainChanges plans with the engine alone, and gives the action on each instance.
func plainChanges(t testing.TB, plain plainPlanner) map[string]string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "plan")
	plain(t, "plan", "-out", file)
	var plan struct {
		Changes []struct {
			Address string
			Change  struct {
				Actions   []string
				Importing *struct{}
			}
		} `json:"resource_changes"`
	}
	must(t, json.Unmarshal([]byte(plain(t, "show", "-json", file)), &plan))
	actions := map[string]string{}
	for _, c := range plan.Changes {
		if actions[c.Address] = strings.Join(c.Change.Actions, " "); c.Change.Importing != nil {
			actions[c.Address] = "import " + actions[c.Address]
		}
	}
	return actions
}

func wantCleanImports(t testing.TB, plain plainPlanner, addresses ...string) {
	t.Helper()
	actions := plainChanges(t, plain)
	for _, addr := range addresses {
		if actions[addr] != "import no-op" {
			t.Errorf("the engine alone plans %q for %s", actions[addr], addr)
		}
	}
}

func wantFile(t testing.TB, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	must(t, err)
	if difference := cmp.Diff(want, string(got)); difference != "" {
		t.Errorf("%s (-want +got):\n%s", filepath.Base(path), difference)
	}
}
