package ids

import (
	"context"
	"errors"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
)

// errNoWay says that a way of searching does not apply to a resource.
var errNoWay = errors.New("no way to search")

// lookUpByID imports the ID that the table makes of the resource's arguments.
func (r *resource) lookUpByID(ctx context.Context) (*findings, error) {
	if r.row.ID == nil {
		return nil, errNoWay
	}
	id, err := r.evaluate(ctx, r.row.Query, r.row.ID.Expr)
	if err != nil {
		return nil, err
	}
	found, err := r.lookUp(ctx, r.byID(ctyvalue.Text(id)))
	if err != nil {
		return nil, err
	}
	// The importer of a link, such as a membership, may answer with a link to nothing.
	found.candidates = slices.DeleteFunc(found.candidates, func(c *candidate) bool {
		return slices.ContainsFunc(cloud.ArgumentsIn(r.row.ID), func(name string) bool {
			value := ctyvalue.Attribute(c.object.Value, name)
			return value.CanIterateElements() && !value.IsNull() && ctyvalue.IsEmpty(value) &&
				!ctyvalue.IsEmpty(ctyvalue.Attribute(r.config, name))
		})
	})
	return found, nil
}

// lookUpByIdentity imports the identity that the resource's arguments fill.
func (r *resource) lookUpByIdentity(ctx context.Context) (*findings, error) {
	schema := r.reader.Schemas.Identities[r.typeName]
	if schema == nil {
		return nil, errNoWay
	}
	identity := map[string]cty.Value{}
	for name, a := range schema.Attributes {
		switch value := ctyvalue.Attribute(r.known, name); {
		case !value.IsWhollyKnown() || ctyvalue.IsEmpty(value) && a.RequiredForImport:
			return nil, errNoWay
		case !ctyvalue.IsEmpty(value):
			identity[name] = value
		}
	}
	return r.lookUp(ctx, cloud.Target{Identity: identity})
}

func (r *resource) lookUp(ctx context.Context, target cloud.Target) (*findings, error) {
	object, err := r.reader.Fetch(ctx, r.typeName, target)
	if err != nil {
		return nil, cloud.Unreadable(target, err)
	}
	found := &findings{absence: "the provider found no object at " + target.String()}
	if object.Value.IsNull() {
		return found, nil
	}
	c := &candidate{object: object, target: target, lookedUp: true}
	found.candidates = []*candidate{c}
	return found, r.judge(ctx, c)
}
