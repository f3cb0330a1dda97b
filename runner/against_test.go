package runner_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/result"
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

func TestAgainstNeverPassesAFailedPlan(t *testing.T) {
	t.Parallel()
	root := applied(t, recentEngine, thing("a", "zone = \"z\"\nlifecycle { prevent_destroy = true }"))
	commitAll(t, root.Dir, "base")
	root.Stock(t, map[string]string{"a": `"zone": "live"`})
	root.PlainFails(t, "plan")
	wantChanges(t, root.Check(t, runner.CheckOptions{Against: "base"}), 2, "new error replace faulty_thing.a outside")
}

func TestChangeModesRefuseWhatTheyCannotDo(t *testing.T) {
	t.Parallel()
	dir, unit := writeFiles(t, t.TempDir(), dataBlock("a", "")), t.TempDir()
	must(t, os.WriteFile(filepath.Join(unit, "terragrunt.hcl"), nil, 0o600))
	commitAll(t, dir, "base")
	commitAll(t, unit, "base")
	for says, check := range map[string]runner.CheckOptions{
		"do not go with --all":        {Dir: dir, NoChanges: true, All: true},
		"does not go with --baseline": {Dir: dir, Against: "base", Roots: runner.Roots{Baseline: &result.Report{}}},
		`cannot read "--help"`:        {Dir: dir, Against: "--help"},
		"does not support Terragrunt": {Dir: unit, Against: "base"},
	} {
		if _, err := runner.Check(t.Context(), check, testOptions(t)); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}
