package advice

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/origin"
)

type obstacleKind int

const (
	noObstacle obstacleKind = iota
	// noInput is a value that no text of the user's gives.
	noInput
	// notFollowed is an expression in a child module that could not be followed to an input.
	notFollowed
	// byWorkspace is an expression that depends on the workspace, and has no entry to change.
	byWorkspace
	needsSecret
	// sharedText gives a value to several instances, which want different ones.
	sharedText
	// sharedInput gives its value to another resource too, which the edit would change.
	sharedInput
	// doesHarm adds an error or a change to the plan.
	doesHarm
	// harmsElsewhere adds an error or a change to the plan of another environment.
	harmsElsewhere
	// notPlanned is an instance that errors elsewhere keep out of the plan.
	notPlanned
)

// obstacle says why an edit that would fix a path is not offered.
type obstacle struct {
	kind obstacleKind
	path string
	// change is the text at fault, if one is known, and harm what the plan showed.
	change *origin.Change
	harm   string
	// at is the argument, for notFollowed.
	at hcl.Range
}

// step is one part of an edit, with the places where it could be made.
type step struct {
	path string
	// direct is as in move. sensitive is set when the value at path is.
	direct, sensitive bool
	// options holds those that have not been rejected. The first is on trial.
	options  []origin.Option
	obstacle obstacle
	// move is what the step does, if it comes from a search, and source where its value is from.
	move   *move
	source valueSource
}

// trial takes the candidate edits of a target to plans, one after the other. All but
// the last must leave no change; the last may fix only some paths.
type trial struct {
	target *target
	// candidates holds those that have not been rejected. The first is on trial.
	candidates [][]step
	// obstacle is the first that was met.
	obstacle  obstacle
	planned   bool
	confirmed bool
	// remaining lists the paths that the confirming plan still changes.
	remaining []string
	// replacedFor lists the paths for which that plan still replaces the resource.
	replacedFor []string
	// creates lists the resources still to be created that get other values from the edit.
	creates []string
}

func (tr *trial) isConfirmed() bool { return tr != nil && tr.confirmed }

func (tr *trial) steps() []step { return tr.candidates[0] }

func (tr *trial) isLast() bool { return len(tr.candidates) == 1 }

func (tr *trial) changes() []origin.Change {
	var changes []origin.Change
	for _, s := range tr.steps() {
		changes = append(changes, s.options[0]...)
	}
	return changes
}

func changesOf(trials []*trial) []origin.Change {
	var changes []origin.Change
	for _, tr := range trials {
		changes = append(changes, tr.changes()...)
	}
	return changes
}

// signature is equal for trials that make the same changes.
func (tr *trial) signature() string {
	var keys []string
	for _, c := range tr.changes() {
		keys = append(keys, c.Key())
	}
	return strings.Join(keys, "\n")
}

// advance moves on to the first options that can be planned, and reports whether there are any.
func (tr *trial) advance(banned map[string]obstacle) bool {
	for ; len(tr.candidates) > 0; tr.candidates = tr.candidates[1:] {
		steps := tr.steps()
		for i := range steps {
			steps[i].skipUnusable(banned)
			if len(steps[i].options) == 0 {
				tr.note(steps[i].obstacle)
			}
		}
		usable := where(steps, func(s step) bool { return len(s.options) > 0 })
		if (len(usable) == len(steps) || tr.isLast()) && slices.ContainsFunc(usable, func(s step) bool { return s.direct }) {
			tr.candidates[0] = usable
			return true
		}
	}
	return false
}

func (tr *trial) note(o obstacle) {
	if tr.obstacle.kind == noObstacle {
		tr.obstacle = o
	}
}

func (tr *trial) noteHarm(h harm) {
	o := obstacle{kind: doesHarm, path: tr.steps()[0].path, change: mainChange(tr.changes()), harm: h.text}
	if h.elsewhere {
		o.kind = harmsElsewhere
	}
	tr.note(o)
}

// mainChange is the change that the user should look at first, or nil.
func mainChange(changes []origin.Change) *origin.Change {
	if len(changes) == 0 {
		return nil
	}
	return &changes[max(slices.IndexFunc(changes, func(c origin.Change) bool { return c.Overrides }), 0)]
}

func (s *step) skipUnusable(banned map[string]obstacle) {
	for ; len(s.options) > 0; s.options = s.options[1:] {
		var found obstacle
		for _, c := range s.options[0] {
			if c.Owner == origin.InFetchedModule {
				found = obstacle{kind: noInput, change: &c}
			} else if reason, isBanned := banned[c.Key()]; isBanned {
				found, found.change = reason, &c
			}
		}
		if found.kind == noObstacle {
			return
		}
		if found.change.Owner > origin.Outside {
			found.kind = noInput
		}
		if s.obstacle.kind == noObstacle {
			s.obstacle, s.obstacle.path = found, s.path
		}
	}
}

// reject gives up the options on trial of the steps that are blamed. If none is, it
// takes those that have another option or, failing that, the next candidate.
func (tr *trial) reject(blamed func(step) bool) {
	steps := tr.steps()
	if blamed == nil || !slices.ContainsFunc(steps, blamed) {
		blamed = func(s step) bool { return len(s.options) > 1 }
	}
	if !slices.ContainsFunc(steps, blamed) {
		tr.candidates = tr.candidates[1:]
		return
	}
	for i := range steps {
		if blamed(steps[i]) {
			steps[i].options = steps[i].options[1:]
		}
	}
}

// overlap reports whether one of two paths is the other, or lies below it.
func overlap(a, b string) bool { return diff.Covers(a, b) || diff.Covers(b, a) }
