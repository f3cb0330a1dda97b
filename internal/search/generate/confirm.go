package generate

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

const (
	generatedFile = "zz_tfroundtrip_generated.tf"
	// maxConfirmations bounds the plans of the whole file.
	maxConfirmations = 5
)

// finalPlan is a plan of the generated text, with real imports.
type finalPlan struct {
	// snapshot is nil when a block was invalid.
	snapshot *plan.Snapshot
	run      plan.Run
	// refusals holds the errors by resource.
	refusals map[*resource][]plan.Problem
}

func (j *finalPlan) clean(r *resource) bool {
	if j.snapshot == nil {
		return len(j.refusals[r]) == 0
	}
	rc := j.snapshot.Changes[r.Address]
	return rc != nil && rc.Change.Importing != nil && j.snapshot.Deltas[r.Address].Action == plan.NoChange
}

// confirm plans the text as the user will. A block that does worse than it did in
// the search is written in literals, and planned again.
func (g *Generator) confirm(ctx context.Context, blocks []tfconfig.Import, resources []*resource) (*Result, error) {
	// One invalid block leaves no verdict for the others, so later plans go without it.
	invalid := map[*resource][]plan.Problem{}
	for round := 1; ; round++ {
		doc := g.render(resources)
		valid := slices.DeleteFunc(slices.Clone(resources), func(r *resource) bool { return invalid[r] != nil })
		j, err := g.planDocument(ctx, doc, blocks, valid)
		if err != nil {
			return nil, err
		}
		again := false
		for _, r := range valid {
			switch {
			case j.clean(r) || round == maxConfirmations:
			case !r.literalsOnly && r.plansEmpty():
				r.literalsOnly, again = true, true
			case j.snapshot == nil:
				r.literalsOnly, invalid[r], again = true, j.refusals[r], true
			}
		}
		if again {
			continue
		}
		g.Tally.AddCrashes(result.StageImport, j.run.Crashes)
		if j.snapshot == nil {
			return nil, g.failure(ctx, j.run, "the generated configuration could not be planned: ")
		}
		maps.Copy(j.refusals, invalid)
		return g.conclude(doc, j)
	}
}

// planDocument plans some blocks of a document, with the user's own import blocks.
func (g *Generator) planDocument(ctx context.Context, doc *document, blocks []tfconfig.Import, resources []*resource) (_ *finalPlan, err error) {
	path := filepath.Join(g.Root.Config.Root.Dir, generatedFile)
	files, places := doc.assemble(OneFile(path), resources, nil)
	overlay := g.ownImports(blocks, resources)
	overlay.Files[path], overlay.Variables = files[path], doc.values()
	for _, v := range doc.variables {
		// A placeholder for a lost value is no secret, whatever the argument is.
		if v.sensitive && !v.lost {
			g.Root.Secrets.AddValue(v.value)
		}
	}

	j := &finalPlan{refusals: map[*resource][]plan.Problem{}}
	j.snapshot, j.run, err = g.Root.PlanAndShow(ctx, plan.Request{State: g.state, Overlay: overlay})
	for _, p := range j.run.Problems {
		for _, r := range resources {
			place := places[r.Block.To]
			inBlock := filepath.Base(p.File) == generatedFile && place.first <= p.Line && p.Line <= place.last
			if address.Key(p.Resource) == address.Key(r.Address) || inBlock && address.Resource(p.Resource) == p.Resource {
				j.refusals[r] = append(j.refusals[r], p)
			}
		}
	}
	return j, err
}

// ownImports keeps the user's import blocks for the resources that are whole. Where
// some instances are not planned, it imports the others by blocks of its own.
func (g *Generator) ownImports(blocks []tfconfig.Import, resources []*resource) plan.Overlay {
	groups := byBlock(resources)
	isWhole := func(to string) bool { return len(groups[to]) > 0 && len(groups[to]) == g.instances[to] }
	var rest []target
	for _, r := range resources {
		if t := r.target; !isWhole(t.Block.To) {
			// With a resource block, the provider is that block's.
			t.Block.Provider = ""
			rest = append(rest, t)
		}
	}
	removed := slices.DeleteFunc(slices.Clone(blocks), func(block tfconfig.Import) bool { return isWhole(block.To) })
	return g.importOverlay(removed, rest, func(t target) string { return t.Address })
}

