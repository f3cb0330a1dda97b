package advice

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/search/lab"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hcledit"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/origin"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

const testSchema = `{
  "attributes": {
    "a": {"type": "string", "optional": true}, "b": {"type": "string", "optional": true}, "long": {"type": "string", "optional": true},
    "tags": {"type": ["map", "string"], "optional": true},
    "ingress": {"type": ["set", ["object", {"port": "number"}]], "optional": true, "computed": true}
  },
  "block_types": {"rule": {"nesting_mode": "set", "block": {"attributes": {
    "port": {"type": "number", "required": true}, "note": {"type": "string", "optional": true}, "weight": {"type": "number", "optional": true}
  }}}}
}`

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatal(err)
	}
	return value
}

// searchOf starts a search on a block's braces. planned and imported are JSON objects.
func searchOf(t *testing.T, braces, planned, imported string) *search {
	t.Helper()
	text, dir := `resource "t" "n" `+braces+"\n", t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	config, err := tfconfig.Load(dir, false)
	if err != nil {
		t.Fatal(err)
	}
	block, err := origin.New(origin.Input{
		Config: config, Read: func(string) (string, error) { return text, nil },
		Resource: func(string) cty.Value { return fromJSON(values{"x": "x", "tags": values{"A": "x"}}) },
	}).Resource("t.n")
	if err != nil {
		t.Fatal(err)
	}
	schema := decode[*tfjson.SchemaBlock](t, testSchema)
	change := &tfjson.Change{Actions: tfjson.Actions{tfjson.ActionUpdate}, After: decode[values](t, planned), Before: decode[values](t, imported)}
	return newSearch(newDraft(block, schema, change), plan.DeltaOf(&tfjson.ResourceChange{Change: change}, schema), &secret.Set{})
}

