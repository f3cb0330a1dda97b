//go:build slow

package runner_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/base/authority"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/service"
	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

func TestRecordingVaultOverTLS(t *testing.T) {
	options, dir := useVault(t, recentEngine, testenv.VaultTLS), casePath(filepath.Join("vault", "record-tls"))
	t.Run("with its authority", func(t *testing.T) { wantNoLeak(t, dir, options, result.ExitClean) })
	t.Run("without verifying", func(t *testing.T) {
		t.Setenv("VAULT_CACERT", "")
		t.Setenv("VAULT_SKIP_VERIFY", "true")
		wantNoLeak(t, dir, options, result.ExitClean)
	})
	t.Run("with the server and its authority in the block", func(t *testing.T) {
		config, err := os.ReadFile(filepath.Join(dir, "main.tf"))
		must(t, err)
		root := writeFiles(t, t.TempDir(), fmt.Sprintf("%s\nprovider \"vault\" {\n  address = %q\n  ca_cert_file = %q\n}\n", config, os.Getenv("VAULT_ADDR"), os.Getenv("VAULT_CACERT")))
		t.Setenv("VAULT_ADDR", "")
		t.Setenv("VAULT_CACERT", "")
		wantNoLeak(t, root, options, result.ExitClean)
	})
	t.Run("with neither", func(t *testing.T) {
		t.Setenv("VAULT_CACERT", "")
		t.Setenv("VAULT_MAX_RETRIES", "0")
		report := recordFolder(t, dir, runner.Record{Dir: t.TempDir()}, options)
		wantText(t, report, "were not recorded, because the recorder could not connect")
		wantText(t, report, "certificate signed by unknown authority")
	})
}

func TestRecordingKubernetesThroughAKubeconfig(t *testing.T) {
	t.Parallel()
	wantNoLeak(t, casePath(filepath.Join("kubernetes", "kubeconfig")), testOptions(t), result.ExitFindings,
		"drift import kubernetes_secret_v1.app wait_for_service_account_token")
}

func TestSecretsInEveryPlaceOfAVaultRoot(t *testing.T) {
	options := useVault(t, recentEngine, testenv.Vault)
	options.Vars = map[string]string{"gateway": "LEAKED-in-a-variable"}
	wantNoLeak(t, writeFiles(t, t.TempDir(), `terraform {
  required_providers {
    vault = { source = "hashicorp/vault", version = "`+testenv.VaultProviderVersion+`" }
  }
}
variable "gateway" {}
provider "vault" {
  skip_child_token = true
  headers {
    name  = "X-Gateway"
    value = "key ${var.gateway}"
  }
}
locals {
  login = "LEAKED-in-a-local"
}
resource "vault_mount" "kv" {
  path = "kv"
  type = "kv"
}
resource "vault_kv_secret" "nested" {
  path = "${vault_mount.kv.path}/nested"
  data_json = jsonencode({
    deep   = { list = ["LEAKED-in-a-list", 20240131], mount = "kv" }
    url    = "db://${local.login}/"
    dsn    = "user=app;pwd=${local.login};tls=on"
    basic  = base64encode("LEAKED-before-encoding")
    file   = trimspace(file("${path.module}/key.txt"))
    yaml   = yamldecode(file("${path.module}/keys.yaml"))
    filled = templatefile("${path.module}/app.tftpl", { login = "LEAKED-in-a-template" })
    script = <<-EOT
      LEAKED-in-line-one
      LEAKED-in-line-two
    EOT
  })
}
-- key.txt --
LEAKED-in-a-file
-- keys.yaml --
relay:
  login: LEAKED-in-yaml
-- app.tftpl --
login = "${login}"
relay = "LEAKED-in-the-template"
-- more.tf.json --
{"resource": {"vault_kv_secret": {"json": {"path": "${vault_mount.kv.path}/json", "data_json": "${jsonencode({ a = \"LEAKED-in-json\" })}"}}}}
`), options, result.ExitClean)
}

// mockProxy is a proxy on loopback, behind which every host is one TLS server with this handler. It refuses
// the hosts that isKnown does not accept. roots is the file of the server's authority.
func mockProxy(t *testing.T, handler http.Handler, isKnown func(host string) bool) (proxyURL, roots string) {
	t.Helper()
	signer, err := authority.New()
	must(t, err)
	cloud := httptest.NewUnstartedServer(handler)
	cloud.Listener = tls.NewListener(cloud.Listener, signer.ServerConfig("127.0.0.1"))
	cloud.Start()
	t.Cleanup(cloud.Close)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !isKnown(r.URL.Hostname()) {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		far, err := net.Dial("tcp", cloud.Listener.Addr().String())
		if err != nil {
			return
		}
		defer far.Close()
		if near, _, err := http.NewResponseController(w).Hijack(); err == nil {
			defer near.Close()
			fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
			go func() { _, _ = io.Copy(near, far) }()
			_, _ = io.Copy(far, near)
		}
	}))
	t.Cleanup(proxy.Close)
	roots, err = signer.WriteFile(t.TempDir())
	must(t, err)
	return proxy.URL, roots
}

