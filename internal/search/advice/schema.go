package advice

import (
	"maps"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"
)

// asWritten gives a schema in which the attributes that some bodies write as blocks are
// nested blocks. The language allows that for a list or set of objects, such as ingress.
func asWritten(schema *tfjson.SchemaBlock, bodies []*hclsyntax.Body) *tfjson.SchemaBlock {
	nested := map[string][]*hclsyntax.Body{}
	for _, body := range bodies {
		for _, block := range body.Blocks {
			if block.Type == "dynamic" && len(block.Labels) == 1 && len(block.Body.Blocks) == 1 {
				nested[block.Labels[0]] = append(nested[block.Labels[0]], block.Body.Blocks[0].Body)
			} else {
				nested[block.Type] = append(nested[block.Type], block.Body)
			}
		}
	}
	if len(nested) == 0 {
		return schema
	}
	written := &tfjson.SchemaBlock{Attributes: maps.Clone(schema.Attributes), NestedBlocks: map[string]*tfjson.SchemaBlockType{}}
	maps.Copy(written.NestedBlocks, schema.NestedBlocks)
	for name, inner := range nested {
		blockType := schema.NestedBlocks[name]
		if blockType == nil {
			blockType = blockTypeOf(schema.Attributes[name])
		}
		if blockType != nil {
			changed := *blockType
			changed.Block = asWritten(blockType.Block, inner)
			written.NestedBlocks[name] = &changed
			delete(written.Attributes, name)
		}
	}
	return written
}

func isSettable(attribute *tfjson.SchemaAttribute) bool {
	return attribute != nil && (attribute.Required || attribute.Optional)
}

// blockTypeOf returns nil for an attribute that cannot be written as blocks.
func blockTypeOf(attribute *tfjson.SchemaAttribute) *tfjson.SchemaBlockType {
	if attribute == nil || attribute.AttributeNestedType != nil {
		return nil
	}
	t, mode := attribute.AttributeType, tfjson.SchemaNestingModeList
	if !t.IsListType() && !t.IsSetType() || !t.ElementType().IsObjectType() {
		return nil
	}
	if t.IsSetType() {
		mode = tfjson.SchemaNestingModeSet
	}
	block := &tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{}}
	for name, member := range t.ElementType().AttributeTypes() {
		block.Attributes[name] = &tfjson.SchemaAttribute{AttributeType: member, Optional: true, Sensitive: attribute.Sensitive}
	}
	return &tfjson.SchemaBlockType{NestingMode: mode, Block: block}
}
