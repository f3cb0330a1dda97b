package diff_test

import (
	"encoding/json"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/diff"
)

func TestPartlyUnknownSets(t *testing.T) {
	schema := &tfjson.SchemaBlock{NestedBlocks: map[string]*tfjson.SchemaBlockType{"vpc": {
		NestingMode: tfjson.SchemaNestingModeSet,
		Block: &tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{
			"id":     {AttributeType: cty.String, Required: true},
			"region": {AttributeType: cty.String, Optional: true, Computed: true},
		}},
	}}}
	const before = `[{"id":"a","region":"r"},{"id":"b","region":"r"}]`
	for name, c := range map[string]struct {
		after, unknown      string
		differ, notComputed bool
	}{
		"only a computed part": {`[{"id":"b"},{"id":"a"}]`, `[{"region":true},{"region":true}]`, false, false},
		"another element":      {`[{"id":"a"},{"id":"c"}]`, `[{"region":true},{"region":true}]`, true, false},
		"one element fewer":    {`[{"id":"a"}]`, `[{"region":true}]`, true, false},
		"one element twice":    {`[{"id":"a"},{"id":"a","region":"r"}]`, `[{"region":true},{}]`, true, false},
		"a required part":      {`[{"region":"r"},{"id":"a","region":"r"}]`, `[{"id":true},{}]`, false, true},
	} {
		var change tfjson.Change
		text := `{"before":{"vpc":` + before + `},"after":{"vpc":` + c.after + `},"after_unknown":{"vpc":` + c.unknown + `}}`
		if err := json.Unmarshal([]byte(text), &change); err != nil {
			t.Fatal(err)
		}
		got := diff.Resource(&tfjson.ResourceChange{Change: &change}, schema)
		if len(got) != 1 || got[0].KnownPartsDiffer != c.differ || got[0].NotComputed != c.notComputed ||
			c.differ && string(got[0].KnownAfter) != c.after {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
