package runner_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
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
	a := findingOn(t, report, resource).Advice
	if a.Found != found || a.Incomplete || !strings.Contains(a.Summary+"\n"+a.Diff, words) {
		t.Errorf("%s: want found=%v and %q, got %+v", resource, found, words, *a)
	}
	return a
}

// takeAdvice applies each distinct diff with a command. The folders of tests lie
// outside the current one, so it runs where the advice says.
func takeAdvice(t testing.TB, report *result.Report, command ...string) {
	t.Helper()
	taken := map[string]bool{"": true}
	for _, f := range report.Scenarios[0].Findings {
		if f.Advice == nil || !f.Advice.Found || taken[f.Advice.Diff] {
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
		actions[c.Address] = strings.Join(c.Change.Actions, " ")
		if c.Change.Importing != nil {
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

// ownedRoot is a root module on a real provider, which its owner runs with the engine alone.
type ownedRoot struct {
	Dir     string
	Options runner.Options
	env     []string
}

// newOwnedRoot copies a folder. env becomes the test's own.
func newOwnedRoot(t *testing.T, from, engine, provider, version string, env []string) *ownedRoot {
	t.Helper()
	r := &ownedRoot{Dir: t.TempDir(), Options: testOptions(t)}
	r.Options.Engines, r.Options.Providers, r.Options.NoAdvice = []string{engine}, map[string]string{provider: version}, false
	binary := testenv.Provider(t, testenv.Engine(t, engine), "hashicorp/"+provider, version).Binary
	must(t, os.CopyFS(r.Dir, os.DirFS(from)))
	_ = os.Remove(filepath.Join(r.Dir, "scenario.hcl")) // Not every folder has one.
	config := filepath.Join(t.TempDir(), "dev.tfrc")
	must(t, os.WriteFile(config, fmt.Appendf(nil, "provider_installation {\n  dev_overrides {\n    %q = %q\n  }\n}\n", "hashicorp/"+provider, filepath.Dir(binary)), 0o600))
	r.env = append(slices.Clip(env), "TF_CLI_CONFIG_FILE="+config)
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	return r
}

func (r *ownedRoot) Plain(t testing.TB, args ...string) string {
	t.Helper()
	return plainEngine(t, r.Options.Engines[0], r.Dir, r.env, args...)
}

// Check verifies the pending imports, with advice.
func (r *ownedRoot) Check(t *testing.T) *result.Report {
	t.Helper()
	report, err := runner.Check(t.Context(), runner.CheckOptions{Dir: r.Dir}, r.Options)
	must(t, err)
	return report
}

// Fix is check --fix.
func (r *ownedRoot) Fix(t *testing.T, fix runner.FixOptions) *runner.Fixed {
	t.Helper()
	return fixFolder(t, r.Dir, fix, r.Options)
}

func fixFolder(t *testing.T, dir string, fix runner.FixOptions, options runner.Options) *runner.Fixed {
	t.Helper()
	options.NoAdvice = false
	fixed, err := runner.Fix(t.Context(), runner.CheckOptions{Dir: dir}, fix, options)
	must(t, err)
	return fixed
}

// findingOn gives the first finding on a resource that has advice.
func findingOn(t testing.TB, report *result.Report, resource string) result.Finding {
	t.Helper()
	for _, f := range report.Scenarios[0].Findings {
		if f.Resource == resource && f.Advice != nil {
			return f
		}
	}
	t.Fatalf("no advice on %s:\n%s", resource, asJSON(t, report))
	return result.Finding{}
}

// wantClass requires the class of the advice on a resource, and some words in what it says.
func wantClass(t testing.TB, report *result.Report, resource string, class result.AdviceClass, words ...string) *result.Advice {
	t.Helper()
	f := findingOn(t, report, resource)
	text := strings.Join(append([]string{f.Help, f.Advice.Summary, f.Advice.Diff}, f.Advice.Cautions...), "\n")
	if f.Advice.Class != class || f.Advice.Incomplete || slices.ContainsFunc(words, func(w string) bool { return !strings.Contains(text, w) }) {
		t.Errorf("%s: want the class %q and %q, got %q and:\n%s\n%s", resource, class, words, f.Advice.Class, text, f.Advice.StopReason)
	}
	return f.Advice
}