// useMockCloud puts a proxy on loopback between this process and every host. It answers from replies,
// which are by host and path, refuses the hosts that have none, and forwards nothing.
func useMockCloud(t *testing.T, replies map[string]string) {
	t.Helper()
	proxy, roots := mockProxy(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		reply, known := replies[r.Host+r.URL.Path]
		if !known {
			t.Errorf("the mock has no reply to %s %s%s", r.Method, r.Host, r.URL)
			w.WriteHeader(http.StatusForbidden)
		}
		_, _ = io.WriteString(w, reply)
	}), func(host string) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(replies)), func(key string) bool { return strings.HasPrefix(key, host+"/") })
	})

	// The fence switches the metadata look-ups off, and hides any real credentials.
	fence, err := service.NewFence(t.TempDir())
	must(t, err)
	t.Cleanup(fence.Close)
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); regexp.MustCompile(`^(GOOGLE|GCLOUD|CLOUDSDK|ARM|AZURE)_`).MatchString(name) {
			t.Setenv(name, "")
		}
	}
	useEnv(t, fence.Env(os.Environ(), nil))
	useEnv(t, []string{"HTTPS_PROXY=" + proxy, "https_proxy=" + proxy, "SSL_CERT_FILE=" + roots})
}

// serviceAccountKey is a Google key file for an account that does not exist.
func serviceAccountKey(t *testing.T) string {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	text := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	return fmt.Sprintf(`{"type": "service_account", "client_email": "ci@shop-1.example", "private_key_id": "LEAKED", "private_key": %q}`, text)
}

func TestOtherCloudsReplayWithTheirSettings(t *testing.T) {
	const tenant, subscription, object = "11111111-1111-1111-1111-111111111111", "22222222-2222-2222-2222-222222222222", "33333333-3333-3333-3333-333333333333"
	const group = "/subscriptions/" + subscription + "/resourceGroups/shop"
	claims := base64.RawURLEncoding.EncodeToString([]byte(`{"oid":"` + object + `","tid":"` + tenant + `","appid":"` + tenant + `","name":"LEAKED"}`))
	for _, c := range []struct {
		provider, version, config string
		env                       []string
		replies                   map[string]string
	}{
		{"google", "7.33.0", `resource "google_pubsub_topic" "a" { name = "orders" }
import {
  to = google_pubsub_topic.a
  id = "orders"
}`, []string{"GOOGLE_PROJECT=shop-1", "GOOGLE_CREDENTIALS=" + serviceAccountKey(t)}, map[string]string{
			"oauth2.googleapis.com/token":                            `{"access_token": "LEAKED-dummy-token", "token_type": "Bearer", "expires_in": 3600}`,
			"openidconnect.googleapis.com/v1/userinfo":               `{"email": "ci@shop-1.example"}`,
			"pubsub.googleapis.com/v1/projects/shop-1/topics/orders": `{"name": "projects/shop-1/topics/orders"}`,
		}},
		{"azurerm", "4.74.0", `provider "azurerm" {
  features {}
}
data "azurerm_client_config" "me" {}
resource "azurerm_resource_group" "a" {
  name     = "shop"
  location = "westeurope"
  tags     = { owner = data.azurerm_client_config.me.object_id }
}
import {
  to = azurerm_resource_group.a
  id = "` + group + `"
}`, []string{
			"ARM_TENANT_ID=" + tenant, "ARM_SUBSCRIPTION_ID=" + subscription, "ARM_CLIENT_ID=" + tenant, "ARM_CLIENT_SECRET=LEAKED-dummy-secret",
			"ARM_RESOURCE_PROVIDER_REGISTRATIONS=none", "ARM_PROVIDER_ENHANCED_VALIDATION=false",
		}, map[string]string{
			"login.microsoftonline.com/" + tenant + "/oauth2/v2.0/token": `{"access_token": "eyJhbGciOi.` + claims + `.LEAKED", "token_type": "Bearer", "expires_in": 3600}`,
			"management.azure.com" + group:                               `{"id": "` + group + `", "name": "shop", "location": "westeurope", "tags": {"owner": "` + object + `"}}`,
		}},
	} {
		t.Run(c.provider, func(t *testing.T) {
			testenv.Provider(t, testenv.Engine(t, recentEngine), "hashicorp/"+c.provider, c.version)
			recording, options := t.TempDir(), testOptions(t)
			root := writeFiles(t, t.TempDir(), fmt.Sprintf("terraform {\n  required_providers {\n    %s = { version = %q }\n  }\n}\n%s", c.provider, c.version, c.config))
			t.Run("record", func(t *testing.T) {
				useMockCloud(t, c.replies)
				useEnv(t, c.env)
				live, err := runner.Check(t.Context(), runner.CheckOptions{Dir: root, Record: runner.Record{Dir: recording}}, options)
				must(t, err)
				wantErrors(t, live, result.ExitClean)
			})
			wantErrors(t, runFolder(t, recording, options), result.ExitClean)
			if all := fmt.Sprint(contents(t, recording)); strings.Contains(all, "LEAKED") || strings.Contains(all, claims) || strings.Contains(all, "assertion=") {
				t.Errorf("a credential was kept:\n%s", all)
			}
		})
	}
}
