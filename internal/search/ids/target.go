package ids

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

// Target is what an import block gives to name an object: an ID, or else an identity.
type Target struct {
	ID       string
	Identity map[string]cty.Value
}

func (t Target) isZero() bool { return t.ID == "" && t.Identity == nil }

// String gives the ID, or the identity as JSON.
func (t Target) String() string {
	if t.ID != "" {
		return t.ID
	}
	// Only an unknown value fails to encode.
	encoded, _ := ctyjson.SimpleJSONValue{Value: cty.ObjectVal(t.Identity)}.MarshalJSON()
	return string(encoded)
}

func (r *resource) byID(id string) Target {
	return Target{ID: providers.InRegion(id, r.ownRegion())}
}

// ownRegion is the region that the resource sets in place of its provider's, or "".
func (r *resource) ownRegion() string {
	if !r.overridesRegion {
		return ""
	}
	return text(attribute(r.config, "region"))
}

// targetsOf lists the ways in which an object may be importable, the likeliest first.
// IDs come before the identity, which older engines do not take.
func (r *resource) targetsOf(object protocol.Object) (targets []Target) {
	ids := []string{tableID(r.typeName, object.Value), text(attribute(object.Value, "id"))}
	identity := map[string]cty.Value{}
	if schema := r.cloud.schemas.Identities[r.typeName]; schema != nil {
		for _, name := range slices.Sorted(maps.Keys(schema.Attributes)) {
			if value := attribute(object.Identity, name); !isEmpty(value) {
				identity[name] = value
				if schema.Attributes[name].RequiredForImport {
					ids = append(ids, text(value))
				}
			}
		}
	}
	for i, id := range ids {
		if id != "" && !slices.Contains(ids[:i], id) {
			targets = append(targets, r.byID(id))
		}
	}
	if len(identity) > 0 {
		targets = append(targets, Target{Identity: identity})
	}
	return targets
}

// tableID is the import ID that the table gives for an object, or "".
func tableID(typeName string, object cty.Value) string {
	row := providers.LookupFor(typeName)
	if row.ID == nil {
		return ""
	}
	id, _ := scenario.Evaluate(row.ID.Expr, map[string]cty.Value{"self": object})
	return text(id)
}

// load finds a target that imports a listed object, and takes the object as that import gives it.
func (r *resource) load(ctx context.Context, c *candidate) error {
	var failure error
	for _, target := range r.targetsOf(c.object) {
		object, err := r.cloud.fetch(ctx, r.typeName, target)
		if err != nil {
			failure = cmp.Or(failure, unreadable(target, err))
		} else if !object.Value.IsNull() && sameImport(c.object, object) {
			c.object, c.target = object, target
			return nil
		}
	}
	return cmp.Or(failure, fmt.Errorf("the provider lists %s, but does not import it", r.label(c)))
}

func sameImport(listed, imported protocol.Object) bool {
	if !listed.Identity.IsNull() && !imported.Identity.IsNull() && listed.Identity.RawEquals(imported.Identity) {
		return true
	}
	return !listed.Value.IsNull() && keyOf(listed.TypeName, listed.Value).same(keyOf(imported.TypeName, imported.Value))
}

// preferID replaces the identity by which an object was looked up with an ID, if one imports it too.
func (r *resource) preferID(ctx context.Context, c *candidate) {
	if c.target.ID != "" {
		return
	}
	// The usual importer hands the ID on as it is, so the same ID reads the same object.
	id := text(attribute(c.object.Value, "id"))
	if id != "" && tableID(r.typeName, c.object.Value) == "" && identityIsOnly(id, c.target) {
		imported, err := r.cloud.importOnly(ctx, r.typeName, r.byID(id))
		if err == nil && text(attribute(imported.Value, "id")) == id {
			c.target = r.byID(id)
			return
		}
	}
	_ = r.load(ctx, c) // After a failure the identity stays.
}

// identityIsOnly reports whether an identity says nothing but an ID and a region.
func identityIsOnly(id string, target Target) bool {
	for name, value := range target.Identity {
		if name != "region" && text(value) != id {
			return false
		}
	}
	return true
}

// label names a candidate in a report.
func (r *resource) label(c *candidate) string {
	if c.target.isZero() {
		if targets := r.targetsOf(c.object); len(targets) > 0 {
			return targets[0].String()
		}
	}
	return c.target.String()
}
