package protocol

import (
	"cmp"
	"context"
	"iter"
	"math"

	"github.com/vmihailenco/msgpack/v5/msgpcode"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/wire"
)

// Client calls one configured provider with decoded values. It is safe for
// concurrent use. An error that the provider reports is a *Diagnostic.
type Client struct {
	Conn
	// Schemas has only the types that the configuration and the state use.
	Schemas *Schemas
}

// send makes a call, unless its body could not be encoded. After an error the
// codec holds it.
func (c *Client) send(ctx context.Context, codec *codec, method string, body Message) (reply Message) {
	if codec.err != nil {
		return nil
	}
	r := Request{Method: method, Body: body}
	reply, err := c.Call(ctx, r)
	codec.err = cmp.Or(err, r.Error(reply))
	return reply
}

// Import asks for the objects with an import ID. They are incomplete until they are Read.
func (c *Client) Import(ctx context.Context, typeName, id string) ([]Object, error) {
	const idField = 2
	codec := c.Schemas.codec(typeName)
	return c.importObjects(ctx, codec, wire.AppendBytes(codec.request(), idField, []byte(id)))
}

// ImportByIdentity is Import with some attributes of the type's identity.
func (c *Client) ImportByIdentity(ctx context.Context, typeName string, identity map[string]cty.Value) ([]Object, error) {
	const identityField = 4
	codec := c.Schemas.codec(typeName)
	return c.importObjects(ctx, codec, codec.appendIdentity(codec.request(), identityField, codec.fill(codec.identity, "identity", identity)))
}

func (c *Client) importObjects(ctx context.Context, codec *codec, body Message) ([]Object, error) {
	reply := c.send(ctx, codec, ImportResourceState, body)
	if codec.err != nil {
		return nil, codec.err
	}
	return c.Schemas.Imported(Exchange{Request: Request{Method: ImportResourceState}, Reply: reply})
}

// Read refreshes an object. The Value that it returns is null if the object is gone.
func (c *Client) Read(ctx context.Context, o Object) (Object, error) {
	codec := c.Schemas.codec(o.TypeName)
	body := codec.appendObject(codec.request(), objectFields{value: 2, private: 3, identity: 6}, o)
	read := codec.object(c.send(ctx, codec, ReadResource, body), objectFields{value: 1, private: 3, identity: 5})
	return read, codec.err
}

// ReadDataSource reads a data source with some of its arguments.
func (c *Client) ReadDataSource(ctx context.Context, typeName string, arguments map[string]cty.Value) (cty.Value, error) {
	const config, state = 2, 1
	codec := &codec{typeName: typeName, block: c.Schemas.DataSources[typeName]}
	body := codec.appendValue(codec.request(), config, codec.fill(codec.block, "data source", arguments))
	value := codec.decode(codec.block, wire.Bytes(c.send(ctx, codec, ReadDataSource, body), state))
	return value, codec.err
}

// Plan asks what the provider would do to make an object match a configuration.
func (c *Client) Plan(ctx context.Context, prior Object, config cty.Value) (Change, error) {
	const proposedState = 3
	codec := c.Schemas.codec(prior.TypeName)
	body := codec.appendValue(codec.appendObject(codec.request(), planPrior, prior), planConfig, config)
	if codec.err != nil {
		return Change{}, codec.err
	}
	body = codec.appendValue(body, proposedState, propose(codec.block, prior.Value, config))
	return codec.change(prior, config, c.send(ctx, codec, PlanResourceChange, body))
}

// ValidateAndPlan is Plan for arguments as a resource block has them, once the provider has validated them.
func (c *Client) ValidateAndPlan(ctx context.Context, prior Object, arguments cty.Value) (Change, error) {
	const configField = 2
	codec := c.Schemas.codec(prior.TypeName)
	if codec.err != nil {
		return Change{}, codec.err
	}
	config, err := fillNested(codec.block, arguments)
	if err != nil {
		return Change{}, err
	}
	if c.send(ctx, codec, ValidateResourceConfig, codec.appendValue(codec.request(), configField, config)); codec.err != nil {
		return Change{}, codec.err
	}
	return c.Plan(ctx, prior, config)
}

// The fields of an ApplyResourceChange request that hold the two states.
const applyPrior, applyPlanned = 2, 3

// IsUpdate reports whether the request applies a change that neither creates nor destroys.
func (r Request) IsUpdate() bool {
	exists := func(state []byte) bool { return len(state) > 0 && state[0] != msgpcode.Nil }
	return r.Method == ApplyResourceChange && exists(wire.Bytes(r.Body, applyPrior, asMsgpack)) && exists(wire.Bytes(r.Body, applyPlanned, asMsgpack))
}

// Apply has the provider carry out a change. The host refuses it, except for a
// provider that was started for a rehearsal.
func (c *Client) Apply(ctx context.Context, change Change) (Object, error) {
	const config = 4
	codec := c.Schemas.codec(change.Prior.TypeName)
	body := codec.appendObject(codec.request(), objectFields{value: applyPlanned, private: 5, identity: 7}, change.Planned)
	body = codec.appendValue(codec.appendValue(body, applyPrior, change.Prior.Value), config, change.Config)
	applied := codec.object(c.send(ctx, codec, ApplyResourceChange, body), objectFields{value: 1, private: 2, identity: 5})
	return applied, codec.err
}

// Listed is an object that List found. Its Value is null unless that was asked for.
type Listed struct {
	Object
	DisplayName string
}

// List yields every object of a type that the arguments select. An error about one
// object does not end the list.
func (c *Client) List(ctx context.Context, typeName string, arguments map[string]cty.Value, withObjects bool) iter.Seq2[Listed, error] {
	const config, includeObjects, limit, displayName = 2, 3, 4, 2
	return func(yield func(Listed, error) bool) {
		codec, block := c.Schemas.codec(typeName), c.Schemas.Lists[typeName]
		body := wire.AppendBytes(codec.request(), config, codec.encode(block, codec.fill(block, "list resource", arguments)))
		if codec.err != nil {
			yield(Listed{}, codec.err)
			return
		}
		if withObjects {
			body = wire.AppendNumber(body, includeObjects, 1)
		}
		r := Request{Method: ListResource, Body: wire.AppendNumber(body, limit, math.MaxInt32)}
		for event, err := range c.Stream(ctx, r) {
			codec.err = cmp.Or(err, r.Error(event))
			listed := Listed{Object: codec.object(event, objectFields{value: 3, identity: 1}), DisplayName: string(wire.Bytes(event, displayName))}
			onlyAWarning := codec.err == nil && listed.Identity.IsNull()
			if !onlyAWarning && !yield(listed, codec.err) {
				return
			}
		}
	}
}
