package traffic

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

// tunnelTo is a user's own proxy, behind which every name is one server.
func tunnelTo(t *testing.T, server *httptest.Server) string {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		far := must(net.Dial("tcp", server.Listener.Addr().String()))
		defer far.Close()
		near, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			t.Error(err)
			return
		}
		defer near.Close()
		fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(near, far) }()
		_, _ = io.Copy(far, near)
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL
}

func TestRecordingOverTLS(t *testing.T) {
	server := httptest.NewUnstartedServer(answering("recorded"))
	server.Config.ErrorLog = discardLog
	server.StartTLS()
	defer server.Close()
	proxy, roots := "HTTPS_PROXY="+tunnelTo(t, server), certificateFile(t, server)
	// The test server's certificate is for example.com.
	for _, c := range []struct {
		name, url string
		env       []string
	}{
		{"through the user's proxy", "https://example.com/x", []string{proxy, "SSL_CERT_FILE=" + roots}},
		{"trusted by the provider's variable", "https://example.com/x", []string{proxy, "EXAMPLE_CA_BUNDLE=" + roots}},
		{"named by a variable", "$VAULT_ADDR/x", []string{proxy, "SSL_CERT_FILE=" + roots, "VAULT_ADDR=https://example.com/v1"}},
		{"on loopback", "$VAULT_ADDR/x", []string{"SSL_CERT_FILE=" + roots, "VAULT_ADDR=" + server.URL + "/v1"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := recordWith(t, c.env)
			live := ask{url: c.url}.send(t, s.env)
			dir, _ := s.saved(t, Redaction{})
			expect(t, "live", live.body, "recorded")
			_, env := replay(t, dir)
			expect(t, "replayed", ask{url: c.url}.send(t, env).body, "recorded")
		})
	}
}

func TestRecordedAtTheDefaultHostAndReplayedAtAnEndpoint(t *testing.T) {
	// For plain HTTP, a proxy that answers by itself is as good as the server.
	proxy := httptest.NewServer(answering("recorded"))
	defer proxy.Close()
	s := recordWith(t, []string{"HTTP_PROXY=" + proxy.URL})
	ask{url: "http://bucket.s3.eu-west-1.amazonaws.com/a%20key", scope: "eu-west-1/s3"}.send(t, s.env)
	dir, _ := s.saved(t, Redaction{})
	_, env := replay(t, dir, "AWS_REGION=us-east-1")
	expect(t, "answer", ask{url: "$ENDPOINT_URL/bucket/a%20key", scope: "eu-west-1/s3"}.send(t, env).body, "recorded")
	expect(t, "region", parseEnv(env)["AWS_REGION"], "eu-west-1")
}

func TestSummary(t *testing.T) {
	s := record(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/broken":
			w.WriteHeader(http.StatusInternalServerError)
		case "/large":
			_, _ = w.Write(make([]byte, maxBodySize+5))
		case "/brotli":
			w.Header().Set("Content-Encoding", "br")
		}
		if r.URL.Path != "/large" {
			fmt.Fprint(w, "\xff")
		}
	})
	s.Env("hashicorp/random", nil)
	for _, path := range []string{"/kept", "/broken", "/brotli"} {
		ask{url: "$ENDPOINT_URL" + path}.send(t, s.env)
	}
	expect(t, "a large body gets through", len(ask{url: "$ENDPOINT_URL/large"}.send(t, s.env).body), maxBodySize+5)
	s.Pause()
	expect(t, "forwarded while paused", ask{url: "$ENDPOINT_URL/paused"}.send(t, s.env).body, "\xff")
	s.Close()

	_, summary := s.saved(t, Redaction{Secrets: []string{"on"}})
	summary.Replace = nil
	kept := []string{"GET endpoint.invalid/broken", "GET endpoint.invalid/kept"}
	expect(t, "summary", fmt.Sprintf("%+v", summary), fmt.Sprintf("%+v", Summary{
		Exchanges: 2, Hosts: []string{"endpoint.invalid"}, Calls: kept, Binary: kept,
		Silent: []string{"hashicorp/random"}, ShortSecrets: 1, Unrecorded: []string{
			`GET endpoint.invalid/brotli: a body cannot be searched for secrets: it has the encoding "br"`,
			"GET endpoint.invalid/large: a body is larger than the limit of 16 MiB",
		},
	}))
}