func TestEditsKeepTheRestOfTheText(t *testing.T) {
	for _, c := range []struct{ name, braces, planned, imported, want string }{
		{"empty braces", "{}", `{"a": null}`, `{"a": "1"}`, "{\n  a = \"1\"\n}"},
		{"one line, swapped", `{ a = "1" }`, `{"a": "1", "b": null}`, `{"b": "1"}`, "{\n  b = \"1\"\n}"},
		{"aligned with the line above", "{\n  long = \"1\"\n}", `{"long": "1", "a": null}`, `{"long": "1", "a": "2"}`, "{\n  long = \"1\"\n  a    = \"2\"\n}"},
		{"tabs", "{\n\ta = \"1\" // why\n}", `{"a": "1", "b": null}`, `{"a": "1", "b": "2"}`, "{\n\ta = \"1\" // why\n\tb = \"2\"\n}"},
		{"after a heredoc", "{\n  a = <<E\n1\nE\n}", `{"a": "1\n", "b": null}`, `{"a": "1\n", "b": "2"}`, "{\n  a = <<E\n1\nE\n  b = \"2\"\n}"},
		{"a heredoc replaced", "{\n  a = <<E\n1\nE\n  b = 2\n}", `{"a": "1\n"}`, `{"a": "2"}`, "{\n  a = \"2\"\n  b = 2\n}"},
		{"a heredoc removed", "{\n  a = <<E\n1\nE\n  b = 2\n}", `{"a": "1\n"}`, `{}`, "{\n  b = 2\n}"},
		{"a comment that continues", "{\n  a = 1 /* x\n  y */\n}", `{"b": null}`, `{"b": "2"}`, "{\n  a = 1 /* x\n  y */\n  b = \"2\"\n}"},
		{"JSON", "{\n  a = 1\n}", `{"a": "1"}`, `{"a": "{\"k\":1}"}`, "{\n  a = jsonencode({\n    k = 1\n  })\n}"},
		{
			"keys of a map", "{\n  tags = {\n    Kept = t.other.x # mine\n    Gone = \"1\",\n    Old  = \"1\"\n  }\n}",
			`{"tags": {"Kept": "x", "Gone": "1", "Old": "1"}}`, `{"tags": {"Kept": "x", "Old": "2", "New": "3"}}`,
			"{\n  tags = {\n    Kept = t.other.x # mine\n    Old  = \"2\"\n    New  = \"3\"\n  }\n}",
		},
		{
			"a map on one line", "{\n  tags = { A = t.other.x, B = 1 }\n}", `{"tags": {"A": "x", "B": "1"}}`, `{"tags": {"A": "x", "B": "1", "c d": "2"}}`,
			"{\n  tags = { A = t.other.x, B = 1, \"c d\" = \"2\" }\n}",
		},
		{
			"a map on one line, its last key swapped", "{\n  tags = { A = t.other.x, B = 1 }\n}", `{"tags": {"A": "x", "B": "1"}}`, `{"tags": {"A": "x", "C": "2"}}`,
			"{\n  tags = { A = t.other.x, C = \"2\" }\n}",
		},
		{
			"a map from elsewhere", "{\n  tags = t.other.tags\n}", `{"tags": {"A": "x"}}`, `{"tags": {"A": "x", "B": "2"}}`,
			"{\n  tags = merge(t.other.tags, { B = \"2\" })\n}",
		},
		{
			"blocks of a set, in another order", "{\n  rule {\n    port = 443\n  }\n  rule {\n    port = 22\n  }\n}",
			`{"rule": [{"port": 22, "note": null}, {"port": 443, "note": null}]}`,
			`{"rule": [{"port": 22, "note": ""}, {"port": 80, "weight": 0}, {"port": 443, "note": "tls"}]}`,
			"{\n  rule {\n    port = 443\n    note = \"tls\"\n  }\n  rule {\n    port = 22\n  }\n  rule {\n    port = 80\n  }\n}",
		},
		{
			"an attribute written as blocks", "{\n  ingress {\n    port = 22\n  }\n  ingress {\n    port = 443\n  }\n}",
			`{"ingress": [{"port": 22}, {"port": 443}]}`, `{"ingress": [{"port": 443}]}`, "{\n  ingress {\n    port = 443\n  }\n}",
		},
		{
			"dynamic blocks stay", "{\n  dynamic \"rule\" {\n  }\n}", `{"a": null, "rule": []}`, `{"a": "1", "rule": [{"port": 1}]}`,
			"{\n  a = \"1\"\n  dynamic \"rule\" {\n  }\n}",
		},
	} {
		for name, newline := range map[string]string{"LF": "\n", "CRLF": "\r\n"} {
			t.Run(c.name+" "+name, func(t *testing.T) {
				s := searchOf(t, strings.ReplaceAll(c.braces, "\n", newline)+strings.TrimSuffix(newline, "\n"), c.planned, c.imported)
				var changes []origin.Change
				for _, m := range s.fullEdits()[0] {
					changes = append(changes, m.options(render(m.body, hclgen.Style{}))[0]...)
				}
				file := s.draft.block.File()
				got, err := file.Apply(origin.Edits(changes, func(*hcledit.File, int) bool { return false })[file])
				if difference := cmp.Diff(`resource "t" "n" `+strings.ReplaceAll(c.want+"\n", "\n", newline), got); err != nil || difference != "" {
					t.Errorf("%v (-want +got):\n%s", err, difference)
				}
			})
		}
	}
}

// With many changed places the first combinations hold no hit, and the one with
// every move must be cut down.
func TestSearchEndsWithTheSmallestEdit(t *testing.T) {
	var braces, planned, imported []string
	for _, port := range strings.Fields("1 2 3 4 5 6 7 8 9") {
		braces = append(braces, "rule {\nport = "+port+"\n}")
		planned, imported = append(planned, `{"port": `+port+`, "note": null}`), append(imported, `{"port": `+port+`, "note": "n"}`)
	}
	s := searchOf(t, "{\n"+strings.Join(braces, "\n")+"\n}", `{"rule": [`+strings.Join(planned, ",")+`]}`, `{"rule": [`+strings.Join(imported, ",")+`]}`)
	needed, rounds := edit{s.fullEdits()[0][1], s.fullEdits()[0][4], s.fullEdits()[0][8]}, 0
	for edits := s.next(); len(edits) > 0; edits = s.next() {
		rounds++
		for _, e := range edits {
			verdict := lab.Verdict{Delta: s.delta}
			if e.contains(needed) {
				verdict.Delta = plan.Delta{}
			}
			s.record(e, verdict)
		}
	}
	if got := s.candidates(); len(got) != 1 || got[0].key() != needed.key() || rounds > 4 {
		t.Errorf("%d rounds gave %v, want %v", rounds, got, needed)
	}
}
