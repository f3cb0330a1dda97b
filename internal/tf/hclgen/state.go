package hclgen

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
)

// FromState keeps what a configuration can set of a resource's attribute values.
// It leaves out computed-only attributes, the resource's id, and optional
// attributes that are null, "" or an empty collection. It keeps 0, false and all
// that is required. An error never quotes a value.
func FromState(values map[string]any, schema *tfjson.SchemaBlock) (Body, error) {
	if schema == nil {
		return Body{}, errors.New("the resource type has no schema")
	}
	nodes, err := readObject(values, schema, position{})
	if err != nil {
		return Body{}, err
	}
	for i, n := range nodes {
		blankTimeouts := n.Name == "timeouts" && n.nesting != "" && n.blank()
		if !n.Required && (n.Name == "id" || blankTimeouts) {
			nodes[i].omitted = true
		}
	}
	return Body{schema: schema, nodes: nodes}, nil
}

// position is where in the resource a value lies.
type position struct {
	key, path diff.Path
	parent    string
	// pathEnded is set once path has reached a set or a sensitive value, which it must not reveal.
	pathEnded bool
	sensitive bool
}

func (p position) enter(step diff.Step) position {
	p.key = append(slices.Clip(p.key), step)
	if !p.pathEnded {
		p.path = p.key
	}
	return p
}

func (p position) item(name string) Item {
	return Item{Key: p.key.String(), Path: p.path.String(), Name: name, Parent: p.parent, Sensitive: p.sensitive}
}

func (p position) mismatch() error {
	return fmt.Errorf("the state's value of %s does not have the type that the provider's schema gives it", p.path)
}

