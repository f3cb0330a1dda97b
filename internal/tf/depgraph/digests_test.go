package depgraph_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/depgraph"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

const readers = `-- root/main.tf --
variable "name" {}
locals {
  dir = "${path.module}/files"
  all = { for f in fileset(local.dir, "*.txt") : f => filemd5("${local.dir}/${f}") }
}
module "m" {
  source = "../m"
  path   = abspath("files/b.txt")
}
data "d" "read" {}
data "d" "deferred" { filename = "files/b.txt" }
data "d" "folder" { source_dir = "../shared" }
resource "t" "each" {
  for_each = fileset(path.module, "files/a*")
  each     = file(each.value)
}
resource "t" "r" {
  constant = templatefile("files/a.txt", { id = t.new.id })
  variable = filesha256("${local.dir}/${var.name}.txt")
  loop     = local.all
  listing  = fileset(".", "files/**")
  exists   = fileexists("files/c.txt")
  module   = module.m.text
  computed = file("files/${t.new.id}.json")
  nested   = templatefile("nested.tpl", {})
  data     = data.d.read.content
  other    = data.d.read.other
  deferred = data.d.deferred.content
  folder   = data.d.folder.hash
  dynamic "block" {
    for_each = ["a"]
    content { text = file("files/${block.value}.txt") }
  }
}
-- root/more.tf.json --
{"resource": {"t": {"json": {"json": ["${file(\"files/a.txt\")}"]}}}}
-- m/main.tf --
variable "path" {}
output "text" { value = [file(var.path), file("${path.module}/own.txt")] }
-- m/own.txt --
-- root/nested.tpl --
${file("files/a.txt")}
-- root/files/a.txt --
-- root/files/b.txt --
-- shared/x.json --
-- README.md --
`

func TestADigestCoversTheFilesThatAreRead(t *testing.T) {
	digests := func(edited string) *depgraph.Digests {
		dir, err := filepath.EvalSymlinks(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range txtar.Parse([]byte(readers + "-- " + edited + " --\n# edited\n")).Files {
			path := filepath.Join(dir, file.Name)
			if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, file.Data, 0o600) != nil {
				t.Fatal("cannot write " + path)
			}
		}
		config, err := tfconfig.Load(filepath.Join(dir, "root"), false)
		if err != nil {
			t.Fatal(err)
		}
		read := &tfjson.StateResource{
			Address: "data.d.read", Mode: tfjson.DataResourceMode,
			AttributeValues: map[string]any{"content": edited == "root/data.tf", "other": dir + "/root/x"},
		}
		planned := &tfjson.Plan{
			Variables:  map[string]*tfjson.PlanVariable{"name": {Value: "b"}},
			PriorState: &tfjson.State{Values: &tfjson.StateValues{RootModule: &tfjson.StateModule{Resources: []*tfjson.StateResource{read}}}},
		}
		return depgraph.NewDigests(config, planned, depgraph.Folders{Repository: dir, Original: filepath.Clean})
	}
	blocks := map[string]string{"each": "t.each", "json": "t.json"}
	for _, argument := range strings.Fields("constant variable loop listing exists module computed nested data other deferred folder block") {
		blocks[argument] = "t.r"
	}
	before := digests("root/comment.tf")
	for edited, want := range map[string]string{
		"root/other.tf":    "",
		"root/data.tf":     "data",
		"README.md":        "nested",
		"root/files/a.txt": "block constant each json loop nested",
		"root/files/b.txt": "deferred loop module nested variable",
		"root/files/c.txt": "exists listing loop nested",
		"m/own.txt":        "module nested",
		"shared/x.json":    "computed folder nested",
	} {
		var got []string
		after := digests(edited)
		for argument, block := range blocks {
			if before.Of(block, argument) != after.Of(block, argument) {
				got = append(got, argument)
			}
		}
		if slices.Sort(got); strings.Join(got, " ") != want {
			t.Errorf("an edit of %s changes %q, want %q", edited, got, want)
		}
	}
}
