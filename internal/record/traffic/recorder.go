package traffic

import (
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tfroundtrip/tfroundtrip/internal/base/loopback"
	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
)

// Recorder forwards the HTTP calls of providers, and keeps them in memory until
// Save. It starts paused, and is safe for concurrent use.
type Recorder struct {
	baseEnv   variables
	listeners *listeners

	mu        sync.Mutex
	keeping   bool
	upstreams map[string]*http.Transport
	// blockUpstreams take the place of upstreams once a provider is configured.
	blockUpstreams map[route]blockUpstream
	// providerEnv holds each provider's own variables, before Env changed them.
	providerEnv map[string]variables
	// foundEnv holds the variables that stand, in a replay, for a provider's own files.
	foundEnv variables
	// originalEnv holds the variables of all providers as they were before Env changed them.
	originalEnv variables
	// aliases maps the servers on loopback to their names in the recording.
	aliases map[string]string
	// credentials are those seen in any call, also while paused.
	credentials map[string]bool
	// roles maps the IDs of temporary AWS keys to the roles that they are for.
	roles map[string]string
	kept  []keptCall
	// failed holds the calls that got no usable answer. A retry may still get one.
	failed []failure
	// tlsErrors are those of all calls, also while paused.
	tlsErrors []string
	// err says why the recording cannot be trusted.
	err error
}

type keptCall struct {
	call
	answer answer
}

type failure struct {
	call
	reason string
}

// NewRecorder makes a Recorder, which the caller must Close.
func NewRecorder(options Options) (*Recorder, error) {
	r := &Recorder{
		baseEnv: parseEnv(options.Env), originalEnv: parseEnv(options.Env), upstreams: map[string]*http.Transport{},
		aliases: map[string]string{}, credentials: map[string]bool{}, roles: map[string]string{},
		blockUpstreams: map[route]blockUpstream{}, providerEnv: map[string]variables{}, foundEnv: variables{},
	}
	if _, err := newUpstream("", r.baseEnv, nil); err != nil {
		return nil, err
	}
	var err error
	if r.listeners, err = newListeners(options.Dir, r.forward); err != nil {
		return nil, err
	}
	return r, nil
}

// Env turns a provider's environment into one whose HTTP calls pass through the
// Recorder. A provider gets the same addresses each time. If no listener can be
// started, the provider's calls fail and Save says why.
func (r *Recorder) Env(provider string, env []string) []string {
	changed := parseEnv(env)
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.Copy(r.originalEnv, changed)
	if _, known := r.upstreams[provider]; !known {
		r.providerEnv[provider] = overlay(r.baseEnv, changed)
		upstream, err := newUpstream(provider, r.providerEnv[provider], nil)
		r.upstreams[provider], r.err = upstream, errors.Join(r.err, err)
	}
	for _, name := range changed.names() {
		if server := serverURL(name, changed[name]); server != nil && loopback.IsURL(server.String()) {
			changed[name] = r.intercept(provider, name, server)
		}
	}
	r.listeners.route(provider, changed)
	return changed.list()
}

// intercept returns the URL that a provider gets for a server on loopback. The caller holds r.mu.
func (r *Recorder) intercept(provider, variable string, server *url.URL) string {
	at := destination{provider: provider, host: "metadata.invalid", metadata: metadataVariable.MatchString(variable)}
	if !at.metadata {
		at.host = r.alias(server)
	}
	return r.listeners.intercept(at, server)
}

func (r *Recorder) alias(server *url.URL) string {
	if r.aliases[server.Host] == "" {
		r.aliases[server.Host] = alias(len(r.aliases) + 1)
	}
	return r.aliases[server.Host]
}

// Start keeps the calls that begin from now on.
func (r *Recorder) Start() { r.keep(true) }

// Pause forwards calls without keeping them.
func (r *Recorder) Pause() { r.keep(false) }

func (r *Recorder) keep(keeping bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.keeping = keeping
}

// Close stops the listeners. Save still works afterwards.
func (r *Recorder) Close() {
	r.listeners.close()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, upstream := range r.upstreams {
		if upstream != nil {
			upstream.CloseIdleConnections()
		}
	}
	for _, upstream := range r.blockUpstreams {
		upstream.CloseIdleConnections()
	}
}

