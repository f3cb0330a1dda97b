package report

import (
	"cmp"
	"slices"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/output/report/inert"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// actionGroup is the other changes that have one action. Its strings are escaped
// by package inert.
type actionGroup struct {
	// Label is, for example, "to destroy".
	Label string
	Count int
	// Addresses is cut short only when the action is not Destructive.
	Addresses string
	// Destructive is set for a destroy, a replacement, and an action that we do not know.
	Destructive bool
}

// actionUnrecorded is the action of a change in a report that holds only its address.
const actionUnrecorded = ""

// actionOrder leaves out the actions that we do not know, so that they sort first.
var actionOrder = []string{"delete", "replace", "forget", "update", "create", actionUnrecorded}

// actionName uses the word of a printed plan where a JSON plan has another.
func actionName(action string) string {
	if action == "delete" {
		return "destroy"
	}
	return action
}

// actionLabel follows a number, as in "2 to destroy".
func actionLabel(action string) string {
	switch {
	case action == actionUnrecorded:
		return "of an action that the report does not hold"
	case slices.Contains(actionOrder, action):
		return "to " + actionName(action)
	}
	return "with the unknown action " + quote(action)
}

func destructive(action string) bool {
	return action == "delete" || action == "replace" || !slices.Contains(actionOrder, action)
}

// otherChanges returns the planned changes that no import causes, destroys first.
// The first release stored only their addresses.
func otherChanges(scenarios ...result.Scenario) []result.OtherChange {
	var changes []result.OtherChange
	for _, s := range scenarios {
		changes = append(changes, s.OtherChanges...)
		if len(s.OtherChanges) == 0 {
			for _, address := range s.UnrelatedChanges {
				changes = append(changes, result.OtherChange{Address: address, Action: actionUnrecorded})
			}
		}
	}
	slices.SortStableFunc(changes, func(a, b result.OtherChange) int {
		return cmp.Compare(slices.Index(actionOrder, a.Action), slices.Index(actionOrder, b.Action))
	})
	return changes
}

// countActions gives, for example, "1 to destroy, 2 to update".
func countActions(changes []result.OtherChange) string {
	return countBy(changes, func(c result.OtherChange) string { return actionLabel(c.Action) })
}

func (o Options) actionGroups(changes []result.OtherChange) []actionGroup {
	var groups []actionGroup
	for _, group := range lo.PartitionBy(changes, func(c result.OtherChange) string { return c.Action }) {
		var addresses []string
		for _, c := range group {
			addresses = append(addresses, c.Address)
		}
		action := group[0].Action
		list := Options{Verbose: o.Verbose || destructive(action)}.list(addresses)
		groups = append(groups, actionGroup{actionLabel(action), len(group), inert.Line(list), destructive(action)})
	}
	return groups
}

// fact gives, for example, "2 to destroy: a.b, c.d".
func (g actionGroup) fact() fact { return fact{ifAny(g.Count, g.Label), g.Addresses} }

func (g actionGroup) Tone() tone {
	if g.Destructive {
		return bad
	}
	return quiet
}

// otherChangesFail reports whether a scenario fails for its other changes.
func otherChangesFail(r *result.Report, s *result.Scenario) bool {
	return r.ImportsOnly && len(s.OtherChanges) > 0
}

// otherChangesHeading introduces a scenario's action groups.
func otherChangesHeading(r *result.Report, s *result.Scenario, changes []result.OtherChange) string {
	heading := wrapIfSet("the plan has ", countIfAny(len(changes), "change"), " that no import causes")
	if otherChangesFail(r, s) {
		heading += ", which --imports-only refuses"
	}
	return heading
}

// otherChangeLines is a scenario's other changes as plain text, for the formats that embed it.
func (v scenarioView) otherChangeLines() []string {
	if len(v.Actions) == 0 {
		return nil
	}
	lines := []string{v.OtherChanges + ":"}
	for _, g := range v.Actions {
		lines = append(lines, g.fact().String())
	}
	return lines
}

// destroyTable lists the destructive other changes of all scenarios, for the top of a page.
func destroyTable(r *result.Report, views []scenarioView) table {
	t := table{Title: "Also destroyed or replaced by the plan", Header: []string{capitalized(scenarioNoun(r)), "Resource", "Action"}}
	for _, v := range views {
		for _, c := range otherChanges(*v.Scenario) {
			if destructive(c.Action) {
				t.add(v.RunName, c.Address, actionName(c.Action))
			}
		}
	}
	return t
}
