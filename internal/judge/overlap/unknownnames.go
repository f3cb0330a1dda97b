package overlap

import (
	"maps"
	"slices"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers/parts"
)

// findUnknownNames finds the creates of the import's own type whose name is known only after apply,
// and may turn out to be the import's.
func (x nameIndex) findUnknownNames(imported *Object) (found []Overlap) {
	if len(x.byValue[[3]string{imported.typeName}]) == 0 {
		return nil
	}
	attributes, makeID := imported.identifyingAttributes()
	if d := imported.before.description(); d != nil {
		attributes = d.Arguments
	} else if !makeID {
		// The cloud chooses the id, and findOfSameType lets an unknown value agree with any.
		return nil
	}
	for _, attribute := range attributes {
		key := [2]string{imported.typeName, attribute}
		if _, listed := x.open[key]; !listed {
			x.open[key] = lo.Filter(x.byValue[[3]string{imported.typeName}], func(o *Object, _ int) bool {
				return o.creates() && o.mayTakeUsedName(attribute)
			})
		}
		for _, other := range x.open[key] {
			if *x.comparisons--; *x.comparisons < 0 {
				return append(found, Overlap{Other: other, Relation: Related, Harms: true, Doubt: tooMany})
			}
			if other != imported && !imported.isInOtherScope(other) && other.mayGetNameOf(imported, attributes) {
				found = append(found, Overlap{
					Other: other, Relation: Related, Harms: true,
					Doubt: "The new resource's " + attribute + " is known only after apply. If it turns out to be " +
						"the import's, the apply overwrites the imported object or fails.",
				})
			}
		}
	}
	return found
}

// mayGetNameOf reports whether a new object would be the imported one
// if its unknown attributes got the import's values.
func (o *Object) mayGetNameOf(imported *Object, attributes []string) bool {
	unknown, _ := o.after.Unknown.(map[string]any)
	values, unknown := maps.Clone(o.after.Known), maps.Clone(unknown)
	for _, attribute := range attributes {
		text := imported.before.text(attribute)
		if text != "" && o.mayTakeUsedName(attribute) && o.root.graph().MayBe(o.Address, attribute, text) {
			values = lo.Assign(values, map[string]any{attribute: text})
			delete(unknown, attribute)
		}
	}
	assumed := o.newSide(values, unknown)
	if d := imported.before.description(); d != nil {
		return slices.ContainsFunc(lo.FromPtr(assumed.description()).Paths, func(path parts.Path) bool {
			return slices.ContainsFunc(d.Paths, func(own parts.Path) bool { return slices.Equal(own, path) })
		})
	}
	return lo.EveryBy(attributes, func(attribute string) bool {
		return folded(assumed.text(attribute)) == folded(imported.before.text(attribute))
	})
}

// mayTakeUsedName reports whether an attribute of a new object waits for other blocks, none of which makes
// it a new name. An attribute that waits for no block is chosen by the provider.
func (o *Object) mayTakeUsedName(attribute string) bool {
	if unknown, _ := o.after.Unknown.(map[string]any); unknown[attribute] != true {
		return false
	}
	// Any other attribute names a parent, and a new parent has no parts yet.
	isOwnName := attribute == "name" || o.after.description() != nil && o.after.isWhole()
	waits := false
	for _, block := range o.root.sources().FromArgument(o.Address, attribute) {
		created := o.root.creators[block]
		if created != nil && (created.makesUpValues() || created.provider == o.provider && !isOwnName) {
			return false
		}
		waits = waits || created != nil || o.root.oldValues[block]
	}
	return waits
}

// makesUpValues reports whether the unknown values of a new object are ones that nothing has had before, as
// random ones are. The engine's own resource type also passes its input on.
func (o *Object) makesUpValues() bool {
	return o.IsOffline() && o.after.Known["input"] == nil && !o.mayTakeUsedName("input")
}
