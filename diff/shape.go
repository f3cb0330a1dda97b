package diff

import (
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
)

type kind int

const (
	// kindUntyped is a primitive, a dynamic value or one with no schema.
	kindUntyped kind = iota
	kindObject
	kindMap
	kindList
	kindSet
	// kindDocument is JSON held in a string, where every null and order counts.
	kindDocument
)

// shape is what the schema says of one value. It unfolds a level at a time,
// since some schemas have many thousands of nested blocks.
type shape struct {
	kind      kind
	sensitive bool
	// configured is set for an attribute that the provider cannot compute, and for its parts.
	configured bool
	// Either block describes the object, or the objects in the collection, or
	// ctyType describes the whole value. Neither is set without a schema.
	block   *tfjson.SchemaBlock
	ctyType cty.Type
}

func blockShape(block *tfjson.SchemaBlock) shape {
	return shape{kind: kindObject, block: block}
}

func nestedShape(mode tfjson.SchemaNestingMode, block *tfjson.SchemaBlock) shape {
	s := blockShape(block)
	switch mode {
	case tfjson.SchemaNestingModeList:
		s.kind = kindList
	case tfjson.SchemaNestingModeSet:
		s.kind = kindSet
	case tfjson.SchemaNestingModeMap:
		s.kind = kindMap
	}
	return s
}

func typeShape(t cty.Type) shape {
	s := shape{ctyType: t}
	switch {
	case t.IsObjectType():
		s.kind = kindObject
	case t.IsMapType():
		s.kind = kindMap
	case t.IsListType(), t.IsTupleType():
		s.kind = kindList
	case t.IsSetType():
		s.kind = kindSet
	}
	return s
}

// inner is the shape of a part of an attribute.
func (s shape) inner(t cty.Type) shape {
	part := typeShape(t)
	part.configured = s.configured
	return part
}

// member is the shape of what a JSON object holds under name.
func (s shape) member(name string) shape {
	switch {
	case s.kind == kindMap, s.kind == kindDocument:
		return s.element(0)
	case s.ctyType.IsObjectType() && s.ctyType.HasAttribute(name):
		return s.inner(s.ctyType.AttributeType(name))
	case s.block == nil:
		return shape{}
	}
	if nested := s.block.NestedBlocks[name]; nested != nil {
		return nestedShape(nested.NestingMode, nested.Block)
	}
	attribute := s.block.Attributes[name]
	if attribute == nil {
		return shape{}
	}
	member := typeShape(attribute.AttributeType)
	if nested := attribute.AttributeNestedType; nested != nil {
		member = nestedShape(nested.NestingMode, &tfjson.SchemaBlock{Attributes: nested.Attributes})
	}
	member.sensitive = attribute.Sensitive
	member.configured = !attribute.Computed && attribute.AttributeNestedType == nil
	return member
}

// element is the shape of what a JSON array holds at index.
func (s shape) element(index int) shape {
	switch {
	case s.kind == kindDocument:
		return s
	case s.ctyType.IsCollectionType():
		return s.inner(s.ctyType.ElementType())
	case s.ctyType.IsTupleType() && index < s.ctyType.Length():
		return s.inner(s.ctyType.TupleElementType(index))
	default:
		// With no schema, an object in an array is most likely a nested block.
		return blockShape(s.block)
	}
}
