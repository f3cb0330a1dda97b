package runner_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

func TestAdviceEditsTheUsersText(t *testing.T) {
	t.Parallel()
	const before = `resource "faulty_thing" "set" {
  name  = "set"
  value = "old" # keep this comment

  lifecycle {
    prevent_destroy = true
  }
}

resource "faulty_thing" "zone" { name = "zone" }

resource "faulty_thing" "extra" {
  name  = "extra"
  delay = "1s"

  action {
    type = "a"
  }

  action {
    type = "b"
  }
}

resource "faulty_thing" "refer" {
  name = "refer"
}

resource "faulty_thing" "swap" {
  name      = "swap"
  target_id = "x"
}
`
	const after = `resource "faulty_thing" "set" {
  name  = "set"
  value = "$${new}" # keep this comment

  lifecycle {
    prevent_destroy = true
  }
}

resource "faulty_thing" "zone" {
  name = "zone"
  zone = "z"
}

resource "faulty_thing" "extra" {
  name  = "extra"

  action {
    type = "b"
  }
}

resource "faulty_thing" "refer" {
  name = "refer"
  action {
    target = faulty_thing.zone.id
    type   = "forward"
  }
}

resource "faulty_thing" "swap" {
  name      = "swap"

  target_name = "x"
}
`
	saved := map[string]func(string) string{
		"terraform@1.5.7":  func(text string) string { return text },
		"terraform@1.15.5": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"tofu@1.11.5":      func(text string) string { return strings.TrimSuffix(text, "\n") },
	}
	onEngines(t, func(t *testing.T, engine string) {
		root := newFaultyRoot(t, importOf("set", "zone", "extra", "refer", "swap"))
		root.Options.Engines = []string{engine}
		root.Stock(t, map[string]string{
			"set": `"value": "${new}"`, "zone": `"zone": "z"`, "extra": `"action": [{"type": "b"}]`,
			"refer": `"action": [{"type": "forward", "target": "thing-zone"}]`, "swap": `"target_name": "x"`,
		})
		path := filepath.Join(root.Dir, "mes données.tf")
		for _, command := range [][]string{{"git", "apply"}, {"patch", "-p1", "--binary", "--fuzz=0", "--no-backup-if-mismatch"}} {
			must(t, os.WriteFile(path, []byte(saved[engine](before)), 0o644))
			report := root.Advise(t)
			wantAdvice(t, report, "faulty_thing.extra", true, "remove delay and remove the block action[0]")
			if n := commandCount(report, "advice"); n > 5 {
				t.Errorf("advice took %d commands", n)
			}
			takeAdvice(t, report, command...)
			wantFile(t, path, saved[engine](after))
		}
		wantCleanImports(t, root.Plain, "faulty_thing.set", "faulty_thing.zone", "faulty_thing.extra", "faulty_thing.refer", "faulty_thing.swap")
	})
}

func TestAdviceWhereNoEditHelps(t *testing.T) {
	t.Parallel()
	root := newFaultyRoot(t, `
resource "faulty_thing" "both" {
  name      = "both"
  fault     = "exclusive"
  target_id = "x"
}
resource "faulty_thing" "follower" {
  name  = "follower"
  value = faulty_thing.json.id
  delay = "1s"
}
-- more.tf.json --
{"resource": {"faulty_thing": {"json": {"name": "json", "zone": "old"}}}}
`+importOf("both", "json", "follower"))
	root.Stock(t, map[string]string{
		"both": `"fault": "exclusive", "target_id": "x"`, "json": `"zone": "new"`, "follower": `"value": "thing-json"`,
	})
	report := root.Advise(t)
	wantErrors(t, report, 2, "drift import faulty_thing.both target_name", "exclusive import faulty_thing.both target_id target_name",
		"replace import faulty_thing.json zone", "drift import faulty_thing.follower delay value")
	if a := wantAdvice(t, report, "faulty_thing.both", false, "An apply would change target_name in place. "); a.Tried < 2 {
		t.Errorf("tried %d", a.Tried)
	}
	wantAdvice(t, report, "faulty_thing.json", false, "JSON syntax")
	wantAdvice(t, report, "faulty_thing.follower", false, "remove delay. The plan then still changes value")
}

func TestAdviceServesAllInstancesOrNone(t *testing.T) {
	t.Parallel()
	root := newFaultyRoot(t, `
resource "faulty_thing" "alike" {
  count = 30
  name  = "alike${count.index}"
}
import {
  for_each = range(30)
  to       = faulty_thing.alike[each.key]
  id       = "thing-alike${each.key}"
}
module "a" {
  source = "./thing"
  name   = "a"
}
module "b" {
  source = "./thing"
  name   = "b"
}
import {
  to = module.a.faulty_thing.it
  id = "thing-a"
}
import {
  to = module.b.faulty_thing.it
  id = "thing-b"
}
-- thing/main.tf --
$REQUIRE
variable "name" {}
resource "faulty_thing" "it" {
  name = var.name
}
`)
	things := map[string]string{"a": `"value": "only here"`, "b": ""}
	for i := range 30 {
		things[fmt.Sprint("alike", i)] = fmt.Sprintf(`"value": "alike%d"`, i)
	}
	root.Stock(t, things)
	report := root.Advise(t)
	wantAdvice(t, report, "faulty_thing.alike[29]", true, `+  value = "alike${count.index}"`)
	wantClass(t, report, "module.a.faulty_thing.it", "", "The module has no input for value (", "thing/main.tf:8)")
	if n := commandCount(report, "advice"); n > 10 {
		t.Errorf("advice took %d commands", n)
	}
}

