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

// Fix takes the advice that Run or Upgrade gave, and the repairs, as far as it may be written,
// and searches again until nothing more can be fixed. It changes no file.
// checked tells the addresses that the user asked about.
func (a *Adviser) Fix(ctx context.Context, overrides bool, checked func(addr string) bool) (Fixes, error) {
	var fixes Fixes
	r, done, graph := a.pending, revision{}, depgraph.FromConfig(a.Root.Config)
	// left says, by address, why an edit is not written. A later round may still find one.
	left := map[string]string{}
	if r == nil && a.Repairs != nil {
		r = a.newRound(providerUpgrade, a.Repairs.snapshot, plan.Request{}, revision{}, nil)
	}
	for n := 0; r != nil && n < maxFixRounds; n++ {
		chosen := r.withRepairs(ctx, r.keepWritable(ctx, overrides, left), overrides, left)
		if len(chosen) == 0 {
			break
		}
		var err error
		if done, err = r.reviseOnly(changesOf(chosen)); err != nil {
			return Fixes{}, err
		}
		for _, tr := range chosen {
			delete(left, tr.target.address())
			edit := tr.target.address() + ": " + r.instructions(tr) + "."
			note := paragraph(edit, r.describeLoss(tr), describeSources(tr), describeCreates(tr))
			fixes.Notes = append(fixes.Notes, note)
		}
		if a.Repairs != nil || r.occasion == providerUpgrade {
			break
		}
		r = a.newRound(pendingImports, r.last.snapshot, r.request, done, a.stillChanged(r.last.snapshot, graph, checked))
		r.findFixes(ctx)
	}
	for _, addr := range slices.Sorted(maps.Keys(left)) {
		fixes.Notes = append(fixes.Notes, paragraph("--fix did not edit "+addr+".", left[addr]))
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

// keepWritable gives the confirmed trials that may be written. If it leaves any edit out, the
// others are confirmed again by themselves. It adds to left the reasons that no advice gives.
func (r *round) keepWritable(ctx context.Context, overrides bool, left map[string]string) []*trial {
	for _, t := range r.targets {
		if t.fix != nil && !t.fix.isConfirmed() && t.fix.obstacle.kind == harmsElsewhere {
			left[t.address()] = r.describeObstacle(t, t.fix.obstacle)
		}
	}
	for {
		var again []*trial
		editing, whole := where(r.confirmed, func(tr *trial) bool { return len(tr.changes()) > 0 }), true
		for _, tr := range editing {
			part := r.writablePart(tr, overrides, left)
			whole = whole && part != nil && len(part.steps()) == len(tr.steps())
			if part != nil {
				again = append(again, part)
			}
		}
		if whole {
			return editing
		}
		r.confirmed = nil
		r.confirm(ctx, again)
		for _, tr := range where(again, func(tr *trial) bool { return !tr.confirmed }) {
			left[tr.target.address()] = "Its edit works only together with another edit that --fix does not write."
		}
	}
}

// writablePart gives a new trial of the steps that may be written, or nil. Only settings that
// live in the state are left out singly. Of the other steps, it takes all or none.
func (r *round) writablePart(tr *trial, overrides bool, left map[string]string) *trial {
	steps := where(tr.steps(), func(s step) bool {
		return s.source == fromCloud || overrides && (s.source != stateOnly || !r.AllowStateOnly)
	})
	for i := range steps {
		steps[i].options = steps[i].options[:1]
	}
	part := &trial{target: tr.target, candidates: [][]step{steps}}
	switch class := classOf(part); {
	case class != "" && tr.target.origin == result.OriginConfiguration:
		left[tr.target.address()] = "The change comes from the configuration, and the edit would undo it."
	case class == "" || class == result.Overrides && !overrides:
	case class == result.Overrides && len(tr.replacedFor) > 0:
		left[tr.target.address()] = "The edit gives up what you wrote, and the resource is still replaced."
	case r.whyNotWritten(part) == "":
		return part
	case r.describeUnplannable(part) != "":
		left[tr.target.address()] = r.describeUnplannable(part)
	}
	return nil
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
