package generate

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/search/lab"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

const (
	generatedFile = "zz_tfroundtrip_generated.tf"
	// maxRevisions bounds the times that blocks are written anew after a plan of their text.
	maxRevisions = 12
)

// outcome is what a plan did with the text of one instance.
type outcome struct {
	// text is the block that was planned.
	text []byte
	run  *plan.Run
	// refusals are the errors of the instance or its block.
	refusals []plan.Problem
	// planned is set if the plan judged the instance, and method then says how it was imported.
	planned bool
	method  string
	delta   plan.Delta
	object  tfstate.Object
	// marksOnly is set for an update in which no value changes.
	marksOnly bool
}

func (o *outcome) verdict() lab.Verdict {
	if o.planned && len(o.refusals) == 0 {
		return lab.Verdict{Delta: o.delta}
	}
	return lab.Verdict{Errors: []plan.Diagnostic{{Summary: plan.Explain(o.refusals)}}}
}

// confirm plans the text as the user will. A block that does worse than it did in the
// search is revised. Later plans have only the blocks whose text has changed, and what they refer to.
func (g *Generator) confirm(ctx context.Context, resources []*resource) (*Result, error) {
	outcomes := map[*resource]*outcome{}
	doc := g.render(resources)
	for revisions := 0; ; {
		pending := lo.Filter(resources, func(r *resource, _ int) bool {
			return outcomes[r] == nil || !bytes.Equal(outcomes[r].text, doc.blocks[r.Block.To])
		})
		// One invalid block leaves no verdict for the others, so those that are known to be refused go first.
		if rejected := lo.Reject(pending, func(r *resource, _ int) bool { return r.verdict.Accepted() }); len(rejected) > 0 {
			pending = rejected
		}
		if len(pending) > 0 {
			if err := g.planBlocks(ctx, doc, pending, outcomes); err != nil {
				return nil, err
			}
		}
		if revisions < maxRevisions && g.revise(ctx, doc, outcomes) {
			revisions++
			doc = g.render(resources)
		} else if len(pending) == 0 {
			return g.conclude(doc, outcomes)
		}
	}
}

// revise takes one step for each block that did worse than expected, and reports whether there was any.
func (g *Generator) revise(ctx context.Context, doc *document, outcomes map[*resource]*outcome) bool {
	worse := lo.Filter(doc.resources, func(r *resource, _ int) bool {
		o := outcomes[r]
		return o != nil && bytes.Equal(o.text, doc.blocks[r.Block.To]) && cost(o.verdict()) > cost(r.verdict)
	})
	worseBlocks := byBlock(worse)
	var again []*resource
	for _, r := range worse {
		o, refers := outcomes[r], doc.refers[r.Block.To]
		switch {
		case slices.ContainsFunc(refers, func(to string) bool { return worseBlocks[to] != nil }):
			// It may only suffer from the block that it refers to.
			delete(outcomes, r)
		case slices.ContainsFunc(o.refusals, isEnvironment):
			r.verdict = o.verdict()
		case !r.plainJSON && r.maySufferFromJSON(o):
			r.plainJSON = true
		case r.leader != nil:
			again = append(again, r)
		case !r.literalsOnly && len(refers) > 0:
			r.literalsOnly = true
		default:
			r.verdict = o.verdict()
		}
	}
	g.search(ctx, again)
	return len(worse) > 0
}

func isEnvironment(p plan.Problem) bool { return p.Environment }

// maySufferFromJSON reports whether jsonencode may have caused an outcome, by spelling a document in another way.
func (r *resource) maySufferFromJSON(o *outcome) bool {
	return slices.ContainsFunc(r.body.Items(), func(item hclgen.Item) bool {
		return !item.Block && (len(o.refusals) > 0 || isChanged(item, o.delta)) &&
			!bytes.Equal(hclgen.Tokens(item.Value, hclgen.Style{JSONEncode: true}).Bytes(), hclgen.Tokens(item.Value, hclgen.Style{}).Bytes())
	})
}

