package advice

import (
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
)

// convert gives a value of an argument as configuration would hold it, or null.
func (d *draft) convert(name string, value any) (_ cty.Value, sensitive bool) {
	attribute := d.schema.Attributes[name]
	if empty := emptyOf(value); empty != cty.NilVal {
		return empty, false
	}
	// FromState leaves out what is called id, so the argument goes by another name.
	body, err := hclgen.FromState(values{"it": value}, &tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{"it": attribute}})
	if items := body.Items(); err == nil && len(items) > 0 {
		return items[0].Value, items[0].Sensitive
	}
	return cty.NullVal(cty.DynamicPseudoType), false
}

// literal writes the edited draft with values in place of its expressions.
func (d *draft) literal(e edit) (hclgen.Body, error) {
	arguments := map[string]cty.Value{}
	body, err := hclgen.FromState(d.outline(e, nil, arguments), d.schema)
	for key, value := range arguments {
		body = body.With(key, value)
	}
	return body, err
}

// outline gives the nested blocks of the edited draft, which is now at path, and
// enters its arguments by their keys.
func (d *draft) outline(e edit, path diff.Path, arguments map[string]cty.Value) values {
	key := func(name string) diff.Path { return append(slices.Clip(path), diff.Step{Name: name}) }
	for name := range d.block.Syntax.Body.Attributes {
		if isSettable(d.schema.Attributes[name]) && d.isWritten(name) {
			arguments[key(name).String()] = d.writtenValue(name)
		}
	}
	added := map[string][]any{}
	for _, m := range e {
		switch {
		case m.in != d:
		case m.verb == setArgument:
			arguments[key(m.name).String()] = m.value
		case m.verb == removeArgument:
			delete(arguments, key(m.name).String())
		case m.verb == addBlock:
			added[m.name] = append(added[m.name], m.object)
		}
	}
	outline := values{}
	for name := range d.schema.NestedBlocks {
		var blocks []any
		children, editable := d.children[name]
		for _, child := range children {
			if at := key(name); !slices.ContainsFunc(e, func(m *move) bool { return m.child == child }) {
				if d.repeats(name) {
					at = append(at, diff.Step{Kind: diff.Index, Index: len(blocks)})
				}
				blocks = append(blocks, child.outline(e, at, arguments))
			}
		}
		switch blocks = append(blocks, added[name]...); {
		case !editable:
			outline[name] = d.planned[name]
		case d.repeats(name):
			outline[name] = blocks
		case len(blocks) > 0:
			outline[name] = blocks[0]
		}
	}
	return outline
}

// writtenValue is the value of one of the block's arguments. What is not known yet
// is taken to turn out as it was imported.
func (d *draft) writtenValue(name string) cty.Value {
	if constant, diags := limited.Value(d.block.Syntax.Body.Attributes[name].Expr, nil); !diags.HasErrors() {
		return constant
	}
	planned, known := d.planned[name]
	if !known {
		// A provider may leave a whole block out of its plan, as one that switches a feature off.
		if evaluated := d.block.Value(name); d.planned == nil && evaluated.IsWhollyKnown() {
			return evaluated
		}
		planned = d.imported[name]
	}
	value, _ := d.convert(name, planned)
	return value
}
