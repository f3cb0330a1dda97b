package crash

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// conclude joins the stacks of a whole log with its symptoms, so that one death
// is one crash however often it is mentioned.
func (s *scanner) conclude() {
	s.addDeaths()
	if len(s.groups.list) == 0 {
		s.addUnexplained()
	}
	for _, l := range s.losses {
		// A debug log repeats a diagnostic without its call.
		repeats := l.call == "" && slices.ContainsFunc(s.losses, func(other *loss) bool { return other.address == l.address && other.call != "" })
		if c := s.causeOf(l); c != nil && l.address != "" && !repeats {
			l.attachTo(c)
		}
	}
	for _, g := range s.groups.list {
		c := &g.crash
		c.Bystanders = slices.DeleteFunc(c.Bystanders, func(address string) bool { return slices.Contains(c.Candidates, address) })
		slices.Sort(c.Candidates)
		slices.Sort(c.Bystanders)
		s.versions.complete(c)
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

// addDeaths adds the providers that died and have no stack under their name.
func (s *scanner) addDeaths() {
	for _, death := range s.deaths.list {
		d := death.crash
		named := s.find(func(c result.Crash) bool { return c.Provider == d.Provider })
		nameless := s.find(func(c result.Crash) bool { return c.Provider == "" && c.Call != "" })
		switch {
		case len(named) == 0 && len(nameless) == 1 && d.Cause == "":
			nameless[0].Provider, nameless[0].Version = d.Provider, d.Version
		case len(named) == 0 || d.Cause == result.CauseKilled:
			s.groups.add(*death)
		}
	}
}

// addUnexplained adds the crash of a log that shows only its effects.
func (s *scanner) addUnexplained() {
	provider := s.providerOfLosses()
	for _, c := range s.remarks {
		c.Provider = provider
		s.groups.add(group{crash: c, count: 1})
	}
	i := slices.IndexFunc(s.losses, func(l *loss) bool { return l.words != cancelled })
	switch {
	case len(s.remarks) > 0:
	case i >= 0:
		s.groups.add(group{crash: result.Crash{Provider: provider, Seen: []result.Location{s.losses[i].at}}, count: 1})
	case s.banner.at.Line > 0:
		s.groups.add(group{crash: result.Crash{Seen: []result.Location{s.banner.at}}, count: 1})
	}
}

var modules = regexp.MustCompile(`^(?:module\.` + namePattern + keyPattern + `\.)*(?:data\.|ephemeral\.)?`)

// family returns the start of the resource's type, which by convention is the
// name of its provider.
func (l loss) family() string {
	local := l.address[len(modules.FindString(l.address)):]
	return local[:max(0, strings.IndexAny(local, "_."))]
}

// serves also accepts a provider such as google-beta for google's types.
func serves(provider, family string) bool {
	return provider == family || strings.HasPrefix(provider, family+"-")
}

// providerOfLosses names the provider if only one can have served all the lost calls.
func (s *scanner) providerOfLosses() string {
	var families []string
	for _, l := range s.losses {
		if l.address != "" && l.words != cancelled {
			families = union(families, []string{l.family()}, 2)
		}
	}
	if len(families) != 1 {
		return ""
	}
	var names []string
	for name := range s.versions {
		if serves(name, families[0]) {
			names = append(names, name)
		}
	}
	if len(names) > 1 {
		return ""
	}
	return append(names, families[0])[0]
}

// causeOf returns the crash that explains a loss, if only one can.
func (s *scanner) causeOf(l *loss) *result.Crash {
	family := l.family()
	causes := s.find(func(c result.Crash) bool { return serves(c.Provider, family) })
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

func (l loss) attachTo(c *result.Crash) {
	var inFlight bool
	switch {
	case l.words == shutDown: // The process was dead before this call began.
	case c.Call == "":
		// Terraform 0.11 says this of every call that was under way, whatever it was.
		inFlight = l.words != eof
	default:
		inFlight = l.call == "" || l.call == c.Call || l.call == cmp.Or(engineCalls[c.Call], c.Call)
	}
	if inFlight {
		c.Candidates = union(c.Candidates, []string{l.address}, maxResources)
	} else {
		c.Bystanders = union(c.Bystanders, []string{l.address}, maxResources)
	}
}