// planBlocks plans the blocks of some instances, and gives at least one of them an outcome.
func (g *Generator) planBlocks(ctx context.Context, doc *document, pending []*resource, outcomes map[*resource]*outcome) error {
	resources := doc.withReferents(pending)
	request, places := g.request(doc, resources)
	snapshot, run, err := g.Root.PlanAndShow(ctx, request)
	if err != nil {
		return err
	}
	g.Tally.AddCrashes(result.StageImport, run.Crashes)
	refusals := g.refusals(run, resources, places)
	if snapshot == nil && len(refusals) == 0 {
		return g.failure(ctx, run, "the generated configuration could not be planned: ")
	}
	var objects map[string]tfstate.Object
	if snapshot != nil {
		objects = snapshot.State.Index()
	}
	for _, r := range resources {
		if snapshot == nil && refusals[r] == nil {
			continue
		}
		o := &outcome{text: doc.blocks[r.Block.To], run: &run, refusals: refusals[r], method: verify.ByID}
		if outcomes[r] = o; snapshot == nil || snapshot.Changes[r.Address] == nil {
			continue
		}
		change := snapshot.Changes[r.Address].Change
		o.planned, o.delta = change.Importing != nil || request.NoRefresh, snapshot.Deltas[r.Address]
		o.object = objects[address.Key(r.Address)]
		o.marksOnly = change.Actions.Update() && o.delta.Action == plan.NoChange
		if change.Importing != nil && change.Importing.ID == "" {
			o.method = verify.ByIdentity
		}
	}
	if snapshot != nil {
		return g.refuseOtherInstances(snapshot, resources)
	}
	// Only blocks that the pending ones refer to were refused, so the next plan must do without the references.
	if !slices.ContainsFunc(pending, func(r *resource) bool { return refusals[r] != nil }) {
		for _, r := range pending {
			outcomes[r] = &outcome{text: doc.blocks[r.Block.To], run: &run}
		}
	}
	return nil
}

// request asks for the plan of some blocks of a document, with the user's own import blocks.
func (g *Generator) request(doc *document, resources []*resource) (plan.Request, map[string]place) {
	layout := OneFile(filepath.Join(g.Root.Config.Root.Dir, generatedFile))
	layout.File = func(addr string) string {
		module, _ := address.Split(addr)
		return filepath.Join(g.Root.Config.Modules[module].Dir, generatedFile)
	}
	layout.withValues = true
	files, places := doc.assemble(layout, resources, nil)

	request := plan.Request{State: g.state, Overlay: g.ownImports(resources)}
	if g.Offline && len(g.renamed) == 0 {
		objects := lo.Map(resources, func(r *resource, _ int) tfstate.Object { return r.subject.Object })
		request = plan.Request{State: g.lab.State.With(objects...), NoRefresh: true, ExpectEmpty: true}
		request.Edits = g.lab.Edits
	}
	request.Files, request.Variables = lo.Assign(request.Files, files), doc.values()
	for _, v := range doc.variables {
		// A placeholder is no secret, whatever the argument is.
		if !v.isPlaceholder {
			g.Root.Secrets.AddValue(v.value)
		}
	}
	return request, places
}

// refusals sorts the errors of a run by instance.
func (g *Generator) refusals(run plan.Run, resources []*resource, places map[string]place) map[*resource][]plan.Problem {
	byAddress := lo.KeyBy(resources, func(r *resource) string { return address.Key(r.Address) })
	refusals := map[*resource][]plan.Problem{}
	for _, p := range run.Problems {
		if r := byAddress[address.Key(p.Resource)]; r != nil {
			refusals[r] = append(refusals[r], p)
			continue
		} else if address.Resource(p.Resource) != p.Resource {
			continue
		}
		file := filepath.Join(g.Root.Config.Root.Dir, p.File)
		for _, r := range resources {
			if at := places[r.Block.To]; at.file == file && at.first <= p.Line && p.Line <= at.last {
				refusals[r] = append(refusals[r], p)
			}
		}
	}
	return refusals
}

// refuseOtherInstances fails if a block in a module with count or for_each would create an object.
func (g *Generator) refuseOtherInstances(snapshot *plan.Snapshot, resources []*resource) error {
	groups := byBlock(resources)
	for _, addr := range snapshot.Addresses() {
		if group := groups[address.Config(addr)]; group != nil && moduleOf(addr) != moduleOf(group[0].Address) {
			return errorAt(g.Root, group[0].Block,
				fmt.Sprintf("is in a module that has other instances, so its block would create %s. %s", addr, moveByHand))
		}
	}
	return nil
}

// ownImports keeps the user's import blocks for the resources that are whole. Where
// some instances are not planned, it imports the others by blocks of its own.
func (g *Generator) ownImports(resources []*resource) plan.Overlay {
	groups := byBlock(resources)
	isWhole := func(to string) bool { return len(groups[to]) > 0 && len(groups[to]) == g.instances[to] }
	var rest []target
	for _, r := range resources {
		if t := r.target; !isWhole(t.Block.To) {
			// With a resource block, the provider is that block's.
			t.provider = ""
			rest = append(rest, t)
		}
	}
	removed := lo.Reject(g.imports, func(block tfconfig.Import, _ int) bool { return isWhole(block.To) })
	return g.importOverlay(removed, rest, func(t target) string { return t.Address })
}
