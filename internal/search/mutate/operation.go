package mutate

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

// Methods are those whose calls Operations needs.
var Methods = []string{protocol.ImportResourceState, protocol.ReadResource, protocol.ReadDataSource, protocol.PlanResourceChange}

// Operation is what an engine asks of a provider about one object: to import or refresh
// it and then plan it, or to read it as a data source.
type Operation struct {
	// Provider is a source such as "hashicorp/aws".
	Provider string
	// Name is such as "ReadResource of aws_vpc".
	Name string
	// ResourceType is empty for a data source.
	ResourceType string
	IsImport     bool
	// Run makes the calls. It returns a *protocol.CrashError if the provider dies.
	Run func(context.Context) error
}

// errGone ends an operation whose object the provider took for deleted.
var errGone = errors.New("the object does not exist")

// Operations turns the calls that an engine made into operations that need no engine.
func Operations(instance protocol.Instance, client *protocol.Client) (operations []Operation) {
	c := caller{client: client}
	var imported, refreshed []protocol.Object
	var sent []protocol.Request
	for _, e := range instance.Calls {
		switch e.Method {
		case protocol.PlanResourceChange:
			if change, err := client.Schemas.Change(e); err == nil {
				c.plans = append(c.plans, change)
			}
		case protocol.ImportResourceState:
			objects, _ := client.Schemas.Imported(e) // A refused import has none.
			imported = append(imported, objects...)
		}
	}
	for _, e := range instance.Calls {
		if e.Method == protocol.PlanResourceChange || slices.ContainsFunc(sent, func(r protocol.Request) bool { return r.Method == e.Method && bytes.Equal(r.Body, e.Body) }) {
			continue
		}
		if e.Method == protocol.ReadResource {
			// An import's operation has its own read, and each plan refreshes the same objects.
			before, after, err := client.Schemas.Refreshed(e)
			if slices.ContainsFunc(imported, equalTo(before)) || err == nil && slices.ContainsFunc(refreshed, equalTo(after)) {
				continue
			}
			refreshed = append(refreshed, after)
		}
		sent = append(sent, e.Request)
		op := Operation{Provider: instance.Provider, Name: e.String(), IsImport: e.Method == protocol.ImportResourceState, Run: c.operation(e.Request)}
		if e.Method != protocol.ReadDataSource {
			op.ResourceType = e.TypeName()
		}
		operations = append(operations, op)
	}
	return operations
}

func equalTo(o protocol.Object) func(protocol.Object) bool {
	return func(other protocol.Object) bool {
		return o.TypeName == other.TypeName && o.Value.RawEquals(other.Value)
	}
}

type caller struct {
	client *protocol.Client
	// plans are those that the engine asked for.
	plans []protocol.Change
}

func (c caller) operation(request protocol.Request) func(context.Context) error {
	// The first run is unchanged, so its objects are those that the engine planned. Their
	// configurations serve the later runs too.
	var configs []cty.Value
	return func(ctx context.Context) error {
		objects, err := c.fetch(ctx, request)
		for i, o := range objects {
			if o.Value.IsNull() {
				return errGone
			}
			if i == len(configs) {
				configs = append(configs, c.configOf(o))
			}
			if configs[i] != cty.NilVal {
				if _, err := c.client.Plan(ctx, o, configs[i]); err != nil {
					return err
				}
			}
		}
		return err
	}
}

// fetch sends a request again, and returns the objects that the engine would then plan.
func (c caller) fetch(ctx context.Context, request protocol.Request) (objects []protocol.Object, err error) {
	e := protocol.Exchange{Request: request}
	if e.Reply, err = c.client.Call(ctx, request); err != nil {
		return nil, err
	}
	switch request.Method {
	case protocol.ImportResourceState:
		objects, err = c.client.Schemas.Imported(e)
		for i := 0; i < len(objects) && err == nil; i++ {
			objects[i], err = c.client.Read(ctx, objects[i])
		}
	case protocol.ReadResource:
		objects = make([]protocol.Object, 1)
		_, objects[0], err = c.client.Schemas.Refreshed(e)
	default:
		err = e.Error(e.Reply)
	}
	if err != nil {
		return nil, err
	}
	return objects, nil
}

// configOf finds the configuration with which the engine planned an object, or returns cty.NilVal.
func (c caller) configOf(o protocol.Object) cty.Value {
	config := cty.NilVal
	for _, change := range c.plans {
		if equalTo(o)(change.Prior) {
			return change.Config
		}
		// A recording may hold several answers about one object, such as with other time stamps.
		if prior := change.Prior; prior.TypeName == o.TypeName && !prior.Value.IsNull() && o.Value.Type().HasAttribute("id") &&
			prior.Value.GetAttr("id").RawEquals(o.Value.GetAttr("id")) {
			config = change.Config
		}
	}
	return config
}
