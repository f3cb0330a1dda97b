//go:build bench && linux

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

// uuids writes scenarios of so many random_uuid resources each.
func uuids(b *testing.B, scenarios, resources int) string {
	b.Helper()
	suite := b.TempDir()
	for i := range scenarios {
		dir := filepath.Join(suite, fmt.Sprint(i))
		must(b, os.Mkdir(dir, 0o755))
		must(b, os.WriteFile(filepath.Join(dir, "scenario.hcl"), nil, 0o644))
		must(b, os.WriteFile(filepath.Join(dir, "main.tf"), fmt.Appendf(nil, `terraform {
  required_providers {
    random = { source = "hashicorp/random", version = "3.9.0" }
  }
}
resource "random_uuid" "it" { count = %d }
`, resources), 0o644))
	}
	return suite
}

func offlineTool(b *testing.B) tool {
	b.Helper()
	testenv.Provider(b, testenv.Engine(b, engine), "hashicorp/random", "3.9.0")
	t := newTool(b, []string{"HOME=" + b.TempDir()})
	t.run(b, 1, uuids(b, 1, 1))
	return t
}

func BenchmarkResources(b *testing.B) {
	t := offlineTool(b)
	run := func(n int, flags ...string) measurement { return t.run(b, n, append(flags, uuids(b, 1, n))...) }
	five, fifty, many := run(5), run(50), run(500)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(fifty.seconds, "50-s")
	b.ReportMetric(many.seconds, "500-s")
	b.ReportMetric(many.seconds/fifty.seconds, "ratio")
	b.ReportMetric(run(500, "--no-host").seconds/run(50, "--no-host").seconds, "plain-engine-ratio")
	b.ReportMetric(five.commands(), "5-commands")
	b.ReportMetric(many.commands(), "500-commands")
	b.ReportMetric(many.peakMB, "peak-MB")
}

func BenchmarkScenarios(b *testing.B) {
	t := offlineTool(b)
	ten, hundred := t.run(b, 10, uuids(b, 10, 1)), t.run(b, 100, uuids(b, 100, 1))
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ten.seconds, "10-s")
	b.ReportMetric(hundred.seconds, "100-s")
	b.ReportMetric(hundred.seconds/ten.seconds, "ratio")
	b.ReportMetric(ten.peakMB, "10-peak-MB")
	b.ReportMetric(hundred.peakMB, "100-peak-MB")
	b.ReportMetric(float64(ten.peakFiles), "10-files")
	b.ReportMetric(float64(hundred.peakFiles), "100-files")
}
