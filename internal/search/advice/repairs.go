package advice

import (
	"context"
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/origin"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Repairs are edits with which a configuration plans that a new release refuses. A nil value has none.
type Repairs struct {
	refusals []*refusal
	// snapshot is the plan with the repairs, and earlier the one before the upgrade.
	snapshot, earlier *plan.Snapshot
	// revised and edits are the repairs in the user's files and in the private copy.
	revised revision
	edits   []plan.Edit
	// unedited plans without them.
	unedited *plan.Root
}

func (r *Repairs) all() []*refusal { return lo.FromPtr(r).refusals }

func (r *Repairs) revision() revision { return lo.FromPtr(r).revised }

func (r *Repairs) changes() []origin.Change {
	return lo.FlatMap(r.all(), func(ref *refusal, _ int) []origin.Change { return ref.changes() })
}

// Planner gives a planner that makes the repairs in every plan.
func (r *Repairs) Planner() plan.Planner { return repairedPlanner{r.unedited.Planner, r} }

type repairedPlanner struct {
	plan.Planner
	repairs *Repairs
}

func (p repairedPlanner) Plan(ctx context.Context, request plan.Request) (plan.Run, error) {
	request.Edits = slices.Concat(request.Edits, p.repairs.edits)
	request.Variables = lo.Assign(p.repairs.revised.variables, request.Variables)
	return p.Planner.Plan(ctx, request)
}

// DropGuesses takes from a tally the changes that may only come of a repair which is not advised.
func (r *Repairs) DropGuesses(t *verify.Tally) {
	for _, ref := range where(r.all(), func(ref *refusal) bool { return !ref.advised }) {
		t.Findings = slices.DeleteFunc(t.Findings, func(f result.Finding) bool {
			drop := (f.Kind == result.KindDrift || f.Kind == result.KindReplace) &&
				(ref.concerns(f.Resource) || slices.ContainsFunc(f.Cause, ref.concerns))
			if drop && f.Action != "output" {
				t.Block(f.Resource, "what the plan does to it depends on how "+ref.address+" is edited")
			}
			return drop
		})
		for _, addr := range where(r.snapshot.Addresses(), ref.concerns) {
			t.Block(addr, "after the upgrade, the configuration is refused")
		}
	}
}

// trial gives the repairs in the form that describes and writes edits.
func (ref *refusal) trial() *trial {
	steps := lo.Map(ref.repairs, func(r *repair, _ int) step {
		return step{path: r.path, options: []origin.Option{r.option}}
	})
	t := &target{change: &tfjson.ResourceChange{Address: ref.address}, block: ref.block}
	return &trial{target: t, candidates: [][]step{steps}}
}

// report writes the advice on a refusal into its findings. accepted is the plan with all repairs, or nil.
func (s *repairSearch) report(
	t *verify.Tally, stage result.Stage, ref *refusal, accepted *plan.Snapshot, stopped error,
) {
	own := func(f result.Finding) bool {
		return address.Config(f.Resource) == ref.address && f.Severity == result.Error
	}
	if !slices.ContainsFunc(t.Findings, own) {
		t.Add(verify.Refusal(s.Root, stage, ref.problems))
	}
	advice := s.adviseOn(ref, accepted)
	if stopped != nil {
		advice.Incomplete, advice.StopReason = true, stopped.Error()
	}
	for i := range t.Findings {
		if f := &t.Findings[i]; own(*f) && f.Kind == result.KindInvalidConfig {
			f.Advice = new(advice)
			if ref.advised && advice.Found {
				f.Help = editWithUpgrade
			} else if ref.advised {
				f.Help = "Do not apply yet. The edit below ends this error, and the plan then has changes."
			}
		}
	}
}

func (s *repairSearch) adviseOn(ref *refusal, accepted *plan.Snapshot) result.Advice {
	tr, advice := ref.trial(), result.Advice{Tried: min(len(ref.repairs), 1)}
	paths := func(repairs []*repair) string {
		return list(lo.Uniq(lo.Map(repairs, func(r *repair, _ int) string { return r.path })))
	}
	guesses := where(ref.repairs, func(r *repair) bool { return r.guess })
	switch remote := where(ref.repairs, func(r *repair) bool { return r.option.Owner() == origin.InFetchedModule }); {
	case len(remote) > 0:
		advice.Summary = "The module sets " + paths(remote) + ", and no edit of its call was found that avoids the error."
	case ref.missing != "" && ref.stillRefused:
		advice.Summary = describeMissing(ref.missing)
	case len(ref.repairs) == 0:
		advice.Summary = "No edit was tried, because the error is not about an argument that can be removed or renamed."
	case ref.stillRefused:
		advice.Summary = "One edit was tried: " + s.instructions(tr) + ". The block is still refused."
	case len(guesses) > 0 && (accepted == nil || s.cost(ref, accepted) > 0 || !ref.hasObjects(accepted)):
		advice.Summary = "The new release refuses " + paths(guesses) + " as it is written, " +
			"and no other value was confirmed. See the upgrade guide for the form that it takes now."
	case accepted == nil:
		advice.Summary = "The new release accepts the block if you " + s.instructions(tr) + ". " +
			"Other errors keep it out of the plan, so what an apply would then change is not known."
	default:
		ref.advised = true
		added := ref.added(s.Baseline, accepted)
		advice.Found, advice.Class, advice.Cautions = len(added) == 0, classOf(tr), s.cautions(tr)
		if !ref.isCall() {
			for addr, delta := range added {
				advice.Remaining = append(advice.Remaining, verify.ChangeFinding(delta, result.StagePlan, addr).Paths...)
			}
			advice.Remaining = slices.Compact(slices.Sorted(slices.Values(advice.Remaining)))
		}
		remark := s.addEdits(&advice, tr)
		advice.Summary = paragraph(s.describeEdit(tr), describeAdded(added), remark)
	}
	return advice
}

func describeMissing(path string) string {
	return "The new release requires a value for " + path + ", and none was found that it accepts."
}

// describeAdded names the most harmful change that a plan with the repairs still has.
func describeAdded(added map[string]plan.Delta) string {
	if len(added) == 0 {
		return ""
	}
	addresses := slices.Sorted(maps.Keys(added))
	worst := slices.MaxFunc(addresses, func(a, b string) int { return added[a].Action.Harm() - added[b].Action.Harm() })
	paths := verify.ChangeFinding(added[worst], result.StagePlan, worst).Paths
	if added[worst].Action == plan.Replace && len(paths) > 0 {
		return "With this edit " + worst + " is replaced, because of " + shortList(paths) + ". That has a finding of its own."
	}
	return "With this edit the plan changes " + shortList(addresses) + "."
}

// withRepairs adds to the chosen trials the repairs that may be written. Where one may not, no other edit
// of its block is written either, since no plan has shown that edit by itself.
func (r *round) withRepairs(ctx context.Context, chosen []*trial, overrides bool, left map[string]string) []*trial {
	if r.Repairs == nil {
		return chosen
	}
	final := r.Repairs.snapshot
	if len(chosen) > 0 {
		final = r.last.snapshot
	}
	var repairs []*trial
	for _, ref := range r.Repairs.refusals {
		if tr := ref.trial(); ref.advised && (overrides || classOf(tr) == result.Fills) {
			reason := r.whyNotRepaired(ctx, ref, final)
			if reason == "" {
				repairs = append(repairs, tr)
				continue
			}
			left[ref.address] = reason
		}
		chosen = where(chosen, func(tr *trial) bool { return !ref.concerns(tr.target.address()) })
	}
	return append(repairs, chosen...)
}

// whyNotRepaired says why --fix leaves a refused block to the user, or gives "". final is the plan with all edits.
func (r *round) whyNotRepaired(ctx context.Context, ref *refusal, final *plan.Snapshot) string {
	added := ref.added(r.Repairs.earlier, final)
	created := map[string]bool{}
	for addr, delta := range added {
		created[final.Changes[addr].Type] = created[final.Changes[addr].Type] || delta.Action == plan.Create
	}
	for _, addr := range slices.Sorted(maps.Keys(added)) {
		// An object that is destroyed while one of its type is created may only need a moved block.
		action := added[addr].Action
		if action == plan.Replace || action == plan.Delete && !created[final.Changes[addr].Type] {
			return "With the edit, the plan would destroy " + addr + ". " +
				"As long as the configuration is refused, no apply can do that."
		}
	}
	for _, e := range r.readers(ref.changes()) {
		if e.Err == nil && !e.planned {
			r.planUnedited(ctx, e)
		}
		if e.Err == nil && slices.ContainsFunc(e.setups, func(s *setup) bool { return ref.harms(e, s.unedited) }) {
			return "The edited text is also read by " + e.Name + ", whose objects the edit may change."
		}
	}
	return r.whyNotWritten(ref.trial())
}

// harms reports whether the plan of another environment, which has the repairs,
// fails to show that they are harmless there.
func (ref *refusal) harms(e *environment, repaired *plan.Snapshot) bool {
	if e.StateUnknown {
		return slices.ContainsFunc(ref.repairs, func(r *repair) bool { return r.fromState || r.guess })
	}
	return slices.ContainsFunc(repaired.Addresses(), func(addr string) bool {
		action := repaired.Deltas[addr].Action
		return ref.concerns(addr) && action != plan.NoChange && action != plan.Create
	})
}
