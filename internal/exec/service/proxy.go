package service

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/base/authority"
)

// denyProxy is a proxy that forwards nothing.
//
// To an SDK a refused CONNECT is a network fault, which it retries for many
// minutes. So the denyProxy accepts the tunnel, plays the server with a throwaway
// authority that only fenced programs trust, and answers 403, which is final.
type denyProxy struct {
	address   string
	listener  net.Listener
	authority *authority.Authority

	mu    sync.Mutex
	asked map[string]bool
}

func startDenyProxy() (*denyProxy, error) {
	signer, err := authority.New()
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("starting the fence: %w", err)
	}
	r := &denyProxy{address: listener.Addr().String(), listener: listener, authority: signer, asked: map[string]bool{}}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go r.refuse(conn)
		}
	}()
	return r, nil
}

func (r *denyProxy) url() string { return "http://" + r.address }

func (r *denyProxy) close() { r.listener.Close() }

func (r *denyProxy) hosts() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Sorted(maps.Keys(r.asked))
}

// refuse answers one connection with 403. I/O errors are ignored, since they too fail the call.
func (r *denyProxy) refuse(conn net.Conn) {
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(10 * time.Second))
	request, err := http.ReadRequest(bufio.NewReader(conn))
	if err != nil {
		return
	}
	host := request.URL.Hostname()
	if host == "" {
		// Only metadata clients are given this address as a server, not as a proxy.
		host = "a cloud's metadata service"
	}
	r.mu.Lock()
	r.asked[host] = true
	r.mu.Unlock()

	if request.Method == http.MethodConnect {
		_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
		conn = tls.Server(conn, r.authority.ServerConfig(host))
		if request, err = http.ReadRequest(bufio.NewReader(conn)); err != nil {
			return
		}
	}
	// Closing with a body unread resets the connection, and a reset is retried.
	_, _ = io.Copy(io.Discard, request.Body)
	message := fmt.Sprintf("tfroundtrip refused a request to %s: the scenario is fenced to its services\n", host)
	_ = (&http.Response{
		StatusCode: http.StatusForbidden, ProtoMajor: 1, ProtoMinor: 1, Request: request, Close: true,
		ContentLength: int64(len(message)), Body: io.NopCloser(strings.NewReader(message)),
	}).Write(conn)
}
