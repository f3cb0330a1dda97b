//go:build slow

package runner_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

// The seed has only what is required, so the values come from the schema alone.
func TestAuditFindsVaultsFaultsUnaided(t *testing.T) {
	t.Parallel()
	suite, err := os.ReadFile(filepath.Join("..", "scenarios", "vault", "suite.hcl"))
	must(t, err)
	dir := writeFiles(t, t.TempDir(), `
terraform {
  required_providers {
    vault = { source = "hashicorp/vault", version = "5.9.0" }
  }
}
resource "vault_mount" "keys" {
  path = "keys"
  type = "transit"
}
resource "vault_transit_secret_backend_key" "mail" {
  backend = vault_mount.keys.path
  name    = "mail"
}
-- suite.hcl --
`+string(suite))
	options := testOptions(t)
	options.Approve = nil
	report, err := runner.Audit(t.Context(), runner.AuditOptions{Provider: "vault", Paths: []string{dir}, Types: []string{"*_transit_secret_backend_key"}}, options)
	must(t, err)
	for _, want := range []string{
		"replace import vault_transit_secret_backend_key.audit context",
		"drift replan vault_transit_secret_backend_key.audit min_encryption_version",
	} {
		if found := describe(report, result.Error); !slices.Contains(found, want) {
			t.Errorf("%q is not among %q", want, found)
		}
	}
	wantCoverage(t, report, map[string]string{
		"vault_transit_secret_backend_key.deletion_allowed": "verified", "vault_transit_secret_backend_key.exportable": "verified",
	})
}

func TestAuditGoesOnAfterACreateThatHangs(t *testing.T) {
	t.Parallel()
	r := newFaultyRoot(t, `resource "faulty_thing" "seed" { name = "seed" }
-- values.hcl --
values = {
  "faulty_thing.*"     = []
  "faulty_thing.fault" = ["hang-on-create", "perpetual-diff"]
}
`)
	r.Options.Timeout = 40 * time.Second
	what := runner.AuditOptions{Provider: "faulty", Paths: []string{r.Dir}, Types: []string{"faulty_thing"}, Values: filepath.Join(r.Dir, "values.hcl")}
	report, err := runner.Audit(t.Context(), what, r.Options)
	must(t, err)
	wantErrors(t, report, 2, "drift replan faulty_thing.audit value")
}

func TestAuditDoesNotBlameTheImporterForAnExpiredObject(t *testing.T) {
	t.Parallel()
	r := newFaultyRoot(t, `resource "faulty_thing" "seed" { name = "seed" }`)
	what := runner.AuditOptions{Provider: "faulty", Paths: []string{r.Dir}, Types: []string{"faulty_expiring"}}
	report, err := runner.Audit(t.Context(), what, r.Options)
	must(t, err)
	wantErrors(t, report, 1)
	wantCoverage(t, report, map[string]string{"faulty_expiring": "unknown"})
}
