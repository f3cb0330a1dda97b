package traffic

import (
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/authority"
)

// exampleCloud is a TLS server for example.com. env holds the user's proxy, behind which it is, and its authority.
func exampleCloud(t *testing.T) (server *httptest.Server, env []string) {
	server = httptest.NewUnstartedServer(answering("live"))
	server.Config.ErrorLog = discardLog
	server.StartTLS()
	t.Cleanup(server.Close)
	return server, []string{"HTTPS_PROXY=" + tunnelTo(t, server), "SSL_CERT_FILE=" + certificateFile(t, server)}
}

// closedPort is an address on loopback whose server has stopped.
func closedPort() string {
	server := httptest.NewServer(nil)
	server.Close()
	return server.Listener.Addr().String()
}

func (s session) exchanges(t *testing.T) int {
	_, summary := s.saved(t, Redaction{})
	return summary.Exchanges
}

func TestAProviderSeesTheFailureThatItWouldSeeAlone(t *testing.T) {
	_, cloud := exampleCloud(t)
	dropping := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer dropping.Close()
	for name, c := range map[string]struct {
		url string
		env []string
	}{
		"the proxy refuses":    {"https://example.com/", refusingProxy(t)},
		"the proxy is down":    {"https://example.com/", []string{"HTTPS_PROXY=http://" + closedPort()}},
		"an unknown authority": {"https://example.com/", cloud[:1]},
		"the wrong name":       {"https://other.test/", cloud},
		"a broken connection":  {"$EXAMPLE_URL/", []string{"EXAMPLE_URL=" + dropping.URL}},
	} {
		t.Run(name, func(t *testing.T) {
			_, alone := ask{url: c.url}.try(t, c.env)
			_, recorded := ask{url: c.url}.try(t, recordWith(t, c.env).env)
			if alone == nil || fmt.Sprint(recorded) != alone.Error() {
				t.Errorf("with the recorder: %v\nwithout it: %v", recorded, alone)
			}
		})
	}
}

func TestAServerOnLoopbackThatIsDownRefusesTheProviderItself(t *testing.T) {
	address := closedPort()
	for _, scheme := range []string{"http://", "https://"} {
		got := ask{url: "$EXAMPLE_URL/a"}.send(t, recordWith(t, []string{"EXAMPLE_URL=" + scheme + address}).env)
		expect(t, "redirect", fmt.Sprint(got.status, " ", got.header.Get("Location")), "307 "+scheme+address+"/a")
		expect(t, "the cause, for a client that follows no redirect", strings.Contains(got.body, "refused"), true)
	}
}

func TestRetriesEndWhereAnSDKWouldEndThem(t *testing.T) {
	unknown := &net.OpError{Op: "dial", Err: &net.DNSError{IsNotFound: true}}
	refused := &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}
	for name, c := range map[string]struct {
		err        error
		failingFor time.Duration
		want       bool
	}{
		"an unknown host, at first":   {unknown, -1, false},
		"an unknown host, again":      {unknown, 0, true},
		"a name server that is down":  {&net.OpError{Op: "dial", Err: &net.DNSError{IsTemporary: true}}, time.Hour, false},
		"a refusal, for a moment":     {refused, time.Second, false},
		"a refusal, for long":         {refused, refusedLimit, true},
		"a proxy's refusal, for long": {&proxyRefusal{status: http.StatusForbidden}, time.Hour, false},
	} {
		expect(t, name, wouldHaveGivenUp(c.err, c.failingFor), c.want)
	}

	s, call := recordWith(t, []string{"HTTPS_PROXY=http://" + closedPort()}), ask{url: "https://example.com/"}
	if _, err := call.try(t, s.env); err == nil {
		t.Fatal("the first call got an answer")
	}
	s.update(func() {
		s.instances[caller{provider: "example"}].host("example.com").failingSince = time.Now().Add(-refusedLimit)
	})
	got := call.send(t, s.env)
	expect(t, "a final answer with the cause", got.status == http.StatusTeapot && strings.Contains(got.body, "refused"), true)
}

func TestAHostThatCouldNotBeReachedIsNoMiss(t *testing.T) {
	s, call := recordWith(t, nil), ask{url: "https://example.com/userinfo"}
	if _, err := call.try(t, s.env); err == nil {
		t.Fatal("the proxy let the call through")
	}
	expect(t, "awaited", fmt.Sprint(s.Awaited()), "[example.com]")
	dir, _ := s.saved(t, Redaction{})
	player, env := replay(t, dir)
	expect(t, "the reason", strings.Contains(call.send(t, env).body, "Forbidden"), true)
	expect(t, "misses", len(player.Misses()), 0)
}

func TestAHostIsAwaitedDuringItsCall(t *testing.T) {
	var s session
	ready := make(chan struct{})
	s = record(t, func(w http.ResponseWriter, _ *http.Request) { <-ready; fmt.Fprint(w, len(s.Awaited())) })
	close(ready)
	expect(t, "during the call", ask{url: "$ENDPOINT_URL/"}.send(t, s.env).body, "1")
	expect(t, "after it", len(s.Awaited()), 0)
}

