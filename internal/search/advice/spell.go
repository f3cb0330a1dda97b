package advice

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hcledit"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
)

// proposal is a block's text after an edit.
type proposal struct {
	text  string
	edits []hcledit.Edit
	// edit is set for a fix, and ignored for ignore_changes.
	edit    edit
	ignored []string
	// refers is set when the text has new references, which may close a cycle.
	refers bool
	// frozen lists the blocks upstream that the confirming plan held still.
	frozen []string
}

// fixes spells each candidate as a person would and, should that fail, in literals.
func (a *Adviser) fixes(p *targetBlock) []proposal {
	var proposals []proposal
	for _, e := range p.search.candidates() {
		for _, scope := range []*scope{a.scopeOf(p), nil} {
			sp := &speller{Editor: hcledit.NewEditor(p.source.File, secretLines(a.Root.Secrets)), file: p.source.File, scope: scope}
			for _, m := range e {
				sp.spell(m)
			}
			edits := sp.Edits()
			text, err := p.source.edited(edits)
			if err != nil {
				p.stopped = err
			} else if !slices.ContainsFunc(proposals, func(have proposal) bool { return have.text == text }) {
				proposals = append(proposals, proposal{text: text, edits: edits, edit: e, refers: sp.refers})
			}
		}
	}
	return proposals
}

// scope is what an expression in a block can name.
type scope struct {
	self      hclgen.Referent
	referents hclgen.Referents
	// held maps a value to an expression of the block that gives it.
	held map[string]string
}

func (a *Adviser) scopeOf(p *targetBlock) *scope {
	rc := p.sample.Change
	prefix := strings.TrimPrefix(rc.ModuleAddress+".", ".")
	sc := &scope{self: hclgen.Referent{Address: strings.TrimPrefix(rc.Address, prefix)}, held: map[string]string{}}
	identifiers := map[string]bool{}
	for addr, r := range a.Baseline.Resources {
		for _, name := range []string{"id", "arn"} {
			if value, ok := r.AttributeValues[name].(string); ok && address.Config(addr) != address.Config(rc.Address) {
				identifiers[value] = true
			}
		}
		local, inside := strings.CutPrefix(addr, prefix)
		// No instance may refer to another of its own block.
		if inside && r.Mode == tfjson.ManagedResourceMode && !strings.HasPrefix(local, "module.") && address.Config(addr) != address.Config(rc.Address) {
			sc.referents.Add(hclgen.Referent{Address: local, Type: r.Type, Values: r.AttributeValues, Schema: a.Root.Schema(r.ProviderName, r.Mode, r.Type)})
		}
	}
	p.search.draft.walk(func(d *draft) {
		for _, name := range slices.Sorted(maps.Keys(d.syntax.Body.Attributes)) {
			expr := d.syntax.Body.Attributes[name].Expr
			value, _ := d.planned[name].(string)
			// Among many instances, an expression is the only way to give each its own value.
			if text := p.source.Slice(expr.Range()); value != "" && len(expr.Variables()) > 0 && !strings.Contains(text, "\n") &&
				(identifiers[value] || len(p.instances) > 1) {
				sc.held[value] = text
			}
		}
	})
	return sc
}

// speller turns moves into edits of text. Without a scope it writes plain literals.
type speller struct {
	*hcledit.Editor
	file   *hcledit.File
	scope  *scope
	refers bool
}

func (sp *speller) style(argument string) hclgen.Style {
	if sp.scope == nil {
		return hclgen.Style{}
	}
	return hclgen.Style{JSONEncode: true, Expression: func(item hclgen.Item, value cty.Value) hclwrite.Tokens {
		if value.Type() != cty.String || value.IsNull() {
			return nil
		}
		if held := sp.scope.held[value.AsString()]; held != "" {
			return hclgen.Source(held)
		}
		name := argument
		if item.Name != "" {
			name = item.Name
		}
		if _, expression := sp.scope.referents.Find(sp.scope.self, name, value.AsString()); expression != "" {
			sp.refers = true
			return hclgen.Source(expression)
		}
		return nil
	}}
}

func (sp *speller) value(argument string, value cty.Value) string {
	return string(hclgen.Tokens(value, sp.style(argument)).Bytes())
}

