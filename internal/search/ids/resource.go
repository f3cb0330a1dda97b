package ids

import (
	"context"
	"errors"
	"fmt"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

// resource is an instance that the plan would create.
type resource struct {
	address, typeName string
	cloud             *cloud
	schema            *tfjson.SchemaBlock
	secrets           *secret.Set
	// config is what the user wrote, with unknown values where it waits for another resource.
	config cty.Value
	// known is config with the provider's defaults. What the provider would compute is null.
	known cty.Value
	// arguments are the top-level names that a configuration can set.
	arguments []string
	// name is the argument that holds the object's own name, or "".
	name string
	// generatedName is the argument whose value the provider would make up, or "".
	generatedName string
	// overridesRegion says that the region argument takes the place of the provider block's.
	overridesRegion bool
	// ignored are the arguments in the block's ignore_changes.
	ignored []string
	// sensitive are the arguments whose values must not be shown.
	sensitive []string
}

func newResource(addr string, c *cloud, create protocol.Change, secrets *secret.Set) *resource {
	typeName := create.Planned.TypeName
	r := &resource{
		address: addr, typeName: typeName, cloud: c, schema: c.schemas.Resources[typeName], secrets: secrets,
		config: create.Config, name: nameArgument(typeName, create.Config),
	}
	r.generatedName = generatedName(typeName, r.schema, r.config)
	known := create.Planned.Value.AsValueMap()
	for _, name := range attributeNames(r.config) {
		if written := r.config.GetAttr(name); !known[name].IsKnown() {
			known[name] = written
		}
		// Timeouts belong to no object, and a write-only value is never read back.
		if a := r.schema.Attributes[name]; name != "timeouts" && (a == nil || (a.Required || a.Optional) && !a.WriteOnly) {
			r.arguments = append(r.arguments, name)
		}
	}
	r.known = cty.ObjectVal(known)
	return r
}

// candidate is an existing object, and how well it fits one resource.
type candidate struct {
	object protocol.Object
	// target is set once it is known to import the object.
	target Target
	// lookedUp is set when the resource's own arguments made the target.
	lookedUp bool
	// unique is set when no other object can have the resource's name.
	unique bool
	fit    fit
	comparison
	// refusal is the provider's error, if it would not plan the change.
	refusal error
}

// findings is what a search for one resource turned up.
type findings struct {
	// candidates leaves out the objects that are ruled out.
	candidates []*candidate
	// absence says what was searched, for when there is no candidate.
	absence string
}

// judge asks the provider what it would change to make an object match the resource.
func (r *resource) judge(ctx context.Context, c *candidate) error {
	planned, replacing, err := r.cloud.plan(ctx, c.object, r.config)
	if _, refused := errors.AsType[*protocol.Diagnostic](err); refused {
		// A provider may refuse a change that it cannot make, such as shrinking a disk.
		c.fit, c.refusal = doubtful, err
		return nil
	} else if err != nil {
		return fmt.Errorf("comparing it with %s: %w", r.label(c), err)
	}
	c.comparison = r.compare(c.object.Value, planned, replacing, equalValues)
	c.fit, c.unique = c.asListed(), c.lookedUp || c.nameInID
	if c.lookedUp {
		c.fit = c.asLookedUp()
	}
	return nil
}

// way is one way to search. It returns errNoWay if it does not apply.
type way func(context.Context) (*findings, error)

func (r *resource) lookups() []way { return []way{r.lookUpByID, r.lookUpByIdentity} }
func (r *resource) listings() []way {
	return []way{r.listNarrowly, r.listByProvider, r.listByTable, r.guess}
}

// search returns the answer of the first way that gives one, or else the first failure.
func (r *resource) search(ctx context.Context, ways []way) (*findings, error) {
	failure := errNoWay
	for _, try := range ways {
		found, err := try(ctx)
		if err == nil {
			for _, c := range found.candidates {
				if c.lookedUp {
					r.preferID(ctx, c)
				}
			}
			return found, nil
		}
		if errors.Is(failure, errNoWay) {
			failure = err
		}
	}
	return nil, failure
}

// parentArguments lists the arguments that point at an object without which the
// resource's own cannot exist: those in its ID or its identity, and required references.
func (r *resource) parentArguments() (names []string) {
	var inID []string
	if row := providers.LookupFor(r.typeName); row.ID != nil {
		inID = argumentsIn(row.ID.Expr)
	}
	for _, name := range r.arguments {
		value, schema := attribute(r.config, name), r.schema.Attributes[name]
		if name == r.name || value.Type() != cty.String || value.IsNull() {
			continue
		}
		if slices.Contains(inID, name) || r.inIdentity(name) || schema.Required && isReference(name, value) {
			names = append(names, name)
		}
	}
	return names
}

// unknownArguments lists the arguments that wait for another resource.
func (r *resource) unknownArguments() []string {
	return slices.DeleteFunc(slices.Clone(r.arguments), func(name string) bool { return attribute(r.config, name).IsWhollyKnown() })
}
