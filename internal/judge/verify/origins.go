package verify

import (
	"slices"
	"sync"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// originSearch tells where the changes of a plan come from. A change is from outside only if all
// that it does is to bring back what the state held before the refresh.
type originSearch struct {
	snapshot *plan.Snapshot
	// drift has what the refresh found, by address.
	drift  map[string]*tfjson.Change
	causes func() *causeSearch
	known  map[string]result.Origin
}

func newOriginSearch(w WholePlan) *originSearch {
	s := &originSearch{
		snapshot: w.Snapshot, drift: map[string]*tfjson.Change{}, known: map[string]result.Origin{},
		causes: sync.OnceValue(func() *causeSearch { return newCauseSearch(w) }),
	}
	for _, rc := range w.Snapshot.Plan.ResourceDrift {
		if rc != nil && rc.Change != nil && rc.DeposedKey == "" && !rc.Change.Actions.NoOp() {
			s.drift[rc.Address] = rc.Change
		}
	}
	return s
}

func (s *originSearch) of(addr string) result.Origin {
	if s.known[addr] == "" {
		s.known[addr] = result.OriginConfiguration // It also ends a cycle.
		if s.isOutside(addr) {
			s.known[addr] = result.OriginOutside
		}
	}
	return s.known[addr]
}

func (s *originSearch) isOutside(addr string) bool {
	rc, delta, drift := s.snapshot.Changes[addr], s.snapshot.Deltas[addr], s.drift[addr]
	switch {
	case delta.Action == plan.Create:
		return drift != nil && drift.Actions.Delete()
	case delta.Action != plan.Update && delta.Action != plan.Replace || len(s.drift) == 0:
		return false
	case delta.Reason == tfjson.ActionReasonReplaceBecauseTainted || delta.Reason == tfjson.ActionReasonReplaceByRequest:
		return false
	}
	// configured is what the plan would change if nothing had happened outside.
	configured := delta.Changes
	if drift != nil {
		configured = changesFrom(drift.Before, rc, s.snapshot.Schema(rc))
	}
	restores := false
	for _, c := range delta.Causes() {
		// A replacement plans null for the zero values that an older provider SDK keeps in state.
		isConfigured := func(other diff.Change) bool {
			wasZero := slices.Contains([]string{"false", "0"}, string(other.Before)) && string(other.After) == "null"
			return (!other.Unknown || other.KnownPartsDiffer) && !other.OnlyEmptiness && !other.OnlyJSONForm &&
				(delta.Action != plan.Replace || !wasZero) && overlapPaths(other.Path, c.Path)
		}
		switch {
		case slices.ContainsFunc(configured, isConfigured):
			return false
		case c.Unknown && !c.KnownPartsDiffer:
			upstream := s.causes().of(addr, plan.Delta{Changes: []diff.Change{c}}, isUnknown)
			if len(upstream) == 0 && s.causes().isConfigured(addr, c) {
				return false
			}
		case drift != nil && (delta.Action != plan.Replace || c.ForcesReplacement):
			restores = true
		}
	}
	upstream := s.causes().of(addr, delta, isUnknown)
	return (restores || len(upstream) > 0) && !slices.ContainsFunc(upstream, s.isConfigured)
}

// isConfigured takes an instance, or a block that stands for many.
func (s *originSearch) isConfigured(target string) bool {
	if s.snapshot.Changes[target] != nil {
		return s.of(target) != result.OriginOutside
	}
	return slices.ContainsFunc(s.snapshot.Addresses(), func(addr string) bool {
		return address.Covers(target, addr) && s.snapshot.Deltas[addr].Action != plan.NoChange && s.isConfigured(addr)
	})
}

// ofOutput goes by the resources that an output reads.
func (s *originSearch) ofOutput(output string) result.Origin {
	origin := result.OriginConfiguration
	if len(s.drift) == 0 {
		return origin
	}
	blocks := s.causes().resources.From(output)
	for _, addr := range s.snapshot.Addresses() {
		switch changes := s.snapshot.Deltas[addr].Action != plan.NoChange; {
		case !slices.Contains(blocks, address.Config(addr)):
		case changes && s.isConfigured(addr):
			return result.OriginConfiguration
		case changes || s.drift[addr] != nil:
			origin = result.OriginOutside
		}
	}
	return origin
}

// changesFrom lists how the values that an entry plans differ from other values of the same resource.
func changesFrom(values any, rc *tfjson.ResourceChange, schema *tfjson.SchemaBlock) []diff.Change {
	change := *rc.Change
	change.Before, change.ReplacePaths = values, nil
	return diff.Resource(&tfjson.ResourceChange{Change: &change}, schema)
}

// overlapPaths reports whether one of two paths is the other, or lies below it.
func overlapPaths(a, b diff.Path) bool {
	return len(a) == 0 || len(b) == 0 || diff.Covers(a.String(), b.String()) || diff.Covers(b.String(), a.String())
}
