package advice

import (
	"context"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/origin"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// occasion says what brought the findings about, which decides what an edit means.
type occasion int

const (
	// pendingImports are the user's own, with the other changes of that plan. The configuration may be wrong about the object.
	pendingImports occasion = iota
	// repeatedImports are of objects that the configuration made, so an edit is a workaround.
	repeatedImports
	providerUpgrade
)

// target is a resource instance with findings.
type target struct {
	change *tfjson.ResourceChange
	delta  plan.Delta
	object tfstate.Object
	// origin is set for a change of an object in state, and empty for an import.
	origin   result.Origin
	findings []*result.Finding

	// skipReason says why no edit is looked for. Without one, block is set.
	skipReason string
	block      *origin.Block
	search     *search
	// screened is the search whose answers count: its own, or that of a target like it.
	screened *search
	// fix and ignore are the trials of an edit and of ignore_changes.
	fix, ignore *trial
	// ignored lists the paths that ignore_changes was first tried with.
	ignored []string
	// setting is the part of the provider block that causes a change.
	setting *providerSetting
	// stopped says why the search did not come to its end.
	stopped error
}

func (t *target) address() string { return t.change.Address }

// fixed reports whether a plan confirmed an edit that leaves no change.
func (t *target) fixed() bool { return t.fix.isConfirmed() && len(t.fix.remaining) == 0 }

// round is one search for edits of one revision of the user's files.
type round struct {
	*Adviser
	occasion occasion
	// snapshot has the values that expressions are evaluated with.
	snapshot *plan.Snapshot
	// request is the plan that confirms, without any edit.
	request plan.Request
	base    revision
	targets []*target

	tracer  *origin.Tracer
	speller *speller
	// unedited is the plan of the request alone, made when first needed.
	unedited *outcome
	// confirmed trials stay in every later plan, and last is the plan of them all.
	confirmed []*trial
	last      *outcome
	// banned has, by key, the changes that did harm or that conflict with another.
	banned map[string]obstacle
	// plansOthers is set if an edit is confirmed only once no other environment gets worse.
	plansOthers bool
}

func (a *Adviser) newRound(occasion occasion, snapshot *plan.Snapshot, request plan.Request, base revision, targets []*target) *round {
	if a.sources == nil {
		a.sources = newSources(a.Root, snapshot)
		a.others, a.sourcesAsked = a.newEnvironments(), map[string]valueSource{}
	}
	r := &round{Adviser: a, occasion: occasion, snapshot: snapshot, request: request, base: base, targets: targets}
	r.banned, r.plansOthers = map[string]obstacle{}, a.PlanOthers && occasion != repeatedImports
	r.tracer, r.speller = r.newTracer(base), &speller{round: r}
	for _, t := range targets {
		r.prepare(t)
	}
	return r
}

func (r *round) prepare(t *target) {
	if t.delta.Action == plan.NoChange {
		t.skipReason = "No edit was looked for, because the import adds no change to the plan."
		if r.Root.Config.Resource(t.address()).IgnoresChanges {
			t.skipReason = paragraph(t.skipReason, "The block's ignore_changes may be hiding one.")
		}
		return
	}
	var err error
	if t.block, err = r.tracer.Resource(t.address()); err != nil {
		t.skipReason = "No edit was looked for, because " + err.Error() + "."
	} else if schema := r.schema(t.change); schema == nil {
		t.skipReason = "No edit was looked for, because the provider has no such resource type."
	} else {
		t.search = newSearch(newDraft(t.block, schema, t.change.Change), plan.DeltaOf(t.change, schema), r.Root.Secrets)
	}
}

func (r *round) schema(rc *tfjson.ResourceChange) *tfjson.SchemaBlock {
	return r.Root.Schema(rc.ProviderName, rc.Mode, rc.Type)
}

// advise runs all the steps, and writes their outcome into the findings.
func (r *round) advise(ctx context.Context, t *verify.Tally) {
	r.findFixes(ctx)
	r.askProviders(ctx)
	// ignore_changes is tried in plans of its own, so that no edit depends on it.
	ignoring := *r
	ignoring.confirmed, ignoring.plansOthers = slices.Clone(r.confirmed), false
	ignoring.confirm(ctx, r.ignoreTrials())
	for _, target := range r.targets {
		r.conclude(target)
	}
	r.downgradeConflicts(t)
}

// findFixes looks for edits. Targets that are alike share one screening at first, and only
// one for which that gives nothing is screened by itself.
func (r *round) findFixes(ctx context.Context) {
	targets := where(r.targets, func(t *target) bool { return t.skipReason == "" })
	var first []*target
	alike := map[string]*target{}
	for _, t := range targets {
		key := t.change.ProviderName + " " + t.change.Type + " " + t.search.signature()
		if alike[key] == nil {
			alike[key], first = t, append(first, t)
		}
		t.screened = alike[key].search
	}
	r.screen(ctx, first)
	r.confirm(ctx, r.fixTrials(targets))

	rest := where(targets, func(t *target) bool { return t.screened != t.search && !t.fix.isConfirmed() && t.stopped == nil })
	for _, t := range rest {
		t.screened = t.search
	}
	r.screen(ctx, rest)
	r.confirm(ctx, r.fixTrials(rest))
	r.findSources(ctx)
}

func (r *round) fixTrials(targets []*target) []*trial {
	var trials []*trial
	for _, t := range targets {
		t.fix = &trial{target: t}
		for _, e := range t.screened.candidates() {
			t.fix.candidates = append(t.fix.candidates, r.steps(t, e))
		}
		trials = append(trials, t.fix)
	}
	return trials
}

// steps finds where each move of an edit can be made in the target's text.
func (r *round) steps(t *target, e edit) []step {
	steps := make([]step, len(e))
	for i, screened := range e {
		m := t.search.moves[screened.number]
		steps[i] = step{move: m, path: m.path, direct: m.direct, sensitive: m.sensitive || m.secret}
		if m.secret {
			steps[i].obstacle = obstacle{kind: needsSecret, path: m.path}
		} else if steps[i].options = r.speller.spell(t, m); len(steps[i].options) == 0 {
			steps[i].obstacle = obstacle{kind: notFollowed, path: m.path, at: m.source()}
			if m.in.block.ByWorkspace(m.name) {
				steps[i].obstacle.kind = byWorkspace
			}
		}
	}
	return steps
}

// where gives the elements that pass a test, in a new slice.
func where[T any](elements []T, test func(T) bool) []T {
	return lo.Filter(elements, func(element T, _ int) bool { return test(element) })
}
