package audit

import (
	"slices"
	"strings"
)

// maxUpdates bounds the updates that are tried for one argument.
const maxUpdates = 3

// tryUpdates looks for an update in place of each argument that the search has not updated: those that
// are required, nested or faulty. Only such an update shows that a later release replaces the object instead.
func (s *search) tryUpdates(tried []*Variant) {
	tried = append([]*Variant{s.base}, tried...)
	settled := map[string]bool{}
	for _, v := range tried {
		if v.earlier == nil {
			continue
		}
		changes := differences(v.earlier[0], v.seed[0], "")
		for _, c := range changes {
			settled[c.path] = settled[c.path] || v.Outcome.Created || len(changes) == 1 && v.Outcome.Replaced
		}
	}
	var queues [][]*Variant
	for _, a := range s.arguments {
		i := slices.IndexFunc(tried, func(v *Variant) bool { return v.Outcome.Created && v.seed[0].has(a.Path) })
		if given, isGiven := s.given.For(s.typ, a.Path); i >= 0 && !settled[a.Path] && (!isGiven || len(given) > 0) {
			queues = append(queues, s.updatesOf(a, tried[i]))
		}
	}
	for range maxUpdates {
		queues = slices.DeleteFunc(queues, func(queue []*Variant) bool { return len(queue) == 0 })
		var variants []*Variant
		for _, queue := range queues {
			variants = append(variants, queue[0])
		}
		if len(variants) == 0 || !s.try(variants...) {
			return
		}
		for i, v := range variants {
			if queues[i] = queues[i][1:]; v.Outcome.Created || v.Outcome.Replaced {
				queues[i] = nil
			}
		}
	}
}

// updatesOf lists updates that change only one argument, from or to a variant that sets it.
func (s *search) updatesOf(a *argument, setter *Variant) (all []*Variant) {
	add := func(from, to seed) { all = append(all, &Variant{earlier: from, seed: to}) }
	with := func(value setting) seed { return setter.seed.with(s.address(), value) }
	if !a.Required && !s.base.seed[0].has(a.Path) && !defaultsToAddress.MatchString(a.Name()) {
		add(with(setting{path: a.Path}), setter.seed)
	}
	now, _ := setter.seed[0].get(a.Path)
	switch {
	case a.Attribute == nil || len(references(now.text)) > 0:
	case strings.Contains(now.text, nameMark):
		// Any other name would not be unique.
		add(setter.seed, with(setting{path: a.Path, text: strings.Replace(now.text, nameMark, "b"+nameMark, 1)}))
	default:
		for _, value := range s.values(s.typ, a.Argument) {
			if value.text != now.text {
				add(setter.seed, with(value))
			}
		}
	}
	return all
}
