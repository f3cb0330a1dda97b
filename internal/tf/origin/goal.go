package origin

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
)

type operation int

const (
	// set makes the part at the path equal to the value.
	set operation = iota
	// drop takes out the member or element at the path.
	drop
	// push adds the value to the end of the list at the path.
	push
)

// goal is a wanted change of the value of an expression.
type goal struct {
	operation operation
	path      []cty.Value
	value     cty.Value

	// name is what the user calls the expression, such as local.owners.mailer.
	name string
	// call is the module call that the expression is an argument of, and variable
	// the root variable that it gives a value to.
	call, variable string
}

// below gives the same goal for an expression that holds this one under some keys.
func (g goal) below(keys ...cty.Value) goal {
	g.path = slices.Concat(keys, g.path)
	return g
}

// enter gives the same goal for the member or element that the path starts with.
func (g goal) enter() goal {
	g.name, g.path = extend(g.name, g.path[0]), g.path[1:]
	return g
}

// at gives the same goal for the start of a local or an argument.
func (g goal) at(name string) goal {
	g.name, g.call, g.variable = name, "", ""
	return g
}

// to gives a goal that sets a whole value.
func (g goal) to(value cty.Value) goal {
	g.operation, g.path, g.value = set, nil, value
	return g
}

func extend(name string, keys ...cty.Value) string {
	for _, key := range keys {
		switch text := keyText(key); {
		case key.Type() == cty.Number:
			name += "[" + text + "]"
		case hclgen.Key(text) == text:
			name += "." + text
		default:
			name += "[" + hclgen.Key(text) + "]"
		}
	}
	return name
}

// apply gives a value as it is once the goal is reached. Members that are missing
// on the way are made.
func (g goal) apply(value cty.Value) cty.Value {
	var elements []cty.Value
	if isSequence(value) {
		elements = value.AsValueSlice()
	}
	switch {
	case len(g.path) == 0 && g.operation == push:
		return cty.TupleVal(append(elements, g.value))
	case len(g.path) == 0 && g.operation == drop:
		return null
	case len(g.path) == 0:
		return g.value
	}
	dropped, key := g.operation == drop && len(g.path) == 1, g.path[0]
	g.path = g.path[1:]
	if isSequence(value) {
		if i, found := position(key, len(elements)); found && dropped {
			elements = slices.Delete(elements, i, i+1)
		} else if found {
			elements[i] = g.apply(elements[i])
		}
		return cty.TupleVal(elements)
	}
	members := map[string]cty.Value{}
	if isMapping(value) {
		maps.Copy(members, value.AsValueMap())
	}
	members[keyText(key)] = g.apply(members[keyText(key)])
	if dropped {
		delete(members, keyText(key))
	}
	return cty.ObjectVal(members)
}

// split turns a goal for a whole collection into goals for the parts that differ,
// so that the others keep their text. A set has no positions, and is split only
// further back, where it is written as a list.
func (g goal) split(current cty.Value) []goal {
	var parts []goal
	part := func(operation operation, value cty.Value, keys ...cty.Value) {
		p := g
		p.operation, p.path, p.value = operation, slices.Concat(g.path, keys), value
		parts = append(parts, p)
	}
	switch {
	case g.operation != set:
	case isMapping(current) && isMapping(g.value):
		for key, member := range current.Elements() {
			if !member.IsNull() && valueAt(g.value, key).IsNull() {
				part(drop, null, key)
			}
		}
		for key, wanted := range g.value.Elements() {
			if !wanted.IsNull() && !equal(valueAt(current, key), wanted) {
				part(set, wanted, key)
			}
		}
	case isSequence(current) && isSequence(g.value) && !current.Type().IsSetType():
		wanted := g.value.AsValueSlice()
		surplus, missing := unmatched(current, g.value), unmatched(g.value, current)
		for n, i := range surplus {
			if index := cty.NumberIntVal(int64(i)); n < len(missing) {
				part(set, wanted[missing[n]], index)
			} else {
				part(drop, null, index)
			}
		}
		for _, i := range missing[min(len(surplus), len(missing)):] {
			part(push, wanted[i])
		}
	}
	return parts
}
