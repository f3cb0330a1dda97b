package overlap

import (
	"slices"
	"strings"
)

// genericIndex holds the changing resources whose type can manage objects of any other type,
// such as a stack or a raw call to an API.
type genericIndex struct {
	// byTarget has them by the names of the objects that they may manage.
	byTarget map[string][]*Object
	// unlimited are those whose values do not say which objects they manage.
	unlimited []*Object
}

func (x *genericIndex) addGeneric(o *Object) {
	changesContent := o.updates() && slices.ContainsFunc(o.changedArguments(), func(argument string) bool {
		return !slices.Contains(o.facts.LabelAttributes, argument)
	})
	if !o.Destroys() && !o.creates() && !changesContent {
		return
	}
	// A new resource with no known targets, such as a new stack, makes objects of its own.
	before, anyObject := o.facts.GenericTargets(o.typeName, o.before.Values)
	after, _ := o.facts.GenericTargets(o.typeName, o.after.Values)
	if anyObject {
		x.unlimited = append(x.unlimited, o)
	}
	for _, target := range slices.Concat(before, after) {
		x.byTarget[folded(target)] = append(x.byTarget[folded(target)], o)
	}
}

func (x *genericIndex) findGeneric(imported *Object) (found []Overlap) {
	add := func(others []*Object, doubt string) {
		for _, other := range others {
			if !imported.isInOtherScope(other) {
				found = append(found, Overlap{Other: other, Relation: Related, Harms: true, Doubt: doubt})
			}
		}
	}
	for _, own := range []string{imported.id(), imported.before.globalName(), imported.before.text("name")} {
		if folded(own) != "" {
			add(x.byTarget[folded(own)], "That resource can manage an object of any type, and it names this one.")
		}
	}
	add(x.unlimited, "That resource can hold objects of any type, and the plan does not show which ones it holds.")
	return found
}

// folded leaves out the differences between two names that many servers ignore: case, and slashes at either end.
func folded(name string) string { return strings.ToLower(strings.Trim(name, "/")) }
