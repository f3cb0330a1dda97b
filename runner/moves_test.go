package runner_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tfroundtrip/tfroundtrip/runner"
)

// namedThing is a faulty_thing whose block has another name than its object.
func namedThing(block, name, arguments string) string {
	return "resource \"faulty_thing\" \"" + block + "\" {\nname = \"" + name + "\"\n" + arguments + "\n}\n"
}

// fixMoves is check --no-changes --fix on some roots.
func fixMoves(t *testing.T, fix runner.FixOptions, roots ...*faultyRoot) *runner.Fixed {
	t.Helper()
	check, options := runner.CheckOptions{NoChanges: true}, roots[0].Options
	for _, root := range roots {
		check.Roots.Dirs = append(check.Roots.Dirs, root.Dir)
	}
	options.NoAdvice, options.NoProbe = false, true
	fixed, err := runner.Fix(t.Context(), check, fix, options)
	must(t, err)
	return fixed
}

var blockArguments = regexp.MustCompile(`(?m)^(\w+) \{\n +\w+ += (.*)\n(?: +\w+ += (.*)\n)?`)

// wantBlocks requires the blocks of a file, each as its type and the values of its arguments. With none, the file must not exist.
func wantBlocks(t *testing.T, path string, want ...string) {
	t.Helper()
	text, err := os.ReadFile(path)
	var got []string
	for _, found := range blockArguments.FindAllStringSubmatch(string(text), -1) {
		got = append(got, strings.TrimSpace(strings.Join(found[1:], " ")))
	}
	if difference := cmp.Diff(want, got, cmpopts.SortSlices(strings.Compare)); difference != "" || want == nil && err == nil {
		t.Errorf("%s (-want +got):\n%s", path, difference)
	}
}

func TestFixWritesOnlyTheMovesThatAreProven(t *testing.T) {
	t.Parallel()
	const (
		west    = "provider \"faulty\" {\nalias = \"west\"\nregion = \"west\"\nstore = \"$STORE\"\n}\n"
		ignores = "\nlifecycle { ignore_changes = all }"
	)
	module := "-- m/main.tf --\n" + dataBlock("x", "input = \"in m\"") + dataBlock("y", "input = terraform_data.x.id")
	root := applied(t, recentEngine, west+"module \"old\" { source = \"./m\" }\n"+
		dataBlock("keyed", "count = 2\ninput = \"n${count.index}\"")+dataBlock("whole", "count = 2\ninput = \"same\"")+
		dataBlock("twin1", "input = \"twin\"")+dataBlock("twin2", "input = \"twin\"")+
		dataBlock("shrunk", "count = 2\ninput = \"s${count.index}\"")+dataBlock("wrapped", "input = \"wrapped\"")+
		dataBlock("edited", "input = { a = \"edited\", b = 1 }")+dataBlock("stamp", "input = \"any\"\ntriggers_replace = 7")+dataBlock("unrelated", "input = { kind = \"web\", size = 1 }")+
		thing("retagged", "value = \"v\"")+thing("rezoned", "zone = \"z\"")+thing("east", "")+thing("filled", "")+module)
	root.Stock(t, map[string]string{"filled": `"value": "live"`})
	root.Write(t, west+"module \"new\" { source = \"./m\" }\nmodule \"w\" { source = \"./w\" }\n"+
		dataBlock("keyed", "for_each = { \"a.$${x}\" = 1, b = 0 }\ninput = \"n${each.value}\"")+dataBlock("whole2", "count = 2\ninput = \"same\"")+
		dataBlock("twin3", "input = \"twin\"")+dataBlock("twin4", "input = \"twin\"")+
		dataBlock("shrunk", "input = \"s0\"")+dataBlock("split_off", "input = \"s1\"")+
		dataBlock("edited2", "input = { a = \"edited\", b = 2 }")+dataBlock("fresh", "input = uuid()\ntriggers_replace = 7")+dataBlock("other", "input = { kind = \"db\", size = 1 }"+ignores)+
		namedThing("retagged2", "retagged", "value = \"w\"")+namedThing("rezoned2", "rezoned", "zone = \"other\"")+
		namedThing("west", "east", "provider = faulty.west")+namedThing("filled2", "filled", "")+
		"-- moves.tf --\n# The user's own.\n-- w/main.tf --\n"+
		dataBlock("this", "count = 1\ninput = \"wrapped\"")+movedBlock("terraform_data.this", "terraform_data.this[0]"))

	fixed := fixMoves(t, runner.FixOptions{}, root)
	wantBlocks(t, filepath.Join(root.Dir, "moves_2.tf"),
		"moved module.old module.new", "moved terraform_data.whole terraform_data.whole2",
		`moved terraform_data.keyed[0] terraform_data.keyed["b"]`, `moved terraform_data.keyed[1] terraform_data.keyed["a.$${x}"]`,
		"moved terraform_data.shrunk[0] terraform_data.shrunk", "moved terraform_data.shrunk[1] terraform_data.split_off",
		"moved terraform_data.wrapped module.w.terraform_data.this",
		"moved faulty_thing.retagged faulty_thing.retagged2", "moved faulty_thing.filled faulty_thing.filled2")
	// The value that was set outside is written in the same run, and the user's own update stays in view.
	root.Plain(t, "get")
	root.savePlans(t, "7 to add, 1 to change, 7 to destroy")
	for _, text := range []string{
		"it is moved from faulty_thing.retagged, and the plan would update it", "terraform_data.twin1, terraform_data.twin2",
		"would then update input", "because of zone", "another account or region", "ignore_changes would let any object",
	} {
		wantText(t, fixed.Report, text)
	}
}

