package advice

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/origin"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
)

type verb int

const (
	setArgument verb = iota
	removeArgument
	addBlock
	removeBlock
)

// move sets, adds or removes one argument or nested block of a draft.
type move struct {
	verb verb
	in   *draft
	name string
	// path leads to the argument or block. An edit has at most one move at or below it.
	path string
	// number orders the moves of a search; the more natural one comes first.
	number int
	// direct is set when the plan changes the path. Other moves can only make those
	// acceptable to the provider, as by dropping one side of a conflict.
	direct bool
	// secret is set when the move writes a sensitive value. It is never offered.
	secret bool
	// sensitive is set when the value that the move replaces or removes is.
	sensitive bool

	value  cty.Value   // for setArgument
	object values      // for addBlock
	body   hclgen.Body // for addBlock: the same, as configuration
	child  *draft      // for removeBlock
}

func (m *move) removes() bool { return m.verb == removeArgument || m.verb == removeBlock }

// isIncidental reports whether the move is about the timeouts, which many providers plan
// only beside another change. Only a plan can show that it is needed.
func (m *move) isIncidental() bool { return m.path == "timeouts" }

func (m *move) clashes(other *move) bool { return overlap(m.path, other.path) }

// source is the argument that the move is about or, if there is none, its block.
func (m *move) source() hcl.Range {
	if m.child != nil {
		return m.child.block.Syntax.Range()
	}
	if argument := m.in.block.Syntax.Body.Attributes[m.name]; argument != nil {
		return argument.SrcRange
	}
	return m.in.block.Syntax.Range()
}

// options lists the places where the move can be made. blockText is for addBlock.
func (m *move) options(blockText string) []origin.Option {
	switch m.verb {
	case setArgument:
		return m.in.block.Set(m.name, m.value)
	case removeArgument:
		return m.in.block.Unset(m.name)
	case addBlock:
		return m.in.block.Add(m.name, fromJSON(withoutBlanks(m.object)), blockText)
	}
	return m.child.block.Remove()
}

// movesOf lists all that could be done to a draft.
func movesOf(root *draft, delta plan.Delta, secrets *secret.Set) []*move {
	var moves []*move
	root.walk(func(d *draft) {
		if d.imported == nil {
			return
		}
		for _, name := range slices.Sorted(maps.Keys(d.schema.Attributes)) {
			moves = append(moves, d.argumentMoves(name, delta)...)
		}
		for _, name := range slices.Sorted(maps.Keys(d.children)) {
			moves = append(moves, d.blockMoves(name)...)
		}
	})
	for i, m := range moves {
		m.number = i
		m.sensitive = changesPath(where(delta.Changes, func(c diff.Change) bool { return c.Sensitive }), m.path)
		switch m.verb {
		case setArgument:
			m.secret = m.secret || m.sensitive || secrets.InArgument(m.name, m.value)
		case addBlock:
			m.secret = secrets.In(render(m.body, hclgen.Style{})) ||
				slices.ContainsFunc(m.body.Items(), func(item hclgen.Item) bool { return item.Sensitive })
		}
	}
	return moves
}

func (d *draft) argumentMoves(name string, delta plan.Delta) []*move {
	schema, path := d.schema.Attributes[name], d.at(name).String()
	written := d.isWritten(name)
	if !schema.Required && !schema.Optional || path == "id" || schema.WriteOnly {
		return nil
	}
	if d.holderOf(name) != "" {
		return nil // The configuration is right about the live object.
	}
	imported := d.imported[name]
	planned, known := d.planned[name]
	direct := known && !reflect.DeepEqual(planned, imported)
	if blank(planned) && blank(imported) {
		// A replacement shows many such differences that an update would not.
		direct = slices.ContainsFunc(delta.Changes, func(c diff.Change) bool {
			return c.Path.String() == path && !c.Unknown && (delta.Action == plan.Update || c.ForcesReplacement)
		})
	}
	var moves []*move
	if value, sensitive := d.convert(name, imported); !value.IsNull() && (direct || !written && !blank(imported)) {
		moves = append(moves, &move{verb: setArgument, in: d, name: name, path: path, direct: direct, value: value, secret: sensitive})
	}
	if written && !schema.Required {
		moves = append(moves, &move{verb: removeArgument, in: d, name: name, path: path, direct: direct})
	}
	if blank(imported) {
		slices.Reverse(moves)
	}
	return moves
}

func (d *draft) blockMoves(name string) []*move {
	var moves []*move
	children, nested := d.children[name], d.schema.NestedBlocks[name]
	planned, known := d.planned[name]
	for _, child := range children {
		if child.imported == nil || uint64(len(children)) > nested.MinItems {
			direct := child.imported == nil && (child.planned != nil || !known)
			moves = append(moves, &move{verb: removeBlock, in: d, name: name, path: child.path.String(), direct: direct, child: child})
		}
	}
	direct := known && len(objects(planned)) < len(objects(d.imported[name]))
	for i, object := range d.missing[name] {
		// State holds 0 and false for what was never set, and a provider may refuse those.
		choices := []values{withoutZeros(object, nested.Block), object}
		for _, choice := range slices.CompactFunc(choices, func(a, b values) bool { return reflect.DeepEqual(a, b) }) {
			single := &tfjson.SchemaBlockType{NestingMode: tfjson.SchemaNestingModeList, Block: nested.Block}
			body, err := hclgen.FromState(values{name: []any{choice}}, &tfjson.SchemaBlock{NestedBlocks: map[string]*tfjson.SchemaBlockType{name: single}})
			if path := d.blockPath(name, len(children)+i).String(); err == nil {
				moves = append(moves, &move{verb: addBlock, in: d, name: name, path: path, direct: direct, object: choice, body: body})
			}
		}
	}
	return moves
}

func withoutZeros(object values, schema *tfjson.SchemaBlock) values {
	lean := maps.Clone(object)
	for name, attribute := range schema.Attributes {
		if !attribute.Required && (lean[name] == false || lean[name] == json.Number("0")) {
			delete(lean, name)
		}
	}
	for name, nested := range schema.NestedBlocks {
		if list, ok := lean[name].([]any); ok && len(list) > 0 {
			var blocks []any
			for _, inner := range objects(list) {
				blocks = append(blocks, withoutZeros(inner, nested.Block))
			}
			lean[name] = blocks
		}
	}
	return lean
}

// withoutBlanks leaves out, at any depth, the members that are null or empty.
func withoutBlanks(value any) any {
	switch value := value.(type) {
	case values:
		lean := values{}
		for name, member := range value {
			if !blank(member) {
				lean[name] = withoutBlanks(member)
			}
		}
		return lean
	case []any:
		lean := make([]any, len(value))
		for i, element := range value {
			lean[i] = withoutBlanks(element)
		}
		return lean
	}
	return value
}

func render(body hclgen.Body, style hclgen.Style) string {
	file := hclwrite.NewEmptyFile()
	body.Write(file.Body(), style)
	return string(hclwrite.Format(file.Bytes()))
}