// metadataHost matches the services that give cloud machines their credentials.
// Calls to them are never kept, since a replay uses dummy credentials.
var metadataHost = regexp.MustCompile(`^(169\.254\.|fd00:ec2::|metadata(\.google\.internal)?\.?$)`)

func (r *Recorder) forward(at destination, live *http.Request) *http.Response {
	c, requestErr := describe(live, at)
	metadata := at.metadata || metadataHost.MatchString(hostname(at.host))
	r.mu.Lock()
	upstream, keeping := r.upstreamTo(at.provider, live.URL), r.keeping && !metadata
	r.mu.Unlock()
	if upstream == nil {
		return errorAnswer(c.request, "RecorderFailure", "tfroundtrip could not set up its recorder").response(live)
	}
	r.remember(requestCredentials(live, c))
	r.remember(c.secretFields)

	response, err := upstream.RoundTrip(outgoing(live, c.request))
	if err != nil {
		return r.fail(c, live.URL.Host, keeping, err).response(live)
	}
	r.remember(cookieValues(response.Cookies()))
	issuesCredentials := metadata || c.request.tokenExchange()
	if response.StatusCode == http.StatusSwitchingProtocols || !keeping && !issuesCredentials {
		return response
	}
	a, answerErr := capture(response, c.request)
	if answerErr != nil && !errors.Is(answerErr, errTooLarge) && !errors.Is(answerErr, errEncoding) {
		response.Body.Close()
		return r.fail(c, live.URL.Host, keeping, answerErr).response(live)
	}
	if issuesCredentials {
		r.noteIssued(c, a)
	}
	if keeping {
		r.add(c, a, errors.Join(requestErr, answerErr))
	}
	return response
}

// fail notes a call that got no answer, and returns an error for the provider.
// Its status invites a retry, unless either side refused a certificate.
func (r *Recorder) fail(c call, server string, keeping bool, err error) answer {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	alert, _ := errors.AsType[*net.OpError](err)
	refused := untrusted || alert != nil && alert.Op == "remote error"
	message := fmt.Sprintf("the recorder got no answer from %s: %v", server, err)
	r.mu.Lock()
	defer r.mu.Unlock()
	if keeping {
		r.failed = append(r.failed, failure{c, err.Error()})
	}
	if refused {
		message += "; " + tlsHint
		r.tlsErrors = append(r.tlsErrors, message)
	}
	a := errorAnswer(c.request, "RecorderFailure", "tfroundtrip: "+message)
	if !refused {
		a.Status = http.StatusBadGateway
	}
	return a
}

const tlsHint = "give a private authority or a client certificate in the provider's block, or in its variables, such as VAULT_CACERT"

// Problems explains the TLS failures that recording has caused, which a provider
// may report as a bare status.
func (r *Recorder) Problems() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	problems := slices.Clone(r.tlsErrors)
	for provider := range r.listeners.distrust.Range {
		problems = append(problems, fmt.Sprintf("%s refused the recorder's certificate; %s", provider, tlsHint))
	}
	return sortedSet(problems)
}

func (r *Recorder) add(c call, a answer, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	c.request.Role = r.roles[c.accessKey]
	switch {
	case err != nil:
		r.failed = append(r.failed, failure{c, err.Error()})
	case a.transient():
		r.failed = append(r.failed, failure{c, fmt.Sprintf("the server answered only with status %d", a.Status)})
	default:
		r.kept = append(r.kept, keptCall{c, a})
	}
}

func (r *Recorder) remember(credentials []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, credential := range credentials {
		r.credentials[credential] = true
	}
}

// noteIssued remembers the credentials that a token exchange handed out.
func (r *Recorder) noteIssued(c call, a answer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	eachField(a.Header, a.Body, func(name, value string) {
		accessKey := strings.EqualFold(name, "AccessKeyId")
		if accessKey || secret.IsSecretField(name) {
			r.credentials[value] = true
		}
		if accessKey {
			r.roles[value] = c.request.parameters().Get("RoleArn")
		}
	})
}

// silent lists the providers that made no call while the Recorder kept them.
func (r *Recorder) silent() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.upstreams)), func(provider string) bool {
		return slices.ContainsFunc(r.kept, func(o keptCall) bool { return o.provider == provider }) ||
			slices.ContainsFunc(r.failed, func(f failure) bool { return f.provider == provider })
	})
}
