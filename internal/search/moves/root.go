// Package moves finds the destroys and creates of a plan that are one object, and writes the
// moved, removed and import blocks that keep it.
//
// The values in the plans suggest the pairs, and a plan with the blocks proves them. That plan
// also shows the values that were unknown while a dependency was still to be created, so the
// search repeats until the pairs stay the same.
package moves

import (
	"context"
	"slices"
	"sync"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/overlap"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/depgraph"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// RemovedSyntax is the form of an engine's removed block.
type RemovedSyntax int

// The forms.
const (
	// NoRemovedBlock is Terraform and OpenTofu before 1.7.
	NoRemovedBlock RemovedSyntax = iota
	// BareRemovedBlock is OpenTofu before 1.10, where the block always keeps the object and takes no lifecycle.
	BareRemovedBlock
	// RemovedWithLifecycle has destroy = false.
	RemovedWithLifecycle
)

// Root is a root module whose own plan destroys or creates something.
type Root struct {
	// Name is its name in the report, and File the path of the new file for its blocks.
	Name, File string
	Removed    RemovedSyntax
	// Findings are those of its result. The search gives them advice.
	Findings []result.Finding
	// Use calls use with a private copy whose providers run.
	Use func(ctx context.Context, use func(context.Context, *plan.Root) error) error
	// Others finds the other environments that would read File. They can be planned only within Use.
	Others func() []plan.Environment

	// checked is the copy in which the first plan was made. It cannot plan any more.
	checked *plan.Root
	state   *tfstate.State
	rules   *scenario.Scenario
	graph   *depgraph.Graph
	first   *plan.Snapshot
	applied func() (*scenario.Applied, error)
	objects func() *overlap.Root

	// leaving are the objects that a plan destroys or forgets, and arriving those that it creates, by address.
	leaving, arriving map[string]*instance
	// findings has the position of each destroy and create in Findings.
	findings map[string]int
	latest   trial
	// separately is set once the engine has refused a block for a whole resource or module.
	separately bool
	// harmless is the latest text that was shown to do the other environments no harm.
	harmless string
	// ownResources counts the names that have been tried for instance.ownResource.
	ownResources int
}

// NewRoot takes a root module's own plan while its copy still exists. It returns nil if nothing can move.
func NewRoot(checked *plan.Root, first *plan.Snapshot, state *tfstate.State, rules *scenario.Scenario) *Root {
	mayMove := func(addr string) bool {
		return slices.Contains([]plan.Action{plan.Create, plan.Delete, plan.Forget}, first.Deltas[addr].Action)
	}
	if !slices.ContainsFunc(first.Addresses(), mayMove) {
		return nil
	}
	r := &Root{
		checked: checked, state: state, rules: rules, graph: depgraph.FromConfig(checked.Config), first: first,
		leaving: map[string]*instance{}, arriving: map[string]*instance{}, findings: map[string]int{},
	}
	r.applied = sync.OnceValues(func() (*scenario.Applied, error) { return verify.Applied(first) })
	r.objects = sync.OnceValue(func() *overlap.Root { return r.objectsOf(first) })
	return r
}

func (r *Root) objectsOf(snapshot *plan.Snapshot) *overlap.Root {
	return overlap.NewRoot(snapshot, func() *depgraph.Graph { return r.graph })
}

// instance is an object that leaves its address, or a resource that is to be created.
type instance struct {
	root *Root
	*tfjson.ResourceChange
	path   path
	values values
	// forgotten is set if the user's own removed block drops the object.
	forgotten bool
	// ownResource is the address by way of which one instance of a resource is dropped, once it has one.
	ownResource string
	// waitsFor lists the changing blocks from which a create's waitingArguments take values that are not known yet.
	waitsFor, waitingArguments []string
	// completed is values with those arguments too, once an object has planned empty at a create's address.
	completed *values
}

// learn reads the destroys and creates of a plan. A create that has been paired is not one in that
// plan, and keeps the values that it had when it last was.
func (r *Root) learn(snapshot *plan.Snapshot) {
	changing := map[string]bool{}
	for addr, delta := range snapshot.Deltas {
		if delta.Action != plan.NoChange {
			changing[address.Config(addr)] = true
		}
	}
	sources := r.graph.Search(func(block string) bool { return changing[block] })
	stored := sync.OnceValue(r.state.Index)
	for addr, rc := range snapshot.Changes {
		switch action := snapshot.Deltas[addr].Action; {
		case action == plan.Create:
			if _, deletedOutside := stored()[address.Key(addr)]; !deletedOutside && rc.PreviousAddress == "" {
				r.learnCreate(rc, sources)
			}
		case r.leaving[addr] != nil || rc.Change.Before == nil:
		case action == plan.Delete && (snapshot == r.first || r.first.Partial), action == plan.Forget && snapshot == r.first:
			r.leaving[addr] = &instance{
				root: r, ResourceChange: rc, path: pathOf(addr), values: flatten(rc.Change.Before, nil),
				forgotten: action == plan.Forget,
			}
		}
	}
}

func (r *Root) learnCreate(rc *tfjson.ResourceChange, sources *depgraph.Search) {
	if r.arriving[rc.Address] == nil {
		r.arriving[rc.Address] = &instance{path: pathOf(rc.Address)}
	}
	created := r.arriving[rc.Address]
	*created = instance{root: r, ResourceChange: rc, path: created.path, values: flatten(rc.Change.After, rc.Change.AfterUnknown)}
	for _, argument := range created.values.unknownArguments() {
		if blocks := sources.FromArgument(rc.Address, argument); len(blocks) > 0 {
			created.waitsFor = append(created.waitsFor, blocks...)
			created.waitingArguments = append(created.waitingArguments, argument)
		}
	}
	slices.Sort(created.waitsFor)
	created.waitsFor = slices.Compact(created.waitsFor)
}

// complete takes the values that a create waited for from a plan that leaves an object at its address unchanged.
func (i *instance) complete(unchanged *tfjson.ResourceChange) {
	i.completed = new(completedValues(i.ResourceChange, unchanged, i.waitingArguments))
}

// completedValues are the values of a create, with some arguments from another plan of its address.
func completedValues(create, other *tfjson.ResourceChange, arguments []string) values {
	planned, _ := create.Change.After.(attributes)
	unknown, _ := create.Change.AfterUnknown.(attributes)
	actual, _ := other.Change.After.(attributes)
	return flatten(lo.Assign(planned, lo.PickByKeys(actual, arguments)), lo.OmitByKeys(unknown, arguments))
}

// known gives all that is known of its values.
func (i *instance) known() values { return lo.FromPtrOr(i.completed, i.values) }

// waits reports whether a create may fit an object only because some of its values are not known yet.
func (i *instance) waits() bool { return len(i.waitsFor) > 0 && i.completed == nil }

// finding is nil if the root's result has none on the instance.
func (i *instance) finding() *result.Finding {
	if position, found := i.root.findings[i.Address]; found {
		return &i.root.Findings[position]
	}
	return nil
}

// ignoresChanges reports whether a create's block has ignore_changes, with which any object may plan empty.
func (i *instance) ignoresChanges() bool {
	block := i.root.checked.Config.Resource(i.Address)
	return block != nil && block.IgnoresChanges
}

// nameFrom names the instance in a sentence about a root.
func (i *instance) nameFrom(r *Root) string {
	if i.root == r {
		return i.Address
	}
	return i.Address + " of the root " + i.root.Name
}
