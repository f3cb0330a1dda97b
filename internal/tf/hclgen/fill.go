package hclgen

import (
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
)

// FillRequired takes the required attributes and blocks that the state lacks
// from other values of the same resource, such as the planned ones. What is
// missing there too, or does not fit the schema, stays as it is.
func (b Body) FillRequired(from map[string]any) Body {
	if donor, err := FromState(from, b.schema); err == nil {
		b.nodes = fill(b.nodes, donor.nodes)
	}
	return b
}

// fill relies on both lists coming from one schema, and so being in one order.
func fill(nodes, donors []node) []node {
	nodes = slices.Clone(nodes)
	for i, donor := range donors {
		n := &nodes[i]
		if n.Required && n.missing() && !donor.missing() {
			n.Value, n.nesting, n.omitted = donor.Value, donor.nesting, n.omitted && !n.Block
			n.objects = adopt(donor, *n)
			continue
		}
		n.objects = slices.Clone(n.objects)
		for j, o := range n.objects {
			if twin, found := n.twin(j, donor.objects); found && !o.null {
				n.objects[j].nodes = fill(o.nodes, twin.nodes)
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

// adopt moves the donor's objects under n, whose key differs when an enclosing
// set is in another order.
func adopt(donor, n node) []object {
	moved := rewrite([]node{donor}, func(child node) node {
		if child.Key != donor.Key {
			child.Key = n.Key + child.Key[len(donor.Key):]
			child.Parent = n.Key + child.Parent[len(donor.Key):]
		}
		return child
	})
	return moved[0].objects
}

// twin finds the donor that stands for the node's object at index. In a set,
// that is the only one which agrees on the required attributes that both have.
func (n node) twin(index int, donors []object) (object, bool) {
	own := n.objects[index]
	var twins []object
	for i, donor := range donors {
		matches := i == index
		switch n.nesting {
		case tfjson.SchemaNestingModeMap:
			matches = donor.label == own.label
		case tfjson.SchemaNestingModeSet:
			matches = !donor.null && agree(own.nodes, donor.nodes)
		}
		if matches {
			twins = append(twins, donor)
		}
	}
	if len(twins) != 1 {
		return object{}, false
	}
	return twins[0], true
}

func agree(nodes, donors []node) bool {
	for i, n := range nodes {
		donor := donors[i]
		if n.Required && n.nesting == "" && !n.missing() && !donor.missing() && !n.Value.RawEquals(donor.item().Value) {
			return false
		}
	}
	return true
}
