package ids

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// entry is the progress of the search for one instance.
type entry struct {
	// resource is nil if the provider cannot be asked about the instance.
	resource *resource
	findings *findings
	// err says why there are no findings.
	err error
	// listed is set once listings have been tried, and not only lookups.
	listed bool
	row    result.Discovery
	// match is the object that was found.
	match *candidate
}

func (e *entry) conclude(outcome result.DiscoveryOutcome, reason string, candidates ...*candidate) {
	e.row = result.Discovery{Address: e.row.Address, Outcome: outcome, Reason: reason}
	if len(candidates) > 0 {
		e.row.Candidates = e.resource.describe(candidates)
	}
}

// sorted has the candidates of one resource by what they mean for it.
type sorted struct {
	// fitting, doubtful and undecided objects have no owner.
	fitting, doubtful, undecided []*candidate
	// held objects would fit, but another address has them.
	held []*candidate
}

func (s *Search) sort(e *entry) (by sorted) {
	for _, c := range e.findings.candidates {
		owner := s.owners.of(c.key())
		switch {
		case owner != "" && (c.unique || c.fit >= drifted && s.entries[owner] != nil):
			by.held = append(by.held, c)
		case owner != "":
		case c.fit >= drifted:
			by.fitting = append(by.fitting, c)
		case c.fit == doubtful:
			by.doubtful = append(by.doubtful, c)
		default:
			by.undecided = append(by.undecided, c)
		}
	}
	return by
}

func (c *candidate) key() key { return keyOf(c.object.TypeName, c.object.Value) }

// decide gives an instance its outcome, from its findings and from the objects that are taken.
func (s *Search) decide(e *entry) {
	if e.err != nil {
		e.conclude(result.NotSearchable, e.whyNotSearchable())
		return
	}
	by := s.sort(e)
	possible := slices.Concat(by.fitting, by.doubtful)
	hasRival := slices.ContainsFunc(by.doubtful, func(c *candidate) bool { return !c.contradicted() })
	switch {
	case len(by.undecided) > 0:
		e.conclude(result.NotSearchable, e.resource.waiting())
	case len(by.fitting) == 1 && (!hasRival || by.fitting[0].fit == exact):
		s.claim(e, by.fitting[0])
	case len(by.fitting) == 0 && len(by.held) > 0:
		s.reportHeld(e, by.held[0])
	case len(possible) > 1:
		e.conclude(result.Ambiguous, fmt.Sprintf("%d objects may be the one", len(possible)), possible...)
	case len(possible) == 1:
		e.conclude(result.Ambiguous, possible[0].whyDoubtful(), possible...)
	case len(e.findings.candidates) > 0:
		e.conclude(result.Absent, "each object that may fit belongs to another address")
	default:
		e.conclude(result.Absent, e.findings.absence)
	}
}

func (s *Search) claim(e *entry, c *candidate) {
	switch other := s.contested.of(c.key()); {
	case other != "":
		e.conclude(result.Ambiguous, "one object fits "+other+" alike", c)
	case s.Secrets.In(c.target.String()):
		e.conclude(result.NotSearchable, "its object exists, but the import ID holds a sensitive value, which is never written to a file")
	case c.target.ID == "" && !s.TakesIdentity:
		e.conclude(result.NotSearchable, "its object exists, but no import ID for it is known, and this engine does not import by identity", c)
	default:
		e.conclude(result.Found, c.caution())
		e.row.ID, e.match = c.target.String(), c
		s.owners.add(c.key(), e.row.Address)
	}
}

// reportHeld deals with a resource whose only object belongs to another address. If
// this search gave it to that one, the match was a guess, and is taken back.
func (s *Search) reportHeld(e *entry, c *candidate) {
	owner := s.owners.of(c.key())
	if s.entries[owner] == nil {
		e.conclude(result.Ambiguous, "the object with its name is managed as "+owner+"; if that was renamed, add a moved block", c)
		return
	}
	e.conclude(result.Ambiguous, "the object with its name fits "+owner+" better", c)
	if c.fit >= drifted && s.contested.of(c.key()) == "" {
		s.contested.add(c.key(), owner+" and "+e.row.Address)
		s.mustRestart = true
	}
}

// caution tells the user what a match rests on, if that is no name.
func (c *candidate) caution() string {
	if c.lookedUp || c.nameAgrees || c.nameTagAgrees {
		return ""
	}
	return "no name identifies it; it agrees in " + strings.Join(c.agreeing, ", ")
}

func (c *candidate) whyDoubtful() string {
	switch {
	case c.refusal != nil:
		return "one object may be it, but the provider refuses to plan it so: " + c.refusal.Error()
	case len(c.differing) == 0:
		return "one object fits, but no argument identifies it"
	}
	return "one object may be it, but it differs in " + strings.Join(c.differing, ", ")
}

func (e *entry) whyNotSearchable() string {
	switch {
	case !errors.Is(e.err, errNoWay):
		return e.err.Error()
	case len(e.resource.unknownArguments()) > 0:
		return e.resource.waiting()
	}
	return e.resource.cannotList() + ", and its arguments give no import ID"
}

func (r *resource) waiting() string {
	return "the search needs " + strings.Join(r.unknownArguments(), ", ") + ", which the plan does not know yet"
}
