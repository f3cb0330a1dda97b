// Package generate writes configuration that plans empty for import blocks that
// have none.
//
// It writes the imported state as configuration, then asks the provider which
// arguments it refuses, which it needs, and which make no difference. Objects that are
// alike share those answers. A last plan judges the text of each block.
package generate

import (
	"context"
	"slices"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/search/lab"
	"github.com/tfroundtrip/tfroundtrip/internal/search/probe"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
)

// minPlans is the number of plans that one search may take, for few arguments.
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
	// Elsewhere holds objects that another root module or a service manages. No block sets
	// what they manage, and none refers to them. Their addresses only name them in comments.
	Elsewhere []hclgen.Referent
	// SkipRejected leaves out the blocks that the provider rejects, and records an error for each.
	SkipRejected bool
	// Offline plans the text against the objects as they were imported, so that the cloud
	// is read only once. It is for a caller that checks the imports itself afterwards.
	Offline bool

	// imports are the import blocks to write configuration for, and renamed those of them
	// whose targets the engine imports only under other addresses.
	imports, renamed []tfconfig.Import
	// instances counts the targets of each resource block.
	instances map[string]int
	// state is State without the targets, which an import block would otherwise skip.
	state *tfstate.State
	// imported is the state of the plan that imported the objects.
	imported *tfstate.State
	// managed are the resources that the user's own configuration has, and unchanged
	// those of them that the plan leaves alone.
	managed, unchanged []hclgen.Referent
	lab                *lab.Lab
}

// resource is an imported object, and the best configuration known for it.
type resource struct {
	target
	referent hclgen.Referent
	subject  *probe.Subject
	// kind names its type and its provider configuration.
	kind string
	// whole is all that the imported state can say in configuration.
	whole hclgen.Body
	settings
	// leader is the resource whose search gave the settings, if that was another one.
	leader *resource
	// plainJSON is set once jsonencode has made its plan worse, and literalsOnly once references have.
	plainJSON, literalsOnly bool
	// owners has, for each argument that is left out because other resources manage it, their addresses.
	owners map[string][]string
	// keptByIgnoring are those of them that the provider would remove without ignore_changes.
	keptByIgnoring []string
}

// settings are the outcome of a search.
type settings struct {
	body    hclgen.Body
	verdict lab.Verdict
	// placeholders are the arguments that the provider requires, and that the import did not give.
	placeholders []hclgen.Item
	// unread holds the paths of the optional arguments that the import did not give, and that the plan would change.
	unread []string
	// unfinished says why the search stopped early.
	unfinished error
}

// ignored lists the paths that ignore_changes must name, because the import did not give their values.
func (s settings) ignored() []string {
	paths := lo.Map(s.placeholders, func(item hclgen.Item, _ int) string { return item.Path })
	return lo.Uniq(append(paths, s.unread...))
}

func (r *resource) variant(s settings) lab.Variant {
	return lab.Variant{Address: r.Address, Object: r.subject.Object, Body: s.body, Ignored: s.ignored()}
}

// Run gives the files for some import blocks of the root module, and records a verdict for
// each instance. The result is nil when no block could be written.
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
	g.lab = &lab.Lab{Root: g.Root, Tally: &verify.Tally{}}
	g.lab.State = g.imported.Without(lo.Map(targets, func(t target, _ int) string { return t.importedAs })...)
	// The engine refuses to plan anything while an import has no resource block.
	g.lab.Edits = plan.RemoveImports(blocks)
	g.searchAlike(ctx, resources)
	g.leaveToOwners(ctx, resources)
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}

	g.Stage("confirm")
	return g.confirm(ctx, resources)
}

// search finds the settings of each resource from the beginning.
func (g *Generator) search(ctx context.Context, resources []*resource) {
	arguments := 0
	for _, r := range resources {
		r.start()
		arguments += len(r.body.Items())
	}
	// A round of the search may have a variant for each argument, and one plan holds only so many.
	g.lab.Budget = minPlans * (1 + arguments/lab.MaxVariants)
	for _, step := range []step{g.dropRefused, g.supplyRequired, g.repair, g.ignoreUnread, g.prune} {
		g.runStep(ctx, resources, step)
	}
}

// step is one part of the search.
type step func(context.Context, []*resource) error

// runStep runs a step, and repeats it without the resources on which the provider
// crashed. After any other failure, all keep their best configuration so far.
func (g *Generator) runStep(ctx context.Context, resources []*resource, run step) {
	for {
		resources = slices.DeleteFunc(slices.Clone(resources), func(r *resource) bool { return r.unfinished != nil })
		err := run(ctx, resources)
		if err == nil || len(resources) == 0 {
			return
		}
		crashed := lo.Filter(resources, func(r *resource, _ int) bool { return g.lab.Tally.Status(r.Address) != "" })
		if len(crashed) == 0 {
			crashed = resources
		}
		for _, r := range crashed {
			r.unfinished = err
		}
	}
}
