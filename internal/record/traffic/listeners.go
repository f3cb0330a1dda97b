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

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/authority"
	"github.com/tfroundtrip/tfroundtrip/internal/base/loopback"
)

// Options configure a Recorder or a Player.
type Options struct {
	// Dir is a private scratch folder, for the certificate of the run's authority.
	Dir string
	// Env is the environment that providers would have with no Recorder. Its
	// proxy settings and trusted roots are used to reach the real servers.
	Env []string
	// System is the operating system that the providers run on, spelt as runtime.GOOS. Empty means this one.
	System string
	// OnMiss is called by a Player before it refuses a request, once for each
	// Miss and possibly from several goroutines.
	OnMiss func(Miss)
}

// destination is the provider instance and the server that a listener serves.
type destination struct {
	caller
	// host is the server's name in the recording.
	host string
	// prefix is the path of the endpoint's URL, with no final slash.
	prefix string
	// metadata is set for a server that hands out credentials. Its calls are not kept.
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
	// handle returns nil to have the provider's connection closed with no answer.
	handle func(destination, *http.Request) *http.Response
	// openTunnel may be nil. It is asked about each TLS connection before the handshake. It returns an
	// error to refuse the connection, a connection to pass the bytes to unread, or neither.
	openTunnel func(context.Context, tunnel) (net.Conn, error)
	// onDistrust may be nil. It is called when a client has refused our certificate.
	onDistrust    func(tunnel)
	authority     *authority.Authority
	authorityFile string
	// open is cancelled by close, which ends every connection and request.
	open     context.Context
	closeAll context.CancelFunc

	mu        sync.Mutex
	proxies   map[caller]string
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
	l := &listeners{handle: handle, authority: signer, proxies: map[caller]string{}}
	if l.authorityFile, err = signer.WriteFile(filepath.Join(dir, "authority-"+rand.Text())); err != nil {
		return nil, err
	}
	l.open, l.closeAll = context.WithCancel(context.Background())
	return l, nil
}

// proxyOf returns the address of a provider instance's own proxy.
func (l *listeners) proxyOf(c caller) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.proxies[c] == "" {
		l.proxies[c] = l.listen(func(listener net.Listener) { l.serve(listener, l.proxy(c)) })
	}
	return l.proxies[c]
}

// route sends the traffic of a provider instance through its own proxy.
func (l *listeners) route(c caller, env variables) {
	env.removeProxies(c.provider)
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		env[name] = "http://" + l.proxyOf(c)
	}
}

// proxy answers plain requests, and those inside a tunnel. The caller holds l.mu.
func (l *listeners) proxy(c caller) http.Handler {
	plain := l.handler(func(r *http.Request) destination { return l.locate(c, r.URL) })
	inside := l.serveTunnels(l.handler(func(r *http.Request) destination {
		r.URL.Scheme, r.URL.Host = "https", r.Host
		return l.locate(c, r.URL)
	}))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method == http.MethodConnect:
			l.connect(c, w, r, inside)
		case r.URL.IsAbs():
			plain.ServeHTTP(w, r)
		default:
			http.Error(w, "tfroundtrip: this address is a proxy", http.StatusTeapot)
		}
	})
}

// connKey is the context key of the connection that a request came on.
type connKey struct{}

// handler passes requests to l.handle. aim sets the server in a request's URL.
func (l *listeners) handler(aim func(*http.Request) destination) http.Handler {
	return &httputil.ReverseProxy{
		// Unless it is put back, ReverseProxy may rewrite the query, which a signature covers.
		Rewrite:   func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		Transport: transportFunc(func(r *http.Request) *http.Response { return l.handle(aim(r), r) }),
		ErrorLog:  discardLog,
		ErrorHandler: func(_ http.ResponseWriter, r *http.Request, _ error) {
			// A request that the provider has given up may share its connection with others.
			if conn, ok := r.Context().Value(connKey{}).(net.Conn); ok && r.Context().Err() == nil {
				conn.Close()
			}
			panic(http.ErrAbortHandler)
		},
	}
}

