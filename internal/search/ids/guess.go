package ids

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
)

// maxGuesses bounds the arguments that are tried as an import ID.
const maxGuesses = 3

// unusedSuffix makes of an ID one that no object has.
const unusedSuffix = "tfroundtripnone"

// missedGuess is the error of a guess that found nothing.
type missedGuess struct{ error }

// guess tries single arguments as the import ID of a type that the table does not know.
// A miss proves nothing, since the ID may have another form.
func (r *resource) guess(ctx context.Context) (*findings, error) {
	if r.row.ID != nil {
		return nil, errNoWay
	}
	var misses []string
	for _, name := range r.likelyIDs() {
		value := ctyvalue.Text(ctyvalue.Attribute(r.known, name))
		found, err := r.lookUp(ctx, r.byID(value))
		if err != nil {
			misses = append(misses, fmt.Sprintf("its %s was tried as the import ID, but %v", name, err))
			continue
		}
		if len(found.candidates) != 1 {
			misses = append(misses, "nothing was found with its "+name+" as the import ID")
			continue
		}
		if c := found.candidates[0]; r.isImportedBy(ctx, c, name, value) {
			if c.refusal == nil {
				c.fit = c.asGuessed(name == r.name || isSpecific(cty.StringVal(value)))
			}
			return found, nil
		}
		misses = append(misses, "its "+name+" imports an object that is not shown to be this resource's")
	}
	if len(misses) == 0 {
		return nil, errNoWay
	}
	return nil, missedGuess{fmt.Errorf("%s; %s", r.cannotList(), strings.Join(misses, "; "))}
}

// isImportedBy reports whether an argument's value is what named the object.
func (r *resource) isImportedBy(ctx context.Context, c *candidate, argument, id string) bool {
	holdsID := func(name string) bool { return ctyvalue.Text(ctyvalue.Attribute(c.object.Value, name)) == id }
	// If another argument holds the ID and differs, that one is the ID, and the object is
	// another: a mount of the type "transit" is not the mount at the path "transit".
	another := slices.ContainsFunc(r.arguments, func(name string) bool {
		written := ctyvalue.Attribute(r.config, name)
		return holdsID(name) && !ctyvalue.IsEmpty(written) && ctyvalue.Text(written) != id
	})
	return holdsID(argument) && !another && !r.isEcho(ctx, c.object.Value, id)
}

// isEcho reports whether an ID that names nothing imports as the same object, but for
// the ID: some importers accept any.
func (r *resource) isEcho(ctx context.Context, object cty.Value, id string) bool {
	nothing, err := r.reader.Fetch(ctx, r.typeName, r.byID(id+unusedSuffix))
	if err != nil || nothing.Value.IsNull() {
		return false
	}
	return !slices.ContainsFunc(cloud.AttributeNames(object), func(name string) bool {
		value, echoed := ctyvalue.Attribute(object, name), ctyvalue.Attribute(nothing.Value, name)
		return !value.RawEquals(echoed) && !strings.Contains(ctyvalue.Text(echoed), unusedSuffix)
	})
}

// guessableArguments gives the resource's name or, if it has none, its path and its required strings.
func (r *resource) guessableArguments() []string {
	return lo.Filter(r.arguments, func(name string, _ int) bool {
		schema := r.schema.Attributes[name]
		return schema != nil && !schema.Sensitive && schema.AttributeType == cty.String &&
			(name == r.name || r.name == "" && (schema.Required || name == "path"))
	})
}

// likelyIDs gives the guessable arguments whose values could be an import ID.
func (r *resource) likelyIDs() []string {
	names := lo.Filter(r.guessableArguments(), func(name string, _ int) bool {
		value := ctyvalue.Attribute(r.known, name)
		return ctyvalue.Text(value) != "" && !strings.ContainsAny(ctyvalue.Text(value), "\n{") &&
			!r.secrets.InArgument(name, value)
	})
	return names[:min(len(names), maxGuesses)]
}
