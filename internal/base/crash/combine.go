package crash

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// combine joins the stacks of a whole log with the engine's errors, so that a
// crash is reported once however often the log mentions it.
func (s *scanner) combine() {
	s.addExits()
	if len(s.groups.list) == 0 {
		s.addUnexplained()
	}
	for _, l := range s.lostCalls {
		// A debug log repeats a diagnostic without its call.
		repeats := l.call == "" && slices.ContainsFunc(s.lostCalls, func(other *lostCall) bool { return other.address == l.address && other.call != "" })
		if c := s.causeOf(l); c != nil && l.address != "" && !repeats {
			l.attachTo(c)
		}
	}
	for _, g := range s.groups.list {
		slices.Sort(g.crash.Candidates)
		slices.Sort(g.crash.Bystanders)
		s.versions.complete(&g.crash)
	}
}

func (s *scanner) find(match func(result.Crash) bool) (found []*result.Crash) {
	for _, g := range s.groups.list {
		if match(g.crash) {
			found = append(found, &g.crash)
		}
	}
	return found
}

// addExits adds a crash for each provider that ended badly and has no stack under its name.
func (s *scanner) addExits() {
	for _, exit := range s.exits.list {
		d := exit.crash
		named := s.find(func(c result.Crash) bool { return c.Provider == d.Provider })
		nameless := s.find(func(c result.Crash) bool { return c.Provider == "" && c.Call != "" })
		switch {
		case len(named) == 0 && len(nameless) == 1 && d.Cause == "":
			nameless[0].Provider, nameless[0].Version = d.Provider, d.Version
		case len(named) == 0 || d.Cause == result.CauseKilled:
			s.groups.merge(*exit)
		}
	}
}

// addUnexplained adds a crash for a log that holds no stack and names no process that ended.
func (s *scanner) addUnexplained() {
	provider := s.providerOfLostCalls()
	for _, c := range s.mentions {
		c.Provider = provider
		s.groups.add(c)
	}
	i := slices.IndexFunc(s.lostCalls, func(l *lostCall) bool { return l.errorText != cancelled })
	switch {
	case len(s.mentions) > 0:
	case i >= 0:
		s.groups.add(result.Crash{Provider: provider, Seen: []result.Location{s.lostCalls[i].at}})
	case s.banner.at.Line > 0:
		s.groups.add(result.Crash{Seen: []result.Location{s.banner.at}})
	}
}

var beforeType = regexp.MustCompile(`^` + beforeTypePattern)

// typePrefix returns the start of the resource's type, which by convention is the
// name of its provider.
func (l lostCall) typePrefix() string {
	local := l.address[len(beforeType.FindString(l.address)):]
	return local[:max(0, strings.IndexAny(local, "_."))]
}

// serves reports whether types with this prefix can be the provider's, as google's are google-beta's.
func serves(provider, typePrefix string) bool {
	return provider == typePrefix || strings.HasPrefix(provider, typePrefix+"-")
}

// providerOfLostCalls names the provider if only one can have served all the lost calls.
func (s *scanner) providerOfLostCalls() string {
	var prefixes []string
	for _, l := range s.lostCalls {
		if l.address != "" && l.errorText != cancelled {
			prefixes = union(prefixes, []string{l.typePrefix()}, 2)
		}
	}
	if len(prefixes) != 1 {
		return ""
	}
	names := lo.Filter(lo.Keys(s.versions), func(name string, _ int) bool { return serves(name, prefixes[0]) })
	if len(names) > 1 {
		return ""
	}
	return lo.FirstOr(names, prefixes[0])
}

// causeOf returns the crash that explains a lost call, if only one can.
func (s *scanner) causeOf(l *lostCall) *result.Crash {
	typePrefix := l.typePrefix()
	causes := s.find(func(c result.Crash) bool { return serves(c.Provider, typePrefix) })
	if len(causes) == 0 {
		causes = s.find(func(c result.Crash) bool { return c.Provider == "" })
	}
	if len(causes) != 1 {
		return nil
	}
	return causes[0]
}

// engineCalls gives the engine's name for those calls of protocol 5 that have another.
var engineCalls = map[string]string{
	"GetSchema":                  "GetProviderSchema",
	"PrepareProviderConfig":      "ValidateProviderConfig",
	"ValidateResourceTypeConfig": "ValidateResourceConfig",
	"ValidateDataSourceConfig":   "ValidateDataResourceConfig",
	"Configure":                  "ConfigureProvider",
}

// attachTo lists the resource as a candidate if its call may be the one that crashed, and else as a bystander.
func (l lostCall) attachTo(c *result.Crash) {
	var inFlight bool
	switch {
	case l.errorText == shutDown: // The process was dead before this call began.
	case c.Call == "":
		// Terraform 0.11 reports EOF for every call that was under way, so it shows nothing.
		inFlight = l.errorText != eof
	default:
		inFlight = l.call == "" || l.call == c.Call || l.call == cmp.Or(engineCalls[c.Call], c.Call)
	}
	if inFlight {
		addResources(c, []string{l.address}, nil)
	} else {
		addResources(c, nil, []string{l.address})
	}
}
