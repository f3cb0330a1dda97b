package hclgen_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
)

// TestMain sets defaults that -rapid.seed and -rapid.checks override.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "2000")
	_ = flag.Set("rapid.nofailfile", "true")
	m.Run()
}

var awkwardText = rapid.OneOf(rapid.String(), rapid.Custom(func(t *rapid.T) string {
	pieces := rapid.SampledFrom([]string{
		"$", "%", "{", "}", "${", "%{", "$${", "%%{", "~", `"`, `\`, "\n", "\r\n", "\t", "\x00", "#", "/*", " ", "-", "1", "a.b",
		"for", "null", "true", "in", "if", "e\u0301", "\u0301", "\u212b", "\ufeff", "\u2028", "😀",
	})
	return strings.Join(rapid.SliceOfN(pieces, 0, 4).Draw(t, "pieces"), "")
}))

func drawJSON(t *rapid.T, depth int) any {
	switch rapid.IntRange(0, 3+2*min(depth, 1)).Draw(t, "kind") {
	case 0:
		return awkwardText.Draw(t, "text")
	case 1:
		return json.Number(rapid.StringMatching(`-?[1-9][0-9]{0,40}(\.[0-9]{0,20}[1-9])?`).Draw(t, "number"))
	case 2:
		return rapid.Bool().Draw(t, "bool")
	case 3:
		return nil
	case 4:
		list := []any{}
		for range rapid.IntRange(0, 3).Draw(t, "length") {
			list = append(list, drawJSON(t, depth-1))
		}
		return list
	default:
		object := map[string]any{}
		// The engine has normalised the keys of a state, so no two collide.
		for _, key := range rapid.SliceOfNDistinct(awkwardText, 0, 3, norm.NFC.String).Draw(t, "keys") {
			object[key] = drawJSON(t, depth-1)
		}
		return object
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parseJSON(text []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return *must(&value, decoder.Decode(&value))
}

// normalized puts all text into Unicode's normal form, as the engine does.
func normalized(value any) any {
	switch value := value.(type) {
	case string:
		return norm.NFC.String(value)
	case []any:
		list := []any{}
		for _, element := range value {
			list = append(list, normalized(element))
		}
		return list
	case map[string]any:
		object := map[string]any{}
		for key, member := range value {
			object[norm.NFC.String(key)] = normalized(member)
		}
		return object
	default:
		return value
	}
}

// roundTrip writes a value in a labelled block, and evaluates what was written.
func roundTrip(t *rapid.T, value any, style hclgen.Style) cty.Value {
	schema := &tfjson.SchemaBlock{NestedBlocks: map[string]*tfjson.SchemaBlockType{"block": {NestingMode: "map", Block: &tfjson.SchemaBlock{
		Attributes: map[string]*tfjson.SchemaAttribute{"value": {AttributeType: cty.DynamicPseudoType, Required: true}},
	}}}}
	label := awkwardText.Draw(t, "label")
	state := map[string]any{"block": map[string]any{label: map[string]any{"value": value}}}
	source := []byte(written(must(hclgen.FromState(state, schema)), style))
	t.Log(string(source))
	// The formatter's own count of columns varies with combining marks.
	if !bytes.ContainsFunc(source, unicode.IsMark) && !bytes.Equal(hclwrite.Format(source), source) {
		t.Fatal("not formatted")
	}
	file, diags := hclsyntax.ParseConfig(source, "written.tf", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	block := file.Body.(*hclsyntax.Body).Blocks[0]
	if norm.NFC.String(block.Labels[0]) != norm.NFC.String(label) {
		t.Fatalf("label %q came back as %q", label, block.Labels[0])
	}
	got, diags := block.Body.Attributes["value"].Expr.Value(&hcl.EvalContext{
		Functions: map[string]function.Function{"jsonencode": stdlib.JSONEncodeFunc},
	})
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	return got
}

func TestWhatIsWrittenParsesBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := drawJSON(t, 3)
		got := must(ctyjson.SimpleJSONValue{Value: roundTrip(t, value, hclgen.Style{})}.MarshalJSON())
		if d := cmp.Diff(normalized(value), parseJSON(got)); d != "" {
			t.Fatal(d)
		}
	})
}

func TestJSONEncodeGivesTheSameDocument(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		document := norm.NFC.Bytes(must(json.MarshalIndent([]any{drawJSON(t, 3)}, "", " ")))
		got := roundTrip(t, string(document), hclgen.Style{JSONEncode: true}).AsString()
		if got != string(document) && !cmp.Equal(parseJSON([]byte(got)), parseJSON(document)) {
			t.Fatalf("got  %s\nwant %s", got, document)
		}
	})
}
