//go:build slow

package estatetest

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
)

// changes is one estate's part of a plan, by address.
type changes map[string]*tfjson.Change

// object is the attributes of a resource, as JSON has them.
type object = map[string]any

func asObject(value any) object {
	o, _ := value.(object)
	return o
}

func (c changes) addresses() []string { return slices.Sorted(maps.Keys(c)) }

func (c changes) String() string {
	var lines []string
	for _, address := range c.addresses() {
		change := c[address]
		if change.Importing != nil {
			lines = append(lines, fmt.Sprintf("import %s %v", address, change.Actions))
		} else if !change.Actions.NoOp() {
			lines = append(lines, fmt.Sprintf("%s %v", address, change.Actions))
		}
	}
	return strings.Join(lines, ", ")
}

// harm says what an apply did to the objects that it imported, from its plan and from the plan after it.
func harm(applied, next changes) []string {
	var harms []string
	for _, address := range applied.addresses() {
		imported, now := applied[address], next[address]
		if imported.Importing == nil {
			continue
		}
		switch {
		case !imported.Actions.NoOp():
			harms = append(harms, fmt.Sprintf("the apply did %v to %s", imported.Actions, address))
		case now == nil || now.Before == nil:
			harms = append(harms, address+" is gone after the apply")
		case !now.Actions.NoOp():
			harms = append(harms, fmt.Sprintf("%s changed: the next plan would %v it", address, now.Actions))
		default:
			before, after := asObject(imported.Before), asObject(now.Before)
			for _, name := range slices.Sorted(maps.Keys(before)) {
				if !stillHolds(before[name], after[name]) {
					harms = append(harms, fmt.Sprintf("%s.%s lost %v", address, name, before[name]))
				}
			}
		}
	}
	return harms
}

// stillHolds says whether all of an earlier value is in a later one. A collection may grow, because
// a parent that lists its children is unharmed by a new one.
func stillHolds(before, after any) bool {
	switch before := before.(type) {
	case nil:
		return true
	case object:
		for name, value := range before {
			if !stillHolds(value, asObject(after)[name]) {
				return false
			}
		}
		return true
	case []any:
		elements, _ := after.([]any)
		for _, value := range before {
			if !slices.ContainsFunc(elements, func(element any) bool { return stillHolds(value, element) }) {
				return false
			}
		}
		return true
	}
	return before == after
}

// worsened says how a plan is worse than an earlier one: it destroys or creates what that did not,
// no longer imports something, or gives an attribute a new value that that did not.
func worsened(earlier, later changes) []string {
	var worse []string
	for _, address := range earlier.addresses() {
		if earlier[address].Importing != nil && (later[address] == nil || later[address].Importing == nil) {
			worse = append(worse, address+" is no longer imported")
		}
	}
	for _, address := range later.addresses() {
		was, is := earlier[address], later[address]
		if is.Actions.NoOp() {
			continue
		}
		if was == nil {
			was = &tfjson.Change{Actions: tfjson.Actions{tfjson.ActionNoop}}
		}
		gains := func(action tfjson.Action) bool {
			return slices.Contains(is.Actions, action) && !slices.Contains(was.Actions, action)
		}
		if was.Actions.NoOp() || gains(tfjson.ActionDelete) || gains(tfjson.ActionCreate) {
			worse = append(worse, fmt.Sprintf("%s was %v, and is %v", address, was.Actions, is.Actions))
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(asObject(is.After))) {
			value := asObject(is.After)[name]
			if !reflect.DeepEqual(value, asObject(is.Before)[name]) &&
				!reflect.DeepEqual(value, asObject(was.After)[name]) {
				worse = append(worse, fmt.Sprintf("%s.%s now changes to %v", address, name, value))
			}
		}
	}
	return worse
}

// sameObject compares what an import read with what the setup made. Some types make up an id of
// their own on import, and for those all the other strings and numbers must agree.
func sameObject(imported, made object) bool {
	if imported["id"] == made["id"] {
		return true
	}
	for name, value := range made {
		if name != "id" && value != "" && imported[name] != nil && !stillHolds(value, imported[name]) {
			return false
		}
	}
	return true
}
