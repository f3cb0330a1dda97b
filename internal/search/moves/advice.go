package moves

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/list"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hcledit"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// File is the blocks of one root, which one plan has confirmed together.
type File struct {
	Root *Root
	Text string
	// Notes say what the blocks do, and in which order to apply.
	Notes []string
	// LeavesUpdates is set if the plan with the blocks still updates or replaces something.
	LeavesUpdates bool
}

// advise puts the outcome into the findings.
func (s *search) advise() (files []File) {
	paired := pairedIn(s.planned)
	for i, r := range s.lastRefusal {
		if !paired[r.from] && !paired[r.to] {
			s.adviseRefusal(i, r)
		}
	}
	for _, t := range s.ties {
		s.adviseTie(t)
	}
	for _, r := range s.roots {
		if len(r.latest.blocks) > 0 {
			files = append(files, s.adviseBlocks(r))
		}
		for _, create := range r.arriving {
			if f := create.finding(); s.unfinished && f != nil && f.Advice == nil {
				s.give(r, f, &result.Advice{
					Summary: "No object was found for it so far.", Incomplete: true,
					StopReason: fmt.Sprintf("it took %d rounds of plans; write the blocks and check again", maxRounds),
				}, "")
			}
		}
	}
	return files
}

// give sets the advice of a finding, which may be nil. The result has had its secrets removed already.
func (s *search) give(r *Root, f *result.Finding, advice *result.Advice, help string) {
	if f != nil && f.Expected == "" {
		advice.Summary, advice.Tried = r.checked.Secrets.Scrub(advice.Summary), s.rounds
		f.Advice, f.Help = advice, help
	}
}

func (s *search) adviseRefusal(i *instance, r refusal) {
	other := lo.Ternary(i == r.from, r.to, r.from)
	summary := "It may be the same object as " + other.nameFrom(i.root) + ", but no block is advised. " + r.reason
	help := "If the two are meant to be one object, do not apply this plan: it would destroy that object."
	if r.showBlocks {
		help = "If the two are one object, add this yourself, and check again:\n\n" + strings.TrimSpace(s.blocksToCopy(r.pair))
	}
	r.locateDestroy()
	s.give(i.root, i.finding(), &result.Advice{Summary: other.root.checked.Secrets.Scrub(summary)}, help)
}

// blocksToCopy gives the blocks of one pair, which do not depend on those of any other.
func (s *search) blocksToCopy(p pair) string {
	source, from := p.from.root, p.from.Address
	if !p.isHandover() {
		return movedBlock(from, source.checked.Config.FormerAddress(p.to.Address))
	}
	heading := func(r *Root) string { return lo.Ternary(source == p.to.root, "", "# In the root "+r.Name+":\n") }
	text := heading(p.to.root) + importBlock(p.to.Address, s.importIDs[p])
	switch {
	case p.from.forgotten:
		return text
	case source.Removed == NoRemovedBlock:
		return text + "\n" + heading(source) + "# Drop " + from + " with the engine's state rm command before you apply."
	case from == address.Config(from) && source.checked.Config.Resource(from) == nil:
		return text + "\n" + heading(source) + source.removedBlock(from)
	}
	return text + "\n" + heading(source) + source.removedInstance(p.from)
}

func (s *search) adviseTie(t tie) {
	waits := t.waits()
	for _, i := range slices.Concat(t.from, t.to) {
		summary := fmt.Sprintf("No block is advised, because these fit each other equally. "+
			"To be destroyed: %s. To be created: %s.", nameAll(t.from, i.root), nameAll(t.to, i.root))
		help := "Only you know which is which. Write a block for each object that is to be kept, and check again."
		if waits {
			first := t.to[:min(len(t.to), maxCandidates)]
			waitsFor := lo.Uniq(lo.FlatMap(first, func(i *instance, _ int) []string { return i.waitsFor }))
			summary += " Values that could tell them apart are not known while the plan changes " + abridge(waitsFor) + "."
			help = "Settle that change first, and check again."
		}
		if _, refused := s.lastRefusal[i]; !refused || !waits {
			s.give(i.root, i.finding(), &result.Advice{Summary: summary}, help)
		}
	}
}

func nameAll(instances []*instance, r *Root) string {
	names := lo.Map(instances[:min(len(instances), maxCandidates)], func(i *instance, _ int) string { return i.nameFrom(r) })
	if more := len(instances) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, ", ")
}

func abridge(items []string) string { return strings.Join(list.Abridge(items, maxListed), ", ") }