// locate names the server that a proxied request is for. If the request is for one of our endpoints, or for
// a name below it such as a bucket's, target is pointed back at the real server.
func (l *listeners) locate(c caller, target *url.URL) destination {
	for _, e := range l.allEndpoints() {
		if name, found := strings.CutSuffix(target.Host, "."+e.address); found {
			target.Host = name + "." + e.target.Host
			return destination{caller: c, host: name + "." + e.host, prefix: e.prefix}
		}
		if target.Host == e.address {
			target.Host = e.target.Host
		}
	}
	// Go uses no proxy for loopback, so such a call comes from a login program.
	return destination{caller: c, host: recordedHost(target), metadata: loopback.IsURL(target.String())}
}

func recordedHost(target *url.URL) string {
	host := strings.ToLower(target.Host)
	if target.Scheme != "https" {
		host = strings.TrimSuffix(host, ":80")
	}
	if target.Scheme != "http" {
		host = strings.TrimSuffix(host, ":443")
	}
	return host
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
			return addressOf(replaced)
		}
	}
	handler := l.handler(func(r *http.Request) destination {
		r.URL.Scheme, r.URL.Host = lo.Ternary(r.TLS != nil, "https", "http"), target.Host
		return at
	})
	replaced.Host = l.listen(func(listener net.Listener) {
		if target.Scheme == "http" {
			l.serve(listener, handler)
		} else {
			go l.acceptTLS(listener, tunnel{destination: at, server: target, client: goClient}, l.serveTunnels(handler))
		}
	})
	if target.Hostname() == "localhost" {
		// S3 puts a bucket before a name, but not before an address.
		replaced.Host = "localhost:" + replaced.Port()
	}
	l.endpoints = append(l.endpoints, endpoint{destination: at, target: target, address: replaced.Host})
	return addressOf(replaced)
}

func (l *listeners) allEndpoints() []endpoint {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.endpoints
}

type transportFunc func(*http.Request) *http.Response

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) {
	if response := f(r); response != nil {
		return response, nil
	}
	return nil, net.ErrClosed
}

// listen opens a port on loopback; the caller holds l.mu. If that fails, it returns
// an address that nothing listens on, so that the provider cannot reach the real server.
func (l *listeners) listen(use func(net.Listener)) (address string) {
	const anyPort = "127.0.0.1:0"
	listener, err := net.Listen("tcp", anyPort)
	if err != nil {
		l.err = fmt.Errorf("listening on loopback: %w", err)
		return anyPort
	}
	context.AfterFunc(l.open, func() { listener.Close() })
	use(listener)
	return listener.Addr().String()
}

// serve starts a server. The caller holds l.mu.
func (l *listeners) serve(listener net.Listener, handler http.Handler) {
	server := &http.Server{
		Handler: handler, ErrorLog: discardLog,
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			return context.WithValue(ctx, connKey{}, conn)
		},
		ConnState: func(conn net.Conn, state http.ConnState) {
			if state == http.StateHijacked {
				context.AfterFunc(l.open, func() { conn.Close() })
			}
		},
	}
	l.servers = append(l.servers, server)
	go func() { _ = server.Serve(listener) }()
}

// tlsConfig offers HTTP/2, in which a client reads its request's body to the end
// before the last byte is sent. In HTTP/1.1 it does so afterwards. An answer from
// memory can come in between; older AWS SDKs then close the body, Go takes that for
// a failed request, and closes the connection from which the answer is being read.
func (l *listeners) tlsConfig(host string) *tls.Config {
	config := l.authority.ServerConfig(host)
	config.NextProtos = []string{"h2", "http/1.1"}
	// Asking shows whether the provider has a client certificate that the recorder lacks.
	config.ClientAuth = tls.RequestClientCert
	return config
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
