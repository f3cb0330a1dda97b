package runner_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

// existing makes the objects of a configuration with the plain engine, and
// forgets their state.
func existing(t *testing.T, engine, config string) *faultyRoot {
	t.Helper()
	root := applied(t, engine, config)
	must(t, os.Remove(filepath.Join(root.Dir, "terraform.tfstate")))
	return root
}

// applied applies a configuration with the plain engine.
func applied(t *testing.T, engine, config string) *faultyRoot {
	t.Helper()
	root := newFaultyRoot(t, config)
	root.Options.Engines = []string{engine}
	root.Plain(t, "get")
	root.Plain(t, "apply", "-auto-approve")
	return root
}

// Check requires that the folder's parent and the store stay as they are.
func (r *faultyRoot) Check(t *testing.T, check runner.CheckOptions) *result.Report {
	t.Helper()
	folder, store := contents(t, filepath.Dir(r.Dir)), contents(t, r.Store)
	check.Dir = r.Dir
	report, err := runner.Check(t.Context(), check, r.Options)
	must(t, err)
	for dir, before := range map[string]map[string]string{filepath.Dir(r.Dir): folder, r.Store: store} {
		for path, now := range contents(t, dir) {
			if before[path] != now {
				t.Errorf("%s was changed", path)
			}
			delete(before, path)
		}
		if len(before) > 0 {
			t.Errorf("removed: %v", before)
		}
	}
	return report
}

func importOf(names ...string) string {
	blocks := "\n-- imports.tf --\n"
	for _, name := range names {
		blocks += "import {\n  to = faulty_thing." + name + "\n  id = \"thing-" + name + "\"\n}\n"
	}
	return blocks
}

func TestCheckPendingImports(t *testing.T) {
	t.Parallel()
	drifting := thing("a", "value = \"v\"\nfault = \"lost-value\"")
	follower := thing("down", "value = faulty_thing.up.region")
	for _, c := range []struct {
		name, made, then string
		exit             int
		errors           []string
		statuses         statuses
		says             string
	}{
		{name: "clean", made: thing("a", ""), then: importOf("a"), statuses: statuses{"faulty_thing.a": passed}},
		{name: "drift", made: drifting, then: importOf("a"), exit: 2, errors: []string{"drift import faulty_thing.a value"}},
		{
			name: "unrelated changes do not fail", made: thing("a", ""), then: thing("a", "") + thing("new", "") + importOf("a"),
			says: "faulty_thing.new",
		},
		{
			name: "what follows a replaced import changes too", made: lostZone + follower, then: importOf("up", "down"), exit: 2,
			errors: []string{"replace import faulty_thing.up zone", "drift import faulty_thing.down value"},
			says:   "With faulty_thing.up left unchanged, the import has no change.",
		},
		{
			name: "what refers to something not yet created changes", made: thing("down", `value = "local"`),
			then: thing("up", "") + follower + importOf("down"), exit: 2, errors: []string{"drift import faulty_thing.down value"},
			says: "until the change of faulty_thing.up is applied",
		},
		{
			name: "a conflict", made: thing("a", "target_id = \"t\"\nfault = \"exclusive\""), then: importOf("a"), exit: 2,
			errors: []string{"drift import faulty_thing.a target_name", "exclusive import faulty_thing.a target_id target_name"},
		},
		{
			name: "a wrong ID is not the provider's fault, and spoils no other verdict", made: thing("a", ""),
			then: thing("a", "") + thing("b", "") + importOf("a", "b"), exit: 1, errors: []string{"import-failed import faulty_thing.b"},
			statuses: statuses{"faulty_thing.a": passed}, says: "non-existent",
		},
		{
			name: "a crash", made: thing("a", `fault = "panic-on-import"`) + thing("b", ""), then: importOf("a", "b"),
			exit: 2, errors: []string{"crash import faulty_thing.a"}, statuses: statuses{"faulty_thing.b": passed},
		},
		{
			name: "a crash in the read after an import", made: thing("a", `fault = "panic-on-read"`) + thing("b", ""), then: importOf("a", "b"),
			exit: 2, errors: []string{"crash import faulty_thing.a"}, statuses: statuses{"faulty_thing.b": passed},
		},
		{name: "no import blocks", made: thing("a", ""), exit: 1, says: "--all"},
		{name: "no configuration", made: thing("a", ""), then: "# none\n" + importOf("a"), exit: 1, says: "tfroundtrip generate"},
		{
			name: "paths of the copy are no change", made: thing("a", `value = "${path.cwd}|${abspath(path.module)}"`), then: importOf("a"),
			statuses: statuses{"faulty_thing.a": passed},
		},
		{
			name: "a module and a file in the parent folder",
			made: "module \"m\" { source = \"../modules/m\" }\n-- ../modules/m/main.tf --\n$REQUIRE" +
				thing("a", `value = file("${path.module}/../../data/a.txt")`) + "-- ../data/a.txt --\ntext",
			then:     "-- imports.tf --\nimport {\n  to = module.m.faulty_thing.a\n  id = \"thing-a\"\n}",
			statuses: statuses{"module.m.faulty_thing.a": passed},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			onEngines(t, func(t *testing.T, engine string) {
				root := existing(t, engine, c.made)
				root.Write(t, c.then)
				report := root.Check(t, runner.CheckOptions{})
				wantErrors(t, report, c.exit, c.errors...)
				wantStatuses(t, report, c.statuses)
				wantText(t, report, c.says)
			})
		})
	}
}

