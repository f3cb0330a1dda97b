package runner_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

// recordDescribed records a clean check of one import, whose API gives this reply.
func recordDescribed(t *testing.T, reply string) (dir string, options runner.Options) {
	t.Helper()
	root := newFaultyRoot(t, `resource "faulty_described" "a" { name = "a" }
import {
  to = faulty_described.a
  id = "a"
}`)
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, reply) }))
	defer api.Close()
	t.Setenv("FAULTY_URL", api.URL)
	dir = t.TempDir()
	report, err := runner.Check(t.Context(), runner.CheckOptions{Dir: root.Dir, Record: runner.Record{Dir: dir}}, root.Options)
	must(t, err)
	wantErrors(t, report, result.ExitClean)
	return dir, root.Options
}

func mutateFolder(t *testing.T, suite runner.Suite, mutate runner.MutateOptions, options runner.Options) *result.Report {
	t.Helper()
	report, err := runner.Mutate(t.Context(), suite, mutate, options)
	must(t, err)
	return report
}

func mutationsFound(report *result.Report) (lines []string) {
	for _, f := range report.Scenarios[0].Findings {
		function := f.Crash.Function[strings.LastIndex(f.Crash.Function, ".")+1:]
		lines = append(lines, fmt.Sprint(f.Resource, " ", function, " ", f.Mutation.Change, " ", f.Mutation.Path, " ", f.Mutation.Confirmed))
	}
	return lines
}

func TestMutateFindsTheModelledCrashes(t *testing.T) {
	dir, options := recordDescribed(t, `{"cluster": {"endpoint": "a.example", "size": 3}, "certificates": ["a"]}`)
	keepsUnchanged(t, dir)
	suite, out := runner.Suite{Paths: []string{dir}}, filepath.Join(t.TempDir(), "crashes")
	report := mutateFolder(t, suite, runner.MutateOptions{Out: out}, options)
	if difference := cmp.Diff([]string{
		"faulty_described.a readEndpoint omit-field cluster.endpoint true",
		"faulty_described.a expandItems null-element certificates true",
	}, mutationsFound(report)); difference != "" || report.ExitCode() != result.ExitFindings {
		t.Fatalf("(-want +got):\n%s\n%s", difference, asJSON(t, report))
	}
	wantText(t, report, "Tried all 13 mutations")
	wantText(t, report, "A real API may never give this reply")

	t.Run("its recording shows the crash", func(t *testing.T) {
		found := report.Scenarios[0].Findings[0]
		if got := onlyCrash(t, runFolder(t, found.Mutation.Recording, options)); got.Function != found.Crash.Function {
			t.Errorf("got %+v", got)
		}
	})
	t.Run("a search that is cut short says so, and calls nothing fixed", func(t *testing.T) {
		suite.Baseline = report
		short := mutateFolder(t, suite, runner.MutateOptions{Budget: time.Nanosecond}, options)
		wantErrors(t, short, result.ExitClean)
		wantText(t, short, " of 13 mutations: the search was cut short")
	})
	t.Run("its folder is not written into again", func(t *testing.T) {
		if _, err := runner.Mutate(t.Context(), suite, runner.MutateOptions{Out: out}, options); err == nil || !strings.Contains(err.Error(), "is not empty") {
			t.Errorf("got %v", err)
		}
	})
}

func TestMutateRefusesALiveScenario(t *testing.T) {
	t.Parallel()
	suite := runner.Suite{Paths: []string{writeFiles(t, t.TempDir(), `resource "terraform_data" "a" {}`)}}
	if _, err := runner.Mutate(t.Context(), suite, runner.MutateOptions{}, runner.Options{CacheDir: t.TempDir()}); err == nil || !strings.Contains(err.Error(), "is not a recording") {
		t.Errorf("got %v", err)
	}
}
