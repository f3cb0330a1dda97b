package verify

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/base/jsonvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/depgraph"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// ConfiguredPlan is a plan, with how its configuration computes each argument.
type ConfiguredPlan struct {
	*plan.Snapshot
	digests *depgraph.Digests
}

// NewConfiguredPlan reads the files of the root that was planned. repository is the top folder of those files.
func NewConfiguredPlan(root *plan.Root, snapshot *plan.Snapshot, repository string) *ConfiguredPlan {
	folders := depgraph.Folders{Repository: repository, Original: root.Original}
	return &ConfiguredPlan{snapshot, depgraph.NewDigests(root.Config, snapshot.Plan, folders)}
}

// PlanPair is the plans of two configurations on one state. It goes by objects, which
// may have another address in each.
type PlanPair struct {
	earlier, now *ConfiguredPlan
	// oldAddress and newAddress map the addresses of now to those of earlier, and back.
	oldAddress, newAddress map[string]string
}

// NewPlanPair pairs the entries of two plans.
func NewPlanPair(earlier, now *ConfiguredPlan) PlanPair {
	type object struct {
		addr    string
		created bool
	}
	objectOf := func(rc *tfjson.ResourceChange) object {
		return object{address.Key(stateAddress(rc)), rc.Change.Actions.Create()}
	}
	p, old := PlanPair{earlier, now, map[string]string{}, map[string]string{}}, map[object]string{}
	for addr, rc := range earlier.Changes {
		old[objectOf(rc)] = addr
	}
	for addr, rc := range now.Changes {
		if was := old[objectOf(rc)]; was != "" {
			p.oldAddress[addr], p.newAddress[was] = was, addr
		}
	}
	return p
}

// NewAddress is the present address of what the earlier plan has at addr.
func (p PlanPair) NewAddress(addr string) string { return cmp.Or(p.newAddress[addr], addr) }

// AddsNothing reports whether the earlier plan does all that the present one does at an address, with the same values.
func (p PlanPair) AddsNothing(addr string) bool {
	if name, isOutput := strings.CutPrefix(addr, "output."); isOutput {
		was, now := p.earlier.Plan.OutputChanges[name], p.now.Plan.OutputChanges[name]
		return len(diff.Output(now)) == 0 || was != nil && reflect.DeepEqual(was.After, now.After) &&
			(!jsonvalue.AnyTrue(now.AfterUnknown) || p.earlier.digests.Of(addr, "value") == p.now.digests.Of(addr, "value"))
	}
	rc, was := p.now.Changes[addr], p.earlier.Changes[p.oldAddress[addr]]
	delta, old := p.now.Deltas[addr], p.earlier.Deltas[p.oldAddress[addr]]
	if delta.Action == plan.NoChange {
		return true
	} else if was == nil || old.Action != delta.Action || old.Forgets != delta.Forgets ||
		!reflect.DeepEqual(was.Change.Importing, rc.Change.Importing) {
		return false
	}
	unknown, _ := rc.Change.AfterUnknown.(map[string]any)
	for argument, marks := range unknown {
		if jsonvalue.AnyTrue(marks) && p.earlier.digests.Of(was.Address, argument) != p.now.digests.Of(addr, argument) {
			return false
		}
	}
	// A plan leaves the unknown values out of After, so only known values are compared here.
	known := *rc.Change
	known.AfterUnknown = nil
	differences := changesFrom(was.Change.After, &tfjson.ResourceChange{Change: &known}, p.now.Schema(rc))
	if delta.Action == plan.Create {
		return len(differences) == 0
	}
	causes := delta.Causes()
	for _, c := range delta.Changes {
		overlaps := func(other diff.Change) bool { return overlapPaths(other.Path, c.Path) }
		same := func(other diff.Change) bool { return slices.Equal(other.Path, c.Path) && other.Unknown == c.Unknown }
		if slices.ContainsFunc(differences, overlaps) || slices.ContainsFunc(causes, same) && !slices.ContainsFunc(old.Changes, same) {
			return false
		}
	}
	return true
}

// AddsChange reports whether the present plan has a finding's change, and the earlier one does not.
// It is true of any finding that is no change.
func (p PlanPair) AddsChange(f result.Finding) bool {
	inPlan := p.now.Changes[f.Resource] != nil || f.Action == "output"
	return f.Kind != result.KindDrift && f.Kind != result.KindReplace || !inPlan || !p.AddsNothing(f.Resource)
}

// BlameUpgrade gives a finding of the plan stage the origin upgrade. One in a remote module points to the call.
func BlameUpgrade(f *result.Finding, root *plan.Root, snapshot *plan.Snapshot) {
	key, _ := address.Split(f.Resource)
	if names, call := remoteCall(root.Config, key); names != nil {
		f.Location = root.Location(call.Range)
	}
	verb := "change this output"
	if delta, isResource := snapshot.Deltas[f.Resource]; isResource {
		verb = verbFor(delta)
	}
	f.Origin, f.Summary, f.Help = result.OriginUpgrade, stageLead[result.StageUpgrade]+", the plan would "+verb, ""
}

// InUpgradedModule reports whether an address is in a remote module that has another source
// or version than it had, while the arguments that lead to it are as they were.
func (p PlanPair) InUpgradedModule(addr string) bool {
	earlier, now := p.earlier.Plan, p.now.Plan
	if earlier.Config == nil || now.Config == nil {
		return false
	}
	key, _ := address.Split(addr)
	sameVariables := reflect.DeepEqual(earlier.Variables, now.Variables)
	old, module := earlier.Config.RootModule, now.Config.RootModule
	for name := range strings.SplitSeq(key, ".") {
		if old == nil || module == nil {
			break
		}
		was, call := old.ModuleCalls[name], module.ModuleCalls[name]
		if was == nil || call == nil || !sameArguments(was, call, sameVariables) {
			break
		}
		if !strings.HasPrefix(call.Source, ".") && (was.Source != call.Source || was.VersionConstraint != call.VersionConstraint) {
			return true
		}
		old, module = was.Module, call.Module
	}
	return false
}

// sameArguments overlooks an argument that the module no longer has, and its expression under a new name.
func sameArguments(was, now *tfjson.ModuleCall, sameVariables bool) bool {
	all := func(call *tfjson.ModuleCall) map[string]*tfjson.Expression {
		arguments := map[string]*tfjson.Expression{"count": call.CountExpression, "for_each": call.ForEachExpression}
		maps.Copy(arguments, call.Expressions)
		return arguments
	}
	old, current := all(was), all(now)
	for _, e := range current {
		if !sameVariables && e != nil && e.ExpressionData != nil && len(e.References) > 0 {
			return false
		}
	}
	for name, dropped := range was.Expressions {
		if now.Module != nil && now.Module.Variables[name] == nil {
			delete(old, name)
			maps.DeleteFunc(current, func(name string, e *tfjson.Expression) bool {
				return was.Expressions[name] == nil && reflect.DeepEqual(e, dropped)
			})
		}
	}
	return reflect.DeepEqual(old, current)
}
