package protocol

import (
	"cmp"
	"fmt"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tfroundtrip/tfroundtrip/internal/base/wire"
)

// Object is what the engine stores of one resource instance.
type Object struct {
	TypeName string
	// Value is null for an object that does not exist. Identity is cty.NilVal when
	// the provider gave none.
	Value, Identity cty.Value
	// Private is the provider's own data.
	Private []byte
}

// objectFields says in which fields of a message the parts of an Object are.
type objectFields struct{ value, private, identity protowire.Number }

// The fields of a DynamicValue, and the one of a ResourceIdentityData.
const asMsgpack, asJSON, identityData = 1, 2, 1

// codec encodes and decodes the values of one resource type. It keeps the first
// error, and does nothing after it.
type codec struct {
	typeName        string
	block, identity *tfjson.SchemaBlock
	err             error
}

func (s *Schemas) codec(typeName string) *codec {
	c := &codec{typeName: typeName, block: s.Resources[typeName], identity: s.identityBlock(typeName)}
	if c.block == nil {
		c.err = fmt.Errorf("the provider has no resource type %q", typeName)
	}
	return c
}

// request begins a request, whose first field is always the type's name.
func (c *codec) request() Message { return wire.AppendBytes(nil, 1, []byte(c.typeName)) }

func (c *codec) encode(block *tfjson.SchemaBlock, value cty.Value) Message {
	if c.err != nil {
		return nil
	}
	packed, err := msgpack.Marshal(value, Type(block))
	if err != nil {
		c.err = fmt.Errorf("a value does not fit the schema of %s: %w", c.typeName, err)
	}
	return wire.AppendBytes(nil, asMsgpack, packed)
}

func (c *codec) decode(block *tfjson.SchemaBlock, m Message) cty.Value {
	if c.err != nil {
		return cty.NilVal
	}
	t := Type(block)
	value, err := cty.NullVal(t), error(nil)
	if packed := wire.Bytes(m, asMsgpack); len(packed) > 0 {
		value, err = msgpack.Unmarshal(packed, t)
	} else if text := wire.Bytes(m, asJSON); len(text) > 0 {
		value, err = ctyjson.Unmarshal(text, t)
	}
	if err != nil {
		c.err = fmt.Errorf("a value does not fit the schema of %s: %w", c.typeName, err)
		return cty.NilVal
	}
	return withEmptyBlocks(block, value)
}

func (c *codec) appendValue(m Message, number protowire.Number, value cty.Value) Message {
	return wire.AppendBytes(m, number, c.encode(c.block, value))
}

func (c *codec) appendIdentity(m Message, number protowire.Number, identity cty.Value) Message {
	if c.identity == nil || identity.IsNull() {
		return m
	}
	return wire.AppendBytes(m, number, wire.AppendBytes(nil, identityData, c.encode(c.identity, identity)))
}

func (c *codec) appendObject(m Message, at objectFields, o Object) Message {
	m = c.appendValue(m, at.value, o.Value)
	m = wire.AppendBytes(m, at.private, o.Private)
	return c.appendIdentity(m, at.identity, o.Identity)
}

func (c *codec) object(m Message, at objectFields) Object {
	o := Object{TypeName: c.typeName, Value: c.decode(c.block, wire.Bytes(m, at.value)), Private: wire.Bytes(m, at.private)}
	if data := wire.Bytes(m, at.identity, identityData); data != nil && c.identity != nil {
		o.Identity = c.decode(c.identity, data)
	}
	return o
}

// Stored decodes an object from the JSON of a state that this release of the provider wrote.
func (s *Schemas) Stored(typeName string, attributes, identity, private []byte) (Object, error) {
	c := s.codec(typeName)
	o := Object{TypeName: typeName, Value: c.decode(c.block, wire.AppendBytes(nil, asJSON, attributes)), Private: private}
	if len(identity) > 0 && c.identity != nil {
		o.Identity = c.decode(c.identity, wire.AppendBytes(nil, asJSON, identity))
	}
	return o, c.err
}

// fill is Fill for a block that the type may lack. what names the block in an error.
func (c *codec) fill(block *tfjson.SchemaBlock, what string, arguments map[string]cty.Value) cty.Value {
	if block == nil {
		c.err = cmp.Or(c.err, fmt.Errorf("%s has no %s", c.typeName, what))
		return cty.NilVal
	}
	value, err := Fill(block, arguments)
	if err != nil {
		c.err = cmp.Or(c.err, fmt.Errorf("the %s of %s: %w", what, c.typeName, err))
	}
	return value
}

// The field of a ConfigureProvider request that holds the provider block.
const providerConfig = 2

// ProviderConfig decodes the provider block in a ConfigureProvider request.
func (s *Schemas) ProviderConfig(configure Request) (cty.Value, error) {
	c := &codec{typeName: "the provider"}
	value := c.decode(s.Provider, wire.Bytes(configure.Body, providerConfig))
	return value, c.err
}

// WithProviderConfig returns a ConfigureProvider request with another provider block.
func (s *Schemas) WithProviderConfig(configure Request, config cty.Value) (Request, error) {
	c := &codec{typeName: "the provider"}
	configure.Body = wire.AppendBytes(wire.Without(configure.Body, providerConfig), providerConfig, c.encode(s.Provider, config))
	return configure, c.err
}
