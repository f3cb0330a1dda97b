package traffic

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/authority"
)

// kubernetesBlock has the Kubernetes provider's arguments, and any others that are given.
func kubernetesBlock(given map[string]string) cty.Value {
	arguments := map[string]cty.Value{"insecure": cty.NullVal(cty.Bool), "config_paths": cty.NullVal(cty.List(cty.String))}
	for _, name := range []string{"host", "cluster_ca_certificate", "client_certificate", "client_key", "config_path", "config_context"} {
		arguments[name] = cty.NullVal(cty.String)
	}
	for name, value := range given {
		arguments[name] = cty.StringVal(value)
	}
	return cty.ObjectVal(arguments)
}

func TestTLSSettingsInAProviderBlock(t *testing.T) {
	clients, dir := must(authority.New()), t.TempDir()
	certificate, key := clientPair(clients, "client")
	server := mutualTLSServer(t, clients)
	root := string(must(os.ReadFile(certificateFile(t, server))))
	for name, text := range map[string]string{"ca.pem": root, "client.pem": certificate, "client.key": key} {
		writeFile(t, dir, name, text)
	}
	kubeconfig := fmt.Sprintf(`current-context: data
contexts:
- {name: data, context: {cluster: data, user: data}}
- {name: files, context: {cluster: files, user: files}}
- {name: insecure, context: {cluster: insecure, user: data}}
clusters:
- {name: data, cluster: {server: "%[1]s", certificate-authority-data: %[2]s}}
- {name: files, cluster: {server: "%[1]s", certificate-authority: ca.pem}}
- {name: insecure, cluster: {server: "%[1]s", insecure-skip-tls-verify: true}}
users:
- {name: data, user: {client-certificate-data: %[3]s, client-key-data: %[4]s}}
- {name: files, user: {client-certificate: client.pem, client-key: client.key}}
`, server.URL, asBase64(root), asBase64(certificate), asBase64(key))
	whole := writeFile(t, dir, "kubeconfig", kubeconfig)
	writeFile(t, dir, "from-windows", "\ufeff"+strings.ReplaceAll(kubeconfig, "\n", "\r\n"))
	first := writeFile(t, t.TempDir(), "first", `{"current-context": "files"}`)

	for name, c := range map[string]struct {
		block map[string]string
		env   string
	}{
		"as PEM":              {block: map[string]string{"host": server.URL, "cluster_ca_certificate": root, "client_certificate": certificate, "client_key": key}},
		"as files":            {block: map[string]string{"host": server.URL, "ca_cert_file": "ca.pem", "cert_file": "~/client.pem", "key_file": filepath.Join(dir, "client.key")}},
		"a kubeconfig":        {block: map[string]string{"config_path": "~/kubeconfig"}},
		"one with CRLF":       {block: map[string]string{"config_path": "from-windows"}},
		"another context":     {block: map[string]string{"config_context": "insecure"}, env: "KUBE_CONFIG_PATH=" + whole},
		"several kubeconfigs": {env: "KUBE_CONFIG_PATHS=" + strings.Join([]string{first, "missing", whole}, string(os.PathListSeparator))},
	} {
		t.Run(name, func(t *testing.T) {
			s := recordWith(t, []string{"HOME=" + dir, c.env})
			block := must(s.Block("example", dir, kubernetesBlock(c.block)))
			host := block.GetAttr("host").AsString()
			if host == server.URL {
				t.Fatal("the provider would pass the recorder by")
			}
			expect(t, "live", ask{url: host + "/x"}.send(t, s.env).body, "recorded")
			trusts := block.GetAttr("insecure").RawEquals(cty.True)
			for name, value := range block.AsValueMap() {
				if authorityVariable.MatchString(asVariable(name)) && !value.IsNull() {
					trusts = string(certificatesIn(value.AsString())) == string(s.listeners.authority.PEM())+root
				}
			}
			expect(t, "the provider trusts the recorder", trusts, true)

			recording, summary := s.saved(t, Redaction{})
			_, env := replay(t, recording)
			host = "$KUBE_HOST"
			if c.block["host"] != "" {
				host = summary.Replace(c.block["host"])
			}
			expect(t, "replayed", ask{url: host + "/x"}.send(t, env).body, "recorded")
			if c.block["client_key"] != "" {
				expect(t, "the key in a variable", summary.Replace(key), DummyCredential)
			}
		})
	}
}

