// Package hclgen writes a resource's state as configuration, and lets a search
// vary that configuration an argument at a time.
package hclgen

import (
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
)

// Body is the configurable part of one resource's state. It is immutable:
// every edit returns a new Body.
type Body struct {
	schema *tfjson.SchemaBlock
	nodes  []node
}

// Item is an attribute, or all the blocks of one name in one parent.
type Item struct {
	// Key is unique in a Body and survives edits. It is written like Path, but
	// also numbers the elements of sets.
	Key string
	// Path is as package diff writes it: everything inside a set has the set's path.
	Path string
	Name string
	// Parent is the Key of the enclosing block or nested attribute, or empty.
	Parent string
	Block  bool
	// HasItems is set for a nested attribute, whose own attributes are items too.
	HasItems bool
	// Required is set for a block when the schema asks for at least one.
	Required bool
	Computed bool
	// Sensitive says that the schema marks the item, something that encloses it,
	// or a part of Value.
	Sensitive  bool
	Deprecated bool
	// Value is cty.NilVal for a block. It is null for a required attribute that
	// the state lacks.
	Value cty.Value
}

// node is an item with what it encloses. Item.Value is set only when nesting is not.
type node struct {
	Item
	// omitted nodes are not written. They stay in the tree so that With can set them.
	omitted bool
	// nesting is set for blocks and nested attributes.
	nesting tfjson.SchemaNestingMode
	objects []object
}

// object is one block, or one object of a nested attribute.
type object struct {
	// label is the key in a map.
	label string
	null  bool
	nodes []node
}

// Items lists what Write would write, parents before their children.
func (b Body) Items() (items []Item) {
	for _, n := range present(walk(b.nodes)) {
		items = append(items, n.item())
	}
	return items
}

// Blanks lists the attributes that are left out and whose value is "" or an
// empty collection. A provider may tell those from unset ones; With writes them.
func (b Body) Blanks() (items []Item) {
	for _, n := range walk(b.nodes) {
		if n.omitted && !n.Block && n.nesting == "" && !n.Value.IsNull() && ctyvalue.IsEmpty(n.Value) {
			items = append(items, n.Item)
		}
	}
	return items
}

// Unset lists the optional attributes that have no value in the state, and that the provider does not compute.
func (b Body) Unset() (items []Item) {
	for _, n := range walk(b.nodes) {
		if n.omitted && !n.Block && !n.Computed && n.nesting == "" && ctyvalue.IsEmpty(n.Value) {
			items = append(items, n.Item)
		}
	}
	return items
}

// walk lists parents before their children, and does not enter an omitted node.
func walk(nodes []node) (all []node) {
	for _, n := range nodes {
		all = append(all, n)
		for _, o := range n.objects {
			if !n.omitted {
				all = append(all, walk(o.nodes)...)
			}
		}
	}
	return all
}

// Without leaves out the items with these keys, and all that they enclose.
func (b Body) Without(keys ...string) Body {
	b.nodes = rewrite(b.nodes, func(n node) node {
		n.omitted = n.omitted || slices.Contains(keys, n.Key)
		return n
	})
	return b
}

// With sets an attribute to a value, which may be unknown. The attribute may be one that
// FromState or Without left out, as long as its parent is there. Any other key
// changes nothing.
func (b Body) With(key string, value cty.Value) Body {
	b.nodes = rewrite(b.nodes, func(n node) node {
		if n.Key == key && !n.Block {
			n.Sensitive = n.item().Sensitive
			n.Value, n.omitted, n.nesting, n.objects = value, false, "", nil
		}
		return n
	})
	return b
}

// rewrite copies a tree, passing every node through edit.
func rewrite(nodes []node, edit func(node) node) []node {
	edited := make([]node, len(nodes))
	for i, n := range nodes {
		n = edit(n)
		n.objects = slices.Clone(n.objects)
		for j := range n.objects {
			n.objects[j].nodes = rewrite(n.objects[j].nodes, edit)
		}
		edited[i] = n
	}
	return edited
}

func present(nodes []node) []node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n node) bool { return n.omitted })
}

// Value is an object of what Write would write, with tuples and objects for blocks.
func (b Body) Value() cty.Value { return object{nodes: b.nodes}.value() }

// item assembles the value of a nested attribute from what is left in it.
func (n node) item() Item {
	item := n.Item
	if n.Block || n.nesting == "" {
		return item
	}
	item.Value, item.Sensitive, item.HasItems = n.value(), n.sensitive(), true
	return item
}

// sensitive reports whether the node, or anything that is left in it, is sensitive.
func (n node) sensitive() bool {
	return n.Sensitive || slices.ContainsFunc(n.objects, func(o object) bool { return slices.ContainsFunc(present(o.nodes), node.sensitive) })
}

func (n node) value() cty.Value {
	var elements []cty.Value
	labelled := map[string]cty.Value{}
	for _, o := range n.objects {
		value := o.value()
		elements, labelled[o.label] = append(elements, value), value
	}
	switch n.nesting {
	case "":
		return n.Value
	case tfjson.SchemaNestingModeList, tfjson.SchemaNestingModeSet:
		return cty.TupleVal(elements)
	case tfjson.SchemaNestingModeMap:
		return cty.ObjectVal(labelled)
	default:
		return append(elements, cty.NullVal(cty.DynamicPseudoType))[0]
	}
}

func (o object) value() cty.Value {
	if o.null {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	attributes := map[string]cty.Value{}
	for _, n := range present(o.nodes) {
		attributes[n.Name] = n.value()
	}
	return cty.ObjectVal(attributes)
}
