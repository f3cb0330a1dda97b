package overlap

import (
	"slices"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers/parts"
)

// effectKind is what a resource does to the thing at a path.
type effectKind int

const (
	// manages changes nothing.
	manages effectKind = iota
	// writes creates or updates the thing.
	writes
	// removes takes away the thing, and all that is below it.
	removes
)

// effect is one thing that a described resource does in the apply.
type effect struct {
	by   *Object
	kind effectKind
	path parts.Path
	// argument is the inline argument that has the effect, if one does.
	argument string
	// spares holds the keys of the paths below path that are not removed.
	spares map[string]bool
	// uncertain is set if the things that are spared are not all known yet.
	uncertain bool
}

// pathIndex holds the effects of the described resources.
type pathIndex struct {
	// at has each effect under the known part of its path.
	at map[string][]effect
	// below has the effects that change something, under each shorter path that has a name.
	below map[string][]effect
	// wholes has the existing objects by their paths, and lists has the paths of their inline arguments.
	wholes map[string]*Object
	lists  map[string]bool
}

func newPathIndex() pathIndex {
	return pathIndex{map[string][]effect{}, map[string][]effect{}, map[string]*Object{}, map[string]bool{}}
}

func (x pathIndex) add(e effect, paths ...parts.Path) {
	for _, e.path = range paths {
		known := e.path.Known()
		if len(known) == len(e.path) || e.by.mayBeAbout(e) {
			x.at[known.Key()] = append(x.at[known.Key()], e)
		}
		for n := 2; n <= min(len(known), len(e.path)-1) && e.kind != manages; n++ {
			x.below[known[:n].Key()] = append(x.below[known[:n].Key()], e)
		}
	}
}

// mayBeAbout reports whether an effect whose path is not wholly known may be on something that exists.
func (o *Object) mayBeAbout(e effect) bool {
	d := o.after.description()
	if d == nil {
		return false
	} else if d.Adopts != nil {
		return e.kind == removes && !slices.Contains(lo.Values(d.Adopts), parts.Unknown)
	}
	return !d.IsWhole() && o.mayNameExisting(d.Arguments...)
}

func (x pathIndex) addPaths(o *Object) {
	before := o.before.description()
	if before != nil {
		x.add(effect{by: o, kind: manages}, before.Paths...)
		for _, path := range before.Paths {
			if len(path) == 2 {
				x.wholes[path.Key()] = o
			}
		}
		for _, in := range before.Inline {
			x.lists[in.At.Key()] = true
		}
		if o.Destroys() {
			x.add(effect{by: o, kind: removes}, slices.Concat(before.Paths, before.Deletes)...)
		}
	}
	if !o.creates() && !o.updates() {
		return
	}
	switch after := o.after.description(); {
	case after != nil && o.creates():
		x.addCreate(o, after)
	case after != nil && before != nil:
		x.addUpdate(o, before, after)
	}
}

func (x pathIndex) addCreate(o *Object, d *parts.Description) {
	x.add(effect{by: o, kind: writes}, d.Paths...)
	unknown, _ := o.after.Unknown.(map[string]any)
	for _, in := range d.Inline {
		removal := effect{by: o, kind: removes, argument: in.Argument}
		if d.Adopts != nil {
			x.add(removal, in.At)
			continue
		}
		if unknown[in.Argument] == true {
			if set, _ := o.sets(in.Argument); !set {
				continue
			}
		} else if o.after.Known[in.Argument] == nil {
			continue
		}
		removal.spares = map[string]bool{}
		removal.uncertain = unknown[in.Argument] == true || o.mayNameExisting(in.Argument)
		for _, member := range in.Members {
			removal.spares[member.Path.Key()] = true
			if !in.At.Covers(member.Path) && len(d.Paths) > 0 {
				// The new object takes this from whichever has it now.
				x.add(effect{by: o, kind: writes, argument: in.Argument}, member.Path)
			}
		}
		x.add(removal, in.At)
	}
}

func (x pathIndex) addUpdate(o *Object, before, after *parts.Description) {
	changed := o.changedArguments()
	lost := missingFrom(after.Paths, before.Paths, parts.Path.Key)
	gained := missingFrom(before.Paths, after.Paths, parts.Path.Key)
	if len(lost)+len(gained) == 0 {
		gained = after.Paths
	}
	for _, argument := range changed {
		if slices.Contains(before.Arguments, argument) {
			x.add(effect{by: o, kind: removes, argument: argument}, lost...)
		}
	}
	x.add(effect{by: o, kind: writes}, gained...)

	for _, was := range before.Inline {
		i := slices.IndexFunc(after.Inline, func(in parts.Inline) bool { return in.Argument == was.Argument })
		if i < 0 || !slices.Contains(changed, was.Argument) {
			continue
		}
		e := effect{by: o, kind: removes, argument: was.Argument}
		if !was.IsList {
			x.add(e, was.At)
		}
		unknown, _ := o.after.Unknown.(map[string]any)
		e.uncertain = unknown[was.Argument] == true || o.mayNameExisting(was.Argument)
		key := func(m parts.Member) string { return m.Path.Key() + "\x00" + m.Detail }
		for _, member := range missingFrom(after.Inline[i].Members, was.Members, key) {
			x.add(e, member.Path)
		}
		for _, member := range missingFrom(was.Members, after.Inline[i].Members, key) {
			x.add(effect{by: o, kind: writes, argument: was.Argument}, member.Path)
		}
	}
}

