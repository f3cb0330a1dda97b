package traffic

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"flag"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/net/http/httpproxy"
)

// TestMain sets defaults that -rapid.seed and -rapid.checks override.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "200")
	_ = flag.Set("rapid.nofailfile", "true")
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// ask is a request as a provider would make it.
type ask struct {
	method string
	// url may begin with a variable, as in $ENDPOINT_URL/path.
	url string
	// scope, such as "us-west-2/sqs", signs the request as AWS does.
	scope     string
	accessKey string
	header    map[string]string
	body      string
	// connectHeader goes to the proxy, and certificates to the server.
	connectHeader http.Header
	certificates  []tls.Certificate
}

type reply struct {
	status int
	header http.Header
	body   string
}

const formType = "application/x-www-form-urlencoded; charset=utf-8"

func queryCall(scope, form string) ask {
	return ask{url: "$ENDPOINT_URL/", scope: scope, header: map[string]string{"Content-Type": formType}, body: form}
}

func jsonCall(scope, target, document string) ask {
	return ask{url: "$ENDPOINT_URL/", scope: scope, body: document,
		header: map[string]string{"Content-Type": "application/x-amz-json-1.0", "X-Amz-Target": target}}
}

func (a ask) at(url string) ask {
	a.url = url
	return a
}

// send obeys the proxy and the roots of env, as a provider does.
func (a ask) send(t *testing.T, env []string) reply {
	t.Helper()
	got, err := a.try(t, env)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

// try is send for a call that may get no answer.
func (a ask) try(t *testing.T, env []string) (reply, error) {
	v := parseEnv(env)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificatesIn(v["SSL_CERT_FILE"]))
	proxyFor := (&httpproxy.Config{HTTPProxy: v["HTTP_PROXY"], HTTPSProxy: v["HTTPS_PROXY"], NoProxy: v.proxySetting("NO_PROXY")}).ProxyFunc()
	transport := &http.Transport{
		Proxy:              func(r *http.Request) (*url.URL, error) { return proxyFor(r.URL) },
		TLSClientConfig:    &tls.Config{RootCAs: roots, Certificates: a.certificates},
		ProxyConnectHeader: a.connectHeader,
	}
	defer transport.CloseIdleConnections()

	method := http.MethodGet
	if a.body != "" {
		method = http.MethodPost
	}
	target := os.Expand(a.url, func(name string) string { return v[name] })
	request := must(http.NewRequestWithContext(t.Context(), cmp.Or(a.method, method), target, strings.NewReader(a.body)))
	for name, value := range a.header {
		request.Header.Set(name, value)
	}
	if a.scope != "" {
		request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential="+cmp.Or(a.accessKey, v["AWS_ACCESS_KEY_ID"], "test")+
			"/20260101/"+a.scope+"/aws4_request, SignedHeaders=host, Signature=5191a7u4e")
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	return reply{response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))}, nil
}

// refusingProxy is a fence: it answers everything with 403.
func refusingProxy(t *testing.T) []string {
	fence := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	t.Cleanup(fence.Close)
	return []string{"HTTP_PROXY=" + fence.URL, "HTTPS_PROXY=" + fence.URL}
}

// session is a started Recorder before a server that ENDPOINT_URL names.
type session struct {
	*Recorder
	env []string
}

func record(t *testing.T, serve http.HandlerFunc, env ...string) session {
	t.Helper()
	server := httptest.NewServer(serve)
	t.Cleanup(server.Close)
	return recordWith(t, append(env, "ENDPOINT_URL="+server.URL))
}

func recordWith(t *testing.T, env []string) session {
	t.Helper()
	return recordOn(t, "linux", env)
}

func recordOn(t *testing.T, system string, env []string) session {
	t.Helper()
	env = append(refusingProxy(t), env...)
	recorder := must(NewRecorder(Options{Dir: t.TempDir(), Env: env, System: system}))
	t.Cleanup(recorder.Close)
	recorder.Start()
	return session{recorder, recorder.Env("example", env)}
}

func (s session) saved(t *testing.T, redaction Redaction) (dir string, summary Summary) {
	t.Helper()
	dir = t.TempDir()
	return dir, must(s.Save(dir, redaction))
}

// replay gives an environment in which ENDPOINT_URL leads to the Player.
func replay(t *testing.T, dir string, env ...string) (*Player, []string) {
	t.Helper()
	player := must(NewPlayer(must(Load(dir)), Options{Dir: t.TempDir()}))
	t.Cleanup(player.Close)
	return player, player.Env("example", append(env, "ENDPOINT_URL=http://127.0.0.1:0"))
}

func stored(dir string) string {
	return string(must(os.ReadFile(filepath.Join(dir, FileName))))
}

func answering(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, text) }
}

func certificateFile(t *testing.T, server *httptest.Server) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "server.pem")
	if err := os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\ngot  %v\nwant %v", what, got, want)
	}
}
