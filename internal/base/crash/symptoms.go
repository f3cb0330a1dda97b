package crash

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// symptoms are what an engine says about a death that it did not see from inside.
type symptoms struct {
	// deaths name a provider whose process ended badly.
	deaths groups
	losses []*loss
	// pending is the diagnostic that is being read.
	pending *loss
	banner  banner
	// forced is set once the engine says that it kills a provider itself.
	forced bool
	links  []string
}

// loss is a call that got no answer.
type loss struct {
	address, call string
	// words are the engine's own.
	words string
	at    result.Location
}

const (
	// maxAddress keeps a line of nonsense from being held as an address.
	maxAddress = 1000

	cancelled = "Request cancelled"
	eof       = "unexpected EOF"
	shutDown  = "connection is shut down"

	keyPattern     = `(?:\[(?:\d+|"(?:[^"\\]|\\.){0,300}")\])?`
	namePattern    = `[\pL_][\pL\d_-]*`
	addressPattern = `(?:module\.` + namePattern + keyPattern + `\.)*(?:data\.|ephemeral\.)?` + namePattern + `\.` + namePattern + keyPattern + `(?:\.\d+)?`
)

var (
	// diagnostic matches, in turn, a summary that tells of a lost call, any
	// other summary, an address and the name of a call.
	diagnostic = regexp.MustCompile(`(?:Error: |"summary": ?")(Plugin did not respond|` + cancelled +
		`|rpc error: code = Unavailable desc = (?:transport is closing|error reading from server: EOF))` +
		`|(Error: |Warning: |"summary":)|with (` + addressPattern + `),|GRPCProvider\)\.(\w{1,100})`)
	// oldLoss is the wording of Terraform 0.11 and older.
	oldLoss = regexp.MustCompile(`(?:^|[*•] |Error: )(` + addressPattern + `)(?: \(\w+\))?: (?:` + addressPattern + `: )?(` + eof + `|` + shutDown + `)`)
	// failedVertex is an entry in a debug log. On protocol 6, nothing else names the resources.
	failedVertex = regexp.MustCompile(`^vertex ("(?:[^"\\]|\\.){1,500}") error: (Plugin did not respond|` + cancelled + `)`)
	wholeAddress = regexp.MustCompile(`^` + addressPattern + `$`)
	prose        = regexp.MustCompile(`^ (?:while|in|when|on|at|reading) `)
	crashed      = regexp.MustCompile(`The (` + providerPrefix + `\S+) plugin crashed!`)
	exited       = regexp.MustCompile(`plugin process exited: .*?(` + providerPrefix + `[^\s/\\"]+)"?(?: p?id=\d+)?(?: error="([^"]{1,100})"|\s*$)`)
	logLink      = regexp.MustCompile(`https://(?:(?:gist\.github(?:usercontent)?\.com|pastebin\.com)/[\w./-]{1,300}|[\w.-]{1,100}/[\w./-]{0,300}crash\.log)`)
)

func (s *scanner) readSymptoms(r record) {
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(r.text, word) })
	}
	if s.alert == 0 {
		s.pending = nil
	}
	if has("Plugin did not", cancelled, "code = Unavailable") || s.pending != nil && !r.logged {
		s.readDiagnostics(r.text)
	}
	if r.logged && has("vertex ") {
		s.readVertex(r.text)
	}
	if has(": "+eof, ": "+shutDown) {
		for _, m := range oldLoss.FindAllStringSubmatchIndex(r.text, maxResources) {
			if address := r.text[m[2]:m[3]]; strings.Contains(address, "_") && !prose.MatchString(r.text[m[1]:]) {
				s.lose(loss{address: strings.Clone(address), words: strings.Clone(r.text[m[4]:m[5]]), at: s.here()})
			}
		}
	}
	if has("! TERRAFORM CRASH !", "! OPENTOFU CRASH !") {
		s.banner, s.alert = readBanner(r.text, s.here()), patience
	} else if s.banner.open && !r.logged {
		s.banner.offer(r.text[min(s.banner.margin, len(r.text)):])
	}
	s.forced = s.forced || has("plugin failed to exit gracefully")
	if has("plugin process exited") {
		if m := exited.FindStringSubmatch(r.text); m != nil {
			s.readExit(m[1], strings.Clone(m[2]))
		}
	}
	if has("plugin crashed!") {
		for _, m := range crashed.FindAllStringSubmatch(r.text, maxGroups) {
			s.died(m[1], "", "")
		}
	}
	if has("gist.", "pastebin.", "crash.log") && !r.logged {
		for _, link := range logLink.FindAllString(r.text, maxVariants) {
			s.links = union(s.links, []string{strings.Clone(strings.TrimRight(link, "."))}, maxVariants)
		}
	}
}

func (s *scanner) readDiagnostics(text string) {
	for _, m := range diagnostic.FindAllStringSubmatch(text, 4*maxResources) {
		switch summary, other, address, call := m[1], m[2], m[3], m[4]; {
		case summary != "":
			s.pending, s.alert = s.lose(loss{words: strings.Clone(summary), at: s.here()}), patience
		case other != "" || s.pending == nil:
			s.pending = nil
		case len(address) > maxAddress:
		case address != "":
			s.pending.address = strings.Clone(address)
		default:
			s.pending.call, s.pending = strings.Clone(call), nil
		}
	}
}

func (s *scanner) readVertex(text string) {
	if m := failedVertex.FindStringSubmatch(text); m != nil {
		l := loss{words: strings.Clone(m[2]), at: s.here()}
		if address, err := strconv.Unquote(m[1]); err == nil && wholeAddress.MatchString(address) {
			l.address = strings.Clone(address)
		}
		s.lose(l)
	}
}

// lose returns the loss as it is kept, or nil if there is no room.
func (s *scanner) lose(l loss) *loss {
	// An interrupt cancels many requests, which must leave room for a real loss.
	if len(l.address) > maxAddress || len(s.losses) >= 2*maxResources || len(s.losses) >= maxResources && l.words == cancelled {
		return nil
	}
	s.losses = append(s.losses, &l)
	return &l
}

func (s *scanner) readExit(binary, status string) {
	if name, version := parseBinary(binary); name != "" {
		s.versions.note(name, version)
	}
	switch {
	case status == "" || status == "signal: interrupt" || s.forced && (status == "signal: killed" || status == "exit status 1"):
		// The engine or its user ended the process.
	case status == "signal: killed" || status == "signal: terminated":
		s.died(binary, result.CauseKilled, status)
	case status == "exit status 2" || strings.HasPrefix(status, "signal: "):
		// That is how Go ends after a panic, whose stack this log may have left out.
		s.died(binary, "", status)
	default:
		s.died(binary, result.CauseExit, status)
	}
}

func (s *scanner) died(binary string, cause result.CrashCause, message string) {
	if name, version := parseBinary(binary); name != "" {
		c := result.Crash{Provider: name, Version: version, Cause: cause, Message: message, Seen: []result.Location{s.here()}}
		s.deaths.add(group{crash: c, count: 1})
	}
}
