package mutate

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// mutation is one change to one reply.
type mutation struct {
	// reply is the reply's ID in the recording.
	reply  int
	at     path
	change result.MutationChange
	// after counts the unchanged answers that come first.
	after int
}

// mutations lists the changes that can be made to a body.
func (d *document) mutations(reply int) (all []*mutation) {
	seen := map[string]bool{}
	d.root.walk(nil, func(at path, n *node) {
		for _, change := range d.changesOf(at, n) {
			if key := fmt.Sprintf("%s %q", change, []string(at)); !seen[key] {
				seen[key], all = true, append(all, &mutation{reply: reply, at: at, change: change})
			}
		}
	})
	return all
}

func (d *document) changesOf(at path, n *node) (changes []result.MutationChange) {
	null := d.format.null()
	isField := len(at) > 0 && at[len(at)-1] != anyElement
	add := func(change result.MutationChange, applies bool) {
		if applies {
			changes = append(changes, change)
		}
	}
	add(result.OmitObject, isField && n.kind != scalar)
	add(result.OmitField, isField && n.kind == scalar)
	add(result.EmptyList, n.kind == list && len(n.children) > 0)
	add(result.EmptyObject, n.kind == object && len(n.children) > 0)
	add(result.NewEnum, isEnum(n))
	add(result.NullValue, isField && null != nil && !bytes.Equal(n.raw, null))
	add(result.NullElement, n.kind == list && null != nil)
	return changes
}

var (
	enumValue     = regexp.MustCompile(`^[A-Za-z][\w-]{1,39}$`)
	enumCapitals  = regexp.MustCompile(`^[A-Z]{2,}(_[A-Z0-9]+)*$`)
	enumFieldName = regexp.MustCompile(`(?i)(type|kind|state|status|mode|protocol|class|tier|method|format|strategy|scheme|phase)$`)
)

// isEnum guesses from a string and its name, since a reply carries no schema.
func isEnum(n *node) bool {
	return enumCapitals.MatchString(n.text) || enumValue.MatchString(n.text) && enumFieldName.MatchString(n.name)
}

const newEnumValue = "NEW_VALUE"

// with returns the body with some changes made.
func (d *document) with(mutations []*mutation) []byte {
	root := d.root
	for _, m := range mutations {
		root = root.edit(m.at, func(n node) *node {
			switch m.change {
			case result.OmitObject, result.OmitField:
				return nil
			case result.EmptyList, result.EmptyObject:
				n.children = nil
			case result.NewEnum:
				n.kind, n.children, n.raw = scalar, nil, d.format.text(newEnumValue)
			case result.NullValue:
				n.kind, n.children, n.raw = scalar, nil, d.format.null()
			case result.NullElement:
				if n.kind == list {
					n.children = append([]*node{{raw: d.format.null()}}, n.children...)
				}
			}
			return &n
		})
	}
	return d.format.write(root)
}

// mayHide reports whether one of two changes could keep a provider from reaching the
// other, as when it reads a rule's target only if the rule has a type. That holds for
// all that is inside the object around a change.
func (m *mutation) mayHide(other *mutation) bool {
	if m.change == result.NotFound || other.change == result.NotFound {
		return true
	}
	around := func(p path) path { return p[:max(len(p)-1, 0)] }
	return m.reply == other.reply && (m.at.startsWith(around(other.at)) || other.at.startsWith(around(m.at)))
}

// resembles reports whether a change is at the place of another, or empties the object around it.
func (m *mutation) resembles(other *mutation) bool {
	return m.reply == other.reply && (slices.Equal(m.at, other.at) || m.change == result.EmptyObject && other.at.startsWith(m.at))
}

// compareMutations puts the likelier first, and then the one that changes less.
func compareMutations(a, b *mutation) int {
	return cmp.Or(a.change.Rank()-b.change.Rank(), len(b.at)-len(a.at), a.after-b.after, a.reply-b.reply, slices.Compare(a.at, b.at))
}

// Describe says in words what a mutation does, as in "the reply to ec2 DescribeVpcs leaves out vpcSet".
func Describe(m result.Mutation) string {
	place := cmp.Or(m.Path, "its body")
	text := "the reply to " + m.Call + " " + map[result.MutationChange]string{
		result.OmitObject:  "leaves out " + place,
		result.OmitField:   "leaves out " + place,
		result.EmptyList:   "has an empty list as " + place,
		result.EmptyObject: "has an object with no fields as " + place,
		result.NotFound:    `is "not found"`,
		result.NewEnum:     "has an unknown value as " + place,
		result.NullValue:   "has null as " + place,
		result.NullElement: "has a null element in " + place,
	}[m.Change]
	if m.After > 0 {
		text += fmt.Sprintf(", from call %d on", m.After+1)
	}
	parts := []string{text}
	for _, also := range m.Also {
		parts = append(parts, Describe(also))
	}
	return strings.Join(parts, ", and ")
}
