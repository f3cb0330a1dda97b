package traffic

import (
	"context"
	"crypto/rand"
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
	"path/filepath"
	"strings"
	"sync"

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
	// distrust holds the providers that have refused our certificate.
	distrust sync.Map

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
	// The file has a folder to itself, for the providers that take a folder of certificates.
	if l.authorityFile, err = signer.WriteFile(filepath.Join(dir, "authority-"+rand.Text())); err != nil {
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
		l.proxies[provider] = l.listen(provider, false, l.proxy(provider))
	}
	env.remove(isProxySetting)
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		env[name] = "http://" + l.proxies[provider]
	}
	env["SSL_CERT_FILE"], env["AWS_CA_BUNDLE"] = l.authorityFile, l.authorityFile
	for name, value := range env.of(provider) {
		if authorityVariable.MatchString(name) && value != "" {
			env[name] = l.authorityLike(value)
		}
	}
}

// proxy answers plain requests, and those inside a tunnel, whose TLS it ends itself.
func (l *listeners) proxy(provider string) http.Handler {
	plain := l.handler(func(r *http.Request) destination { return l.locate(provider, r.URL) })
	tunnels := &tunnelListener{conns: make(chan net.Conn), closed: l.open.Done()}
	l.start(tunnels, provider, l.handler(func(r *http.Request) destination {
		r.URL.Scheme, r.URL.Host = "https", r.Host
		return l.locate(provider, r.URL)
	}))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method == http.MethodConnect:
			if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
				_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n") // A failure shows in the handshake.
				tunnels.add(tls.Server(conn, l.tlsConfig(r.URL.Hostname())))
			}
		case r.URL.IsAbs():
			plain.ServeHTTP(w, r)
		default:
			http.Error(w, "tfroundtrip: this address is a proxy", http.StatusTeapot)
		}
	})
}

// handler passes requests to l.handle. aim sets the server in a request's URL.
func (l *listeners) handler(aim func(*http.Request) destination) http.Handler {
	return &httputil.ReverseProxy{
		// Unless it is put back, ReverseProxy may rewrite the query, which a signature covers.
		Rewrite:   func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		Transport: transportFunc(func(r *http.Request) *http.Response { return l.handle(aim(r), r) }),
		ErrorLog:  discardLog,
	}
}

// tlsConfig offers HTTP/2, in which a client reads its request's body to the end
// before the last byte is sent. In HTTP/1.1 it does so afterwards. An answer from
// memory can come in between; older AWS SDKs then close the body, Go takes that for
// a failed request, and closes the connection from which the answer is being read.
func (l *listeners) tlsConfig(host string) *tls.Config {
	config := l.authority.ServerConfig(host)
	config.NextProtos = []string{"h2", "http/1.1"}
	return config
}

// tunnelListener hands the connections that a proxy has taken over to a server.
type tunnelListener struct {
	conns  chan net.Conn
	closed <-chan struct{}
}

func (t *tunnelListener) add(conn net.Conn) {
	select {
	case t.conns <- conn:
	case <-t.closed:
	}
}

func (t *tunnelListener) Accept() (net.Conn, error) {
	select {
	case conn := <-t.conns:
		return conn, nil
	case <-t.closed:
		return nil, net.ErrClosed
	}
}

func (t *tunnelListener) Close() error   { return nil }
func (t *tunnelListener) Addr() net.Addr { return &net.TCPAddr{} }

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
	replaced.Host = l.listen(at.provider, target.Scheme == "https", l.handler(func(r *http.Request) destination {
		r.URL.Scheme, r.URL.Host = target.Scheme, target.Host
		return at
	}))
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

// listen starts a server on loopback; the caller holds l.mu. If that fails, it returns
// an address that nothing listens on, so that the provider cannot reach the real server.
func (l *listeners) listen(provider string, secure bool, handler http.Handler) (address string) {
	const anyPort = "127.0.0.1:0"
	listener, err := net.Listen("tcp", anyPort)
	if err != nil {
		l.err = fmt.Errorf("listening on loopback: %w", err)
		return anyPort
	}
	if secure {
		listener = tls.NewListener(listener, l.tlsConfig("127.0.0.1"))
	}
	l.start(listener, provider, handler)
	return listener.Addr().String()
}

func (l *listeners) start(listener net.Listener, provider string, handler http.Handler) {
	server := &http.Server{Handler: handler, ErrorLog: discardLog, ConnState: func(conn net.Conn, state http.ConnState) {
		secured, isTLS := conn.(*tls.Conn)
		switch {
		case state == http.StateHijacked:
			context.AfterFunc(l.open, func() { conn.Close() })
		case state == http.StateClosed && isTLS:
			// Handshake repeats its first result. A client that refuses a certificate sends an alert.
			if failed, ok := errors.AsType[*net.OpError](secured.Handshake()); ok && failed.Op == "remote error" {
				l.distrust.Store(provider, true)
			}
		}
	}}
	l.servers = append(l.servers, server)
	go func() { _ = server.Serve(listener) }()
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
	os.RemoveAll(filepath.Dir(l.authorityFile))
}
