package advice_test

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/search/advice"
	"github.com/tfroundtrip/tfroundtrip/internal/testenv/plantest"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

func must(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

// advise runs an adviser on a root's own imports, and gives the findings by resource name.
func advise(t *testing.T, a *advice.Adviser, state *tfstate.State) map[string]result.Finding {
	t.Helper()
	var tally verify.Tally
	own, err := verify.PlanAsWritten(t.Context(), a.Root, &tally, state)
	must(t, err)
	a.Baseline, a.Workspace, a.Covered = own.Snapshot, "default", func(result.Finding) bool { return false }
	a.Imported, _ = own.Judge(&tally, own.Snapshot.Importing())
	must(t, a.Run(t.Context(), &tally))
	findings := map[string]result.Finding{}
	for _, f := range tally.Findings {
		if f.Advice != nil {
			findings[strings.TrimPrefix(f.Resource, "random_integer.")] = f
		}
	}
	return findings
}

// wantFix requires that Fix adds exactly some lines, and has some words in its notes.
func wantFix(t *testing.T, a *advice.Adviser, overrides bool, added []string, words ...string) {
	t.Helper()
	fixes, err := a.Fix(t.Context(), overrides, func(string) bool { return true })
	must(t, err)
	var got []string
	for _, rewrite := range fixes.Rewrites {
		before := map[string]int{}
		for line := range strings.Lines(rewrite.Before) {
			before[line]++
		}
		for line := range strings.Lines(rewrite.After) {
			if before[line]--; before[line] < 0 && strings.TrimSpace(line) != "" {
				got = append(got, strings.Join(strings.Fields(line), " "))
			}
		}
	}
	if difference := cmp.Diff(added, got); difference != "" {
		t.Errorf("added lines (-want +got):\n%s", difference)
	}
	wantWords(t, strings.Join(fixes.Notes, "\n"), words...)
}

func wantWords(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, w := range words {
		if !strings.Contains(text, w) {
			t.Errorf("want %q in:\n%s", w, text)
		}
	}
}

func allText(f result.Finding) string {
	return strings.Join(append([]string{f.Help, f.Advice.Summary}, f.Advice.Cautions...), "\n")
}

func TestWhatIsAdvisedAndWritten(t *testing.T) {
	root, state := plantest.Open(t, filepath.Join("testdata", "decisions"))
	a := &advice.Adviser{Root: root}
	findings := advise(t, a, state)
	for name, want := range map[string]struct {
		class result.AdviceClass
		found bool
		words []string
	}{
		"fills":        {result.Fills, true, []string{`set seed to "live".`}},
		"overrides":    {result.Overrides, true, []string{"gives up max = 20", "import first"}},
		"shares":       {result.Overrides, true, []string{"gives up max = local.max", "a literal in the place of a reference"}},
		"checked":      {"", false, []string{"it would make the plan fail"}},
		"by_workspace": {"", false, []string{"depends on the workspace"}},
		"replaced":     {result.Overrides, false, []string{"remove seed.", "is still replaced, because of max", "Do not apply yet"}},
	} {
		f, found := findings[name]
		if !found {
			t.Fatalf("%s has no advice", name)
		}
		if f.Advice.Class != want.class || f.Advice.Found != want.found || f.Advice.Incomplete {
			t.Errorf("%s: want the class %q and found=%v, got %+v", name, want.class, want.found, *f.Advice)
		}
		wantWords(t, allText(f), want.words...)
	}
	if text := allText(findings["replaced"]); strings.Contains(text, "import first") {
		t.Errorf("an edit that leaves a replacement is offered for the import:\n%s", text)
	}

	wantFix(t, a, false, []string{`seed = "live"`}, `random_integer.fills: set seed to "live".`)
	a = &advice.Adviser{Root: root}
	advise(t, a, state)
	wantFix(t, a, true, []string{`seed = "live"`, "max = 10", "max = 10"},
		"random_integer.overrides: set max to 10.", "random_integer.shares: set max to 10.",
		"--fix did not edit random_integer.replaced.")
}

func TestEditsThatOtherEnvironmentsRead(t *testing.T) {
	dir := filepath.Join("testdata", "environments")
	root, state := plantest.Open(t, dir)
	otherRoot, _ := plantest.OpenAs(t, dir, t.Name()+"-prod")
	otherState, err := tfstate.Read(filepath.Join(dir, "other.tfstate"))
	must(t, err)
	var opened int
	other := plan.Environment{Name: "the workspace prod", Workspace: "prod", Inputs: []tfconfig.Inputs{{}}}
	other.Open = func(_ context.Context, _ tfconfig.Inputs, use func(*plan.Root, *tfstate.State) error) error {
		opened++
		return use(otherRoot, otherState)
	}
	adviserFor := func(t *testing.T, e plan.Environment) *advice.Adviser {
		a := &advice.Adviser{Root: root, Others: []plan.Environment{e}, PlanOthers: true}
		advise(t, a, state)
		return a
	}
	both := []string{`seed = "live"`, `seed = "live"`}

	t.Run("without --fix it is named, and not planned", func(t *testing.T) {
		f := advise(t, &advice.Adviser{Root: root, Others: []plan.Environment{other}}, state)["both"]
		wantWords(t, allText(f), "also read by the workspace prod", "only if their plans get no worse")
		if opened > 0 {
			t.Errorf("it was opened %d times", opened)
		}
	})
	t.Run("only the edit that makes it worse is left out", func(t *testing.T) {
		wantFix(t, adviserFor(t, other), false, both[:1], "random_integer.alike: set seed",
			"--fix did not edit random_integer.both.", "would replace random_integer.both in the workspace prod")
	})
	t.Run("without its state no value may change", func(t *testing.T) {
		unknown := other
		unknown.StateUnknown = true
		wantFix(t, adviserFor(t, unknown), false, nil, "where its live values could not be read")
	})
	failing := other
	failing.Open = func(context.Context, tfconfig.Inputs, func(*plan.Root, *tfstate.State) error) error {
		return errors.New("access denied")
	}
	t.Run("it cannot be planned", func(t *testing.T) {
		wantFix(t, adviserFor(t, failing), false, nil, "the workspace prod, which could not be planned: access denied")
	})
	t.Run("an empty default workspace that cannot be planned is unused", func(t *testing.T) {
		unused := failing
		unused.MayBeUnused = true
		wantFix(t, adviserFor(t, unused), false, both)
	})
	t.Run("it reads another file", func(t *testing.T) {
		linked := plan.Environment{Name: "the folder prod", Files: []string{"providers.tf"}, Err: errors.New("another root")}
		wantFix(t, adviserFor(t, linked), false, both)
	})
}
