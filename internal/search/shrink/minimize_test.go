package shrink

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/sensitive"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

func read(t *testing.T, archive, rules string, values map[string]cty.Value) (*tfconfig.Config, Fixture) {
	t.Helper()
	dir, files := t.TempDir(), Fixture{}
	for _, file := range txtar.Parse([]byte(archive)).Files {
		files[file.Name] = File{Data: file.Data}
	}
	if err := files.Write(dir); err != nil {
		t.Fatal(err)
	}
	config, err := tfconfig.Load(dir, false)
	if err != nil {
		t.Fatal(err)
	}
	fixture, err := Read(config, []byte(rules), values)
	if err != nil {
		t.Fatal(err)
	}
	return config, fixture
}

func text(f Fixture) string {
	var archive txtar.Archive
	for _, name := range f.names() {
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: f[name].Data})
	}
	return string(txtar.Format(&archive))
}

const withModules = `-- main.tf --
` + "\ufeffprovider \"a\" {\r\n  region = var.region\r\n}\r\n" + `variable "region" {}
variable "unused" {}
locals {
  size  = 3
  other = 4
}
module "needed" {
  source = "./needed"
  size   = local.size
  colour = "red"
}
module "idle" { source = "./idle" }
output "x" { value = module.idle }
-- needed/main.tf --
variable "size" {}
variable "colour" {}
resource "a_box" "bad" {
  size   = var.size # The fault.
  colour = var.colour
  lid {
    hinge = "fault"
    paint = "none"
  }
}
-- idle/main.tf --
resource "a_box" "good" {}
-- data.txt --
`

func TestSearchKeepsOnlyWhatIsNeeded(t *testing.T) {
	rules := "service \"s\" {\n  command = [\"s\"]\n}\nafter_apply { command = [\"x\"] }\n"
	config, fixture := read(t, withModules, rules, map[string]cty.Value{"region": cty.StringVal("north"), "unused": cty.True})
	search := Search{Config: config, Fixture: fixture, Resource: "module.needed.a_box.bad", Keeps: func(f Fixture) (bool, error) {
		all := strings.Join(strings.Fields(text(f)), " ")
		if !strings.Contains(all, "region = var.region") || !strings.Contains(all, `service "s"`) {
			t.Errorf("a run without its provider's settings or its service:\n%s", text(f))
		}
		// As the engine does, it refuses a required variable with no value.
		return strings.Contains(all, "size = var.size") && strings.Contains(all, "size = local.size") && strings.Contains(all, `hinge = "fault"`) &&
			strings.Contains(all, `variable "colour"`) == strings.Contains(all, `colour = "red"`), nil
	}}
	got, err := search.Run()
	want := `-- main.tf --
provider "a" {
  region = var.region
}
variable "region" {}
locals {
  size = 3
}
module "needed" {
  source = "./needed"
  size   = local.size
}
-- needed/main.tf --
variable "size" {}
resource "a_box" "bad" {
  size = var.size
  lid {
    hinge = "fault"
  }
}
-- scenario.hcl --
service "s" {
  command = ["s"]
}
-- terraform.tfvars --
region = "north"
`
	if difference := cmp.Diff(want, text(got)); err != nil || difference != "" {
		t.Errorf("%v; (-want +got):\n%s", err, difference)
	}
}

func TestAStoppedSearchGivesTheSmallestSoFar(t *testing.T) {
	config, fixture := read(t, withModules, "", nil)
	stop, runs := errors.New("stop"), 0
	search := Search{Config: config, Fixture: fixture, Resource: "module.needed.a_box.bad", Keeps: func(Fixture) (bool, error) {
		if runs++; runs > 1 {
			return false, stop
		}
		return true, nil
	}}
	if got, err := search.Run(); !errors.Is(err, stop) || strings.Contains(text(got), "idle") || !strings.Contains(text(got), "hinge") {
		t.Errorf("%v\n%s", err, text(got))
	}
}

func TestRedactGoesByPlaceAndByValue(t *testing.T) {
	config, fixture := read(t, `-- main.tf --
resource "a_user" "u" {
  name     = "public"
  password = sensitive("abc")
  pin      = sensitive(4711)
  note     = "has SEEN-IN-A-PLAN inside"
}
-- key.txt --
SEEN-IN-A-PLAN
`, "", nil)
	secrets := &secret.Set{}
	secrets.Add("SEEN-IN-A-PLAN")
	got := text(fixture.Redact(config.Root.Dir, secrets, sensitive.Find(config, nil)))
	if strings.Contains(got, "abc") || strings.Contains(got, "4711") || strings.Contains(got, "SEEN") || !strings.Contains(got, `"public"`) {
		t.Error(got)
	}
}
