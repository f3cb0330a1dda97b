package moves

import (
	"cmp"
	"context"
	"errors"
	"reflect"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/errtext"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
)

// harm is a way in which some blocks make another environment's plan worse.
type harm struct {
	// addresses are those that it concerns, if any are known.
	addresses []string
	reason    string
}

// harmElsewhere plans the other environments with and without the latest blocks. It gives the pairs
// to blame for the first harm that it finds, and words that complete a sentence.
func (r *Root) harmElsewhere(ctx context.Context) (harmful []pair, reason string) {
	pairs := r.latest.pairs()
	handovers := lo.Filter(pairs, func(p pair, _ int) bool { return p.isHandover() })
	var found *harm
	err := r.Use(ctx, func(ctx context.Context, _ *plan.Root) error {
		for _, e := range r.Others() {
			if e.StateUnknown && len(handovers) > 0 {
				found = &harm{reason: e.Name + " would read them too, and has objects of its own"}
			} else {
				found = r.harmIn(ctx, e)
			}
			if found != nil {
				break
			}
		}
		return nil
	})
	if err != nil {
		return pairs, "the other environments could not be planned (" + errtext.FirstLine(err) + ")"
	} else if found == nil {
		return nil, ""
	}
	blocks := lo.Keyify(lo.Map(found.addresses, func(addr string, _ int) string { return address.Config(addr) }))
	named := lo.Filter(pairs, func(p pair, _ int) bool {
		return lo.HasKey(blocks, address.Config(p.from.Address)) || lo.HasKey(blocks, address.Config(p.to.Address))
	})
	// An import block names one environment's object, so it is the likeliest cause.
	return lo.CoalesceSliceOrEmpty(named, handovers, pairs), found.reason
}

// harmIn tries each set of variables with which an environment can be planned.
func (r *Root) harmIn(ctx context.Context, e plan.Environment) *harm {
	unplannable, planned := e.Err, false
	for _, inputs := range lo.Ternary(e.Err == nil, e.Inputs, nil) {
		var found *harm
		err := e.Open(ctx, inputs, func(root *plan.Root, state *tfstate.State) (err error) {
			found, err = r.harmInCopy(ctx, e, root, state)
			return err
		})
		if found != nil {
			return found
		}
		unplannable, planned = cmp.Or(err, unplannable), planned || err == nil
	}
	if planned || e.MayBeUnused || unplannable == nil {
		return nil
	}
	return &harm{reason: e.Name + " would read them too, and cannot be planned: " + errtext.FirstLine(unplannable)}
}

// harmInCopy returns an error if the environment has no plan, with or without the blocks.
func (r *Root) harmInCopy(ctx context.Context, e plan.Environment, root *plan.Root, state *tfstate.State) (*harm, error) {
	request := plan.Request{State: state}
	if e.StateUnknown {
		request.State, request.Edits = state.Without(lo.Keys(state.Index())...), plan.RemoveImports(root.Config.Root.Imports)
	}
	before, err := r.planWith(ctx, root, request, nil)
	if err != nil {
		return nil, err
	} else if before.snapshot == nil {
		return nil, errors.New(before.failure)
	}
	after, err := r.planWith(ctx, root, request, r.latest.blocks)
	switch {
	case err != nil:
		return &harm{reason: e.Name + " could not be planned with them: " + errtext.FirstLine(err)}, nil
	case after.failure != "" && before.failure != "":
		return nil, errors.New(before.failure)
	case after.failure != "":
		return &harm{reason: "in " + e.Name + " " + after.failure}, nil
	}
	var found *harm
	add := func(verb, addr, previous string) {
		found = cmp.Or(found, &harm{reason: "in " + e.Name + " the plan would " + verb + " " + addr})
		found.addresses = append(found.addresses, addr, previous)
	}
	var links []link
	earlier, there := byStoredAddress(before.snapshot), newEstate(before.snapshot, after.snapshot, r.graph)
	for _, addr := range after.snapshot.Addresses() {
		rc, create := after.snapshot.Changes[addr], before.snapshot.Changes[addr]
		was := earlier[storedAddress(rc)]
		if verb := worsening(root, before.snapshot, after.snapshot, was, rc); verb != "" {
			add(verb, addr, rc.PreviousAddress)
		} else if was != nil && was.Address != addr && create != nil {
			links = append(links, link{there, there, was, create})
		}
	}
	for _, l := range doubtfulLinks(links) {
		add("put what may be another key's object at", l.create.Address, l.object.Address)
	}
	return found, nil
}

// worsening gives a verb for what the blocks do to an entry of another environment's plan, or "" if they
// do no harm. was is the same object's entry without the blocks, or nil.
func worsening(root *plan.Root, before, after *plan.Snapshot, was, now *tfjson.ResourceChange) string {
	action := after.Deltas[now.Address].Action
	switch {
	case now.Change.Importing != nil && (was == nil || !reflect.DeepEqual(was.Change.Importing, now.Change.Importing)):
		return "import this environment's object as"
	case was == nil:
		return lo.Ternary(before.Partial, "", string(action))
	}
	earlier, create := before.Deltas[was.Address].Action, before.Changes[now.Address]
	if was.Address == now.Address || create == nil {
		isWorse := action.Harm() > earlier.Harm() || action == plan.Forget && earlier != plan.Forget
		return lo.Ternary(isWorse, string(action), "")
	}
	// The blocks pair two addresses here too, and need the same proof. Keys may stand for other objects here.
	block, isNamed := root.Config.Resource(now.Address), namesObject(create, was)
	differs := flatten(create.Change.After, create.Change.AfterUnknown).distance(flatten(was.Change.Before, nil)) > 0
	switch {
	case action == plan.NoChange && differs && !isNamed && block != nil && block.IgnoresChanges:
		return "put an object with other values at"
	case action == plan.NoChange, action == plan.Update && isNamed:
		return ""
	}
	return string(action)
}
