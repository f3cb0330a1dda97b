package generate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
)

// Some things can be written inside a parent, as a security group's rules can, or as
// resources of their own. Written both ways, each apply undoes an edit of the other.

// object is an imported or managed resource, as far as finding such overlaps needs it.
type object struct {
	hclgen.Referent
	items []hclgen.Item
}

func (r *resource) object() object { return object{r.referent, r.body.Items()} }

// leaveToOwners takes out of each body the arguments that another resource manages.
func (g *Generator) leaveToOwners(ctx context.Context, resources []*resource) {
	managed := g.managedObjects()
	children := slices.Clone(managed)
	for _, r := range resources {
		children = append(children, r.object())
	}
	var attempts []*attempt
	var names []string
	for _, r := range resources {
		parent := r.object()
		for _, child := range children {
			for _, name := range overlaps(parent, child) {
				if r.owners == nil {
					r.owners = map[string][]string{}
				}
				if r.owners[name] == nil {
					attempts, names = append(attempts, &attempt{owner: r, body: r.body.Without(name)}), append(names, name)
				}
				r.owners[name] = append(r.owners[name], child.Address)
			}
		}
		g.noteInlineInParent(managed, parent)
	}
	// With no answer from the provider, ignore_changes is the form that is always safe.
	err := g.try(ctx, attempts)
	for i, a := range attempts {
		r := a.owner
		if r.body = r.body.Without(names[i]); err != nil || cost(a.verdict) > cost(r.verdict) {
			r.ignored = append(r.ignored, names[i])
		}
	}
}

// managedObjects lists the resources that the user's own configuration has.
func (g *Generator) managedObjects() (objects []object) {
	for _, addr := range g.imported.Addresses() {
		known := g.imported.Resources[addr]
		if known == nil || g.Root.Config.Resource(addr) == nil {
			continue
		}
		schema := g.Root.Schema(known.ProviderName, known.Mode, known.Type)
		if body, err := hclgen.FromState(known.AttributeValues, schema); err == nil {
			objects = append(objects, object{hclgen.Referent{Address: addr, Type: known.Type, Values: known.AttributeValues, Schema: schema}, body.Items()})
		}
	}
	return objects
}

// noteInlineInParent warns of the overlap that only the user can mend.
func (g *Generator) noteInlineInParent(managed []object, child object) {
	for _, parent := range managed {
		for _, name := range overlaps(parent, child) {
			if block := g.Root.Config.Resource(parent.Address); block.Sets(name) {
				g.Root.Note("Take " + name + " out of " + parent.Address + ": " + child.Address + " manages the same thing, and each would undo an edit of the other.")
			}
		}
	}
}

// overlaps names the parent's optional arguments that hold what the child manages.
func overlaps(parent, child object) (names []string) {
	own, isChild := child.valuesBeside(parent)
	if !isChild || parent.Type == child.Type {
		return nil
	}
	for _, item := range parent.items {
		if item.Parent != "" || item.Required || isCommon(item.Name) {
			continue
		}
		namedAfter := child.Type == parent.Type+"_"+strings.TrimSuffix(item.Name, "s") || child.Type == parent.Type+"_"+item.Name
		holds := len(own) > 0 && slices.ContainsFunc(parent.elementsOf(item, child), func(element []string) bool {
			return !slices.ContainsFunc(own, func(value string) bool { return !slices.Contains(element, value) })
		})
		if namedAfter || holds {
			names = append(names, item.Name)
		}
	}
	// The same rule may be in both ingress and egress. Then the child's type or values name one.
	if named := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !strings.Contains(child.Type, name) && !slices.Contains(leavesOf(child.items), name)
	}); len(named) > 0 {
		return named
	}
	return names
}

// valuesBeside gives what the object is made of, besides its reference to the parent.
// It reports false if it has no such reference.
func (o object) valuesBeside(parent object) (values []string, refers bool) {
	for _, item := range o.items {
		leaves := leavesOf([]hclgen.Item{item})
		switch {
		case item.Parent == "" && len(leaves) == 1 && parent.IsIdentifiedBy(item.Name, leaves[0]):
			refers = true
		case !item.Computed && !isCommon(item.Name):
			// A value such as type = "ingress" says where in the parent it is, and is not stored there.
			values = append(values, slices.DeleteFunc(leaves, func(leaf string) bool { return hasArgument(parent.Schema, leaf) })...)
		}
	}
	return values, refers
}

// elementsOf gives the values in each element of an argument that the child could stand for.
func (o object) elementsOf(argument hclgen.Item, child object) (elements [][]string) {
	switch {
	case argument.Block:
		byIndex := map[string][]hclgen.Item{}
		for _, item := range o.items {
			if rest, inside := strings.CutPrefix(item.Key, argument.Key); inside && diff.Covers(argument.Key, item.Key) {
				index, _, _ := strings.Cut(rest, ".")
				byIndex[index] = append(byIndex[index], item)
			}
		}
		for _, items := range byIndex {
			elements = append(elements, leavesOf(items))
		}
	case argument.Value.IsNull():
	case argument.Value.CanIterateElements():
		for _, element := range argument.Value.Elements() {
			elements = append(elements, leavesOf([]hclgen.Item{{Value: element}}))
		}
	case cmp.Or(child.Values["arn"], any("")) == "" || child.Values["arn"] == o.Values["arn"]:
		// A child with an ARN of its own only repeats a plain value, as a subnet may its network's range.
		elements = append(elements, leavesOf([]hclgen.Item{argument}))
	}
	return elements
}

// leavesOf gives the plain values in some items as text, less the zeros that stand for unset ones.
func leavesOf(items []hclgen.Item) (leaves []string) {
	for _, item := range items {
		if item.Block {
			continue
		}
		for _, value := range cty.DeepValues(item.Value) {
			if text, err := convert.Convert(value, cty.String); err == nil && !text.IsNull() && !isZero(value) && text.AsString() != "" {
				leaves = append(leaves, withoutLayout(text))
			}
		}
	}
	return leaves
}

// withoutLayout spells a JSON document in one way, and leaves other text as it is.
func withoutLayout(text cty.Value) string {
	if document, err := stdlib.JSONDecode(text); err == nil && document.CanIterateElements() {
		if encoded, err := stdlib.JSONEncode(document); err == nil {
			return encoded.AsString()
		}
	}
	return text.AsString()
}

// isCommon reports whether unrelated objects often have the same value for an argument.
func isCommon(name string) bool {
	return slices.Contains([]string{"tags", "tags_all", "labels", "region"}, name)
}

func hasArgument(schema *tfjson.SchemaBlock, name string) bool {
	return schema.Attributes[name] != nil || schema.NestedBlocks[name] != nil
}
