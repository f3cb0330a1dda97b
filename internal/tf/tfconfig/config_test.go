package tfconfig

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/go-version"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/zclconf/go-cty/cty"
)

func load(t *testing.T, archive string, tofu bool) (*Config, error) {
	t.Helper()
	dir := t.TempDir()
	if err := txtar.Write(txtar.Parse([]byte(archive)), dir); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	return Load(dir, tofu)
}

func mustLoad(t *testing.T, archive string) *Config {
	t.Helper()
	config, err := load(t, archive, false)
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func TestRequirements(t *testing.T) {
	config := mustLoad(t, `-- main.tf --
terraform {
  required_providers {
    pg  = { source = "cyrilgdn/postgresql", version = "1.0.0", configuration_aliases = [pg.other] }
    aws = ">= 5.0"
  }
}
module "m" { source = "./m" }
resource "terraform_data" "d" {}
check "c" {
  data "http" "h" {}
}
import {
  to = tls_private_key.k
  id = "x"
}
-- a_override.tf --
terraform {
  required_providers {
    pg = { source = "cyrilgdn/postgresql", version = "2.0.0" }
  }
}
-- m/main.tf.json --
{"terraform": {"required_providers": {"cloud": {"source": "registry.terraform.io/hashicorp/aws", "version": "< 6"}}}}`)
	requirements, err := config.Requirements("registry.opentofu.org")
	var got []string
	for _, r := range requirements {
		got = append(got, strings.TrimSpace(fmt.Sprint(r.Source, " ", r.Constraints)))
	}
	want := []string{
		"registry.opentofu.org/cyrilgdn/postgresql 2.0.0", "registry.opentofu.org/hashicorp/aws >= 5.0",
		"registry.opentofu.org/hashicorp/http", "registry.opentofu.org/hashicorp/tls", "registry.terraform.io/hashicorp/aws < 6",
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestRangesSpanWholeBlocks(t *testing.T) {
	const block = `resource "t" "n" { name = "x" }`
	r := mustLoad(t, "-- main.tf --\n\ufeff# é\n"+block).Resource("t.n[0]").Range
	if src, err := os.ReadFile(r.Filename); err != nil || string(r.SliceBytes(src)) != block {
		t.Errorf("got %q, %v", r.SliceBytes(src), err)
	}
}

func TestTofuFilesTakeThePlaceOfTheirTwins(t *testing.T) {
	for tofu, want := range map[bool][]string{false: {"a.tf", "b.tf.json"}, true: {"a.tofu", "b.tf.json", "c.tofu"}} {
		t.Run(fmt.Sprint("tofu ", tofu), func(t *testing.T) {
			config, err := load(t, "-- a.tf --\n-- a.tofu --\n-- b.tf.json --\n{}\n-- c.tofu --\n-- .hidden.tf --\n-- a.tf~ --", tofu)
			if err != nil {
				t.Fatal(err)
			}
			if !slices.EqualFunc(config.Root.Files, want, func(path, name string) bool { return filepath.Base(path) == name }) {
				t.Errorf("got %q", config.Root.Files)
			}
		})
	}
}

func TestBadConfigurations(t *testing.T) {
	for name, c := range map[string]struct{ archive, want string }{
		"no files":                   {"-- a.txt --", "holds no Terraform files"},
		"broken syntax":              {"-- main.tf --\n\nresource {", "main.tf:2"},
		"a missing module":           {"-- main.tf --\nmodule \"m\" { source = \"./none\" }", "main.tf:1: Cannot read the module"},
		"a module that calls itself": {"-- main.tf --\nmodule \"m\" { source = \"./\" }", "call itself"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := load(t, c.archive, false); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestVariablePrecedence(t *testing.T) {
	var archive strings.Builder
	archive.WriteString("-- main.tf --\n")
	names := []string{"env", "tfvars", "auto", "scenario", "file", "flag"}
	for _, name := range names {
		fmt.Fprintf(&archive, "variable %q {}\n", name)
	}
	// Each source sets its own variable and those of all later sources.
	in := Inputs{Values: map[string]cty.Value{}, Files: []string{"given.tfvars"}, Flags: map[string]string{"flag": "flag"}}
	for source, file := range map[int]string{1: "terraform.tfvars", 2: "a.auto.tfvars", 4: "given.tfvars"} {
		fmt.Fprintf(&archive, "-- %s --\nundeclared = 1\n", file)
		for _, name := range names[source:] {
			fmt.Fprintf(&archive, "%s = %q\n", name, names[source])
		}
	}
	for i, name := range names {
		in.Env = append(in.Env, "TF_VAR_"+name+"=env")
		if i >= 3 {
			in.Values[name] = cty.StringVal("scenario")
		}
	}
	values, err := mustLoad(t, archive.String()).Root.Values(in)
	if err != nil || len(values) != len(names) {
		t.Fatalf("got %v, %v", values, err)
	}
	for name, value := range values {
		if value.AsString() != name {
			t.Errorf("%s came from %s", name, value.AsString())
		}
	}
}

func TestEngineConstraints(t *testing.T) {
	required := func(file, constraint string) string {
		return fmt.Sprintf("-- %s --\nterraform {\n  required_version = %q\n}\n", file, constraint)
	}
	const language = "-- language.tf --\nlanguage {\n  compatible_with { opentofu = \">= 1.12\" }\n}\n"
	overridden := required("a.tf", "~> 1.5.0") + required("b.tf", "< 1.6") + required("override.tf", ">= 1.4") + required("z_override.tf", ">= 1.5")
	for _, c := range []struct {
		files   string
		tofu    bool
		release string
		want    string
	}{
		{required("a.tf", ">= 1.5") + required("b.tf", "< 2"), false, "1.15.5", ">= 1.5,< 2"},
		{overridden, false, "1.15.5", ">= 1.5"},
		{overridden, true, "1.11.5", ">= 1.5"},
		{overridden + "-- c.tf --\nmodule \"m\" { source = \"./m\" }\n" + required("m/a.tf", "< 3"), false, "1.15.5", ">= 1.5,< 3"},
		{required("a.tf", ">= 1.14") + required("b.tofu", ">= 1.8"), true, "1.11.5", ">= 1.14,>= 1.8"},
		{required("a.tf", ">= 1.14") + required("b.tofu", ">= 1.8"), true, "1.12.0-rc1", ">= 1.8"},
		{required("a.tf", ">= 1.14") + language, true, "1.12.0", ">= 1.12"},
		{required("a.tf", ">= 1.14") + language, false, "1.15.5", ">= 1.14"},
	} {
		config, err := load(t, c.files, c.tofu)
		if err != nil {
			t.Fatal(err)
		}
		if got := config.EngineConstraints(version.Must(version.NewVersion(c.release))).String(); got != c.want {
			t.Errorf("got %q, want %q, for %s in:\n%s", got, c.want, c.release, c.files)
		}
	}
}

func TestImportsOfAllModules(t *testing.T) {
	block := func(to, id string) string { return fmt.Sprintf("import {\n  to = %s\n  id = %q\n}\n", to, id) }
	config := mustLoad(t, `-- main.tf --
module "one" { source = "./m" }
module "many" {
  source = "./m"
  count  = 2
}
`+block("module.one.x_y.shared", "root")+block("x_y.a[0]", "0")+block("x_y.a[1]", "1")+
		"-- m/main.tf --\n"+block("x_y.shared", "child")+block(`x_y.own["k"]`, "own"))
	var got []string
	for _, imp := range config.Imports() {
		got = append(got, strings.Join([]string{imp.Module, imp.To, imp.Instance, imp.ID}, " "))
	}
	want := []string{
		" module.one.x_y.shared module.one.x_y.shared root", " x_y.a x_y.a[0] 0", " x_y.a x_y.a[1] 1",
		"many module.many.x_y.shared  child", "many module.many.x_y.own  own",
		`one module.one.x_y.own module.one.x_y.own["k"] own`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}
