package traffic

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/loopback"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

// Miss is a request that the recording has no answer to.
type Miss struct {
	Provider string
	// Call is short, such as "elasticloadbalancing DescribeListenerAttributes".
	Call string
	// Region is set for AWS.
	Region string
	// OtherParameters says that the recording has this call, but about
	// something else, in another region or by another role.
	OtherParameters bool
}

// String describes the miss for a report.
func (m Miss) String() string {
	text := "the recording has no answer to " + m.Call
	if m.OtherParameters {
		text += " with these parameters"
		if m.Region != "" {
			text += " in " + m.Region
		}
	}
	return text
}

// Player answers the HTTP calls of providers from a recording. It never forwards
// a call. It is safe for concurrent use.
type Player struct {
	recording *Recording
	listeners *listeners
	onMiss    func(Miss)
	// exchanges holds, under the key of a request, an exchange for each instance and role that made it.
	exchanges map[string][]*exchange
	calls     map[string]bool
	// ids are the positions of the exchanges in the recording.
	ids map[*exchange]int

	mu     sync.Mutex
	served map[*exchange]int
	misses []Miss
	choose Chooser
	// givenEnv holds the environment that Env was given for each provider.
	givenEnv map[string][]string
	blocks   blockDigests
	// names are those that the recording has for the provider instances.
	names map[caller]string
}

// NewPlayer makes a Player, which the caller must Close.
func NewPlayer(recording *Recording, options Options) (*Player, error) {
	p := &Player{
		recording: recording, onMiss: options.OnMiss,
		givenEnv: map[string][]string{}, blocks: blockDigests{}, names: map[caller]string{},
		exchanges: map[string][]*exchange{}, calls: map[string]bool{}, served: map[*exchange]int{}, ids: map[*exchange]int{},
	}
	for id, e := range recording.file.Exchanges {
		p.ids[&e] = id
		key := e.Request.key()
		p.exchanges[key], p.calls[e.Request.name()] = append(p.exchanges[key], &e), true
	}
	var err error
	if p.listeners, err = newListeners(options.Dir, p.answer); err != nil {
		return nil, err
	}
	p.listeners.onDistrust = func(t tunnel) {
		calls := "any call to " + t.host + ", since the provider refused the player's certificate"
		p.miss(Miss{Provider: t.provider, Call: calls})
	}
	return p, nil
}

// Env turns a provider's environment into one with dummy credentials, whose
// HTTP calls end at the Player. If no listener can be started, that is a Miss.
func (p *Player) Env(provider string, env []string) []string {
	p.mu.Lock()
	p.givenEnv[provider] = env
	p.mu.Unlock()
	return p.routedEnv(caller{provider: provider}, env)
}

// Block takes the Mark out of a provider block, and its choice among the contexts of a kubeconfig. It refuses a
// block that names a server on loopback, since the provider would call that server and not the Player.
func (p *Player) Block(_, _ string, block cty.Value) (cty.Value, error) {
	block, _ = withoutMark(block)
	for _, a := range argumentsOf(block) {
		if loopback.IsAddress(a.text) && !slices.ContainsFunc(a.names, IsLabels) {
			return block, fmt.Errorf("its %s names a server on this machine, whose calls were not recorded",
				strings.Join(a.names, "."))
		}
	}
	return cty.Transform(block, func(path cty.Path, value cty.Value) (cty.Value, error) {
		if SelectsContext(attributeName(path, 1)) {
			return cty.NullVal(value.Type()), nil
		}
		return value, nil
	})
}

// BlockEnv is Env for the process of one provider block, which then gets the replies that were given to
// that block.
func (p *Player) BlockEnv(provider string, block cty.Value) []string {
	p.mu.Lock()
	c, env := p.blocks.caller(provider, block), p.givenEnv[provider]
	p.names[c], _ = p.recording.nameOf(provider, block)
	p.mu.Unlock()
	return p.routedEnv(c, env)
}

func (p *Player) nameOf(c caller) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.names[c]
}

func (p *Player) environmentOf(c caller) environment {
	return p.recording.file.environmentOf(p.nameOf(c))
}

