package ids

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

// resource is an instance that the plan would create.
type resource struct {
	address, typeName string
	reader            *cloud.Reader
	schema            *tfjson.SchemaBlock
	secrets           *secret.Set
	// row is what the built-in table knows of the type.
	row providers.Lookup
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
	// sources has, by argument, the blocks that its value may come from.
	sources map[string][]string
	// defaults has, for a reference that the configuration omits, the IDs that the provider may choose.
	defaults map[string][]string
}

func newResource(addr string, c *cloud.Reader, create protocol.Change, secrets *secret.Set) *resource {
	typeName := create.Planned.TypeName
	r := &resource{
		address: addr, typeName: typeName, reader: c, schema: c.Schemas.Resources[typeName], secrets: secrets,
		row: providers.LookupFor(typeName), config: create.Config, name: cloud.NameArgument(typeName, create.Config),
		sources: map[string][]string{},
	}
	if !ctyvalue.IsEmpty(ctyvalue.Attribute(r.config, r.row.Name)) {
		r.name = r.row.Name
	}
	r.generatedName = generatedName(typeName, r.schema, r.config)
	known := create.Planned.Value.AsValueMap()
	for _, name := range cloud.AttributeNames(r.config) {
		if written := r.config.GetAttr(name); !known[name].IsKnown() {
			known[name] = written
		}
		// Timeouts belong to no object, and a write-only value is never read back.
		a := r.schema.Attributes[name]
		if name != "timeouts" && (a == nil || (a.Required || a.Optional) && !a.WriteOnly) {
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
	target cloud.Target
	// lookedUp is set when the resource's own arguments made the target.
	lookedUp bool
	// builtIn is set for an object that the cloud made itself, such as a default network.
	builtIn bool
	fit     fit
	comparison
	// refusal says why the object could not be compared, such as that the provider would not plan the change.
	refusal error
}

func (c *candidate) key() cloud.Key {
	return cloud.KeyOf(c.object.TypeName, c.object.Value).Within(c.object.Identity)
}

// isUnique reports whether no other object can be the resource's.
func (c *candidate) isUnique() bool { return c.lookedUp || c.uniqueName }

// preventsCreation reports whether the cloud is likely to refuse the resource while the object exists.
func (c *candidate) preventsCreation() bool {
	return c.isUnique() || c.collides || c.has(agrees, roleName) && c.has(agrees, roleParent, roleReference)
}

// setFit judges the comparison.
func (c *candidate) setFit() {
	switch {
	case c.lookedUp:
		c.fit = c.asLookedUp()
	case c.builtIn && !c.isNamed() && !c.has(agrees, roleParent):
		c.fit = min(doubtful, c.asListed())
	default:
		c.fit = c.asListed()
	}
}

// findings is what a search for one resource turned up.
type findings struct {
	// candidates leaves out the objects that are ruled out.
	candidates []*candidate
	// absence says what was searched, for when there is no candidate.
	absence string
	// gap, if set, says why there may be more candidates than these.
	gap error
}

func (f *findings) hasFit() bool {
	return f != nil && slices.ContainsFunc(f.candidates, func(c *candidate) bool { return c.fit >= drifted })
}

// judge asks the provider what it would change to make an object match the resource.
func (r *resource) judge(ctx context.Context, c *candidate) error {
	if err := checkKind(r.row.Kind, c.object.Value); err != nil {
		c.fit, c.refusal = doubtful, err
		return nil //nolint:nilerr // The error is the candidate's verdict.
	}
	planned, replacing, err := r.reader.Plan(ctx, c.object, r.config)
	if _, refused := errors.AsType[*protocol.Diagnostic](err); refused {
		// A provider may refuse a change that it cannot make, such as shrinking a disk.
		c.fit, c.refusal = doubtful, fmt.Errorf("the provider refuses to plan the change to it: %w", err)
		return nil
	} else if err != nil {
		return fmt.Errorf("it could not be compared with %s: %w", r.label(c), err)
	}
	c.comparison = r.compare(c.object.Value, planned, replacing, equalValues)
	c.setFit()
	return nil
}

// way is one way to search. It returns errNoWay if it does not apply.
type way func(context.Context) (*findings, error)

// search returns the answer of the first way that gives one, or else the first failure.
func (r *resource) search(ctx context.Context, mayList bool) (*findings, error) {
	lookups := []way{r.lookUpByID, r.lookUpByIdentity}
	ways := lookups
	if mayList {
		ways = append(ways, r.listNarrowly, r.listByProvider, r.listByTable, r.guess, r.lookUpByName)
	}
	var denied error
	failure := errNoWay
	for i, try := range ways {
		found, err := try(ctx)
		if err == nil {
			for _, c := range found.candidates {
				if c.lookedUp {
					r.preferID(ctx, c)
				}
			}
			if i >= len(lookups) {
				// A listing may well leave out the very object that a lookup was not allowed to read.
				found.gap = cmp.Or(denied, found.gap)
			}
			return found, nil
		}
		if i < len(lookups) && plan.Classify(err.Error()).Environment {
			denied = err
		}
		if errors.Is(failure, errNoWay) {
			failure = err
		}
	}
	return nil, failure
}

// unknownArguments lists the arguments that wait for another resource.
func (r *resource) unknownArguments() []string {
	return lo.Reject(r.arguments, func(name string, _ int) bool {
		return ctyvalue.Attribute(r.config, name).IsWhollyKnown()
	})
}

// neededArguments lists the unknown arguments without which no way of searching applies.
func (r *resource) neededArguments() []string {
	needed := cloud.ArgumentsIn(r.row.Arguments)
	if inID := cloud.ArgumentsIn(r.row.ID); !slices.Contains(inID, "id") {
		needed = append(needed, inID...)
	}
	if r.row.ID == nil {
		needed = append(needed, r.guessableArguments()...)
	}
	_, listedBy := r.listQueries()
	return slices.DeleteFunc(r.unknownArguments(), func(name string) bool {
		return !slices.Contains(needed, name) && !r.inIdentity(name) && name != listedBy && name+"_name" != listedBy
	})
}
