package traffic

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
)

// Call is a request that reached a Player.
type Call struct {
	// Operation is short, such as "ssm:PutParameter" or "PUT /v1/sys/policies/acl/app".
	Operation string
	// Key is the same for two requests that mean the same.
	Key string
	// Reads says that the protocol itself shows the request to change nothing.
	Reads bool
	// Recorded says that the Player had an answer.
	Recorded bool
	// Failed says that the answer is a failure that need not come again: a server error, or a host that
	// could not be reached.
	Failed bool
	// Body is for a person to read. Well-known secret fields are masked, and an
	// uploaded file is given only by its size.
	Body string
}

// Observe has each request reported before it is answered, possibly from several
// goroutines. Call it before Env.
func (p *Player) Observe(report func(Call)) {
	p.listeners.onDistrust = func(t tunnel) {
		report(Call{Operation: "a call to " + t.host + ", for which it refused the player's certificate", Reads: true})
	}
	handle := p.listeners.handle
	p.listeners.handle = func(at destination, live *http.Request) *http.Response {
		c, err := describe(live, at)
		r := c.request
		seen := Call{Operation: r.operation(), Key: r.key(), Reads: r.reads(), Body: r.readableBody()}
		switch e := p.find(c); {
		case err != nil:
		case e != nil:
			seen.Recorded, seen.Failed = true, slices.ContainsFunc(e.Answers, answer.transient)
		case p.issuesToken(c):
			seen.Recorded = seen.Reads
		case p.whyUnreachable(c) != "":
			seen.Recorded, seen.Failed = seen.Reads, true
		}
		report(seen)
		return handle(at, live)
	}
}

// issuesToken reports whether the Player answers a login itself, if it was not recorded.
func (p *Player) issuesToken(c call) bool {
	return p.environmentOf(c.caller).Token != "" && c.request.isOAuth()
}

// Ports lists the loopback ports of the addresses that Env has given out.
func (p *Player) Ports() (ports []uint16) {
	p.listeners.mu.Lock()
	defer p.listeners.mu.Unlock()
	addresses := slices.Collect(maps.Values(p.listeners.proxies))
	for _, e := range p.listeners.endpoints {
		addresses = append(addresses, strings.Replace(e.address, "localhost", "127.0.0.1", 1))
	}
	for _, address := range addresses {
		if parsed, err := netip.ParseAddrPort(address); err == nil {
			ports = append(ports, parsed.Port())
		}
	}
	return ports
}

// HasCalls reports whether any call of a provider was recorded.
func (r *Recording) HasCalls(provider string) bool {
	return slices.ContainsFunc(r.file.Exchanges, func(e exchange) bool { return e.Provider == provider })
}

// operation is name as AWS policies spell it, and without the stand-in name of a
// server on loopback.
func (r request) operation() string {
	switch {
	case r.Service != "":
		return strings.Replace(r.name(), " ", ":", 1)
	case isAlias(r.Host):
		return r.Method + " " + r.Path
	default:
		return r.name()
	}
}

var (
	// readingAction matches the names that RPC protocols give to reads. They send all by POST.
	readingAction = regexp.MustCompile(`^(Batch|Admin)?(Describe|Get|List|Head|Lookup|Search)([A-Z]|$)`)
	namedAction   = regexp.MustCompile(`^\w+$`)
)

func (r request) reads() bool {
	// A request that stores an OAuth client may have a grant_type too.
	if r.tokenExchange() && (!r.isOAuth() || r.Method == http.MethodPost && strings.HasSuffix(r.Path, "/token")) {
		return true
	}
	// An Action parameter outranks the method, since the query protocol can write by GET.
	action := r.parameters().Get("Action")
	if _, rest, _ := strings.Cut(r.name(), " "); r.Service != "" && namedAction.MatchString(rest) {
		action = rest
	}
	if action != "" {
		return readingAction.MatchString(action)
	}
	// LIST is Vault's own method.
	return slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions, "LIST"}, r.Method)
}

// encodedFile matches a file in base64, in which no secret could be seen and masked.
var encodedFile = regexp.MustCompile(`[A-Za-z0-9+/]{100,}={0,2}`)

func (r request) readableBody() string {
	text := string(r.Body)
	// S3 takes an object's content, of any type, in the calls that have no sub-resource.
	upload := r.Service == "s3" && !strings.Contains(r.name(), "?")
	switch form := r.form(); {
	case text == "":
		return ""
	case upload || r.Body.binary() || form == nil && !json.Valid(r.Body) && !strings.HasPrefix(text, "<"):
		return fmt.Sprintf("(%d bytes)", len(r.Body))
	case form != nil:
		text, _ = url.QueryUnescape(form.Encode()) // What has just been escaped can be unescaped.
	}
	var secrets secret.Set
	secrets.Add(Placeholders(text)...)
	eachField(r.Header, r.Body, func(name, value string) {
		if secret.IsSecretField(name) {
			secrets.Add(value)
		}
	})
	return encodedFile.ReplaceAllStringFunc(secrets.Scrub(text), func(run string) string { return fmt.Sprintf("(%d characters)", len(run)) })
}
