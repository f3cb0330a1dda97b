package advice

import (
	"context"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/search/lab"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/origin"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
)

// confirm plans many trials together, since one may depend on another's edit and a
// plan of a whole root is slow. Only a plan with no fault at all confirms any. Where a
// fault cannot be traced to its edit, the trials are planned in halves.
func (r *round) confirm(ctx context.Context, trials []*trial) {
	batches := [][]*trial{trials}
	for budget := confirmingBudget; len(batches) > 0; budget-- {
		batch := r.ready(batches[0])
		if len(batch) == 0 {
			batches, budget = batches[1:], budget+1
			continue
		}
		batches[0] = batch
		edited, harms, err := r.planTrials(ctx, batch, budget)
		var untraced []harm
		var rejected bool
		if err == nil {
			untraced, rejected, err = r.judge(ctx, batch, edited, harms)
		}
		if err != nil {
			for _, tr := range slices.Concat(batches...) {
				tr.target.stopped = err
			}
			return
		}
		switch {
		case rejected:
		case len(untraced) > 0:
			batches = append(r.narrow(batch, untraced[0]), batches[1:]...)
		default:
			for _, tr := range batch {
				tr.confirmed, tr.remaining = true, r.remaining(tr.target, edited.snapshot)
				tr.replacedFor = replacedFor(edited.snapshot.Deltas[tr.target.address()], tr.remaining)
			}
			r.confirmed, r.last, batches = append(r.confirmed, batch...), edited, batches[1:]
		}
	}
}

// judge rejects the trials that a plan shows to be harmful or useless, and gives the harms
// that it cannot trace to one. Other environments are planned only once this one has no fault.
func (r *round) judge(ctx context.Context, batch []*trial, edited *outcome, harms []harm) (
	untraced []harm, rejected bool, err error,
) {
	untraced, rejected = r.rejectHarmful(batch, harms)
	if !rejected && (len(untraced) == 0 || edited.snapshot != nil) {
		rejected = r.rejectUseless(batch, edited, len(untraced) > 0)
	}
	if rejected || len(untraced) > 0 || !r.plansOthers {
		return untraced, rejected, nil
	}
	if harms, err = r.harmsElsewhere(ctx, slices.Concat(r.confirmed, batch)); len(harms) > 0 {
		shared := where(batch, func(tr *trial) bool { return len(r.readers(tr.changes())) > 0 })
		untraced, rejected = r.rejectHarmful(shared, harms)
	}
	return untraced, rejected, err
}

// ready advances trials until their changes can all be made together.
func (r *round) ready(trials []*trial) []*trial {
	kept := map[string]bool{}
	for _, c := range append(changesOf(r.confirmed), r.Repairs.changes()...) {
		kept[c.Key()] = true
	}
	for {
		trials = where(trials, func(tr *trial) bool { return tr.advance(r.banned) })
		before := len(r.banned)
		for key := range origin.Conflicts(append(changesOf(slices.Concat(r.confirmed, trials)), r.Repairs.changes()...)) {
			if !kept[key] {
				r.banned[key] = obstacle{kind: sharedText}
			}
		}
		if len(r.banned) == before {
			return trials
		}
	}
}

func (r *round) planTrials(ctx context.Context, batch []*trial, budget int) (*outcome, []harm, error) {
	if budget <= 0 {
		return nil, nil, lab.ErrBudget
	}
	changes := changesOf(slices.Concat(r.confirmed, batch))
	revised, err := r.revise(changes)
	if err != nil {
		return nil, nil, err
	}
	if name := changedSetting(r.tracer, r.newTracer(revised)); name != "" {
		return &outcome{}, []harm{{text: "change " + name}}, nil
	}
	edited, err := r.planChanges(ctx, r.request, changes)
	if err != nil {
		return nil, nil, err
	}
	for _, tr := range batch {
		tr.planned = true
	}
	harms, err := r.harms(ctx, edited, slices.Concat(r.confirmed, batch))
	return edited, harms, err
}

// rejectUseless rejects the trials whose targets a plan shows unfixed. Those that may
// only suffer from another's failure wait until there is none, and until no harm is left.
func (r *round) rejectUseless(batch []*trial, edited *outcome, harmed bool) bool {
	var sure, doubtful []*trial
	for _, tr := range batch {
		addr := tr.target.address()
		switch {
		case edited.snapshot == nil || edited.snapshot.Changes[addr] == nil:
			doubtful = append(doubtful, tr)
		case r.passes(tr, edited.snapshot):
		case edited.snapshot.Deltas[addr].MayFollow():
			doubtful = append(doubtful, tr)
		default:
			sure = append(sure, tr)
		}
	}
	if len(sure) == 0 && !harmed {
		refused := where(doubtful, func(tr *trial) bool { return edited.refuses(tr.target.address()) })
		sure = refused
		if len(refused) == 0 {
			sure = doubtful
		}
	}
	for _, tr := range sure {
		if addr := tr.target.address(); edited.snapshot != nil && edited.snapshot.Changes[addr] != nil {
			tr.reject(func(s step) bool { return tr.target.fails(s, edited.snapshot.Deltas[addr]) })
		} else if edited.refuses(addr) {
			tr.reject(nil)
		} else {
			tr.obstacle, tr.candidates = obstacle{kind: notPlanned}, nil
		}
	}
	return len(sure) > 0
}

// passes reports whether a plan shows a trial to do all that it must.
func (r *round) passes(tr *trial, snapshot *plan.Snapshot) bool {
	delta := snapshot.Deltas[tr.target.address()]
	if len(r.remaining(tr.target, snapshot)) == 0 {
		return delta.Action == plan.NoChange || r.occasion == repeatedImports && len(delta.Causes()) > 0
	}
	return tr.isLast() && !slices.ContainsFunc(tr.steps(), func(s step) bool { return tr.target.fails(s, delta) })
}

// remaining lists the paths that a plan still changes. An import that we repeat is
// judged alone, so for that only the paths of its own finding count.
func (r *round) remaining(t *target, snapshot *plan.Snapshot) []string {
	var paths []string
	for _, c := range snapshot.Deltas[t.address()].Causes() {
		if r.occasion != repeatedImports || changesPath(t.delta.Causes(), c.Path.String()) {
			paths = append(paths, c.Path.String())
		}
	}
	return paths
}

// replacedFor gives those of the remaining paths that force a replacement.
func replacedFor(delta plan.Delta, remaining []string) []string {
	if delta.Action != plan.Replace {
		return nil
	}
	forcing := where(delta.Changes, func(c diff.Change) bool { return c.ForcesReplacement })
	if len(forcing) == 0 {
		return remaining
	}
	return where(remaining, func(path string) bool { return changesPath(forcing, path) })
}

// fails reports whether a step has not done its part. A replacement is planned as a
// new object, so while it stays, only a path that forced it is known to be wrong.
func (t *target) fails(s step, after plan.Delta) bool {
	if after.Action == plan.Replace && !changesPath(where(t.delta.Changes, func(c diff.Change) bool { return c.ForcesReplacement }), s.path) {
		return true
	}
	return s.direct && changesPath(after.Causes(), s.path)
}

func changesPath(changes []diff.Change, path string) bool {
	return slices.ContainsFunc(changes, func(c diff.Change) bool { return overlap(c.Path.String(), path) })
}
