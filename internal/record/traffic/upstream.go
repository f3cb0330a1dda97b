package traffic

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

// newUpstream reaches servers as a provider with this environment would.
func newUpstream(env variables) (*http.Transport, error) {
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, fmt.Errorf("reading the system's trusted certificates: %w", err)
	}
	for _, name := range []string{"SSL_CERT_FILE", "AWS_CA_BUNDLE"} {
		if env[name] == "" {
			continue
		}
		certificates, err := os.ReadFile(env[name])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if !roots.AppendCertsFromPEM(certificates) {
			return nil, fmt.Errorf("%s: %s holds no certificate", name, env[name])
		}
	}
	proxyFor := (&httpproxy.Config{
		HTTPProxy: env.proxySetting("HTTP_PROXY"), HTTPSProxy: env.proxySetting("HTTPS_PROXY"), NoProxy: env.proxySetting("NO_PROXY"),
	}).ProxyFunc()

	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.Proxy = func(r *http.Request) (*url.URL, error) { return proxyFor(r.URL) }
	transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	transport.DisableCompression = true
	return transport, nil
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
