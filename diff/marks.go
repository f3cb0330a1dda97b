package diff

import (
	"maps"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/base/jsonvalue"
)

// secrets is a set of strings and numbers in canonical form. A marked value can
// have a bare twin at another index or key, or in an attribute to which the
// provider copied it, so twins are recognised by value.
type secrets map[string]bool

// minDistinctive is the length from which an equal string in another attribute
// is taken for a copy and not for chance.
const minDistinctive = 6

// withSecrets adds the pair's own sensitive values to those it knows of.
func (p pair) withSecrets() pair {
	known := secrets{}
	maps.Copy(known, p.secrets)
	for _, side := range []any{p.before, p.after} {
		eachLeaf(side, p.shape, p.marks, func(leaf any, sensitive bool) {
			_, isBool := leaf.(bool)
			text, _ := leaf.(string)
			if sensitive && !isBool && leaf != "" && (!p.resource || len(text) >= minDistinctive) {
				known[canonical(leaf, shape{}, exact)] = true
			}
		})
	}
	p.secrets = known
	return p
}

// holdsSecret reports whether showing either side could give a secret away.
func (p pair) holdsSecret() bool {
	found := marked(p.shape, p.marks)
	for _, side := range []any{p.before, p.after} {
		eachLeaf(side, p.shape, p.marks, func(leaf any, sensitive bool) {
			found = found || sensitive || p.secrets[canonical(leaf, shape{}, exact)]
		})
	}
	// The elements of a set line up with their own side's marks only: the twin
	// of a marked unknown may be anywhere.
	return found || slices.ContainsFunc(p.marks, jsonvalue.AnyTrue) && jsonvalue.AnyTrue(p.unknown)
}

// eachLeaf visits every primitive that is not null, and every key of a
// sensitive map.
func eachLeaf(value any, s shape, marks []any, visit func(leaf any, sensitive bool)) {
	sensitive := marked(s, marks)
	if sensitive {
		marks = []any{true}
	}
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for name, member := range value {
			if sensitive && s.kind != kindObject {
				visit(name, true)
			}
			eachLeaf(member, s.member(name), marksAt(marks, Step{Name: name}), visit)
		}
	case []any:
		for i, element := range value {
			eachLeaf(element, s.element(i), marksAt(marks, Step{Kind: Index, Index: i}), visit)
		}
	default:
		visit(value, sensitive)
	}
}

func marked(s shape, marks []any) bool {
	return s.sensitive || slices.Contains(marks, any(true))
}

// markAt narrows a mirror of marks. A mark on the whole is on every part.
func markAt(mirror any, step Step) any {
	if mirror == true {
		return true
	}
	return at(mirror, step)
}

func marksAt(mirrors []any, step Step) []any {
	var narrowed []any
	for _, mirror := range mirrors {
		if mark := markAt(mirror, step); mark != nil {
			narrowed = append(narrowed, mark)
		}
	}
	return narrowed
}
