package plan

import (
	"bytes"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/diff"
)

// Action is what a plan does to a resource.
type Action string

// The actions.
const (
	NoChange Action = ""
	Create   Action = "create"
	Update   Action = "update"
	Replace  Action = "replace"
	Delete   Action = "delete"
)

// Delta is what a plan does to one resource, in terms of its attributes.
type Delta struct {
	Action  Action
	Changes []diff.Change
	// Reason is the engine's reason for a replacement, such as "replace_because_tainted".
	Reason tfjson.ActionReason
}

// DeltaOf reads one entry of a plan. An update that changes no value, as
// Terraform plans when only sensitivity differs, is nothing.
func DeltaOf(rc *tfjson.ResourceChange, schema *tfjson.SchemaBlock) Delta {
	switch actions := rc.Change.Actions; {
	case actions.Replace():
		return Delta{Action: Replace, Changes: diff.Resource(rc, schema), Reason: rc.ActionReason}
	case actions.Create():
		return Delta{Action: Create}
	case actions.Delete():
		return Delta{Action: Delete}
	case actions.Update():
		return update(diff.Resource(rc, schema))
	}
	return Delta{}
}

func update(changes []diff.Change) Delta {
	if len(changes) == 0 {
		return Delta{}
	}
	return Delta{Action: Update, Changes: changes}
}

// Minus leaves out what an earlier plan of the same resource changed too.
func (d Delta) Minus(earlier Delta) Delta {
	if earlier.Action == NoChange || d.Action == NoChange {
		return d
	}
	if d.Action == Create || d.Action == Delete {
		if d.Action == earlier.Action {
			return Delta{}
		}
		return d
	}
	rest := slices.DeleteFunc(slices.Clone(d.Changes), func(c diff.Change) bool {
		return slices.ContainsFunc(earlier.Changes, func(e diff.Change) bool {
			return slices.Equal(e.Path, c.Path) && (c.Unknown && e.Unknown || bytes.Equal(e.Before, c.Before))
		})
	})
	if d.Action == Replace && (earlier.Action != Replace || slices.ContainsFunc(rest, forces)) {
		return Delta{Action: Replace, Changes: rest, Reason: d.Reason}
	}
	if !slices.ContainsFunc(rest, known) {
		return Delta{}
	}
	return update(rest)
}

// WithoutCopyPaths leaves out the changes that arise only because the plan was
// made in a copy of the folder, as with path.cwd and abspath.
func (d Delta) WithoutCopyPaths(unmirror func(string) string) Delta {
	rest := slices.DeleteFunc(slices.Clone(d.Changes), func(c diff.Change) bool {
		return c.After != nil && !bytes.Equal(c.Before, c.After) && unmirror(string(c.After)) == string(c.Before)
	})
	switch {
	case len(rest) == len(d.Changes):
		return d
	case slices.ContainsFunc(rest, forces):
		return Delta{Action: Replace, Changes: rest, Reason: d.Reason}
	case slices.ContainsFunc(rest, known):
		return update(rest)
	}
	return Delta{}
}

func forces(c diff.Change) bool { return c.ForcesReplacement }
func known(c diff.Change) bool  { return !c.Unknown }

// Causes lists the changes, less the values that are unknown only because the resource changes.
func (d Delta) Causes() []diff.Change {
	causes := slices.DeleteFunc(slices.Clone(d.Changes), func(c diff.Change) bool { return c.Unknown && !c.ForcesReplacement })
	if len(causes) == 0 && d.Action == Update {
		return d.Changes
	}
	return causes
}

// MayFollow reports whether an upstream change could explain all of the delta.
func (d Delta) MayFollow() bool {
	if d.Action == Replace {
		return !slices.ContainsFunc(d.Changes, func(c diff.Change) bool { return forces(c) && known(c) })
	}
	return d.Action == Update && !slices.ContainsFunc(d.Changes, known)
}
