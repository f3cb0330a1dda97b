package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"time"
)

// The provider's data sources that list buckets and assets call these hosts, whatever its custom endpoints are.
const storageHost, assetHost = "storage.googleapis.com", "cloudasset.googleapis.com"

// withProxy lets the mock be the provider's HTTPS proxy too. It answers for those two hosts itself,
// and refuses all others, so no call leaves the machine.
func withProxy(mock http.Handler, certificateFile, storageURL string) (http.Handler, error) {
	storage, err := url.Parse(storageURL)
	if err != nil {
		return nil, err
	}
	certificate, err := newCertificate(certificateFile)
	if err != nil {
		return nil, err
	}
	hosts := http.NewServeMux()
	hosts.Handle(storageHost+"/", &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(storage) }})
	hosts.HandleFunc(assetHost+"/", func(w http.ResponseWriter, r *http.Request) {
		r.URL.Path = "/cloudasset" + r.URL.Path
		mock.ServeHTTP(w, r)
	})
	secure := httptest.NewUnstartedServer(hosts)
	secure.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	secure.StartTLS()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method != http.MethodConnect:
			mock.ServeHTTP(w, r)
		case r.Host == storageHost+":443" || r.Host == assetHost+":443":
			tunnel(w, secure.Listener.Addr().String())
		default:
			http.Error(w, "The mock does not serve "+r.Host, http.StatusNotImplemented)
		}
	}), nil
}

func tunnel(w http.ResponseWriter, address string) {
	server, err := net.Dial("tcp", address)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer server.Close()
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(client, server) }()
	_, _ = io.Copy(server, client)
}

// newCertificate makes a self-signed one for the two hosts. Its key is kept in memory only.
func newCertificate(file string) (tls.Certificate, error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return tls.Certificate{}, err
	}
	template := &x509.Certificate{DNSNames: []string{storageHost, assetHost}, NotAfter: time.Now().AddDate(0, 0, 7)}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		return tls.Certificate{}, err
	}
	err = os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), 0o644)
	return tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: private}, err
}
