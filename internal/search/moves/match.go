package moves

import (
	"cmp"
	"maps"
	"slices"

	"github.com/samber/lo"
)

// maxCandidates is how many objects may share a value that still suggests a pair with differences.
// It keeps the search from comparing each create with each destroy.
const maxCandidates = 20

// pair is an object and the create that may stand for it.
type pair struct{ from, to *instance }

// isHandover reports whether a pair takes removed and import blocks, and not a moved block.
func (p pair) isHandover() bool { return p.from.root != p.to.root || p.from.Type != p.to.Type }

func pairedIn(pairs []pair) map[*instance]bool {
	paired := map[*instance]bool{}
	for _, p := range pairs {
		paired[p.from], paired[p.to] = true, true
	}
	return paired
}

// tie is some objects and creates whose values fit each other equally.
type tie struct{ from, to []*instance }

// waits reports whether the values that are still unknown may settle the tie.
func (t tie) waits() bool { return slices.ContainsFunc(t.to, (*instance).waits) }

// matching is what the values in the latest plans suggest.
type matching struct {
	pairs []pair
	// byAddress has the pairs that only their addresses tell from others.
	byAddress map[pair]bool
	ties      []tie
}

// phase is one sort of pair. An instance that one phase pairs takes no part in the later ones.
type phase struct {
	// exact asks that no known value differs.
	exact                bool
	otherRoot, otherType bool
}

var phases = []phase{
	{exact: true}, {exact: true, otherRoot: true}, {}, {otherRoot: true},
	{otherType: true}, {otherType: true, otherRoot: true},
}

// match pairs objects with creates. refuted tells the pairs that a plan has shown not to fit.
func match(leaving, arriving []*instance, refuted func(pair) bool) matching {
	m, taken := matching{byAddress: map[pair]bool{}}, map[*instance]bool{}
	isFree := func(i *instance, _ int) bool { return !taken[i] }
	for _, ph := range phases {
		pairs, ties := settle(ph.groups(lo.Filter(leaving, isFree), lo.Filter(arriving, isFree), refuted))
		broken, ties := breakTies(ties, pairs)
		for _, p := range broken {
			m.byAddress[p] = true
		}
		for _, p := range slices.Concat(pairs, broken) {
			m.pairs, taken[p.from], taken[p.to] = append(m.pairs, p), true, true
		}
		if !ph.exact {
			continue
		}
		m.ties = append(m.ties, ties...)
		for _, t := range ties {
			// A create of which little is known fits every object, and must not keep them from the later phases.
			for _, i := range slices.Concat(t.to, lo.Ternary(t.waits(), nil, t.from)) {
				taken[i] = true
			}
		}
	}
	return m
}

// group is the creates that have the same values, and the objects that are closest to them.
type group struct {
	creates, closest []*instance
	distance         int
}

// pool is the objects that a phase offers to some creates, indexed by their values.
type pool struct {
	all    []*instance
	values map[*instance]values
	byLeaf map[leaf][]*instance
}

func (ph phase) newPool(all []*instance) *pool {
	p := &pool{all: all, values: map[*instance]values{}, byLeaf: map[leaf][]*instance{}}
	for _, object := range all {
		p.values[object] = ph.valuesOf(object)
		for l := range p.values[object].leaves {
			p.byLeaf[l] = append(p.byLeaf[l], object)
		}
	}
	return p
}

type poolKey struct {
	root               *Root
	provider, typeName string
}

func (ph phase) poolKey(i *instance) poolKey {
	return poolKey{lo.Ternary(ph.otherRoot, nil, i.root), i.ProviderName, lo.Ternary(ph.otherType, "", i.Type)}
}

func (ph phase) valuesOf(i *instance) values {
	if ph.otherType {
		return i.known().withoutPaths()
	}
	return i.known()
}

