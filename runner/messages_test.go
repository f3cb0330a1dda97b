package runner_test

import (
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/output/report"
	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

// wantInTextReport requires that the text report holds some words, however it wraps them.
func wantInTextReport(t *testing.T, r *result.Report, words string) {
	t.Helper()
	var text strings.Builder
	must(t, report.Write(&text, report.Text, r, report.Options{}))
	if !strings.Contains(strings.Join(strings.Fields(text.String()), " "), words) {
		t.Errorf("the report does not say %q:\n%s", words, &text)
	}
}

const northProvider = `
provider "faulty" {
  alias  = "north"
  store  = "$STORE"
  region = "north"
}
`

func TestARefusedImportSaysWhatToDo(t *testing.T) {
	t.Parallel()
	root := newFaultyRoot(t, northProvider+thing("typo", "")+`
resource "faulty_unimportable" "u" { name = "u" }
import {
  to = faulty_unimportable.u
  id = "unimportable-u"
}
import {
  to = faulty_thing.typo
  id = "tpyo"
}`)
	got := root.Check(t, runner.CheckOptions{})
	wantErrors(t, got, 1, "import-failed import faulty_thing.typo", "import-failed import faulty_unimportable.u")
	for _, f := range got.Scenarios[0].Findings {
		hasImporter := f.Resource == "faulty_thing.typo"
		for words, want := range map[string]bool{
			"no importer for faulty_unimportable": !hasImporter, "The ID may be wrong": hasImporter,
			"in the resource block, as in `provider = faulty.north`": hasImporter,
		} {
			if strings.Contains(f.Help, words) != want {
				t.Errorf("%s: the help is %q", f.Resource, f.Help)
			}
		}
	}
}

func TestGenerateNamesTheOtherProviderBlocks(t *testing.T) {
	t.Parallel()
	root := newFaultyRoot(t, northProvider+"import {\n  to = faulty_thing.a\n  id = \"thing-a\"\n}")
	root.Stock(t, map[string]string{"a": `"region": "north"`})
	got, _ := root.Generate(t, false)
	wantText(t, got, "in the import block, as in `provider = faulty.north`")

	root.Write(t, northProvider+"import {\n  to = faulty_thing.a\n  id = \"thing-a\"\n  provider = faulty.north\n}")
	got, _ = root.Generate(t, false)
	wantErrors(t, got, 0)
}

func TestASensitiveIdentityIsPointedAt(t *testing.T) {
	t.Parallel()
	config := `import {
  to       = faulty_thing.a
  identity = { id = VALUE }
}
variable "id" {
  default   = "thing-a"
  sensitive = true
}
locals { id = var.id }
` + thing("a", "")
	for value, advice := range map[string]string{
		"var.id": "Write nonsensitive(var.id).", "local.id": "wrap that value in nonsensitive()", "nonsensitive(var.id)": "",
	} {
		t.Run(value, func(t *testing.T) {
			t.Parallel()
			root := newFaultyRoot(t, strings.Replace(config, "VALUE", value, 1))
			root.Options.Engines = []string{"terraform@1.15.5"}
			root.Stock(t, map[string]string{"a": ""})
			got := root.Check(t, runner.CheckOptions{})
			if advice == "" {
				wantErrors(t, got, 0)
				return
			}
			wantErrors(t, got, 1)
			for _, words := range []string{"main.tf:3", "import block for faulty_thing.a", advice} {
				wantText(t, got, words)
			}
		})
	}
}

func TestACrashOfTheOldReleaseIsNotNew(t *testing.T) {
	t.Parallel()
	root := newFaultyRoot(t, thing("a", `fault = "panic-on-create"`))
	upgrade := result.Upgrade{Provider: "faulty", From: root.Options.Providers["faulty"], To: testenv.Faulty(t, testenv.FaultyBuild{Release: 2})}
	root.Options.Providers = nil
	upgraded := upgradeFolder(t, root.Dir, upgrade, root.Options)
	wantErrors(t, upgraded, 1, "unchanged crash apply faulty_thing.a")
	wantInTextReport(t, upgraded, "could not be verified: the old release crashes.")
}

func TestASourceThatLacksReleases(t *testing.T) {
	t.Parallel()
	dir := writeFiles(t, t.TempDir(), `resource "random_password" "db" {
  length           = 24
  min_upper        = 3
  min_special      = 1
  override_special = "_-"
}`)
	t.Run("bisect", func(t *testing.T) {
		t.Parallel()
		found, err := runner.Bisect(t.Context(), runner.Range{Path: dir, Provider: "random", From: "2.2.1", To: "3.4.1"}, testOptions(t))
		must(t, err)
		wantInTextReport(t, found, "after random 3.1.0 and no later than 3.4.1")
		wantText(t, found, "conda-forge lacks some releases")
	})
	t.Run("a new importer breaks nothing", func(t *testing.T) {
		t.Parallel()
		upgraded := upgradeFolder(t, dir, result.Upgrade{Provider: "random", From: "2.2.1", To: "3.4.1"}, testOptions(t))
		if errs := describe(upgraded, result.Error); len(errs) != 1 || !strings.HasPrefix(errs[0], "new replace upgrade") {
			t.Errorf("got %q", errs)
		}
	})
}
