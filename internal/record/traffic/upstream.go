package traffic

import (
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

// newUpstream reaches servers as a provider with this environment, and these TLS
// settings in its block, would.
func newUpstream(provider string, env, block variables) (*http.Transport, error) {
	config, err := clientTLS(provider, env, block)
	if err != nil {
		return nil, err
	}
	proxyFor := (&httpproxy.Config{
		HTTPProxy: env.proxySetting("HTTP_PROXY"), HTTPSProxy: env.proxySetting("HTTPS_PROXY"), NoProxy: env.proxySetting("NO_PROXY"),
	}).ProxyFunc()

	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.Proxy = func(r *http.Request) (*url.URL, error) { return proxyFor(r.URL) }
	transport.TLSClientConfig = config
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
