package origin_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/hcledit"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/origin"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func constant(t *testing.T, text string) cty.Value {
	t.Helper()
	expr, diags := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos)
	must(t, tfconfig.Error(diags))
	value, diags := expr.Value(nil)
	must(t, tfconfig.Error(diags))
	return value
}

// resource finds a block in a root module.
func resource(t *testing.T, files, addr string, inputs tfconfig.Inputs) *origin.Block {
	t.Helper()
	block, err := tracer(t, files, inputs).Resource(addr)
	must(t, err)
	return block
}

// tracer writes a root module, given as main.tf and then a txtar archive.
func tracer(t *testing.T, files string, inputs tfconfig.Inputs) *origin.Tracer {
	t.Helper()
	dir := t.TempDir()
	must(t, txtar.Write(txtar.Parse([]byte("-- main.tf --\n"+files)), dir))
	config, err := tfconfig.Load(dir, false)
	must(t, err)
	values, err := config.Root.Values(inputs)
	must(t, err)
	variableFiles, elsewhere := config.Root.VariableFiles(inputs, filepath.Clean)
	return origin.New(origin.Input{
		Config: config, Variables: values, VariableFiles: variableFiles, Elsewhere: elsewhere,
		Resource: func(block string) cty.Value {
			if strings.HasSuffix(block, "data.policy.p") {
				return cty.ObjectVal(map[string]cty.Value{"json": cty.StringVal(renderedPolicy)})
			}
			return cty.DynamicVal
		},
		Read: func(path string) (string, error) {
			text, err := os.ReadFile(path)
			return string(text), err
		},
	})
}

// wantFirst requires that the first option leaves a file with some text in it.
func wantFirst(t *testing.T, options []origin.Option, file, want string, overrides bool) {
	t.Helper()
	if len(options) == 0 {
		t.Fatal("no options")
	}
	texts := map[string]string{}
	for f, edits := range origin.Edits(options[0], func(*hcledit.File, int) bool { return false }) {
		text, err := f.Apply(edits)
		must(t, err)
		_, err = hcledit.Parse(f.Path, text)
		must(t, err)
		texts[filepath.Base(f.Path)] = text
	}
	if len(texts) != 1 || !strings.Contains(texts[file], want) || options[0].Overrides() != overrides {
		t.Errorf("want %q in %s and overrides=%v, got overrides=%v and %q", want, file, overrides, options[0].Overrides(), texts)
	}
}

// call is a root module that calls a module whose one resource has a body.
func call(arguments, declarations, body string) string {
	return "module \"m\" {\n  source = \"./m\"\n" + arguments + "\n}\n-- m/m.tf --\n" + declarations + "\nresource \"t\" \"r\" {\n" + body + "\n}\n"
}

