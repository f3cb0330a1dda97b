package audit

import (
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
)

func TestAPathMustStayInTheWorkingFolder(t *testing.T) {
	for _, c := range []struct {
		name, text string
		kept       bool
	}{
		{"filename", `"out/a.txt"`, true},
		{"filename", `"a..b"`, true},
		{"filename", `a_b.c@.filename`, true},
		{"filename", `"${a_b.c@.id}.txt"`, true},
		{"source", `"${a_b.c@.bucket}/${a_b.c@.key}"`, true},
		{"sources", `[a_b.c@.arn]`, true},
		{"source", `{ id = a_b.c@.id, port = 1 }`, true},
		{"use_source", `true`, true},
		{"content", `base64decode(a_b.c@.content)`, true},

		{"filename", `a_b.c@.content`, false},
		{"filename", `a_b.c@.name`, false},
		{"filename", `a_b.c@.source`, false},
		{"source", `a_b.c@.content`, false},
		{"files", `["a", a_b.c@.content]`, false},
		{"filename", `"${substr(a_b.c@.id, 0, 0)}/tmp/a"`, false},
		{"filename", `".${a_b.c@.filename}/a"`, false},
		{"filename", `base64decode("L3RtcC9h")`, false},
		{"filename", `"@/tmp/a"`, false},
		{"filename", "<<EOT\n/tmp/a\nEOT", false},
		{"source_dir", `".."`, false},
		{"options", `{ file_path = a_b.c@.content }`, false},
	} {
		text, want := strings.ReplaceAll(c.text, "@", addressMark), ""
		if c.kept {
			want = text
		}
		if got := confine(c.name, text); got != want {
			t.Errorf("%s = %s: got %q, want %q", c.name, c.text, got, want)
		}
	}
}

func TestATypeThatRunsAProgramIsNotCopied(t *testing.T) {
	schema := toySchema()
	schema.DataSourceSchemas = map[string]*tfjson.Schema{"local_command": schema.ResourceSchemas["toy_shelf"]}
	blocks := readExample(Example{Texts: []string{`
data "local_command" "c" { name = "touch" }
resource "toy_box" "b" {
  name       = "box"
  label      = data.local_command.c.name
  depends_on = [data.local_command.c]
}`}}, schema)
	if text := seed(blocks).text(); len(blocks) != 1 || strings.Contains(text, "local_command") {
		t.Errorf("copied:\n%s", text)
	}
}
