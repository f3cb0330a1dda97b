package traffic

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync"

	"github.com/elazarl/goproxy"

	"github.com/tfroundtrip/tfroundtrip/internal/base/authority"
)

// Options configure a Recorder or a Player.
type Options struct {
	// Dir is a private scratch folder, for the certificate of the run's authority.
	Dir string
	// Env is the environment that providers would have with no Recorder. Its
	// proxy settings and trusted roots are used to reach the real servers.
	Env []string
	// OnMiss is called by a Player before it refuses a request, once for each
	// Miss and possibly from several goroutines.
	OnMiss func(Miss)
}

// destination is the provider and the server that a listener serves.
type destination struct {
	provider string
	// host is the server's name in the recording.
	host string
	// prefix is the path of the endpoint's URL, with no final slash.
	prefix string
	// metadata is set for an endpoint that hands out a machine's credentials.
	metadata bool
}

// endpoint is a server that a variable names. Providers are given a listener's address instead.
type endpoint struct {
	destination
	// target is the variable's original value.
	target *url.URL
	// address is the listener's host and port.
	address string
}

// listeners are the loopback servers that pass all requests of providers to handle.
type listeners struct {
	handle        func(destination, *http.Request) *http.Response
	authority     *authority.Authority
	authorityFile string
	// open is cancelled by close, which ends every connection and request.
	open     context.Context
	closeAll context.CancelFunc

	mu        sync.Mutex
	proxies   map[string]string
	endpoints []endpoint
	servers   []*http.Server
	err       error
}

var discardLog = log.New(io.Discard, "", 0)

func newListeners(dir string, handle func(destination, *http.Request) *http.Response) (*listeners, error) {
	if dir == "" {
		return nil, errors.New("no scratch folder was given for the certificate authority")
	}
	signer, err := authority.New()
	if err != nil {
		return nil, err
	}
	l := &listeners{handle: handle, authority: signer, proxies: map[string]string{}}
	if l.authorityFile, err = signer.WriteFile(dir); err != nil {
		return nil, err
	}
	l.open, l.closeAll = context.WithCancel(context.Background())
	return l, nil
}

// route sends a provider's traffic through its own proxy.
func (l *listeners) route(provider string, env variables) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.proxies[provider] == "" {
		l.proxies[provider] = l.serve(l.proxy(provider), false)
	}
	env.remove(isProxySetting)
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		env[name] = "http://" + l.proxies[provider]
	}
	env["SSL_CERT_FILE"], env["AWS_CA_BUNDLE"] = l.authorityFile, l.authorityFile
}

func (l *listeners) proxy(provider string) http.Handler {
	decrypt := &goproxy.ConnectAction{Action: goproxy.ConnectMitm, TLSConfig: goproxy.TLSConfigFromCA(l.authority.Signer())}
	proxy := goproxy.NewProxyHttpServer()
	proxy.Logger = discardLog
	proxy.OnRequest().HandleConnectFunc(func(host string, _ *goproxy.ProxyCtx) (*goproxy.ConnectAction, string) {
		return decrypt, host
	})
	// There is always a response, so goproxy itself never connects to anything.
	proxy.OnRequest().DoFunc(func(r *http.Request, _ *goproxy.ProxyCtx) (*http.Request, *http.Response) {
		return r, l.handle(l.locate(provider, r.URL), r.WithContext(l.open))
	})
	proxy.NonproxyHandler = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "tfroundtrip: this address is a proxy", http.StatusTeapot)
	})
	return proxy
}

// locate names the server that a proxied request is for. An SDK may put a name,
// such as a bucket's, before an endpoint's host: target is then pointed back at
// the endpoint's own port.
func (l *listeners) locate(provider string, target *url.URL) destination {
	for _, e := range l.allEndpoints() {
		if name, found := strings.CutSuffix(target.Host, "."+e.address); found {
			target.Host = name + "." + e.target.Host
			return destination{provider: provider, host: name + "." + e.host, prefix: e.prefix}
		}
	}
	return destination{provider: provider, host: recordedHost(target)}
}

func recordedHost(target *url.URL) string {
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[target.Scheme]
	return strings.TrimSuffix(strings.ToLower(target.Host), defaultPort)
}

// intercept returns target with its host replaced by a listener's. Go bypasses the
// proxy for loopback addresses, so calls to such a server are seen only in this way.
func (l *listeners) intercept(at destination, target *url.URL) string {
	at.prefix = strings.TrimSuffix(canonicalPath(target.EscapedPath()), "/")
	l.mu.Lock()
	defer l.mu.Unlock()
	replaced := *target
	for _, e := range l.endpoints {
		if e.destination == at && e.target.Scheme == target.Scheme && e.target.Host == target.Host {
			replaced.Host = e.address
			return replaced.String()
		}
	}
	replaced.Host = l.serve(&httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = target.Scheme, target.Host },
		Transport: transportFunc(func(r *http.Request) *http.Response { return l.handle(at, r) }),
		ErrorLog:  discardLog,
	}, target.Scheme == "https")
	if target.Hostname() == "localhost" {
		// S3 puts a bucket before a name, but not before an address.
		replaced.Host = "localhost:" + replaced.Port()
	}
	l.endpoints = append(l.endpoints, endpoint{destination: at, target: target, address: replaced.Host})
	return replaced.String()
}

func (l *listeners) allEndpoints() []endpoint {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.endpoints
}

type transportFunc func(*http.Request) *http.Response

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r), nil }

// serve starts a listener; the caller holds l.mu. If that fails, it returns an
// address that nothing listens on, so that the provider cannot reach the real server.
func (l *listeners) serve(handler http.Handler, secure bool) (address string) {
	const anyPort = "127.0.0.1:0"
	server := &http.Server{
		Handler: handler, ErrorLog: discardLog,
		ConnState: func(conn net.Conn, state http.ConnState) {
			if state == http.StateHijacked {
				context.AfterFunc(l.open, func() { conn.Close() })
			}
		},
	}
	listener, err := net.Listen("tcp", anyPort)
	if err != nil {
		l.err = fmt.Errorf("listening on loopback: %w", err)
		return anyPort
	}
	if secure {
		listener = tls.NewListener(listener, l.authority.ServerConfig("127.0.0.1"))
	}
	l.servers = append(l.servers, server)
	go func() { _ = server.Serve(listener) }()
	return listener.Addr().String()
}

func (l *listeners) failure() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.err
}

func (l *listeners) close() {
	l.closeAll()
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, server := range l.servers {
		server.Close()
	}
	os.Remove(l.authorityFile)
}