func TestCheckForEachAndIdentity(t *testing.T) {
	t.Parallel()
	root := existing(t, recentEngine, thing("a", "")+"resource \"faulty_thing\" \"n\" {\nfor_each = toset([\"x\", \"y\"])\nname = each.key\n}")
	root.Write(t, `-- imports.tf --
import {
  for_each = toset(["x", "y"])
  to       = faulty_thing.n[each.key]
  id       = "thing-${each.key}"
}
import {
  to       = faulty_thing.a
  identity = { id = "thing-a" }
}`)
	report := root.Check(t, runner.CheckOptions{})
	wantErrors(t, report, 0)
	wantStatuses(t, report, statuses{"faulty_thing.a": passed, `faulty_thing.n["x"]`: passed, `faulty_thing.n["y"]`: passed})
	wantText(t, report, "identity")
}

func TestCheckWhatIsInState(t *testing.T) {
	t.Parallel()
	onEngines(t, func(t *testing.T, engine string) {
		root := applied(t, engine, lostZone+thing("down", "value = faulty_thing.up.region")+thing("old", "")+thing("edited", `value = "1"`)+thing("orphan", ""))
		// An import block whose target is in state is ignored by the engine, and must not pass for verified.
		root.Write(t, lostZone+thing("down", "value = faulty_thing.up.region")+thing("edited", `value = "2"`)+
			"resource \"faulty_thing\" \"renamed\" { name = \"old\" }\nmoved {\nfrom = faulty_thing.old\nto = faulty_thing.renamed\n}"+importOf("up")+
			"-- more.tf.json --\n{\"import\": [{\"to\": \"faulty_thing.down\", \"id\": \"thing-down\"}]}")
		pending := root.Check(t, runner.CheckOptions{})
		if wantErrors(t, pending, 0); len(pending.Scenarios[0].Resources) != 1 {
			t.Errorf("want only the moved resource:\n%s", asJSON(t, pending))
		}

		all := root.Check(t, runner.CheckOptions{All: true})
		wantErrors(t, all, 2, "replace import faulty_thing.up zone")
		wantStatuses(t, all, statuses{"faulty_thing.down": passed, "faulty_thing.renamed": passed, "faulty_thing.edited": passed})
		if got := all.Scenarios[0].UnrelatedChanges; !slices.Equal(got, []string{"faulty_thing.edited", "faulty_thing.orphan"}) {
			t.Errorf("unrelated changes: %v", got)
		}

		one := root.Check(t, runner.CheckOptions{Resources: []string{"faulty_thing.down"}})
		if wantErrors(t, one, 0); len(one.Scenarios[0].Resources) != 1 {
			t.Errorf("want one resource:\n%s", asJSON(t, one))
		}
		wantText(t, root.Check(t, runner.CheckOptions{Resources: []string{"faulty_thing.typo"}}), "neither in state nor")
	})
}

func TestCheckKeepsLocalStateWhereverItIs(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		files   string
		prepare func(*testing.T, *faultyRoot)
	}{
		"a linked state file": {prepare: func(t *testing.T, r *faultyRoot) {
			must(t, os.WriteFile(filepath.Join(r.Dir, "..", "real.tfstate"), nil, 0o600))
			must(t, os.Symlink("../real.tfstate", filepath.Join(r.Dir, "terraform.tfstate")))
		}},
		"a workspace": {prepare: func(t *testing.T, r *faultyRoot) { r.Plain(t, "workspace", "new", "staging") }},
		"a local backend in an override file that sorts last": {
			files:   "-- zzz_override.tf --\nterraform {\n  backend \"local\" { path = \"../elsewhere.tfstate\" }\n}",
			prepare: func(t *testing.T, r *faultyRoot) { r.InitBackend(t) },
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			onEngines(t, func(t *testing.T, engine string) {
				root := newFaultyRoot(t, thing("a", "value = terraform.workspace")+c.files)
				root.Options.Engines = []string{engine}
				c.prepare(t, root)
				root.Plain(t, "apply", "-auto-approve")
				report := root.Check(t, runner.CheckOptions{All: true})
				wantErrors(t, report, 0)
				if s := report.Scenarios[0]; len(s.Resources) != 1 || len(s.UnrelatedChanges) > 0 {
					t.Errorf("want the one resource, unchanged:\n%s", asJSON(t, report))
				}
			})
		})
	}
}

