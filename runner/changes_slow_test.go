//go:build slow

package runner_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

func TestNoChangesAgreesWithThePlainEngine(t *testing.T) {
	t.Parallel()
	for seed := range 40 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			root := newGeneratedRoot(t, seed)
			root.Options.NoAdvice, root.Options.NoProbe = true, true
			report, err := runner.Check(t.Context(), runner.CheckOptions{Dir: root.Dir, NoChanges: true}, root.Options)
			must(t, err)
			entries, plans := root.plainPlan(t)
			if !plans && report.ExitCode() == result.ExitClean {
				t.Fatalf("exit 0, though the plan fails\n%s", asJSON(t, report))
			}
			for _, e := range entries {
				reported := slices.ContainsFunc(report.Scenarios[0].Findings, func(f result.Finding) bool {
					return f.Resource == e.Address && f.Severity == result.Error && (f.Kind == result.KindDrift || f.Kind == result.KindReplace)
				})
				// An import that is updated at its other address has a drift too.
				if changes := e.action() != "no-op" && e.action() != "forget"; changes && !reported || reported && !changes && e.Change.Importing == nil {
					t.Errorf("%s has the action %s, and reported is %v\n%s", e.Address, e.action(), reported, asJSON(t, report))
				}
			}
		})
	}
}

func TestAgainstBlamesAProviderOnlyForItsOwnChange(t *testing.T) {
	t.Parallel()
	config := func(version, input string) string {
		return "terraform {\nrequired_providers {\nrandom = { source = \"hashicorp/random\", version = \"" + version + "\" }\n}\n}\n" +
			"resource \"random_password\" \"db\" {\nlength = 24\nmin_upper = 3\nmin_special = 1\noverride_special = \"_-\"\n}\n" +
			dataBlock("edited", "input = "+input)
	}
	root := newOwnedRoot(t, writeFiles(t, t.TempDir(), config("2.2.1", "1")), recentEngine, "random", "2.2.1", nil)
	root.Plain(t, "apply", "-auto-approve")
	commitAll(t, writeFiles(t, root.Dir, "-- .gitignore --\n.terraform*\n*.tfstate*\n"), "base")
	writeFiles(t, root.Dir, config("3.4.1", "2"))
	report, err := runner.Check(t.Context(), runner.CheckOptions{Dir: root.Dir, Against: "base"}, testOptions(t))
	must(t, err)
	wantChanges(t, report, 2, "new error replace random_password.db upgrade", "new error update terraform_data.edited configuration")
}