func (p *Player) routedEnv(c caller, env []string) []string {
	provider, needs, changed := c.provider, p.environmentOf(c), parseEnv(env)
	changed.remove(func(name string) bool {
		// The SDK's other settings would make it look for credentials, or ask other things.
		return strings.HasPrefix(name, "AWS_") && !strings.HasPrefix(name, "AWS_ENDPOINT_URL") ||
			holdsCredential(name, changed[name]) && !strings.HasPrefix(name, "TF_")
	})
	for name, value := range changed.of(provider) {
		switch {
		case authorityVariable.MatchString(name) && value != "":
			changed[name] = p.listeners.authorityLike(value, nil)
		case clientVariable.MatchString(name):
			// A client certificate is of no use without its key.
			delete(changed, name)
		case serverURL(name, value) == nil && loopback.IsAddress(value):
			// The provider would call that server directly. The proxy refuses such a call.
			changed[name] = p.listeners.proxyOf(c)
		}
	}
	changed["SSL_CERT_FILE"], changed[awsAuthority] = p.listeners.authorityFile, p.listeners.authorityFile
	maps.Copy(changed, needs.Settings)
	for name, value := range changed {
		if server := serverURL(name, value); server != nil && loopback.IsURL(server.String()) {
			changed[name] = p.listeners.intercept(destination{caller: c, host: alias(1)}, server)
		}
	}
	for name, value := range needs.Endpoints {
		server := serverURL(name, value)
		changed[name] = p.listeners.intercept(destination{caller: c, host: recordedHost(server)}, server)
	}
	p.listeners.route(c, changed)

	for _, name := range append(providers.RequiredCredentials(), needs.Credentials...) {
		changed[name] = DummyCredential
	}
	if needs.AWSRegion != "" {
		changed["AWS_REGION"] = needs.AWSRegion
	}
	refused := strings.TrimPrefix(changed["HTTP_PROXY"], "http://")
	for name, value := range providers.Isolate(refused, filepath.Dir(p.listeners.authorityFile)) {
		if _, recorded := needs.Endpoints[name]; !recorded {
			changed[name] = value
		}
	}
	if err := p.listeners.failure(); err != nil {
		p.miss(Miss{Provider: provider, Call: "any call (" + err.Error() + ")"})
	}
	return changed.list()
}

// Rewind makes each request get its first answer again. It does not clear the misses.
func (p *Player) Rewind() {
	p.mu.Lock()
	defer p.mu.Unlock()
	clear(p.served)
}

// Misses lists the distinct misses in the order in which they came. A plan made
// with any miss proves nothing, even if it succeeded.
func (p *Player) Misses() []Miss {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.misses)
}

// Close stops the listeners.
func (p *Player) Close() { p.listeners.close() }

func (p *Player) answer(at destination, live *http.Request) *http.Response {
	c, err := describe(live, at)
	var e *exchange
	if err == nil {
		e = p.find(c)
	}
	p.mu.Lock()
	choose, served := p.choose, p.served[e]
	p.served[e]++
	p.mu.Unlock()

	var a answer
	switch {
	case e == nil && p.issuesToken(c):
		a = tokenAnswer(p.environmentOf(c.caller).Token)
	case e == nil && p.whyUnreachable(c) != "":
		a = errorAnswer(c.request, "Unreachable", "tfroundtrip: "+at.host+" could not be reached: "+p.whyUnreachable(c))
	case choose != nil:
		a = p.chosenAnswer(choose, c.request, e)
	case e == nil:
		name := c.request.name()
		miss := Miss{Provider: at.provider, Call: name, Region: c.request.Region, OtherParameters: p.calls[name]}
		p.miss(miss)
		a = errorAnswer(c.request, "UnrecordedRequest", "tfroundtrip: "+miss.String())
	default:
		a = e.Answers[min(served, len(e.Answers)-1)]
	}
	if c.request.tokenExchange() {
		a.Body = bytes.ReplaceAll(a.Body, []byte(DummyCredential), []byte(accessKeyOf(c.request.parameters().Get("RoleArn"))))
		a.Body = expiration.ReplaceAll(a.Body, []byte("${1}2100-01-01T00:00:00Z"))
	}
	return a.response(live)
}

var expiration = regexp.MustCompile(`(<Expiration>)[^<]+`)

// accessKeyOf gives each role its own dummy key, so that the Player can tell which
// role calls. Two roles may send the same request and get different answers.
func accessKeyOf(role string) string {
	if role == "" {
		return DummyCredential
	}
	sum := sha256.Sum256([]byte(role))
	return DummyCredential + hex.EncodeToString(sum[:6])
}

// whyUnreachable is empty unless the call's host could not be reached when the recording was made.
func (p *Player) whyUnreachable(c call) string {
	return p.environmentOf(c.caller).Unreachable[c.request.Host]
}

// candidates returns the exchanges that ask what a call asks, and may answer its provider instance.
func (p *Player) candidates(c call) []*exchange {
	all, name := p.exchanges[c.request.key()], p.nameOf(c.caller)
	if !p.recording.TellsInstancesApart() {
		return all
	}
	// A block that was edited since has no name. It gets an answer that only one instance got.
	own := slices.DeleteFunc(slices.Clone(all), func(e *exchange) bool {
		return e.Provider != c.provider || name != "" && e.Instance != name
	})
	if slices.ContainsFunc(own, func(e *exchange) bool { return e.Instance != own[0].Instance }) {
		return nil
	}
	return own
}

func (p *Player) find(c call) *exchange {
	candidates := p.candidates(c)
	accessKey := DummyCredential
	if strings.HasPrefix(c.accessKey, DummyCredential) {
		accessKey = c.accessKey
	}
	for _, e := range candidates {
		if accessKeyOf(e.Request.Role) == accessKey {
			return e
		}
	}
	// A role that a profile assumed is not assumed on replay.
	if len(candidates) == 1 && accessKey == DummyCredential {
		return candidates[0]
	}
	return nil
}

func (p *Player) miss(miss Miss) {
	p.mu.Lock()
	known := slices.Contains(p.misses, miss)
	if !known {
		p.misses = append(p.misses, miss)
	}
	p.mu.Unlock()
	if !known && p.onMiss != nil {
		p.onMiss(miss)
	}
}
