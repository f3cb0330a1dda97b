package traffic

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tfroundtrip/tfroundtrip/internal/base/authority"
)

// clientPair issues a client certificate, and returns it and its key as PEM.
func clientPair(clients *authority.Authority, name string) (certificate, key string) {
	pair := must(clients.Issue(name))
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]})),
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))}))
}

// mutualTLSServer answers "recorded" to the clients of an authority, and to nobody else.
func mutualTLSServer(t *testing.T, clients *authority.Authority) *httptest.Server {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Client", r.TLS.PeerCertificates[0].DNSNames[0])
		answering("recorded")(w, r)
	}))
	server.Config.ErrorLog, server.TLS = discardLog, &tls.Config{ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool(), MaxVersion: tls.VersionTLS12}
	server.TLS.ClientCAs.AppendCertsFromPEM(clients.PEM())
	server.StartTLS()
	t.Cleanup(server.Close)
	return server
}

func writeFile(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAProvidersOwnTLSSettings(t *testing.T) {
	clients := must(authority.New())
	certificate, key := clientPair(clients, "client")
	server := mutualTLSServer(t, clients)
	rootFile := certificateFile(t, server)
	root := string(must(os.ReadFile(rootFile)))
	client := []string{"EXAMPLE_CLIENT_CERT_DATA=" + certificate, "EXAMPLE_CLIENT_KEY=" + writeFile(t, t.TempDir(), "client.key", key)}

	for _, c := range []struct {
		name, value string
		client      []string
		problem     string
	}{
		{"EXAMPLE_CACERT", rootFile, client, ""},
		{"EXAMPLE_CAPATH", filepath.Dir(rootFile), client, ""},
		{"EXAMPLE_CLUSTER_CA_CERT_DATA", root, client, ""},
		{"EXAMPLE_CA_PEM", asBase64(root), client, ""},
		{"EXAMPLE_SKIP_VERIFY", "true", client, ""},
		{"OTHER_SKIP_VERIFY", "true", client, "unknown authority"},
		{"EXAMPLE_CA_FILE", rootFile, nil, "handshake failure"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := recordWith(t, append([]string{"EXAMPLE_ADDR=" + server.URL, c.name + "=" + c.value}, c.client...))
			live, err := ask{url: "$EXAMPLE_ADDR/x"}.try(t, s.env)
			if c.problem != "" {
				if problems := fmt.Sprint(s.Problems()); err == nil || !strings.Contains(problems, c.problem) {
					t.Errorf("got %v, and the problems %s", live, problems)
				}
				return
			}
			expect(t, "live", live.body, "recorded")
			if authorityVariable.MatchString(c.name) {
				trusted := certificatesIn(parseEnv(s.env)[c.name])
				expect(t, "the provider's authorities", string(trusted), string(s.listeners.authority.PEM())+root)
			}
			dir, _ := s.saved(t, Redaction{})
			_, env := replay(t, dir, c.client...)
			expect(t, "replayed", ask{url: "$EXAMPLE_ADDR/x"}.send(t, env).body, "recorded")
			expectAbsent(t, strings.Join(env, "\n"), "EXAMPLE_CLIENT")
		})
	}
}

func TestAProviderThatRefusesTheRecorderIsNamed(t *testing.T) {
	_, env := exampleCloud(t)
	s := recordWith(t, env)
	proxy := must(url.Parse(parseEnv(s.env)["HTTPS_PROXY"]))
	transport := &http.Transport{Proxy: http.ProxyURL(proxy), TLSClientConfig: &tls.Config{RootCAs: x509.NewCertPool()}}
	if response, err := transport.RoundTrip(must(http.NewRequestWithContext(t.Context(), http.MethodGet, "https://example.com/", nil))); err == nil {
		response.Body.Close()
		t.Fatal("the certificate was accepted")
	}
	// The recorder learns of it from the client's alert.
	for deadline := time.Now().Add(time.Minute); len(s.Problems()) == 0 && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
	if got := fmt.Sprint(s.Problems()); !strings.Contains(got, "example to example.com were not recorded, because it refused the recorder's certificate") {
		t.Errorf("got %s", got)
	}
}

// sdkBody notes when a request's body has been read to its end. Older AWS SDKs close the body as soon as the
// answer comes, and a read after that is an error. The last read is late, as on a busy machine.
type sdkBody struct {
	io.Reader
	ended atomic.Bool
}

func (b *sdkBody) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if err != nil {
		for range 10000 {
			runtime.Gosched()
		}
		b.ended.Store(true)
	}
	return n, err
}

func (*sdkBody) Close() error { return nil }

func TestAnAnswerDoesNotOvertakeItsRequest(t *testing.T) {
	answer, question := strings.Repeat("a", 1<<16), strings.Repeat("q", 1<<16)
	s := record(t, answering(answer))
	ask{url: "$ENDPOINT_URL/", scope: "r/x", body: question}.send(t, s.env)
	dir, _ := s.saved(t, Redaction{})
	_, env := replay(t, dir)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(must(os.ReadFile(parseEnv(env)["SSL_CERT_FILE"])))
	transport := &http.Transport{Proxy: http.ProxyURL(must(url.Parse(parseEnv(env)["HTTPS_PROXY"]))), TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}
	defer transport.CloseIdleConnections()

	body := &sdkBody{Reader: strings.NewReader(question)}
	request := must(http.NewRequestWithContext(t.Context(), http.MethodPost, "https://x.r.amazonaws.com/", body))
	request.ContentLength = int64(len(question))
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=test/20260101/r/x/aws4_request")
	response, err := transport.RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	expect(t, "the request was read to its end", body.ended.Load(), true)
	expect(t, "protocol", response.Proto, "HTTP/2.0")
	if got, err := io.ReadAll(response.Body); err != nil || string(got) != answer {
		t.Errorf("got %d bytes: %v", len(got), err)
	}
}

