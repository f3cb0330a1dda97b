package service

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
)

func newFence(t *testing.T) *Fence {
	fence := must(NewFence(t.TempDir()))
	t.Cleanup(fence.Close)
	return fence
}

func table(env []string) map[string]string {
	variables := map[string]string{}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		variables[name] = value
	}
	return variables
}

// outsider returns the address of a server that stands for the world outside. Its
// name there is 0.0.0.0, which is sent to a proxy and yet leads to this machine.
func outsider(t *testing.T) string {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ConnState = func(net.Conn, http.ConnState) { t.Error("a connection got through the fence") }
	server.Start()
	t.Cleanup(server.Close)
	return "0.0.0.0:" + must(url.Parse(server.URL)).Port()
}

func TestFenceEnvironment(t *testing.T) {
	fence := newFence(t)
	ambient := []string{"PATH=/usr/bin", "LC_ALL=de_DE.UTF-8"}
	for _, name := range strings.Fields(`HOME AWS_PROFILE AWS_ACCESS_KEY_ID AWS_SESSION_TOKEN AWS_CONTAINER_CREDENTIALS_FULL_URI
		GOOGLE_APPLICATION_CREDENTIALS ARM_CLIENT_SECRET PGHOST KUBECONFIG XDG_CONFIG_HOME TF_VAR_x TF_CLI_ARGS https_proxy NO_PROXY`) {
		ambient = append(ambient, name+"=leak")
	}
	entries := fence.Env(ambient, []Running{{Env: map[string]string{
		"AWS_SECRET_ACCESS_KEY": "its-own", "no_proxy": "leak", "Https_Proxy": "leak", "REQUEST_METHOD": "leak",
	}}})
	if i := slices.IndexFunc(entries, func(entry string) bool { return strings.HasSuffix(entry, "=leak") }); i >= 0 {
		t.Errorf("%s got through", entries[i])
	}
	env := table(entries)
	for name, want := range map[string]string{
		"PATH": "/usr/bin", "LC_ALL": "de_DE.UTF-8", "HOME": fence.home,
		"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "its-own", "AWS_EC2_METADATA_DISABLED": "true",
		"HTTP_PROXY": fence.proxy.url(), "HTTPS_PROXY": fence.proxy.url(), canonicalName("https_proxy"): fence.proxy.url(),
		"NO_PROXY": "127.0.0.1,localhost,::1", "GCE_METADATA_HOST": fence.proxy.address,
	} {
		if env[name] != want {
			t.Errorf("%s is %q, want %q", name, env[name], want)
		}
	}
}

func TestFenceAnswersForbidden(t *testing.T) {
	for name, c := range map[string]struct{ scheme, blocked string }{
		"http":     {"http", "0.0.0.0"},
		"https":    {"https", "0.0.0.0"},
		"metadata": {"", "a cloud's metadata service"},
	} {
		t.Run(name, func(t *testing.T) {
			fence := newFence(t)
			env := table(fence.Env(nil, nil))
			roots := x509.NewCertPool()
			roots.AppendCertsFromPEM(must(os.ReadFile(env["SSL_CERT_FILE"])))
			transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}
			target := env["AWS_EC2_METADATA_SERVICE_ENDPOINT"]
			if c.scheme != "" {
				target, transport.Proxy = c.scheme+"://"+outsider(t), http.ProxyURL(must(url.Parse(env["HTTPS_PROXY"])))
			}

			response, err := (&http.Client{Transport: transport}).Post(target, "text/plain", strings.NewReader(strings.Repeat("x", 1<<20)))
			if err != nil {
				t.Fatal(err)
			}
			defer response.Body.Close()
			if body := string(must(io.ReadAll(response.Body))); response.StatusCode != http.StatusForbidden || !strings.Contains(body, "fenced") {
				t.Errorf("got %s: %s", response.Status, body)
			}
			if got := fence.Blocked(); !slices.Equal(got, []string{c.blocked}) {
				t.Errorf("blocked %q", got)
			}
		})
	}
}
