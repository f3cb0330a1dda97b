package advice

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/origin"
)

// values are the attributes of an object, as a plan's JSON has them.
type values = map[string]any

// draft is one of the user's blocks, beside what was planned and imported for it.
type draft struct {
	block  *origin.Block
	schema *tfjson.SchemaBlock
	path   diff.Path
	// planned lacks what is unknown. imported is nil for a block with no counterpart.
	planned, imported values
	// children holds the nested blocks by name, and missing the imported objects
	// that none of them stands for. Blocks with labels, and those whose for_each is
	// not known, are in neither.
	children map[string][]*draft
	missing  map[string][]values
}

func newDraft(block *origin.Block, schema *tfjson.SchemaBlock, change *tfjson.Change) *draft {
	d := &draft{block: block, schema: asWritten(schema, []*hclsyntax.Body{block.Syntax.Body})}
	d.planned, _ = change.After.(values)
	d.imported, _ = change.Before.(values)
	d.addChildren()
	return d
}

func (d *draft) addChildren() {
	d.children, d.missing = map[string][]*draft{}, map[string][]values{}
	for name, nested := range d.schema.NestedBlocks {
		blocks, known := d.block.Nested(name)
		if !known || nested.NestingMode == tfjson.SchemaNestingModeMap {
			continue
		}
		var children []*draft
		for i, block := range blocks {
			children = append(children, &draft{block: block, schema: nested.Block, path: d.blockPath(name, i)})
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

// isWritten reports whether the block gives an argument a value. A module passes null
// for each input that its caller leaves out.
func (d *draft) isWritten(name string) bool { return !d.block.Value(name).IsNull() }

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
