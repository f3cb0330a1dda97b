package advice

import (
	"maps"
	"reflect"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
)

// values are the attributes of an object, as a plan's JSON has them.
type values = map[string]any

// draft is one of the user's blocks, beside what was planned and imported for it.
type draft struct {
	syntax *hclsyntax.Block
	schema *tfjson.SchemaBlock
	path   diff.Path
	// planned lacks what is unknown. imported is nil for a block with no counterpart.
	planned, imported values
	// children holds the nested blocks by name, and missing the imported objects
	// that none of them stands for. Blocks that are made by "dynamic" are in neither.
	children map[string][]*draft
	missing  map[string][]values
}

func newDraft(syntax *hclsyntax.Block, schema *tfjson.SchemaBlock, change *tfjson.Change) *draft {
	d := &draft{syntax: syntax, schema: schema}
	d.planned, _ = change.After.(values)
	d.imported, _ = change.Before.(values)
	d.addChildren()
	return d
}

func (d *draft) addChildren() {
	d.children, d.missing = map[string][]*draft{}, map[string][]values{}
	for name, nested := range d.schema.NestedBlocks {
		if !d.editable(name) {
			continue
		}
		var children []*draft
		for _, block := range d.syntax.Body.Blocks {
			if block.Type == name {
				children = append(children, &draft{syntax: block, schema: nested.Block, path: d.blockPath(name, len(children))})
			}
		}
		planned, imported := objects(d.planned[name]), objects(d.imported[name])
		ordered := nested.NestingMode != tfjson.SchemaNestingModeSet
		for i, j := range pair(len(children), len(planned), ordered, func(i, j int) int { return children[i].sharedArguments(planned[j]) }) {
			children[i].planned = planned[j]
		}
		taken := pair(len(children), len(imported), ordered, func(i, j int) int { return similarity(children[i].planned, imported[j]) })
		for i, j := range taken {
			children[i].imported = imported[j]
		}
		for j, object := range imported {
			if !slices.Contains(slices.Collect(maps.Values(taken)), j) {
				d.missing[name] = append(d.missing[name], object)
			}
		}
		for _, child := range children {
			child.addChildren()
		}
		d.children[name] = children
	}
}

// editable reports whether the blocks of a name are plain ones, with no labels.
func (d *draft) editable(name string) bool {
	return d.schema.NestedBlocks[name].NestingMode != tfjson.SchemaNestingModeMap &&
		!slices.ContainsFunc(d.syntax.Body.Blocks, func(b *hclsyntax.Block) bool { return b.Type == "dynamic" && slices.Contains(b.Labels, name) })
}

func (d *draft) repeats(name string) bool {
	mode := d.schema.NestedBlocks[name].NestingMode
	return mode == tfjson.SchemaNestingModeList || mode == tfjson.SchemaNestingModeSet
}

func (d *draft) at(name string) diff.Path { return append(slices.Clip(d.path), diff.Step{Name: name}) }

// blockPath is the path of a nested block. It numbers those of a set as they are written.
func (d *draft) blockPath(name string, index int) diff.Path {
	if !d.repeats(name) {
		return d.at(name)
	}
	return append(d.at(name), diff.Step{Kind: diff.Index, Index: index})
}

// walk visits the draft and all inside it, in an order that does not vary.
func (d *draft) walk(visit func(*draft)) {
	visit(d)
	for _, name := range slices.Sorted(maps.Keys(d.children)) {
		for _, child := range d.children[name] {
			child.walk(visit)
		}
	}
}

func objects(value any) []values {
	if object, single := value.(values); single {
		return []values{object}
	}
	list, _ := value.([]any)
	var all []values
	for _, element := range list {
		if object, ok := element.(values); ok {
			all = append(all, object)
		}
	}
	return all
}

// pair matches n blocks with m objects. An ordered list keeps its order unless it
// has shrunk; otherwise the best scores go first.
func pair(n, m int, ordered bool, score func(i, j int) int) map[int]int {
	pairs, taken := map[int]int{}, map[int]bool{}
	if ordered && n <= m {
		for i := range n {
			pairs[i] = i
		}
		return pairs
	}
	type match struct{ i, j, score int }
	var matches []match
	for i := range n {
		for j := range m {
			matches = append(matches, match{i, j, score(i, j)})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return b.score - a.score })
	for _, match := range matches {
		if _, paired := pairs[match.i]; !paired && !taken[match.j] {
			pairs[match.i], taken[match.j] = match.j, true
		}
	}
	return pairs
}

// sharedArguments counts the block's constants that an object has too.
func (d *draft) sharedArguments(object values) (n int) {
	for name, attribute := range d.syntax.Body.Attributes {
		constant, diags := attribute.Expr.Value(nil)
		schema := d.schema.Attributes[name]
		if diags.HasErrors() || schema == nil || schema.AttributeType == cty.NilType {
			continue
		}
		own, ownErr := ctyjson.Marshal(constant, schema.AttributeType)
		value, _ := d.convert(name, object[name])
		if other, err := ctyjson.Marshal(value, schema.AttributeType); ownErr == nil && err == nil && slices.Equal(own, other) {
			n++
		}
	}
	return n
}

// similarity counts the values that two objects share. What both lack only breaks a tie.
func similarity(a, b values) (n int) {
	for name, value := range a {
		switch {
		case blank(value) && blank(b[name]):
			n++
		case reflect.DeepEqual(value, b[name]):
			n += len(a)
		}
	}
	return n
}

func blank(value any) bool {
	return value == nil || emptyOf(value) != cty.NilVal
}

// emptyOf gives "", [] or {} for such a value, and cty.NilVal for any other.
func emptyOf(value any) cty.Value {
	list, isList := value.([]any)
	object, isObject := value.(values)
	switch {
	case isList && len(list) == 0:
		return cty.EmptyTupleVal
	case isObject && len(object) == 0:
		return cty.EmptyObjectVal
	case value == "":
		return cty.StringVal("")
	}
	return cty.NilVal
}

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
	for name := range d.syntax.Body.Attributes {
		if d.schema.Attributes[name] != nil {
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
		for _, child := range d.children[name] {
			if at := key(name); !slices.ContainsFunc(e, func(m *move) bool { return m.child == child }) {
				if d.repeats(name) {
					at = append(at, diff.Step{Kind: diff.Index, Index: len(blocks)})
				}
				blocks = append(blocks, child.outline(e, at, arguments))
			}
		}
		switch blocks = append(blocks, added[name]...); {
		case !d.editable(name):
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
	if constant, diags := d.syntax.Body.Attributes[name].Expr.Value(nil); !diags.HasErrors() {
		return constant
	}
	planned, known := d.planned[name]
	if !known {
		planned = d.imported[name]
	}
	value, _ := d.convert(name, planned)
	return value
}
