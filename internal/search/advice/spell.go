package advice

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/origin"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

// speller writes values as a person would: with a reference wherever one gives the same.
type speller struct {
	*round
	// referents are by module address, and identifiers are the IDs and global IDs, such as ARNs, of them all.
	referents   map[string]*hclgen.Referents
	identifiers map[string]bool
}

// spell lists the options for a move. Each comes with references and then without, as
// a reference may close a cycle.
func (sp *speller) spell(t *target, m *move) []origin.Option {
	var options []origin.Option
	for _, literal := range m.options(render(m.body, hclgen.Style{JSONEncode: true})) {
		spelled, refers := slices.Clone(literal), false
		for i, c := range literal {
			style := sp.style(t, m.name, c, &refers)
			switch {
			case c.AddsBlock():
				spelled[i].Text = render(m.body, style)
			case c.TakesExpression():
				spelled[i].Text = string(hclgen.Tokens(c.Value, style).Bytes())
			}
		}
		if refers {
			options = append(options, spelled)
		}
		options = append(options, literal)
	}
	return options
}

// style sets refers once it has written a reference.
func (sp *speller) style(t *target, argument string, c origin.Change, refers *bool) hclgen.Style {
	return hclgen.Style{JSONEncode: true, Expression: func(item hclgen.Item, value cty.Value) hclwrite.Tokens {
		if value.Type() != cty.String || value.IsNull() {
			return nil
		}
		name := argument
		if item.Name != "" {
			name = item.Name
		}
		expression := sp.reference(t, c, name, value.AsString())
		if expression == "" {
			return nil
		}
		*refers = true
		return hclgen.Source(expression)
	}}
}

// reference gives an expression for a value that is valid where a change is, or "".
func (sp *speller) reference(t *target, c origin.Change, argument, value string) string {
	if sp.referents == nil {
		sp.index()
	}
	// Among many instances, only an expression gives each its own value.
	if own := t.block.Syntax.Range(); c.Range.Overlaps(own) && (sp.identifiers[value] || t.block.Repeats()) {
		if expression := sp.ownExpression(t, value); expression != "" {
			return expression
		}
	}
	if sp.referents[c.Module] == nil {
		return ""
	}
	found, expression := sp.referents[c.Module].Find(hclgen.Referent{}, argument, value)
	// No instance may refer to its own block.
	if address.Config(strings.TrimPrefix(c.Module+"."+found, ".")) == address.Config(t.address()) {
		return ""
	}
	return expression
}

// ownExpression finds an argument of the target's block that gives a value.
func (sp *speller) ownExpression(t *target, value string) (found string) {
	t.search.draft.walk(func(d *draft) {
		file, attributes := d.block.File(), d.block.Syntax.Body.Attributes
		for _, name := range slices.Sorted(maps.Keys(attributes)) {
			expr := attributes[name].Expr
			if r := expr.Range(); found == "" && value != "" && d.planned[name] == value && len(expr.Variables()) > 0 &&
				r.Filename == file.Path && r.Start.Line == r.End.Line && !sp.sources.hidden(file, r.Start.Line) {
				found = file.Slice(r)
			}
		}
	})
	return found
}

func (sp *speller) index() {
	sp.referents, sp.identifiers = map[string]*hclgen.Referents{}, map[string]bool{}
	for _, addr := range slices.Sorted(maps.Keys(sp.snapshot.Resources)) {
		r := sp.snapshot.Resources[addr]
		for _, name := range append([]string{"id"}, providers.For(r.ProviderName).GlobalIDs...) {
			if value, ok := r.AttributeValues[name].(string); ok {
				sp.identifiers[value] = true
			}
		}
		rc := sp.snapshot.Changes[addr]
		if r.Mode != tfjson.ManagedResourceMode || rc == nil || rc.Change.After == nil {
			continue
		}
		if sp.referents[rc.ModuleAddress] == nil {
			sp.referents[rc.ModuleAddress] = &hclgen.Referents{}
		}
		local := strings.TrimPrefix(strings.TrimPrefix(addr, rc.ModuleAddress), ".")
		sp.referents[rc.ModuleAddress].Add(hclgen.Referent{Address: local, Type: r.Type, Values: r.AttributeValues, Schema: sp.schema(rc)})
	}
}
