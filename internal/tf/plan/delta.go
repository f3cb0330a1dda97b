package plan

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/diff"
)

// Action is what a plan does to a resource. One that this release does not know is
// in the engine's own words.
type Action string

// The actions.
const (
	NoChange Action = ""
	Create   Action = "create"
	Update   Action = "update"
	Replace  Action = "replace"
	Delete   Action = "delete"
	Forget   Action = "forget"
)

var actionsByHarm = []Action{NoChange, Forget, Create, Update, Replace, Delete}

// IsKnown reports whether the action is one of the constants.
func (a Action) IsKnown() bool { return slices.Contains(actionsByHarm, a) }

// Harm is higher for the action that can lose more, and highest for an unknown one.
func (a Action) Harm() int {
	if !a.IsKnown() {
		return len(actionsByHarm)
	}
	return slices.Index(actionsByHarm, a)
}

// Destroys reports whether the action destroys or replaces the object, or might.
func (a Action) Destroys() bool { return a.Harm() >= Replace.Harm() }

// Delta is what a plan does to one resource, in terms of its attributes.
type Delta struct {
	Action  Action
	Changes []diff.Change
	// Reason is the engine's reason for a replacement, such as "replace_because_tainted".
	Reason tfjson.ActionReason
	// Forgets is set for a replacement that leaves the old object in being, unmanaged.
	Forgets bool
}

// DeltaOf reads one entry of a plan. An update that changes no value, as
// Terraform plans when only sensitivity differs, is nothing.
func DeltaOf(rc *tfjson.ResourceChange, schema *tfjson.SchemaBlock) Delta {
	switch actions := rc.Change.Actions; {
	case actions.Replace():
		return Delta{Action: Replace, Changes: diff.Resource(rc, schema), Reason: rc.ActionReason}
	case len(actions) == 2 && slices.Contains(actions, tfjson.ActionCreate) && slices.Contains(actions, tfjson.ActionForget):
		return Delta{Action: Replace, Changes: diff.Resource(rc, schema), Reason: rc.ActionReason, Forgets: true}
	case actions.Forget():
		return Delta{Action: Forget}
	case actions.Create():
		return Delta{Action: Create}
	case actions.Delete():
		return Delta{Action: Delete}
	case actions.Update():
		return update(diff.Resource(rc, schema))
	case actions.NoOp():
		return Delta{}
	}
	words := lo.Map(rc.Change.Actions, func(action tfjson.Action, _ int) string { return string(action) })
	return Delta{Action: Action(cmp.Or(strings.Join(words, ","), "unknown"))}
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
	if d.Action != Update && d.Action != Replace {
		if d.Action == earlier.Action {
			return Delta{}
		}
		return d
	}
	rest := slices.DeleteFunc(slices.Clone(d.Changes), func(c diff.Change) bool {
		return slices.ContainsFunc(earlier.Changes, func(e diff.Change) bool {
			return slices.Equal(e.Path, c.Path) && (!known(c) && e.Unknown || bytes.Equal(e.Before, c.Before))
		})
	})
	if d.Action == Replace && (earlier.Action != Replace || slices.ContainsFunc(rest, forces)) {
		return Delta{Action: Replace, Changes: rest, Reason: d.Reason, Forgets: d.Forgets}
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
	case slices.ContainsFunc(rest, forces) || d.Action == Replace && !slices.ContainsFunc(d.Changes, forces):
		return Delta{Action: Replace, Changes: rest, Reason: d.Reason, Forgets: d.Forgets}
	case slices.ContainsFunc(rest, known):
		return update(rest)
	}
	return Delta{}
}

func forces(c diff.Change) bool { return c.ForcesReplacement }

// known reports whether a value is sure to change.
func known(c diff.Change) bool { return !c.Unknown || c.KnownPartsDiffer }

// Causes lists the changes, less the values that are unknown only because the resource changes.
func (d Delta) Causes() []diff.Change {
	causes := slices.DeleteFunc(slices.Clone(d.Changes), func(c diff.Change) bool {
		return !known(c) && !c.NotComputed && !c.ForcesReplacement
	})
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