func TestSetInAModule(t *testing.T) {
	const optional = "variable \"v\" { default = null }\n"
	const tags = "variable \"tags\" { default = {} }\nvariable \"own\" { default = {} }\n" + optional
	for _, c := range []struct {
		name, arguments, declarations, expression, value, want string
		overrides                                              bool
	}{
		{"an argument", "  v = 1", optional, "var.v", "2", "  v = 2\n", true},
		{"a missing argument", "", `variable "v" { default = 1 }`, "var.v", "2", "  v      = 2\n", false},
		{"an argument to leave out", "  v = 1", optional, "var.v", "null", "\"./m\"\n}", true},
		{"a local between", "  v = 1", optional + "locals { l = { k = var.v } }", "local.l.k", "2", "  v = 2\n", true},
		{"arithmetic", "  v = 4", optional, "var.v * 86400", "604800", "  v = 7\n", true},
		{"a template", `  v = "a"`, optional, `"x-${var.v}-y"`, `"x-b-c-y"`, `  v = "b-c"`, true},
		{"format", `  v = "a"`, optional, `format("%s-y", var.v)`, `"b-y"`, `  v = "b"`, true},
		{"a switch", "", `variable "v" { default = false }`, `var.v ? "Enabled" : "Suspended"`, `"Enabled"`, "v      = true", false},
		{"a switch to null", "", `variable "v" { default = true }`, `var.v ? "prefix-" : null`, "null", "v      = false", false},
		{"an unknown condition", `  v = ["a"]`, optional, `fileexists("x") ? element(var.v, 0) : null`, `"b"`, `v = ["b"]`, true},
		{"a test for null", "", optional, "var.v != null ? var.v : 5", "6", "v      = 6", false},
		{"coalesce", "", optional, "coalesce(var.v, 5)", "6", "v      = 6", false},
		{"try", "  v = { a = 1 }", optional, "try(var.v.b, null)", "2", "v = { a = 1, b = 2 }", false},
		{"lookup", "  v = {}", optional, `lookup(var.v, "b", null)`, "2", "v = { b = 2 }", false},
		{"element", `  v = ["a", "b"]`, optional, "element(concat(var.v, [\"\"]), 1)", `"c"`, `v = ["a", "c"]`, true},
		{"an unknown function", `  v = "a"`, optional, "trim(var.v, \"/\")", `"b"`, `v = "b"`, true},
		{"an optional attribute", "  v = {\n    a = 1\n  }", `variable "v" { type = object({ a = number, b = optional(number, 0) }) }`, "var.v.b", "2", "    b = 2\n", false},
		{"a part of a default", "", `variable "v" { default = { a = 1, b = 2 } }`, "var.v.b", "3", "v      = { a = 1, b = 3 }", false},
		{"a new key under merge", "", tags, `merge({ Name = "n" }, var.tags, var.own)`, `{ Name = "n", A = "1" }`, `own    = { A = "1" }`, false},
		{"a written key under merge", `  tags = { A = "0" }`, tags, `merge({ Name = "n" }, var.tags, var.own)`, `{ Name = "n", A = "1" }`, `tags = { A = "1" }`, true},
		{"a surplus key", `  tags = { A = "0", B = "1" }`, tags, `merge(var.tags, var.own)`, `{ A = "0" }`, `tags = { A = "0" }`, true},
		{"a set", `  v = ["b", "a"]`, `variable "v" { type = set(string) }`, "var.v", `["a", "b", "c"]`, `v = ["b", "a", "c"]`, false},
		{"a list of lines", "  v = [\n    \"a\"\n  ]", optional, "var.v", `["a", "b"]`, "[\n    \"a\",\n    \"b\",\n  ]", false},
		{"split", `  v = { l = "a" }`, optional, `compact(split(",", lookup(var.v, "l", "")))`, `["a", "b"]`, `v = { l = "a,b" }`, true},
		{"join", `  v = ["a"]`, optional, `join(" ", var.v)`, `"a b"`, `v = ["a", "b"]`, false},
		{"a document", `  v = "a"`, optional, "jsonencode({ k = [var.v] })", `"{ \"k\": [\"b\"] }"`, `v = "b"`, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			block := resource(t, call(c.arguments, c.declarations, "  x = "+c.expression), "module.m.t.r", tfconfig.Inputs{})
			wantFirst(t, block.Set("x", constant(t, c.value)), "main.tf", c.want, c.overrides)
		})
	}
}

func TestSetLeavesSharedDefaultsAlone(t *testing.T) {
	const root = `variable "env" { default = "dev" }
locals {
  defaults = { a = 1 }
  table    = { dev = {}, prod = {} }
  own      = local.table[var.env]
}
`
	for _, entry := range []string{"local.table[var.env]", "try(local.table[var.env], {})", "lookup(local.table, var.env, {})", "local.own"} {
		t.Run(entry, func(t *testing.T) {
			block := resource(t, root+`resource "t" "r" { x = merge(local.defaults, `+entry+`).a }`+"\n", "t.r", tfconfig.Inputs{})
			wantFirst(t, block.Set("x", cty.NumberIntVal(2)), "main.tf", "{ dev = { a = 2 }, prod = {} }", true)
		})
	}
}

