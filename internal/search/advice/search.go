package advice

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/search/lab"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
)

// maxCombinations bounds the edits that a search begins with.
const maxCombinations = 32

// edit is a set of moves that do not clash, in the order of their numbers.
type edit []*move

// with adds a move, in place of those that it clashes with.
func (e edit) with(m *move) edit {
	next := append(slices.DeleteFunc(slices.Clone(e), m.clashes), m)
	slices.SortFunc(next, func(a, b *move) int { return a.number - b.number })
	return next
}

func (e edit) without(m *move) edit {
	return slices.DeleteFunc(slices.Clone(e), func(other *move) bool { return other == m })
}

func (e edit) contains(other edit) bool {
	return !slices.ContainsFunc(other, func(m *move) bool { return !slices.Contains(e, m) })
}

func (e edit) secret() bool { return slices.ContainsFunc(e, func(m *move) bool { return m.secret }) }

func (e edit) key() string {
	numbers := make([]int, len(e))
	for i, m := range e {
		numbers[i] = m.number
	}
	return fmt.Sprint(numbers)
}

// compareEdits puts the smaller edit first, and one that can be offered before any other.
func compareEdits(a, b edit) int {
	rank := func(e edit) int {
		if e.secret() {
			return 1
		}
		return 0
	}
	return cmp.Or(rank(a)-rank(b), len(a)-len(b), slices.CompareFunc(a, b, func(m, n *move) int { return m.number - n.number }))
}

// answer is the provider's answer to an edit.
type answer struct {
	edit     edit
	accepted bool
	// problems counts the changes that are left or, of a refused edit, the errors.
	problems int
}

// search looks for the edits of one draft that plan empty.
type search struct {
	draft *draft
	delta plan.Delta
	moves []*move
	// answers begin with that of no edit at all.
	answers []answer
	tried   map[string]bool
	// literalChanges are the changes that come only of writing the draft as literals.
	literalChanges []diff.Change
}

func newSearch(d *draft, delta plan.Delta, secrets *secret.Set) *search {
	return &search{draft: d, delta: delta, moves: movesOf(d, delta, secrets), tried: map[string]bool{}}
}

