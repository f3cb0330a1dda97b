package runner_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/runner"
)

// commitAll commits a folder, which becomes a repository if it is none, and tags the commit.
func commitAll(t *testing.T, dir, tag string) {
	t.Helper()
	for _, args := range []string{"init -q", "add -A", "-c user.name=test -c user.email=test@example.test commit -qm " + tag, "tag " + tag} {
		if out, err := exec.CommandContext(t.Context(), "git", append([]string{"-C", dir}, strings.Fields(args)...)...).CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", args, err, out)
		}
	}
}

func TestAgainstFailsOnlyOnWhatIsNew(t *testing.T) {
	t.Parallel()
	library := writeFiles(t, t.TempDir(), dataBlock("it", "triggers_replace = 1"))
	commitAll(t, library, "v1")
	commitAll(t, writeFiles(t, library, dataBlock("it", "triggers_replace = 2")), "v2")
	call := func(tag string) string {
		return "module \"m\" { source = \"git::file://" + filepath.ToSlash(library) + "?ref=" + tag + "\" }\n"
	}
	same := "variable \"size\" { default = \"s\" }\nvariable \"local\" {}\n" + thing("sized", "value = var.size")
	root := applied(t, recentEngine, call("v1")+same+thing("drifted", `value = "v"`)+thing("other", `value = "v"`)+
		thing("accepted", `value = "v"`)+"-- .gitignore --\n.terraform\n*.tfstate*\nterraform.tfvars\n"+
		"-- terraform.tfvars --\nlocal = 1\n-- prod.tfvars --\nsize = \"s\"\n")
	root.Options.VarFiles = []string{filepath.Join(root.Dir, "prod.tfvars")}
	commitAll(t, root.Dir, "base")
	root.Stock(t, map[string]string{"drifted": `"value": "live"`, "other": `"value": "live"`, "accepted": `"value": "live"`})
	against := runner.CheckOptions{Against: "base"}

	// A rename adds nothing to the drift that was there.
	renamed := strings.Replace(thing("drifted", `value = "v"`), `"drifted" {`, `"renamed" {`, 1) +
		movedBlock("faulty_thing.drifted", "faulty_thing.renamed") + thing("accepted", `value = "live"`)
	root.Write(t, call("v1")+same+renamed+thing("other", `value = "v"`))
	old := []string{"unchanged error update faulty_thing.renamed outside", "fixed error update faulty_thing.accepted outside"}
	wantChanges(t, root.Check(t, against), 0, append(old, "unchanged error update faulty_thing.other outside")...)

	// The same path with another value is new, and so is what an edited variable file brings.
	root.Write(t, call("v2")+same+renamed+thing("other", `value = "w"`)+"-- prod.tfvars --\nsize = \"xl\"\n")
	wantChanges(t, root.Check(t, against), 2, append(old, "new error update faulty_thing.other configuration",
		"new error update faulty_thing.sized configuration", "new error replace module.m.terraform_data.it upgrade")...)
	root.Plain(t, "get", "-update")
	if out := root.Plain(t, "plan", "-no-color", "-var-file=prod.tfvars"); !strings.Contains(out, "1 to add, 3 to change, 1 to destroy") {
		t.Error(out)
	}
}

func TestAgainstComparesHowUnknownValuesAreComputed(t *testing.T) {
	t.Parallel()
	users := func(inputs ...string) (text string) {
		for i, name := range []string{"same", "edited", "local", "variable", "template", "kept"} {
			text += dataBlock(name, "input = "+inputs[i])
		}
		return text
	}
	pending := func(prefix string) string {
		return dataBlock("new", "") + fmt.Sprintf("variable \"prefix\" { default = %q }\n", prefix) +
			fmt.Sprintf("locals { id = \"%s${terraform_data.new.id}\" }\n", prefix)
	}
	const id, withVariable = "terraform_data.new.id", `"${var.prefix}${terraform_data.new.id}"`
	const edited, kept = `templatefile("edited.tpl", { id = ` + id + ` })`, `templatefile("kept.tpl", { id = ` + id + ` })`
	root := applied(t, recentEngine, users("1", "1", "1", "1", "1", "1")+"-- .gitignore --\n.terraform\n*.tfstate*\n")
	root.Write(t, pending("a")+users("["+id+"]", id, "local.id", withVariable, edited, kept)+
		"-- edited.tpl --\na${id}\n-- kept.tpl --\na${id}\n")
	commitAll(t, root.Dir, "base")
	root.Write(t, pending("b")+users("[ # A comment.\n"+id+"\n]", `"other-${terraform_data.new.id}"`, "local.id", withVariable,
		edited, kept)+"-- edited.tpl --\nb${id}\n")
	wantChanges(t, root.Check(t, runner.CheckOptions{Against: "base"}), 2,
		"unchanged error create terraform_data.new configuration", "unchanged error update terraform_data.same configuration",
		"new error update terraform_data.edited configuration", "new error update terraform_data.local configuration",
		"new error update terraform_data.variable configuration", "new error update terraform_data.template configuration",
		"unchanged error update terraform_data.kept configuration")
}

