package advice

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/depgraph"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hcledit"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// maxFixRounds is a guard only: each round fixes a path, and adds no change.
const maxFixRounds = 10

// Fixes are edits of the user's files that one plan confirmed together.
type Fixes struct {
	Rewrites []hcledit.Rewrite
	Diffs    []hcledit.Diff
	// Notes say what each edit does and gives up.
	Notes []string
}

// Fix takes the advice that Run gave on pending imports, as far as it may be written,
// and searches again until nothing more can be fixed. It changes no file.
// checked tells the addresses that the user asked about.
func (a *Adviser) Fix(ctx context.Context, overrides bool, checked func(addr string) bool) (Fixes, error) {
	var fixes Fixes
	r, done, graph := a.pending, revision{}, depgraph.FromConfig(a.Root.Config)
	for n := 0; r != nil && n < maxFixRounds; n++ {
		chosen, dependent := r.keepWritable(ctx, overrides)
		if len(chosen) == 0 {
			for _, addr := range dependent {
				fixes.Notes = append(fixes.Notes, addr+": its edit was not taken, as a plan confirmed it only together with one that --fix leaves out.")
			}
			break
		}
		var err error
		if done, err = r.revise(changesOf(chosen)); err != nil {
			return Fixes{}, err
		}
		for _, tr := range chosen {
			note := tr.target.address() + ": " + r.describeChanges(tr)
			fixes.Notes = append(fixes.Notes, sentences(note, r.describeLoss(tr), describeCreates(tr))+".")
		}
		r = a.newRound(pendingImports, r.last.snapshot, r.request, done, a.stillChanged(r.last.snapshot, graph, checked))
		r.findFixes(ctx)
	}
	if err := context.Cause(ctx); err != nil {
		return Fixes{}, err
	}
	for _, path := range slices.Sorted(maps.Keys(done.edits)) {
		file, err := a.sources.file(path)
		if err != nil {
			return Fixes{}, err
		}
		own := a.sources.userPath(path)
		fixes.Rewrites = append(fixes.Rewrites, hcledit.Rewrite{Path: own, Before: file.Text, After: done.texts[path]})
		fixes.Diffs = append(fixes.Diffs, file.Diff(own, done.edits[path], a.sources.hidden))
	}
	return fixes, nil
}

// keepWritable gives the confirmed trials that may be written. If it leaves any out, the
// others are confirmed again by themselves, and dependent lists those that then fail.
func (r *round) keepWritable(ctx context.Context, overrides bool) (chosen []*trial, dependent []string) {
	writable := func(tr *trial) bool { return (overrides || classOf(tr) == result.Fills) && r.whyNotWritten(tr) == "" }
	editing := where(r.confirmed, func(tr *trial) bool { return len(tr.changes()) > 0 })
	first := where(editing, writable)
	for chosen = first; len(chosen) < len(editing); chosen = where(editing, writable) {
		var again []*trial
		for _, tr := range chosen {
			steps := slices.Clone(tr.steps())
			for i := range steps {
				steps[i].options = steps[i].options[:1]
			}
			again = append(again, &trial{target: tr.target, candidates: [][]step{steps}})
		}
		r.confirmed = nil
		r.confirm(ctx, again)
		editing = r.confirmed
	}
	kept := map[*target]bool{}
	for _, tr := range chosen {
		kept[tr.target] = true
	}
	for _, tr := range where(first, func(tr *trial) bool { return !kept[tr.target] }) {
		dependent = append(dependent, tr.target.address())
	}
	return chosen, dependent
}

// stillChanged gives the checked imports that a plan changes. Some could not be judged
// before, as their values hung on a resource that has now been fixed. A change that
// may follow from another that is left gets no edit, as it got no advice.
func (a *Adviser) stillChanged(snapshot *plan.Snapshot, graph *depgraph.Graph, checked func(string) bool) []*target {
	var targets []*target
	objects := snapshot.State.Index()
	following := verify.WholePlan{Snapshot: snapshot, Graph: func() *depgraph.Graph { return graph }}.Following()
	for _, addr := range snapshot.Importing() {
		delta := snapshot.Deltas[addr]
		if delta.Action == plan.NoChange || delta.MayFollow() || following[addr] != nil || a.Root.Config.Resource(addr) == nil || !checked(addr) {
			continue
		}
		if f := verify.ChangeFinding(delta, result.StageImport, addr); !a.Covered(f) {
			targets = append(targets, &target{change: snapshot.Changes[addr], delta: delta, object: objects[address.Key(addr)]})
		}
	}
	return targets
}

// Files names the edited files, for a sentence.
func (f Fixes) Files() string {
	var names []string
	for _, r := range f.Rewrites {
		names = append(names, tfconfig.Display(r.Path))
	}
	return strings.Join(names, ", ")
}