func (ph phase) groups(leaving, arriving []*instance, refuted func(pair) bool) (groups []*group) {
	pools := map[poolKey]*pool{}
	for key, all := range lo.GroupBy(leaving, ph.poolKey) {
		pools[key] = ph.newPool(all)
	}
	type groupKey struct {
		poolKey
		signature string
	}
	for _, creates := range lo.PartitionBy(arriving, func(i *instance) groupKey {
		return groupKey{poolKey{i.root, i.ProviderName, i.Type}, i.known().signature}
	}) {
		p := pools[ph.poolKey(creates[0])]
		if p == nil {
			continue
		}
		g := ph.closest(p, creates)
		if len(creates) == 1 {
			g.closest = slices.DeleteFunc(g.closest, func(object *instance) bool { return refuted(pair{object, creates[0]}) })
		}
		groups = append(groups, g)
	}
	return groups
}

func (ph phase) closest(p *pool, creates []*instance) *group {
	create, planned := creates[0], ph.valuesOf(creates[0])
	g := &group{creates: creates}
	for _, object := range ph.candidates(p, planned) {
		handsOver := ph.otherRoot || ph.otherType
		if ph.otherRoot == (object.root == create.root) || ph.otherType == (object.Type == create.Type) ||
			object.forgotten && !handsOver {
			continue
		}
		switch distance := planned.distance(p.values[object]); {
		case ph.exact && distance > 0, ph.otherType && 2*distance > len(planned.leaves):
		case g.closest == nil || distance < g.distance:
			g.closest, g.distance = []*instance{object}, distance
		case distance == g.distance:
			g.closest = append(g.closest, object)
		}
	}
	return g
}

// candidates lists the objects that are worth comparing with a create.
func (ph phase) candidates(p *pool, planned values) []*instance {
	if ph.exact {
		fewest := p.all
		for l := range planned.leaves {
			if len(p.byLeaf[l]) < len(fewest) {
				fewest = p.byLeaf[l]
			}
		}
		return fewest
	}
	if len(p.all) <= maxCandidates && !ph.otherType {
		return p.all
	}
	sharing := map[*instance]bool{}
	for l := range planned.leaves {
		if len(p.byLeaf[l]) <= maxCandidates {
			maps.Copy(sharing, lo.Associate(p.byLeaf[l], func(i *instance) (*instance, bool) { return i, true }))
		}
	}
	return slices.SortedFunc(maps.Keys(sharing), compareInstances)
}

func compareInstances(a, b *instance) int {
	return cmp.Or(cmp.Compare(a.root.Name, b.root.Name), cmp.Compare(a.Address, b.Address))
}

// compareClaims is negative if a has the better claim to an object that both groups fit.
func compareClaims(a, b *group) int {
	rank := func(g *group) []int {
		return []int{g.distance, min(len(g.closest), 2), lo.Ternary(lo.EveryBy(g.creates, (*instance).waits), 1, 0)}
	}
	return slices.Compare(rank(a), rank(b))
}

// settle gives each object to the group with the best claim. What is not one to one then is a tie.
func settle(groups []*group) (pairs []pair, ties []tie) {
	slices.SortStableFunc(groups, compareClaims)
	owner, tieOf := map[*instance]*group{}, map[*group]*tie{}
	var all []*tie
	for _, g := range groups {
		own := &tie{to: slices.Clone(g.creates)}
		all, tieOf[g] = append(all, own), own
		rivals := map[*group]bool{}
		for _, object := range g.closest {
			if owner[object] == nil {
				owner[object], own.from = g, append(own.from, object)
			} else {
				rivals[owner[object]] = true
			}
		}
		for rival := range rivals {
			if other := tieOf[rival]; other != own && compareClaims(rival, g) == 0 {
				own.from, own.to = append(own.from, other.from...), append(own.to, other.to...)
				*other = tie{}
				for member := range lo.PickByValues(tieOf, []*tie{other}) {
					tieOf[member] = own
				}
			}
		}
	}
	for _, t := range all {
		if len(t.from) == 1 && len(t.to) == 1 {
			pairs = append(pairs, pair{t.from[0], t.to[0]})
		} else if len(t.from) > 0 {
			slices.SortFunc(t.from, compareInstances)
			slices.SortFunc(t.to, compareInstances)
			ties = append(ties, *t)
		}
	}
	return pairs, ties
}