// InitBackend runs init with the test provider out of sight, as no registry has it.
func (r *faultyRoot) InitBackend(t *testing.T, args ...string) {
	t.Helper()
	for _, name := range []string{"main.tf", "providers.tf"} {
		path := filepath.Join(r.Dir, name)
		must(t, os.Rename(path, path+".away"))
		defer func() { must(t, os.Rename(path+".away", path)) }()
	}
	r.Plain(t, append([]string{"init"}, args...)...)
}

func TestCheckReadsTofuFilesAsTofuDoes(t *testing.T) {
	t.Parallel()
	root := applied(t, "tofu@1.11.5", "this is not read\n-- main.tofu --\n"+thing("a", "value = \"v\"\nfault = \"lost-value\""))
	report := root.Check(t, runner.CheckOptions{All: true})
	wantErrors(t, report, 2, "drift import faulty_thing.a value")
	wantText(t, report, "main.tofu")
}

func TestCheckPlanFiles(t *testing.T) {
	t.Parallel()
	onEngines(t, func(t *testing.T, engine string) {
		made := lostZone + thing("down", "value = faulty_thing.up.region") + thing("ok", "items = [\"a\"]\naction { type = \"t\" }")
		root := existing(t, engine, made+thing("s", "secret = \""+planted+"\"\naction { type = \"old\" }"))
		root.Write(t, made+thing("s", "secret = \"other-"+planted+"\"\naction { type = \"new\" }")+thing("new", "")+importOf("up", "down", "ok", "s"))
		saved, shown := filepath.Join(t.TempDir(), "plan"), filepath.Join(t.TempDir(), "plan.json")
		root.Plain(t, "plan", "-out", saved)
		must(t, os.WriteFile(shown, []byte("\ufeff"+root.Plain(t, "show", "-json", saved)), 0o600))
		for _, path := range []string{saved, shown} {
			report, err := runner.CheckPlans(runner.PlanOptions{Paths: []string{path}})
			must(t, err)
			wantErrors(t, report, 2, "replace import faulty_thing.up zone", "drift import faulty_thing.down value", "drift import faulty_thing.s action[0].type secret")
			wantStatuses(t, report, statuses{"faulty_thing.ok": passed})
			wantText(t, report, "not probed")
			if all := asJSON(t, report); strings.Contains(all, planted) || !slices.Equal(report.Scenarios[0].UnrelatedChanges, []string{"faulty_thing.new"}) {
				t.Errorf("%s:\n%s", path, all)
			}
		}

		root.Write(t, thing("ok", "items = [\"a\"]\naction { type = \"t\" }")+thing("none", "")+importOf("ok", "none"))
		root.PlainFails(t, "plan", "-out", saved)
		must(t, os.WriteFile(shown, []byte(root.Plain(t, "show", "-json", saved)), 0o600))
		for _, path := range []string{saved, shown} {
			report, err := runner.CheckPlans(runner.PlanOptions{Paths: []string{path}})
			must(t, err)
			wantErrors(t, report, 1)
		}
	})
}

func TestModulesOutsideTheFolderAreCopiedToo(t *testing.T) {
	t.Parallel()
	const module = "-- m/main.tf --\n" + faultyRequirement + "module \"inner\" { source = \"../inner\" }\n" +
		"-- inner/main.tf --\n" + faultyRequirement
	guarded := thing("a", "zone = \"z\"\nfault = \"lost-zone\"\nlifecycle { prevent_destroy = true }")
	for name, source := range map[string]func(t *testing.T, dir string) string{
		"an absolute path": func(_ *testing.T, dir string) string { return dir + "//m" },
		"git": func(t *testing.T, dir string) string {
			for _, args := range []string{"init -q", "add .", "-c user.name=test -c user.email=test@example.test commit -qm module"} {
				must(t, exec.Command("git", append([]string{"-C", dir}, strings.Fields(args)...)...).Run())
			}
			return "git::file://" + dir + "//m"
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			outside := writeFiles(t, t.TempDir(), module+guarded)
			config := "module \"m\" { source = \"" + source(t, outside) + "\" }"
			keepsUnchanged(t, outside)
			const want = "replace import module.m.module.inner.faulty_thing.a zone"
			wantErrors(t, newFaultyRoot(t, config).Run(t), 2, want)
			wantErrors(t, applied(t, recentEngine, config).Check(t, runner.CheckOptions{All: true}), 2, want)
		})
	}
}

func TestCheckFindsFilesByComputedPaths(t *testing.T) {
	t.Parallel()
	root := applied(t, recentEngine, "locals { env = \"dev\" }\n"+
		thing("a", `value = "${file("${path.module}/../${local.env}.txt")}${file("../conf/app-${local.env}.txt")}"`)+"-- ../dev.txt --\na\n-- ../conf/app-dev.txt --\nb")
	wantErrors(t, root.Check(t, runner.CheckOptions{All: true}), 0)
}
