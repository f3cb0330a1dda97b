package runner_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/result"
)

const (
	passed  = result.Passed
	failed  = result.Failed
	skipped = result.Skipped
	errored = result.Errored
)

type statuses = map[string]result.Status

// thing writes a faulty_thing whose name is its label.
func thing(name, arguments string) string {
	return fmt.Sprintf("resource \"faulty_thing\" %q {\n  name = %[1]q\n%s\n}\n", name, arguments)
}

var lostZone = thing("up", "zone = \"z\"\nfault = \"lost-zone\"")

var verdictCases = []struct {
	name, config string
	exit         int
	errors       []string
	statuses     statuses
	says         string
	// allEngines is for traps in which the engines differ.
	allEngines bool
}{
	{
		name: "a clean import passes although plan exits 2", config: thing("a", `value = "v"`),
		statuses: statuses{"faulty_thing.a": passed}, allEngines: true,
	},
	{
		name: "a lost attribute is drift", config: thing("a", "value = \"v\"\nfault = \"lost-value\""),
		exit: 2, errors: []string{"drift import faulty_thing.a value"}, says: "main.tf",
	},
	{
		name:   "what follows a replaced resource is innocent",
		config: lostZone + thing("down", "value = faulty_thing.up.region") + thing("below", "zone = faulty_thing.down.value"),
		exit:   2, errors: []string{"replace import faulty_thing.up zone"}, allEngines: true,
		statuses: statuses{"faulty_thing.down": passed, "faulty_thing.below": passed},
	},
	{
		name:   "a fault downstream of a fault is still found",
		config: lostZone + thing("down", "value = faulty_thing.up.region\nfault = \"lost-value\""),
		exit:   2, errors: []string{"replace import faulty_thing.up zone", "drift import faulty_thing.down value"},
	},
	{
		name: "what follows an unimportable resource is verified",
		config: `resource "faulty_unimportable" "up" { name = "up" }
` + thing("down", "value = faulty_unimportable.up.id"),
		statuses: statuses{"faulty_unimportable.up": skipped, "faulty_thing.down": passed}, says: "has no importer", allEngines: true,
	},
	{
		name: "a data source between does not pass the blame on",
		config: thing("up", "value = \"v\"\nfault = \"lost-value\"") + `data "faulty_thing" "between" { name = faulty_thing.up.name }
` + thing("down", "value = data.faulty_thing.between.region"),
		exit: 2, errors: []string{"drift import faulty_thing.up value"}, statuses: statuses{"faulty_thing.down": passed},
	},
	{
		name: "depends_on of a module does not pass the blame on",
		config: thing("up", "value = \"v\"\nfault = \"lost-value\"") + `module "m" {
  source     = "./m"
  depends_on = [faulty_thing.up]
}
-- m/main.tf --
$REQUIRE
data "faulty_thing" "up" { name = "up" }
` + thing("down", "value = data.faulty_thing.up.region"),
		exit: 2, errors: []string{"drift import faulty_thing.up value"}, statuses: statuses{"module.m.faulty_thing.down": passed},
	},
	{
		name: "a loss that ignore_changes hides upstream is not blamed downstream",
		config: thing("up", "value = \"v\"\nfault = \"lost-value\"\nlifecycle { ignore_changes = [value] }") +
			thing("down", `value = coalesce(faulty_thing.up.value, "lost")`),
		statuses: statuses{"faulty_thing.up": passed, "faulty_thing.down": passed}, says: "state-mismatch",
	},
	{
		name: "instances that vanish from the plan with their for_each are verified",
		config: thing("up", "value = \"v\"\nfault = \"lost-value\"\nlifecycle { ignore_changes = [value] }") + `resource "faulty_thing" "each" {
  for_each = toset([coalesce(faulty_thing.up.value, "other")])
  name     = each.key
}`,
		statuses: statuses{`faulty_thing.each["v"]`: passed}, allEngines: true,
	},
	{
		name:   "prevent_destroy hides nothing and stops no destroy",
		config: thing("up", "zone = \"z\"\nfault = \"lost-zone\"\nlifecycle { prevent_destroy = true }") + thing("down", "value = faulty_thing.up.region"),
		exit:   2, errors: []string{"replace import faulty_thing.up zone"}, statuses: statuses{"faulty_thing.down": passed},
	},
	{
		name:   "create_before_destroy is a replacement too",
		config: thing("a", "zone = \"z\"\nfault = \"lost-zone\"\nlifecycle { create_before_destroy = true }"),
		exit:   2, errors: []string{"replace import faulty_thing.a zone"},
	},
	{
		name: "a sensitive variable in an ordinary attribute is no drift",
		config: "variable \"s\" {\n  default = \"hunter2-hunter2\"\n  sensitive = true\n}\n" + thing("a", "value = var.s") +
			`resource "terraform_data" "d" { input = "x" }`,
		statuses: statuses{"faulty_thing.a": passed, "terraform_data.d": skipped}, allEngines: true,
	},
	{
		name: "keys with dots, quotes and templates",
		config: `module "m" {
  source   = "./m"
  for_each = toset(["a.b"])
}
resource "faulty_thing" "k" {
  for_each = { "a.b" = 1, "q\"uote" = 2, "$${x}" = 3, "é <&>\\" = 4, "%%{y}]" = 5 }
  name     = "k${each.value}"
}
moved {
  from = faulty_thing.old
  to   = faulty_thing.k
}
-- m/main.tf.json --
{"terraform": {"required_providers": {"faulty": {"source": "example.com/tfroundtrip/faulty"}}},
 "resource": {"faulty_thing": {"j": {"count": 2, "name": "j${count.index}"}}}}`,
		statuses: statuses{
			`faulty_thing.k["a.b"]`: passed, `faulty_thing.k["q\"uote"]`: passed, `faulty_thing.k["é <&>\\"]`: passed,
			`module.m["a.b"].faulty_thing.j[1]`: passed,
		},
		allEngines: true,
	},
	{
		name: "a perpetual diff is not blamed on import", config: thing("a", "value = \"v\"\nfault = \"perpetual-diff\""),
		exit: 2, errors: []string{"drift replan faulty_thing.a value"},
	},
	{
		name: "what only the creating process remembers is found", config: thing("a", "value = \"v\"\nfault = \"remembered-value\""),
		exit: 2, errors: []string{"drift import faulty_thing.a value"},
	},
	{
		name:   "equal import errors without an address go to the right resources",
		config: thing("a", `fault = "error-on-import"`) + thing("b", `fault = "error-on-import"`) + thing("c", "") + knownIDs,
		exit:   2, errors: []string{"import-failed import faulty_thing.a", "import-failed import faulty_thing.b"},
		statuses: statuses{"faulty_thing.c": passed}, allEngines: true,
	},
	{
		name:   "different import errors are told apart",
		config: thing("a", `fault = "error-on-import"`) + `resource "faulty_unimportable" "u" { name = "u" }` + knownIDs,
		exit:   2, errors: []string{"import-failed import faulty_thing.a"}, statuses: statuses{"faulty_unimportable.u": skipped},
	},
	{
		name: "a refused guess is no finding, and says what to write", config: thing("a", `fault = "error-on-import"`),
		exit: 1, statuses: statuses{"faulty_thing.a": errored}, says: `import "faulty_thing.a" {`,
	},
	{
		name: "an importer that returns another object", config: thing("a", "") + thing("b", `fault = "wrong-object"`),
		exit: 2, errors: []string{"replace import faulty_thing.b name"}, statuses: statuses{"faulty_thing.a": passed},
	},
	{
		name: "an inconsistent result is the provider's error", config: thing("a", "value = \"v\"\nfault = \"inconsistent-result\"") + thing("b", ""),
		exit: 2, errors: []string{"provider-error apply faulty_thing.a"}, statuses: statuses{"faulty_thing.b": passed}, allEngines: true,
	},
	{
		name: "an ordinary error of apply is no finding", config: thing("a", `fault = "error-on-create"`) + thing("b", ""),
		exit: 1, says: "main.tf:1",
	},
	{name: "nothing verified is not clean", config: `resource "faulty_unimportable" "u" { name = "u" }`, exit: 1},
	{name: "an invalid argument is named with its line", config: thing("a", "colour = 1"), exit: 1, says: "main.tf:3"},
	{name: "an unknown type is named", config: `resource "faulty_none" "a" {}`, exit: 1, says: "faulty_none"},
	{
		name: "a conflict with no empty plan is an error", config: thing("a", "target_id = \"t\"\nfault = \"exclusive\""),
		exit: 2, errors: []string{"drift import faulty_thing.a target_name", "exclusive import faulty_thing.a target_id target_name"}, allEngines: true,
	},
	{
		name: "a conflict that only the plan refuses", config: thing("a", "rule_id = \"r\"\nfault = \"exclusive-at-plan\""),
		exit: 2, errors: []string{"drift import faulty_thing.a rule_name", "exclusive import faulty_thing.a rule_id rule_name"}, allEngines: true,
	},
	{
		name:   "ignore_changes does not settle a conflict",
		config: thing("a", "target_id = \"t\"\nfault = \"exclusive\"\nlifecycle { ignore_changes = [target_name] }"),
		exit:   2, errors: []string{"exclusive import faulty_thing.a target_id target_name"},
	},
	{
		name: "a conflict that can be left out is a warning", config: thing("a", "size_gb = 1\nfault = \"exclusive-computed\""),
		statuses: statuses{"faulty_thing.a": passed}, says: "size_gb and size_mb",
	},
	{
		name: "aliases, also through a module, are probed with their own provider",
		config: `provider "faulty" {
  alias  = "north"
  store  = "$STORE"
  region = "north"
}
module "m" {
  source    = "./m"
  providers = { other = faulty.north }
}
` + thing("a", "") + `-- m/main.tf --
terraform {
  required_providers {
    other = { source = "example.com/tfroundtrip/faulty" }
  }
}
` + thing("b", "provider = other\nsize_gb = 1\nfault = \"exclusive-computed\""),
		statuses: statuses{"faulty_thing.a": passed, "module.m.faulty_thing.b": passed}, says: "size_gb and size_mb",
	},
	{
		name: "an expected finding does not fail, and a stale expectation does",
		config: thing("a", "value = \"v\"\nfault = \"lost-value\"") + thing("b", "") + `-- scenario.hcl --
expect "drift" {
  resource = "faulty_thing.a"
  paths    = ["value"]
  reason   = "known"
}
expect "drift" {
  resource = "faulty_thing.b"
  paths    = ["value"]
  reason   = "no longer"
}`,
		exit: 2, errors: []string{"drift import faulty_thing.a value", "stale-rule import faulty_thing.b value"},
		statuses: statuses{"faulty_thing.a": passed},
	},
	{
		name: "a change that the plan notices, and one that it misses",
		config: thing("seen", "") + thing("missed", `fault = "blind-read"`) + `-- scenario.hcl --
after_apply { command = ["rm", "$STORE/thing-seen.json", "$STORE/thing-missed.json"] }
notice "faulty_thing.seen" { gone = true }
notice "faulty_thing.missed" { gone = true }`,
		exit: 2, errors: []string{"undetected-change change faulty_thing.missed"}, statuses: statuses{"faulty_thing.seen": passed},
	},
	{
		name: "a change behind the engine's back is not blamed on import",
		config: thing("a", `value = "before"`) + `-- scenario.hcl --
after_apply { command = ["sed", "-i.bak", "s/before/after/", "$STORE/thing-a.json"] }
notice "faulty_thing.a" { paths = ["value"] }`,
		statuses: statuses{"faulty_thing.a": passed},
	},
	{
		name: "a hook that fails still destroys", config: thing("a", "") + "-- scenario.hcl --\nafter_apply { command = [\"false\"] }",
		exit: 1, says: "after_apply",
	},
}

