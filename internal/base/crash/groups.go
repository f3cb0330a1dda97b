package crash

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// These bounds keep memory flat however many crashes the logs hold.
const (
	maxGroups    = 100
	maxSeen      = 100
	maxVariants  = 10
	maxResources = 500
)

// group is a crash and its repetitions.
type group struct {
	crash result.Crash
	count int
	// variants describe repetitions with another version, line or message.
	variants []string
}

// groups gathers equal crashes. Those with a stack are equal when their
// fingerprints are.
type groups struct {
	list []*group
	// omitted counts the crashes that did not fit.
	omitted int
}

func equal(a, b result.Crash) bool {
	return a.Function == b.Function && path.Base(a.Provider) == path.Base(b.Provider) &&
		(a.Function != "" || a.Cause == b.Cause && a.Message == b.Message)
}

func (gs *groups) add(c result.Crash) { gs.merge(group{crash: c, count: 1}) }

func (gs *groups) merge(g group) {
	i := slices.IndexFunc(gs.list, func(known *group) bool { return equal(known.crash, g.crash) })
	switch {
	case i >= 0:
		gs.list[i].merge(g)
	case len(gs.list) < maxGroups:
		gs.list = append(gs.list, &g)
	default:
		gs.omitted += g.count
	}
}

func (g *group) merge(other group) {
	c, o := &g.crash, other.crash
	g.count += other.count
	g.variants = union(g.variants, other.variants, maxVariants)
	c.Seen = union(c.Seen, o.Seen, maxSeen)
	addResources(c, o.Candidates, o.Bystanders)
	if len(o.Provider) > len(c.Provider) {
		c.Provider = o.Provider
	}
	if o.Line != c.Line || differ(o.Version, c.Version) || differ(o.Message, c.Message) {
		variant := fmt.Sprintf("version %s, line %d: %s", cmp.Or(o.Version, "unknown"), o.Line, o.Message)
		g.variants = union(g.variants, []string{variant}, maxVariants)
		return
	}
	// Keep the longer stack: a log often cuts one of its copies short.
	if strings.Count(o.Stack, "\n\t") > strings.Count(c.Stack, "\n\t") {
		c.Stack = o.Stack
	}
	c.Version, c.Message, c.Call = cmp.Or(c.Version, o.Version), cmp.Or(c.Message, o.Message), cmp.Or(c.Call, o.Call)
}

// addResources keeps a resource that is both a candidate and a bystander as a candidate.
func addResources(c *result.Crash, candidates, bystanders []string) {
	c.Candidates = union(c.Candidates, candidates, maxResources)
	c.Bystanders = slices.DeleteFunc(union(c.Bystanders, bystanders, maxResources),
		func(address string) bool { return slices.Contains(c.Candidates, address) })
}

func differ(a, b string) bool {
	return a != b && a != "" && b != ""
}

// union appends what is new to list, until it has limit elements.
func union[T comparable](list, more []T, limit int) []T {
	for _, element := range more {
		if len(list) < limit && !slices.Contains(list, element) {
			list = append(list, element)
		}
	}
	return list
}
