package audit

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/coverage"
)

func TestConfine(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"url", `"ldaps://dc.sample.invalid"`, `"ldaps://127.0.0.1:1"`},
		{"connection_url", `"postgres://u:p@db.invalid:5432/app"`, `"postgres://u:p@127.0.0.1:1/app"`},
		{"connection_url", `"u:p@tcp(db.invalid:3306)/"`, `"u:p@tcp(127.0.0.1:1)/"`},
		{"conninfo", `"host=db.invalid port=5432 dbname=app"`, `"host=127.0.0.1 port=1 port=1 dbname=app"`},
		{"hosts", `["a.invalid", "b.invalid"]`, `["127.0.0.1:1", "127.0.0.1:1"]`},
		{"address", `"127.0.0.1:8500"`, `"127.0.0.1:1"`},
		{"options", "{\n  address = \"log.invalid\"\n  file_path = \"/var/log/x\"\n}", "{\n  address = \"127.0.0.1:1\"\n  file_path = \"audit.txt\"\n}"},
		{"anything", `"see db.invalid:5432"`, `"see 127.0.0.1:1"`},
		{"url", `"https://${a_b.c__ADDRESS__.name}/x"`, `"https://127.0.0.1:1/x"`},
		{"queue_url", `a_b.c__ADDRESS__.url`, `a_b.c__ADDRESS__.url`},
		{"filename", `"../../secret"`, `"audit.txt"`},
		{"path", `"/team/"`, `"/team/"`},
		{"email_address", `"a@sample.invalid"`, `"a@sample.invalid"`},
		{"role", `"arn:aws:iam::123456789012:role/x"`, `"arn:aws:iam::123456789012:role/x"`},
	} {
		if got := confine(c.name, c.text); got != c.want {
			t.Errorf("%s = %s: got %s, want %s", c.name, c.text, got, c.want)
		}
	}
}

func TestAnExampleKeepsOnlyWhatIsHarmless(t *testing.T) {
	dir, outside := t.TempDir(), filepath.Join(t.TempDir(), "outside.md")
	page := "\ufeff# Box\n\n```sh\nterraform import\n```\n\n```hcl\n" + `terraform {
  backend "http" {}
}
provider "toy" { endpoint = "elsewhere" }
module "m" { source = "elsewhere" }
variable "size" { default = 3 }
resource "other_thing" "o" {}
resource "toy_shelf" "s" {
  name = "top"
}
resource "toy_box" "b" {
  count    = 2
  provider = toy.other
  shelf    = "top"
  size     = var.size
  colour   = file("/etc/hostname")
  label    = other_thing.o.id
  ttl      = "${var.missing}h"
  unknown  = true
  provisioner "local-exec" { command = "anything" }
}
` + "```\n\n* `colour` - (Optional) One of `red` or `green`.\n"
	err := os.MkdirAll(filepath.Join(dir, "docs"), 0o755)
	for path, text := range map[string]string{filepath.Join(dir, "docs", "box.md"): strings.ReplaceAll(page, "\n", "\r\n"), outside: page} {
		if err == nil {
			err = os.WriteFile(path, []byte(text), 0o600)
		}
	}
	if err != nil || os.Symlink(outside, filepath.Join(dir, "docs", "link.md")) != nil {
		t.Fatal(err)
	}
	examples, err := ReadExamples(dir)
	if err != nil || len(examples.All) != 1 {
		t.Fatal(examples, err)
	}
	want := `resource "toy_shelf" "s_1" {
  name = "topx"
}

resource "toy_box" "audit_1" {
  name  = "topx"
  shelf = toy_shelf.s_1.name
  size  = 3
}
`
	got := Copy{Variant: &Variant{seed: newLibrary(toySchema(), examples, nil).seeds("toy_box")[1]}, Tag: "_1", Suffix: "x"}.Text(false)
	if difference := cmp.Diff(want, string(got)); difference != "" {
		t.Errorf("(-want +got):\n%s", difference)
	}
	if got := listedIn(examples.describe("toy_box", "colour")); !slices.Equal(got, []string{"red", "green"}) {
		t.Errorf("the page lists %q", got)
	}
}

func TestValuesInMessages(t *testing.T) {
	for text, want := range map[string][]string{
		`expected mode to be one of ["a" "b-c"], got sample`:        {"a", "b-c"},
		`expected mode to be one of [A B], got sample`:              {"A", "B"},
		`Attribute mode value must be one of: ["x"], got: "sample"`: {"x", "x"},
		`expected size to be in the range (5 - 90), got 1`:          {"5", "90"},
		"Valid values are up, down or off. The default is `up`.":    {"up", "down", "off"},
		"It must be unique within the backend.":                     nil,
	} {
		if got := listedIn(text); !slices.Equal(slices.Compact(got), slices.Compact(want)) {
			t.Errorf("%s: got %q", text, got)
		}
	}
}

func TestARequestInAnErrorSuggestsNothing(t *testing.T) {
	label := coverage.Argument{Path: "label", Attribute: toySchema().ResourceSchemas["toy_box"].Block.Attributes["label"]}
	text := "request failed. URL: PUT http://127.0.0.1:1/boxes/label Code: 404"
	if got := suggested(label, text); len(got) > 0 || mentions(text, "label") {
		t.Errorf("it suggests %v", got)
	}
}

func TestNoSeedHasACycle(t *testing.T) {
	byName := `
resource "toy_shelf" "s" {
  name   = "top"
  finish = toy_box.b.label
}
resource "toy_box" "b" {
  name  = "box"
  shelf = "top"
}`
	byReference := strings.Replace(byName, `shelf = "top"`, "shelf = toy_shelf.s.name", 1)
	for text, want := range map[string]int{byName: 1, byReference: 0} {
		l := newLibrary(toySchema(), &Examples{Tests: []Example{{Texts: []string{text}}}}, nil)
		if got := newSearch(l, "toy_shelf", 0).testVariants(); len(got) != want {
			t.Errorf("%d variants of %s", len(got), text)
		}
	}
}