func TestALoginProgramReachesTheRealServer(t *testing.T) {
	_, cloud := exampleCloud(t)
	s := recordWith(t, cloud)
	// Like Python's requests, it names no user agent to the proxy, and trusts only the real authority.
	login := ask{url: "https://example.com/token", connectHeader: http.Header{"User-Agent": {""}}}
	expect(t, "answer", login.send(t, append(s.env, cloud[1])).body, "live")
	expect(t, "recorded", fmt.Sprint(s.exchanges(t), s.Problems()), "0 []")
	expect(t, "with the authorities that it inherits", login.send(t, s.env).body, "live")
}

func TestAClientCertificateThatTheRecorderLacks(t *testing.T) {
	clients := must(authority.New())
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, len(r.TLS.PeerCertificates))
	}))
	server.Config.ErrorLog, server.TLS = discardLog, &tls.Config{ClientAuth: tls.RequestClientCert}
	server.StartTLS()
	defer server.Close()
	s := recordWith(t, []string{"EXAMPLE_URL=" + server.URL, "SSL_CERT_FILE=" + certificateFile(t, server)})
	call := ask{url: "$EXAMPLE_URL/", certificates: []tls.Certificate{*must(clients.Issue("admin"))}}
	if got, err := call.try(t, s.env); err == nil {
		t.Fatalf("the call was made without the certificate: %v", got)
	}
	expect(t, "certificates in the retry", call.send(t, s.env).body, "1")
}

func TestOnASystemThatIgnoresTheCertFile(t *testing.T) {
	server, cloud := exampleCloud(t)
	call, roots := ask{url: "https://example.com/"}, certificateFile(t, server)
	for _, system := range []string{"darwin", "windows"} {
		s := recordOn(t, system, cloud)
		expect(t, "SSL_CERT_FILE is left alone", "SSL_CERT_FILE="+parseEnv(s.env)["SSL_CERT_FILE"], cloud[1])
		expect(t, "the plan works", call.send(t, s.env).body, "live")
		expect(t, "recorded", s.exchanges(t), 0)
		expect(t, "the reason", strings.Contains(fmt.Sprint(s.Problems()), "on this system"), true)

		s = recordOn(t, system, append(cloud[:1:1], "EXAMPLE_ADDR=https://example.com", "EXAMPLE_CACERT="+roots))
		call.send(t, append(s.env, "SSL_CERT_FILE="+parseEnv(s.env)["EXAMPLE_CACERT"]))
		expect(t, "recorded with the provider's own authority", fmt.Sprint(s.exchanges(t), s.Problems()), "1 []")
	}
}

func awsBlock(given map[string]string) cty.Value {
	arguments := map[string]cty.Value{"shared_config_files": cty.NullVal(cty.List(cty.String))}
	for _, name := range []string{"http_proxy", "https_proxy", "no_proxy", "custom_ca_bundle", "profile", "region", "access_key"} {
		arguments[name] = cty.NullVal(cty.String)
	}
	for name, value := range given {
		arguments[name] = cty.StringVal(value)
	}
	return cty.ObjectVal(arguments)
}

func TestABlocksOwnProxyAndAuthority(t *testing.T) {
	server, _ := exampleCloud(t)
	proxy, roots := tunnelTo(t, server), certificateFile(t, server)
	config := writeFile(t, t.TempDir(), "config", "[default]\nca_bundle = missing\n[profile  corp]\r\nca_bundle = "+roots+" # ours\r\n")
	for name, arguments := range map[string]map[string]string{
		"in the block": {"https_proxy": proxy, "custom_ca_bundle": roots},
		"in a profile": {"https_proxy": proxy, "profile": "corp"},
	} {
		for _, system := range []string{"linux", "darwin"} {
			t.Run(name+" on "+system, func(t *testing.T) {
				env := append(refusingProxy(t), "AWS_CONFIG_FILE="+config)
				s := recordOn(t, system, env)
				s.Env("hashicorp/aws", env)
				block := must(s.Block("hashicorp/aws", "", awsBlock(arguments)))
				call := ask{url: "https://example.com/"}

				// A login program written in Go has only the environment, whose proxy refuses.
				_, err := call.try(t, s.BlockEnv("hashicorp/aws", awsBlock(arguments)))
				expect(t, "a login", fmt.Sprint(err), "Forbidden")
				expect(t, "the provider", call.send(t, []string{
					"HTTPS_PROXY=" + block.GetAttr("https_proxy").AsString(), "SSL_CERT_FILE=" + block.GetAttr("custom_ca_bundle").AsString(),
				}).body, "live")
				expect(t, "recorded", fmt.Sprint(s.exchanges(t), s.Problems()), "1 []")
			})
		}
	}
}

func TestAFolderOfAuthoritiesIsCopiedWithoutItsKeys(t *testing.T) {
	dir := t.TempDir()
	certificate, key := clientPair(must(authority.New()), "client")
	writeFile(t, dir, "both.pem", key+certificate)
	copied := parseEnv(recordWith(t, []string{"EXAMPLE_CAPATH=" + dir}).env)["EXAMPLE_CAPATH"]
	text := string(must(os.ReadFile(copied + "/bundle.pem")))
	expect(t, "the certificate", strings.Contains(text, certificate), true)
	expectAbsent(t, text, "PRIVATE KEY")
}
