//go:build slow

package runner_test

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/runner"
)

// ignoringCheckout ignores an argument that an import loses, one that it keeps, and one that is not tried.
const ignoringCheckout = `-- go.mod --
module example.com/faulty
-- docs/thing.md --
` + "```hcl\nresource \"faulty_thing\" \"it\" { name = \"it\" }\n```" + `
-- provider/thing.go --
package provider

var resources = map[string]*schema.Resource{"faulty_thing": thing()}

func thing() *schema.Resource {
	return &schema.Resource{Delete: remove, Schema: map[string]*schema.Schema{
		"value": {Optional: true},
	}}
}
-- provider/thing_test.go --
package provider

import "github.com/hashicorp/terraform-plugin-sdk/v2/helper/resource"

func TestThing(t *testing.T) {
	resource.Test(t, resource.TestCase{ProviderFactories: factories, Steps: []resource.TestStep{{
		ResourceName: "faulty_thing.it", ImportStateVerify: true,
		ImportStateVerifyIgnore: []string{"val", "zone", "items"},
	}}})
}
`

// tokenSuite has a service that, like Nomad, starts only if its token is a UUID and is the same in both places.
const tokenSuite = `-- .git --
-- suite.hcl --
service "server" {
  setup   = [["sh", "-c", "echo 11111111-2222-3333-4444-555555555555 > token"]]
  command = ["sh", "-c", "grep -qx $SERVER_TOKEN token && python3 -c \"import uuid; uuid.UUID('$SERVER_TOKEN')\" && exec python3 -m http.server -b 127.0.0.1 ${self.port}"]
  env     = { SERVER_TOKEN = "11111111-2222-3333-4444-555555555555" }
}
`

func TestAuditReadsTheCheckoutAndWritesWhatRuns(t *testing.T) {
	t.Parallel()
	r := newFaultyRoot(t, `
resource "faulty_thing" "seed" { name = "seed" }
-- values.hcl --
values = {
  "faulty_thing.*"     = []
  "faulty_thing.value" = ["a"]
  "faulty_thing.zone"  = ["north"]
  "faulty_thing.fault" = ["lost-value"]
}
`)
	writeFiles(t, r.Dir+"/..", tokenSuite)
	what := runner.AuditOptions{
		Provider: "faulty", Paths: []string{r.Dir}, Types: []string{"faulty_thing"}, Values: filepath.Join(r.Dir, "values.hcl"),
		Examples: writeFiles(t, t.TempDir(), ignoringCheckout), Out: filepath.Join(t.TempDir(), "out"),
	}
	report, err := runner.Audit(t.Context(), what, r.Options)
	must(t, err)
	var got []string
	for _, f := range report.Scenarios[0].Findings {
		at := f.Declared
		if at == nil {
			at = f.Location
		}
		got = append(got, fmt.Sprintf("%s %s %s:%d known=%v", f.Group, f.Paths, path.Base(at.File), at.Line, f.Expected != ""))
	}
	want := []string{"import/drift/missing [value] thing.go:7 known=true", "import/stale-rule [zone] thing_test.go:8 known=false"}
	if difference := cmp.Diff(want, got); difference != "" {
		t.Fatalf("findings (-want +got):\n%s\n%s", difference, asJSON(t, report))
	}
	tests := 0
	for name, text := range contents(t, what.Out) {
		if strings.Contains(text, "11111111-2222") {
			t.Errorf("%s has the token:\n%s", name, text)
		}
		if strings.HasSuffix(name, "_test.go") && strings.Contains(text, "ProviderFactories: factories") {
			tests++
		}
	}
	if tests != len(want)-1 {
		t.Errorf("%d regression tests were written", tests)
	}
	first := report.Scenarios[0].Findings[0]
	wantErrors(t, runFolder(t, filepath.Dir(first.Location.File), r.Options), 2, "drift import faulty_thing.audit value")
}
