//go:build linux && slow

package main

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

// The unit leaves ttl to the default of a module that other units share.
func TestAdviceNamesAUnitsInputsAndNoSharedDefault(t *testing.T) {
	const engine = "terraform@1.15.5"
	vault := testenv.Vault(t)
	testenv.Provider(t, testenv.Engine(t, engine), "hashicorp/vault", testenv.VaultProviderVersion)
	s := unitStage(t, "")
	s.env = append(s.env, "VAULT_ADDR="+vault.URL, "VAULT_TOKEN="+vault.Token)
	s.must(os.CopyFS(s.dir, os.DirFS(filepath.Join("..", "..", "testdata", "edits", "terragrunt-advice"))))
	for _, call := range [][2]string{
		{"sys/auth/approle", `{"type": "approle"}`},
		{"auth/approle/role/reader", `{"token_policies": "reader", "token_ttl": 900}`},
	} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, vault.URL+"/v1/"+call[0], strings.NewReader(call[1]))
		s.must(err)
		request.Header.Set("X-Vault-Token", vault.Token)
		reply, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
		s.must(err)
		s.must(reply.Body.Close())
	}
	f := s.start("check", "live/reader", "--engine", engine, "--no-probe").ends(2).Scenarios[0].Findings[0]
	if a := f.Advice; !a.Found || a.Diff != "" || len(a.Variables) != 1 ||
		!strings.Contains(a.Summary, "set ttl to 900 in the inputs of live/reader/terragrunt.hcl") {
		t.Errorf("want the unit's inputs named, and no diff: %+v", *a)
	}
}
