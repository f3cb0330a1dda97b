package ids

import (
	"cmp"
	"context"
	"fmt"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

func (r *resource) byID(id string) cloud.Target {
	return cloud.Target{ID: providers.InRegion(id, r.ownRegion())}
}

// ownRegion is the region that the resource sets in place of its provider's, or "".
func (r *resource) ownRegion() string {
	if !r.overridesRegion {
		return ""
	}
	return ctyvalue.Text(ctyvalue.Attribute(r.config, "region"))
}

// targetsOf lists the ways in which an object may be importable, the likeliest first.
// IDs come before the identity, which older engines do not take.
func (r *resource) targetsOf(object protocol.Object) (targets []cloud.Target) {
	for _, id := range lo.Uniq(lo.Compact(r.reader.LikelyIDs(object))) {
		targets = append(targets, r.byID(id))
	}
	if identity := cloud.ByIdentity(object); !identity.IsZero() {
		targets = append(targets, identity)
	}
	return targets
}

// load finds a target that imports a listed object, and takes the object as that import gives it.
func (r *resource) load(ctx context.Context, c *candidate) error {
	var failure error
	for _, target := range r.targetsOf(c.object) {
		object, err := r.reader.Fetch(ctx, r.typeName, target)
		if err != nil {
			failure = cmp.Or(failure, cloud.Unreadable(target, err))
		} else if cloud.IsImportOf(c.object, object) {
			c.object, c.target = object, target
			return nil
		}
	}
	return cmp.Or(failure, fmt.Errorf("the provider lists %s, but does not import it", r.label(c)))
}

// preferID replaces the identity by which an object was looked up with an ID, if one imports it too.
func (r *resource) preferID(ctx context.Context, c *candidate) {
	if c.target.ID != "" {
		return
	}
	// The usual importer hands the ID on as it is, so the same ID reads the same object.
	id := ctyvalue.Text(ctyvalue.Attribute(c.object.Value, "id"))
	if id != "" && cloud.TableID(r.typeName, c.object.Value) == "" && identityIsOnly(id, c.target) {
		imported, err := r.reader.ImportOnly(ctx, r.typeName, r.byID(id))
		if err == nil && ctyvalue.Text(ctyvalue.Attribute(imported.Value, "id")) == id {
			c.target = r.byID(id)
			return
		}
	}
	_ = r.load(ctx, c) // After a failure the identity stays.
}

// identityIsOnly reports whether an identity says nothing but an ID and a region.
func identityIsOnly(id string, target cloud.Target) bool {
	for name, value := range target.Identity {
		if name != "region" && ctyvalue.Text(value) != id {
			return false
		}
	}
	return true
}

// label names a candidate in a report.
func (r *resource) label(c *candidate) string {
	if c.target.IsZero() {
		if targets := r.targetsOf(c.object); len(targets) > 0 {
			return targets[0].String()
		}
	}
	return c.target.String()
}