const knownIDs = `
-- scenario.hcl --
import "faulty_thing" { id = self.id }
`

func TestVerdicts(t *testing.T) {
	t.Parallel()
	for _, c := range verdictCases {
		test := func(t *testing.T, engine string) {
			root := newFaultyRoot(t, c.config)
			root.Options.Engines = []string{engine}
			keepsUnchanged(t, root.Dir)
			report := root.Run(t)
			wantErrors(t, report, c.exit, c.errors...)
			wantStatuses(t, report, c.statuses)
			wantText(t, report, c.says)
		}
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			if c.allEngines {
				onEngines(t, test)
			} else {
				test(t, recentEngine)
			}
		})
	}
}

func TestImportMethods(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, engine, method, used string }{
		{"command", recentEngine, "command", "command"},
		{"command on OpenTofu", "tofu@1.11.5", "command", "command"},
		{"identity", recentEngine, "identity", "identity"},
		{"identity falls back where the engine has none", "tofu@1.11.5", "identity", "id"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			root := newFaultyRoot(t, lostZone+thing("down", "value = faulty_thing.up.region")+`resource "faulty_unimportable" "u" { name = "u" }`)
			root.Options.Engines, root.Options.ImportMethod = []string{c.engine}, c.method
			report := root.Run(t)
			wantErrors(t, report, 2, "replace import faulty_thing.up zone")
			wantStatuses(t, report, statuses{"faulty_thing.down": passed, "faulty_unimportable.u": skipped})
			if !slices.Contains(report.Scenarios[0].Resources, result.Resource{Address: "faulty_thing.down", Status: passed, ImportMethod: c.used}) {
				t.Errorf("want an import by %s:\n%s", c.used, asJSON(t, report))
			}
		})
	}
}

func TestCommandsDoNotGrowWithResources(t *testing.T) {
	t.Parallel()
	commands := func(count int, arguments string) (all, probing int) {
		root := newFaultyRoot(t, fmt.Sprintf("resource \"faulty_thing\" \"n\" {\ncount = %d\nname = \"n${count.index}\"\n%s\n}", count, arguments))
		report := root.Run(t)
		wantErrors(t, report, 0)
		if got := len(report.Scenarios[0].Resources); got != count {
			t.Fatalf("%d resources have a verdict, want %d", got, count)
		}
		return commandCount(report, ""), commandCount(report, "probe")
	}
	few, _ := commands(5, "")
	if many, _ := commands(40, ""); many != 5 || few != 5 {
		t.Errorf("%d commands for 40 clean resources and %d for 5, want 5 for both", many, few)
	}
	const conflict = "size_gb = 1\nfault = \"exclusive-computed\""
	_, one := commands(1, conflict)
	if _, many := commands(40, conflict); one > 10 || many > 3*one {
		t.Errorf("probing took %d commands for one resource and %d for 40", one, many)
	}
}
