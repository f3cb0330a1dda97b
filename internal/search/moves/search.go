package moves

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// maxRounds is how often new pairs are tried. A round is one plan of each root whose blocks have changed.
// Later rounds only take pairs away, until a plan confirms those that are left.
const maxRounds = 20

// search is the state of one search over all the roots of a check.
type search struct {
	roots      []*Root
	planOthers bool
	rounds     int

	// matching is the latest, and pairs are those of its pairs that the latest plans had.
	matching
	planned []pair
	// refusals has the pairs that are not tried again while their create keeps its values.
	refusals map[attempt]refusal
	// banned has the pairs that are never tried again.
	banned map[pair]bool
	// lastRefusal is, for each instance, the latest that has something to tell the user.
	lastRefusal map[*instance]refusal
	importIDs   map[pair]string
	// plannedEmpty has the pairs that some plan left unchanged.
	plannedEmpty map[pair]bool
	// unfinished is set if there were pairs to try after the last round.
	unfinished bool
}

// attempt is a pair, at a time when its create had certain values.
type attempt struct {
	pair
	signature string
}

func (p pair) attempt() attempt { return attempt{p, p.to.values.signature} }

// refusal says why a pair gets no blocks.
type refusal struct {
	pair
	// reason is one or more sentences. It is empty if the pair is not worth mentioning.
	reason string
	// refuted is set if the plan showed that the object does not fit.
	refuted bool
	// showBlocks is set if the user may well want the blocks all the same.
	showBlocks bool
}

// Search gives advice to the roots' findings, and returns the new files. With planOthers, it also plans
// the other environments that would read a file, and leaves out the blocks that harm one.
// It returns nothing if ctx ends.
func Search(ctx context.Context, roots []*Root, planOthers bool) []File {
	s := &search{
		roots: roots, planOthers: planOthers, refusals: map[attempt]refusal{}, banned: map[pair]bool{},
		lastRefusal: map[*instance]refusal{}, importIDs: map[pair]string{}, plannedEmpty: map[pair]bool{},
	}
	for _, r := range roots {
		for i, f := range r.Findings {
			isChange := f.Kind == result.KindDrift || f.Kind == result.KindReplace
			if isChange && f.Stage == result.StagePlan && f.Change != result.Fixed {
				r.findings[f.Resource] = i
			}
		}
		r.latest = trial{snapshot: r.first}
		r.learn(r.first)
	}
	for ctx.Err() == nil {
		pairs := s.propose()
		if !slices.Equal(pairs, s.planned) || slices.ContainsFunc(roots, s.isStale) {
			s.try(ctx, pairs)
		} else if s.confirm(ctx) && ctx.Err() == nil {
			return s.advise()
		}
	}
	return nil
}

// isStale reports whether the same pairs are now written as other blocks.
func (s *search) isStale(r *Root) bool { return r.separately != r.latest.separately }

// propose gives the pairs for the next plans.
func (s *search) propose() []pair {
	var leaving, arriving []*instance
	for _, r := range s.roots {
		leaving, arriving = slices.AppendSeq(leaving, maps.Values(r.leaving)), slices.AppendSeq(arriving, maps.Values(r.arriving))
	}
	slices.SortFunc(leaving, compareInstances)
	slices.SortFunc(arriving, compareInstances)
	s.matching = match(leaving, arriving, func(p pair) bool { return s.refusals[p.attempt()].refuted })

	had := lo.Keyify(s.planned)
	pairs := lo.Filter(s.pairs, func(p pair, _ int) bool {
		// Under ignore_changes a plan proves nothing about the values that are still unknown.
		isBlind := p.to.waits() && p.to.ignoresChanges() && !namesObject(p.to.ResourceChange, p.from.ResourceChange)
		if isBlind || s.isRefused(p) || !p.isWanted() {
			return false
		} else if !lo.HasKey(had, p) && s.rounds >= maxRounds {
			s.unfinished = true
			return false
		}
		return s.canBeWritten(p)
	})
	// A pair that a rival has ended stays out, or the two could take turns for ever.
	for _, p := range lo.Without(s.planned, pairs...) {
		if !s.isRefused(p) && p.to.values.signature == p.to.root.latest.signatures[p.to] {
			s.refuse(refusal{pair: p})
		}
	}
	slices.SortFunc(pairs, comparePairs)
	return pairs
}