// readObject gives the attributes and then the blocks, each by name.
func readObject(values map[string]any, schema *tfjson.SchemaBlock, at position) ([]node, error) {
	if schema == nil {
		return nil, nil
	}
	var nodes []node
	for _, name := range slices.Sorted(maps.Keys(schema.Attributes)) {
		if attribute := schema.Attributes[name]; attribute.Required || attribute.Optional {
			n, err := readAttribute(name, values[name], attribute, at.enter(diff.Step{Name: name}))
			if err != nil {
				return nil, err
			}
			nodes = append(nodes, n)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(schema.NestedBlocks)) {
		n, err := readBlocks(name, values[name], schema.NestedBlocks[name], at.enter(diff.Step{Name: name}))
		if err != nil {
			return nil, err
		}
		nodes = append(nodes, n)
	}
	return nodes, nil
}

func readAttribute(name string, value any, schema *tfjson.SchemaAttribute, at position) (n node, err error) {
	if schema.Sensitive {
		at.sensitive, at.pathEnded = true, true
	}
	n.Item = at.item(name)
	n.Required, n.Computed, n.Deprecated = schema.Required, schema.Computed, schema.Deprecated

	if nested := schema.AttributeNestedType; nested != nil && value != nil {
		n.nesting = nested.NestingMode
		n.objects, err = readObjects(value, n.nesting, &tfjson.SchemaBlock{Attributes: nested.Attributes}, at)
		n.omitted = !n.Required && len(n.objects) == 0
		return n, err
	}
	if n.Value, err = decode(value, schema.AttributeType); err != nil {
		return n, at.mismatch()
	}
	n.omitted = !n.Required && ctyvalue.IsEmpty(n.Value)
	if t := n.Value.Type(); (t.IsListType() || t.IsSetType()) && t.ElementType().IsObjectType() {
		n.Value, err = cty.Transform(n.Value, unsetEmptyString)
	}
	return n, err
}

// unsetEmptyString is for the blocks that a schema shows as a list or set of
// objects. Each object must name all its attributes, so an unset one is written
// as null: the state has "", which a provider may refuse.
func unsetEmptyString(path cty.Path, value cty.Value) (cty.Value, error) {
	if len(path) > 0 && value.RawEquals(cty.StringVal("")) {
		if _, isAttribute := path[len(path)-1].(cty.GetAttrStep); isAttribute {
			return cty.NullVal(cty.String), nil
		}
	}
	return value, nil
}

func readBlocks(name string, value any, schema *tfjson.SchemaBlockType, at position) (n node, err error) {
	n = node{Item: at.item(name), nesting: schema.NestingMode}
	n.Block, n.Required, n.Deprecated = true, schema.MinItems > 0, schema.Block != nil && schema.Block.Deprecated
	n.objects, err = readObjects(value, n.nesting, schema.Block, at)
	n.objects = slices.DeleteFunc(n.objects, func(o object) bool { return o.null })
	// A group is in the state whether or not it was configured.
	n.omitted = len(n.objects) == 0 || n.nesting == tfjson.SchemaNestingModeGroup && n.blank()
	return n, err
}

func readObjects(value any, nesting tfjson.SchemaNestingMode, schema *tfjson.SchemaBlock, at position) ([]object, error) {
	if value == nil {
		return nil, nil
	}
	at.parent = at.key.String()
	at.pathEnded = at.pathEnded || nesting == tfjson.SchemaNestingModeSet
	elements, ok := splitElements(value, nesting, at)
	if !ok {
		return nil, at.mismatch()
	}
	objects := make([]object, len(elements))
	for i, e := range elements {
		objects[i] = object{label: e.label, null: e.value == nil}
		if e.value == nil {
			continue
		}
		values, ok := e.value.(map[string]any)
		if !ok {
			return nil, at.mismatch()
		}
		var err error
		if objects[i].nodes, err = readObject(values, schema, e.at); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

type element struct {
	label string
	value any
	at    position
}

func splitElements(value any, nesting tfjson.SchemaNestingMode, at position) (elements []element, ok bool) {
	switch nesting {
	case tfjson.SchemaNestingModeList, tfjson.SchemaNestingModeSet:
		list, ok := value.([]any)
		for i, v := range list {
			elements = append(elements, element{value: v, at: at.enter(diff.Step{Kind: diff.Index, Index: i})})
		}
		return elements, ok
	case tfjson.SchemaNestingModeMap:
		labelled, ok := value.(map[string]any)
		for i, label := range slices.Sorted(maps.Keys(labelled)) {
			step := diff.Step{Kind: diff.Key, Name: label}
			if at.sensitive {
				step = diff.Step{Kind: diff.Index, Index: i}
			}
			elements = append(elements, element{label: label, value: labelled[label], at: at.enter(step)})
		}
		return elements, ok
	default:
		return []element{{value: value, at: at}}, true
	}
}

// blank reports whether the node's objects have nothing to write.
func (n node) blank() bool {
	return !slices.ContainsFunc(n.objects, func(o object) bool { return len(present(o.nodes)) > 0 })
}

func decode(value any, t cty.Type) (cty.Value, error) {
	// A JSON state does not say which type a dynamic value has.
	if t == cty.NilType || t.HasDynamicTypes() {
		return decodeUntyped(value)
	}
	text, err := json.Marshal(value)
	if err != nil {
		return cty.NilVal, err
	}
	return ctyjson.Unmarshal(text, t)
}

// decodeUntyped avoids ctyjson.ImpliedType, whose result does not fit an
// object with a key that is not in Unicode's normal form.
func decodeUntyped(value any) (_ cty.Value, err error) {
	switch value := value.(type) {
	case nil:
		return cty.NullVal(cty.DynamicPseudoType), nil
	case string:
		return cty.StringVal(value), nil
	case bool:
		return cty.BoolVal(value), nil
	case []any:
		elements := make([]cty.Value, len(value))
		for i, element := range value {
			if elements[i], err = decodeUntyped(element); err != nil {
				return cty.NilVal, err
			}
		}
		return cty.TupleVal(elements), nil
	case map[string]any:
		members := map[string]cty.Value{}
		for name, member := range value {
			if members[name], err = decodeUntyped(member); err != nil {
				return cty.NilVal, err
			}
		}
		return cty.ObjectVal(members), nil
	default:
		return decode(value, cty.Number)
	}
}
