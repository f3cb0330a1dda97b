package verify

import (
	"cmp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// HasPendingMoves reports whether a state still holds an object at the old address of a moved block.
func HasPendingMoves(config *tfconfig.Config, state *tfstate.State) bool {
	return state != nil && config.HasMoves() &&
		slices.ContainsFunc(state.Objects(), func(o tfstate.Object) bool { return config.MoveFrom(o.Address()) != nil })
}

// stateAddress is the address that an entry of a plan has in the state, before any move.
func stateAddress(rc *tfjson.ResourceChange) string { return cmp.Or(rc.PreviousAddress, rc.Address) }

// Scope says which entries of a plan are judged besides the imports.
type Scope struct {
	// All takes every entry. Otherwise only the moved objects are taken.
	All bool
	// Root is nil for a saved plan, which does not show its moved blocks.
	Root *plan.Root
	// Covers, if set, limits the addresses.
	Covers func(addr string) bool
}

func (s Scope) includes(rc *tfjson.ResourceChange) bool {
	switch {
	case rc.Change.Importing != nil || s.Covers != nil && !s.Covers(rc.Address):
		return false
	case s.All:
		return true
	case rc.DeposedKey != "":
		return false // It would be destroyed with or without the move.
	case s.Root == nil:
		return rc.PreviousAddress != ""
	}
	// If the new address is taken, the engine skips the move and destroys the object at the old one.
	return (rc.PreviousAddress != "" || rc.Change.Actions.Delete()) && s.Root.Config.MoveFrom(stateAddress(rc)) != nil
}

// JudgeChanges records the findings of the plan stage. It follows Judge, and takes and returns the
// changes that are left. changed has the updates and replacements, for rehearsal and advice.
func (w WholePlan) JudgeChanges(t *Tally, scope Scope, others []result.OtherChange) (changed []Imported, left []result.OtherChange) {
	knockOn := map[string]bool{}
	for _, f := range t.Findings {
		knockOn[f.Resource] = knockOn[f.Resource] || f.Kind == result.KindKnockOn
	}
	var objects map[string]tfstate.Object
	if w.Snapshot.State != nil {
		objects = w.Snapshot.State.Index()
	}
	origins, reported := newOriginSearch(w), map[result.OtherChange]bool{}
	for _, rc := range w.Snapshot.ManagedChanges() {
		if !scope.includes(rc) {
			continue
		}
		t.MarkJudged(result.StagePlan, rc.Address)
		delta := w.Snapshot.DeltaOf(rc)
		// A knock-on is graded as a move is, so it needs no second finding.
		if delta.Action == plan.NoChange || delta.Action == plan.Forget || knockOn[rc.Address] && !scope.All {
			continue
		}
		f := scope.finding(rc, delta, origins)
		t.Add(f)
		reported[result.OtherChange{Address: rc.Address, Action: string(delta.Action)}] = true
		if delta.Action == plan.Update || delta.Action == plan.Replace {
			changed = append(changed, Imported{
				Target: Target{Address: rc.Address}, Pending: true, Origin: f.Origin,
				Change: rc, Delta: delta, Object: objects[address.Key(rc.Address)],
			})
		}
	}
	if scope.All {
		t.Findings = slices.DeleteFunc(t.Findings, func(f result.Finding) bool {
			return f.Kind == result.KindKnockOn && reported[result.OtherChange{Address: f.Resource, Action: f.Action}]
		})
		for _, f := range outputFindings(result.StagePlan, w.Snapshot.Plan, nil) {
			f.Origin = origins.ofOutput(f.Resource)
			t.Add(f)
		}
	}
	return changed, slices.DeleteFunc(others, func(c result.OtherChange) bool { return reported[c] })
}

func (s Scope) finding(rc *tfjson.ResourceChange, delta plan.Delta, origins *originSearch) result.Finding {
	f := ChangeFinding(delta, result.StagePlan, rc.Address)
	if rc.DeposedKey != "" {
		f.Origin, f.Summary = result.OriginConfiguration, "the plan would destroy a deposed object, which an earlier apply left"
		return f
	}
	origins.causes().addUnknowns(&f, delta)
	f.Origin = origins.of(rc.Address)
	switch {
	case f.Origin == result.OriginOutside && delta.Action == plan.Create:
		f.Summary = "it was deleted outside Terraform, and the plan would create it again"
	case f.Origin == result.OriginOutside && len(f.Cause) == 0:
		f.Summary = "it was changed outside Terraform, and " + f.Summary
	case rc.PreviousAddress != "":
		f.Summary = "it is moved from " + rc.PreviousAddress + ", and " + f.Summary
	}
	if !s.All && !delta.Action.Destroys() {
		f.Severity = result.Warning
	}
	if s.Root == nil || delta.Action != plan.Delete {
		return f
	}
	if move := s.Root.Config.MoveFrom(stateAddress(rc)); move != nil {
		f.Location, f.Detail = s.Root.Location(move.Range), "The configuration has no instance at the new address."
		if rc.PreviousAddress == "" {
			f.Detail = "Its moved block has no effect, because the state has another object at the new address."
		}
	} else {
		explainDestroy(s.Root, &f)
	}
	return f
}

// explainDestroy says why the configuration has no such instance, and points at what is nearest to it.
func explainDestroy(root *plan.Root, f *result.Finding) {
	f.Help = "If it was renamed or has moved, add a moved block. To keep the object and stop managing it, add a removed block " +
		"with destroy = false. If the destroy is meant, accept it with an expect block that has severity = \"error\"."
	if root.Config.Resource(f.Resource) != nil {
		f.Detail = "The count or for_each of its block, or of a module above it, no longer gives this instance."
		return
	}
	f.Detail = "Its resource block is no longer in the configuration."
	module, _ := address.Split(f.Resource)
	key := ""
	for _, name := range strings.FieldsFunc(module, func(r rune) bool { return r == '.' }) {
		call, isCalled := root.Config.Modules[key].Calls[name]
		if key = strings.TrimPrefix(key+"."+name, "."); !isCalled || root.Config.Modules[key] == nil {
			f.Detail = "The call of module." + strings.ReplaceAll(key, ".", ".module.") + " is no longer in the configuration."
			return
		}
		// The outermost call is in a file of the user's.
		f.Location = cmp.Or(f.Location, root.Location(call.Range))
	}
}

// PassJudged gives a status to the resources that only the plan stage has judged. It comes
// last, since a resource that has a status is not imported again.
func (t *Tally) PassJudged() {
	for addr := range t.judged[result.StagePlan] {
		if t.Status(addr) == "" {
			t.Set(result.Resource{Address: addr, Status: result.Passed})
		}
	}
}
