package hclgen_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
)

func TestMerge(t *testing.T) {
	var instances []*hclwrite.Body
	for _, text := range []string{
		"name = \"a\"\nzone = \"z\"\nlimit {\nmax = 1\nmin = 0\n}\n",
		"name = \"b\"\nzone = \"z\"\nsize = 2\nlimit {\nmax = 2\nmin = 0\n}\nrule {\nport = 1\nsource {\nnet = \"n\"\n}\n}\nrule {\nnote = \"x\"\n}\n",
	} {
		file, diags := hclwrite.ParseConfig([]byte(text), "", hcl.InitialPos)
		if diags.HasErrors() {
			t.Fatal(diags)
		}
		instances = append(instances, file.Body())
	}
	file := hclwrite.NewEmptyFile()
	objects := hclgen.Merge(file.Body(), instances, "each.value")
	file.Body().SetAttributeRaw("first", objects[0])
	file.Body().SetAttributeRaw("second", objects[1])

	const want = `name = each.value.name
size = each.value.size
zone = "z"

limit {
  max = each.value.limit_max
  min = 0
}

dynamic "rule" {
  for_each = each.value.rule

  content {
    note = rule.value.note
    port = rule.value.port

    dynamic "source" {
      for_each = rule.value.source

      content {
        net = source.value.net
      }
    }
  }
}
first = {
  name      = "a"
  size      = null
  limit_max = 1
  rule      = []
}
second = {
  name      = "b"
  size      = 2
  limit_max = 2
  rule = [
    {
      note = null
      port = 1
      source = [
        {
          net = "n"
        },
      ]
    },
    {
      note   = "x"
      port   = null
      source = []
    },
  ]
}
`
	if diff := cmp.Diff(want, string(hclwrite.Format(file.Bytes()))); diff != "" {
		t.Error(diff)
	}
}
