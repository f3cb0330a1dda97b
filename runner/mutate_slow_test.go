//go:build slow

package runner_test

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

func TestMutateFindsAHang(t *testing.T) {
	dir, options := recordDescribed(t, `{"status": "READY", "cluster": {"endpoint": "a.example"}}`)
	suite, mutate := runner.Suite{Paths: []string{dir}}, runner.MutateOptions{HangLimit: 5 * time.Second}
	report := mutateFolder(t, suite, mutate, options)
	if !slices.Contains(mutationsFound(report), "faulty_described.a ImportResourceState of faulty_described new-enum status true") {
		t.Fatal(asJSON(t, report))
	}
	suite.Baseline = report
	wantErrors(t, mutateFolder(t, suite, mutate, options), result.ExitClean, "unchanged crash import faulty_described.a", "unchanged crash import faulty_described.a")
}

func TestFoundCrashesStillShow(t *testing.T) {
	page, err := os.ReadFile(filepath.Join("..", "docs", "mutate.md"))
	must(t, err)
	options := replayOptions(t)
	options.Providers = map[string]string{"hashicorp/vault": "5.9.0"}
	report := runFolder(t, filepath.Join("..", "testdata", "crashes"), options)
	if listed := strings.Count(string(page), "(../testdata/crashes/"); listed != len(report.Scenarios) {
		t.Errorf("the page lists %d recordings of %d", listed, len(report.Scenarios))
	}
	for _, s := range report.Scenarios {
		// The folder is named for the crash.
		shows := slices.ContainsFunc(s.Findings, func(f result.Finding) bool {
			return f.Crash != nil && path.Base(s.Name) == fmt.Sprintf("%s-%d", strings.ReplaceAll(f.Crash.Function, ".", "-"), f.Crash.Line)
		})
		if !shows || s.Status != result.Failed || !strings.Contains(string(page), s.Name+")") {
			t.Errorf("%s is not on the page, or does not show its crash: %s %s", s.Name, s.Status, s.Reason)
		}
	}
}
