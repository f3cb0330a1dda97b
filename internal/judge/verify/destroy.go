package verify

import (
	"cmp"
	"context"
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/base/crash"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Destroy destroys all that is in the state, and records what is left.
// refreshes lists the attempts, each with or without a refresh first. Without
// one, a provider that crashes on reading can still delete.
func Destroy(ctx context.Context, root *plan.Root, c Applier, t *Tally, refreshes ...bool) {
	reason := "it was not destroyed"
	reasons := map[string]string{}
	destroyed := &tfstate.State{}
	for _, refresh := range refreshes {
		state, err := c.State()
		if err != nil || len(state.Objects()) == 0 || !c.Started() {
			break
		}
		run, err := c.Destroy(ctx, refresh)
		if err != nil {
			reason = err.Error()
			break
		}
		nameDeleteCulprits(state, run.Crashes)
		t.AddCrashes(result.StageDestroy, run.Crashes)
		t.MarkJudged(result.StageDestroy)
		if !run.Failed {
			destroyed = state
		}
		for _, p := range run.Problems {
			reasons[p.Resource] = "destroy failed: " + p.Text()
			if p.Resource == "" {
				reason = reasons[""]
			}
		}
		for _, died := range run.Crashes {
			for _, addr := range died.Culprits {
				reasons[addr] = "destroying it crashes the provider"
			}
		}
	}
	t.Leftovers = leftovers(root, c, t, destroyed)
	for i := range t.Leftovers {
		left := &t.Leftovers[i]
		left.Reason = cmp.Or(left.Reason, reasons[left.Address], reason)
	}
}

// nameDeleteCulprits finds the objects behind the calls that crashed, as the
// errors of deletes have no address.
func nameDeleteCulprits(state *tfstate.State, crashes []plan.Crash) {
	for i := range crashes {
		c := &crashes[i]
		for _, object := range state.Objects() {
			for _, call := range c.Calls {
				switch addr := object.Address(); {
				case call.TypeName != object.Type() || call.ObjectID != object.ID() || slices.Contains(c.Culprits, addr):
				case call.Role == crash.Culprit:
					c.Culprits = append(c.Culprits, addr)
				case call.Role == crash.Candidate && !slices.Contains(c.Report.Candidates, addr):
					c.Report.Candidates = append(c.Report.Candidates, addr)
				}
			}
		}
	}
}

// leftovers lists what may still exist. It trusts no state alone, as an engine
// can lose one: each creation in the journal must have been undone or refused.
// What is in the state has no Reason yet.
func leftovers(root *plan.Root, c Applier, t *Tally, destroyed *tfstate.State) []result.Leftover {
	left, gone := map[string]result.Leftover{}, destroyed.Index()
	journal, err := c.Journal()
	if err != nil {
		left[""] = result.Leftover{Address: "(unknown)", Reason: err.Error()}
	}
	for _, open := range unaccounted(journal, t) {
		_, isGone := gone[address.Key(open.Address)]
		if !isGone && !root.IsOffline(open.Address) {
			left[address.Key(open.Address)] = open
		}
	}
	for _, kept := range forgotten(journal) {
		if !root.IsOffline(kept.Address) {
			left[address.Key(kept.Address)] = kept
		}
	}
	state, err := c.State()
	if err != nil {
		left[""] = result.Leftover{Address: "(unknown)", Reason: err.Error()}
		state = &tfstate.State{}
	}
	for _, object := range state.Objects() {
		left[address.Key(object.Address())] = result.Leftover{Address: object.Address(), ID: object.ID()}
	}
	return slices.SortedFunc(maps.Values(left), func(a, b result.Leftover) int { return cmp.Compare(a.Address, b.Address) })
}

// forgotten lists the objects that a destroy dropped from the state and left in being.
func forgotten(journal plan.Run) (kept []result.Leftover) {
	ids := map[string]string{}
	for _, e := range journal.Events {
		switch {
		case e.Type == "apply_complete" && e.Action == "create":
			ids[e.Address] = e.ID
		case e.Type == "planned_change" && (e.Action == "remove" || e.Action == "forget"):
			kept = append(kept, result.Leftover{Address: e.Address, ID: ids[e.Address], Reason: "it has destroy = false, so the engine only dropped it from the state"})
		}
	}
	return kept
}

// unaccounted lists the creations in a journal that nothing accounts for.
func unaccounted(journal plan.Run, t *Tally) []result.Leftover {
	open := map[string]result.Leftover{}
	for _, e := range journal.Events {
		switch {
		case e.Type == "apply_start" && e.Action == "create":
			open[e.Address] = result.Leftover{Address: e.Address, Reason: "its creation was cut short, so it may exist although no state records it"}
		case e.Type == "apply_complete" && e.Action == "create":
			open[e.Address] = result.Leftover{Address: e.Address, ID: e.ID, Reason: "it was created, but the engine lost its state"}
		case e.Type == "apply_complete" && e.Action == "delete":
			delete(open, e.Address)
		}
	}
	// A provider that answers with an error has reported all that it created. After
	// a crash or a broken protocol, the finding warns that the object may exist.
	for _, d := range journal.Problems {
		if !d.LostProvider && !d.Cancelled && open[d.Address].ID == "" {
			delete(open, d.Address)
		}
	}
	for _, f := range t.Findings {
		for addr, left := range open {
			if f.Stage == result.StageApply && f.Resource != "" && address.Covers(f.Resource, addr) && left.ID == "" {
				delete(open, addr)
			}
		}
	}
	return slices.Collect(maps.Values(open))
}

// ChangedIdentities lists the resources that a refresh found under their old name with
// another identity, as it does in another account.
func ChangedIdentities(refreshed *tfjson.Plan) []string {
	var changed []string
	for _, rc := range refreshed.ResourceDrift {
		if rc.Change.Actions.Update() && slices.ContainsFunc(diff.Resource(rc, nil), func(c diff.Change) bool {
			return slices.Contains([]string{"id", "arn", "self_link", "owner_id", "unique_id"}, c.Path.String()) && !c.OnlyEmptiness
		}) {
			changed = append(changed, rc.Address)
		}
	}
	return changed
}
