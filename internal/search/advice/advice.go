// Package advice looks for the smallest edit of a user's resource block with
// which its import plans empty.
//
// Many edits are screened in one plan, with their values written as literals.
// What is offered is the user's own text, edited, after a real import plan of it.
package advice

import (
	"context"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// DefaultBudget is the number of plans that each of the three steps may take for
// a whole scenario: screening edits, confirming them, and trying ignore_changes.
const DefaultBudget = 10

// Adviser gives advice on the imports of one scenario.
type Adviser struct {
	Root *plan.Root
	// Baseline is a plan whose state holds all the imported addresses.
	Baseline *plan.Snapshot
	Imported []verify.Imported
	Budget   int
}

// targetBlock is a resource block with findings. All its instances share one search.
type targetBlock struct {
	block *tfconfig.Resource
	// sample is the instance whose values the edits are made from.
	sample  verify.Imported
	imports []verify.Imported
	// instances are all that the block makes, imported or not.
	instances []string
	findings  []*result.Finding

	// skipReason says why no edit is looked for. Without one, source and search are set.
	skipReason string
	source     *source
	search     *search
	// fix is the confirmed edit, and ignoreEdit the confirmed ignore_changes.
	fix, ignoreEdit *proposal
	// ignoreFailed is set when plans showed that ignore_changes does not help.
	ignoreFailed bool
	// stopped says why the search did not come to its end.
	stopped error
}

// Needs reports whether a finding is of a sort that gets advice.
func Needs(f result.Finding) bool {
	return f.Stage == result.StageImport && f.Severity == result.Error &&
		slices.Contains([]result.Kind{result.KindDrift, result.KindReplace, result.KindExclusive}, f.Kind)
}

// Run gives advice to those of the tally's findings that are wanted. A search
// that fails says so in its advice, and changes no verdict.
func (a *Adviser) Run(ctx context.Context, t *verify.Tally, wanted func(result.Finding) bool) error {
	targets := a.groupByBlock(t, wanted)
	editable := slices.DeleteFunc(slices.Clone(targets), func(p *targetBlock) bool { return p.skipReason != "" })
	a.screen(ctx, editable)

	var fixes, ignoreEdits []*trial
	for _, p := range editable {
		fixes = append(fixes, &trial{targetBlock: p, proposals: a.fixes(p)})
	}
	a.confirm(ctx, fixes)
	for _, tr := range fixes {
		p := tr.targetBlock
		if p.fix = tr.confirmed; tr.stopped != nil {
			p.stopped = tr.stopped
		}
		if p.fix == nil {
			ignoreEdits = append(ignoreEdits, &trial{targetBlock: p, proposals: p.ignoreEdits()})
		}
	}
	a.confirm(ctx, ignoreEdits)
	for _, tr := range ignoreEdits {
		tr.targetBlock.ignoreEdit, tr.targetBlock.ignoreFailed = tr.confirmed, tr.rejected > 0 && len(tr.proposals) == 0
	}
	for _, p := range targets {
		a.conclude(t, p)
	}
	return context.Cause(ctx)
}

// groupByBlock groups the findings by the block that they are about.
func (a *Adviser) groupByBlock(t *verify.Tally, wanted func(result.Finding) bool) []*targetBlock {
	imported := map[string]verify.Imported{}
	for _, im := range a.Imported {
		imported[im.Target.Address] = im
	}
	var targets []*targetBlock
	byBlock := map[*tfconfig.Resource]*targetBlock{}
	for i := range t.Findings {
		f := &t.Findings[i]
		im, found := imported[f.Resource]
		block := a.Root.Config.Resource(f.Resource)
		if !found || block == nil || !wanted(*f) {
			continue
		}
		p := byBlock[block]
		if p == nil {
			p = &targetBlock{block: block, sample: im}
			byBlock[block], targets = p, append(targets, p)
		}
		if p.findings = append(p.findings, f); len(im.Delta.Changes) > len(p.sample.Delta.Changes) {
			p.sample = im
		}
	}
	for _, addr := range a.Baseline.Addresses() {
		p := byBlock[a.Root.Config.Resource(addr)]
		if p == nil || a.Baseline.Deltas[addr].Action == plan.Delete {
			continue
		}
		p.instances = append(p.instances, addr)
		if im, found := imported[addr]; found {
			p.imports = append(p.imports, im)
		}
	}
	files := sourceFiles{}
	for _, p := range targets {
		a.prepare(p, files)
	}
	return targets
}

func (a *Adviser) prepare(p *targetBlock, files sourceFiles) {
	if p.sample.Delta.Action == plan.NoChange {
		p.skipReason = "no edit was looked for, as the import adds no change to the plan"
		if p.block.IgnoresChanges {
			p.skipReason += "; ignore_changes in the block may be hiding one"
		}
		return
	}
	var err error
	if p.source, err = files.find(a.Root, p.sample.Target.Address); err != nil {
		p.skipReason = "no edit was looked for, as " + err.Error()
		return
	}
	rc := p.sample.Change
	schema := a.Root.Schema(rc.ProviderName, rc.Mode, rc.Type)
	p.search = newSearch(newDraft(p.source.block, schema, rc.Change), plan.DeltaOf(rc, schema), a.Root.Secrets)
}
