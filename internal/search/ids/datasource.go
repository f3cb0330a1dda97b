package ids

import (
	"context"
	"errors"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

// lookUpByName asks the data source that has the name of the resource's type for the object with the
// resource's name. That object is imported, and judged as one of a listing is. A miss proves
// nothing, since a data source reports a missing object and a failure alike.
func (r *resource) lookUpByName(ctx context.Context) (*findings, error) {
	arguments := r.dataSourceArguments()
	if arguments == nil {
		return nil, errNoWay
	}
	data, err := r.reader.ReadData(ctx, r.typeName, arguments)
	if err != nil || data.IsNull() {
		return nil, errNoWay
	}
	for _, target := range r.targetsOf(protocol.Object{TypeName: r.typeName, Value: data}) {
		object, err := r.reader.Fetch(ctx, r.typeName, target)
		// An importer that accepts any ID gives an object with no name.
		if err != nil || ctyvalue.Text(ctyvalue.Attribute(object.Value, r.name)) != ctyvalue.Text(arguments[r.name]) {
			continue
		}
		found := r.sift(ctx, []*candidate{{object: object, target: target}}, nil)
		if len(found.candidates) == 0 {
			break
		} else if found.candidates[0].fit != exact {
			found.gap = errors.New("the data source " + r.typeName + " gives only one object of that name")
		}
		return found, nil
	}
	return nil, errNoWay
}

// dataSourceArguments gives the name and what says where the object is. It is nil if the data
// source does not look up by name, or needs what the resource does not tell.
func (r *resource) dataSourceArguments() map[string]cty.Value {
	schema := r.reader.Schemas.DataSources[r.typeName]
	if schema == nil || r.name == "" {
		return nil
	}
	arguments := map[string]cty.Value{}
	for name, a := range schema.Attributes {
		value := ctyvalue.Attribute(r.config, name)
		// An optional argument that is also computed is a filter, which would hide an object that has drifted.
		wanted := a.Required || a.Optional && (name == r.name || !a.Computed || name == "region" || cloud.IsParentName(name))
		switch {
		case !wanted || a.AttributeType != cty.String && !a.Required:
		case ctyvalue.Text(value) != "" && !r.secrets.InArgument(name, value):
			arguments[name] = cty.StringVal(ctyvalue.Text(value))
		case a.Required || !value.IsWhollyKnown():
			return nil
		}
	}
	if _, byName := arguments[r.name]; !byName {
		return nil
	}
	return arguments
}
