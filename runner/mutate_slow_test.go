//go:build slow

package runner_test

import (
	"slices"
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
