package advice

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/base/jsonvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
)

// compare gives the harms in another environment's plan with some edits. Nobody asked for
// a change there, so an object's planned values may only stay, or become its live values.
func (e *environment) compare(s *setup, edited *outcome, trials []*trial) []harm {
	var harms []harm
	add := func(addr, text string) {
		harms = append(harms, harm{address: blamedAddress(addr, trials), text: text, elsewhere: true})
	}
	if edited.run.Failed || edited.snapshot == nil {
		for _, p := range edited.run.Problems {
			add(p.Resource, "make the plan of "+e.Name+" fail ("+p.Summary+")")
		}
		if len(harms) == 0 {
			add("", "make the plan of "+e.Name+" fail")
		}
		return harms
	}
	before, after, stored := s.unedited, edited.snapshot, s.stored.Index()
	for _, addr := range after.Addresses() {
		was, now, action := before.Changes[addr], after.Changes[addr], after.Deltas[addr].Action
		// An object that is in the state and was not found may be hidden from these credentials.
		_, inState := stored[address.Key(addr)]
		unseen := action == plan.Create && (e.StateUnknown || inState)
		switch {
		case was == nil:
			add(addr, "add "+addr+" to the plan of "+e.Name)
		case !reflect.DeepEqual(was.Change.Importing, now.Change.Importing):
			add(addr, "change what "+e.Name+" imports as "+addr)
		case unseen && (!samePlan(was.Change, now.Change) || hidesEdit(now, trials)):
			add(addr, "give "+addr+" other values in "+e.Name+", where its live values could not be read")
		case action == plan.Create && before.Deltas[addr].Action == plan.Create:
		case action.Harm() > before.Deltas[addr].Action.Harm(),
			action != plan.NoChange && movesAway(was.Change, now.Change):
			add(addr, describeAction(action)+" "+addr+" in "+e.Name)
		}
	}
	for _, addr := range before.Addresses() {
		if after.Changes[addr] == nil {
			add(addr, "take "+addr+" out of the plan of "+e.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(after.Plan.OutputChanges)) {
		was, now := before.Plan.OutputChanges[name], after.Plan.OutputChanges[name]
		isNew := now.Actions.Create() && !e.StateUnknown
		if was != nil && !isNew && len(diff.Output(now)) > 0 && !samePlan(was, now) {
			add("", "change output."+name+" in "+e.Name)
		}
	}
	return harms
}

// blamedAddress gives the instance if it has a trial, and else its block, whose instances
// may have other keys in another environment.
func blamedAddress(addr string, trials []*trial) string {
	if addr == "" || slices.ContainsFunc(trials, func(tr *trial) bool { return tr.target.address() == addr }) {
		return addr
	}
	return address.Config(addr)
}

func describeAction(action plan.Action) string {
	switch action {
	case plan.Replace:
		return "replace"
	case plan.Delete:
		return "destroy"
	}
	return "change"
}

func samePlan(was, now *tfjson.Change) bool {
	return reflect.DeepEqual(was.After, now.After) && reflect.DeepEqual(was.AfterUnknown, now.AfterUnknown)
}

// movesAway reports whether an attribute gets a planned value that is neither the one that
// it had without the edit nor its live value.
func movesAway(was, now *tfjson.Change) bool {
	live, _ := now.Before.(values)
	old, _ := was.After.(values)
	planned, _ := now.After.(values)
	oldUnknown, _ := was.AfterUnknown.(values)
	unknown, _ := now.AfterUnknown.(values)
	return slices.ContainsFunc(slices.Concat(slices.Collect(maps.Keys(planned)), slices.Collect(maps.Keys(unknown))),
		func(name string) bool {
			isUnknown := jsonvalue.AnyTrue(unknown[name])
			stays := reflect.DeepEqual(old[name], planned[name]) && jsonvalue.AnyTrue(oldUnknown[name]) == isUnknown
			return !stays && (isUnknown || !reflect.DeepEqual(live[name], planned[name]))
		})
}

// hidesEdit reports whether an argument that a trial edits is not known before the apply,
// so that two equal plans prove nothing about it.
func hidesEdit(rc *tfjson.ResourceChange, trials []*trial) bool {
	return slices.ContainsFunc(trials, func(tr *trial) bool {
		return address.Config(tr.target.address()) == address.Config(rc.Address) &&
			slices.ContainsFunc(tr.steps(), func(s step) bool {
				unknown, _ := rc.Change.AfterUnknown.(values)
				return jsonvalue.AnyTrue(unknown[topName(s.path)])
			})
	})
}

// topName gives the argument or the type of block that a path starts with.
func topName(path string) string {
	if i := strings.IndexAny(path, ".["); i >= 0 {
		return path[:i]
	}
	return path
}
