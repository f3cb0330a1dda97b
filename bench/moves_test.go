//go:build bench && linux

package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// renamedBlocks writes a root whose state has so many resources, each under another name than its block.
func renamedBlocks(b *testing.B, n int) string {
	b.Helper()
	var config strings.Builder
	var resources []json.RawMessage
	config.WriteString("terraform {\n  required_providers {\n    random = { source = \"hashicorp/random\", version = \"3.9.0\" }\n  }\n}\n")
	for i := range n {
		fmt.Fprintf(&config, "\nresource \"random_integer\" \"new%d\" {\n  min = 1\n  max = %d\n}\n", n-i, 100+i)
		resources = append(resources, fmt.Appendf(nil, `{"mode": "managed", "type": "random_integer", "name": "old%d",
			"provider": "provider[\"registry.terraform.io/hashicorp/random\"]",
			"instances": [{"schema_version": 0, "attributes": {"id": "5", "result": 5, "min": 1, "max": %d}}]}`, i, 100+i))
	}
	state, err := json.Marshal(map[string]any{"version": 4, "serial": 1, "lineage": "bench", "resources": resources})
	must(b, err)
	root := b.TempDir()
	must(b, os.WriteFile(filepath.Join(root, "main.tf"), []byte(config.String()), 0o644))
	must(b, os.WriteFile(filepath.Join(root, "terraform.tfstate"), state, 0o600))
	return root
}

// BenchmarkRenames compares the search for 1,000 moved blocks with a check of the root that has them.
func BenchmarkRenames(b *testing.B) {
	const renamed, limit = 1000, 3
	t, root := offlineTool(b), renamedBlocks(b, renamed)
	check := func(name string) (result.Report, float64) {
		before := childrenCPU(b)
		m := t.measureCommand(b, "check", "--no-changes", root)
		cpu := childrenCPU(b) - before
		b.ReportMetric(cpu, name+"-cpu-s")
		b.ReportMetric(m.cpuSeconds, name+"-own-cpu-s")
		b.ReportMetric(m.seconds, name+"-s")
		b.ReportMetric(m.commands(), name+"-commands")
		return m.report, cpu
	}
	b.ReportMetric(0, "ns/op")
	report, searching := check("search")
	var blocks strings.Builder
	for _, f := range report.Scenarios[0].Findings {
		if f.Action == "delete" && f.Advice != nil && f.Advice.Found {
			blocks.WriteString(f.Advice.Edits[0].NewText)
		}
	}
	must(b, os.WriteFile(filepath.Join(root, "moves.tf"), []byte(blocks.String()), 0o644))
	report, checking := check("result")
	if report.ExitCode() != result.ExitClean || len(report.Scenarios[0].Resources) != renamed {
		b.Fatalf("with the advised blocks: exit %d, %d findings", report.ExitCode(), len(report.Scenarios[0].Findings))
	}
	b.ReportMetric(searching/checking, "ratio")
	if searching > limit*checking {
		b.Errorf("the search took %.1f s and the check %.1f s; the limit is %d times as long", searching, checking, limit)
	}
}
