//go:build slow

package runner_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

func TestBenchFixturesAreClean(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob(casePath("aws/bench/*/main.tf"))
	must(t, err)
	for i := range paths {
		paths[i] = filepath.Dir(paths[i])
	}
	report, err := runner.Run(t.Context(), runner.Suite{Paths: paths}, testOptions(t))
	must(t, err)
	wantErrors(t, report, 0)
	if verified := slices.DeleteFunc(report.Scenarios, func(s result.Scenario) bool { return s.Status != passed }); len(verified) != 10 {
		t.Errorf("%d fixtures passed, want 10", len(verified))
	}
}

// A value that is refused by itself is no conflict, although leaving out its
// companion changes the error; and a pair inside a set has two paths.
func TestProbeNamesOnlyWhatIsRefused(t *testing.T) {
	t.Parallel()
	for folder, want := range map[string]string{
		"kms-key":        `^invalid-state import aws_kms_key\.\w+ rotation_period_in_days$`,
		"dynamodb-table": `^exclusive import \S+ global_secondary_index\[\*\]\.hash_key global_secondary_index\[\*\]\.key_schema$`,
	} {
		t.Run(folder, func(t *testing.T) {
			t.Parallel()
			warnings := describe(runFolder(t, filepath.Join("..", "scenarios", "aws", folder), testOptions(t)), result.Warning)
			if !slices.ContainsFunc(warnings, regexp.MustCompile(want).MatchString) {
				t.Errorf("no %s in %q", want, warnings)
			}
		})
	}
}
