package runner_test

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/output/report"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

// wantNoneOf looks in the patch, in each format of the report, and in the root module's configuration.
func wantNoneOf(t *testing.T, fixed *runner.Fixed, dir string, secrets ...string) {
	t.Helper()
	texts := map[string]string{"the patch": fixed.Patch}
	for _, format := range report.Formats() {
		var text strings.Builder
		must(t, report.Write(&text, format, fixed.Report, report.Options{}))
		texts[fmt.Sprint(format)] = text.String()
	}
	for path, text := range contents(t, dir) {
		if strings.HasSuffix(path, ".tf") {
			texts[path] = text
		}
	}
	for where, text := range texts {
		for _, secret := range secrets {
			if strings.Contains(text, secret) {
				t.Errorf("%s holds %s", where, secret)
			}
		}
	}
}

func TestFixWritesNoSecretInAnyForm(t *testing.T) {
	t.Parallel()
	inBase64 := base64.StdEncoding.EncodeToString([]byte("#!/bin/sh\nlogin made-up-db-password\n"))
	inHex := hex.EncodeToString([]byte("login made-up-db-password"))
	root := newFaultyRoot(t, `
variable "password" { sensitive = true }
resource "faulty_thing" "db" {
  name   = "db"
  secret = var.password
}
resource "faulty_thing" "replicas" {
  name   = "replicas"
  secret = "2"
}
`+thing("base64", "")+thing("hex", "")+thing("pair", "")+thing("subnet", "")+importOf("base64", "hex", "pair", "subnet")+`
-- terraform.tfvars --
password = "made-up-db-password"
`)
	root.Stock(t, map[string]string{
		"base64": `"value": "` + inBase64 + `"`, "hex": `"value": "` + inHex + `"`, "subnet": `"value": "10.0.2.0/24"`,
		"pair": `"value": "[{\"name\":\"DB_PASSWORD\",\"value\":\"qzx\"}]"`,
	})
	fixed := fixFolder(t, root.Dir, runner.FixOptions{Overrides: true}, root.Options)
	wantNoneOf(t, fixed, root.Dir, inBase64, inHex, "qzx")
	wantErrors(t, fixed.Report, 2,
		"drift import faulty_thing.base64 value", "drift import faulty_thing.hex value", "drift import faulty_thing.pair value")
	if !strings.Contains(fixed.Patch, `"10.0.2.0/24"`) {
		t.Errorf("a short secret kept the subnet from being fixed:\n%s", fixed.Patch)
	}
}
