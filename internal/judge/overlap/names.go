package overlap

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/base/jsonvalue"
)

// nameIndex holds the changing resources by the names in their values. It serves the types that
// are not described: a change that shares no name with an import concerns another object.
type nameIndex struct {
	// owners has the destroyed resources by their own names.
	owners map[name][]*Object
	// byKey and byMention have the changing resources by type, under their keys and under every name in their values.
	byKey, byMention map[name]map[string][]*Object
	// byValue has the changing resources by type, attribute and folded value.
	byValue map[[3]string][]*Object
	// lacking remembers, by type and attribute, the changing resources that may have no string there.
	lacking map[[2]string][]*Object
	// open remembers, by type and attribute, the creates whose unknown value there may be a name that is in use.
	open map[[2]string][]*Object
	// undescribed holds the types of the changes that have no description.
	undescribed map[string]bool
	names       map[*Object]*names
	// comparisons is how many more pairs may be compared, which keeps the cost linear.
	comparisons *int
}

// name is a string that may name an object. One that is not unique holds only within a service.
type name struct{ service, text string }

// names are the strings in one resource.
type names struct {
	// own name the object itself. keys are those, and the names of what it belongs to.
	own, keys []name
	// mentions are all its strings, and the pieces of its id.
	mentions map[name]bool
}

func newNameIndex(objects int) nameIndex {
	const comparisonsPerObject, leastComparisons = 100, 100_000
	return nameIndex{
		owners: map[name][]*Object{}, byKey: map[name]map[string][]*Object{}, byMention: map[name]map[string][]*Object{},
		byValue: map[[3]string][]*Object{}, lacking: map[[2]string][]*Object{}, open: map[[2]string][]*Object{},
		undescribed: map[string]bool{}, names: map[*Object]*names{},
		comparisons: new(leastComparisons + comparisonsPerObject*objects),
	}
}

func (o *Object) name(text string) name {
	if o.facts.IsUnique(text) {
		return name{text: text}
	}
	return name{o.facts.Service(o.typeName), text}
}

// eachString visits the strings in a value that are not empty.
func eachString(value any, visit func(string)) {
	if text, _ := value.(string); text != "" {
		visit(text)
	}
	for _, member := range jsonvalue.Members(value) {
		eachString(member, visit)
	}
}

func isSeparator(r rune) bool { return strings.ContainsRune("/:,|#_ ", r) }

// idPieces lists the pieces that an id is joined from, and its beginnings, as in a path.
func (o *Object) idPieces() (pieces []string) {
	for _, id := range []string{o.id(), o.importID} {
		if id == "" || o.facts.IsUnique(id) {
			continue
		}
		pieces = append(append(pieces, id), strings.FieldsFunc(id, isSeparator)...)
		for i, r := range id {
			if i > 0 && isSeparator(r) {
				pieces = append(pieces, id[:i], id[i+1:])
			}
		}
	}
	return pieces
}

// isReference reports whether an attribute's name says that it names another object.
func isReference(attribute string) bool {
	lastWord := attribute[strings.LastIndex(attribute, "_")+1:]
	return slices.Contains([]string{"id", "arn", "name", "url", "identifier"}, lastWord)
}

func (x nameIndex) namesOf(o *Object) *names {
	if n := x.names[o]; n != nil {
		return n
	}
	n, values, pieces := &names{mentions: map[name]bool{}}, o.current(), o.idPieces()
	for _, text := range []string{o.id(), o.before.globalName(), values.text("name")} {
		if text != "" {
			n.own = append(n.own, o.name(text))
		}
	}
	n.keys = slices.Clone(n.own)
	mention := func(text string) { n.mentions[o.name(text)] = true }
	for _, piece := range pieces {
		mention(piece)
	}
	for _, attribute := range slices.Sorted(maps.Keys(values.Known)) {
		if slices.Contains(o.facts.LabelAttributes, attribute) {
			continue
		}
		eachString(values.Known[attribute], mention)
		if o.updates() || o.creates() {
			eachString(o.after.Known[attribute], mention)
		}
		text := values.text(attribute)
		if text != "" && !values.isWhole() && !slices.Contains(o.scopeAttributes(), attribute) &&
			(isReference(attribute) || slices.Contains(pieces, text) || o.facts.IsUnique(text)) {
			n.keys = append(n.keys, o.name(text))
		}
	}
	x.names[o] = n
	return n
}

func (x nameIndex) addNames(o *Object) {
	if !o.Destroys() && !o.updates() && !o.creates() {
		return
	}
	n := x.namesOf(o)
	add := func(byName map[name]map[string][]*Object, key name) {
		if byName[key] == nil {
			byName[key] = map[string][]*Object{}
		}
		byName[key][o.typeName] = append(byName[key][o.typeName], o)
	}
	for _, key := range n.keys {
		add(x.byKey, key)
	}
	for mention := range n.mentions {
		add(x.byMention, mention)
	}
	described := o.current().description() != nil && (o.after.Known == nil || o.after.description() != nil)
	x.undescribed[o.typeName] = x.undescribed[o.typeName] || !described
	if o.Destroys() && (!described || o.before.isWhole()) {
		for _, own := range n.own {
			x.owners[own] = append(x.owners[own], o)
		}
	}
	keys := map[[3]string]bool{{o.typeName}: true}
	for _, values := range []side{o.before, o.after} {
		for attribute := range values.Known {
			if text := values.text(attribute); text != "" {
				keys[[3]string{o.typeName, attribute, folded(text)}] = true
			}
		}
	}
	for key := range keys {
		x.byValue[key] = append(x.byValue[key], o)
	}
}

func (x nameIndex) findByNames(imported *Object) []Overlap {
	if len(x.byValue) == 0 {
		return nil
	}
	return slices.Concat(
		x.findParents(imported), x.findOfOtherTypes(imported), x.findOfSameType(imported), x.findUnknownNames(imported))
}
