package guard

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

func TestHostsBehindTheFence(t *testing.T) {
	for host, risky := range map[string]bool{
		`"localhost"`: false, `"127.0.0.1:5432"`: false, `"http://[::1]:${var.port}"`: false, `var.fallback`: false,
		`"db.invalid"`: true, `"127.0.0.1.invalid"`: true, `var.given`: true, `local.unknown`: true,
	} {
		t.Run(host, func(t *testing.T) {
			dir := t.TempDir()
			text := "variable \"fallback\" { default = \"127.0.0.1\" }\nvariable \"given\" { default = \"127.0.0.1\" }\nprovider \"db\" { host = " + host + " }"
			if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			config, err := tfconfig.Load(dir, false)
			if err != nil {
				t.Fatal(err)
			}
			if risk := Risk(config, true, map[string]cty.Value{"port": cty.NumberIntVal(1), "given": cty.StringVal("db.invalid")}); (risk != "") != risky {
				t.Errorf("got %q", risk)
			}
		})
	}
}
