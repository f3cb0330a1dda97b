package origin

import (
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
)

var null = cty.NullVal(cty.DynamicPseudoType)

// valueAt gives a part of a value, or null if there is none.
func valueAt(value cty.Value, path ...cty.Value) cty.Value {
	for _, key := range path {
		var diags hcl.Diagnostics
		if value, diags = hcl.Index(value, key, nil); diags.HasErrors() {
			return null
		}
	}
	return value
}

// keyText gives a key or an index as text, or "" for any other value.
func keyText(key cty.Value) string {
	if !ctyvalue.Present(key) {
		return ""
	}
	if text, err := convert.Convert(key, cty.String); err == nil {
		return text.AsString()
	}
	return ""
}

// position gives the index that a key stands for in a list of some length.
func position(key cty.Value, length int) (int, bool) {
	i, err := strconv.Atoi(keyText(key))
	return i, err == nil && 0 <= i && i < length
}

func isMapping(v cty.Value) bool {
	return ctyvalue.Present(v) && (v.Type().IsMapType() || v.Type().IsObjectType())
}

func isSequence(v cty.Value) bool {
	return ctyvalue.Present(v) && v.CanIterateElements() && !isMapping(v)
}

func equal(a, b cty.Value) bool { return a.IsWhollyKnown() && b.IsWhollyKnown() && !differ(a, b) }

// differ reports whether two values are known to differ, once the engine has
// converted their types. A null member is as good as none.
func differ(a, b cty.Value) bool {
	switch {
	case !a.IsKnown() || !b.IsKnown():
		return false
	case a.IsNull() || b.IsNull():
		return a.IsNull() != b.IsNull()
	case isMapping(a) && isMapping(b):
		return hasDifferentMember(a, b) || hasDifferentMember(b, a)
	case !isSequence(a) || !isSequence(b):
		return a.CanIterateElements() || b.CanIterateElements() || keyText(a) != keyText(b)
	case a.Type().IsSetType() || b.Type().IsSetType():
		return len(unmatched(a, b))+len(unmatched(b, a)) > 0
	}
	return !slices.EqualFunc(a.AsValueSlice(), b.AsValueSlice(), func(x, y cty.Value) bool { return !differ(x, y) })
}

func hasDifferentMember(a, b cty.Value) bool {
	for key, member := range a.Elements() {
		if differ(member, valueAt(b, key)) {
			return true
		}
	}
	return false
}

// unmatched gives the positions of the elements of a that b lacks.
func unmatched(a, b cty.Value) []int {
	var positions []int
	others := b.AsValueSlice()
	for i, element := range a.AsValueSlice() {
		if !slices.ContainsFunc(others, func(other cty.Value) bool { return !differ(element, other) }) {
			positions = append(positions, i)
		}
	}
	return positions
}
