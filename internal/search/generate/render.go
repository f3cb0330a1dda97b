package generate

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

// variable stands for a secret.
type variable struct {
	name, argument string
	// block is the address of the block that uses it.
	block string
	value cty.Value
	// isPlaceholder is set when the import did not give the value.
	isPlaceholder bool
}

// document is the text of the files, in parts. Its maps are by the address of a resource block.
type document struct {
	resources []*resource
	variables []variable
	blocks    map[string][]byte
	// imports holds the import blocks to write above each resource block.
	imports map[string][]byte
	// refers holds the addresses that each block refers to.
	refers map[string][]string
}

// withReferents adds to some resources the other instances of their blocks, and all that those refer to.
func (d *document) withReferents(resources []*resource) []*resource {
	needed := map[string]bool{}
	for _, r := range resources {
		d.reach(r.Block.To, needed)
	}
	return lo.Filter(d.resources, func(r *resource, _ int) bool { return needed[r.Block.To] })
}

// reach marks a block, and each one that it refers to, directly or not.
func (d *document) reach(block string, reached map[string]bool) map[string]bool {
	if !reached[block] {
		reached[block] = true
		for _, next := range d.refers[block] {
			d.reach(next, reached)
		}
	}
	return reached
}

// writer holds what the blocks of a document share.
type writer struct {
	*Generator
	document
	// referents holds, for each module instance, what its blocks may refer to.
	referents map[string]*hclgen.Referents
	// declared holds the names of the variables.
	declared map[string]bool
}

func (g *Generator) render(resources []*resource) *document {
	w := &writer{
		Generator: g, document: document{resources: resources, blocks: map[string][]byte{}, refers: map[string][]string{}},
		referents: map[string]*hclgen.Referents{}, declared: map[string]bool{},
	}
	groups, referents := byBlock(resources), slices.Clone(g.unchanged)
	for _, r := range resources {
		w.referents[moduleOf(r.Address)] = &hclgen.Referents{}
		if groups[r.Block.To][0] == r && lo.EveryBy(groups[r.Block.To], (*resource).keepsItsID) {
			referents = append(referents, lo.Map(groups[r.Block.To], func(r *resource, _ int) hclgen.Referent { return r.referent })...)
		}
	}
	for _, referent := range referents {
		if inModule := w.referents[moduleOf(referent.Address)]; inModule != nil {
			referent.Address = localAddress(referent.Address)
			inModule.Add(referent)
		}
	}
	for _, r := range resources {
		if w.blocks[r.Block.To] == nil {
			w.blocks[r.Block.To] = w.block(groups[r.Block.To])
		}
	}
	return &w.document
}

// keepsItsID reports whether a reference to the resource is known during the plan.
// One that is not known would make its user change too.
func (r *resource) keepsItsID() bool {
	identifiers := append([]string{"id", "name"}, providers.For(r.referent.Provider).GlobalIDs...)
	changesID := func(c diff.Change) bool { return slices.Contains(identifiers, c.Path.String()) }
	delta := r.verdict.Delta
	return r.verdict.Accepted() && !delta.Action.Destroys() && !slices.ContainsFunc(delta.Changes, changesID)
}

// isSecretArgument reports whether an argument's value is a secret, whatever that value is.
func isSecretArgument(item hclgen.Item) bool {
	return item.Sensitive || secret.IsSecretField(item.Name)
}

// style writes references, and variables in the place of secrets.
func (w *writer) style(r *resource) hclgen.Style {
	// inner has, for each item that has been begun, the variables for the secrets inside its value.
	inner := map[string]map[string]hclwrite.Tokens{}
	return hclgen.Style{JSONEncode: !r.plainJSON, ShortFirst: true, Expression: func(item hclgen.Item, value cty.Value) hclwrite.Tokens {
		// The first call for an item has its whole value; later ones have the strings inside it.
		if inner[item.Key] == nil {
			inner[item.Key] = map[string]hclwrite.Tokens{}
			v := variable{argument: localAddress(r.Address) + "." + item.Path, block: r.Block.To, value: item.Value}
			// A replacement must never get a placeholder as its password.
			if v.isPlaceholder = r.isPlaceholder(item.Key); v.isPlaceholder && isSecretArgument(item) {
				return w.declare(v)
			}
			named, isSecret := w.secretsIn(r, item)
			if isSecret {
				return w.declare(v)
			}
			for _, text := range slices.Sorted(maps.Keys(named)) {
				inner[item.Key][text] = w.declare(variable{
					name: v.argument + "." + named[text], argument: named[text] + " in " + v.argument,
					block: v.block, value: cty.StringVal(text),
				})
			}
		}
		if tokens := inner[item.Key][ctyvalue.Text(value)]; tokens != nil {
			return tokens
		}
		return w.reference(r, item.Name, value)
	}}
}

