package sensitive_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/sensitive"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

func schemas() map[string]*tfjson.ProviderSchema {
	attributes := map[string]*tfjson.SchemaAttribute{"data": {Sensitive: true}, "once": {WriteOnly: true}, "name": {}}
	block := &tfjson.Schema{Block: &tfjson.SchemaBlock{
		Attributes: map[string]*tfjson.SchemaAttribute{
			"data": attributes["data"], "once": attributes["once"], "name": {},
			"users": {AttributeNestedType: &tfjson.SchemaNestedAttributeType{NestingMode: tfjson.SchemaNestingModeList, Attributes: attributes}},
		},
		NestedBlocks: map[string]*tfjson.SchemaBlockType{"rule": {NestingMode: tfjson.SchemaNestingModeList, Block: &tfjson.SchemaBlock{Attributes: attributes}}},
	}}
	return map[string]*tfjson.ProviderSchema{"example.com/a/x": {ConfigSchema: block, ResourceSchemas: map[string]*tfjson.Schema{"x_a": block}}}
}

func load(t *testing.T, files string) (*tfconfig.Config, []txtar.File) {
	t.Helper()
	archive := txtar.Parse([]byte(files))
	if len(archive.Comment) > 0 {
		archive.Files = append(archive.Files, txtar.File{Name: "main.tf", Data: archive.Comment})
	}
	dir := t.TempDir()
	for _, file := range archive.Files {
		path := filepath.Join(dir, file.Name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, file.Data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	config, err := tfconfig.Load(dir, false)
	if err != nil {
		t.Fatal(err)
	}
	return config, archive.Files
}

var planted = regexp.MustCompile(`(HIDE|SHOW)\d*`)

// Each HIDE must be in a range and among the constants, and no SHOW in either.
func TestSecretsAreFoundByTheirPlace(t *testing.T) {
	resource := func(body string) string { return "resource \"x_a\" \"a\" {\n" + body + "\n}\n" }
	for name, files := range map[string]string{
		"a document":        resource(`data = jsonencode({ a = { b = ["HIDE1", "HIDE2"] } })` + "\nname = \"SHOW\""),
		"write-only":        resource(`once = "HIDE"`),
		"a heredoc":         resource("data = <<-EOT\n  HIDE1\n  ${x_a.b.id} HIDE2\nEOT"),
		"a format":          resource(`data = format("HIDE1%sHIDE2", "HIDE3")`),
		"a nested block":    resource("rule {\ndata = \"HIDE\"\nname = \"SHOW\"\n}"),
		"nested attributes": resource(`users = [{ data = "HIDE", name = "SHOW" }]`),
		"a dynamic block": resource(`dynamic "rule" {
			for_each = [{ a = "HIDE", b = "SHOW" }]
			content {
				data = rule.value.a
				name = rule.value.b
			}
		}`),
		"each.value":     resource("for_each = local.all\ndata = each.value.a") + `locals { all = { one = { a = "HIDE", b = "SHOW" } } }`,
		"sensitive()":    resource(`name = { a = sensitive(jsonencode(["HIDE"])), b = "SHOW" }`),
		"a key's name":   resource(`name = { DB_PASSWORD = "HIDE", NextToken = "SHOW" }`),
		"part of locals": resource(`data = lookup(local.b, "x", "HIDE2")`) + "locals {\na = { x = \"HIDE1\", y = \"SHOW\" }\nb = local.a\n}",
		"a circle":       resource(`data = local.a`) + "locals {\na = try(local.a.b, \"HIDE\")\nb = \"SHOW\"\n}",
		"variables": resource(`data = var.fed`) + `variable "fed" { default = "HIDE1" }
			variable "db_password" { default = "HIDE2" }
			variable "plain" { default = "SHOW" }
			variable "marked" {
				sensitive = true
				default   = "HIDE3"
			}`,
		"into a module and out of it": `module "m" {
				source = "./m"
				a      = "HIDE1"
				b      = "SHOW1"
			}
			` + resource("data = module.m.out") + "-- m/main.tf --\n" + resource("data = var.a\nname = var.b") +
			"output \"out\" { value = \"HIDE2\" }\noutput \"other\" { value = \"SHOW2\" }",
		"a provider": `provider "x" {
			data = "HIDE1"
			name = "SHOW1"
			auth { jwt = "HIDE2" }
			headers {
				name  = "SHOW2"
				value = "HIDE3"
			}
			default_tags { tags = { token_kind = "SHOW3" } }
		}`,
		"JSON": `-- main.tf.json --
			{"locals": {"a": {"x": "HIDE1", "y": "SHOW1"}},
			 "resource": {"x_a": {"a": {"data": "${local.a.x}", "once": ["HIDE2"], "name": "SHOW2",
			   "rule": [{"data": {"k": "HIDE3"}}], "users": [{"data": "HIDE4", "name": "SHOW3"}]}}}}`,
	} {
		t.Run(name, func(t *testing.T) {
			config, written := load(t, files)
			found := sensitive.Find(config, schemas())
			var inRanges, inConstants strings.Builder
			for _, file := range written {
				for _, r := range found.Ranges(filepath.Join(config.Root.Dir, file.Name), file.Data) {
					inRanges.Write(r.SliceBytes(file.Data))
				}
			}
			for _, constant := range found.Constants(nil) {
				inConstants.WriteString(constant.Text + " ")
			}
			for _, word := range planted.FindAllString(files, -1) {
				for what, text := range map[string]string{"ranges": inRanges.String(), "constants": inConstants.String()} {
					if strings.Contains(text, word) != strings.HasPrefix(word, "HIDE") {
						t.Errorf("%s is wrong in the %s: %s", word, what, text)
					}
				}
			}
		})
	}
}

func TestValuesFromOutsideTheConfiguration(t *testing.T) {
	config, _ := load(t, `resource "x_a" "a" {
		data = var.env == "production" ? var.db.login : file("${path.module}/key.txt")
	}
-- key.txt --
from-the-file
`)
	found := sensitive.Find(config, schemas())
	db := cty.ObjectVal(map[string]cty.Value{"login": cty.StringVal("from-the-variable"), "host": cty.StringVal("public")})
	got := found.Constants(map[string]cty.Value{"db": db, "env": cty.StringVal("test")})
	if want := []sensitive.Constant{{Text: "from-the-file"}, {Text: "from-the-variable"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}

	src := []byte("env = \"test\"\ndb = { login = \"hidden\", host = \"public\" }\n")
	if ranges := found.Ranges("elsewhere/a.tfvars", src); len(ranges) != 1 || string(ranges[0].SliceBytes(src)) != `"hidden"` {
		t.Errorf("in a variable file: %v", ranges)
	}
	if ranges := found.Ranges("main.tf", []byte("a = {\n")); len(ranges) != 1 || ranges[0].End.Byte != 6 {
		t.Errorf("in a text that does not parse: %v", ranges)
	}
}

func TestSecretsInFiles(t *testing.T) {
	for name, c := range map[string]struct {
		expr, file string
		want       []sensitive.Constant
	}{
		"YAML":                    {`yamldecode(file("f"))`, "a: one\r\nb: {c: [two]}\r\nd: |\r\n  x\r\n  y", []sensitive.Constant{{Text: "one"}, {Text: "two"}, {Text: "x\ny"}}},
		"YAML that folds a value": {`yamldecode(file("f"))`, "a: >\n  x\n  y", []sensitive.Constant{{Text: "a: >\n  x\n  y"}}},
		"not YAML":                {`yamldecode(file("f"))`, "a: [", []sensitive.Constant{{Text: "a: ["}}},
		"a template":              {`templatefile("f", { a = "one" })`, "two${a}three", []sensitive.Constant{{Text: "two", Fragment: true}, {Text: "three", Fragment: true}, {Text: "one"}}},
	} {
		t.Run(name, func(t *testing.T) {
			config, _ := load(t, `resource "x_a" "a" { data = `+c.expr+" }\n-- f --\n"+c.file)
			if got := sensitive.Find(config, schemas()).Constants(nil); !slices.Equal(got, c.want) {
				t.Errorf("got %v, want %v", got, c.want)
			}
		})
	}
}
