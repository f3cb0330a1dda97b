package advice

import (
	"context"
	"maps"
	"reflect"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/origin"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
)

// outcome is a plan of the whole root. The snapshot is nil if the engine saved none.
type outcome struct {
	snapshot *plan.Snapshot
	run      plan.Run
}

// refuses reports whether the plan has an error on an instance or on its block.
func (o *outcome) refuses(addr string) bool {
	return slices.ContainsFunc(o.run.Problems, func(p plan.Problem) bool { return p.Resource == addr || p.Resource == address.Config(addr) })
}

// harm is one way in which a plan with some edits is worse than the plan without them.
type harm struct {
	// address is the resource that is harmed. It is empty for an output, or an error that names none.
	address string
	// text completes the sentence "The edit would ...".
	text string
	// places are the inputs that give the resource's changed values.
	places []string
	// onlyIfShared is set when the resource was going to change anyway, and now gets other
	// values. That is a harm only if it takes them from an edited input. It is none if it
	// takes them from the resource that the edit fixes.
	onlyIfShared bool
	// created is set together with onlyIfShared when the resource does not exist yet.
	created bool
	// elsewhere is set when the plan is that of another environment.
	elsewhere bool
}

// harms compares a plan of some trials with the plan without them.
func (r *round) harms(ctx context.Context, edited *outcome, trials []*trial) ([]harm, error) {
	own := map[string]bool{}
	for _, tr := range trials {
		own[tr.target.address()] = true
	}
	// The user's own plan saves one where it shows no harm. Otherwise like is compared with like.
	if r.unedited == nil && r.occasion == pendingImports && !r.snapshot.Partial {
		harms := r.compare(&outcome{snapshot: r.snapshot}, edited, own)
		if !slices.ContainsFunc(harms, func(h harm) bool { return !h.onlyIfShared }) {
			return harms, nil
		}
	}
	if r.unedited == nil {
		var err error
		if r.unedited, err = r.planChanges(ctx, r.request, nil); err != nil {
			return nil, err
		}
	}
	return r.compare(r.unedited, edited, own), nil
}

