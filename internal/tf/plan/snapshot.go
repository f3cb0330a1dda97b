package plan

import (
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
)

// Snapshot is a plan, indexed by instance address.
type Snapshot struct {
	Plan *tfjson.Plan
	// State is the refreshed state, with what the plan imported.
	State *tfstate.State
	// Resources is the same in decoded form, data sources included.
	Resources map[string]*tfjson.StateResource
	// Changes and Deltas hold the managed instances that the plan judged.
	Changes map[string]*tfjson.ResourceChange
	Deltas  map[string]Delta
	// Partial is set when the plan left some resources out.
	Partial bool

	schemaOf func(string, tfjson.ResourceMode, string) *tfjson.SchemaBlock
}

// NewSnapshot indexes a plan. The result has no State.
func NewSnapshot(plan *tfjson.Plan, schemaOf func(string, tfjson.ResourceMode, string) *tfjson.SchemaBlock) *Snapshot {
	snapshot := &Snapshot{
		Plan: plan, schemaOf: schemaOf, Resources: map[string]*tfjson.StateResource{},
		Changes: map[string]*tfjson.ResourceChange{}, Deltas: map[string]Delta{},
	}
	if plan.PriorState != nil && plan.PriorState.Values != nil {
		snapshot.addModule(plan.PriorState.Values.RootModule)
	}
	for _, rc := range plan.ResourceChanges {
		if rc.Mode == tfjson.ManagedResourceMode && rc.DeposedKey == "" && rc.Change != nil {
			snapshot.Changes[rc.Address] = rc
			snapshot.Deltas[rc.Address] = DeltaOf(rc, schemaOf(rc.ProviderName, rc.Mode, rc.Type))
		}
	}
	return snapshot
}

func (s *Snapshot) addModule(module *tfjson.StateModule) {
	if module == nil {
		return
	}
	for _, r := range module.Resources {
		if r.DeposedKey == "" {
			s.Resources[r.Address] = r
		}
	}
	for _, child := range module.ChildModules {
		s.addModule(child)
	}
}

// Addresses lists the instances that the plan judged.
func (s *Snapshot) Addresses() []string { return slices.Sorted(maps.Keys(s.Changes)) }

// Upstream lists the blocks that an instance depends on, directly or not.
func (s *Snapshot) Upstream(addr string) []string {
	var blocks []string
	if r := s.Resources[addr]; r != nil {
		for _, dependency := range r.DependsOn {
			blocks = append(blocks, address.Config(dependency))
		}
	}
	return blocks
}

// Followers maps each instance whose change may only follow from that of
// something upstream to that upstream block.
func (s *Snapshot) Followers() map[string]string {
	changed, followers := map[string]bool{}, map[string]string{}
	for addr, delta := range s.Deltas {
		changed[address.Config(addr)] = changed[address.Config(addr)] || delta.Action != NoChange
	}
	for addr, delta := range s.Deltas {
		upstream := s.Upstream(addr)
		if i := slices.IndexFunc(upstream, func(block string) bool { return changed[block] }); i >= 0 && delta.MayFollow() {
			followers[addr] = upstream[i]
		}
	}
	return followers
}

// Importing lists the instances that the plan imports.
func (s *Snapshot) Importing() []string {
	return slices.DeleteFunc(s.Addresses(), func(addr string) bool { return s.Changes[addr].Change.Importing == nil })
}

// Schema is the schema of an entry's type, or nil.
func (s *Snapshot) Schema(rc *tfjson.ResourceChange) *tfjson.SchemaBlock {
	return s.schemaOf(rc.ProviderName, rc.Mode, rc.Type)
}

// DeltaOf is the delta of an entry, which may be that of a deposed object.
func (s *Snapshot) DeltaOf(rc *tfjson.ResourceChange) Delta {
	if rc.DeposedKey == "" {
		return s.Deltas[rc.Address]
	}
	return DeltaOf(rc, s.Schema(rc))
}

// ManagedChanges lists the plan's entries for managed resources, deposed objects included.
func (s *Snapshot) ManagedChanges() []*tfjson.ResourceChange {
	return slices.DeleteFunc(slices.Clone(s.Plan.ResourceChanges), func(rc *tfjson.ResourceChange) bool {
		return rc == nil || rc.Mode != tfjson.ManagedResourceMode || rc.Change == nil
	})
}
