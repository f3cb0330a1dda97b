package traffic

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/proxy"
)

// These are the limits of Go's default transport.
const (
	dialLimit      = 30 * time.Second
	handshakeLimit = 10 * time.Second
)

// upstream reaches servers as a provider instance would with no Recorder.
type upstream struct {
	*http.Transport
	proxyFor func(*url.URL) (*url.URL, error)
}

// newUpstream takes the provider's environment, and the settings of its block by their names as variables.
func newUpstream(provider string, env, block variables) upstream {
	config := httpproxy.Config{
		HTTPProxy: env.proxySetting("HTTP_PROXY"), HTTPSProxy: env.proxySetting("HTTPS_PROXY"),
		NoProxy: cmp.Or(block[asVariable("no_proxy")], env.proxySetting("NO_PROXY")),
	}
	for _, settings := range []variables{env.of(provider), block} {
		for _, name := range settings.names() {
			switch value := settings[name]; {
			case value == "" || !proxyVariable.MatchString(name):
			case name == asVariable("https_proxy"):
				config.HTTPSProxy = value
			case name == asVariable("http_proxy"):
				// The AWS provider uses it for HTTPS too, unless there is a setting for that.
				config.HTTPProxy, config.HTTPSProxy = value, cmp.Or(config.HTTPSProxy, value)
			default:
				config.HTTPProxy, config.HTTPSProxy, config.NoProxy = value, value, ""
			}
		}
	}
	u := upstream{Transport: http.DefaultTransport.(*http.Transport).Clone(), proxyFor: config.ProxyFunc()}
	u.Proxy = func(r *http.Request) (*url.URL, error) { return u.proxyFor(r.URL) }
	u.TLSClientConfig, u.DisableCompression = clientTLS(provider, env, block), true
	return u
}

// proxyRefusal is the answer of the user's own proxy to CONNECT.
type proxyRefusal struct {
	status int
	text   string
}

func (r *proxyRefusal) Error() string { return r.text }

func hostAndPort(server *url.URL) string {
	port := map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}[server.Scheme]
	return net.JoinHostPort(server.Hostname(), cmp.Or(server.Port(), port))
}

// dial connects to a server, through the user's proxy if there is one for it. Its errors are worded as
// those of http.Transport.
func (u upstream) dial(ctx context.Context, server *url.URL) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: dialLimit}
	via, err := u.proxyFor(server)
	switch {
	case err != nil:
		return nil, err
	case via == nil:
		return dialer.DialContext(ctx, "tcp", hostAndPort(server))
	case strings.HasPrefix(via.Scheme, "socks5"):
		socks, err := proxy.FromURL(via, dialer)
		if err != nil {
			return nil, err
		}
		return socks.(proxy.ContextDialer).DialContext(ctx, "tcp", hostAndPort(server))
	}
	conn, err := dialer.DialContext(ctx, "tcp", hostAndPort(via))
	if err == nil && via.Scheme == "https" {
		conn, err = u.handshake(ctx, conn, via)
	}
	if err != nil {
		return nil, &net.OpError{Op: "proxyconnect", Net: "tcp", Err: err}
	}
	if err := askForTunnel(ctx, conn, via, hostAndPort(server)); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

func askForTunnel(ctx context.Context, conn net.Conn, via *url.URL, address string) error {
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	ask := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if via.User != nil {
		password, _ := via.User.Password()
		login := base64.StdEncoding.EncodeToString([]byte(via.User.Username() + ":" + password))
		ask.Header.Set("Proxy-Authorization", "Basic "+login)
	}
	if err := ask.Write(conn); err != nil {
		return err
	}
	// The buffer swallows nothing, since a TLS server waits for the client. The body is the tunnel itself.
	reply, err := http.ReadResponse(bufio.NewReader(conn), ask) //nolint:bodyclose
	if err != nil || reply.StatusCode == http.StatusOK {
		return err
	}
	_, text, _ := strings.Cut(reply.Status, " ")
	return &proxyRefusal{reply.StatusCode, text}
}

// handshake starts TLS with the provider's own settings. After an error conn is closed.
func (u upstream) handshake(ctx context.Context, conn net.Conn, server *url.URL) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, handshakeLimit)
	defer cancel()
	config := &tls.Config{
		RootCAs: u.TLSClientConfig.RootCAs, Certificates: u.TLSClientConfig.Certificates,
		InsecureSkipVerify: u.TLSClientConfig.InsecureSkipVerify,
		ServerName:         cmp.Or(u.TLSClientConfig.ServerName, server.Hostname()),
	}
	secured := tls.Client(conn, config)
	if err := secured.HandshakeContext(ctx); err != nil {
		conn.Close()
		return nil, err
	}
	return secured, nil
}

// outgoing changes nothing that a signature may cover, so Host stays as the
// provider sent it.
func outgoing(live *http.Request, asked request) *http.Request {
	out := live.Clone(live.Context())
	out.RequestURI = ""
	if out.ContentLength == 0 {
		out.Body = http.NoBody
	}
	out.Header.Del("Proxy-Authorization")
	out.Header.Del("Proxy-Connection")
	if asked.Service == "" && strings.Contains(out.Header.Get("Accept-Encoding"), "gzip") {
		// No other compression can be searched for secrets.
		out.Header.Set("Accept-Encoding", "gzip")
	}
	return out
}
