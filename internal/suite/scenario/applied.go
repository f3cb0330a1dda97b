package scenario

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
)

// Applied is the state after apply, as expressions see it.
type Applied struct{ roots map[string]cty.Value }

// NewApplied takes the resources and data sources of all modules, and the root
// module's outputs.
func NewApplied(resources []*tfjson.StateResource, outputs map[string]*tfjson.StateOutput) (*Applied, error) {
	root := &node{}
	for _, r := range resources {
		if r.DeposedKey != "" {
			continue
		}
		a, ok := address.Parse(r.Address)
		if !ok {
			return nil, fmt.Errorf("the state holds an address that cannot be read: %s", r.Address)
		}
		if err := root.put(a, r.AttributeValues); err != nil {
			return nil, fmt.Errorf("reading the state of %s: %w", r.Address, err)
		}
	}
	for name, output := range outputs {
		if err := root.put(address.Parsed{{Name: "output"}, {Name: name}}, output.Value); err != nil {
			return nil, fmt.Errorf("reading output %s: %w", name, err)
		}
	}
	return &Applied{roots: root.value().AsValueMap()}, nil
}

// scope returns the names that expressions can use. a is nil before apply.
func (a *Applied) scope(run Run) *hcl.EvalContext {
	scope := run.scope()
	if a != nil {
		scope = scope.NewChild()
		scope.Variables = a.roots
	}
	return scope
}

// node is a step of an address: a leaf, a list of instances or an object.
type node struct {
	leaf     cty.Value
	named    map[string]*node
	numbered []*node
}

func (n *node) put(a address.Parsed, decoded any) (err error) {
	for _, s := range a {
		n = n.child(s.Name)
		switch {
		case !s.Keyed():
		case s.Key.Type() == cty.String:
			n = n.child(s.Key.AsString())
		default:
			index, _ := s.Key.AsBigFloat().Int64()
			for int64(len(n.numbered)) <= index {
				n.numbered = append(n.numbered, &node{})
			}
			n = n.numbered[index]
		}
	}
	n.leaf, err = ctyvalue.FromJSON(decoded)
	return err
}

func (n *node) child(name string) *node {
	if n.named == nil {
		n.named = map[string]*node{}
	}
	if n.named[name] == nil {
		n.named[name] = &node{}
	}
	return n.named[name]
}

func (n *node) value() cty.Value {
	if n.leaf != cty.NilVal {
		return n.leaf
	}
	if n.numbered != nil {
		elements := make([]cty.Value, len(n.numbered))
		for i, child := range n.numbered {
			elements[i] = child.value()
		}
		return cty.TupleVal(elements)
	}
	return cty.ObjectVal(lo.MapValues(n.named, func(child *node, _ string) cty.Value { return child.value() }))
}
