package verify

import (
	"context"
	"errors"
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/engine"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// ErrStoppedByFinding ends a workflow whose findings already say why it cannot go on.
var ErrStoppedByFinding = errors.New("a finding kept the rest from being verified")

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
}

// Read decodes the plan that a run saved.
func Read(ctx context.Context, s *session.Session, run session.Run) (*Snapshot, error) {
	plan, err := s.Show(ctx, run)
	if err != nil {
		return nil, err
	}
	snapshot := NewSnapshot(plan, s.Schema)
	for addr, delta := range snapshot.Deltas {
		snapshot.Deltas[addr] = delta.withoutCopyPaths(s.Workspace.Unmirror)
	}
	snapshot.Partial = run.Failed
	snapshot.State, err = tfstate.FromPlan(run.File)
	return snapshot, err
}

// NewSnapshot indexes a plan. The result has no State.
func NewSnapshot(plan *tfjson.Plan, schemaOf func(string, tfjson.ResourceMode, string) *tfjson.SchemaBlock) *Snapshot {
	snapshot := &Snapshot{
		Plan: plan, Resources: map[string]*tfjson.StateResource{},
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
		changed[address.Config(addr)] = changed[address.Config(addr)] || delta.Action != ""
	}
	for addr, delta := range s.Deltas {
		upstream := s.Upstream(addr)
		if i := slices.IndexFunc(upstream, func(block string) bool { return changed[block] }); i >= 0 && delta.MayFollow() {
			followers[addr] = upstream[i]
		}
	}
	return followers
}

// unharmed lists the instances in state that have no status yet, and depend on
// none that has one.
func (s *Snapshot) unharmed(t *Tally) []string {
	harmed := map[string]bool{}
	for _, addr := range t.Addresses() {
		harmed[address.Config(addr)] = true
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.Resources)), func(addr string) bool {
		return s.Resources[addr].Mode != tfjson.ManagedResourceMode || t.Status(addr) != "" ||
			slices.ContainsFunc(s.Upstream(addr), func(block string) bool { return harmed[block] })
	})
}

// PlanAndTally plans as it is asked to. It enters the crashes and the errors of single
// resources, and returns the plan of the rest.
func PlanAndTally(ctx context.Context, s *session.Session, t *Tally, stage result.Stage, request engine.PlanRequest) (*Snapshot, error) {
	run, err := s.Plan(ctx, request)
	if err != nil {
		return nil, err
	}
	return Interpret(ctx, s, t, stage, request, run)
}

// Interpret is Look for the latest run of the session, made by request.
func Interpret(ctx context.Context, s *session.Session, t *Tally, stage result.Stage, request engine.PlanRequest, run session.Run) (snapshot *Snapshot, err error) {
	judgedBefore := len(t.Addresses())
	t.AddCrashes(stage, run.Crashes)
	if run.File != "" {
		if snapshot, err = Read(ctx, s, run); err != nil {
			return nil, err
		}
		snapshot.Partial = run.Failed || len(request.Targets) > 0
	}
	problems := t.sortProblems(stage, run.Problems)
	if len(run.Problems) > 0 {
		s.LearnSecrets(ctx)
	}
	if snapshot == nil || slices.ContainsFunc(problems, func(p session.Problem) bool { return snapshot.Resources[p.Resource] == nil }) {
		if len(problems) == 0 {
			return nil, ErrStoppedByFinding
		}
		return nil, errors.New(session.Explain(problems))
	}
	for _, p := range problems {
		t.Error(p.Resource, p.Text())
	}
	if err := isolate(ctx, s, t, stage, request, run.Crashes); err != nil {
		return nil, err
	}
	// What merely lost its connection is planned again, without the culprits.
	sound := snapshot.unharmed(t)
	lost := slices.ContainsFunc(sound, func(addr string) bool { return snapshot.Changes[addr] == nil })
	if len(run.Crashes) > 0 && lost && len(t.Addresses()) > judgedBefore {
		request.Targets = Narrow(sound)
		return PlanAndTally(ctx, s, t, stage, request)
	}
	for addr, r := range snapshot.Resources {
		if snapshot.Partial && r.Mode == tfjson.ManagedResourceMode && snapshot.Changes[addr] == nil && t.Status(addr) == "" {
			t.Block(addr, "a failure elsewhere kept it out of the plan")
		}
	}
	return snapshot, nil
}

// maxIsolated bounds the plans that look for a culprit without the host.
const maxIsolated = 25

// isolate plans the candidates of a crash one at a time until one crashes alone.
func isolate(ctx context.Context, s *session.Session, t *Tally, stage result.Stage, request engine.PlanRequest, crashes []session.Crash) error {
	for _, c := range crashes {
		if len(c.Culprits) > 0 {
			continue
		}
		for _, candidate := range c.Report.Candidates[:min(len(c.Report.Candidates), maxIsolated)] {
			request.Targets = []string{candidate}
			run, err := s.Plan(ctx, request)
			if err != nil {
				return err
			}
			if len(run.Crashes) == 0 {
				continue
			}
			if again := &run.Crashes[0]; len(again.Culprits) == 0 && slices.Equal(again.Report.Candidates, request.Targets) {
				again.Culprits, again.Report.Candidates = request.Targets, nil
			}
			if t.AddCrashes(stage, run.Crashes); len(run.Crashes[0].Culprits) > 0 {
				break
			}
		}
	}
	return nil
}

// ReportChanges enters a finding for each resource that a plan, which should be
// empty, changes. What only follows from a change upstream is not blamed.
func ReportChanges(t *Tally, stage result.Stage, snapshot *Snapshot) {
	followers, clean := snapshot.Followers(), true
	t.Judge(stage)
	for _, addr := range snapshot.Addresses() {
		delta := snapshot.Deltas[addr]
		if followers[addr] != "" {
			continue
		}
		t.Judge(stage, addr)
		if delta.Action != "" {
			t.Add(delta.Finding(stage, addr))
			clean = false
		}
	}
	if clean && !snapshot.Partial {
		t.Findings = append(t.Findings, outputFindings(stage, snapshot.Plan, nil)...)
	}
}
