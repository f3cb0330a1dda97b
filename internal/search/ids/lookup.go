package ids

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

// errNoWay says that a way of searching does not apply to a resource.
var errNoWay = errors.New("no way to search")

// lookUpByID imports the ID that the table makes of the resource's arguments.
func (r *resource) lookUpByID(ctx context.Context) (*findings, error) {
	row := providers.LookupFor(r.typeName)
	if row.ID == nil {
		return nil, errNoWay
	}
	id, err := r.evaluate(ctx, row, row.ID.Expr)
	if err != nil {
		return nil, err
	}
	found, err := r.lookUp(ctx, r.byID(text(id)))
	if err != nil {
		return nil, err
	}
	// The importer of a link, such as a membership, may answer with a link to nothing.
	found.candidates = slices.DeleteFunc(found.candidates, func(c *candidate) bool {
		return slices.ContainsFunc(argumentsIn(row.ID.Expr), func(name string) bool {
			value := attribute(c.object.Value, name)
			return value.CanIterateElements() && !value.IsNull() && isEmpty(value) && !isEmpty(attribute(r.config, name))
		})
	})
	return found, nil
}

// lookUpByIdentity imports the identity that the resource's arguments fill.
func (r *resource) lookUpByIdentity(ctx context.Context) (*findings, error) {
	schema := r.cloud.schemas.Identities[r.typeName]
	if schema == nil {
		return nil, errNoWay
	}
	identity := map[string]cty.Value{}
	for name, a := range schema.Attributes {
		switch value := attribute(r.known, name); {
		case !value.IsWhollyKnown() || isEmpty(value) && a.RequiredForImport:
			return nil, errNoWay
		case !isEmpty(value):
			identity[name] = value
		}
	}
	return r.lookUp(ctx, Target{Identity: identity})
}

func (r *resource) lookUp(ctx context.Context, target Target) (*findings, error) {
	object, err := r.cloud.fetch(ctx, r.typeName, target)
	if err != nil {
		return nil, fmt.Errorf("looking up %s: %w", target, err)
	}
	found := &findings{absence: "a lookup of " + target.String() + " found nothing"}
	if object.Value.IsNull() {
		return found, nil
	}
	c := &candidate{object: object, target: target, lookedUp: true}
	found.candidates = []*candidate{c}
	return found, r.judge(ctx, c)
}

// evaluate gives the value of an expression in the type's row of the table.
func (r *resource) evaluate(ctx context.Context, row providers.Lookup, expr hcl.Expression) (cty.Value, error) {
	scope := map[string]cty.Value{"self": r.known}
	if row.Source != "" {
		arguments := map[string]cty.Value{}
		if row.Arguments != nil {
			given, ok := scenario.Evaluate(row.Arguments.Expr, scope)
			if !ok || slices.ContainsFunc(given.AsValueSlice(), isEmpty) {
				return cty.NilVal, errNoWay
			}
			arguments = given.AsValueMap()
		}
		schema := r.cloud.schemas.DataSources[row.Source]
		if schema == nil {
			return cty.NilVal, errNoWay
		}
		if region := r.ownRegion(); region != "" && schema.Attributes["region"] != nil {
			arguments["region"] = cty.StringVal(region)
		}
		var err error
		if scope["data"], err = r.cloud.readData(ctx, row.Source, arguments); err != nil {
			return cty.NilVal, fmt.Errorf("reading the data source %s: %w", row.Source, err)
		}
	}
	value, ok := scenario.Evaluate(expr, scope)
	if !ok || value.IsNull() || value.RawEquals(cty.StringVal("")) {
		return cty.NilVal, errNoWay
	}
	return value, nil
}

// argumentsIn lists the names that follow "self." in an expression.
func argumentsIn(expr hcl.Expression) (names []string) {
	for _, steps := range expr.Variables() {
		if steps.RootName() == "self" && len(steps) > 1 {
			if step, ok := steps[1].(hcl.TraverseAttr); ok {
				names = append(names, step.Name)
			}
		}
	}
	return names
}
