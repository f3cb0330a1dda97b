package advice

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/origin"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// repairBudget is the number of plans that each of the two steps of Repair may take.
const repairBudget = 16

// repairSearch looks for the edits with which a new release accepts a configuration.
//
// One refused block keeps all others out of the plan. So the search first takes out all that is refused,
// even in a remote module, until the root plans. With that plan's live values it then tries to keep
// what it took out, under a new name or with another value.
type repairSearch struct {
	*round
	refusals []*refusal
}

// Repair gives advice to the tally's refusals, and adds a finding for each refusal that they hid. The Baseline
// is a plan from before the upgrade. It returns nil unless the root plans with the edits. A search
// that fails says so in its advice.
func (a *Adviser) Repair(
	ctx context.Context, t *verify.Tally, stage result.Stage, state *tfstate.State,
) (*Repairs, error) {
	s := &repairSearch{round: a.newRound(providerUpgrade, a.Baseline, plan.Request{State: state}, revision{}, nil)}
	accepted, err := s.removeRefused(ctx)
	if accepted != nil {
		s.sources = newSources(s.Root, accepted)
		s.request = plan.Request{State: accepted.State.Without(accepted.Importing()...), NoRefresh: true}
		accepted, err = s.keepWhatWasRemoved(ctx, accepted)
	}
	for _, ref := range s.refusals {
		s.report(t, stage, ref, accepted, err)
	}
	if accepted == nil || len(s.changes()) == 0 {
		return nil, context.Cause(ctx)
	}
	repairs := &Repairs{refusals: s.refusals, snapshot: accepted, earlier: a.Baseline, unedited: new(*a.Root)}
	if repairs.revised, err = s.revise(s.changes()); err != nil {
		return nil, err
	}
	repairs.edits, err = s.overlayEdits(repairs.revised, a.Root)
	return repairs, err
}

func (s *repairSearch) changes() []origin.Change {
	return lo.FlatMap(s.refusals, func(ref *refusal, _ int) []origin.Change { return ref.changes() })
}

// plan plans the present repairs. Its errors have the lines of the user's own text.
func (s *repairSearch) plan(ctx context.Context) (*outcome, error) {
	revised, err := s.revise(s.changes())
	if err != nil {
		return nil, err
	}
	if name := changedSetting(s.tracer, s.newTracer(revised)); name != "" {
		return &outcome{run: plan.Run{Failed: true}}, nil
	}
	planned, err := s.planChanges(ctx, s.request, s.changes())
	if err != nil {
		return nil, err
	}
	for i := range planned.run.Problems {
		if p := &planned.run.Problems[i]; p.Location != nil {
			p.Line = s.ownLine(revised, verify.ProblemFile(s.Root, *p), p.Line)
			p.Location.Line = p.Line
		}
	}
	return planned, nil
}

// ownLine gives the user's line for a line of the edited copy, where only added lines move the others.
func (s *repairSearch) ownLine(revised revision, path string, line int) int {
	file, err := s.sources.file(path)
	if err != nil {
		return line
	}
	for _, e := range file.WholeLines(revised.edits[path]) {
		if start := file.LineAt(e.Start); start < line {
			added := strings.Count(e.Text, "\n") - strings.Count(file.Text[e.Start:e.End], "\n")
			line = max(line-max(added, 0), start)
		}
	}
	return line
}

// removeRefused plans and repairs in turn, since one error hides others. It gives the first plan that succeeds, or nil.
func (s *repairSearch) removeRefused(ctx context.Context) (*plan.Snapshot, error) {
	for range repairBudget {
		planned, err := s.plan(ctx)
		if err != nil {
			return nil, err
		}
		byBlock := lo.GroupBy(where(planned.run.Problems, verify.IsRefusal), func(p plan.Problem) string {
			return address.Config(verify.RefusedAddress(s.Root, p))
		})
		for _, addr := range slices.Sorted(maps.Keys(byBlock)) {
			if !slices.ContainsFunc(s.refusals, func(ref *refusal) bool { return ref.address == addr }) {
				s.refusals = append(s.refusals, s.newRefusal(addr, byBlock[addr]))
			}
		}
		before := len(s.changes())
		for _, ref := range s.refusals {
			if ref.stillRefused = len(byBlock[ref.address]) > 0; ref.stillRefused {
				s.extend(ref, byBlock[ref.address])
			}
		}
		if !planned.run.Failed {
			return planned.snapshot, nil
		} else if len(s.changes()) == before {
			return nil, nil
		}
	}
	return nil, errors.New("the plans that the search may take did not end the errors")
}

// keepWhatWasRemoved tries the alternatives, one for each block in a plan, and gives the plan of those that it keeps.
func (s *repairSearch) keepWhatWasRemoved(ctx context.Context, best *plan.Snapshot) (*plan.Snapshot, error) {
	for _, ref := range s.refusals {
		s.addAlternatives(ref, best)
	}
	for range repairBudget {
		trying := where(s.refusals, func(ref *refusal) bool { return ref.tryNext(s.cost(ref, best) > 0) })
		if len(trying) == 0 {
			break
		}
		planned, err := s.plan(ctx)
		if err != nil {
			return nil, err
		}
		rejected := s.rejects(trying, best, planned)
		for _, ref := range trying {
			// Only a plan in which none is rejected confirms any.
			ref.endTry(len(rejected) == 0, slices.Contains(rejected, ref))
		}
		if len(rejected) == 0 {
			best = planned.snapshot
		}
	}
	return best, nil
}

// rejects lists the refusals whose alternative a plan shows to be no gain, or to do harm.
func (s *repairSearch) rejects(trying []*refusal, before *plan.Snapshot, planned *outcome) []*refusal {
	after := planned.snapshot
	rejected := where(trying, func(ref *refusal) bool {
		if planned.run.Failed || after == nil {
			return slices.ContainsFunc(planned.run.Problems, func(p plan.Problem) bool {
				return ref.concerns(verify.RefusedAddress(s.Root, p))
			})
		}
		gain := s.cost(ref, before) - s.cost(ref, after)
		return gain < 0 || gain == 0 && !ref.onTrial.likely
	})
	harmsAnother := func(addr string) bool {
		return worsens(before.Deltas[addr], after.Deltas[addr], false) &&
			!slices.ContainsFunc(trying, func(ref *refusal) bool { return ref.concerns(addr) })
	}
	if len(rejected) == 0 && (planned.run.Failed || after == nil || slices.ContainsFunc(after.Addresses(), harmsAnother)) {
		return trying
	}
	return rejected
}

// cost grades what a plan does to the resources of a refused block. It is 0 if the upgrade changes none.
func (s *repairSearch) cost(ref *refusal, snapshot *plan.Snapshot) (cost int) {
	const perHarm = 1000
	for _, delta := range ref.added(s.Baseline, snapshot) {
		cost += perHarm*delta.Action.Harm() + len(delta.Causes())
	}
	return cost
}
