package advice

import (
	"reflect"
	"slices"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// pair matches n blocks with m objects. An ordered list keeps its order unless it
// has shrunk; otherwise the best scores go first.
func pair(n, m int, ordered bool, score func(i, j int) int) map[int]int {
	pairs, taken := map[int]int{}, map[int]bool{}
	if ordered && n <= m {
		for i := range n {
			pairs[i] = i
		}
		return pairs
	}
	type match struct{ i, j, score int }
	var matches []match
	for i := range n {
		for j := range m {
			matches = append(matches, match{i, j, score(i, j)})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return b.score - a.score })
	for _, match := range matches {
		if _, paired := pairs[match.i]; !paired && !taken[match.j] {
			pairs[match.i], taken[match.j] = match.j, true
		}
	}
	return pairs
}

// sharedArguments counts the block's arguments that an object has too.
func (d *draft) sharedArguments(object values) (n int) {
	for name := range d.block.Syntax.Body.Attributes {
		constant, schema := d.block.Value(name), d.schema.Attributes[name]
		if !constant.IsWhollyKnown() || constant.IsNull() || schema == nil || schema.AttributeType == cty.NilType {
			continue
		}
		own, ownErr := ctyjson.Marshal(constant, schema.AttributeType)
		value, _ := d.convert(name, object[name])
		if other, err := ctyjson.Marshal(value, schema.AttributeType); ownErr == nil && err == nil && slices.Equal(own, other) {
			n++
		}
	}
	return n
}

// similarity counts the values that two objects share. What both lack only breaks a tie.
func similarity(a, b values) (n int) {
	for name, value := range a {
		switch {
		case blank(value) && blank(b[name]):
			n++
		case reflect.DeepEqual(value, b[name]):
			n += len(a)
		}
	}
	return n
}
