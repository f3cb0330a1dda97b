package runner_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

// The second resource can be judged only once the first is no longer replaced. The
// others need an override, an edit of a child module, and a secret.
func TestFixRepeatsAndKeepsToItsClass(t *testing.T) {
	t.Parallel()
	const before = `# Mine.
resource "faulty_thing" "first" {
  name = "first" # why
}

resource "faulty_thing" "second" {
  name = "second"
  zone = faulty_thing.first.id
}

resource "faulty_thing" "written" {
  name  = "written"
  value = var.value
}

resource "faulty_thing" "secret" {
  name = "secret"
}

variable "value" {}

module "child" {
  source = "./child"
}

import {
  to = module.child.faulty_thing.it
  id = "thing-child"
}
`
	saved := func(text string) string {
		return "\ufeff" + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\r\n")
	}
	filled := strings.NewReplacer(" # why\n", " # why\n  zone = \"z\"\n", "first.id\n", "first.id\n\n  value = \"v\"\n").Replace(before)
	root := newFaultyRoot(t, importOf("first", "second", "written", "secret")+`
-- terraform.tfvars --
value = "old"
-- child/main.tf --
$REQUIRE
resource "faulty_thing" "it" {
  name = "child"
}
`)
	root.Options.Engines, root.Options.NoProbe = testenv.Sample(t, testenv.Engines)[:1], true
	root.Stock(t, map[string]string{
		"first": `"zone": "z"`, "second": `"zone": "thing-first", "value": "v"`, "written": `"value": "new"`,
		"secret": `"secret": "hunter2-live"`, "child": `"value": "c"`,
	})
	path, variables := filepath.Join(root.Dir, "things.tf"), filepath.Join(root.Dir, "terraform.tfvars")
	must(t, os.WriteFile(path, []byte(saved(before)), 0o640))
	keepsUnchanged(t, filepath.Join(root.Dir, "child"))

	report := fixFolder(t, root.Dir, runner.FixOptions{}, root.Options).Report
	wantFile(t, path, saved(filled))
	wantErrors(t, report, 2, "drift import faulty_thing.written value", "drift import faulty_thing.secret secret", "drift import module.child.faulty_thing.it value")
	wantClass(t, report, "module.child.faulty_thing.it", result.Fills, "no input for value", "other root modules may call", `+  value = "c"`)

	dry := fixFolder(t, root.Dir, runner.FixOptions{Overrides: true, DryRun: true}, root.Options)
	wantFile(t, variables, "value = \"old\"\n")
	git := exec.CommandContext(t.Context(), "git", "apply")
	git.Dir, git.Stdin = findingOn(t, dry.Report, "faulty_thing.written").Advice.DiffRoot, strings.NewReader(dry.Patch)
	if out, err := git.CombinedOutput(); err != nil || dry.Report.ExitCode() != 2 || strings.Contains(dry.Patch+asJSON(t, dry.Report), "hunter2") {
		t.Fatalf("git apply: %v\n%s\n%s", err, out, dry.Patch)
	}
	wantFile(t, variables, "value = \"new\"\n")
	wantFile(t, path, saved(filled))
	root.Plain(t, "get")
	wantCleanImports(t, root.Plain, "faulty_thing.first", "faulty_thing.second", "faulty_thing.written")
}

func TestFixRefusesWhatItCannotDo(t *testing.T) {
	for words, c := range map[string]struct {
		check   runner.CheckOptions
		options runner.Options
	}{
		"--record":    {check: runner.CheckOptions{Record: runner.Record{Dir: "r"}}},
		"--no-advice": {options: runner.Options{NoAdvice: true}},
		"one engine":  {options: runner.Options{Engines: testenv.Engines}},
	} {
		if _, err := runner.Fix(t.Context(), c.check, runner.FixOptions{}, c.options); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("want an error about %s, got %v", words, err)
		}
	}
}

func TestAdviceOnAnUpgrade(t *testing.T) {
	t.Parallel()
	root := newFaultyRoot(t, `
resource "faulty_evolving" "it" {
  name   = "it"
  owner  = "me"
  legacy = "x"
}
`)
	root.Plain(t, "apply", "-auto-approve")
	root.Options.NoAdvice = false
	next := testenv.Faulty(t, testenv.FaultyBuild{Release: 2})
	report := root.Check(t, runner.CheckOptions{Upgrade: &result.Upgrade{Provider: "faulty", To: next}})
	wantClass(t, report, "faulty_evolving.it", result.Overrides, "remove legacy", "together with the upgrade")
	takeAdvice(t, report, "git", "apply")
	root.Options.Providers["faulty"] = next
	if action := plainChanges(t, root.Plain)["faulty_evolving.it"]; action != "no-op" {
		t.Errorf("the engine alone plans %q with the new release", action)
	}
}
