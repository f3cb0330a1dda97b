package hclgen

import (
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
)

// FillRequired takes the required attributes and blocks that the state lacks
// from other values of the same resource, such as the planned ones. What is
// missing there too, or does not fit the schema, stays as it is.
func (b Body) FillRequired(from map[string]any) Body {
	if source, err := FromState(from, b.schema); err == nil {
		b.nodes = fill(b.nodes, source.nodes)
	}
	return b
}

// fill pairs nodes and sources by index: one schema gives both the same order.
func fill(nodes, sources []node) []node {
	nodes = slices.Clone(nodes)
	for i, source := range sources {
		n := &nodes[i]
		if n.Required && n.missing() && !source.missing() {
			n.Value, n.nesting, n.omitted = source.Value, source.nesting, n.omitted && !n.Block
			n.objects = rekey(source, *n)
			continue
		}
		n.objects = slices.Clone(n.objects)
		for j, o := range n.objects {
			if counterpart, found := n.counterpart(j, source.objects); found && !o.null {
				n.objects[j].nodes = fill(o.nodes, counterpart.nodes)
			}
		}
	}
	return nodes
}

func (n node) missing() bool {
	if n.Block {
		return len(n.objects) == 0
	}
	return n.nesting == "" && n.Value.IsNull()
}

// rekey gives the source's objects with the keys that they have under n, whose key differs when an enclosing
// set is in another order.
func rekey(source, n node) []object {
	moved := rewrite([]node{source}, func(child node) node {
		if child.Key != source.Key {
			child.Key = n.Key + child.Key[len(source.Key):]
			child.Parent = n.Key + child.Parent[len(source.Key):]
		}
		return child
	})
	return moved[0].objects
}

// counterpart finds the source that corresponds to the node's object at index. In a
// set, that is the only one which agrees on the required attributes that both have.
func (n node) counterpart(index int, sources []object) (object, bool) {
	own := n.objects[index]
	var matching []object
	for i, source := range sources {
		matches := i == index
		switch n.nesting {
		case tfjson.SchemaNestingModeMap:
			matches = source.label == own.label
		case tfjson.SchemaNestingModeSet:
			matches = !source.null && agree(own.nodes, source.nodes)
		}
		if matches {
			matching = append(matching, source)
		}
	}
	if len(matching) != 1 {
		return object{}, false
	}
	return matching[0], true
}

func agree(nodes, sources []node) bool {
	for i, n := range nodes {
		source := sources[i]
		if n.Required && n.nesting == "" && !n.missing() && !source.missing() && !n.Value.RawEquals(source.item().Value) {
			return false
		}
	}
	return true
}
