package overlap

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/base/jsonvalue"
)

// findParents finds the destroyed resources that the import still names after the apply.
func (x nameIndex) findParents(imported *Object) (found []Overlap) {
	d := imported.before.description()
	for _, attribute := range slices.Sorted(maps.Keys(imported.after.Known)) {
		if slices.Contains(imported.facts.LabelAttributes, attribute) || attribute == "id" || attribute == "name" {
			continue
		}
		eachString(imported.after.Known[attribute], func(text string) {
			for _, other := range x.owners[imported.name(text)] {
				switch unique := imported.facts.IsUnique(text); {
				case imported.isApartFrom(other, text):
				case !unique && d != nil && other.before.isWhole():
					// The import's paths have all the plain names of its parents.
				case imported.id() == other.id() &&
					(!other.before.isWhole() || strings.HasPrefix(other.typeName, imported.typeName+"_")):
					// The other is a part, which has the name of its whole for an id.
				case imported.before.isWhole() && imported.onlyReports(attribute):
				default:
					found = append(found, Overlap{
						Other: other, Relation: Parent, Arguments: []string{attribute}, Harms: true,
						Doubt: "The import's " + attribute + " names that object, so it may not outlive it.",
					})
				}
			}
		})
	}
	return found
}

// onlyReports is true of an attribute that the resource block does not set, and that lists what other resources manage.
func (o *Object) onlyReports(attribute string) bool {
	_, isList := o.before.Known[attribute].([]any)
	may, _ := o.sets(attribute)
	return isList && !may
}

const tooMany = "Too many changing resources share a name with the import to compare it with each."

// findOfOtherTypes compares the import with the changes that share a name with it.
func (x nameIndex) findOfOtherTypes(imported *Object) (found []Overlap) {
	compared := map[*Object]bool{}
	compare := func(shared name, byType map[string][]*Object) {
		for typeName, others := range byType {
			if typeName == imported.typeName || imported.before.description() != nil && !x.undescribed[typeName] {
				continue
			}
			for _, other := range others {
				if *x.comparisons--; *x.comparisons < 0 {
					found = append(found, Overlap{Other: other, Relation: Related, Harms: true, Doubt: tooMany})
					break
				}
				if compared[other] || imported.isApartFrom(other, shared.text) {
					continue
				}
				compared[other] = true
				if doubt := x.doubtAbout(imported, other); doubt != "" {
					found = append(found, Overlap{Other: other, Relation: Related, Harms: true, Doubt: doubt})
				}
			}
		}
	}
	n := x.namesOf(imported)
	for _, key := range n.keys {
		compare(key, x.byMention[key])
	}
	for mention := range n.mentions {
		compare(mention, x.byKey[mention])
	}
	return found
}

// doubtAbout says why a change of another type, which shares a name with the import, may concern it.
// It is empty if the change is shown to concern another object.
func (x nameIndex) doubtAbout(imported, other *Object) string {
	mine, theirs := imported.before, other.current()
	namedAsPart := strings.HasPrefix(other.typeName, imported.typeName+"_")
	switch {
	case imported.sharesGlobalName(other) && theirs.description() == nil && other.Destroys() && !namedAsPart:
		return "Both have one global name, such as an ARN."
	case theirs.isWhole() && !other.updates() && !imported.sharesGlobalName(other):
		// Creating an object of its own changes no other, and findParents has judged its destruction.
		return ""
	case theirs.isWhole() && !imported.sharesGlobalName(other) && !x.couldHold(other, imported):
		return ""
	case mine.isWhole() && theirs.description() != nil && !theirs.isWhole():
		// The description of a part lists the arguments that can hold it inline.
		return ""
	case !other.updates() && !mine.isWhole() && !namedAsPart:
		return "Both name the same object, and it is not known whether their two types manage different parts of it."
	}
	if attribute := x.sharedContent(imported, other); attribute != "" {
		return "They name each other or the same object, and that resource's " + attribute +
			" may stand for something that the import holds."
	}
	return ""
}

// couldHold reports whether an object of its own could have an import inline. The import would then
// name it and, if the import is an object of its own too, be named by it.
func (x nameIndex) couldHold(holder, imported *Object) bool {
	names := func(a, b *Object) bool {
		return slices.ContainsFunc(x.namesOf(b).own, func(n name) bool {
			return x.namesOf(a).mentions[n] && (!a.current().isWhole() || !slices.Contains(x.namesOf(a).own, n))
		})
	}
	return names(imported, holder) && (!imported.before.isWhole() || names(holder, imported))
}

// sharedContent finds an attribute of the other resource that the apply changes, and that has a
// counterpart in the import: by its name, by the name of a type, or by a value.
func (x nameIndex) sharedContent(imported, other *Object) string {
	mine, theirs := x.namesOf(imported), x.namesOf(other)
	attributes := other.changedArguments()
	if !other.updates() {
		attributes = slices.Sorted(maps.Keys(other.current().Known))
		for _, attribute := range slices.Sorted(maps.Keys(imported.before.Known)) {
			if !jsonvalue.IsEmpty(imported.before.Known[attribute]) && namesType(attribute, other.typeName, imported.typeName) {
				if may, _ := imported.sets(attribute); may {
					return "type"
				}
			}
		}
	}
	for _, attribute := range attributes {
		before, after := other.before.Known[attribute], other.after.Known[attribute]
		switch {
		case attribute == "id" || slices.Contains(other.scopeAttributes(), attribute):
			continue
		case other.updates() && namesType(attribute, imported.typeName, other.typeName):
			return attribute
		case slices.Contains(other.facts.LabelAttributes, attribute):
			continue
		case other.updates() && !imported.before.isWhole() &&
			!jsonvalue.IsEmpty(imported.before.Known[attribute]) && !other.before.isWhole():
			return attribute
		}
		// What an update keeps is not changed by it.
		kept, shared := map[string]bool{}, false
		if other.updates() {
			eachString(after, func(text string) { kept[text] = true })
		}
		eachString(before, func(text string) {
			n := imported.name(text)
			link := !other.updates() &&
				(slices.Contains(mine.own, n) || slices.Contains(theirs.keys, other.name(text)) && isReference(attribute))
			shared = shared || mine.mentions[n] && !kept[text] && !link
		})
		list, _ := before.([]any)
		remaining, _ := after.([]any)
		if shared || other.updates() && !imported.before.isWhole() && len(remaining) < len(list) && jsonvalue.IsObject(list[0]) {
			return attribute
		}
	}
	return ""
}

// namesType reports whether an attribute is named after a type, as "routes" is after a type that
// ends in "_route". Words that the attribute's own type has too do not count.
func namesType(attribute, typeName, ownType string) bool {
	return slices.ContainsFunc(stems(attribute), func(word string) bool {
		return slices.Contains(stems(typeName), word) && !slices.Contains(stems(ownType), word)
	})
}

// stems lists the words of a name, without the endings by which singular and plural differ.
func stems(name string) []string {
	words := strings.Split(name, "_")
	for i, word := range words {
		words[i] = strings.TrimRight(strings.TrimSuffix(word, "ies"), "sy")
	}
	return words
}
