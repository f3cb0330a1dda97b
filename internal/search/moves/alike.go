package moves

import (
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/depgraph"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
)

// Any password of the right length plans empty at a new address, so a plan cannot show that it is the
// right one. This file finds the pairs for which that is all the evidence, and whose addresses speak against them.

// estate is one state, as its plans without and with some blocks show it.
type estate struct {
	before, after *plan.Snapshot
	graph         *depgraph.Graph
	// pools has the objects of each resource name, in whatever module.
	pools map[string]*pool
}

func newEstate(before, after *plan.Snapshot, graph *depgraph.Graph) *estate {
	byName := map[string][]*instance{}
	for addr, rc := range before.Changes {
		if rc.Change.Before != nil {
			object := &instance{ResourceChange: rc, path: pathOf(addr), values: flatten(rc.Change.Before, nil)}
			byName[object.path.name()] = append(byName[object.path.name()], object)
		}
	}
	pools := lo.MapValues(byName, func(objects []*instance, _ string) *pool { return phase{}.newPool(objects) })
	return &estate{before, after, graph, pools}
}

// link is an object and the create that some blocks pair it with.
type link struct {
	source, target *estate
	object, create *tfjson.ResourceChange
}

// evidence is what a link's values say about which object is meant.
type evidence int

const (
	// identified is an object that the create names, or that fits better than the others of its resource.
	identified evidence = iota
	// alone is an object whose resource has no others to compare it with.
	alone
	// alike is an object that fits no better than another of its resource.
	alike
)

func (l link) evidence() evidence {
	objects := l.source.pools[pathOf(l.object.Address).name()]
	if namesObject(l.create, l.object) || l.object.Type != l.create.Type || objects == nil {
		return identified
	} else if len(objects.all) == 1 {
		return alone
	}
	configured := l.configuredValues()
	if slices.ContainsFunc(phase{exact: true}.candidates(objects, configured), func(other *instance) bool {
		return other.Address != l.object.Address && configured.distance(other.values) == 0
	}) {
		return alike
	}
	return identified
}

// configuredValues are those of the create, with the arguments that only the plan with the blocks knows.
func (l link) configuredValues() values {
	planned := flatten(l.create.Change.After, l.create.Change.AfterUnknown)
	moved := l.target.after.Changes[l.create.Address]
	if moved == nil {
		return planned
	}
	return completedValues(l.create, moved, lo.Filter(planned.unknownArguments(), func(argument string, _ int) bool {
		isSet, _ := l.target.graph.Sets(l.create.Address, argument)
		return isSet
	}))
}

// doubtfulLinks gives the links that may hand one user's or tenant's object to another: nothing identifies the
// object, and it gets another key, or goes to a module that replaces the other objects of its own.
func doubtfulLinks(links []link) []link {
	type modules struct {
		source, target *estate
		from, to       string
	}
	modulesOf := func(l link) modules {
		return modules{l.source, l.target, pathOf(l.object.Address).module(), pathOf(l.create.Address).module()}
	}
	found, isSameModule := map[link]evidence{}, map[modules]bool{}
	for _, l := range links {
		if found[l] = l.evidence(); found[l] == identified {
			isSameModule[modulesOf(l)] = true
		}
	}
	return lo.Filter(links, func(l link, _ int) bool {
		from, to := pathOf(l.object.Address), pathOf(l.create.Address)
		if found[l] == identified {
			return false
		} else if isSameModule[modulesOf(l)] {
			return tradesKey(from[len(from)-2:], to[len(to)-2:], found[l])
		}
		return tradesKey(from, to, found[l]) || found[l] == alike && l.replacesNeighbour()
	})
}

// tradesKey reports whether an address loses a key and gains another. For an object that is alone only
// string keys count, since the index of a count does not say whose object it is.
func tradesKey(from, to path, e evidence) bool {
	keys := func(p path) []string {
		return lo.Filter(p, func(part string, i int) bool {
			return i%2 == 1 && part != "" && (e == alike || strings.HasPrefix(part, `["`))
		})
	}
	lost, gained := lo.Difference(keys(from), keys(to))
	return len(lost) > 0 && len(gained) > 0
}

// replacesNeighbour reports whether, with the blocks, another object of the old module is still destroyed
// while the new module creates it.
func (l link) replacesNeighbour() bool {
	from, to := pathOf(l.object.Address).module(), pathOf(l.create.Address).module()
	for addr, delta := range l.source.after.Deltas {
		if delta.Action == plan.Delete && from != to && pathOf(addr).module() == from {
			counterpart := strings.TrimPrefix(to+"."+pathOf(addr).local(), ".")
			if l.target.after.Deltas[counterpart].Action == plan.Create {
				return true
			}
		}
	}
	return false
}

// doubtfulPairs gives the pairs of the latest plans whose links are doubtful.
func (s *search) doubtfulPairs() []pair {
	estates, pairOf := map[*Root]*estate{}, map[link]pair{}
	links := lo.Map(s.planned, func(p pair, _ int) link {
		for _, r := range []*Root{p.from.root, p.to.root} {
			if estates[r] == nil {
				estates[r] = newEstate(r.first, r.latest.snapshot, r.graph)
			}
		}
		l := link{estates[p.from.root], estates[p.to.root], p.from.ResourceChange, p.to.ResourceChange}
		pairOf[l] = p
		return l
	})
	return lo.Map(doubtfulLinks(links), func(l link, _ int) pair { return pairOf[l] })
}