// next gives the edits to screen now, and none when the search has ended.
func (s *search) next() []edit {
	var edits []edit
	switch hits := s.hits(); {
	case len(s.moves) == 0 || s.cannotScreen():
	case len(s.answers) == 0:
		edits = s.combinations()
	case len(hits) > 0:
		edits = shrink(hits)
	default:
		edits = s.neighbours()
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(edits, func(e edit) bool {
		old := s.tried[e.key()] || seen[e.key()]
		seen[e.key()] = true
		return old
	})
}

// cannotScreen reports whether screening tells nothing, because the block as literals
// is not what the engine planned. A write-only argument, for one, has no value to copy.
func (s *search) cannotScreen() bool {
	return len(s.answers) > 0 && (!s.answers[0].accepted || s.answers[0].problems == 0)
}

// fullEdits gives the edits with a move at every changed path: one with the
// first choice at each, and one with the last.
func (s *search) fullEdits() []edit {
	var first, last edit
	for _, m := range s.moves {
		if !m.direct {
			continue
		}
		last = last.with(m)
		if !slices.ContainsFunc(first, m.clashes) {
			first = first.with(m)
		}
	}
	return []edit{first, last}
}

// combinations lists edits of the changed paths, the smallest first.
func (s *search) combinations() []edit {
	edits := []edit{nil}
	for i := 0; i < len(edits) && len(edits) < maxCombinations; i++ {
		for _, m := range s.moves {
			if e := edits[i]; m.direct && (len(e) == 0 || m.number > e[len(e)-1].number) && !slices.ContainsFunc(e, m.clashes) {
				edits = append(edits, e.with(m))
			}
		}
	}
	return append(edits[:min(len(edits), maxCombinations)], s.fullEdits()...)
}

// neighbours lists the edits that are one move away from the most promising:
// the accepted one that leaves least, and the full one with the fewest errors.
func (s *search) neighbours() []edit {
	var edits []edit
	full := s.fullEdits()[0]
	for _, accepted := range []bool{true, false} {
		starts := slices.DeleteFunc(slices.Clone(s.answers), func(o answer) bool {
			return o.accepted != accepted || !accepted && !o.edit.contains(full)
		})
		if len(starts) == 0 {
			continue
		}
		start := slices.MinFunc(starts, func(a, b answer) int { return cmp.Or(a.problems-b.problems, compareEdits(a.edit, b.edit)) }).edit
		for _, m := range s.moves {
			switch {
			case slices.Contains(start, m):
				edits = append(edits, start.without(m))
			case m.direct || m.removes() || !accepted:
				// Writing what is not changed can only supply a companion that is asked for.
				edits = append(edits, start.with(m))
			}
		}
	}
	return edits
}

// shrink lists the edits that have fewer moves than the best hit.
func shrink(hits []edit) []edit {
	var edits []edit
	common := hits[0]
	for _, m := range hits[0] {
		edits = append(edits, hits[0].without(m))
		if slices.ContainsFunc(hits, func(hit edit) bool { return len(hit) == len(hits[0]) && !slices.Contains(hit, m) }) {
			common = common.without(m)
		}
	}
	return append(edits, common)
}

// hits lists the edits that planned empty and hold no smaller one, the best first.
func (s *search) hits() []edit {
	var all, hits []edit
	for _, o := range s.answers {
		if o.accepted && o.problems == 0 && len(o.edit) > 0 {
			all = append(all, o.edit)
		}
	}
	slices.SortFunc(all, compareEdits)
	for _, e := range all {
		if !slices.ContainsFunc(hits, e.contains) {
			hits = append(hits, e)
		}
	}
	return hits
}

// closest gives the accepted edit that leaves the fewest changes, if that is fewer than
// with no edit.
func (s *search) closest() edit {
	if len(s.answers) == 0 {
		return nil
	}
	better := where(s.answers, func(o answer) bool {
		return o.accepted && o.problems < s.answers[0].problems && !slices.ContainsFunc(o.edit, (*move).isIncidental)
	})
	if len(better) == 0 || s.cannotScreen() {
		return nil
	}
	return slices.MinFunc(better, func(a, b answer) int { return cmp.Or(a.problems-b.problems, compareEdits(a.edit, b.edit)) }).edit
}

// fixable lists the paths that some edit is known to fix.
func (s *search) fixable() []string {
	var paths []string
	for _, m := range where(s.closest(), func(m *move) bool { return m.direct }) {
		paths = append(paths, m.path)
	}
	return paths
}

// candidates lists the edits that are worth a plan of the whole root. The last is the
// one to take as far as it goes.
func (s *search) candidates() []edit {
	edits := s.hits()
	if s.cannotScreen() {
		edits = s.fullEdits()
		for i, e := range edits {
			if needed := slices.DeleteFunc(slices.Clone(e), (*move).isIncidental); len(needed) > 0 {
				edits[i] = needed
			}
		}
	}
	edits = where(edits, func(e edit) bool { return len(e) > 0 })
	if len(edits) > 0 {
		edits = append(edits, edits[0])
	} else if closest := s.closest(); closest != nil {
		edits = []edit{closest}
	}
	return slices.CompactFunc(edits, func(a, b edit) bool { return a.key() == b.key() })
}

// signature is equal for searches that have the same moves in the same order.
func (s *search) signature() string {
	var text strings.Builder
	for _, m := range s.moves {
		fmt.Fprintln(&text, m.verb, m.path, m.direct, m.secret)
	}
	return text.String()
}

func (s *search) record(e edit, v lab.Verdict) {
	among := func(changes []diff.Change) func(diff.Change) bool {
		return func(c diff.Change) bool {
			return slices.ContainsFunc(changes, func(other diff.Change) bool { return slices.Equal(other.Path, c.Path) })
		}
	}
	if len(e) == 0 {
		s.literalChanges = slices.DeleteFunc(slices.Clone(v.Delta.Changes), among(s.delta.Changes))
	}
	o := answer{edit: e, accepted: v.Accepted(), problems: len(v.Errors)}
	if left := slices.DeleteFunc(slices.Clone(v.Delta.Changes), among(s.literalChanges)); v.Delta.Action != plan.NoChange {
		// Values become unknown because of other changes, so they do not count singly.
		o.problems = len(slices.DeleteFunc(left, func(c diff.Change) bool { return c.Unknown && !c.ForcesReplacement }))
		if len(s.literalChanges) == 0 {
			o.problems++
		}
	}
	s.answers, s.tried[e.key()] = append(s.answers, o), true
}