// secretsIn finds the strings in an item that have a credential's name, such as one entry of a map, and gives
// their names. whole is set instead if the rest of the value would still hold a secret.
func (w *writer) secretsIn(r *resource, item hclgen.Item) (named map[string]string, whole bool) {
	if item.Sensitive {
		return nil, true
	}
	style := hclgen.Style{JSONEncode: !r.plainJSON}
	names := secret.Named(string(hclgen.Tokens(item.Value, style).Bytes()))
	named = map[string]string{}
	isLiteral := true
	style.Expression = func(_ hclgen.Item, value cty.Value) hclwrite.Tokens {
		tokens := w.reference(r, item.Name, value)
		if text := ctyvalue.Text(value); tokens == nil && names[text] != "" && text != ctyvalue.Text(item.Value) {
			named[text], tokens = names[text], hclgen.Source("var.secret")
		}
		isLiteral = isLiteral && tokens == nil
		return tokens
	}
	rest := string(hclgen.Tokens(item.Value, style).Bytes())
	if w.Root.Secrets.In(rest) || isLiteral && w.Root.Secrets.InArgument(item.Name, item.Value) {
		return nil, true
	}
	if item.HasItems {
		return nil, false // Each of them is looked at in its turn.
	}
	return named, false
}

func (w *writer) reference(r *resource, argument string, value cty.Value) hclwrite.Tokens {
	if r.literalsOnly || value.Type() != cty.String || value.IsNull() {
		return nil
	}
	from, referents := r.referent, w.referents[moduleOf(r.Address)]
	from.Address = localAddress(from.Address)
	to, expression := referents.Find(from, argument, value.AsString())
	if to == "" {
		to, expression = referents.FindInPattern(from, value.AsString())
	}
	if to == "" {
		return nil
	}
	if to = moduleOf(r.Block.To) + address.Config(to); !slices.Contains(w.refers[r.Block.To], to) {
		// A reference to a block that refers back would be a cycle.
		if w.reach(to, map[string]bool{})[r.Block.To] {
			return nil
		}
		w.refers[r.Block.To] = append(w.refers[r.Block.To], to)
	}
	return hclgen.Source(expression)
}

var separators = regexp.MustCompile(`[^\pL\pN]+`)

// declare adds a variable under a name that is free and can follow TF_VAR_ in a shell.
func (w *writer) declare(v variable) hclwrite.Tokens {
	module, _ := address.Split(v.block)
	base := strings.Trim(separators.ReplaceAllString(cmp.Or(v.name, v.argument), "_"), "_")
	v.name = base
	for n := 2; w.Root.Config.Modules[module].Variables[v.name] != nil || w.declared[v.name]; n++ {
		v.name = fmt.Sprintf("%s_%d", base, n)
	}
	w.variables, w.declared[v.name] = append(w.variables, v), true
	return hclgen.Source("var." + v.name)
}

// declaration gives the variable block. With withValue, it has the secret as its default.
func (v variable) declaration(withValue bool) []byte {
	file := hclwrite.NewEmptyFile()
	body := file.Body().AppendNewBlock("variable", []string{v.name}).Body()
	description, t := "The value of "+v.argument, v.value.Type()
	if v.isPlaceholder {
		description += ". An import cannot read it, so it is used only if the object is created again."
	}
	// An object's type would reveal its keys, which may be secret.
	if !t.IsPrimitiveType() && (!t.IsCollectionType() || !t.ElementType().IsPrimitiveType()) {
		t = cty.DynamicPseudoType
	}
	body.SetAttributeValue("description", cty.StringVal(description))
	body.SetAttributeRaw("type", hclgen.Source(typeexpr.TypeString(t)))
	body.SetAttributeValue("sensitive", cty.True)
	if withValue {
		body.SetAttributeValue("default", v.value)
	}
	return hclwrite.Format(file.Bytes())
}