func TestSetInTheRoot(t *testing.T) {
	const workers = `variable "w" { type = map(object({ a = optional(number, 0) })) }
locals {
  owners = { one = "x", two = "y" }
  w      = { for name, w in var.w : name => merge(w, { owner = local.owners[name] }) }
}
resource "t" "r" {
  for_each = local.w
  a        = each.value.a
  owner    = each.value.owner
  list     = [local.owners.one, local.owners.two]
  plain    = var.plain
  other    = t.other.id
}
variable "plain" { default = 1 }
-- terraform.tfvars --
w = {
  one = { a = 1 }
  two = {}
}
`
	for _, c := range []struct {
		name, key, argument, value, file, want string
		overrides                              bool
	}{
		{"an entry of for_each", "one", "a", "2", "terraform.tfvars", "one = { a = 2 }", true},
		{"an optional attribute", "two", "a", "2", "terraform.tfvars", "two = { a = 2 }", false},
		{"a local", "two", "owner", `"z"`, "main.tf", `{ one = "x", two = "z" }`, true},
		{"references stay", "one", "list", `["x"]`, "main.tf", "= [local.owners.one]\n", true},
		{"a default", "one", "plain", "2", "terraform.tfvars", "}\nplain = 2\n", true},
		{"a resource's attribute", "one", "other", `"id"`, "main.tf", `other    = "id"`, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			block := resource(t, workers, `t.r["`+c.key+`"]`, tfconfig.Inputs{})
			wantFirst(t, block.Set(c.argument, constant(t, c.value)), c.file, c.want, c.overrides)
		})
	}
	t.Run("a JSON file that wins with the same value", func(t *testing.T) {
		files := workers + "plain = 3\n-- a.auto.tfvars.json --\n{\"plain\": 3}\n"
		if option := resource(t, files, `t.r["one"]`, tfconfig.Inputs{}).Set("plain", cty.NumberIntVal(2))[0]; option.Owner() != origin.Outside {
			t.Errorf("got %+v", option)
		}
	})
	t.Run("a flag", func(t *testing.T) {
		option := resource(t, workers, `t.r["one"]`, tfconfig.Inputs{Flags: map[string]string{"plain": "3"}}).Set("plain", cty.NumberIntVal(2))[0]
		if option.Owner() != origin.Outside || option[0].Variable != "plain" {
			t.Errorf("got %+v", option)
		}
	})
}

func TestSetThroughAnOutput(t *testing.T) {
	files := "resource \"t\" \"r\" {\n  x = module.m.name\n}\n" + call(`  v = "a"`, "variable \"v\" {}\noutput \"name\" { value = \"${var.v}-x\" }", "")
	wantFirst(t, resource(t, files, "t.r", tfconfig.Inputs{}).Set("x", cty.StringVal("b-x")), "main.tf", `v = "b"`, true)
}

func TestNoLiteralGoesOverAVariableOfAChild(t *testing.T) {
	block := resource(t, call("  v = 1", `variable "v" {}`, "  x = [var.v, 2]\n  y = var.v\n  z = 1"), "module.m.t.r", tfconfig.Inputs{})
	for _, option := range append(append(block.Set("x", constant(t, "[2]")), block.Set("y", constant(t, "3"))...), block.Unset("y")...) {
		if option.Owner() != origin.InRoot {
			t.Errorf("%s is changed in the module", option[0].Name)
		}
	}
	if options := block.Set("z", constant(t, "2")); len(options) != 1 || options[0].Owner() != origin.InLocalModule {
		t.Errorf("a constant of the module gave %+v", options)
	}
}

func TestDynamicBlocks(t *testing.T) {
	dynamic := func(forEach, content string) string {
		return "dynamic \"rule\" {\nfor_each = " + forEach + "\ncontent {\n" + content + "\n}\n}"
	}
	const variables = "variable \"v\" { default = null }\nvariable \"on\" { default = false }"
	list := dynamic("var.v", "port = rule.value.port\nnote = lookup(rule.value, \"note\", null)")
	single := dynamic("var.v != null ? [var.v] : []", "port = rule.value.port")
	add := func(b *origin.Block) []origin.Option { return b.Add("rule", constant(t, "{ port = 2 }"), "rule {}") }
	first := func(b *origin.Block) *origin.Block {
		blocks, _ := b.Nested("rule")
		return blocks[0]
	}
	note := func(b *origin.Block) []origin.Option { return first(b).Set("note", cty.StringVal("n")) }
	remove := func(b *origin.Block) []origin.Option { return first(b).Remove() }
	for _, c := range []struct {
		name, arguments, body string
		change                func(*origin.Block) []origin.Option
		want                  string
		overrides             bool
	}{
		{"an argument", "  v = [{ port = 1 }]", list, note, `[{ port = 1, note = "n" }]`, false},
		{"one fewer", "  v = [{ port = 1 }, { port = 2 }]", list, remove, "v = [{ port = 2 }]", true},
		{"one more", "  v = [\n    { port = 1 },\n  ]", list, add, "    { port = 2 },\n  ]", false},
		{"an optional block", "", single, add, "v      = { port = 2 }", false},
		{"an optional block goes", "  v = { port = 1 }", single, remove, "\"./m\"\n}", true},
		{"a switch", "", dynamic("var.on ? [1] : []", "port = var.v"), add, "on     = true\n  v      = 2", false},
		{"a map", "  v = {}", dynamic("var.v", "port = rule.key\nnote = rule.value.note"), func(b *origin.Block) []origin.Option {
			return b.Add("rule", constant(t, `{ port = "a", note = "n" }`), "rule {}")
		}, `v = { a = { note = "n" } }`, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			wantFirst(t, c.change(resource(t, call(c.arguments, variables, c.body), "module.m.t.r", tfconfig.Inputs{})), "main.tf", c.want, c.overrides)
		})
	}
}