func TestABlockNeverLendsItsCertificateToAnother(t *testing.T) {
	clients := must(authority.New())
	server := mutualTLSServer(t, clients)
	s := recordWith(t, []string{"SSL_CERT_FILE=" + certificateFile(t, server)})
	for _, client := range []string{"admin", "reader", ""} {
		arguments := map[string]string{"host": server.URL}
		if client != "" {
			arguments["client_certificate"], arguments["client_key"] = clientPair(clients, client)
		}
		host := must(s.Block("example", "", kubernetesBlock(arguments))).GetAttr("host").AsString()
		got, _ := ask{url: host}.try(t, s.env)
		expect(t, "the caller that the server saw", got.header.Get("Client"), client)
	}
}

func TestWhatABlockKeeps(t *testing.T) {
	s := recordWith(t, nil)
	const local = "http://127.0.0.1:1"
	block := cty.ObjectVal(map[string]cty.Value{
		"host": cty.UnknownVal(cty.String), "default_ca": cty.StringVal("a name"),
		"tags": cty.MapVal(map[string]cty.Value{"url": cty.StringVal(local)}), "config_path": cty.StringVal("missing"),
	})
	expect(t, "unchanged", must(s.Block("example", t.TempDir(), block)).RawEquals(block), true)
	block = kubernetesBlock(map[string]string{"host": local})
	expect(t, "a provider that is not recorded", must(s.Block("other", t.TempDir(), block)).RawEquals(block), true)
}

func TestAServerThatIsNamedWithNoScheme(t *testing.T) {
	const consul = "hashicorp/consul"
	for scheme, start := range map[string]func(http.Handler) *httptest.Server{
		"http://": httptest.NewServer, "https://": httptest.NewTLSServer,
	} {
		server := start(answering("recorded"))
		address := server.Listener.Addr().String()
		given := []string{"CONSUL_HTTP_ADDR=" + address, "MYSQL_ENDPOINT=" + address}
		if server.TLS != nil {
			given = append(given, "SSL_CERT_FILE="+certificateFile(t, server))
		}
		s := recordWith(t, given)
		env := s.Env(consul, given)
		expect(t, "a setting that may be for another protocol", parseEnv(env)["MYSQL_ENDPOINT"], address)
		block := must(s.Block(consul, "", cty.ObjectVal(map[string]cty.Value{"address": cty.StringVal(address)})))
		ask{url: scheme + "$CONSUL_HTTP_ADDR/variable"}.send(t, env)
		ask{url: scheme + block.GetAttr("address").AsString() + "/block"}.send(t, env)
		server.Close()

		recording, summary := s.saved(t, Redaction{})
		player, _ := replay(t, recording)
		env = player.Env(consul, nil)
		for _, target := range []string{"$CONSUL_HTTP_ADDR/variable", summary.Replace(address) + "/block"} {
			expect(t, scheme+target, ask{url: scheme + target}.send(t, env).body, "recorded")
		}
	}
}

func TestAReplayCallsNoLiveServerAndNeedsNoKubeconfig(t *testing.T) {
	live := httptest.NewServer(answering("live"))
	defer live.Close()
	address := live.Listener.Addr().String()
	recording, _ := recordWith(t, nil).saved(t, Redaction{})
	player, env := replay(t, recording, "EXAMPLE_ADDR="+address)
	expect(t, "by a variable", ask{url: "http://$EXAMPLE_ADDR/"}.send(t, env).status, http.StatusTeapot)
	for _, host := range []string{address, live.URL} {
		_, err := player.Block("example", "", kubernetesBlock(map[string]string{"host": host}))
		expect(t, host+" in a block is refused", err != nil, true)
	}
	block := must(player.Block("example", "", kubernetesBlock(map[string]string{"config_context": "prod"})))
	expect(t, "the context is left out", block.GetAttr("config_context").IsNull(), true)
}
