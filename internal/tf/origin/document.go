package origin

import (
	"maps"
	"slices"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
)

// substitution is a value, or a list of values, that two documents differ in.
type substitution struct{ old, wanted cty.Value }

// followData continues at the arguments of a data source that renders a JSON document, such
// as a policy. Only the provider knows how it does that, so each value that must change is
// looked for among the arguments. The goal's path starts at the data source's type.
func (s *scope) followData(g goal) []Option {
	if len(g.path) < 3 || g.operation != set {
		return nil
	}
	typeName, name := keyText(g.path[0]), keyText(g.path[1])
	syntax := s.module.data[typeName+"."+name]
	if syntax == nil {
		return nil
	}
	block := &Block{Syntax: syntax, scope: s.scope, path: "data." + typeName + "." + name + "."}
	if block.Repeats() {
		block.scope = s.scope.repeated(syntax, g.path[2])
	}
	current := decode(valueAt(s.value([]string{"data", typeName, name}), g.path[2:]...))
	if !isMapping(current) {
		return nil
	}
	needed := substitutions(current, decode(g.value))
	if len(needed) == 0 {
		return nil
	}
	return allOf(lo.Map(needed, func(sub substitution, _ int) []Option { return block.substitute(sub) })...)
}

// decode gives null for what is no JSON text.
func decode(text cty.Value) cty.Value {
	if ctyvalue.Present(text) && text.Type() == cty.String {
		if document, err := stdlib.JSONDecode(text); err == nil {
			return document
		}
	}
	return null
}

// substitutions descends as far as two documents have the same shape.
func substitutions(old, wanted cty.Value) []substitution {
	var keys []cty.Value
	switch {
	case sameValues(old, wanted):
		return nil
	case isMapping(old) && isMapping(wanted):
		for _, name := range slices.Sorted(maps.Keys(lo.Assign(old.AsValueMap(), wanted.AsValueMap()))) {
			keys = append(keys, cty.StringVal(name))
		}
	case isSequence(old) && isSequence(wanted) && old.LengthInt() == wanted.LengthInt() && slices.ContainsFunc(old.AsValueSlice(), isMapping):
		for key := range old.Elements() {
			keys = append(keys, key)
		}
	default:
		return []substitution{{old, wanted}}
	}
	return lo.FlatMap(keys, func(key cty.Value, _ int) []substitution {
		return substitutions(valueAt(old, key), valueAt(wanted, key))
	})
}

// asList makes a list of a single value, as a document may write a list of one that way.
func asList(value cty.Value) cty.Value {
	if isSequence(value) {
		return value
	}
	return cty.TupleVal([]cty.Value{value})
}

// sameValues reports whether two lists have the same elements, in any order.
func sameValues(a, b cty.Value) bool {
	a, b = asList(a), asList(b)
	return a.IsWhollyKnown() && b.IsWhollyKnown() && len(unmatched(a, b))+len(unmatched(b, a)) == 0
}

// substitute lists the ways to change an argument, at any depth, that has the old value.
func (b *Block) substitute(sub substitution) []Option {
	if ctyvalue.IsEmpty(sub.old) || ctyvalue.IsEmpty(sub.wanted) {
		return nil
	}
	var options []Option
	for _, name := range slices.Sorted(maps.Keys(b.Syntax.Body.Attributes)) {
		switch value := b.Value(name); {
		case name == "count" || name == "for_each" || !sameValues(value, sub.old):
		case isSequence(value):
			options = append(options, b.Set(name, asList(sub.wanted))...)
		case !isSequence(sub.wanted):
			options = append(options, b.Set(name, sub.wanted)...)
		}
	}
	for _, name := range b.NestedTypes() {
		nested, _ := b.Nested(name)
		for _, inner := range nested {
			options = append(options, inner.substitute(sub)...)
		}
	}
	return options
}
