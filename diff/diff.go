// Package diff turns Terraform's JSON plans and states into changes of single
// attributes. It is pure: it runs nothing and does not alter its input.
//
// Decode plans and states with UseJSONNumber, or numbers beyond 2^53 have lost
// digits before they arrive here.
//
// A change is reported at the deepest path that both sides share. So a set, a
// list whose length changes, and a value that becomes or was null each make one
// change, at their own path.
//
// Without a schema, JSON does not tell a list from a set or an object from a
// map. An array is then entered only if it holds one object on both sides, as
// most nested blocks do, and any other object is taken for a map. The same holds
// inside an attribute of dynamic type.
package diff

import (
	"encoding/json"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
)

// Change is the change of one value.
type Change struct {
	Path Path
	// Before and After are nil when Sensitive is set, and After also when
	// Unknown is. An absent value is the JSON null.
	Before, After json.RawMessage
	// Unknown says that the new value, or part of it, is known only after apply.
	Unknown bool
	// KnownPartsDiffer says of an Unknown value that it changes whatever its unknown parts turn out to be.
	// KnownAfter is then the new value without those parts, unless it is Sensitive.
	KnownPartsDiffer bool
	KnownAfter       json.RawMessage
	// NotComputed says of an Unknown value that the schema leaves some unknown part of it to
	// the configuration, so that it is not unknown merely because the resource changes.
	NotComputed bool
	// Sensitive says that the value, or part of it, is sensitive on either side
	// or in the schema, or is a copy of such a value in the same resource.
	Sensitive bool
	// ForcesReplacement says that the plan names this value as a reason to
	// replace the resource.
	ForcesReplacement bool
	// OnlyEmptiness says that the sides differ only in null against "", [] or {}.
	OnlyEmptiness bool
	// OnlyJSONForm says that the sides differ only in the spacing, key order or
	// spelling of JSON documents held in strings.
	OnlyJSONForm bool
}

// Resource lists what a plan changes in one resource, ordered by path. The
// schema may be nil. Equal values make no change, even if their sensitivity
// differs, unless the plan says that they force replacement.
func Resource(rc *tfjson.ResourceChange, schema *tfjson.SchemaBlock) []Change {
	if rc == nil || rc.Change == nil {
		return nil
	}
	root := plannedPair(rc.Change, blockShape(schema)).asResource()
	changes := root.changes()
	for _, raw := range rc.Change.ReplacePaths {
		steps, _ := raw.([]any)
		changes = markReplacement(changes, root.follow(steps))
	}
	slices.SortFunc(changes, func(a, b Change) int { return a.Path.compare(b.Path) })
	return changes
}

// Output lists what a plan changes in one output value, ordered by path.
func Output(c *tfjson.Change) []Change {
	if c == nil {
		return nil
	}
	return plannedPair(c, shape{}).withSecrets().changes()
}

// States lists the differences between two states of one resource, ordered by
// path. The schema may be nil, and a nil state has no attributes.
func States(before, after *tfjson.StateResource, schema *tfjson.SchemaBlock) []Change {
	root := pair{shape: blockShape(schema)}
	if before != nil {
		root.before = before.AttributeValues
		root.marks = append(root.marks, stateMarks(before))
	}
	if after != nil {
		root.after = after.AttributeValues
		root.marks = append(root.marks, stateMarks(after))
	}
	return root.asResource().changes()
}

func plannedPair(c *tfjson.Change, s shape) pair {
	return pair{
		shape: s, before: c.Before, after: c.After, unknown: c.AfterUnknown,
		marks: []any{c.BeforeSensitive, c.AfterSensitive},
	}
}

// stateMarks takes everything for sensitive when the marks cannot be read.
func stateMarks(state *tfjson.StateResource) any {
	var marks any
	if len(state.SensitiveValues) > 0 && json.Unmarshal(state.SensitiveValues, &marks) != nil {
		return true
	}
	return marks
}

func markReplacement(changes []Change, cause pair) []Change {
	found := false
	for i := range changes {
		if changes[i].Path.overlaps(cause.path) {
			changes[i].ForcesReplacement, found = true, true
		}
	}
	if found || len(cause.path) == 0 {
		return changes
	}
	change := cause.change()
	change.ForcesReplacement = true
	return append(changes, change)
}
