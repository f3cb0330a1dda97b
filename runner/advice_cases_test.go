package runner_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

func adviceCase(name string) string { return filepath.Join("..", "testdata", "advice", name) }

// randomCase copies a case that needs no more than the random provider.
func randomCase(t *testing.T, name string) *ownedRoot {
	t.Helper()
	return newOwnedRoot(t, adviceCase(name), testenv.Sample(t, testenv.Engines)[0], "random", "3.9.0", nil)
}

func TestFixLeavesASharedModuleAlone(t *testing.T) {
	t.Parallel()
	root := randomCase(t, "literal-in-shared-module")
	keepsUnchanged(t, filepath.Join(root.Dir, "modules"))
	report := root.Fix(t, runner.FixOptions{}).Report
	wantClass(t, report, "module.port.random_integer.port", result.Overrides, "set max to 9000 in the call of module.port", "gives up max = 9999")
	if at := findingOn(t, report, "module.port.random_integer.port").Location; !strings.HasSuffix(at.File, "/main.tf") || strings.Contains(at.File, "modules") || at.Line != 14 {
		t.Errorf("the finding is at %+v", at)
	}

	wantErrors(t, root.Fix(t, runner.FixOptions{Overrides: true}).Report, 0)
	wantLines(t, filepath.Join(root.Dir, "main.tf"), "  max    = 9000 # the mistake: the live object has 9000")
	root.Plain(t, "get")
	wantCleanImports(t, root.Plain, "module.port.random_integer.port")
	prod := *root
	prod.Dir = filepath.Join(root.Dir, "prod")
	prod.Plain(t, "get")
	if action := plainChanges(t, prod.Plain)["module.port.random_integer.port"]; action != "no-op" {
		t.Errorf("the other root plans %q", action)
	}
}

func TestAdviceSaysWhatIsGivenUp(t *testing.T) {
	t.Parallel()
	report := randomCase(t, "drops-intended-policy").Check(t)
	advice := wantClass(t, report, "random_string.token", result.Overrides, "gives up min_numeric = 2", "import first")
	if !strings.Contains(advice.Expect, `expect "replace"`) {
		t.Errorf("the expect block is %q", advice.Expect)
	}
}

func TestAnEditThatHarmsSomethingElseIsNoAdvice(t *testing.T) {
	t.Parallel()
	for folder, words := range map[string]string{
		adviceCase("edit-breaks-plan"): "make the plan fail",
		verdictCase("knock-on"):        "leave terraform_data.database to be replaced",
	} {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			root := newOwnedRoot(t, folder, testenv.Sample(t, testenv.Engines)[0], "random", "3.9.0", nil)
			root.Options.Providers, root.Options.NoProbe = nil, true
			keepsUnchanged(t, root.Dir)
			fixed := root.Fix(t, runner.FixOptions{Overrides: true})
			if advice := wantClass(t, fixed.Report, "terraform_data.network", "", words); advice.Found || advice.Diff+fixed.Patch != "" {
				t.Errorf("got %+v", advice)
			}
		})
	}
}

func TestAWorkaroundShowsNoLineOfASecret(t *testing.T) {
	t.Parallel()
	root := randomCase(t, "secret-in-advice")
	report := runFolder(t, root.Dir, root.Options)
	advice := wantClass(t, report, "random_id.rotate", result.Overrides, "import leaves keepers null", "remove keepers. No diff is shown")
	if text := asJSON(t, report); strings.Contains(text, "LEAKED") || !advice.Workaround {
		t.Errorf("want a workaround with no secret:\n%s", text)
	}
}

func wantLines(t testing.TB, path string, lines ...string) {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	for _, line := range lines {
		if !strings.Contains("\n"+string(text), "\n"+line+"\n") {
			t.Errorf("%s lacks the line %q:\n%s", filepath.Base(path), line, text)
		}
	}
}
