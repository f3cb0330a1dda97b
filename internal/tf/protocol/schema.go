package protocol

import (
	"fmt"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tfroundtrip/tfroundtrip/internal/base/wire"
)

// Schemas are a provider's schemas, by type name, without their descriptions.
type Schemas struct {
	Provider *tfjson.SchemaBlock
	// Lists holds the arguments for listing a resource type.
	Resources, DataSources, Lists map[string]*tfjson.SchemaBlock
	Identities                    map[string]*tfjson.IdentitySchema
}

// The fields of an entry of a protobuf map.
const mapKey, mapValue = 1, 2

// DecodeSchemas reads the replies to GetProviderSchema and GetResourceIdentitySchemas.
func DecodeSchemas(version int, schemas, identities Message) (*Schemas, error) {
	const provider, resources, dataSources, lists, identitySchemas, block = 1, 2, 3, 9, 1, 2
	d := &schemaDecoder{version: version}
	blocks := func(number protowire.Number) map[string]*tfjson.SchemaBlock {
		byName := map[string]*tfjson.SchemaBlock{}
		for entry := range wire.Repeated(schemas, number) {
			byName[string(wire.Bytes(entry, mapKey))] = d.block(wire.Bytes(entry, mapValue, block))
		}
		return byName
	}
	s := &Schemas{
		Provider:  d.block(wire.Bytes(schemas, provider, block)),
		Resources: blocks(resources), DataSources: blocks(dataSources), Lists: blocks(lists),
		Identities: map[string]*tfjson.IdentitySchema{},
	}
	for entry := range wire.Repeated(identities, identitySchemas) {
		s.Identities[string(wire.Bytes(entry, mapKey))] = d.identity(wire.Bytes(entry, mapValue))
	}
	return s, d.err
}

// schemaDecoder keeps the first error, so that its methods need return none.
type schemaDecoder struct {
	version int
	err     error
}

var nestingModes = map[uint64]tfjson.SchemaNestingMode{
	1: tfjson.SchemaNestingModeSingle, 2: tfjson.SchemaNestingModeList, 3: tfjson.SchemaNestingModeSet,
	4: tfjson.SchemaNestingModeMap, 5: tfjson.SchemaNestingModeGroup,
}

func (d *schemaDecoder) block(m Message) *tfjson.SchemaBlock {
	const attributes, blockTypes, deprecated = 2, 3, 6
	const name, block, nesting, minItems, maxItems = 1, 2, 3, 4, 5
	b := &tfjson.SchemaBlock{
		Attributes: d.attributes(m, attributes), NestedBlocks: map[string]*tfjson.SchemaBlockType{}, Deprecated: wire.Bool(m, deprecated),
	}
	for nested := range wire.Repeated(m, blockTypes) {
		b.NestedBlocks[string(wire.Bytes(nested, name))] = &tfjson.SchemaBlockType{
			Block: d.block(wire.Bytes(nested, block)), NestingMode: nestingModes[wire.Number(nested, nesting)],
			MinItems: wire.Number(nested, minItems), MaxItems: wire.Number(nested, maxItems),
		}
	}
	return b
}

func (d *schemaDecoder) attributes(m Message, number protowire.Number) map[string]*tfjson.SchemaAttribute {
	const name = 1
	byName := map[string]*tfjson.SchemaAttribute{}
	for attribute := range wire.Repeated(m, number) {
		byName[string(wire.Bytes(attribute, name))] = d.attribute(attribute)
	}
	return byName
}

func (d *schemaDecoder) attribute(m Message) *tfjson.SchemaAttribute {
	const valueType, required, optional, computed, sensitive, deprecated = 2, 4, 5, 6, 7, 9
	// Field 10 is the one difference between the protocols' schemas.
	const writeOnlyIn5, nestedTypeIn6, writeOnlyIn6 = 10, 10, 11
	const nestedAttributes, nesting = 1, 3
	a := &tfjson.SchemaAttribute{
		Required: wire.Bool(m, required), Optional: wire.Bool(m, optional), Computed: wire.Bool(m, computed),
		Sensitive: wire.Bool(m, sensitive), Deprecated: wire.Bool(m, deprecated), WriteOnly: wire.Bool(m, writeOnlyIn6),
	}
	if d.version == 5 {
		a.WriteOnly = wire.Bool(m, writeOnlyIn5)
	} else if nested := wire.Bytes(m, nestedTypeIn6); nested != nil {
		a.AttributeNestedType = &tfjson.SchemaNestedAttributeType{
			Attributes: d.attributes(nested, nestedAttributes), NestingMode: nestingModes[wire.Number(nested, nesting)],
		}
		return a
	}
	a.AttributeType = d.valueType(wire.Bytes(m, valueType))
	return a
}

func (d *schemaDecoder) identity(m Message) *tfjson.IdentitySchema {
	const version, attributes = 1, 2
	const name, valueType, required, optional = 1, 2, 3, 4
	s := &tfjson.IdentitySchema{Version: wire.Number(m, version), Attributes: map[string]*tfjson.IdentityAttribute{}}
	for a := range wire.Repeated(m, attributes) {
		s.Attributes[string(wire.Bytes(a, name))] = &tfjson.IdentityAttribute{
			IdentityType: d.valueType(wire.Bytes(a, valueType)), RequiredForImport: wire.Bool(a, required), OptionalForImport: wire.Bool(a, optional),
		}
	}
	return s
}

func (d *schemaDecoder) valueType(text []byte) (t cty.Type) {
	if err := t.UnmarshalJSON(text); err != nil && d.err == nil {
		d.err = fmt.Errorf("the provider's schema has the type %q: %w", text, err)
	}
	return t
}

// identityBlock gives an identity the shape of every other schema. It is nil for a
// type that has none.
func (s *Schemas) identityBlock(typeName string) *tfjson.SchemaBlock {
	if s.Identities[typeName] == nil {
		return nil
	}
	block := &tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{}}
	for name, a := range s.Identities[typeName].Attributes {
		block.Attributes[name] = &tfjson.SchemaAttribute{AttributeType: a.IdentityType}
	}
	return block
}
