package protocol

import (
	"fmt"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
)

// Type is the object type of a block's values.
func Type(block *tfjson.SchemaBlock) cty.Type {
	types := map[string]cty.Type{}
	for name, a := range block.Attributes {
		types[name] = a.AttributeType
		if nested := nestedIn(block, name); nested != nil {
			types[name] = collectionOf(Type(nested.Block), nested.NestingMode)
		}
	}
	for name, nested := range block.NestedBlocks {
		t := collectionOf(Type(nested.Block), nested.NestingMode)
		if (t.IsListType() || t.IsMapType()) && t.HasDynamicTypes() {
			// Such blocks may differ in type, so the engine sends a tuple or an object.
			t = cty.DynamicPseudoType
		}
		types[name] = t
	}
	return cty.Object(types)
}

func collectionOf(element cty.Type, mode tfjson.SchemaNestingMode) cty.Type {
	switch mode {
	case tfjson.SchemaNestingModeList:
		return cty.List(element)
	case tfjson.SchemaNestingModeSet:
		return cty.Set(element)
	case tfjson.SchemaNestingModeMap:
		return cty.Map(element)
	default:
		return element
	}
}

// nestedIn describes a nested block or a nested attribute alike. It is nil for a
// plain attribute.
func nestedIn(block *tfjson.SchemaBlock, name string) *tfjson.SchemaBlockType {
	if a := block.Attributes[name]; a != nil && a.AttributeNestedType != nil {
		return &tfjson.SchemaBlockType{
			NestingMode: a.AttributeNestedType.NestingMode, Block: &tfjson.SchemaBlock{Attributes: a.AttributeNestedType.Attributes},
		}
	}
	return block.NestedBlocks[name]
}

// Fill makes the value of a block from some of its arguments. The others are what
// the engine sends for an argument or a block that is left out.
func Fill(block *tfjson.SchemaBlock, arguments map[string]cty.Value) (cty.Value, error) {
	types, values := Type(block).AttributeTypes(), map[string]cty.Value{}
	for name := range types {
		values[name] = Omitted(block, name)
	}
	for name, argument := range arguments {
		t, known := types[name]
		if !known {
			return cty.NilVal, fmt.Errorf("there is no argument %q", name)
		}
		var err error
		if values[name], err = convert.Convert(argument, t); err != nil {
			return cty.NilVal, fmt.Errorf("%s: %w", name, err)
		}
	}
	return cty.ObjectVal(values), nil
}

// fillNested is Fill for an object whose nested blocks and attributes leave arguments out too.
func fillNested(block *tfjson.SchemaBlock, object cty.Value) (_ cty.Value, err error) {
	if object.IsNull() {
		return cty.NullVal(Type(block)), nil
	}
	arguments := object.AsValueMap()
	for name, argument := range arguments {
		if nested := nestedIn(block, name); nested != nil {
			arguments[name] = mapObjects(nested, argument, func(_, inner cty.Value) cty.Value {
				filled, innerErr := fillNested(nested.Block, inner)
				if innerErr != nil {
					err = innerErr
					return inner
				}
				return filled
			})
		}
	}
	if err != nil {
		return cty.NilVal, err
	}
	return Fill(block, arguments)
}

// Omitted is the value of an argument or a nested block that a configuration leaves out.
func Omitted(block *tfjson.SchemaBlock, name string) cty.Value {
	nested := nestedIn(block, name)
	if nested == nil {
		return cty.NullVal(block.Attributes[name].AttributeType)
	}
	element := Type(nested.Block)
	if block.Attributes[name] != nil {
		return cty.NullVal(collectionOf(element, nested.NestingMode))
	}
	switch nested.NestingMode {
	case tfjson.SchemaNestingModeList:
		return cty.ListValEmpty(element)
	case tfjson.SchemaNestingModeSet:
		return cty.SetValEmpty(element)
	case tfjson.SchemaNestingModeMap:
		return cty.MapValEmpty(element)
	case tfjson.SchemaNestingModeGroup:
		empty, _ := Fill(nested.Block, nil) // Only an argument can be refused.
		return empty
	default:
		return cty.NullVal(element)
	}
}

// Rewrite replaces each argument and nested block of a value, at every depth and
// from the outside in, by what change returns for it.
func Rewrite(block *tfjson.SchemaBlock, value cty.Value, change func(in *tfjson.SchemaBlock, name string, v cty.Value) cty.Value) cty.Value {
	if !ctyvalue.Present(value) {
		return value
	}
	values := value.AsValueMap()
	for name, v := range values {
		values[name] = change(block, name, v)
		if nested := nestedIn(block, name); nested != nil {
			values[name] = mapObjects(nested, values[name], func(_, object cty.Value) cty.Value { return Rewrite(nested.Block, object, change) })
		}
	}
	return cty.ObjectVal(values)
}

// mapObjects replaces each object in the value of a nested block or attribute. key
// is cty.NilVal for a single one.
func mapObjects(nested *tfjson.SchemaBlockType, value cty.Value, change func(key, object cty.Value) cty.Value) cty.Value {
	switch {
	case !ctyvalue.Present(value):
		return value
	case nested.NestingMode == tfjson.SchemaNestingModeSingle || nested.NestingMode == tfjson.SchemaNestingModeGroup:
		return change(cty.NilVal, value)
	case value.LengthInt() == 0:
		return value
	}
	var inOrder []cty.Value
	byKey := map[string]cty.Value{}
	for key, object := range value.Elements() {
		if nested.NestingMode == tfjson.SchemaNestingModeMap {
			byKey[key.AsString()] = change(key, object)
		} else {
			inOrder = append(inOrder, change(key, object))
		}
	}
	switch t := value.Type(); {
	case t.IsSetType():
		return cty.SetVal(inOrder)
	case t.IsListType():
		return cty.ListVal(inOrder)
	case t.IsTupleType():
		return cty.TupleVal(inOrder)
	case t.IsMapType():
		return cty.MapVal(byKey)
	default:
		return cty.ObjectVal(byKey)
	}
}

// withEmptyBlocks mends what the older SDK returns, as the engine does: a list or a
// set of blocks is never null.
func withEmptyBlocks(block *tfjson.SchemaBlock, value cty.Value) cty.Value {
	return Rewrite(block, value, func(in *tfjson.SchemaBlock, name string, v cty.Value) cty.Value {
		if in.NestedBlocks[name] != nil && v.IsNull() {
			return Omitted(in, name)
		}
		return v
	})
}
