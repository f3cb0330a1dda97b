package inventory

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

// run finds objects in one way. from is the object for which the way runs, or nil.
func (w *walk) run(ctx context.Context, way way, from *Object) error {
	l := w.links[way.typeName]
	variables := map[string]cty.Value{}
	var parent *Object
	if from != nil {
		variables["from"], variables["parent"] = from.Value, from.Value
	}
	if from != nil && from.TypeName == l.parent {
		// A row of the table of lookups takes the parent from the child's own argument.
		parent, variables["self"] = from, cty.ObjectVal(map[string]cty.Value{l.argument: from.attribute(l.attribute)})
	}
	if way.through != "" {
		target := cloud.Target{ID: parent.text(l.attribute)}
		object, err := w.reader.Fetch(ctx, way.through, target)
		if err != nil {
			return cloud.Unreadable(target, err)
		}
		if object.Value.IsNull() {
			return nil // The parent has been deleted since it was listed.
		}
		variables["data"] = object.Value
	}
	switch way.method {
	case byParentID:
		return w.importID(ctx, way, parent.text(l.attribute), parent)
	case byQuery:
		ids, err := w.queryIDs(ctx, way.query, variables)
		for _, id := range ids {
			w.start(ctx, way.typeName, func() error { return w.importID(ctx, way, id, parent) })
		}
		return way.unlessExpected(err)
	default:
		return w.callListResource(ctx, way, variables, parent)
	}
}

// absent matches how importers say that there is no such object, where they do not simply give none.
var absent = regexp.MustCompile(`(?i)not ?found|couldn't find|does ?n[o']t exist|non-?existent|no ?such|empty result`)

// isRefusal reports whether an error is the provider's answer to an ID, and no fault of the provider or the cloud.
func isRefusal(err error) bool {
	_, answered := errors.AsType[*protocol.Diagnostic](err)
	return answered && !plan.Classify(err.Error()).Environment && !denied.MatchString(err.Error())
}

func isAbsence(err error) bool { return isRefusal(err) && absent.MatchString(err.Error()) }

// unlessExpected drops the refusal of what a partial way has only guessed.
func (w way) unlessExpected(err error) error {
	if w.partial && isRefusal(err) && !plan.Classify(err.Error()).NoImporter {
		return nil
	}
	return err
}

func (w *walk) importID(ctx context.Context, way way, id string, parent *Object) error {
	if id == "" {
		return nil
	}
	target := cloud.Target{ID: id}
	object, err := w.reader.Fetch(ctx, way.typeName, target)
	switch {
	case way.method == byParentID && isAbsence(err):
		return nil
	case err != nil:
		return way.unlessExpected(cloud.Unreadable(target, err))
	case object.Value.IsNull():
		return nil
	}
	// An importer may take the parent's ID for something else.
	named := ctyvalue.Text(ctyvalue.Attribute(object.Value, w.links[way.typeName].argument))
	if way.method != byParentID || named != "" && cloud.MayNameOneThing(named, id) {
		w.add(ctx, object, target, parent)
	}
	return nil
}

// callListResource lists identities only, and reads each object in a step of its own. So the objects are
// read side by side and just as an import reads them, and one that cannot be read is named.
func (w *walk) callListResource(ctx context.Context, way way, variables map[string]cty.Value, parent *Object) error {
	calls, failure := w.listArguments(ctx, way, variables, parent)
	seen := map[string]bool{}
	for _, arguments := range calls {
		listing, err := w.reader.ListIdentities(ctx, way.typeName, arguments)
		for _, listed := range listing.Objects {
			if key := cloud.IdentityKey(listed); !seen[key] && (parent != nil || w.mayBeOfGivenParent(listed)) {
				seen[key] = true
				w.start(ctx, way.typeName, func() error { return w.readListed(ctx, listed, parent) })
			}
		}
		if errors.Is(err, cloud.ErrNoAnswer) {
			return err
		}
		if parent != nil && isAbsence(err) {
			continue // Some listings fail for a parent that has no such children.
		}
		failure = cmp.Or(failure, err, listing.Skipped)
	}
	return failure
}

// mayBeOfGivenParent saves Children from reading the children of all other objects.
func (w *walk) mayBeOfGivenParent(listed protocol.Object) bool {
	named := ctyvalue.Text(ctyvalue.Attribute(listed.Identity, w.links[listed.TypeName].argument))
	return w.givenNames == nil || named == "" || w.givenNames[named]
}

// listArguments gives the arguments of each call to a list resource.
func (w *walk) listArguments(
	ctx context.Context, way way, variables map[string]cty.Value, parent *Object,
) ([]map[string]cty.Value, error) {
	if way.query.Arguments != nil {
		return w.argumentsOf(ctx, way.query, variables)
	}
	schema, required := w.schemas.Lists[way.typeName], map[string]cty.Value{}
	for _, name := range requiredStrings(schema) {
		required[name] = parent.attribute(attributeFor(name, w.schemas.Resources[parent.TypeName]))
	}
	// An optional switch may select objects that the default leaves out, such as private zones.
	calls := []map[string]cty.Value{required}
	for _, name := range slices.Sorted(maps.Keys(schema.Attributes)) {
		if schema.Attributes[name].AttributeType == cty.Bool {
			with := maps.Clone(required)
			with[name] = cty.True
			calls = append(calls, with)
		}
	}
	return calls, nil
}