func TestFixGivesNoObjectToAnotherOwnerOrServer(t *testing.T) {
	t.Parallel()
	const (
		module = "-- m/main.tf --\nvariable \"name\" {}\nresource \"terraform_data\" \"key\" { input = \"key\" }\n" +
			"resource \"terraform_data\" \"home\" { triggers_replace = var.name }\n"
		// The other server has an object of the same name.
		other = "provider \"faulty\" {\nalias = \"other\"\nstore = \"$STORE/other\"\n}\n"
	)
	call := func(name, arguments string) string {
		return "module \"" + name + "\" {\nsource = \"./m\"\n" + arguments + "\n}\n"
	}
	keyed := func(name, keys, input string) string {
		return dataBlock(name, "for_each = toset("+keys+")\ninput = "+input)
	}
	root := applied(t, recentEngine, other+keyed("user", `["alice", "bob"]`, `"user"`)+keyed("sole", `["dave"]`, `"sole"`)+
		keyed("told", `["a1", "b1"]`, "substr(each.key, 0, 1)")+call("globex", `name = "globex"`)+call("acme", `name = "acme"`)+
		thing("policy", `value = "here"`)+module)
	elsewhere := &faultyRoot{Store: filepath.Join(root.Store, "other")}
	must(t, os.MkdirAll(elsewhere.Store, 0o700))
	elsewhere.Stock(t, map[string]string{"policy": `"value": "there"`})
	root.Write(t, other+keyed("user", `["alice", "carol"]`, `"user"`)+keyed("sole", `["erin"]`, `"sole"`)+
		keyed("told", `["a2", "b1"]`, "substr(each.key, 0, 1)")+call("initech", `name = "initech"`)+call("acme2", `name = "acme"`)+
		namedThing("policy2", "policy", "value = \"here\"\nprovider = faulty.other"))

	fixed := fixMoves(t, runner.FixOptions{}, root)
	wantBlocks(t, filepath.Join(root.Dir, "moves.tf"),
		`moved terraform_data.told["a1"] terraform_data.told["a2"]`, "moved module.acme module.acme2")
	wantText(t, fixed.Report, "one owner leaves and another comes")
	wantText(t, fixed.Report, "another provider block, which reads another value")
}

