package ids

import (
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

// holdsReferences reports whether the strings below an attribute of this name are references.
func holdsReferences(name string) bool {
	return name != "id" && slices.Contains([]string{"id", "ids", "arn", "arns"}, name[strings.LastIndex(name, "_")+1:])
}

// referencesIn collects the references in an argument, at any depth of its blocks and lists.
func referencesIn(argument string, value cty.Value) (references []string, hasUnknown bool) {
	for path, nested := range cty.DeepValues(value) {
		name := argument
		for _, step := range path {
			if attr, ok := step.(cty.GetAttrStep); ok {
				name = attr.Name
			}
		}
		switch {
		case !nested.IsKnown():
			hasUnknown = hasUnknown || holdsReferences(name) || typeHoldsReferences(nested.Type())
		case holdsReferences(name) && ctyvalue.Text(nested) != "":
			references = append(references, ctyvalue.Text(nested))
		}
	}
	return references, hasUnknown
}

func typeHoldsReferences(t cty.Type) bool {
	if t.IsCollectionType() {
		return typeHoldsReferences(t.ElementType())
	}
	if t.IsObjectType() {
		for name, nested := range t.AttributeTypes() {
			if holdsReferences(name) || typeHoldsReferences(nested) {
				return true
			}
		}
	}
	return false
}

// pointsElsewhere reports whether an object and a resource have no reference of an argument in
// common, although one of them has some. Lists of references that overlap have more likely drifted.
func pointsElsewhere(argument string, written, before, after cty.Value) bool {
	has, _ := referencesIn(argument, before)
	wants, _ := referencesIn(argument, written)
	if len(wants) == 0 {
		// The plan keeps the references that the provider fills in itself.
		kept, _ := referencesIn(argument, after)
		return len(has) > 0 && len(kept) == 0
	}
	return !slices.ContainsFunc(wants, func(want string) bool {
		return slices.ContainsFunc(has, func(reference string) bool { return cloud.MayNameOneThing(want, reference) })
	})
}

// omittedReferences lists the references that the configuration leaves to the provider.
func (r *resource) omittedReferences() []string {
	return lo.Reject(r.arguments, func(name string, _ int) bool {
		written := ctyvalue.Attribute(r.config, name)
		return !cloud.IsReference(name, written) || !written.IsNull() || !r.schema.Attributes[name].Computed ||
			name == r.generatedName || providers.IsCommonArgument(name)
	})
}

// isOwnID reports whether a value is the ID of the object itself, and not of another one.
func isOwnID(object cty.Value, value string) bool {
	return cloud.EndsIn(ctyvalue.Text(ctyvalue.Attribute(object, "id")), value)
}