func TestAdviceHoldsNoSecret(t *testing.T) {
	t.Parallel()
	root := newFaultyRoot(t, `
resource "faulty_thing" "above" {
  name   = "above"
  secret = "hunter2-above"
  value  = "old"
}
resource "faulty_thing" "below" {
  name   = "below"
  value  = "old"
  secret = "hunter2-below"
}
resource "faulty_thing" "needs" {
  name = "needs"
}
resource "faulty_thing" "drops" {
  name   = "drops"
  secret = "hunter2-drops"
}
`+importOf("above", "below", "needs", "drops"))
	root.Stock(t, map[string]string{
		"above": `"secret": "hunter2-above", "value": "new"`, "below": `"secret": "hunter2-below", "value": "new"`,
		"needs": `"secret": "hunter2-needs"`, "drops": "",
	})
	report := root.Advise(t)
	if text := asJSON(t, report); strings.Contains(text, "hunter2") || strings.Contains(text, "(sensitive value)") {
		t.Errorf("a secret, or its mask, is in the report:\n%s", text)
	}
	above := wantAdvice(t, report, "faulty_thing.above", true, `+  value  = "new"`)
	if strings.Contains(above.Summary, "--unidiff-zero") {
		t.Errorf("a secret above the edit costs all context:\n%s", above.Diff)
	}
	wantAdvice(t, report, "faulty_thing.below", true, "--unidiff-zero")
	wantAdvice(t, report, "faulty_thing.needs", false, "the live value of secret, which is sensitive")
	wantAdvice(t, report, "faulty_thing.drops", true, "remove secret. No diff is shown")
	takeAdvice(t, report, "patch", "-p1", "--fuzz=0")
	wantCleanImports(t, root.Plain, "faulty_thing.above", "faulty_thing.below")
}

func TestAdviceDoesNotCloseACycle(t *testing.T) {
	t.Parallel()
	root := newFaultyRoot(t, `
resource "faulty_thing" "first" {
  name = "first"
}
resource "faulty_thing" "second" {
  name  = "second"
  value = faulty_thing.first.id
}
`+importOf("first", "second"))
	root.Stock(t, map[string]string{"first": `"value": "thing-second"`, "second": `"value": "thing-first"`})
	wantAdvice(t, root.Advise(t), "faulty_thing.first", true, `+  value = "thing-second"`)
}

func TestAdviceOnWhatIsInState(t *testing.T) {
	t.Parallel()
	root := newFaultyRoot(t, `
resource "faulty_thing" "lost" {
  name  = "lost"
  fault = "lost-zone"
  zone  = "z"
}
`)
	root.Plain(t, "apply", "-auto-approve")
	root.Write(t, importOf("lost"))
	root.Options.NoAdvice = false
	report := root.Check(t, runner.CheckOptions{All: true})
	wantAdvice(t, report, "faulty_thing.lost", true, `-  zone  = "z"`)
}

func TestAdviceCostsNothingWhereNoneIsWanted(t *testing.T) {
	t.Parallel()
	root := newFaultyRoot(t, `
resource "faulty_thing" "clean" {
  name = "clean"
}
resource "faulty_thing" "known" {
  for_each = toset(["expected", "ignored"])
  name     = each.key
  fault    = "lost-value"
  value    = "v"
}
-- scenario.hcl --
expect "drift" {
  resource = "faulty_thing.known[\"expected\"]"
  paths    = ["value"]
  reason   = "known"
}
ignore {
  resource = "faulty_thing.known[\"ignored\"]"
  paths    = ["value"]
  reason   = "known"
}
`)
	root.Options.NoAdvice = false
	if report := root.Run(t); report.ExitCode() != 0 || commandCount(report, "advice") != 0 {
		t.Errorf("advice took %d commands:\n%s", commandCount(report, "advice"), asJSON(t, report))
	}
}

// A plan without a refresh would not show that the other region lacks what is in state.
func TestAdviceKeepsTheProviderWhereItIs(t *testing.T) {
	t.Parallel()
	root := newFaultyRoot(t, importOf("it")+`
variable "region" {}
resource "faulty_thing" "it" {
  name  = "it"
  value = var.region
}
-- terraform.tfvars --
region = "north"
`)
	root.Write(t, "-- providers.tf --\n$REQUIRE\nprovider \"faulty\" {\n  store = \"$STORE\"\n  region = var.region\n  log_calls = true\n}\n")
	root.Stock(t, map[string]string{"it": `"region": "north", "value": "south"`})
	root.Options.NoProbe = true
	report := fixFolder(t, root.Dir, runner.FixOptions{DryRun: true}, root.Options).Report
	wantClass(t, report, "faulty_thing.it", result.Overrides, `+  value = "south"`, "a literal in the place of a reference")
	calls, err := os.ReadFile(filepath.Join(root.Store, "calls.log"))
	if must(t, err); strings.Contains(string(calls), "south") {
		t.Errorf("the provider was configured for another region:\n%s", calls)
	}
}
