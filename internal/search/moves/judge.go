package moves

import (
	"slices"
	"strings"
	"sync"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/base/list"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/overlap"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/depgraph"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// maxListed keeps a sentence short.
const maxListed = 5

// reading is one root's latest plan, indexed for judging.
type reading struct {
	*plan.Snapshot
	byStored map[string]*tfjson.ResourceChange
	imports  func() map[string]*overlap.Object
	// missing finds the paired blocks that an error kept out of the plan.
	missing *depgraph.Search
	// misread has the blocks from which a resource takes a value other than the one that it has.
	misread func() map[string]bool
}

// judge gives the pairs that the latest plans do not prove.
func (s *search) judge() (refused []refusal) {
	readings := map[*Root]*reading{}
	for _, r := range s.roots {
		invalid := r.refusedBlocks()
		if len(invalid) > 0 && !r.separately && r.latest.hasWideBlock() {
			r.separately = true
			continue
		}
		for b, words := range invalid {
			for _, p := range b.pairs {
				reason := "The engine refuses the block (" + words + ")."
				refused = append(refused, refusal{pair: p, refuted: true, reason: lo.Ternary(p.isLikely(), reason, "")})
			}
		}
		if len(invalid) == 0 && r.latest.snapshot != nil {
			readings[r] = s.read(r)
		}
	}
	// A plan that has no verdicts and blames no block is left to confirm.
	for _, p := range s.planned {
		if source, target := readings[p.from.root], readings[p.to.root]; source != nil && target != nil {
			if r := s.judgePair(p, source, target); r != nil {
				refused = append(refused, *r)
			}
		}
	}
	return refused
}

func (s *search) read(r *Root) *reading {
	snapshot, missing, guessed := r.latest.snapshot, map[string]bool{}, map[string]bool{}
	for _, p := range r.latest.pairs() {
		if p.to.root == r && snapshot.Changes[p.to.Address] == nil {
			missing[address.Config(p.to.Address)] = true
		}
		if p.to.root == r && s.byAddress[p] {
			guessed[address.Config(p.to.Address)] = true
		}
	}
	return &reading{
		Snapshot: snapshot, byStored: byStoredAddress(snapshot),
		missing: r.graph.Search(func(block string) bool { return missing[block] }),
		imports: sync.OnceValue(func() map[string]*overlap.Object {
			return lo.KeyBy(r.objectsOf(snapshot).Imports(), func(o *overlap.Object) string { return o.Address })
		}),
		misread: sync.OnceValue(func() map[string]bool { return r.misreadBlocks(guessed) }),
	}
}

// misreadBlocks finds those of some blocks that give a resource in state a known value that it does not have.
func (r *Root) misreadBlocks(blocks map[string]bool) map[string]bool {
	sources, misread := r.graph.Search(func(block string) bool { return blocks[block] }), map[string]bool{}
	for addr, delta := range r.latest.snapshot.Deltas {
		for _, c := range delta.Changes {
			if len(c.Path) > 0 && (!c.Unknown || c.KnownPartsDiffer) && !blocks[address.Config(addr)] {
				for _, block := range sources.FromArgument(addr, c.Path[0].Name) {
					misread[block] = true
				}
			}
		}
	}
	return misread
}

// judgePair returns nil if nothing speaks against a pair.
func (s *search) judgePair(p pair, source, target *reading) *refusal {
	refuted := func(reason string) *refusal {
		return &refusal{pair: p, refuted: true, reason: lo.Ternary(p.isLikely(), reason, "")}
	}
	unproven := func(reason string) *refusal { return &refusal{pair: p, reason: reason, showBlocks: true} }
	rc, delta := target.Changes[p.to.Address], target.Deltas[p.to.Address]
	switch {
	case rc == nil && len(target.missing.From(p.to.Address)) > 0:
		return nil // It is judged once the pair that it depends on has been refused.
	case rc == nil && p.isHandover():
		return refuted("The provider does not import it. " +
			"If its ID has another form, give that in an import block of scenario.hcl.")
	case rc == nil:
		return refuted("At the new address, " + p.to.root.latest.failure + ".")
	case p.isHandover() && !p.isImportOf(target.imports()[p.to.Address]):
		return refuted("The import by its ID is not shown to read the same object.")
	case !p.isHandover() && (delta.Action == plan.Create || !readSameObject(rc, p.from.ResourceChange)):
		return refuted("The provider of the new address does not find that object. It may be for another account or region.")
	}
	paths := strings.Join(list.Abridge(verify.ChangeFinding(delta, result.StagePlan, "").Paths, maxListed), ", ")
	isNamed, isEqual := namesObject(p.to.ResourceChange, p.from.ResourceChange), p.hasEqualValues()
	switch {
	case delta.Action != plan.NoChange && s.plannedEmpty[p]:
		return unproven("It fits only if what it depends on is kept too, and that is not proven.")
	case delta.Action == plan.Update && !isNamed && !p.isEqualDespite(delta):
		r := unproven("The plan would then update " + paths + ", so nothing proves that the two are one object.")
		r.refuted = true
		return r
	case delta.Action != plan.NoChange && delta.Action != plan.Update:
		return refuted("The plan would then replace it all the same" + lo.Ternary(paths == "", "", ", because of "+paths) + ".")
	case p.to.ignoresChanges() && !isNamed && !isEqual:
		return unproven("Their values differ, and ignore_changes would let any object plan empty there.")
	case s.byAddress[p] && target.misread()[address.Config(p.to.Address)]:
		return unproven("Others have the same values, and with this pairing a resource that reads them would change.")
	}
	if differing := p.readElsewhere(target.Snapshot); len(differing) > 0 {
		return unproven("The new address has another provider block, which reads another " + abridge(differing) +
			". It may be for another server or account.")
	} else if lost := p.lostSecrets(target.Snapshot); len(lost) > 0 {
		return unproven("An import does not read " + abridge(lost) + ", so no state would have that secret any more. " +
			"Save it first if you need it.")
	}
	if delta.Action == plan.NoChange {
		s.plannedEmpty[p] = true
	}
	if delta.Action == plan.NoChange && p.to.waits() && p.from.Type == p.to.Type {
		p.to.complete(rc)
	}
	if !p.isHandover() || p.from.forgotten {
		return nil
	} else if p.from.root.Removed == NoRemovedBlock {
		return unproven("The import is proven, but this engine has no removed block, which came with release 1.7.")
	}
	if left := source.byStored[storedAddress(p.from.ResourceChange)]; left != nil && !left.Change.Actions.Forget() {
		return unproven("The removed block does not keep the object from being destroyed.")
	}
	return nil
}

func (p pair) hasEqualValues() bool {
	return p.from.Type == p.to.Type && p.to.values.distance(p.from.values) == 0
}

// isEqualDespite reports whether the object has all the values that the create is given, so that an
// update can only be the provider's doing, as when an import does not read an argument.
func (p pair) isEqualDespite(update plan.Delta) bool {
	isGivenLater := func(c diff.Change) bool {
		if !c.Unknown || len(c.Path) == 0 {
			return false
		}
		isSet, _ := p.to.root.graph.Sets(p.to.Address, c.Path[0].Name)
		return isSet
	}
	return p.hasEqualValues() && len(p.to.values.leaves) > 0 && len(p.to.waitsFor) == 0 &&
		!slices.ContainsFunc(update.Changes, isGivenLater)
}

// isLikely reports whether the user would wonder why a pair got no blocks.
func (p pair) isLikely() bool {
	return p.hasEqualValues() && len(p.to.values.leaves) > 0 || namesObject(p.to.ResourceChange, p.from.ResourceChange)
}

// isImportOf reports whether an import, which may be nil, has read the pair's object. One ID may
// name another object in another account, or for another type.
func (p pair) isImportOf(imported *overlap.Object) bool {
	return imported != nil && slices.ContainsFunc(p.from.root.objects().Find(imported), func(o overlap.Overlap) bool {
		return o.Other.Address == p.from.Address && o.Relation == overlap.Same && o.Doubt == ""
	})
}
