package protocol

import (
	"encoding/json"
	"slices"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

func testBlock() *tfjson.SchemaBlock {
	attributes := map[string]*tfjson.SchemaAttribute{
		"id": {AttributeType: cty.String, Computed: true}, "name": {AttributeType: cty.String, Optional: true},
	}
	inner := &tfjson.SchemaBlock{Attributes: attributes}
	return &tfjson.SchemaBlock{
		Attributes: map[string]*tfjson.SchemaAttribute{
			"id": attributes["id"], "name": attributes["name"], "size": {AttributeType: cty.Number, Optional: true},
			"map": {Optional: true, AttributeNestedType: &tfjson.SchemaNestedAttributeType{NestingMode: tfjson.SchemaNestingModeMap, Attributes: attributes}},
		},
		NestedBlocks: map[string]*tfjson.SchemaBlockType{
			"list":   {NestingMode: tfjson.SchemaNestingModeList, Block: inner},
			"set":    {NestingMode: tfjson.SchemaNestingModeSet, Block: inner},
			"single": {NestingMode: tfjson.SchemaNestingModeSingle, Block: inner},
		},
	}
}

func object(t *testing.T, text string) cty.Value {
	t.Helper()
	value, err := ctyjson.Unmarshal([]byte(text), Type(testBlock()))
	if err != nil {
		t.Fatal(err)
	}
	return withEmptyBlocks(testBlock(), value)
}

func TestProposalsKeepWhatIsComputed(t *testing.T) {
	for name, test := range map[string]struct{ prior, config, want string }{
		"attributes":   {`{"id": "1", "name": "a"}`, `{}`, `{"id": "1"}`},
		"a new object": {`null`, `{"name": "a"}`, `{"name": "a"}`},
		"one block":    {`{"single": {"id": "1"}}`, `{"single": {"name": "b"}}`, `{"single": {"id": "1", "name": "b"}}`},
		"a list by position": {
			`{"list": [{"id": "1", "name": "a"}]}`, `{"list": [{"name": "b"}, {"name": "a"}]}`, `{"list": [{"id": "1", "name": "b"}, {"name": "a"}]}`,
		},
		"a set by value": {
			`{"set": [{"id": "1", "name": "a"}, {"id": "2", "name": "z"}]}`, `{"set": [{"name": "b"}, {"name": "z"}]}`,
			`{"set": [{"name": "b"}, {"id": "2", "name": "z"}]}`,
		},
		"a map by key": {`{"map": {"a": {"id": "1"}}}`, `{"map": {"a": {}, "b": {}}}`, `{"map": {"a": {"id": "1"}, "b": {}}}`},
	} {
		t.Run(name, func(t *testing.T) {
			if got := propose(testBlock(), object(t, test.prior), object(t, test.config)); !got.RawEquals(object(t, test.want)) {
				t.Errorf("proposed %#v", got)
			}
		})
	}
}

func TestAComputedNestedAttributeIsDroppedOnlyIfItWasConfigured(t *testing.T) {
	block := testBlock()
	block.Attributes["map"].Computed = true
	for prior, want := range map[string]string{
		`{"map": {"a": {"id": "1"}}}`:              `{"map": {"a": {"id": "1"}}}`,
		`{"map": {"a": {"id": "1", "name": "b"}}}`: `{}`,
	} {
		if got := propose(block, object(t, prior), object(t, `{}`)); !got.RawEquals(object(t, want)) {
			t.Errorf("from %s: proposed %#v", prior, got)
		}
	}
}

func TestAChangeIsTiedToItsEntryByValues(t *testing.T) {
	const prior, planned = `{"id": "1", "list": [], "set": []}`, `{"id": "1", "name": "a", "size": 1.5, "list": [], "set": []}`
	for name, test := range map[string]struct {
		before, after string
		changed       []string
	}{
		"the same":            {prior, planned, []string{"name", "size"}},
		"an ignored argument": {prior, `{"id": "1", "name": "a", "list": [], "set": []}`, []string{"name"}},
		"another object":      {`{"id": "2", "list": [], "set": []}`, planned, nil},
		"another value":       {prior, `{"id": "1", "name": "a", "size": 2, "list": [], "set": []}`, nil},
		"a create":            {`null`, planned, nil},
	} {
		t.Run(name, func(t *testing.T) {
			entry := &tfjson.ResourceChange{Type: "t"}
			if err := json.Unmarshal([]byte(`{"before": `+test.before+`, "after": `+test.after+`}`), &entry.Change); err != nil {
				t.Fatal(err)
			}
			change := Change{Prior: Object{TypeName: "t", Value: object(t, prior)}, Planned: Object{Value: object(t, planned)}}
			got, matches := change.As(entry)
			if matches != (test.changed != nil) || matches && !slices.Equal(got.Changed(), test.changed) {
				t.Errorf("matches: %t, and changes %v", matches, got.Changed())
			}
		})
	}
}
