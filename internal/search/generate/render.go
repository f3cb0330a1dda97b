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
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
)

// variable stands for a value that the file does not hold.
type variable struct {
	name, argument string
	value          cty.Value
	sensitive      bool
	// lost is set when the import did not give the value.
	lost bool
}

// document is the text of the file, in parts.
type document struct {
	resources []*resource
	variables []variable
	blocks    map[string][]byte
	// imports holds the import blocks to write above each resource block.
	imports map[string][]byte
}

// writer holds what the blocks of a document share.
type writer struct {
	*Generator
	document
	referents hclgen.Referents
	// refers holds the addresses that each block refers to.
	refers map[string][]string
	// declared holds the names of the variables.
	declared map[string]bool
}

func (g *Generator) render(resources []*resource) *document {
	w := &writer{
		Generator: g, document: document{resources: resources, blocks: map[string][]byte{}},
		refers: map[string][]string{}, declared: map[string]bool{},
	}
	// A reference to a resource that would change may be unknown, and would make its user change too.
	for _, r := range resources {
		if r.plansEmpty() && !r.literalsOnly {
			w.referents.Add(r.referent)
		}
	}
	for addr, rc := range g.imported.Changes {
		if known := g.imported.Resources[addr]; known != nil && rc.ModuleAddress == "" && rc.Change.Actions.NoOp() && g.Root.Config.Resource(addr) != nil {
			w.referents.Add(g.referent(addr, known))
		}
	}
	groups := byBlock(resources)
	for _, r := range resources {
		if w.blocks[r.Block.To] == nil {
			w.blocks[r.Block.To] = w.block(groups[r.Block.To])
		}
	}
	return &w.document
}

// style writes references, and variables in the place of secrets and of values that the import lost.
func (w *writer) style(r *resource) hclgen.Style {
	// inner has, for each item that has been begun, the variables for the secrets inside its value.
	inner := map[string]map[string]hclwrite.Tokens{}
	return hclgen.Style{JSONEncode: !r.literalsOnly, Expression: func(item hclgen.Item, value cty.Value) hclwrite.Tokens {
		// The first call for an item has its whole value; later ones have the strings inside it.
		if inner[item.Key] == nil {
			inner[item.Key] = map[string]hclwrite.Tokens{}
			named, isSecret := w.secretsIn(r, item)
			v := variable{argument: r.Address + "." + item.Path, value: item.Value, sensitive: isSecret}
			if v.lost = slices.Contains(r.lost, item.Key); v.lost || isSecret {
				return w.declare(v)
			}
			for _, text := range slices.Sorted(maps.Keys(named)) {
				inner[item.Key][text] = w.declare(variable{
					name: v.argument + "." + named[text], argument: named[text] + " in " + v.argument,
					value: cty.StringVal(text), sensitive: true,
				})
			}
		}
		if tokens := inner[item.Key][stringOf(value)]; tokens != nil {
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
	style := hclgen.Style{JSONEncode: !r.literalsOnly}
	names := secret.Named(string(hclgen.Tokens(item.Value, style).Bytes()))
	named = map[string]string{}
	isLiteral := true
	style.Expression = func(_ hclgen.Item, value cty.Value) hclwrite.Tokens {
		tokens := w.reference(r, item.Name, value)
		if text := stringOf(value); tokens == nil && names[text] != "" && text != stringOf(item.Value) {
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

// stringOf gives "" for a value that is no string.
func stringOf(value cty.Value) string {
	if value.Type() != cty.String || value.IsNull() {
		return ""
	}
	return value.AsString()
}

func (w *writer) reference(r *resource, argument string, value cty.Value) hclwrite.Tokens {
	if r.literalsOnly || value.Type() != cty.String || value.IsNull() {
		return nil
	}
	from := r.Block.To
	to, expression := w.referents.Find(r.referent, argument, value.AsString())
	if to = address.Config(to); to == "" || w.reaches(to, from, map[string]bool{}) {
		return nil
	}
	w.refers[from] = append(w.refers[from], to)
	return hclgen.Source(expression)
}

// reaches reports whether one block refers to another, directly or not. A reference back would be a cycle.
func (w *writer) reaches(from, to string, visited map[string]bool) bool {
	if from == to || visited[from] {
		return from == to
	}
	visited[from] = true
	return slices.ContainsFunc(w.refers[from], func(next string) bool { return w.reaches(next, to, visited) })
}

var separators = regexp.MustCompile(`[^\pL\pN]+`)

// declare adds a variable under a name that is free and can follow TF_VAR_ in a shell.
func (w *writer) declare(v variable) hclwrite.Tokens {
	base := strings.Trim(separators.ReplaceAllString(cmp.Or(v.name, v.argument), "_"), "_")
	v.name = base
	for n := 2; w.Root.Config.Root.Variables[v.name] != nil || w.declared[v.name]; n++ {
		v.name = fmt.Sprintf("%s_%d", base, n)
	}
	w.variables, w.declared[v.name] = append(w.variables, v), true
	return hclgen.Source("var." + v.name)
}

func (v variable) declaration() []byte {
	file := hclwrite.NewEmptyFile()
	body := file.Body().AppendNewBlock("variable", []string{v.name}).Body()
	description, t := "The value of "+v.argument, v.value.Type()
	if v.lost {
		description += ". The provider does not read it during an import."
	}
	// An object's type would reveal its keys, which may be secret.
	if !t.IsPrimitiveType() && (!t.IsCollectionType() || !t.ElementType().IsPrimitiveType()) {
		t = cty.DynamicPseudoType
	}
	body.SetAttributeValue("description", cty.StringVal(description))
	body.SetAttributeRaw("type", hclgen.Source(typeexpr.TypeString(t)))
	if v.sensitive {
		body.SetAttributeValue("sensitive", cty.True)
	}
	return hclwrite.Format(file.Bytes())
}