func (s *search) adviseBlocks(r *Root) File {
	file, now := File{Root: r, Text: textOfAll(r.latest.blocks)}, r.latest.snapshot
	for addr, position := range r.findings {
		if f := &r.Findings[position]; now.Changes[addr] != nil && now.Deltas[addr].Action == plan.NoChange {
			summary := "It changes only because what it depends on is to be created. Add the blocks that are advised for that."
			advice := &result.Advice{Found: true, Class: result.Moves, Summary: summary}
			s.give(r, f, advice, "Review the blocks that are advised for what it depends on.")
		}
	}
	needs := map[pair][]*block{}
	for _, b := range r.latest.blocks {
		for _, p := range b.pairs {
			needs[p] = append(needs[p], b)
		}
	}
	cautions := s.cautions(r)
	var kept, orders []string
	for _, p := range r.latest.pairs() {
		p.locateDestroy()
		kept, orders = append(kept, p.from.nameFrom(r)+" to "+p.to.nameFrom(r)), append(orders, p.order())
		for n, i := range lo.Filter([]*instance{p.from, p.to}, func(i *instance, _ int) bool { return i.root == r }) {
			advice := s.adviceOn(i, p, textOfAll(needs[p]), n == 0 || p.from.finding() == nil)
			advice.Cautions = lo.Compact(append([]string{p.order()}, cautions...))
			help := lo.Ternary(advice.Diff == "", "Review the blocks that are advised for "+p.from.Address+".", "")
			s.give(r, i.finding(), advice, help)
		}
	}
	summary := fmt.Sprintf("The blocks in %s move %s.", tfconfig.Display(r.File), abridge(kept))
	file.Notes = slices.Concat([]string{summary}, lo.Uniq(lo.Compact(orders)), cautions)
	file.LeavesUpdates = lo.SomeBy(lo.Values(now.Deltas), func(d plan.Delta) bool {
		return d.Action == plan.Update || d.Action == plan.Replace
	})
	return file
}

// adviceOn is for one end of a pair. Both ends have the edit, and one shows its diff.
func (s *search) adviceOn(i *instance, p pair, text string, showDiff bool) *result.Advice {
	r, delta := i.root, p.to.root.latest.snapshot.Deltas[p.to.Address]
	start := result.Position{Line: 1, Column: 1}
	advice := &result.Advice{
		Class: result.Moves, Found: delta.Action == plan.NoChange,
		Remaining: verify.ChangeFinding(delta, result.StagePlan, "").Paths,
		Summary:   "It is the same object as " + lo.Ternary(i == p.from, p.to, p.from).nameFrom(r) + ". ",
		Edits:     []result.Edit{{File: tfconfig.Display(r.File), Range: result.Range{Start: start, End: start}, NewText: text}},
	}
	if p.isHandover() {
		advice.Summary += "Import it at the new address, and drop it from the state at the old one. " +
			"--fix writes all such blocks together."
	} else {
		advice.Summary += "Add a moved block, or let --fix write it."
	}
	if s.byAddress[p] {
		advice.Summary += " Others have the same values, so the addresses decided which is which."
	}
	if !advice.Found {
		advice.Summary += " The plan then still updates " + abridge(advice.Remaining) + "."
	}
	if showDiff {
		patch := hcledit.Join([]hcledit.Diff{hcledit.NewFileDiff(r.File, text)})
		advice.Diff, advice.DiffRoot = patch.Text, patch.Root
	}
	return advice
}

// locateDestroy puts a destroy that has no block left at the block of its create, where a pull request can show it.
func (p pair) locateDestroy() {
	if destroy, create := p.from.finding(), p.to.finding(); destroy != nil && create != nil {
		destroy.Location = cmp.Or(destroy.Location, create.Location)
	}
}

// order says how to apply a pair that spans two roots, or is empty.
func (p pair) order() string {
	if p.from.root == p.to.root {
		return ""
	}
	return fmt.Sprintf("Apply the root %s first, which imports. "+
		"Then apply the root %s, which forgets, so that some state always has the objects.",
		p.to.root.Name, p.from.root.Name)
}

// cautions names the other environments for which the blocks are not proven.
func (s *search) cautions(r *Root) []string {
	var names []string
	for _, e := range r.Others() {
		if !e.MayBeUnused && (!s.planOthers || e.StateUnknown) {
			names = append(names, e.Name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []string{"The blocks are also read by " + abridge(names) +
		", whose objects were not planned. Check there before you apply."}
}
