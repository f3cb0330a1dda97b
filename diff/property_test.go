package diff_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"github.com/tfroundtrip/tfroundtrip/diff"
)

// TestMain sets defaults that -rapid.seed and -rapid.checks override.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "1000")
	_ = flag.Set("rapid.nofailfile", "true")
	m.Run()
}

var nestings = []tfjson.SchemaNestingMode{"single", "list", "set", "map"}

func drawBlock(t *rapid.T, depth int, secrets bool) *tfjson.SchemaBlock {
	block := &tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{}, NestedBlocks: map[string]*tfjson.SchemaBlockType{}}
	types := []cty.Type{cty.String, cty.Number, cty.List(cty.String), cty.Set(cty.String), cty.Map(cty.Set(cty.Number))}
	for _, name := range []string{"a", "b"} {
		block.Attributes[name] = &tfjson.SchemaAttribute{
			AttributeType: rapid.SampledFrom(types).Draw(t, "type"),
			Sensitive:     secrets && rapid.Bool().Draw(t, "sensitive"),
		}
	}
	if depth > 0 {
		block.NestedBlocks["c"] = &tfjson.SchemaBlockType{
			NestingMode: rapid.SampledFrom(nestings).Draw(t, "nesting"), Block: drawBlock(t, depth-1, secrets),
		}
		block.Attributes["d"] = &tfjson.SchemaAttribute{
			Sensitive: secrets && rapid.Bool().Draw(t, "sensitive"),
			AttributeNestedType: &tfjson.SchemaNestedAttributeType{
				NestingMode: rapid.SampledFrom(nestings).Draw(t, "nesting"), Attributes: drawBlock(t, 0, secrets).Attributes,
			},
		}
	}
	return block
}

// drawer draws values from few choices, so that two draws share much. Its sets
// are sorted, so equal values are deeply equal. Every sensitive string, number
// and key holds secretMark.
type drawer struct {
	*rapid.T
	secret bool
}

const secretMark = "777"

func (d drawer) word() string {
	word := rapid.SampledFrom([]string{"1", "2", "9007199254740992", "9007199254740993"}).Draw(d.T, "word")
	if d.secret {
		return word + secretMark
	}
	return word
}

func (d drawer) object(block *tfjson.SchemaBlock) map[string]any {
	object := map[string]any{}
	for _, name := range []string{"a", "b", "d"} {
		attribute := block.Attributes[name]
		if attribute == nil {
			continue
		}
		inner := drawer{d.T, d.secret || attribute.Sensitive}
		if nested := attribute.AttributeNestedType; nested != nil {
			object[name] = inner.collection(nested.NestingMode, func() any { return inner.object(&tfjson.SchemaBlock{Attributes: nested.Attributes}) })
		} else {
			object[name] = inner.value(attribute.AttributeType)
		}
	}
	if nested := block.NestedBlocks["c"]; nested != nil {
		object["c"] = d.collection(nested.NestingMode, func() any { return d.object(nested.Block) })
	}
	return object
}

func (d drawer) value(t cty.Type) any {
	element := func() any { return d.value(t.ElementType()) }
	switch {
	case rapid.IntRange(0, 5).Draw(d.T, "null") == 5:
		return nil
	case t == cty.String:
		return d.word()
	case t == cty.Number:
		return json.Number(d.word())
	case t.IsListType():
		return d.collection("list", element)
	case t.IsSetType():
		return d.collection("set", element)
	default:
		return d.collection("map", element)
	}
}

func (d drawer) collection(nesting tfjson.SchemaNestingMode, element func() any) any {
	if nesting == "single" {
		return element()
	}
	list, keyed := []any{}, map[string]any{}
	for range rapid.IntRange(0, 2).Draw(d.T, "length") {
		next := element()
		list, keyed[d.word()] = append(list, next), next
	}
	if nesting == "map" {
		return keyed
	}
	if nesting == "set" {
		slices.SortFunc(list, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	}
	return list
}

func between(before, after any, schema *tfjson.SchemaBlock) []diff.Change {
	return diff.Resource(&tfjson.ResourceChange{Change: &tfjson.Change{Before: before, After: after}}, schema)
}

// patch sets the value at path.
func patch(t *rapid.T, value any, path diff.Path, to json.RawMessage) any {
	if len(path) == 0 {
		decoder := json.NewDecoder(strings.NewReader(string(to)))
		decoder.UseNumber()
		var decoded any
		if err := decoder.Decode(&decoded); err != nil {
			t.Fatal(err)
		}
		return decoded
	}
	if step := path[0]; step.Kind == diff.Index {
		value.([]any)[step.Index] = patch(t, value.([]any)[step.Index], path[1:], to)
	} else {
		value.(map[string]any)[step.Name] = patch(t, value.(map[string]any)[step.Name], path[1:], to)
	}
	return value
}

// dropNullKeys makes a null element and a missing one alike, as a Change does.
func dropNullKeys(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			if dropNullKeys(member) == nil {
				delete(value, key)
			}
		}
	case []any:
		for _, element := range value {
			dropNullKeys(element)
		}
	}
	return value
}

func TestChangesTurnBeforeIntoAfter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		schema := drawBlock(t, 2, false)
		before, after := drawer{T: t}.object(schema), drawer{T: t}.object(schema)
		if rapid.Bool().Draw(t, "no schema") {
			schema = nil
		}
		changes := between(before, after, schema)
		if (len(changes) == 0) != reflect.DeepEqual(before, after) {
			t.Fatalf("%v to %v gave %q", before, after, describe(changes))
		}
		for i, c := range changes {
			if i > 0 && diff.Covers(changes[i-1].Path.String(), c.Path.String()) {
				t.Fatalf("changes overlap: %s", describe(changes))
			}
			patch(t, before, c.Path, c.After)
		}
		if !reflect.DeepEqual(dropNullKeys(before), dropNullKeys(after)) {
			t.Fatalf("patched to %v, want %v", before, after)
		}
	})
}

func TestChangesAreSymmetric(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		schema := drawBlock(t, 2, true)
		before, after := drawer{T: t}.object(schema), drawer{T: t}.object(schema)
		back := between(after, before, schema)
		for i, c := range back {
			back[i].Before, back[i].After = c.After, c.Before
		}
		if forth := between(before, after, schema); !reflect.DeepEqual(forth, back) {
			t.Fatalf("forth %s\nback  %s", describe(forth), describe(back))
		}
	})
}

func TestNoSecretIsShown(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		schema := drawBlock(t, 2, true)
		before, after := drawer{T: t}.object(schema), drawer{T: t}.object(schema)
		changes := between(before, after, schema)
		if text := describe(changes); strings.Contains(text, secretMark) {
			t.Fatal(text)
		}
		if (len(changes) == 0) != reflect.DeepEqual(before, after) {
			t.Fatalf("masking hid the change from %v to %v", before, after)
		}
	})
}

func TestOrderInASetIsNoChange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		inner := drawBlock(t, 1, true)
		schema := &tfjson.SchemaBlock{NestedBlocks: map[string]*tfjson.SchemaBlockType{"c": {NestingMode: "set", Block: inner}}}
		elements := []any{drawer{T: t}.object(inner), drawer{T: t}.object(inner), drawer{T: t}.object(inner)}
		shuffled := rapid.Permutation(elements).Draw(t, "order")
		if changes := between(map[string]any{"c": elements}, map[string]any{"c": shuffled}, schema); changes != nil {
			t.Fatal(describe(changes))
		}
	})
}
