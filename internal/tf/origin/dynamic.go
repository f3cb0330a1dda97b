package origin

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
)

// dynamic is a dynamic block.
type dynamic struct {
	name, iterator string
	forEach        hclsyntax.Expression
	content        *hclsyntax.Block
}

func isDynamic(syntax *hclsyntax.Block, name string) bool {
	return syntax.Type == "dynamic" && slices.Equal(syntax.Labels, []string{name})
}

func readDynamic(syntax *hclsyntax.Block) (d dynamic, valid bool) {
	forEach := syntax.Body.Attributes["for_each"]
	if forEach == nil || len(syntax.Labels) != 1 || len(syntax.Body.Blocks) != 1 {
		return d, false
	}
	d = dynamic{name: syntax.Labels[0], iterator: syntax.Labels[0], forEach: forEach.Expr, content: syntax.Body.Blocks[0]}
	if iterator := syntax.Body.Attributes["iterator"]; iterator != nil {
		d.iterator = hcl.ExprAsKeyword(iterator.Expr)
	}
	return d, true
}

// addDynamic adds an element to the for_each of a dynamic block. To learn what the
// element must hold, it follows the content's arguments to an iterator that is empty.
func (b *Block) addDynamic(d dynamic, object cty.Value) []Option {
	empty := cty.ObjectVal(map[string]cty.Value{"key": cty.StringVal(""), "value": cty.EmptyObjectVal})
	iterator := binding{value: empty, follow: func(g goal) []Option { return []Option{{{goal: g, iterator: d.content}}} }}
	content := &Block{Syntax: d.content, scope: b.scope.bind(d.iterator, iterator), path: b.path + d.name + "."}

	var elsewhere Option
	element := cty.ObjectVal(map[string]cty.Value{"value": cty.DynamicVal})
	for _, c := range content.fill(object) {
		if c.iterator == d.content {
			element = c.goal.apply(element)
		} else {
			elsewhere = append(elsewhere, c)
		}
	}
	g := goal{operation: push, value: element.GetAttr("value"), name: b.path + d.name}
	if key := valueAt(element, cty.StringVal("key")); ctyvalue.Present(key) && g.value.IsWhollyKnown() {
		g.operation, g.path = set, []cty.Value{key}
	}
	return allOf(b.scope.follow(d.forEach, g), []Option{elsewhere})
}

// fill gives changes of inputs that make a block equal to an object. What has no
// input is skipped, as it may be the provider's default.
func (b *Block) fill(object cty.Value) Option {
	var changes Option
	first := func(options []Option) {
		if i := slices.IndexFunc(options, func(o Option) bool { return !o.within(b.Syntax.Range()) }); i >= 0 {
			changes = append(changes, options[i]...)
		}
	}
	members := object.AsValueMap()
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if b.Syntax.Body.Attributes[name] != nil {
			first(b.Set(name, members[name]))
			continue
		}
		if !isSequence(members[name]) {
			continue
		}
		nested, _ := b.Nested(name)
		for i, inner := range members[name].AsValueSlice() {
			if i < len(nested) && isMapping(inner) {
				changes = append(changes, nested[i].fill(inner)...)
			} else if isMapping(inner) {
				first(b.Add(name, inner, ""))
			}
		}
	}
	return changes
}
