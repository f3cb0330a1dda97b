package runner_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

const recentEngine = "terraform@1.15.5"

// testOptions use real programs from the shared cache, and approve everything.
func testOptions(t testing.TB) runner.Options {
	return runner.Options{
		Engines: []string{recentEngine}, Source: "conda-forge", CacheDir: testenv.CacheDir(t), StateDir: t.TempDir(),
		NoAdvice: true, Approve: func(context.Context, []string) bool { return true },
	}
}

// writeFiles unpacks a txtar archive into dir. Text before the first file is main.tf.
func writeFiles(t testing.TB, dir, archive string) string {
	t.Helper()
	parsed := txtar.Parse([]byte(archive))
	if len(strings.TrimSpace(string(parsed.Comment))) > 0 {
		parsed.Files = append(parsed.Files, txtar.File{Name: "main.tf", Data: parsed.Comment})
	}
	for _, file := range parsed.Files {
		path := filepath.Join(dir, file.Name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, file.Data, 0o644))
	}
	return dir
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// faultyRoot is a root module on the test provider, whose cloud is the folder Store.
type faultyRoot struct {
	Dir, Store string
	Options    runner.Options
}

const faultyRequirement = `terraform {
  required_providers {
    faulty = { source = "` + testenv.FaultySource + `" }
  }
}
`

// newFaultyRoot writes an archive, in which $STORE is the store and $REQUIRE the
// provider's requirement, and a providers.tf unless the archive has one.
func newFaultyRoot(t testing.TB, archive string) *faultyRoot {
	t.Helper()
	r := &faultyRoot{Dir: filepath.Join(t.TempDir(), "root"), Store: t.TempDir(), Options: testOptions(t)}
	r.Options.Providers = map[string]string{"faulty": testenv.Faulty(t, testenv.FaultyBuild{})}
	r.Write(t, "-- providers.tf --\n$REQUIRE\nprovider \"faulty\" {\n  store = \"$STORE\"\n}\n")
	r.Write(t, archive)
	return r
}

// Write adds or replaces files.
func (r *faultyRoot) Write(t testing.TB, archive string) {
	t.Helper()
	writeFiles(t, r.Dir, strings.NewReplacer("$STORE", filepath.ToSlash(r.Store), "$REQUIRE", faultyRequirement).Replace(archive))
}

// Objects lists what exists in the store.
func (r *faultyRoot) Objects(t testing.TB) []string {
	t.Helper()
	names, err := fs.Glob(os.DirFS(r.Store), "*.json")
	must(t, err)
	return names
}

// Run runs the round trip, and requires that it leaves nothing.
func (r *faultyRoot) Run(t *testing.T) *result.Report {
	t.Helper()
	report := runFolder(t, r.Dir, r.Options)
	if left := r.Objects(t); len(left) > 0 {
		t.Errorf("left in the store: %v\n%s", left, asJSON(t, report))
	}
	return report
}

// Plain runs the engine itself in the folder, as its owner would.
func (r *faultyRoot) Plain(t testing.TB, args ...string) string {
	t.Helper()
	return plainEngine(t, r.Options.Engines[0], r.Dir, r.plainEnv(t), args...)
}

// PlainFails is Plain for a command that must fail.
func (r *faultyRoot) PlainFails(t testing.TB, args ...string) {
	t.Helper()
	if out, err := engineCommand(t, r.Options.Engines[0], r.Dir, r.plainEnv(t), args...).Output(); err == nil {
		t.Fatalf("%v succeeded:\n%s", args, out)
	}
}

func (r *faultyRoot) plainEnv(t testing.TB) []string {
	t.Helper()
	config := filepath.Join(t.TempDir(), "dev.tfrc")
	must(t, os.WriteFile(config, fmt.Appendf(nil, "provider_installation {\n  dev_overrides {\n    %q = %q\n  }\n  filesystem_mirror {\n    path = %q\n  }\n}\n",
		testenv.FaultySource, filepath.Dir(r.Options.Providers["faulty"]), filepath.Dir(config)), 0o600))
	return []string{"TF_CLI_CONFIG_FILE=" + config}
}

