//go:build slow

package runner_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

// The checkout has an example with a value that only its reader can supply, a test with two uses
// that no varied value reaches, and the pages of two types that do not import by their id.
const consulCheckout = `-- examples/a/main.tf --
resource "consul_acl_auth_method" "m" {
  name = "m"
  type = "kubernetes"
  config_json = jsonencode({ Host = "https://127.0.0.1:1", CACert = "put yours here", ServiceAccountJWT = "put yours here" })
}
-- docs/resources/node.md --
## Import

    $ terraform import consul_node.example node-name
-- consul/uses_test.go --
package consul

const uses = ~
resource "consul_key_prefix" "all" {
  path_prefix = ""
  subkey {
    path  = "foo"
    value = "1"
  }
}
resource "consul_acl_policy" "p" {
  name  = "by-name"
  rules = ""
}
resource "consul_acl_role" "r" {
  name     = "by-name"
  policies = [consul_acl_policy.p.name]
}~
-- values.hcl --
values = { "*.*" = [] }
`

func TestAuditOfConsulUsesItsCheckout(t *testing.T) {
	t.Parallel()
	suite, err := os.ReadFile(filepath.Join("..", "scenarios", "consul", "suite.hcl"))
	must(t, err)
	withoutIDs, _, _ := strings.Cut(string(suite), "\nimport ")
	checkout := writeFiles(t, t.TempDir(), strings.ReplaceAll(consulCheckout, "~", "`"))
	options := testOptions(t)
	options.Providers = map[string]string{"consul": "2.23.0"}
	report, err := runner.Audit(t.Context(), runner.AuditOptions{
		Provider: "consul", Paths: []string{writeFiles(t, t.TempDir(), "-- suite.hcl --\n"+withoutIDs)},
		Examples: checkout, Values: filepath.Join(checkout, "values.hcl"),
		Types: []string{"consul_acl_auth_method", "consul_acl_role", "consul_key_prefix", "consul_node"},
	}, options)
	must(t, err)
	found := strings.Join(describe(report, result.Error), "\n")
	for _, want := range []string{"drift import consul_acl_role.audit policies", "replace import consul_key_prefix.audit"} {
		if !strings.Contains(found, want) {
			t.Errorf("%q is not among:\n%s", want, found)
		}
	}
	wantCoverage(t, report, map[string]string{"consul_node": "importable"})
	reason := report.Coverage[0].Reason
	if !strings.Contains(reason, "examples/a/main.tf") || !strings.Contains(reason, "error parsing kubernetes ca cert") {
		t.Errorf("%s was not reached because %s", report.Coverage[0].Type, reason)
	}
}