func TestFixHandsObjectsToAnotherRoot(t *testing.T) {
	t.Parallel()
	onEngines(t, func(t *testing.T, engine string) {
		const provider = "$REQUIRE\nprovider \"faulty\" {\nstore = \"$STORE\"\n}\n"
		keyed := func(keys string) string { return namedThing("keyed", "${each.key}", "for_each = toset("+keys+")") }
		secret := "variable \"name\" {\ndefault = \"hunter2hunter2\"\nsensitive = true\n}\n" + namedThing("secret", "${var.name}", "")
		leaving := thing("whole", "") + secret + "resource \"faulty_unimportable\" \"it\" { name = \"it\" }\n"
		top := newFaultyRoot(t, "-- a/main.tf --\n"+provider+keyed(`["stays", "goes"]`)+leaving)
		top.Options.Engines = []string{engine}
		a, b := top.In("a"), top.In("b")
		a.Plain(t, "apply", "-auto-approve")
		top.Write(t, "-- a/main.tf --\n"+provider+keyed(`["stays"]`)+"-- b/main.tf --\n"+provider+keyed(`["goes"]`)+leaving)

		fixed := fixMoves(t, runner.FixOptions{}, a, b)
		if strings.Contains(asJSON(t, fixed.Report)+fixed.Patch, "hunter2") {
			t.Error("the secret is shown")
		}
		wantText(t, fixed.Report, "Its import ID is a secret")
		wantText(t, fixed.Report, "The provider does not import it")
		if engine == "terraform@1.5.7" {
			wantText(t, fixed.Report, "this engine has no removed block")
			wantBlocks(t, filepath.Join(a.Dir, "moves.tf"))
			wantBlocks(t, filepath.Join(b.Dir, "moves.tf"))
			return
		}
		wantBlocks(t, filepath.Join(a.Dir, "moves.tf"), "removed faulty_thing.whole",
			`moved faulty_thing.keyed["goes"] faulty_thing.keyed_leaving_1`, "removed faulty_thing.keyed_leaving_1")
		wantBlocks(t, filepath.Join(b.Dir, "moves.tf"),
			`import faulty_thing.whole "thing-whole"`, `import faulty_thing.keyed["goes"] "thing-goes"`)
		wantText(t, fixed.Report, "first, which imports")
		a.savePlans(t, "0 to add, 0 to change, 2 to destroy")
	})
}

func TestMovesThatHarmAnotherWorkspaceAreNotWritten(t *testing.T) {
	t.Parallel()
	const names = "locals {\nnames = terraform.workspace == \"prod\" ? [\"b\", \"a\"] : [\"a\", \"b\"]\n}\n"
	// Each of these plans empty at any key, so nothing shows that the first in prod is not a's.
	const owners = "locals {\nowners = terraform.workspace == \"prod\" ? [\"b\", \"a\"] : [\"a\"]\n}\n"
	root := applied(t, recentEngine, names+dataBlock("keyed", "count = 2\ninput = local.names[count.index]")+dataBlock("old", "input = 1")+
		owners+dataBlock("password", "count = length(local.owners)\ninput = 20"))
	root.Plain(t, "workspace", "new", "prod")
	root.Plain(t, "apply", "-auto-approve")
	root.Plain(t, "workspace", "select", "default")
	root.Write(t, names+dataBlock("keyed", "for_each = toset(local.names)\ninput = each.key")+dataBlock("new", "input = 1")+
		owners+dataBlock("password", "for_each = toset(local.owners)\ninput = 20"))

	fixed := fixMoves(t, runner.FixOptions{DryRun: true}, root)
	wantText(t, fixed.Report, "in the workspace prod the plan would update terraform_data.keyed")
	wantBlocks(t, filepath.Join(root.Dir, "moves.tf"))
	const hunk = "moves.tf\n@@ -0,0 +1,4 @@\n+moved {\n+  from = terraform_data.old\n+  to   = terraform_data.new\n+}\n"
	if !strings.HasPrefix(fixed.Patch, "--- /dev/null\n") || !strings.HasSuffix(fixed.Patch, hunk) {
		t.Errorf("the patch is:\n%s", fixed.Patch)
	}
}

func TestNoChangesOnACleanRootMakesTheCallsOfOnePlan(t *testing.T) {
	t.Parallel()
	root := applied(t, recentEngine, thing("a", "")+thing("b", "value = faulty_thing.a.id")+
		"-- providers.tf --\n$REQUIRE\nprovider \"faulty\" {\nstore = \"$STORE\"\nlog_calls = true\n}\n")
	path := filepath.Join(root.Store, "calls.log")
	calls := func(run func()) []string {
		must(t, os.Remove(path))
		run()
		log, err := os.ReadFile(path)
		must(t, err)
		return strings.Split(regexp.MustCompile(`(?m)^\d+ `).ReplaceAllString(string(log), ""), "\n")
	}
	byPlan := calls(func() { root.Plain(t, "plan") })
	byCheck := calls(func() { wantChanges(t, fixMoves(t, runner.FixOptions{}, root).Report, 0) })
	if difference := cmp.Diff(byPlan, byCheck, cmpopts.SortSlices(strings.Compare)); difference != "" || len(byPlan) < 5 {
		t.Errorf("the calls %q (-plan +check):\n%s", byPlan, difference)
	}
}