func TestAgainstNeverPassesAFailedPlan(t *testing.T) {
	t.Parallel()
	root := applied(t, recentEngine, thing("a", "zone = \"z\"\nlifecycle { prevent_destroy = true }"))
	commitAll(t, root.Dir, "base")
	root.Stock(t, map[string]string{"a": `"zone": "live"`})
	root.PlainFails(t, "plan")
	wantChanges(t, root.Check(t, runner.CheckOptions{Against: "base"}), 2, "new error replace faulty_thing.a outside")
}

func TestABaselineNeverPassesAFailedPlan(t *testing.T) {
	t.Parallel()
	root := applied(t, recentEngine, thing("a", "zone = \"z\"\nlifecycle { prevent_destroy = true }"))
	root.Stock(t, map[string]string{"a": `"zone": "live"`})
	root.PlainFails(t, "plan")
	check := runner.CheckOptions{NoChanges: true}
	check.Roots.Baseline = root.Check(t, check)
	report := root.Check(t, check)
	wantChanges(t, report, 1, "unchanged error replace faulty_thing.a outside")
	wantText(t, report, "the root's own plan fails")
}

// The new version of a module renames two inputs, drops one, and changes a default.
func TestAgainstFixesOnlyWhatAnUpgradeNeeds(t *testing.T) {
	t.Parallel()
	module := func(name, size, tier, more string) string {
		return "variable \"" + name + "\" {}\nvariable \"" + size + "\" { default = \"s\" }\n" +
			"variable \"tier\" { default = \"" + tier + "\" }\n" + more +
			dataBlock("name", "triggers_replace = var."+name) + dataBlock("size", "triggers_replace = var."+size) +
			dataBlock("tier", "triggers_replace = var.tier")
	}
	library := writeFiles(t, t.TempDir(), module("name", "size", "free", "variable \"unused\" {}\n"))
	commitAll(t, library, "v1")
	commitAll(t, writeFiles(t, library, module("full_name", "disk_size", "paid", "variable \"color\" { default = 1 }\n")), "v2")
	config := func(tag string) string {
		return "locals { size = \"xl\" }\nmodule \"m\" {\n  source = \"git::file://" + filepath.ToSlash(library) + "?ref=" + tag + "\"\n" +
			"  name = \"n\"\n  size = local.size\n  unused = 1\n}\n" + thing("drifted", `value = "v"`)
	}
	root := applied(t, recentEngine, config("v1")+"-- .gitignore --\n.terraform\n*.tfstate*\n")
	commitAll(t, root.Dir, "base")
	root.Stock(t, map[string]string{"drifted": `"value": "live"`})
	root.Write(t, config("v2"))
	root.Options.NoAdvice = false

	check := runner.CheckOptions{Dir: root.Dir, Against: "base", ImportsOnly: true}
	fixed, err := runner.Fix(t.Context(), check, runner.FixOptions{Overrides: true}, root.Options)
	must(t, err)
	wantChanges(t, fixed.Report, 0, "unchanged error update faulty_thing.drifted outside")
	for _, line := range []string{"+  disk_size = local.size", "+  full_name = \"n\"", "-  unused = 1", "\"free\""} {
		if !strings.Contains(fixed.Patch, line) {
			t.Errorf("the patch lacks %q:\n%s", line, fixed.Patch)
		}
	}
	root.Plain(t, "get", "-update")
	if out := root.Plain(t, "plan", "-no-color"); !strings.Contains(out, "0 to add, 1 to change, 0 to destroy") {
		t.Error(out)
	}
}

func TestChangeModesRefuseWhatTheyCannotDo(t *testing.T) {
	t.Parallel()
	dir := writeFiles(t, t.TempDir(), dataBlock("a", ""))
	commitAll(t, dir, "base")
	for says, check := range map[string]runner.CheckOptions{
		"do not go with --all": {Dir: dir, NoChanges: true, All: true},
		`cannot read "--help"`: {Dir: dir, Against: "--help"},
	} {
		if _, err := runner.Check(t.Context(), check, testOptions(t)); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}
