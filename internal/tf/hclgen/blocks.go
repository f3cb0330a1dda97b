package hclgen

import (
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
)

// AsBlocks turns each attribute that holds a list or set of objects into blocks, if the engine
// accepts that for the type. An object must name all its attributes, and a block only those that are set.
func (b Body) AsBlocks() Body {
	if acceptsAttributesAsBlocks(b.schema) {
		b.nodes = rewrite(b.nodes, node.asBlocks)
	}
	return b
}

// acceptsAttributesAsBlocks reports whether the older provider SDK could have made the schema.
// Both engines allow the block syntax only then.
func acceptsAttributesAsBlocks(schema *tfjson.SchemaBlock) bool {
	if schema == nil {
		return true
	}
	for _, attribute := range schema.Attributes {
		if attribute.AttributeNestedType != nil || !isOlderType(attribute.AttributeType) {
			return false
		}
	}
	for _, nested := range schema.NestedBlocks {
		if !acceptsAttributesAsBlocks(nested.Block) {
			return false
		}
	}
	return true
}

func isOlderType(t cty.Type) bool {
	if !t.IsCollectionType() {
		return !t.IsTupleType() && !t.IsObjectType()
	}
	element := t.ElementType()
	if element.IsObjectType() {
		return !t.IsMapType()
	}
	return !element.IsCollectionType() || element.ElementType().IsPrimitiveType()
}

func (n node) asBlocks() node {
	if n.Block || n.nesting != "" || n.omitted || n.Sensitive || ctyvalue.IsEmpty(n.Value) {
		return n
	}
	t := n.Value.Type()
	if !t.IsListType() && !t.IsSetType() || !t.ElementType().IsObjectType() {
		return n
	}
	elements := n.Value.AsValueSlice()
	if slices.ContainsFunc(elements, cty.Value.IsNull) {
		return n
	}
	n.Block, n.Value, n.nesting = true, cty.NilVal, tfjson.SchemaNestingModeList
	if t.IsSetType() {
		n.nesting = tfjson.SchemaNestingModeSet
	}
	for i, element := range elements {
		var block object
		values := element.AsValueMap()
		for _, name := range slices.Sorted(maps.Keys(values)) {
			key := n.Key + diff.Path{{Kind: diff.Index, Index: i}, {Name: name}}.String()
			item := Item{Key: key, Path: key, Name: name, Parent: n.Key, Value: values[name]}
			if t.IsSetType() || n.Path != n.Key {
				item.Path = n.Path
			}
			block.nodes = append(block.nodes, node{Item: item, omitted: ctyvalue.IsEmpty(item.Value)})
		}
		n.objects = append(n.objects, block)
	}
	return n
}