// conclude records the verdicts, and gives the text with a remark on each block
// that is not clean.
func (g *Generator) conclude(doc *document, j *finalPlan) (*Result, error) {
	if g.Layout.WithImports {
		if err := doc.readImports(); err != nil {
			return nil, err
		}
	}
	findings, remarks := map[*resource]*result.Finding{}, map[*resource]string{}
	for _, r := range doc.resources {
		finding, remark := g.verdict(r, j)
		if remark != "" && r.Address != r.Block.To {
			remark = r.Address + ": " + remark
		}
		findings[r], remarks[r] = finding, g.Root.Secrets.Scrub(remark)
		if r.unfinished != nil {
			g.Root.Note("generate stopped trying other arguments for some resources, so a better block for them may exist. " +
				"The reason: " + r.unfinished.Error())
		}
	}
	files, places := doc.assemble(g.Layout, doc.resources, remarks)
	for _, r := range doc.resources {
		if f := findings[r]; f != nil {
			f.Location = &result.Location{File: tfconfig.Display(places[r.Block.To].file), Line: places[r.Block.To].first}
			g.Tally.Add(*f)
		}
	}
	var names []string
	for _, v := range doc.variables {
		names = append(names, v.name)
	}
	if len(names) > 0 {
		g.Root.Note("The generated file uses variables for secrets, and for values that the import did not read. " +
			"Set them before you plan, in a .tfvars file or as TF_VAR_NAME: " + strings.Join(names, ", ") + ".")
	}
	return &Result{Files: files, Variables: doc.values()}, nil
}

// verdict gives a resource its status, and says what remains, if anything.
func (g *Generator) verdict(r *resource, j *finalPlan) (_ *result.Finding, remark string) {
	addr := r.Address
	rc, delta := j.snapshot.Changes[addr], j.snapshot.Deltas[addr]
	status := result.Resource{Address: addr, Status: result.Passed, ImportMethod: verify.ByID}
	if rc != nil && rc.Change.Importing != nil && rc.Change.Importing.ID == "" {
		status.ImportMethod = verify.ByIdentity
	}
	var said []string
	for _, p := range j.refusals[r] {
		said = append(said, p.Text())
	}
	detail := strings.Join(slices.Compact(said), "\n")
	switch {
	case slices.ContainsFunc(j.refusals[r], func(p plan.Problem) bool { return p.Environment }):
		g.Tally.Error(addr, "its block could not be planned: "+detail)
		return nil, "NOT CONFIRMED: this block could not be planned, so it may be wrong."
	case detail == "" && len(j.run.Crashes) > 0 && rc == nil:
		g.Tally.Block(addr, "the provider crashed before its block was planned")
		return nil, "NOT CONFIRMED: the provider crashed before this block was planned."
	case detail == "" && (rc == nil || rc.Change.Importing == nil):
		g.Tally.Error(addr, "the plan of the generated file skipped it: "+plan.Explain(j.run.Problems))
		return nil, "NOT CONFIRMED: the plan of this file skipped this block."
	}
	g.Tally.Set(status)
	g.Tally.MarkJudged(result.StageImport, addr)
	switch {
	case detail != "":
		return &result.Finding{
			Kind: result.KindInvalidState, Severity: result.Error, Stage: result.StageImport, Resource: addr, Detail: detail,
			Summary: "the provider rejects every resource block that was tried for it",
			Help:    "Correct the block in " + tfconfig.Display(g.Layout.File(r.Block.To)) + " as the provider's message says, then run `tfroundtrip check`.",
		}, "NOT CLEAN: the provider rejects this block.\n" + detail
	case delta.Action == plan.NoChange:
		if rc.Change.Actions.Update() {
			g.Root.Note("The plan will show an update in which no value changes for " + addr +
				", because an argument becomes sensitive when a sensitive variable sets it.")
		}
		return nil, ""
	}
	return r.remainingChange(delta)
}

// remainingChange gives the finding and the comment for the change that a block still plans.
func (r *resource) remainingChange(delta plan.Delta) (*result.Finding, string) {
	f := verify.ChangeFinding(delta, result.StageImport, r.Address)
	remark := "NOT CLEAN: " + f.Summary + ", because of " + strings.Join(f.Paths, ", ") + "."
	f.Help = "None of the resource blocks that were tried gives \"No changes\". " +
		"Run `tfroundtrip check` to see whether ignore_changes would hide this change."
	settings := providers.For(r.referent.Provider).AddedKeys
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		addsKey := func(a result.Attribute) bool { return strings.Contains(a.Path+string(a.After), `"`+key+`"`) }
		if slices.ContainsFunc(f.Attributes, addsKey) {
			f.Help = fmt.Sprintf("The provider adds %q itself. "+
				"To import without that change, set %s = false in the provider block.", key, settings[key])
			remark += "\n" + f.Help
		}
	}
	if f.Kind == result.KindReplace {
		f.Help, remark = "Do not apply this plan. "+f.Help, remark+"\nDo not apply a plan that replaces it."
	}
	for i, a := range f.Attributes {
		if string(a.After) == `"`+placeholder+`"` {
			f.Attributes[i].After, f.Attributes[i].Unknown = nil, true
			f.Attributes[i].Note = "the provider does not read it during an import"
		}
	}
	return &f, remark
}
