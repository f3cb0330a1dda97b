// Package generate writes configuration that plans empty for import blocks that
// have none.
//
// It writes the imported state as configuration, then asks the provider which
// arguments it refuses, which it needs, and which make no difference. A last plan
// judges the whole text.
package generate

import (
	"context"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/search/lab"
	"github.com/tfroundtrip/tfroundtrip/internal/search/probe"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
)

// minPlans is the number of plans that the searches may take, for few resources.
const minPlans = 60

// Generator writes the configuration for some import blocks.
type Generator struct {
	Root  *plan.Root
	Tally *verify.Tally
	// State is a copy of the root module's state.
	State *tfstate.State
	// Stage is told of each stage as it begins.
	Stage  func(name string)
	Layout Layout

	// keyed are the import blocks whose targets have instance keys.
	keyed []tfconfig.Import
	// instances counts the targets of each resource block.
	instances map[string]int
	// state is State without the targets, which an import block would otherwise skip.
	state *tfstate.State
	// imported is the plan that imported the objects.
	imported *plan.Snapshot
	lab      *lab.Lab
}

// resource is an imported object, and the best configuration known for it.
type resource struct {
	target
	referent hclgen.Referent
	subject  *probe.Subject
	body     hclgen.Body
	verdict  lab.Verdict
	// lost holds the keys of required arguments that the import did not give.
	lost []string
	// literalsOnly is set once references or jsonencode have made its plan worse.
	literalsOnly bool
	// owners has, for each argument that is left out because other resources manage it, their addresses.
	owners map[string][]string
	// ignored are those of them that the provider would remove without ignore_changes.
	ignored []string
	// unfinished says why its search stopped early.
	unfinished error
}

// plansEmpty reports whether the search found a configuration with no change.
func (r *resource) plansEmpty() bool { return cost(r.verdict) == 0 && r.subject.Accepted }

func (r *resource) variant(body hclgen.Body) lab.Variant {
	return lab.Variant{Address: r.Address, Object: r.subject.Object, Body: body}
}

// Run gives the files for some import blocks of the root module, and records a verdict for
// each instance. The result is nil when no object could be imported.
func (g *Generator) Run(ctx context.Context, blocks []tfconfig.Import) (*Result, error) {
	g.Stage("import")
	targets, err := g.targets(ctx, blocks)
	if err != nil {
		return nil, err
	} else if len(targets) == 0 {
		return nil, errorAt(g.Root, blocks[0], "has no instances, since the for_each of its import block is empty")
	}
	resources, err := g.importObjects(ctx, targets)
	if err != nil || len(resources) == 0 {
		return nil, err
	}

	g.Stage("search")
	// The lab has a tally of its own, since a crash on a configuration of our own making is no finding.
	g.lab = &lab.Lab{Root: g.Root, State: g.imported.State, Tally: &verify.Tally{}, Budget: minPlans}
	// The engine refuses to plan anything while an import has no resource block.
	g.lab.Edits = plan.RemoveImports(blocks)
	for _, step := range []func(context.Context, []*resource) error{g.dropRefused, g.repair, g.prune} {
		g.runStep(ctx, resources, step)
	}
	g.leaveToOwners(ctx, resources)
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}

	g.Stage("confirm")
	return g.confirm(ctx, blocks, resources)
}

// runStep runs a step of the search, and repeats it without the resources on which
// the provider crashed. After any other failure, all keep their best configuration so far.
func (g *Generator) runStep(ctx context.Context, resources []*resource, step func(context.Context, []*resource) error) {
	for {
		resources = slices.DeleteFunc(slices.Clone(resources), func(r *resource) bool { return r.unfinished != nil })
		err := step(ctx, resources)
		if err == nil || len(resources) == 0 {
			return
		}
		crashed := slices.DeleteFunc(slices.Clone(resources), func(r *resource) bool { return g.lab.Tally.Status(r.Address) == "" })
		if len(crashed) == 0 {
			crashed = resources
		}
		for _, r := range crashed {
			r.unfinished = err
		}
	}
}
