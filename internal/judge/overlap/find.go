package overlap

import (
	"cmp"
	"slices"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
)

// Relation says what another resource is to an imported object.
type Relation int

// The relations, from the closest.
const (
	// Same is a resource that manages the object itself.
	Same Relation = iota
	// Holder is a resource whose Arguments control the object, and whose change removes or overwrites it.
	Holder
	// Parent is a resource that the object lives in or needs, and that is destroyed.
	Parent
	// Part is a resource whose change alters what the import sets in its own Arguments.
	Part
	// Related is a resource whose change is not shown to concern another object.
	Related
)

// Overlap is another resource that manages or changes an imported object, or may.
type Overlap struct {
	Other     *Object
	Relation  Relation
	Arguments []string
	// Harms is false for a second address at which the apply leaves the object as it is.
	Harms bool
	// Doubt says why the overlap could be neither shown nor ruled out. It quotes no value.
	Doubt string
}

// index finds the candidates for an import without comparing all pairs.
type index struct {
	pathIndex
	nameIndex
	genericIndex
	// byID has the existing objects by their id or, if they have none, by type and name.
	byID map[[2]string][]*Object
}

func (o *Object) idKey() [2]string {
	if id := o.id(); id != "" {
		return [2]string{"", id}
	}
	return [2]string{o.typeName, o.before.text("name")}
}

func (r *Root) newIndex() *index {
	x := &index{pathIndex: newPathIndex(), nameIndex: newNameIndex(len(r.objects)), byID: map[[2]string][]*Object{}}
	x.byTarget = map[string][]*Object{}
	for _, o := range r.objects {
		if o.exists() {
			x.byID[o.idKey()] = append(x.byID[o.idKey()], o)
		}
		if !o.IsOffline() {
			x.addPaths(o)
			x.addNames(o)
			x.addGeneric(o)
		}
	}
	return x
}

// Find lists the root's resources that overlap with an import, which may be another root's.
// It gives the strongest overlap with each.
func (r *Root) Find(imported *Object) []Overlap {
	x := r.index()
	found := x.findByID(imported)
	if !imported.IsOffline() {
		found = slices.Concat(found, x.findByPaths(imported), x.findByNames(imported), x.findGeneric(imported))
	}
	found = slices.DeleteFunc(found, func(o Overlap) bool {
		// An import that is replaced has a finding of its own, which names the cause.
		return o.Other == imported || o.Other.provider != imported.provider || o.Relation != Same && imported.Destroys()
	})
	slices.SortStableFunc(found, func(a, b Overlap) int {
		return cmp.Or(address.Compare(a.Other.Address, b.Other.Address), cmp.Compare(a.weakness(), b.weakness()))
	})
	return lo.UniqBy(found, func(o Overlap) *Object { return o.Other })
}

func (o Overlap) weakness() int {
	const relations = int(Related) + 1
	switch {
	case !o.Harms:
		return 2 * relations
	case o.Doubt != "":
		return relations + int(o.Relation)
	}
	return int(o.Relation)
}

const otherProviderBlock = "They use different provider blocks, " +
	"and nothing in the plan shows that these reach different accounts or servers."

func (x *index) findByID(imported *Object) (found []Overlap) {
	for _, other := range x.byID[imported.idKey()] {
		mine, theirs := imported.before.description(), other.before.description()
		decidedByPaths := mine != nil && theirs != nil && len(mine.Paths) > 0
		if other == imported || decidedByPaths || !imported.hasIDOf(other) {
			continue
		}
		same := Overlap{Other: other, Relation: Same, Harms: other.Destroys() || other.updates()}
		if imported.isSurelyWith(other) {
			found = append(found, same)
		} else if same.Harms && !imported.IsOffline() {
			same.Doubt = otherProviderBlock
			found = append(found, same)
		}
	}
	return found
}