func TestLinksToAnEndpointStillLeadToThePlayer(t *testing.T) {
	s := record(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Link", "http://"+r.Host+"/items?page=2")
		fmt.Fprint(w, "page ", r.FormValue("page"))
	})
	secondPage := func(env []string) string {
		return ask{url: ask{url: "$ENDPOINT_URL/items"}.send(t, env).header.Get("Link")}.send(t, env).body
	}
	expect(t, "live", secondPage(s.env), "page 2")
	dir, summary := s.saved(t, Redaction{})
	expect(t, "in the state", summary.Replace(parseEnv(s.env)["ENDPOINT_URL"]+"/1"), "http://endpoint.invalid/1")
	_, env := replay(t, dir)
	expect(t, "replayed", secondPage(env), "page 2")
}

func TestHeadKeepsTheObjectsLength(t *testing.T) {
	s := record(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "1234")
		w.Header().Set("X-Amz-Meta-Owner", "me")
	})
	head := ask{method: http.MethodHead, url: "$ENDPOINT_URL/b/k", scope: "us-west-2/s3"}
	head.send(t, s.env)
	dir, _ := s.saved(t, Redaction{})
	_, env := replay(t, dir)
	for _, call := range []ask{head, head.at("https://b.s3.amazonaws.com/k")} {
		got := call.send(t, env).header
		expect(t, call.url, got.Get("Content-Length")+" "+got.Get("X-Amz-Meta-Owner"), "1234 me")
	}
}

func TestThePlayerForwardsNothingAndHandsOutNoCredential(t *testing.T) {
	var reached atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Add(1) }))
	defer server.Close()
	player, env := replay(t, "testdata/v1", "HTTP_PROXY="+server.URL, "https_proxy="+server.URL, "no_proxy=*", "AWS_ENDPOINT_URL="+server.URL,
		"AWS_PROFILE=planted", "AWS_SESSION_TOKEN=planted", "AWS_SECRET_ACCESS_KEY=planted", "GITHUB_TOKEN=planted", "TF_VAR_token=mine")
	for _, url := range []string{"$AWS_ENDPOINT_URL/a", "http://example.test/b", "https://example.test/c"} {
		expect(t, url, ask{url: url}.send(t, env).status, http.StatusTeapot)
	}
	expect(t, "requests forwarded", reached.Load(), 0)
	expect(t, "misses", len(player.Misses()), 3)
	expectAbsent(t, strings.Join(env, "\n"), "planted", server.URL+"\n", "no_proxy")
	expect(t, "a variable of the configuration", parseEnv(env)["TF_VAR_token"], "mine")
}

func TestOnlyTheAuthoritysCertificateIsWritten(t *testing.T) {
	dir := t.TempDir()
	recorder := must(NewRecorder(Options{Dir: dir}))
	files := must(filepath.Glob(filepath.Join(dir, "*", "*")))
	expect(t, "files", len(files), 1)
	expectAbsent(t, string(must(os.ReadFile(files[0]))), "KEY-----")
	recorder.Close()
	expect(t, "files after Close", len(must(os.ReadDir(dir))), 0)
}

// The plan may not need the setting, and if it does, the provider reports it.
func TestUnreadableRootsAreLeftToTheProvider(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing.pem")
	s := record(t, answering("recorded"), "EXAMPLE_CA_BUNDLE="+missing, "SSL_CERT_FILE="+missing)
	expect(t, "the setting", parseEnv(s.env)["EXAMPLE_CA_BUNDLE"], missing)
	expect(t, "the answer", ask{url: "$ENDPOINT_URL/"}.send(t, s.env).body, "recorded")
}

func TestSavingAddsToTheFolder(t *testing.T) {
	dir := t.TempDir()
	save := func(text string, redaction Redaction, actions ...string) Summary {
		s := record(t, answering(text))
		for _, action := range actions {
			queryCall("us-west-2/ec2", "Action="+action).send(t, s.env)
		}
		return must(s.Save(dir, redaction))
	}
	answers := func(actions ...string) (got string) {
		_, env := replay(t, dir)
		for _, action := range actions {
			got += queryCall("us-west-2/ec2", "Action="+action).send(t, env).body + ";"
		}
		return got
	}
	save("first hunter22", Redaction{Secrets: []string{"hunter22"}}, "B", "A")
	first := stored(dir)
	save("first hunter22", Redaction{Secrets: []string{"hunter22"}}, "A", "B", "A")
	expect(t, "the same calls in another order", stored(dir), first)

	save("first hunter33 again", Redaction{Secrets: []string{"hunter33"}}, "B", "C")
	expect(t, "answers", answers("A", "B", "C"), "first redactedsecretvalue00001;"+strings.Repeat("first redactedsecretvalue00001 again;", 2))

	summary := save("first hunter33", Redaction{Secrets: []string{"another secret", "hunter33"}}, "B", "C")
	expect(t, "dropped when the numbers shift", fmt.Sprint(summary.Dropped, summary.Calls), "[ec2 A] [ec2 B ec2 C]")
}