func (r *round) compare(before, after *outcome, own map[string]bool) []harm {
	harms := newErrors(before.run, after.run)
	if after.snapshot == nil {
		return harms
	}
	failsAnew, failsLess := len(harms) > 0, len(after.run.Problems) < len(before.run.Problems)
	old := before.snapshot
	if old == nil {
		old = &plan.Snapshot{Plan: &tfjson.Plan{}}
	}
	for _, addr := range after.snapshot.Addresses() {
		was, now := old.Changes[addr], after.snapshot.Changes[addr]
		h := harm{address: addr, text: "change " + addr + " too"}
		switch {
		case was == nil && failsLess:
			// An error hid the instance, so only its state can be compared.
			was, h.onlyIfShared = &tfjson.ResourceChange{Change: &tfjson.Change{After: now.Change.Before}}, true
			if after.snapshot.Deltas[addr].Action == plan.NoChange || own[addr] {
				continue
			}
		case was == nil:
			harms = append(harms, harm{address: addr, text: "add " + addr + " to the plan"})
			continue
		case !reflect.DeepEqual(was.Change.Importing, now.Change.Importing):
			harms = append(harms, harm{address: addr, text: "change what is imported as " + addr})
			continue
		case worsens(old.Deltas[addr], after.snapshot.Deltas[addr], own[addr]):
		case own[addr] || after.snapshot.Deltas[addr].Action == plan.NoChange || reflect.DeepEqual(was.Change.After, now.Change.After):
			continue
		case now.Change.Importing == nil && replacedOtherwise(was, now, after.snapshot.Deltas[addr]):
			h.text = "leave " + addr + " to be replaced, and with other values"
		default:
			h.onlyIfShared, h.created = true, now.Change.Actions.Create()
		}
		h.places = r.places(was, now)
		if own[addr] {
			h.text = "add another change to the plan of " + addr
		}
		harms = append(harms, h)
	}
	for _, addr := range old.Addresses() {
		if after.snapshot.Changes[addr] == nil && !failsAnew {
			harms = append(harms, harm{address: addr, text: "take " + addr + " out of the plan"})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(after.snapshot.Plan.OutputChanges)) {
		if was := old.Plan.OutputChanges[name]; was != nil && len(diff.Output(was)) == 0 && len(diff.Output(after.snapshot.Plan.OutputChanges[name])) > 0 {
			harms = append(harms, harm{text: "change output." + name})
		}
	}
	return harms
}

func newErrors(before, after plan.Run) []harm {
	// An edit moves lines, so an error is known by its resource and its summary.
	known := map[[2]string]int{}
	for _, p := range before.Problems {
		known[[2]string{p.Resource, p.Summary}]++
	}
	var harms []harm
	for _, p := range after.Problems {
		if known[[2]string{p.Resource, p.Summary}]--; known[[2]string{p.Resource, p.Summary}] < 0 {
			p.Detail = ""
			harms = append(harms, harm{address: p.Resource, text: "make the plan fail (" + p.String() + ")"})
		}
	}
	for _, c := range after.Crashes[min(len(before.Crashes), len(after.Crashes)):] {
		h := harm{text: "crash the provider"}
		if len(c.Culprits) > 0 {
			h.address = c.Culprits[0]
		}
		harms = append(harms, h)
	}
	return harms
}

// worsens reports whether a delta has a graver action or another path. The edited
// resource's own paths may move within an argument, as when a list gets its length.
func worsens(before, after plan.Delta, edited bool) bool {
	switch {
	case after.Action == plan.NoChange:
		return before.Action != plan.NoChange && before.Action != plan.Update && before.Action != plan.Replace
	case after.Action != before.Action && (after.Action != plan.Update || before.Action != plan.Replace):
		return true
	}
	return slices.ContainsFunc(after.Causes(), func(c diff.Change) bool {
		if edited && len(c.Path) > 0 {
			c.Path = c.Path[:1]
		}
		return !changesPath(before.Changes, c.Path.String())
	})
}

// replacedOtherwise reports whether two plans differ in a value that forces the second's
// replacement. A value that was unknown might have turned out as it is in the state.
func replacedOtherwise(was, now *tfjson.ResourceChange, delta plan.Delta) bool {
	old, _ := was.Change.After.(values)
	edited, _ := now.Change.After.(values)
	return slices.ContainsFunc(delta.Changes, func(c diff.Change) bool {
		if !c.ForcesReplacement || len(c.Path) == 0 {
			return false
		}
		before, wasKnown := old[c.Path[0].Name]
		after, isKnown := edited[c.Path[0].Name]
		return wasKnown != isKnown || !reflect.DeepEqual(before, after)
	})
}

// changedSetting names a provider's setting that differs between two revisions, or gives "".
// No plan may try such an edit: the provider could turn to another region, account or host.
func changedSetting(unedited, edited *origin.Tracer) string {
	before := unedited.Settings()
	if len(before) == 0 {
		return ""
	}
	after := edited.Settings()
	for i := range max(len(before), len(after)) {
		if i >= len(before) {
			return after[i].Name
		}
		if i >= len(after) || !before[i].Value.RawEquals(after[i].Value) {
			return before[i].Name
		}
	}
	return ""
}

// places finds the inputs behind the values that two plans of a resource differ in.
func (r *round) places(was, now *tfjson.ResourceChange) []string {
	block, err := r.tracer.Resource(now.Address)
	schema := r.schema(now)
	if err != nil || schema == nil {
		return nil
	}
	var places []string
	d := newDraft(block, schema, &tfjson.Change{After: was.Change.After, Before: now.Change.After})
	for _, m := range movesOf(d, plan.Delta{}, r.Root.Secrets) {
		if !m.direct {
			continue
		}
		for _, c := range slices.Concat(m.options("")...) {
			places = append(places, c.Place())
		}
	}
	return places
}
