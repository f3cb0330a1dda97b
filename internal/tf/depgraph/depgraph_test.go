package depgraph_test

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/depgraph"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

const files = `-- main.tf --
resource "t" "a" {}
resource "t" "b" {}
locals { both = [t.a.id, t.b.id] }
data "d" "between" { x = t.a.id }
provider "k" {
  alias = "cluster"
  host  = t.b.endpoint
}
resource "t" "local" { x = local.both }
resource "t" "data" { x = data.d.between.x }
resource "t" "each" {
  for_each = t.a.tags
  x        = each.value
  y        = t.b.id
}
resource "t" "dynamic" {
  dynamic "rule" {
    for_each = [1]
    content { x = t.b.id }
  }
}
resource "t" "triggered" {
  lifecycle { replace_triggered_by = [t.a] }
}
module "m" {
  source    = "./m"
  in        = t.a.id
  providers = { k = k.cluster }
}
resource "t" "output" { x = module.m.first }
resource "t" "after_module" { depends_on = [module.m] }
-- more.tf.json --
{"resource": {"t": {"json": {"depends_on": ["t.a"], "block": {"x": "${t.b.id}"}}}}}
-- m/main.tf --
variable "in" {}
resource "t" "first" { x = var.in }
resource "k_thing" "second" {}
output "first" { value = t.first.id }
output "second" { value = k_thing.second.id }
`

func TestNearestResources(t *testing.T) {
	dir := t.TempDir()
	if err := txtar.Write(txtar.Parse([]byte(files)), dir); err != nil {
		t.Fatal(err)
	}
	config, err := tfconfig.Load(dir, false)
	if err != nil {
		t.Fatal(err)
	}
	search := depgraph.FromConfig(config).Search(func(block string) bool { return !strings.HasPrefix(block, "data.") })
	for from, want := range map[string]string{
		"t.a":                     "",
		"t.local":                 "t.a t.b",
		"t.data":                  "t.a",
		`t.each["k"] x`:           "t.a",
		"t.dynamic rule":          "t.b",
		"t.triggered lifecycle":   "t.a",
		"t.json":                  "t.a t.b",
		"t.output":                "module.m.t.first",
		"t.after_module":          "module.m.k_thing.second module.m.t.first",
		"module.m.t.first":        "t.a",
		"module.m.k_thing.second": "t.b",
	} {
		addr, argument, _ := strings.Cut(from, " ")
		if got := strings.Join(search.FromArgument(addr, argument), " "); got != want {
			t.Errorf("%s depends on %q, want %q", from, got, want)
		}
	}
}
