package install_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/install"
)

func TestProviderVersions(t *testing.T) {
	const listed = `{"versions":[{"version":"1.10.0"},{"version":"2.0.0-rc1"},{"version":"1.2.0"},{"version":"odd"}]}`
	registry := newSite()
	registry.handle("/.well-known/terraform.json", http.RedirectHandler("/api/services", http.StatusFound).ServeHTTP)
	registry.put("/api/services", `{"providers.v1":"providers/","login.v1":{"client":"cli"}}`)
	registry.put("/api/providers/acme/widget/versions", listed)
	registry.put("/api/providers/acme/garbled/versions", "<html>")
	registry.put("/elsewhere/acme/widget/versions", `{"versions":[{"version":"7.0.0"}]}`)
	registry.handle("/api/providers/acme/private/versions", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer letmein" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, listed)
	})
	server := httptest.NewTLSServer(registry)
	defer server.Close()
	host := strings.TrimPrefix(server.URL, "https://")

	mirrorDir := t.TempDir()
	for _, file := range []string{"0.1.0/" + platform + "/x", "0.2.0/plan9_386/x", "terraform-provider-widget_0.3.0_" + platform + ".zip"} {
		write(filepath.Join(mirrorDir, host, "acme/widget", file), "")
	}
	expand := strings.NewReplacer("HOST", host, "MIRROR", mirrorDir).Replace

	for _, tc := range []struct {
		name, provider  string
		files           map[string]string // in the home folder
		want, wantError string
	}{
		{name: "by service discovery", provider: "widget", want: "[1.2.0 1.10.0]"},
		{name: "unknown provider", provider: "absent", wantError: "no release of HOST/acme/absent"},
		{name: "garbled reply", provider: "garbled", wantError: "reading https://HOST/api/providers/acme/garbled/versions"},
		{name: "no token", provider: "private", wantError: "401"},
		{name: "token from a login", provider: "private", want: "[1.2.0 1.10.0]",
			files: map[string]string{".terraform.d/credentials.tfrc.json": `{"credentials":{"HOST":{"token":"letmein"}}}`}},
		{name: "host block", provider: "widget", want: "[7.0.0]",
			files: map[string]string{".terraformrc": `host "HOST" { services = { "providers.v1" = "https://HOST/elsewhere/" } }`}},
		{name: "mirror alone", provider: "widget", want: "[0.1.0 0.3.0]",
			files: map[string]string{".terraformrc": `provider_installation { filesystem_mirror { path = "MIRROR" } }`}},
		{name: "mirror and registry", provider: "widget", want: "[0.1.0 0.3.0 1.2.0 1.10.0]",
			files: map[string]string{".terraformrc": `provider_installation { filesystem_mirror { path = "MIRROR" } direct {} }`}},
		{name: "registry excluded", provider: "widget", want: "[0.1.0 0.3.0]",
			files: map[string]string{".terraformrc": `provider_installation { filesystem_mirror { path = "MIRROR" } direct { exclude = ["HOST/acme/*"] } }`}},
		{name: "mirror for others", provider: "widget", want: "[1.2.0 1.10.0]",
			files: map[string]string{".terraformrc": `provider_installation { filesystem_mirror { path = "MIRROR" include = ["acme/*"] } direct {} }`}},
		{name: "the user's plugin folder", provider: "widget", want: "[0.9.0]",
			files: map[string]string{".terraform.d/plugins/HOST/acme/widget/0.9.0/" + platform + "/x": ""}},
		{name: "unknown kind of mirror", provider: "widget", wantError: "oci_mirror",
			files: map[string]string{".terraformrc": `provider_installation { oci_mirror { repository_template = "x" } }`}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			home := isolate(t)
			for file, text := range tc.files {
				write(filepath.Join(home, expand(file)), expand(text))
			}
			cache := open(t, t.TempDir(), install.Official)
			cache.UseTransport(server.Client().Transport)
			got, err := cache.ProviderVersions(t.Context(), terraform, tfaddr.MustParseProviderSource(host+"/acme/"+tc.provider))
			if tc.wantError != "" {
				wantError(t, err, expand(tc.wantError))
			} else if err != nil || fmt.Sprint(got) != tc.want {
				t.Errorf("got %v, %v; want %s", got, err, tc.want)
			}
		})
	}
}
