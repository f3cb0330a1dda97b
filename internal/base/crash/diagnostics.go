package crash

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// engineErrors are what the engine reports when a provider crashes: it sees no stack,
// only calls that fail and a process that ends.
type engineErrors struct {
	// exits name a provider whose process ended badly.
	exits     groups
	lostCalls []*lostCall
	// pending is the diagnostic that is being read.
	pending *lostCall
	banner  banner
	// killedByEngine is set once the engine says that it kills a provider itself.
	killedByEngine bool
	links          []string
}

// lostCall is a call that got no answer.
type lostCall struct {
	address, call string
	// errorText is the engine's text for the error, such as cancelled or eof.
	errorText string
	at        result.Location
}

const (
	// maxAddress keeps a line of nonsense from being held as an address.
	maxAddress = 1000

	cancelled = "Request cancelled"
	eof       = "unexpected EOF"
	shutDown  = "connection is shut down"

	keyPattern        = `(?:\[(?:\d+|"(?:[^"\\]|\\.){0,300}")\])?`
	namePattern       = `[\pL_][\pL\d_-]*`
	beforeTypePattern = `(?:module\.` + namePattern + keyPattern + `\.)*(?:data\.|ephemeral\.)?`
	addressPattern    = beforeTypePattern + namePattern + `\.` + namePattern + keyPattern + `(?:\.\d+)?`
)

var (
	// diagnostic matches, in turn, a summary that tells of a lost call, any
	// other summary, an address and the name of a call.
	diagnostic = regexp.MustCompile(`(?:Error: |"summary": ?")(Plugin did not respond|` + cancelled +
		`|rpc error: code = Unavailable desc = (?:transport is closing|error reading from server: EOF))` +
		`|(Error: |Warning: |"summary":)|with (` + addressPattern + `),|GRPCProvider\)\.(\w{1,100})`)
	// oldLostCall is the wording of Terraform 0.11 and older.
	oldLostCall = regexp.MustCompile(`(?:^|[*•] |Error: )(` + addressPattern + `)(?: \(\w+\))?: (?:` + addressPattern + `: )?(` + eof + `|` + shutDown + `)`)
	// failedVertex is an entry in a debug log. On protocol 6, nothing else names the resources.
	failedVertex = regexp.MustCompile(`^vertex ("(?:[^"\\]|\\.){1,500}") error: (Plugin did not respond|` + cancelled + `)`)
	wholeAddress = regexp.MustCompile(`^` + addressPattern + `$`)
	prose        = regexp.MustCompile(`^ (?:while|in|when|on|at|reading) `)
	crashed      = regexp.MustCompile(`The (` + providerPrefix + `\S+) plugin crashed!`)
	exited       = regexp.MustCompile(`plugin process exited: .*?(` + providerPrefix + `[^\s/\\"]+)"?(?: p?id=\d+)?(?: error="([^"]{1,100})"|\s*$)`)
	logLink      = regexp.MustCompile(`https://(?:(?:gist\.github(?:usercontent)?\.com|pastebin\.com)/[\w./-]{1,300}|[\w.-]{1,100}/[\w./-]{0,300}crash\.log)`)
)

func (s *scanner) readEngineErrors(r record) {
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(r.text, word) })
	}
	if s.readAhead == 0 {
		s.pending = nil
	}
	if has("Plugin did not", cancelled, "code = Unavailable") || s.pending != nil && !r.logged {
		s.readDiagnostics(r.text)
	}
	if r.logged {
		s.readVertex(r.text)
	}
	if has(": "+eof, ": "+shutDown) {
		for _, m := range oldLostCall.FindAllStringSubmatchIndex(r.text, maxResources) {
			if address := r.text[m[2]:m[3]]; strings.Contains(address, "_") && !prose.MatchString(r.text[m[1]:]) {
				s.addLostCall(lostCall{address: strings.Clone(address), errorText: strings.Clone(r.text[m[4]:m[5]]), at: s.here()})
			}
		}
	}
	if has("! TERRAFORM CRASH !", "! OPENTOFU CRASH !") {
		s.banner, s.readAhead = readBanner(r.text, s.here()), maxInterruptions
	} else if s.banner.open && !r.logged {
		s.banner.setCaption(r.text[min(s.banner.margin, len(r.text)):])
	}
	s.killedByEngine = s.killedByEngine || has("plugin failed to exit gracefully")
	if m := exited.FindStringSubmatch(r.text); m != nil {
		s.readExit(m[1], strings.Clone(m[2]))
	}
	for _, m := range crashed.FindAllStringSubmatch(r.text, maxGroups) {
		s.addExit(m[1], "", "")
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
			s.pending, s.readAhead = s.addLostCall(lostCall{errorText: strings.Clone(summary), at: s.here()}), maxInterruptions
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
		l := lostCall{errorText: strings.Clone(m[2]), at: s.here()}
		if address, err := strconv.Unquote(m[1]); err == nil && wholeAddress.MatchString(address) {
			l.address = strings.Clone(address)
		}
		s.addLostCall(l)
	}
}

// addLostCall returns the stored call, or nil if there is no room for it.
func (s *scanner) addLostCall(l lostCall) *lostCall {
	// An interrupt cancels many requests, which must leave room for a call that a crash ended.
	if len(l.address) > maxAddress || len(s.lostCalls) >= 2*maxResources || len(s.lostCalls) >= maxResources && l.errorText == cancelled {
		return nil
	}
	s.lostCalls = append(s.lostCalls, &l)
	return &l
}

func (s *scanner) readExit(binary, status string) {
	if name, version := parseBinary(binary); name != "" {
		s.versions.note(name, version)
	}
	switch {
	case status == "" || status == "signal: interrupt" || s.killedByEngine && (status == "signal: killed" || status == "exit status 1"):
		// The engine or its user ended the process.
	case status == "signal: killed" || status == "signal: terminated":
		s.addExit(binary, result.CauseKilled, status)
	case status == "exit status 2" || strings.HasPrefix(status, "signal: "):
		// Go exits with status 2 after a panic, whose stack this log may have left out.
		s.addExit(binary, "", status)
	default:
		s.addExit(binary, result.CauseExit, status)
	}
}

func (s *scanner) addExit(binary string, cause result.CrashCause, message string) {
	if name, version := parseBinary(binary); name != "" {
		s.exits.add(result.Crash{Provider: name, Version: version, Cause: cause, Message: message, Seen: []result.Location{s.here()}})
	}
}