// isWanted reports whether a pair would end a finding that fails the check, and none that the user has accepted.
func (p pair) isWanted() bool {
	fails := false
	for _, i := range []*instance{p.from, p.to} {
		f := i.finding()
		if f != nil && f.Expected != "" {
			return false
		}
		fails = fails || f != nil && f.Fails(result.Error) || i.root.first.Changes[i.Address] == nil
	}
	return fails
}

func (s *search) isRefused(p pair) bool { return s.banned[p] || lo.HasKey(s.refusals, p.attempt()) }

func (s *search) refuse(r refusal) {
	s.refusals[r.attempt()] = r
	if r.reason != "" {
		s.lastRefusal[r.from], s.lastRefusal[r.to] = r, r
	}
}

func (s *search) ban(pairs []pair, reason string, showBlocks bool) {
	for _, p := range pairs {
		s.banned[p] = true
		s.refuse(refusal{pair: p, reason: reason, showBlocks: showBlocks})
	}
}

// try plans the roots with the blocks of some pairs, and refuses the pairs that fail.
func (s *search) try(ctx context.Context, pairs []pair) {
	s.planned = pairs
	s.rounds++
	for _, r := range s.roots {
		r.plan(ctx, s.blocks(r, pairs))
	}
	for _, r := range s.judge() {
		s.refuse(r)
	}
	for _, r := range s.roots {
		if r.latest.snapshot != nil {
			r.learn(r.latest.snapshot)
		}
	}
}

// confirm reports whether the latest plans may stand as a whole. Otherwise it bans some pairs.
func (s *search) confirm(ctx context.Context) bool {
	for _, r := range s.roots {
		if len(r.latest.blocks) == 0 {
			continue
		}
		reason := cmp.Or(r.latest.failure, r.sideEffect())
		switch {
		case reason != "" && !r.separately && r.latest.hasWideBlock():
			r.separately = true
			return false
		case reason != "":
			s.ban(r.latest.pairs(), "With the blocks, "+reason+".", false)
			return false
		}
	}
	if doubtful := s.doubtfulPairs(); len(doubtful) > 0 {
		s.ban(doubtful, "Its values do not say whose it is, and the addresses suggest that one owner leaves and another comes.", true)
		return false
	}
	for _, r := range s.roots {
		if text := textOfAll(r.latest.blocks); s.planOthers && text != "" && text != r.harmless {
			if harmful, reason := r.harmElsewhere(ctx); len(harmful) > 0 {
				s.ban(harmful, "The blocks are right here, but "+reason+".", true)
				return false
			}
			r.harmless = text
		}
	}
	return true
}

// sideEffect says what the latest plan does to another object that the first one did not, or is empty.
func (r *Root) sideEffect() string {
	paired, earlier, now := pairedIn(r.latest.pairs()), byStoredAddress(r.first), r.latest.snapshot
	for _, addr := range now.Addresses() {
		was, action := earlier[storedAddress(now.Changes[addr])], now.Deltas[addr].Action
		switch {
		case paired[r.arriving[addr]], was == nil && r.first.Partial:
		case was != nil && paired[r.leaving[was.Address]]:
		case was == nil, action.Harm() > r.first.Deltas[was.Address].Action.Harm(),
			action == plan.Forget && r.first.Deltas[was.Address].Action != plan.Forget:
			return "the plan would also " + string(cmp.Or(action, "add")) + " " + addr
		}
	}
	return ""
}
