package overlap

import (
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"
)

// findOfSameType finds the changes of the import's own type that may concern its object though
// their id is another one: a create has no id yet, and some providers make ids up.
func (x nameIndex) findOfSameType(imported *Object) (found []Overlap) {
	if imported.before.description() != nil && !x.undescribed[imported.typeName] {
		return nil
	}
	attributes, makeID := imported.identifyingAttributes()
	if imported.before.isWhole() && !makeID {
		return nil
	}
	agrees := func(values side) bool {
		return len(values.Known) > 1 && !slices.ContainsFunc(attributes, func(attribute string) bool {
			text := values.text(attribute)
			return folded(text) != folded(imported.before.text(attribute)) && (makeID || text != "")
		})
	}
	for _, other := range x.candidates(imported, attributes, !makeID) {
		doubt := ""
		switch *x.comparisons--; {
		case other == imported:
		case *x.comparisons < 0:
			return append(found, Overlap{Other: other, Relation: Related, Harms: true, Doubt: tooMany})
		case other.creates() && agrees(other.after) && (makeID || !other.takesNewReference()) &&
			!imported.isInOtherScope(other):
			doubt = "The new resource has the values that identify the imported object, so the apply may overwrite it or fail."
			if !imported.isSurelyWith(other) {
				doubt += " " + otherProviderBlock
			}
		case other.exists() && other.id() != imported.id() && agrees(other.before) && !imported.differsInIdentity(other):
			doubt = "Their ids differ, but nothing else in their values tells them apart."
		}
		if doubt != "" {
			found = append(found, Overlap{Other: other, Relation: Related, Harms: true, Doubt: doubt})
		}
	}
	return found
}

// takesNewReference reports whether a resource that is created belongs to an object that is new too.
func (o *Object) takesNewReference() bool {
	unknown, _ := o.after.Unknown.(map[string]any)
	for attribute, value := range unknown {
		if value != true || attribute == "id" || !isReference(attribute) || o.mayNameExisting(attribute) {
			continue
		}
		if len(o.root.sources().FromArgument(o.Address, attribute)) > 0 {
			return true
		}
	}
	return false
}

// candidates lists the changes of the import's type that agree with it in the attribute that rules out most.
// With orLack, one that has no value there agrees too.
func (x nameIndex) candidates(imported *Object, attributes []string, orLack bool) []*Object {
	all := x.byValue[[3]string{imported.typeName}]
	equal, lack := all, []*Object(nil)
	for _, attribute := range attributes {
		key := [2]string{imported.typeName, attribute}
		if _, listed := x.lacking[key]; !listed {
			x.lacking[key] = lo.Filter(all, func(o *Object, _ int) bool {
				return o.exists() && o.before.text(attribute) == "" || o.creates() && o.after.text(attribute) == ""
			})
		}
		value := folded(imported.before.text(attribute))
		e, l := x.byValue[[3]string{imported.typeName, attribute, value}], x.lacking[key]
		if !orLack {
			l = nil
		}
		if len(e)+len(l) < len(equal)+len(lack) {
			equal, lack = e, l
		}
	}
	if len(lack) == 0 {
		return equal
	}
	return slices.Concat(equal, lack)
}

// identifyingAttributes lists the attributes that the object's id is made of. If they do not
// make the id, which the provider or the cloud then chose, it lists all that hold a string.
func (o *Object) identifyingAttributes() (attributes []string, makeID bool) {
	all := slices.DeleteFunc(slices.Sorted(maps.Keys(o.before.Known)), func(attribute string) bool {
		text := o.before.text(attribute)
		return text == "" || attribute == "id" || text == o.before.globalName() ||
			slices.Contains(o.facts.LabelAttributes, attribute)
	})
	slices.SortStableFunc(all, func(a, b string) int { return len(o.before.text(b)) - len(o.before.text(a)) })
	for _, rest := range []string{o.id(), o.importID} {
		attributes = nil
		for _, attribute := range all {
			if text := o.before.text(attribute); strings.Contains(rest, text) {
				attributes, rest = append(attributes, attribute), strings.Replace(rest, text, "/", 1)
			}
		}
		if len(attributes) > 0 && strings.TrimFunc(rest, isSeparator) == "" {
			return attributes, true
		} else if slices.Contains(attributes, "name") {
			// The rest is a prefix, as in a URL, or the names of its parents.
			return attributes, true
		}
	}
	return all, false
}
