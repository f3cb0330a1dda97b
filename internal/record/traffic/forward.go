package traffic

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/base/loopback"
)

// openTunnel connects to the server before the provider is told that it has a connection, so that a failure
// reaches the provider at the point at which it would with no Recorder. Where the recorder cannot stand in
// the middle, the provider gets the real connection and judges the server's certificate itself.
func (r *Recorder) openTunnel(ctx context.Context, t tunnel) (net.Conn, error) {
	r.mu.Lock()
	in := r.instances[t.caller]
	host, via := in.host(recordedHost(t.server)), in.upstream
	in.hasCalled = in.hasCalled || t.client == providerClient
	isLogin := t.client == otherClient
	if t.client == goClient && in.hasOwnProxy && !isAlias(t.host) {
		// The provider logs in before its first call. Later it may use the environment's proxy for a download.
		isLogin = !in.hasCalled || !r.readsCertFile
	}
	if isLogin {
		via = in.loginUpstream
	} else if t.client == goClient && !r.readsCertFile && !in.trustsUsFor(t) {
		host.bypassed = "on this system a provider cannot be made to trust the recorder's certificate"
	}
	bypassed, verified := isLogin || host.bypassed != "", host.verified
	r.mu.Unlock()
	if verified && !bypassed {
		return nil, nil
	}

	done := r.track(host)
	conn, err := via.dial(ctx, t.server)
	if err == nil && !bypassed {
		if conn, err = via.handshake(ctx, conn, t.server); err == nil {
			conn.Close()
			r.update(func() { host.verified = true })
			done(false)
			return nil, nil
		}
		if isCertificateError(err) {
			r.bypass(host, fmt.Sprintf("the recorder could not connect (%v)", err))
		}
		conn, err = via.dial(ctx, t.server)
	}
	failingFor := done(err != nil)
	if err == nil || isLogin {
		return conn, err
	}
	connect := call{caller: t.caller, request: request{Method: http.MethodConnect, Host: t.host}}
	r.noteFailure(connect, t.metadata, err, true)
	if !bypassed && wouldHaveGivenUp(err, failingFor) {
		return nil, nil // forward fails in the same way, and gives an answer that is not retried.
	}
	return nil, err
}

// trustsUsFor reports whether a provider with its own TLS settings applies them to a server. That is known
// only of the servers that its settings name.
func (in *instance) trustsUsFor(t tunnel) bool {
	servers := slices.Clone(in.servers)
	for name, value := range in.env.of(in.provider) {
		if server := serverURL(name, value); server != nil {
			servers = append(servers, recordedHost(server))
		}
	}
	return (in.hasOwnTrust || in.hasOwnProxy && isAlias(t.host)) && slices.Contains(servers, recordedHost(t.server))
}

// refusedLimit is about how long the AWS provider tries a server that refuses the connection.
const refusedLimit = 5 * time.Minute

// wouldHaveGivenUp reports whether a provider would have stopped trying by now. An SDK knows an unknown host
// or a refused connection by the type of the error. From a proxy it gets only the words, and may try for an hour.
func wouldHaveGivenUp(err error, failingFor time.Duration) bool {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return lookup.IsNotFound && failingFor >= 0
	}
	return isRefused(err) && failingFor >= refusedLimit
}

func isRefused(err error) bool {
	failed, ok := errors.AsType[*net.OpError](err)
	return ok && (failed.Op == "dial" || failed.Op == "proxyconnect") && !failed.Timeout()
}

func isCertificateError(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return untrusted || isTLSAlert(err)
}

// metadataHost matches the services that give cloud machines their credentials.
// Calls to them are never kept, since a replay uses dummy credentials.
var metadataHost = regexp.MustCompile(`^(169\.254\.|fd00:ec2::|metadata(\.google\.internal)?\.?$)`)

func (r *Recorder) forward(at destination, live *http.Request) *http.Response {
	c, requestErr := describe(live, at)
	metadata := at.metadata || metadataHost.MatchString(hostname(at.host))
	r.mu.Lock()
	in := r.instances[at.caller]
	host, via, keeping := in.host(recordedHost(live.URL)), in.upstream, r.keeping && !metadata
	r.mu.Unlock()
	r.remember(requestCredentials(live, c))
	r.remember(c.secretFields)
	if live.TLS != nil && len(live.TLS.PeerCertificates) > 0 && len(via.TLSClientConfig.Certificates) == 0 {
		// The provider tries again on a new connection, which is then its own.
		r.bypass(host, "it has a client certificate that the recorder lacks")
		return nil
	}

	done := r.track(host)
	response, err := via.RoundTrip(outgoing(live, c.request))
	failingFor := done(err != nil || response.StatusCode >= http.StatusInternalServerError)
	if err != nil {
		r.noteFailure(c, metadata, err, isRefused(err))
		return r.failedResponse(host, live, c, err, failingFor)
	}
	r.remember(cookieValues(response.Cookies()))
	issuesCredentials := metadata || c.request.tokenExchange()
	if response.StatusCode == http.StatusSwitchingProtocols || !keeping && !issuesCredentials {
		return response
	}
	a, answerErr := capture(response, c.request)
	if answerErr != nil && !errors.Is(answerErr, errTooLarge) && !errors.Is(answerErr, errEncoding) {
		response.Body.Close()
		r.noteFailure(c, metadata, answerErr, false)
		return nil
	}
	if issuesCredentials {
		r.noteIssued(c, a)
	}
	if keeping {
		r.add(c, a, errors.Join(requestErr, answerErr))
	}
	return response
}

// failedResponse passes on the failure of a call whose request the provider has sent already. Mostly it
// returns nil, so that the provider's connection breaks as ours did, and its next one meets the real failure.
func (r *Recorder) failedResponse(
	host *hostState, live *http.Request, c call, err error, failingFor time.Duration,
) *http.Response {
	a := errorAnswer(c.request, "RequestError", fmt.Sprintf("%s %q: %v", live.Method, live.URL.Host, err))
	if live.Context().Err() == nil {
		r.update(func() { host.verified = false })
	}
	switch {
	case isCertificateError(err):
		r.bypass(host, fmt.Sprintf("the recorder could not connect (%v)", err))
	case isRefused(err) && loopback.IsURL(live.URL.String()):
		// The provider reaches loopback with no proxy, so it can meet the refusal itself.
		a.Status, a.Header["location"] = http.StatusTemporaryRedirect, live.URL.String()
	case isRefused(err) && live.URL.Scheme == "http", wouldHaveGivenUp(err, failingFor):
	default:
		return nil
	}
	return a.response(live)
}

// noteFailure keeps the reason why a call got no answer.
func (r *Recorder) noteFailure(c call, metadata bool, err error, unreachable bool) {
	f := failure{call: c, reason: err.Error()}
	if unreachable && !errors.Is(err, context.Canceled) {
		// The words after the last colon are the cause. Those before it hold the user's addresses.
		f.unreachable = strings.TrimSpace(f.reason[strings.LastIndex(f.reason, ":")+1:])
	}
	r.update(func() {
		if r.keeping && !metadata {
			r.failed = append(r.failed, f)
		}
	})
}
