//go:build bench && linux

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// wrongBlocks writes one file with so many imports, each into a block with a wrong argument.
func wrongBlocks(b *testing.B, n int) string {
	b.Helper()
	var text strings.Builder
	text.WriteString("terraform {\n  required_providers {\n    random = { source = \"hashicorp/random\", version = \"3.9.0\" }\n  }\n}\n")
	for i := range n {
		fmt.Fprintf(&text, `
import {
  to = random_integer.n%[1]d
  id = "5,1,%[2]d"
}

resource "random_integer" "n%[1]d" {
  min = 1
  max = 9
}
`, i, 100+i)
	}
	root := b.TempDir()
	must(b, os.WriteFile(filepath.Join(root, "main.tf"), []byte(text.String()), 0o644))
	return root
}

// BenchmarkAdvice measures check on files of 100 and 400 blocks that all get an edit.
func BenchmarkAdvice(b *testing.B) {
	t := offlineTool(b)
	b.ReportMetric(0, "ns/op")
	for _, n := range []int{100, 400} {
		m, advised := t.measureCommand(b, "check", wrongBlocks(b, n)), 0
		for _, f := range m.report.Scenarios[0].Findings {
			if f.Advice != nil && f.Advice.Found && len(f.Advice.Edits) == 1 {
				advised++
			}
		}
		if advised != n {
			b.Fatalf("%d of %d blocks got an edit", advised, n)
		}
		b.ReportMetric(m.cpuSeconds, fmt.Sprint(n, "-cpu-s"))
		b.ReportMetric(m.peakMB, fmt.Sprint(n, "-peak-MB"))
		b.ReportMetric(m.commands(), fmt.Sprint(n, "-commands"))
	}
}
