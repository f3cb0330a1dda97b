package traffic

import (
	"maps"
	"net/url"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/loopback"
	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
)

// Recorder forwards the HTTP calls of providers, and keeps them in memory until
// Save. It starts paused, and is safe for concurrent use.
type Recorder struct {
	baseEnv   variables
	listeners *listeners
	// readsCertFile says that SSL_CERT_FILE makes a provider trust the recorder.
	readsCertFile bool

	mu      sync.Mutex
	keeping bool
	// givenEnv holds each provider's own variables, before Env changed them.
	givenEnv map[string]variables
	// originalEnv holds the variables of all providers as they were before Env changed them.
	originalEnv variables
	blocks      blockDigests
	instances   map[caller]*instance
	// aliases maps the servers on loopback to their names in the recording.
	aliases map[string]string
	// credentials are those seen in any call, also while paused.
	credentials map[string]bool
	// roles maps the IDs of temporary AWS keys to the roles that they are for.
	roles map[string]string
	kept  []keptCall
	// failed holds the calls that got no usable answer. A retry may still get one.
	failed []failure
}

// instance is what the Recorder knows of one caller. Its fields are guarded by Recorder.mu.
type instance struct {
	caller
	// block is as the engine gave it. It is null until the provider is configured.
	block cty.Value
	// env is the environment that it would have with no Recorder.
	env variables
	// addedEnv holds the variables that stand for its own files while it is recorded, and foundEnv
	// those that do in a replay.
	addedEnv, foundEnv variables
	// upstream makes its own calls, and loginUpstream those of its login programs, which do not see the block.
	upstream, loginUpstream upstream
	// servers are the hosts that its block names.
	servers []string
	// hasOwnTrust is set if it has a setting for an authority, or verifies no certificate.
	hasOwnTrust bool
	// hasOwnProxy is set if its block names the recorder as the proxy, and hasCalled once it has used that.
	hasOwnProxy, hasCalled bool
	hosts                  map[string]*hostState
}

// connect sets how the instance reaches servers, given the settings of its block.
func (in *instance) connect(block variables) {
	in.closeConnections()
	in.upstream, in.loginUpstream = newUpstream(in.provider, in.env, block), newUpstream("", in.env, nil)
	in.hasOwnTrust = in.upstream.TLSClientConfig.InsecureSkipVerify
	for name, value := range lo.Assign(in.env.of(in.provider), block) {
		in.hasOwnTrust = in.hasOwnTrust || authorityVariable.MatchString(name) && value != ""
	}
}

func (in *instance) closeConnections() {
	if in.upstream.Transport != nil {
		in.upstream.CloseIdleConnections()
	}
}

type keptCall struct {
	call
	answer answer
}

type failure struct {
	call
	reason string
	// unreachable is set if no connection could be made. It is the reason without any address.
	unreachable string
}

// NewRecorder makes a Recorder, which the caller must Close.
func NewRecorder(options Options) (*Recorder, error) {
	r := &Recorder{
		baseEnv: parseEnv(options.Env), originalEnv: parseEnv(options.Env), readsCertFile: readsCertFile(options.System),
		givenEnv: map[string]variables{}, blocks: blockDigests{}, instances: map[caller]*instance{},
		aliases: map[string]string{}, credentials: map[string]bool{}, roles: map[string]string{},
	}
	var err error
	if r.listeners, err = newListeners(options.Dir, r.forward); err != nil {
		return nil, err
	}
	r.listeners.openTunnel, r.listeners.onDistrust = r.openTunnel, r.noteDistrust
	return r, nil
}

// Env turns a provider's environment into one whose HTTP calls pass through the Recorder. It is the
// environment of the provider's first instance; BlockEnv gives that of any. An instance gets the same
// addresses each time. If no listener can be started, the provider's calls fail and Save says why.
func (r *Recorder) Env(provider string, env []string) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.givenEnv[provider] = parseEnv(env)
	maps.Copy(r.originalEnv, r.givenEnv[provider])
	return r.routedEnv(r.instance(caller{provider: provider}))
}

// instance finds or adds the instance of a caller. The caller of the function holds r.mu.
func (r *Recorder) instance(c caller) *instance {
	if r.instances[c] == nil {
		in := &instance{
			caller: c, block: cty.NullVal(cty.EmptyObject), env: lo.Assign(r.baseEnv, r.givenEnv[c.provider]),
			addedEnv: variables{}, foundEnv: variables{}, hosts: map[string]*hostState{},
		}
		in.connect(nil)
		r.instances[c] = in
	}
	return r.instances[c]
}

// routedEnv adds our authority to those that the provider trusts, and takes none away: its login programs
// inherit the variables, and verify real servers with them. The caller holds r.mu.
func (r *Recorder) routedEnv(in *instance) []string {
	env := lo.Assign(r.givenEnv[in.provider], in.addedEnv)
	for _, name := range env.names() {
		if server := serverURL(name, env[name]); server != nil && loopback.IsURL(server.String()) {
			env[name] = r.intercept(in.caller, name, server)
		}
	}
	for name, value := range env.of(in.provider) {
		if !authorityVariable.MatchString(name) {
			continue
		}
		if own := certificatesIn(value); len(own) > 0 {
			env[name] = r.listeners.authorityLike(value, own)
		}
	}
	if r.readsCertFile {
		env["SSL_CERT_FILE"] = r.listeners.bundle(systemRoots(in.env))
	}
	r.listeners.route(in.caller, env)
	return env.list()
}

// intercept returns the URL that a provider gets for a server on loopback. The caller holds r.mu.
func (r *Recorder) intercept(c caller, variable string, server *url.URL) string {
	at := destination{caller: c, host: "metadata.invalid", metadata: metadataVariable.MatchString(variable)}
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
func (r *Recorder) Start() { r.update(func() { r.keeping = true }) }

// Pause forwards calls without keeping them.
func (r *Recorder) Pause() { r.update(func() { r.keeping = false }) }

// Forget drops the calls that were kept so far. The credentials in them stay known.
func (r *Recorder) Forget() { r.update(func() { r.kept, r.failed = nil, nil }) }

// Close stops the listeners. Save still works afterwards.
func (r *Recorder) Close() {
	r.listeners.close()
	r.mu.Lock()
	defer r.mu.Unlock()
	for in := range maps.Values(r.instances) {
		in.closeConnections()
	}
}

func (r *Recorder) add(c call, a answer, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	c.request.Role = r.roles[c.accessKey]
	if err != nil {
		r.failed = append(r.failed, failure{call: c, reason: err.Error()})
	} else {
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