func TestConflicts(t *testing.T) {
	block := resource(t, call("  v = { a = 1 }", `variable "v" {}`, "  x = var.v.a\n  y = var.v.b\n  z = var.v"), "module.m.t.r", tfconfig.Inputs{})
	set := func(name, value string) origin.Change { return block.Set(name, constant(t, value))[0][0] }
	for name, c := range map[string]struct {
		changes []origin.Change
		want    int
	}{
		"the same twice":     {[]origin.Change{set("x", "2"), set("x", "2"), set("y", "3")}, 0},
		"two values":         {[]origin.Change{set("x", "2"), set("x", "3"), set("y", "3")}, 2},
		"two new values":     {[]origin.Change{set("y", "2"), set("y", "3")}, 2},
		"a whole and a part": {[]origin.Change{set("x", "2"), set("z", "null")}, 2},
	} {
		if got := origin.Conflicts(c.changes); len(got) != c.want {
			t.Errorf("%s: %v", name, got)
		}
	}
}

// renderedPolicy is what every data.policy.p gives.
const renderedPolicy = `{"Statement": [{"Action": "read", "Who": ["b", "a"]}]}`

func TestSetThroughADocument(t *testing.T) {
	const declarations = `variable "v" {}
data "policy" "p" {
  dynamic "statement" {
    for_each = var.v
    content {
      actions = statement.value.actions
      who { names = statement.value.who }
    }
  }
}`
	block := resource(t, call(`  v = [{ actions = ["read"], who = ["a", "b"] }]`, declarations, "  x = data.policy.p.json"), "module.m.t.r", tfconfig.Inputs{})
	set := func(statements string) []origin.Option {
		return block.Set("x", cty.StringVal(`{"Statement": [`+statements+`]}`))
	}
	wantFirst(t, set(`{"Action": "write", "Who": ["a", "b"]}`), "main.tf", `actions = ["write"], who = ["a", "b"]`, true)
	wantFirst(t, set(`{"Action": ["read", "list"], "Who": ["a", "b"]}`), "main.tf", `actions = ["read", "list"]`, false)
	wantFirst(t, set(`{"Action": "read", "Who": "b"}`), "main.tf", `who = ["b"]`, true)
	if options := set(`{"Action": "read", "Who": ["a", "b"]}, {"Action": "list"}`); len(options) > 0 {
		t.Errorf("another statement gave %+v", options)
	}
}

func TestImportInputs(t *testing.T) {
	const root = `
variable "team" { default = "blue" }
variable "size" { default = 1 }
locals {
  names = toset([var.team, "ops"])
  tags  = { a = 1 }
}
resource "a_b" "c" { for_each = local.names }
import {
  for_each = local.names
  to       = a_b.c[each.key]
  id       = each.key
}
`
	before := tracer(t, root, tfconfig.Inputs{}).ImportInputs()
	for _, tc := range []struct {
		old, edited string
		same        bool
	}{
		{"default = 1", "default = 2", true},
		{"a = 1", "a = 2", true},
		{`"blue"`, `"green"`, false},
		{`"ops"`, `"dev"`, false},
	} {
		after := tracer(t, strings.Replace(root, tc.old, tc.edited, 1), tfconfig.Inputs{}).ImportInputs()
		if same := before.IsWhollyKnown() && before.RawEquals(after); same != tc.same {
			t.Errorf("with %s for %s: the same is %t", tc.edited, tc.old, same)
		}
	}
	if got := tracer(t, strings.Replace(root, `"ops"`, "x_y.z.id", 1), tfconfig.Inputs{}).ImportInputs(); got.IsKnown() {
		t.Errorf("an ID that depends on a resource gives %#v", got)
	}
}
