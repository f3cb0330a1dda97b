//go:build bench && linux

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// largeRoot has so many resources in state, each a block of its own, and imports a tenth as
// many. Each one in state depends on an import, and every other one changes.
func largeRoot(b *testing.B, size int) string {
	b.Helper()
	var config strings.Builder
	var stored []string
	for i := range size / 10 {
		fmt.Fprintf(&config, "import {\n  to = terraform_data.new%d\n  id = \"new-%[1]d\"\n}\nresource \"terraform_data\" \"new%[1]d\" {}\n", i)
	}
	for i := range size {
		fmt.Fprintf(&config, "resource \"terraform_data\" \"old%d\" {\n  input = %s\n  depends_on = [terraform_data.new%d]\n}\n", i, []string{"null", "1"}[i%2], i/10)
		stored = append(stored, fmt.Sprintf(`{"mode": "managed", "type": "terraform_data", "name": "old%d",
			"provider": "provider[\"terraform.io/builtin/terraform\"]", "instances": [{"attributes": {"id": "old-%[1]d"}}]}`, i))
	}
	dir := b.TempDir()
	must(b, os.WriteFile(filepath.Join(dir, "main.tf"), []byte(config.String()), 0o600))
	state := `{"version": 4, "serial": 1, "lineage": "bench", "resources": [` + strings.Join(stored, ",") + "]}"
	must(b, os.WriteFile(filepath.Join(dir, "terraform.tfstate"), []byte(state), 0o600))
	return dir
}

func BenchmarkCheckOfALargeState(b *testing.B) {
	t := newTool(b, os.Environ())
	for b.Loop() {
		for _, size := range []int{200, 2000} {
			m := t.measureCommand(b, "check", largeRoot(b, size))
			if s := m.report.Scenarios[0]; m.report.ExitCode() != 0 || len(s.Resources) != size/10 || len(s.Findings) != size/2 {
				b.Fatalf("want %d clean imports and %d knock-on warnings: %.2000s", size/10, size/2, fmt.Sprint(s))
			}
			b.ReportMetric(m.cpuSeconds, fmt.Sprintf("cpu-s/%d", size))
			b.ReportMetric(m.seconds, fmt.Sprintf("s/%d", size))
			b.ReportMetric(m.commands(), fmt.Sprintf("commands/%d", size))
		}
	}
}
