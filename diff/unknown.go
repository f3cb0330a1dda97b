package diff

import (
	"maps"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/base/jsonvalue"
)

// mayBecome reports whether a partly unknown value can turn out to equal the value before it.
func mayBecome(before, after, unknown any, s shape) bool {
	if unknown == true {
		return true
	} else if !jsonvalue.AnyTrue(unknown) {
		return canonical(before, s, ignoreEmptiness) == canonical(after, s, ignoreEmptiness)
	}
	switch after := after.(type) {
	case map[string]any:
		members, isObject := before.(map[string]any)
		names := slices.Concat(slices.Collect(maps.Keys(members)), slices.Collect(maps.Keys(after)))
		return isObject && !slices.ContainsFunc(names, func(name string) bool {
			return !mayBecome(members[name], after[name], at(unknown, Step{Name: name}), s.member(name))
		})
	case []any:
		elements, _ := before.([]any)
		return len(elements) == len(after) && elementsMayBecome(elements, after, unknown, s)
	}
	return false
}

// elementsMayBecome pairs each new element with an old one. Only in a list must they be in the same place.
func elementsMayBecome(before, after []any, unknown any, s shape) bool {
	unknownAt := func(i int) any { return at(unknown, Step{Kind: Index, Index: i}) }
	paired := make([]bool, len(before))
	// The known elements choose first, since an unknown one fits anything.
	for _, partlyUnknown := range []bool{false, true} {
		for i := range after {
			if jsonvalue.AnyTrue(unknownAt(i)) != partlyUnknown {
				continue
			}
			found := false
			for offset := 0; offset < len(before) && !found && (offset == 0 || s.kind != kindList); offset++ {
				if j := (i + offset) % len(before); !paired[j] && mayBecome(before[j], after[i], unknownAt(i), s.element(i)) {
					paired[j], found = true, true
				}
			}
			if !found {
				return false
			}
		}
	}
	return true
}

// hasConfiguredUnknown reports whether some unknown part of a value can come only from the configuration.
func hasConfiguredUnknown(unknown any, s shape) bool {
	switch unknown := unknown.(type) {
	case map[string]any:
		for name, member := range unknown {
			if hasConfiguredUnknown(member, s.member(name)) {
				return true
			}
		}
	case []any:
		for i, element := range unknown {
			if hasConfiguredUnknown(element, s.element(i)) {
				return true
			}
		}
	}
	return unknown == true && s.configured
}
