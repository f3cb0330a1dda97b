package generate

import (
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

// manyValues is the number of different values that a rule and a child do not share by chance.
const manyValues = 3

// overlaps names the parent's optional arguments that are shown to hold what the child manages.
//
// Equal values alone show nothing: a role and a policy may have one name. The child must belong to
// the parent, and one of these must hold for the argument:
//   - The child's type is the parent's type and the argument's name, as for a queue's policy.
//   - An element of the argument holds all the child's values. Either the child names the
//     argument, as an ingress rule does, or it names none and the values are many.
//   - The child only links the parent to another object, and the argument holds that link.
func overlaps(parent, child object) (names []string) {
	own, belongs := child.itemsBeside(parent)
	if !belongs {
		return nil
	}
	// A value such as type = "ingress" says where in the parent it is, and is not stored there.
	values := lo.Uniq(lo.Reject(leavesOf(own), func(leaf string, _ int) bool { return parent.hasArgument(leaf) }))
	arguments := lo.Filter(parent.items, func(item hclgen.Item, _ int) bool {
		return item.Parent == "" && !item.Required && !parent.isCommon(item.Name) && child.Values[item.Name] != false
	})
	namesOne := slices.ContainsFunc(arguments, func(item hclgen.Item) bool {
		return isCollection(item) && child.names(parent, item)
	})
	for _, argument := range arguments {
		held := len(values) > 0 &&
			slices.ContainsFunc(parent.elementsOf(argument), func(element []string) bool { return lo.Every(element, values) })
		switch {
		case singular(child.Type) == parent.Type+"_"+singular(argument.Name),
			held && isCollection(argument) && (child.names(parent, argument) || !namesOne && len(values) >= manyValues),
			held && len(own) == 1 && child.links(parent, own[0], argument):
			names = append(names, argument.Name)
		}
	}
	return names
}

// itemsBeside gives what the object is made of, besides its reference to the parent. It belongs to the
// parent only if that reference is required: a rule may also refer to the group that its traffic comes from.
func (o object) itemsBeside(parent object) (own []hclgen.Item, belongs bool) {
	isReference := func(item hclgen.Item) bool {
		return item.Parent == "" && item.Required && !item.Block && item.Value.Type() == cty.String && !item.Value.IsNull() &&
			parent.IsIdentifiedBy(item.Name, item.Value.AsString())
	}
	at := slices.IndexFunc(o.items, isReference)
	if at < 0 || o.Type == parent.Type || o.isElsewhereThan(parent) {
		return nil, false
	}
	return lo.Filter(o.items, func(item hclgen.Item, _ int) bool {
		leaves := leavesOf([]hclgen.Item{item})
		// A rule that allows traffic from its own group is stored there as self = true.
		refers := len(leaves) == 1 && parent.IsIdentifiedBy(item.Name, leaves[0])
		return len(leaves) > 0 && !refers && !item.Computed && !o.isCommon(item.Name)
	}), true
}

// isElsewhereThan reports whether two objects are shown to be in different regions, accounts or the like.
func (o object) isElsewhereThan(other object) bool {
	return slices.ContainsFunc(o.facts().Scope, func(name string) bool {
		return o.Text(name) != "" && other.Text(name) != "" && o.Text(name) != other.Text(name)
	})
}

// names reports whether the object says that it is part of the parent's argument: by a word that its
// type adds to the parent's type, by a value such as type = "ingress", or by a switch such as egress = true.
func (o object) names(parent object, argument hclgen.Item) bool {
	typeWords := words(o.Type)
	added := append(lo.Without(typeWords, words(parent.Type)...), typeWords[len(typeWords)-1])
	return lo.Some(added, words(argument.Name)) || o.Values[argument.Name] == true ||
		slices.Contains(leavesOf(o.items), argument.Name)
}

// links reports whether the object is only a link, such as an attachment, that the parent's argument stores too.
func (o object) links(parent object, link, argument hclgen.Item) bool {
	globalIDs, kind := o.facts().GlobalIDs, link.Name[strings.LastIndex(link.Name, "_")+1:]
	isObject := func(name string) bool { return o.Text(name) != "" && o.Text(name) != parent.Text(name) }
	switch {
	case kind != "id" && !slices.Contains(globalIDs, kind) || slices.ContainsFunc(globalIDs, isObject):
		return false
	case !isCollection(argument):
		// A provider makes an argument computed so that another resource can set it.
		return argument.Computed && argument.Name == link.Name
	}
	// One of the many fields of a rule may hold the same ID for another purpose.
	return link.Required ||
		!argument.Block && argument.Value.Type().IsCollectionType() && argument.Value.Type().ElementType() == cty.String
}

func words(name string) []string {
	return lo.Map(strings.Split(name, "_"), func(word string, _ int) string { return singular(word) })
}

func singular(word string) string {
	if stem, found := strings.CutSuffix(word, "ies"); found {
		return stem + "y"
	}
	return strings.TrimSuffix(word, "s")
}

func isCollection(item hclgen.Item) bool { return item.Block || !item.Value.Type().IsPrimitiveType() }

// elementsOf gives the values in each element of an argument. A plain value is one element.
func (o object) elementsOf(argument hclgen.Item) (elements [][]string) {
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
	default:
		elements = append(elements, leavesOf([]hclgen.Item{argument}))
	}
	return elements
}

// leavesOf gives the plain values in some items as text.
// It leaves out switches, and the zeros that stand for unset values.
func leavesOf(items []hclgen.Item) (leaves []string) {
	for _, item := range items {
		if item.Block {
			continue
		}
		for _, value := range cty.DeepValues(item.Value) {
			text, err := convert.Convert(value, cty.String)
			if err == nil && !text.IsNull() && value.Type() != cty.Bool && !isZero(value) && text.AsString() != "" {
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

func (o object) facts() *providers.Facts { return providers.For(o.Provider) }

// isCommon reports whether unrelated objects often have the same value for an argument.
func (o object) isCommon(name string) bool {
	return slices.Contains(cloud.AllTags, name) || slices.Contains(o.facts().Scope, name)
}

func (o object) hasArgument(name string) bool {
	return o.Schema.Attributes[name] != nil || o.Schema.NestedBlocks[name] != nil
}