func TestProtobufStaysWellFormed(t *testing.T) {
	field := func(number protowire.Number, parts ...[]byte) []byte {
		return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), bytes.Join(parts, nil))
	}
	message := func(long, short string) string {
		entry := field(2, field(1, []byte("dsn")), field(2, []byte(long)))
		count := protowire.AppendVarint(protowire.AppendTag(nil, 3, protowire.VarintType), 300)
		return kubernetesPrefix + string(field(2, entry, count, field(10, []byte(short)), field(5, []byte(`{"a":"`+long+`"}`))))
	}
	s := record(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/vnd.kubernetes.protobuf")
		fmt.Fprint(w, message("hunter22-hunter22", "pass1"))
	})
	ask{url: "$ENDPOINT_URL/"}.send(t, s.env)
	dir, _ := s.saved(t, Redaction{Secrets: []string{"hunter22-hunter22", "pass1"}})
	_, env := replay(t, dir)
	expect(t, "replayed", ask{url: "$ENDPOINT_URL/"}.send(t, env).body, message(firstSecret, "redactedsecretvalue00002"))
}

func TestSettingsComeBackOnReplay(t *testing.T) {
	s := record(t, answering("recorded"), "EXAMPLE_PROJECT=shop-1", "EXAMPLE_NAMESPACE=team/a", "EXAMPLE_USER=hunter22",
		"EXAMPLE_CONFIG=planted", "EXAMPLE_ZONE=../planted", "OTHER_PROJECT=planted")
	ask{url: "$ENDPOINT_URL/"}.send(t, s.env)
	dir, _ := s.saved(t, Redaction{Secrets: []string{"hunter22"}})
	expectAbsent(t, stored(dir), "planted", "hunter22")
	_, env := replay(t, dir, "EXAMPLE_PROJECT=mine")
	v := parseEnv(env)
	expect(t, "settings", fmt.Sprintln(v["EXAMPLE_PROJECT"], v["EXAMPLE_NAMESPACE"], v["EXAMPLE_USER"]), "shop-1 team/a "+firstSecret+"\n")

	for _, refused := range []map[string]string{{"NODE_OPTIONS": "a"}, {"GIT_USER": "a"}, {"EXAMPLE_USER": "/etc/passwd"}, {"EXAMPLE_ID": "a b"}} {
		if (environment{Settings: refused}).validate() == nil {
			t.Errorf("a recording may set %v", refused)
		}
	}
}

func TestALoginThatAReplayCannotRepeat(t *testing.T) {
	payload := base64.RawURLEncoding.EncodeToString([]byte(`{"oid":"object-1","tid":"tenant-1","appid":"app-1","upn":"planted@example.com"}`))
	s := record(t, answering("{}"))
	ask{url: "$ENDPOINT_URL/subscriptions/sub-1/resourceGroups/shop", header: map[string]string{"Authorization": "Bearer eyJhbGciOi." + payload + ".planted"}}.send(t, s.env)
	dir, _ := s.saved(t, Redaction{})
	expectAbsent(t, stored(dir), "planted", payload)

	player, env := replay(t, dir)
	v := parseEnv(env)
	expect(t, "variables", fmt.Sprintln(v["ARM_TENANT_ID"], v["ARM_CLIENT_ID"], v["ARM_SUBSCRIPTION_ID"], v["ARM_CLIENT_SECRET"]), "tenant-1 app-1 sub-1 "+DummyCredential+"\n")
	got := ask{url: "https://login.test/tenant-1/token", header: map[string]string{"Content-Type": formType}, body: "grant_type=client_credentials"}.send(t, env)
	_, token, _ := strings.Cut(got.body, `"access_token":"`)
	expect(t, "claims", claimsOf(token), claims{Expires: 4102444800, Object: "object-1", Tenant: "tenant-1", App: "app-1"})
	expect(t, "misses", len(player.Misses()), 0)
}

func TestALoginMatchesWhateverItsCredential(t *testing.T) {
	login := func(jwt string) ask {
		return ask{url: "$ENDPOINT_URL/login", body: `{"role":"ci","jwt":"` + jwt + `"}`}
	}
	s := record(t, answering("welcome"))
	login("planted-login").send(t, s.env)
	dir, _ := s.saved(t, Redaction{})
	expectAbsent(t, stored(dir), "planted")
	_, env := replay(t, dir)
	expect(t, "replayed", login(DummyCredential).send(t, env).body, "welcome")
}

func TestSubstitutedReplies(t *testing.T) {
	s := record(t, answering("recorded"))
	known, unknown := ask{url: "$ENDPOINT_URL/a"}, ask{url: "$ENDPOINT_URL/b"}
	known.send(t, s.env)
	dir, _ := s.saved(t, Redaction{})

	player, env := replay(t, dir)
	player.Divert(func(int) *Substitute { return &Substitute{NotFound: true} })
	expect(t, "diverted", fmt.Sprint(known.send(t, env).status, unknown.send(t, env).status, player.Misses()), "404 418 []")
	player.Divert(nil)
	expect(t, "as recorded again", known.send(t, env).body, "recorded")

	if err := must(Load(dir)).With(map[int]Substitute{0: {After: 2, Body: []byte("changed")}}).Write(dir); err != nil {
		t.Fatal(err)
	}
	_, env = replay(t, dir)
	expect(t, "stored", known.send(t, env).body+known.send(t, env).body+known.send(t, env).body, "recordedrecordedchanged")
}