func engineCommand(t testing.TB, engine, dir string, env []string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), testenv.Engine(t, engine).Path, args...)
	cmd.Dir, cmd.Env = dir, append([]string{"CHECKPOINT_DISABLE=1", "HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}, env...)
	return cmd
}

// plainEngine runs an engine command that must succeed, and returns its standard output.
func plainEngine(t testing.TB, engine, dir string, env []string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := engineCommand(t, engine, dir, env, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s%s", engine, args, err, out, &stderr)
	}
	return string(out)
}

func runFolder(t *testing.T, dir string, options runner.Options) *result.Report {
	t.Helper()
	report, err := runner.Run(t.Context(), runner.Suite{Paths: []string{dir}}, options)
	must(t, err)
	return report
}

func casePath(name string) string { return filepath.Join("..", "testdata", "cases", name) }

func asJSON(t testing.TB, report *result.Report) string {
	t.Helper()
	brief := *report
	brief.Scenarios = slices.Clone(report.Scenarios)
	for i := range brief.Scenarios {
		brief.Scenarios[i].Timings = nil
	}
	data, err := json.MarshalIndent(brief, "", " ")
	must(t, err)
	return string(data)
}

// describe lists the findings of a severity as "[change] kind stage resource paths...".
func describe(report *result.Report, severity result.Severity) []string {
	var lines []string
	for _, s := range report.Scenarios {
		for _, f := range s.Findings {
			if f.Severity == severity {
				words := append([]string{string(f.Change), string(f.Kind), string(f.Stage), f.Resource}, f.Paths...)
				lines = append(lines, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
			}
		}
	}
	return lines
}

// wantErrors requires an exit status and exactly these error findings.
func wantErrors(t testing.TB, report *result.Report, exit int, errors ...string) {
	t.Helper()
	difference := cmp.Diff(errors, describe(report, result.Error), cmpopts.EquateEmpty(), cmpopts.SortSlices(strings.Compare))
	if difference != "" || report.ExitCode() != exit {
		t.Fatalf("exit %d, want %d; errors (-want +got):\n%s\n%s", report.ExitCode(), exit, difference, asJSON(t, report))
	}
}

// wantStatuses requires the statuses of these resources.
func wantStatuses(t testing.TB, report *result.Report, want map[string]result.Status) {
	t.Helper()
	got := map[string]result.Status{}
	for _, r := range report.Scenarios[0].Resources {
		got[r.Address] = r.Status
	}
	maps.DeleteFunc(got, func(addr string, _ result.Status) bool { return want[addr] == "" })
	if difference := cmp.Diff(want, got, cmpopts.EquateEmpty()); difference != "" {
		t.Errorf("statuses (-want +got):\n%s\n%s", difference, asJSON(t, report))
	}
}

// wantText requires that the report, as JSON, holds a text.
func wantText(t testing.TB, report *result.Report, text string) {
	t.Helper()
	quoted, err := json.Marshal(text)
	must(t, err)
	if all := asJSON(t, report); !strings.Contains(all, string(quoted[1:len(quoted)-1])) {
		t.Errorf("the report does not say %q:\n%s", text, all)
	}
}

// contents maps every file below dir to its mode, time and bytes.
func contents(t testing.TB, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		var data []byte
		if info.Mode().IsRegular() {
			data, err = os.ReadFile(path)
		}
		files[path] = fmt.Sprintln(info.Mode(), info.ModTime(), string(data))
		return err
	}))
	return files
}

// keepsUnchanged requires that the folders are the same at the end of the test as now.
func keepsUnchanged(t *testing.T, dirs ...string) {
	t.Helper()
	for _, dir := range dirs {
		before := contents(t, dir)
		t.Cleanup(func() {
			if difference := cmp.Diff(before, contents(t, dir)); difference != "" {
				t.Errorf("%s was changed:\n%s", dir, difference)
			}
		})
	}
}

// onEngines runs a test on a sample of the engines.
func onEngines(t *testing.T, test func(t *testing.T, engine string)) {
	t.Helper()
	onEach(t, testenv.Sample(t, testenv.Engines), test)
}

func onEach(t *testing.T, engines []string, test func(t *testing.T, engine string)) {
	t.Helper()
	for _, engine := range engines {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			test(t, engine)
		})
	}
}

func commandCount(report *result.Report, stage string) int {
	count := 0
	for _, command := range report.Scenarios[0].Timings.Commands {
		if stage == "" || command.Stage == stage {
			count++
		}
	}
	return count
}