// missingFrom lists the items that a list does not have.
func missingFrom[T any](list, items []T, key func(T) string) []T {
	has := map[string]bool{}
	for _, item := range list {
		has[key(item)] = true
	}
	return lo.Reject(items, func(item T, _ int) bool { return has[key(item)] })
}

// covering lists the effects on a path, and on the things that it is a part of.
func (x pathIndex) covering(path parts.Path) (effects []effect) {
	for n := 0; n <= len(path); n++ {
		for _, e := range x.at[path[:n].Key()] {
			if e.path.Covers(path) && (e.kind == removes || len(e.path) == len(path)) {
				effects = append(effects, e)
			}
		}
	}
	return effects
}

// hasInline reports whether some object has an argument that could control an import.
func (x pathIndex) hasInline(imported *Object) bool {
	d := imported.before.description()
	return d != nil && slices.ContainsFunc(d.Paths, func(path parts.Path) bool {
		for n := 3; n <= len(path); n++ {
			if x.lists[path[:n].Key()] {
				return true
			}
		}
		return false
	})
}

func (x pathIndex) findByPaths(imported *Object) (found []Overlap) {
	d := imported.before.description()
	if d == nil {
		return nil
	}
	for _, path := range d.Paths {
		for _, e := range x.covering(path) {
			if slices.ContainsFunc(d.Paths, func(p parts.Path) bool { return e.spares[p.Key()] }) {
				continue
			}
			o := Overlap{Other: e.by, Relation: Same, Harms: e.kind != manages}
			if e.argument != "" {
				o.Relation, o.Arguments = Holder, []string{e.argument}
			} else if len(e.path) < len(path) ||
				e.kind == removes && slices.ContainsFunc(e.by.before.description().Deletes, e.path.Covers) {
				o.Relation = Parent
			}
			found = x.appendIfMet(found, o, imported, path, e)
		}
	}
	for _, in := range d.Inline {
		found = append(found, x.findInInline(imported, in)...)
	}
	return found
}

// findInInline finds the changes to things that one of the import's own arguments controls.
func (x pathIndex) findInInline(imported *Object, in parts.Inline) (found []Overlap) {
	members := map[string]bool{}
	for _, member := range in.Members {
		members[member.Path.Key()] = true
	}
	sparesAll := func(e effect) bool {
		return e.spares != nil && in.IsList &&
			!slices.ContainsFunc(in.Members, func(m parts.Member) bool { return !e.spares[m.Path.Key()] })
	}
	for _, e := range slices.Concat(x.covering(in.At), x.below[in.At.Key()]) {
		if e.by == imported || e.kind == manages || sparesAll(e) {
			continue
		}
		o := Overlap{Other: e.by, Relation: Parent, Harms: true}
		if len(e.path) >= len(in.At) {
			may, certain := imported.sets(in.Argument)
			if !may || e.kind == writes && !e.by.exists() && members[e.path.Key()] {
				continue
			}
			o.Relation, o.Arguments = Part, []string{in.Argument}
			if !certain {
				o.Doubt = "A saved plan does not show whether the import's block sets " + in.Argument +
					". `tfroundtrip check` in the root module can tell."
			}
		}
		found = x.appendIfMet(found, o, imported, in.At, e)
	}
	return found
}

// hasNamesake reports whether another object has the same paths and yet another global name,
// which shows that it is on another server.
func (o *Object) hasNamesake(other *Object) bool {
	mine, theirs := o.before.description(), other.before.description()
	return theirs != nil && differ(o.before.globalName(), other.before.globalName()) &&
		slices.EqualFunc(mine.Paths, theirs.Paths, slices.Equal)
}

// appendIfMet adds an overlap unless the effect is shown to be on another thing of the same name.
func (x pathIndex) appendIfMet(found []Overlap, o Overlap, imported *Object, path parts.Path, e effect) []Overlap {
	name := path[1]
	if e.by == imported || imported.isApartFrom(e.by, name) || imported.hasNamesake(e.by) {
		return found
	}
	named := len(e.path.Known()) > 1
	if holder := x.wholes[path[:2].Key()]; !named && holder != nil {
		// The plan has the object that the import belongs to, and so shows whether that is the one to be adopted.
		for attribute, value := range e.by.after.description().Adopts {
			named = true
			if differ(value, holder.before.text(attribute)) {
				return found
			}
		}
	}
	switch {
	case o.Doubt != "":
	case !named || e.uncertain || o.Relation != Part && len(e.path.Known()) < len(e.path) && e.argument == "":
		o.Doubt = "What that resource will manage is not known until the apply."
	case !imported.facts.IsUnique(name) && !imported.isSurelyWith(e.by):
		o.Doubt = otherProviderBlock
	}
	if o.Doubt != "" && !o.Harms {
		return found
	}
	return append(found, o)
}
