package ids

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// entry is the progress of the search for one instance.
type entry struct {
	// resource is nil if the provider cannot be asked about the instance.
	resource *resource
	findings *findings
	// err says why there are no findings.
	err error
	// conflicts are objects that are not the resource's, but would make its creation fail.
	// conflictsErr says why they could not all be read.
	conflicts    []*candidate
	conflictsErr error
	// listed is set once listings have been tried, and not only lookups.
	listed bool
	row    result.Discovery
	// match is the object that was found.
	match *candidate
}

// search looks for the resource's object and, if none fits, for objects that would keep it from being created.
func (e *entry) search(ctx context.Context) {
	r := e.resource
	e.findings, e.err = r.search(ctx, e.listed)
	if conflicts := r.row.Conflicts; conflicts != nil && !e.findings.hasFit() && (e.listed || e.findings != nil) {
		e.conflicts, e.conflictsErr = r.queryIfAny(ctx, &conflicts.Query)
	}
}

func (e *entry) isWaiting() bool { return e.resource != nil && !e.resource.config.IsWhollyKnown() }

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
	// held objects would fit or are in the way, but another address or workspace has them.
	held []*candidate
	// taken counts the other objects that have an owner.
	taken int
}

func (s *Search) sort(e *entry) (by sorted) {
	for _, c := range e.findings.candidates {
		if c.fit == different {
			continue
		}
		owner, elsewhere := s.owners.Of(c.key()), s.elsewhere.Of(c.key())
		// An object that this root's state has at another address is simply another resource's.
		disputed := s.entries[owner] != nil || owner == "" && elsewhere != ""
		switch {
		case owner+elsewhere != "" && (c.preventsCreation() || c.fit >= drifted && disputed):
			by.held = append(by.held, c)
		case owner+elsewhere != "":
			by.taken++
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

// decide gives an instance its outcome, from its findings and from the objects that are taken.
func (s *Search) decide(e *entry) {
	if e.err != nil {
		e.conclude(result.NotSearchable, s.whyNotSearchable(e))
		return
	}
	by, gap := s.sort(e), e.findings.gap
	possible := slices.Concat(by.fitting, by.doubtful)
	hasRival := slices.ContainsFunc(by.doubtful, func(c *candidate) bool { return !c.isContradicted() })
	oneFits := len(by.fitting) == 1 && (!hasRival || by.fitting[0].fit == exact || by.fitting[0].isUnique())
	switch {
	case len(by.undecided) > 0:
		e.conclude(result.NotSearchable, s.waitsFor(e.resource, by.undecided[0].paths(unknown)))
	case oneFits && (gap == nil || by.fitting[0].isUnique()):
		s.claim(e, by.fitting[0])
	case oneFits:
		e.conclude(result.Ambiguous, "one object fits, but another may fit too: "+gap.Error(), by.fitting...)
	case len(by.fitting) == 0 && len(by.held) > 0:
		s.reportHeld(e, by.held[0])
	case len(possible) > 1:
		e.conclude(result.Ambiguous, fmt.Sprintf("it could be any of %d objects", len(possible)), possible...)
	case len(possible) == 1:
		e.conclude(result.Ambiguous, possible[0].whyDoubtful(), possible...)
	case gap != nil:
		e.conclude(result.NotSearchable, gap.Error())
	case by.taken > 0:
		s.concludeAbsent(e, "every object that could fit is managed by another resource")
	default:
		s.concludeAbsent(e, e.findings.absence)
	}
}

// concludeAbsent is for a resource that has no object. It may still be unable to create one.
func (s *Search) concludeAbsent(e *entry, reason string) {
	// The plan itself says what becomes of an object that the root's state holds.
	conflicts := lo.Reject(e.conflicts, func(c *candidate, _ int) bool {
		owner := s.owners.Of(c.key())
		return owner != "" && s.entries[owner] == nil
	})
	switch {
	case len(conflicts) > 0:
		e.conclude(result.Ambiguous, "it does not exist as written, and creating it would fail because "+
			e.resource.row.Conflicts.Reason, conflicts...)
	case e.conflictsErr != nil:
		e.conclude(result.NotSearchable, e.conflictsErr.Error())
	default:
		e.conclude(result.Absent, reason)
	}
}

func (s *Search) claim(e *entry, c *candidate) {
	switch other := s.contested.Of(c.key()); {
	case other != "":
		e.conclude(result.Ambiguous, "one object fits both "+other, c)
	case s.Secrets.In(c.target.String()):
		e.conclude(result.NotSearchable,
			"its object exists, but the import ID holds a sensitive value, which is never written to a file")
	case c.target.ID == "" && !s.ImportsByIdentity:
		e.conclude(result.NotSearchable,
			"its object exists, but no import ID for it is known, and this engine cannot import by identity", c)
	case s.unreadState != nil:
		e.conclude(result.Ambiguous, "one object fits, but it may be managed elsewhere: "+s.unreadState.Error(), c)
	default:
		e.conclude(result.Found, c.caution())
		e.row.ID, e.match = c.target.String(), c
		s.owners.Add(c.key(), e.row.Address)
	}
}

// reportHeld deals with a resource whose only object has another owner. If this search
// gave it to that owner, the match was a guess, and is taken back.
func (s *Search) reportHeld(e *entry, c *candidate) {
	object := "the object that fits"
	if c.has(agrees, roleName) {
		object = "the object with its name"
	} else if c.fit < drifted {
		object = "the object that it would collide with"
	}
	switch owner := s.owners.Of(c.key()); {
	case owner == "":
		e.conclude(result.Ambiguous, object+" is managed in "+s.elsewhere.Of(c.key()), c)
	case s.entries[owner] == nil:
		e.conclude(result.Ambiguous,
			object+" is managed as "+owner+"; if you renamed that resource, add a moved block", c)
	default:
		e.conclude(result.Ambiguous, object+" was matched to "+owner, c)
		if c.fit >= drifted && s.contested.Of(c.key()) == "" {
			s.contested.Add(c.key(), owner+" and "+e.row.Address)
			s.mustRestart = true
		}
	}
}

// caution tells the user what a match rests on, if that is not a name.
func (c *candidate) caution() string {
	if c.lookedUp || c.isNamed() {
		return ""
	}
	agreeing := c.paths(agrees, roleParent, roleReference, roleValue, roleSetting, roleTag)
	return "it has no name to go by, and was matched by " + strings.Join(agreeing, ", ")
}

func (c *candidate) whyDoubtful() string {
	// What tells nothing, such as a default tag that the object lacks, is not why it is in doubt.
	changes := lo.Without(c.changes, c.paths(unproven, roleNone)...)
	switch parents := c.paths(unproven, roleParent); {
	case c.refusal != nil:
		return "one object comes close, but " + c.refusal.Error()
	case len(changes) > 0:
		return "one object comes close, but it differs in " + strings.Join(changes, ", ")
	case len(parents) > 0:
		return "one object fits, but the resource leaves " + strings.Join(parents, " and ") +
			" to a default that could not be checked"
	case c.builtIn:
		return "one object fits, but it is a default one that the cloud made"
	}
	return "one object fits, but the resource sets nothing that identifies it"
}

func (s *Search) whyNotSearchable(e *entry) string {
	r := e.resource
	_, missed := errors.AsType[missedGuess](e.err)
	switch needed := r.neededArguments(); {
	case len(needed) > 0 && (missed || errors.Is(e.err, errNoWay)):
		return s.waitsFor(r, needed)
	case errors.Is(e.err, errNoWay):
		return r.cannotList() + ", and its import ID cannot be made from its arguments"
	}
	return e.err.Error()
}
