package origin

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
)

// Providers lists the provider blocks with an alias, which may be empty, in the
// module at an address.
func (t *Tracer) Providers(moduleAddress, alias string) []*Block {
	parsed, _ := address.Parse(strings.TrimPrefix(moduleAddress+".type.name", "."))
	in := t.instance(parsed)
	if in == nil {
		return nil
	}
	var blocks []*Block
	for _, syntax := range in.module.providers {
		block := &Block{Syntax: syntax, scope: in.scope}
		if own := block.Value("alias"); own.IsNull() && alias == "" || own.RawEquals(cty.StringVal(alias)) {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// Setting is an argument of a provider block that depends on other text.
type Setting struct {
	// Name is as in "assume_role[0].role_arn of provider aws".
	Name string
	// Value holds the argument's value or, if that is not known, those of its references.
	Value cty.Value
}

// Settings lists those of all provider blocks, in an order that does not vary. Maps, such
// as default tags, are left out: they say what objects get, not where the objects are.
func (t *Tracer) Settings() []Setting {
	var settings []Setting
	for _, key := range slices.Sorted(maps.Keys(t.root.Config.Modules)) {
		if len(t.root.Config.Modules[key].ProviderBlocks) == 0 {
			continue
		}
		// A module with a provider block is never called with count or for_each.
		in := t.top
		for name := range strings.FieldsFuncSeq(key, func(r rune) bool { return r == '.' }) {
			if in != nil {
				in = in.child(address.Step{Name: name})
			}
		}
		if in == nil {
			continue
		}
		for _, syntax := range in.module.providers {
			settings = append(settings, (&Block{Syntax: syntax, scope: in.scope}).settings(strings.Join(syntax.Labels, "."))...)
		}
	}
	return settings
}

func (b *Block) settings(provider string) []Setting {
	var settings []Setting
	for _, name := range slices.Sorted(maps.Keys(b.Syntax.Body.Attributes)) {
		references, value := b.Syntax.Body.Attributes[name].Expr.Variables(), b.Value(name)
		if len(references) == 0 || isMapping(value) {
			continue
		}
		if !value.IsWhollyKnown() {
			var values []cty.Value
			for _, reference := range references {
				values = append(values, b.scope.eval(&hclsyntax.ScopeTraversalExpr{Traversal: reference}))
			}
			value = cty.TupleVal(values)
		}
		settings = append(settings, Setting{Name: b.path + name + " of provider " + provider, Value: value})
	}
	for _, name := range b.NestedTypes() {
		nested, _ := b.Nested(name)
		for _, inner := range nested {
			settings = append(settings, inner.settings(provider)...)
		}
	}
	return settings
}
