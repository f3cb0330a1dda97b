package origin

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hcledit"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
)

// Owner says whose text a change is in.
type Owner int

// The owners, from the nearest to the furthest.
const (
	// InRoot is the root module, or a .tfvars file.
	InRoot Owner = iota
	// Outside is a variable's value from a flag, the environment or JSON.
	Outside
	// InLocalModule is a child module that is called by a path.
	InLocalModule
	// InFetchedModule is a module that the engine downloads.
	InFetchedModule
)

type action int

const (
	replaceValue action = iota
	wrapInMerge
	addMember
	addElement
	addBlock
	removeMember
	renameMember
)

// Change is one change of the user's text.
type Change struct {
	// File has no existing path when the Owner is Outside.
	File *hcledit.File
	// Range is what is replaced or removed, or the whole of what is added to.
	Range hcl.Range
	Owner Owner
	// Module is the address of the module instance that the text was followed into.
	Module string
	// Name is what the user calls the value, such as workers.billing.timeout. Call is
	// set if that is an argument of a module call, and Variable if it is a root variable.
	Name, Call, Variable string
	// Value is the new value, and Old the one that is given up.
	Value, Old cty.Value
	// Text, if set, is how to write Value.
	Text string
	// Overrides is set when something that the user wrote is replaced, removed or shadowed.
	Overrides bool
	// Reference is the text that is given up, if that is more than a constant.
	Reference string
	// Ignores lists the paths that the change adds to ignore_changes.
	Ignores []string

	action    action
	enclosure *hcledit.Enclosure
	member    string
	tuple     *hclsyntax.TupleConsExpr
	// goal is applied to base to give the value that is written.
	goal goal
	base cty.Value
	// iterator is set, in place of all else but goal, for a change of the element of
	// a dynamic block that is still to be added.
	iterator *hclsyntax.Block
}

func (s *scope) change(action action, r hcl.Range, g goal) Change {
	return Change{
		File: s.tracer.files[r.Filename], Range: r, Owner: s.owner, Module: s.address,
		Name: extend(g.name, g.path...), Call: g.call, Variable: g.variable, Value: g.value, Old: null, action: action, goal: g, base: null,
	}
}

// Removes reports whether the change takes something out.
func (c Change) Removes() bool { return c.action == removeMember || c.goal.operation == drop }

// Appends reports whether the change adds an element to a list.
func (c Change) Appends() bool { return c.action == addElement || c.goal.operation == push }

// AddsBlock reports whether the change adds a nested block.
func (c Change) AddsBlock() bool { return c.action == addBlock }

// Renames reports whether the change gives an argument the name in Text.
func (c Change) Renames() bool { return c.action == renameMember }

// TakesExpression reports whether Text may be set to an expression for Value.
func (c Change) TakesExpression() bool {
	return c.Variable == "" && !c.Removes() && !c.Renames() && len(c.goal.path) == 0 && c.goal.operation == set
}

// slot identifies the text that a change writes. Changes of one slot are written together.
func (c Change) slot() string {
	return fmt.Sprint(c.Range.Filename, " ", c.Range.Start.Byte, " ", c.Range.End.Byte, " ", c.action, " ", c.member)
}

// Place is equal for changes of the same value, whatever they make of it.
func (c Change) Place() string { return c.slot() + extend(" ", c.goal.path...) }

// Key is equal for changes that have the same effect.
func (c Change) Key() string {
	if c.Text == "" && c.Value != cty.NilVal && c.Value.IsWhollyKnown() {
		return c.Place() + " = " + c.write(c.Value)
	}
	return c.Place() + " = " + c.Text
}

// Line is where the change shows.
func (c Change) Line() int {
	if c.action == addMember && c.enclosure.IsFile() {
		return c.Range.End.Line
	}
	return c.Range.Start.Line
}

// write calls no function in a .tfvars file, which allows none.
func (c Change) write(value cty.Value) string {
	text := string(hclgen.Tokens(value, hclgen.Style{JSONEncode: c.Variable == ""}).Bytes())
	if short := OneLine(value); len(short) <= maxOneLine && !strings.Contains(text, "jsonencode(") {
		return short
	}
	return text
}

// maxOneLine is the length of the longest collection that is written on one line.
const maxOneLine = 60

// OneLine writes a known value on one line.
func OneLine(value cty.Value) string {
	if ctyvalue.IsEmpty(value) || !value.CanIterateElements() {
		return string(hclgen.Tokens(value, hclgen.Style{}).Bytes())
	}
	var parts []string
	for key, element := range value.Elements() {
		if isMapping(value) {
			parts = append(parts, hclgen.Key(key.AsString())+" = "+OneLine(element))
		} else {
			parts = append(parts, OneLine(element))
		}
	}
	if isMapping(value) {
		return "{ " + strings.Join(parts, ", ") + " }"
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

// Conflicts gives the keys of the changes that cannot be made together with some other.
func Conflicts(changes []Change) map[string]bool {
	changes = lo.UniqBy(changes, Change.Key)
	slices.SortStableFunc(changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Range.Filename, b.Range.Filename), a.Range.Start.Byte-b.Range.Start.Byte, b.Range.End.Byte-a.Range.End.Byte)
	})
	conflicts, bySlot := map[string]bool{}, map[string][]Change{}
	for i, c := range changes {
		var rivals []Change
		if c.action == replaceValue || c.action == removeMember {
			for _, inner := range changes[i+1:] {
				if inner.Range.Filename != c.Range.Filename || inner.Range.Start.Byte >= c.Range.End.Byte {
					break
				}
				if inner.slot() != c.slot() {
					rivals = append(rivals, inner)
				}
			}
		}
		if !c.Appends() && !c.AddsBlock() {
			for _, other := range bySlot[c.slot()] {
				if a, b := extend("x", c.goal.path...), extend("x", other.goal.path...); diff.Covers(a, b) || diff.Covers(b, a) {
					rivals = append(rivals, other)
				}
			}
			bySlot[c.slot()] = append(bySlot[c.slot()], c)
		}
		for _, rival := range rivals {
			conflicts[c.Key()], conflicts[rival.Key()] = true, true
		}
	}
	return conflicts
}