func (sp *speller) spell(m *move) {
	attribute := m.in.syntax.Body.Attributes[m.name]
	switch {
	case m.verb == removeBlock:
		sp.Remove(m.child.syntax.Range())
	case m.verb == removeArgument:
		sp.Remove(attribute.SrcRange)
	case m.verb == addBlock:
		sp.AppendBlock(hcledit.InBlock(m.in.syntax), render(m.body, sp.style(m.name)))
	case attribute == nil:
		sp.Assign(hcledit.InBlock(m.in.syntax), m.name, sp.value(m.name, m.value))
	case !sp.amendMap(m, attribute.Expr):
		sp.Replace(attribute.Expr.Range(), sp.value(m.name, m.value))
	}
}

// amendMap changes only the keys of a map that differ, where it can.
func (sp *speller) amendMap(m *move, expr hclsyntax.Expression) bool {
	planned, _ := m.in.planned[m.name].(values)
	imported, _ := m.in.imported[m.name].(values)
	if sp.scope == nil || !m.value.Type().IsMapType() || len(planned) == 0 {
		return false
	}
	differing := m.value.AsValueMap()
	maps.DeleteFunc(differing, func(key string, _ cty.Value) bool { return reflect.DeepEqual(planned[key], imported[key]) })
	object, items := constantKeys(expr)
	if object == nil {
		for key := range planned {
			if _, kept := imported[key]; !kept {
				return false
			}
		}
		if strings.Contains(sp.file.Slice(expr.Range()), "\n") {
			return false
		}
		sp.Replace(expr.Range(), "merge("+sp.file.Slice(expr.Range())+", "+sp.value(m.name, cty.ObjectVal(differing))+")")
		return true
	}
	in := hcledit.InObject(object)
	for key, i := range items {
		if value, differs := differing[key]; differs {
			sp.Replace(object.Items[i].ValueExpr.Range(), sp.value(m.name, value))
		} else if _, kept := imported[key]; !kept {
			sp.Remove(in.Members[i])
		}
	}
	for _, key := range slices.Sorted(maps.Keys(differing)) {
		if _, written := items[key]; !written {
			sp.Assign(in, hclgen.Key(key), sp.value(m.name, differing[key]))
		}
	}
	return true
}

// constantKeys gives an object written out in braces, and the position of each key.
func constantKeys(expr hclsyntax.Expression) (*hclsyntax.ObjectConsExpr, map[string]int) {
	object, ok := expr.(*hclsyntax.ObjectConsExpr)
	if !ok {
		return nil, nil
	}
	positions := map[string]int{}
	for i, item := range object.Items {
		key, diags := item.KeyExpr.Value(nil)
		if diags.HasErrors() || key.Type() != cty.String || key.IsNull() {
			return nil, nil
		}
		positions[key.AsString()] = i
	}
	return object, positions
}

// ignoreEdits add ignore_changes for the changed paths or, as a provider may refuse
// the mix that this gives, for the whole arguments that hold them.
func (p *targetBlock) ignoreEdits() []proposal {
	exact, whole := p.changedPaths()
	var proposals []proposal
	for _, paths := range slices.CompactFunc([][]string{exact, whole}, slices.Equal) {
		ed, list := hcledit.NewEditor(p.source.File, func(int, string) bool { return false }), "["+strings.Join(paths, ", ")+"]"
		blocks := p.source.block.Body.Blocks
		if i := slices.IndexFunc(blocks, func(b *hclsyntax.Block) bool { return b.Type == "lifecycle" }); i < 0 {
			ed.AppendBlock(hcledit.InBlock(p.source.block), "lifecycle {\nignore_changes = "+list+"\n}\n")
		} else if have := blocks[i].Body.Attributes["ignore_changes"]; have == nil {
			ed.Assign(hcledit.InBlock(blocks[i]), "ignore_changes", list)
		} else {
			ed.Insert(have.Expr.Range().Start.Byte+1, strings.Join(paths, ", ")+", ")
		}
		if text, err := p.source.edited(ed.Edits()); err == nil && len(paths) > 0 {
			proposals = append(proposals, proposal{text: text, ignored: paths})
		}
	}
	return proposals
}
