//go:build slow

package runner_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

// send makes a request that must succeed, to a server that the test has started.
func send(t *testing.T, method, url, vaultToken, body string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	must(t, err)
	if vaultToken != "" {
		request.Header.Set("X-Vault-Token", vaultToken)
	}
	reply, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	must(t, err)
	if must(t, reply.Body.Close()); reply.StatusCode >= http.StatusMultipleChoices {
		t.Fatalf("%s %s: %s", method, url, reply.Status)
	}
}

// The states are in S3, and the default workspace has none.
func TestFixDoesNotReplaceAnotherWorkspacesGroup(t *testing.T) {
	moto := testenv.Moto(t)
	root := awsCase(t, moto, editsCase("fix-replaces-other-workspace"))
	send(t, http.MethodPut, moto.URL+"/states", "", "")
	backend := fmt.Sprintf(`terraform {
  backend "s3" {
    bucket         = "states"
    key            = "web"
    region         = "us-east-1"
    endpoints      = { s3 = %q }
    use_path_style = true
  }
}
`, moto.URL)
	// The folder is initialised without its provider, which comes by dev_overrides.
	empty := *root
	empty.Dir = writeFiles(t, t.TempDir(), "-- backend.tf --\n"+backend)
	empty.Plain(t, "init")
	must(t, os.CopyFS(root.Dir, os.DirFS(empty.Dir)))
	root.Plain(t, "workspace", "new", "prod")
	root.Plain(t, "apply", "-auto-approve")
	root.Plain(t, "workspace", "new", "dev")

	keepsUnchanged(t, root.Dir)
	root.Options.VarFiles, root.Options.NoProbe = []string{filepath.Join(root.Dir, "dev.tfvars")}, true
	report := root.Fix(t, runner.FixOptions{}).Report
	wantErrors(t, report, 2, "replace import aws_security_group.web description")
	wantClass(t, report, "aws_security_group.web", "", "would replace aws_security_group.web in the workspace prod")
	if workspaces := strings.Fields(root.Plain(t, "workspace", "list")); len(workspaces) != 4 {
		t.Errorf("the workspaces are now %v", workspaces)
	}
}

func TestFixKeepsASafetyDefault(t *testing.T) {
	root := awsCase(t, testenv.Moto(t), editsCase("fix-disables-safety-default"))
	keepsUnchanged(t, root.Dir)
	root.Options.NoProbe = true
	report := root.Fix(t, runner.FixOptions{}).Report
	wantClass(t, report, "module.logs.aws_cloudwatch_log_group.audit", result.Overrides,
		"does not read skip_destroy from the cloud", "gives up skip_destroy = true")

	root.Options.AllowStateOnly = true
	wantErrors(t, root.Fix(t, runner.FixOptions{Overrides: true}).Report, 0)
}

func TestAdviceSaysThatAReplacementStays(t *testing.T) {
	vault := testenv.Vault(t)
	send(t, http.MethodPost, vault.URL+"/v1/sys/mounts/ssh-hosts", vault.Token, `{"type": "ssh"}`)
	send(t, http.MethodPost, vault.URL+"/v1/ssh-hosts/config/ca", vault.Token, `{"generate_signing_key": true}`)
	root := newOwnedRoot(t, editsCase("advice-leaves-replace"), recentEngine, "vault", testenv.VaultProviderVersion, vault.Env)
	keepsUnchanged(t, root.Dir)
	root.Options.NoProbe = true
	report := root.Fix(t, runner.FixOptions{Overrides: true}).Report
	wantClass(t, report, "vault_ssh_secret_backend_ca.hosts", result.Overrides,
		"is still replaced, because of key_type", "also add ignore_changes = [key_type]")
	if text := asJSON(t, report); strings.Contains(text, "import first") {
		t.Errorf("the edit is offered for the import:\n%s", text)
	}
}

func TestAdviceNamesALabelThatTheProviderAdds(t *testing.T) {
	dir := editsCase("google-attribution-label")
	data, err := os.ReadFile(filepath.Join(dir, "replies.json"))
	must(t, err)
	var replies map[string]json.RawMessage
	must(t, json.Unmarshal(data, &replies))
	// The server is also the proxy, and refuses every other host.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if reply := replies[r.Method+" "+r.URL.Path]; reply != nil {
			_, _ = w.Write(reply)
		} else {
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	t.Cleanup(server.Close)
	root := newOwnedRoot(t, dir, recentEngine, "google", "6.46.0", []string{
		"HTTPS_PROXY=" + server.URL, "HTTP_PROXY=" + server.URL, "NO_PROXY=127.0.0.1", "GOOGLE_OAUTH_ACCESS_TOKEN=dummy",
		"GCE_METADATA_HOST=" + server.Listener.Addr().String(), "GOOGLE_STORAGE_CUSTOM_ENDPOINT=" + server.URL + "/storage/v1/",
	})
	root.Options.NoProbe = true
	f := findingOn(t, root.Check(t), "google_storage_bucket.assets")
	if f.Advice.Class == result.Overrides || !strings.Contains(f.Help, "already has the planned values") {
		t.Errorf("want no edit that removes the labels: %s %+v", f.Help, *f.Advice)
	}
	for _, words := range []string{
		`The provider itself adds "goog-terraform-provisioned" to terraform_labels`, "add_terraform_attribution_label = false",
		"already has the planned values of labels and terraform_labels",
	} {
		if !strings.Contains(f.Advice.Summary, words) {
			t.Errorf("want %q in: %s", words, f.Advice.Summary)
		}
	}
}
