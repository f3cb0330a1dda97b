package depgraph_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/depgraph"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

func TestSetsAndIgnores(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"main.tf": `resource "t" "native" {
  constant = 1
  block {}
  dynamic "repeated" {
    for_each = [1]
    content {}
  }
  lifecycle { ignore_changes = [block] }
}`,
		"main.tf.json": `{"resource": {"t": {"json": {"constant": 1, "block": {},
  "dynamic": {"repeated": {"for_each": [1], "content": {}}}, "lifecycle": {"ignore_changes": ["block"]}}}}}`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	config, err := tfconfig.Load(dir, false)
	if err != nil {
		t.Fatal(err)
	}
	graph := depgraph.FromConfig(config)
	for _, addr := range []string{"t.native", "t.json"} {
		for _, argument := range []string{"constant", "block", "repeated", "absent"} {
			set, _ := graph.Sets(addr, argument)
			if ignored := graph.Ignores(addr, argument); set == (argument == "absent") || ignored != (argument == "block") {
				t.Errorf("%s.%s: set %t, ignored %t", addr, argument, set, ignored)
			}
		}
	}
}
