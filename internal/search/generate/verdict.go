package generate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// conclude records the verdicts, and gives the files with a remark on each block that is not clean.
func (g *Generator) conclude(doc *document, outcomes map[*resource]*outcome) (*Result, error) {
	if g.SkipRejected {
		doc = g.withoutRejected(doc, outcomes)
	}
	if len(doc.resources) == 0 {
		return nil, nil
	}
	if g.Layout.WithImports {
		if err := doc.readImports(); err != nil {
			return nil, err
		}
	}
	findings, remarks := map[*resource]*result.Finding{}, map[*resource]string{}
	for _, r := range doc.resources {
		finding, remark := g.verdict(r, outcomes[r])
		if remark != "" && r.Address != r.Block.To {
			remark = r.Address + ": " + remark
		}
		findings[r], remarks[r] = finding, g.Root.Secrets.Scrub(remark)
	}
	files, places := doc.assemble(g.Layout, doc.resources, remarks)
	generated := &Result{Files: files, Variables: doc.values()}
	generated.State = g.lab.State.With(lo.FilterMap(doc.resources, func(r *resource, _ int) (tfstate.Object, bool) {
		return outcomes[r].object, outcomes[r].object.Attributes() != nil
	})...)
	for _, r := range doc.resources {
		generated.Addresses = append(generated.Addresses, r.Address)
		if f, at := findings[r], places[r.Block.To]; f != nil {
			f.Location = &result.Location{File: tfconfig.Display(at.file), Line: at.first}
			g.Tally.Add(*f)
		}
	}
	g.addNotes(doc, outcomes)
	return generated, nil
}

// withoutRejected leaves out the blocks that the provider rejects. No other block refers to them.
func (g *Generator) withoutRejected(doc *document, outcomes map[*resource]*outcome) *document {
	reasons := map[string]string{}
	for _, r := range doc.resources {
		if o := outcomes[r]; len(o.refusals) > 0 && !slices.ContainsFunc(o.refusals, isEnvironment) {
			reasons[r.Block.To] = o.errors()
		}
	}
	doc.variables = lo.Reject(doc.variables, func(v variable, _ int) bool { return lo.HasKey(reasons, v.block) })
	doc.resources = lo.Reject(doc.resources, func(r *resource, _ int) bool {
		reason, rejected := reasons[r.Block.To]
		if rejected {
			g.Tally.Error(r.Address, "no block was written for it, because the provider rejects every one that was tried: "+reason)
		}
		return rejected
	})
	return doc
}

func (o *outcome) errors() string {
	return strings.Join(lo.Uniq(lo.Map(o.refusals, func(p plan.Problem, _ int) string { return p.Text() })), "\n")
}

// addNotes tells the user what the files leave for them to do or to know.
func (g *Generator) addNotes(doc *document, outcomes map[*resource]*outcome) {
	var marked, standIns []string
	for _, r := range doc.resources {
		if outcomes[r].marksOnly {
			marked = append(marked, r.Address)
		}
		if len(r.placeholders) > 0 {
			standIns = append(standIns, r.Block.To)
		}
		if r.unfinished != nil {
			g.Root.Note("generate stopped trying other arguments for some resources, so a better block for them may exist. " +
				"The reason: " + r.unfinished.Error())
		}
	}
	if len(marked) > 0 {
		// An offline plan does not read the object, so it cannot tell whether a real import would mark the value too.
		g.Root.Note("The plan " + lo.Ternary(g.Offline, "may", "will") +
			" show an update in which no value changes for " + someOf(marked) +
			", because an argument becomes sensitive when a sensitive variable sets it.")
	}
	if len(standIns) > 0 {
		g.Root.Note("These blocks ignore a required argument that an import cannot read: " + someOf(lo.Uniq(standIns)) +
			". Read the comment in the block before you let a plan replace one of them.")
	}
	byModule := lo.GroupByMap(doc.variables, func(v variable) (string, string) { return moduleOf(v.block), v.name })
	for _, module := range slices.Sorted(maps.Keys(byModule)) {
		names := strings.Join(byModule[module], ", ")
		if module == "" {
			g.Root.Note("The generated configuration uses variables for secrets. " +
				"Set them before you plan, in a .tfvars file or as TF_VAR_NAME: " + names + ".")
		} else {
			g.Root.Note(fmt.Sprintf("%s now has variables for secrets. Pass them in its module block before you plan: %s.",
				strings.TrimSuffix(module, "."), names))
		}
	}
}

// someOf keeps the names of a large account from filling a sentence.
func someOf(names []string) string {
	const shown = 5
	if len(names) <= shown+1 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

// verdict gives a resource its status, and says what remains, if anything.
func (g *Generator) verdict(r *resource, o *outcome) (_ *result.Finding, remark string) {
	addr, detail := r.Address, o.errors()
	switch {
	case slices.ContainsFunc(o.refusals, isEnvironment):
		g.Tally.Error(addr, "its block could not be planned: "+detail)
		return nil, "NOT CONFIRMED: this block could not be planned, so it may be wrong."
	case detail == "" && !o.planned && len(o.run.Crashes) > 0:
		g.Tally.Block(addr, "the provider crashed before its block was planned")
		return nil, "NOT CONFIRMED: the provider crashed before this block was planned."
	case detail == "" && !o.planned:
		g.Tally.Error(addr, "the plan of the generated file skipped it: "+plan.Explain(o.run.Problems))
		return nil, "NOT CONFIRMED: the plan of this file skipped this block."
	}
	g.Tally.Set(result.Resource{Address: addr, Status: result.Passed, ImportMethod: o.method})
	g.Tally.MarkJudged(result.StageImport, addr)
	switch {
	case detail != "":
		file := tfconfig.Display(g.Layout.File(r.Block.To))
		return &result.Finding{
			Kind: result.KindInvalidState, Severity: result.Error, Stage: result.StageImport, Resource: addr, Detail: detail,
			Summary: "the provider rejects every resource block that was tried for it",
			Help:    "Correct the block in " + file + " as the provider's message says, then run `tfroundtrip check`.",
		}, "NOT CLEAN: the provider rejects this block.\n" + detail
	case o.delta.Action == plan.NoChange:
		return nil, ""
	}
	return r.remainingChange(o.delta)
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
	return &f, remark
}
