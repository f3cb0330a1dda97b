package traffic

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// tunnel is a TLS connection that a client wants to make through a listener.
type tunnel struct {
	destination
	server *url.URL
	client clientKind
}

// clientKind says who is at the near end of a tunnel. A login program inherits the provider's
// environment, and so its proxy.
type clientKind int

const (
	// otherClient is not Go's HTTP client. It is a login program such as az, or a gRPC library.
	otherClient clientKind = iota
	// goClient is the provider, or a login program written in Go.
	goClient
	// providerClient is surely the provider, as it uses a proxy setting that only its block has.
	providerClient
)

// proxyUser is the user name in the proxy setting of a provider block.
const proxyUser = "provider"

func clientOf(connect *http.Request) clientKind {
	login := http.Request{Header: http.Header{"Authorization": connect.Header["Proxy-Authorization"]}}
	switch user, _, _ := login.BasicAuth(); {
	case user == proxyUser:
		return providerClient
	case strings.HasPrefix(connect.UserAgent(), "Go-http-client/"):
		return goClient
	default:
		return otherClient
	}
}

// connect answers a CONNECT request.
func (l *listeners) connect(c caller, w http.ResponseWriter, r *http.Request, inside *tunnelListener) {
	t := tunnel{server: &url.URL{Scheme: "https", Host: r.URL.Host}, client: clientOf(r)}
	t.destination = l.locate(c, t.server)
	far, refusal := l.farEnd(r.Context(), t)
	near, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		if far != nil {
			far.Close()
		}
		return
	}
	if refusal != nil {
		// Go makes the text after the status code the error of the call, so the provider gets the same words.
		status := http.StatusBadGateway
		if refused, ok := errors.AsType[*proxyRefusal](refusal); ok {
			status = refused.status
		}
		text := strings.Join(strings.Fields(refusal.Error()), " ")
		fmt.Fprintf(near, "HTTP/1.1 %d %s\r\nContent-Length: 0\r\n\r\n", status, text)
		near.Close()
		return
	}
	_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n") // A failure shows in the handshake.
	l.join(t, near, far, r.URL.Hostname(), inside)
}

// acceptTLS serves an endpoint whose URL has the scheme https, or has none. With none, the provider chooses
// the scheme by another setting, and the first byte of each connection shows its choice.
func (l *listeners) acceptTLS(listener net.Listener, t tunnel, inside *tunnelListener) {
	eitherScheme := t.server.Scheme == ""
	t.server = &url.URL{Scheme: "https", Host: t.server.Host}
	for {
		near, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			if eitherScheme {
				peeked := peekedConn{near, bufio.NewReader(near)}
				near = peeked
				if !peeked.beginsTLS() {
					inside.add(near)
					return
				}
			}
			// It is too late to refuse the connection. The failure comes again with the request, and is answered then.
			far, _ := l.farEnd(l.open, t)
			l.join(t, near, far, "127.0.0.1", inside)
		}()
	}
}

// peekedConn is a connection whose first byte can be looked at before it is read.
type peekedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c peekedConn) Read(buffer []byte) (int, error) { return c.reader.Read(buffer) }

func (c peekedConn) beginsTLS() bool {
	const handshakeRecord = 0x16
	first, err := c.reader.Peek(1)
	return err == nil && first[0] == handshakeRecord
}

func (l *listeners) farEnd(ctx context.Context, t tunnel) (net.Conn, error) {
	if l.openTunnel == nil {
		return nil, nil
	}
	return l.openTunnel(ctx, t)
}

// join passes bytes between the two ends of a tunnel. With no far end, it answers the TLS handshake itself.
func (l *listeners) join(t tunnel, near, far net.Conn, host string, inside *tunnelListener) {
	if far != nil {
		closeBoth := func() { near.Close(); far.Close() }
		defer context.AfterFunc(l.open, closeBoth)()
		go func() { _, _ = io.Copy(far, near); closeBoth() }()
		_, _ = io.Copy(near, far)
		closeBoth()
		return
	}
	secured := tls.Server(near, l.tlsConfig(host))
	if err := secured.HandshakeContext(l.open); err != nil {
		if isTLSAlert(err) && l.onDistrust != nil {
			l.onDistrust(t)
		}
		near.Close()
		return
	}
	inside.add(secured)
}

// isTLSAlert reports whether the other side ended a handshake, as it does when it refuses a certificate.
func isTLSAlert(err error) bool {
	failed, ok := errors.AsType[*net.OpError](err)
	return ok && failed.Op == "remote error"
}

// tunnelListener hands the connections whose TLS we have answered to a server.
type tunnelListener struct {
	conns  chan net.Conn
	closed <-chan struct{}
}

// serveTunnels starts a server for the requests inside tunnels. The caller holds l.mu.
func (l *listeners) serveTunnels(handler http.Handler) *tunnelListener {
	inside := &tunnelListener{conns: make(chan net.Conn), closed: l.open.Done()}
	l.serve(inside, handler)
	return inside
}

func (t *tunnelListener) add(conn net.Conn) {
	select {
	case t.conns <- conn:
	case <-t.closed:
		conn.Close()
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
