package runner_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

// plantedAudit audits builds of the test provider that have planted regressions.
type plantedAudit struct {
	*faultyRoot
	fixtures string
}

func newPlantedAudit(t *testing.T) plantedAudit {
	t.Helper()
	r := newFaultyRoot(t, "")
	r.Options.Providers = nil
	return plantedAudit{faultyRoot: r, fixtures: filepath.Join(t.TempDir(), "fixtures")}
}

func plantedBuild(t *testing.T, regressions string) string {
	t.Helper()
	return testenv.Faulty(t, testenv.FaultyBuild{Planted: regressions})
}

func (p plantedAudit) audit(t *testing.T, what runner.AuditOptions, options runner.Options) *result.Report {
	t.Helper()
	what.Provider, what.Paths = "faulty", []string{p.Dir}
	report, err := runner.Audit(t.Context(), what, options)
	must(t, err)
	if left := p.Objects(t); len(left) > 0 {
		t.Errorf("left in the store: %v\n%s", left, asJSON(t, report))
	}
	return report
}

func (p plantedAudit) compare(t *testing.T, from, to string, types ...string) *result.Report {
	t.Helper()
	what := runner.AuditOptions{From: plantedBuild(t, from), To: plantedBuild(t, to), Types: types,
		Fixtures: p.fixtures}
	return p.audit(t, what, p.Options)
}

// wantChanged checks the exit status, and the errors that have one mark of a comparison.
func wantChanged(t *testing.T, report *result.Report, exit int, change result.Change, want ...string) {
	t.Helper()
	var got []string
	for _, s := range report.Scenarios {
		for _, f := range s.Findings {
			if f.Change == change && f.Severity == result.Error {
				got = append(got, strings.Join(append([]string{s.Name, string(f.Kind), string(f.Stage)}, f.Paths...),
					" "))
			}
		}
	}
	slices.Sort(got)
	if difference := cmp.Diff(slices.Sorted(slices.Values(want)), got); difference != "" || report.ExitCode() != exit {
		t.Errorf("exit status %d, want %d; %s errors (-want +got):\n%s\n%s", report.ExitCode(), exit, change,
			difference, asJSON(t, report))
	}
}

func TestAuditOfTwoReleases(t *testing.T) {
	t.Parallel()
	p := newPlantedAudit(t)
	// The search is left to the slow tests. These files also stand for those that users have committed.
	p.fixtures = casePath("audit/kept-fixtures")
	keepsUnchanged(t, p.fixtures)
	report := p.compare(t, "none", "policy:no-importer+policy.scope:default+policy.description:replaces",
		"faulty_policy")
	wantChanged(t, report, 2, result.New,
		"faulty_policy import-failed import", "faulty_policy replace upgrade scope", "faulty_policy replace apply description")
}
