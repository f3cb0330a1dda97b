//go:build bench && linux

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

// checkoutWithTests writes a provider's checkout whose one Go test has n steps. Each sets another
// value, and the last has a fault, which shows that the audit read and judged them.
func checkoutWithTests(b *testing.B, n int) string {
	b.Helper()
	var steps strings.Builder
	for i := range n {
		fault := map[bool]string{false: "null", true: `"lost-value"`}[i == n-1]
		fmt.Fprintf(&steps, "{Config: fmt.Sprintf(config, %d, %q)},\n", i, fault)
	}
	dir := b.TempDir()
	for name, text := range map[string]string{
		"values.hcl": `values = { "*.*" = [] }`,
		"thing_test.go": "package p\nconst config = `resource \"faulty_thing\" \"it\" {\nname = \"it\"\nvalue = \"v%d\"\nfault = %s\n}`\n" +
			"func TestThing() { run([]Step{\n" + steps.String() + "}) }\n",
	} {
		must(b, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return dir
}

// BenchmarkTestConfigurationsAgainstInProcessPeer takes 100 configurations through the round trip. The
// audit's time includes its search for a seed, and the run that confirms the one finding.
func BenchmarkTestConfigurationsAgainstInProcessPeer(b *testing.B) {
	const n = 100
	env := []string{"HOME=" + b.TempDir(), "HTTPS_PROXY=http://127.0.0.1:9", "HTTP_PROXY=http://127.0.0.1:9", "NO_PROXY=127.0.0.1,localhost"}
	t, provider, checkout := newTool(b, env), "--provider=faulty="+testenv.Faulty(b, testenv.FaultyBuild{}), checkoutWithTests(b, n)
	before := childrenCPU(b)
	ours := t.measureCommand(b, "audit", "faulty", smallFixtures(b, 1, "null"), provider, "--auto-approve", "--parallel", parallel,
		"--type", "faulty_thing", "--examples", checkout, "--values", filepath.Join(checkout, "values.hcl"))
	oursCPU, variants := childrenCPU(b)-before, 0
	for _, note := range ours.report.Notes {
		_, _ = fmt.Sscanf(note, "Tried %d variants", &variants) // Only one note has the count.
	}
	if findings := ours.report.Scenarios[0].Findings; variants < n || len(findings) != 1 || !slices.Contains(findings[0].Paths, "value") {
		b.Fatalf("not all configurations were judged: %+v", ours.report)
	}
	peer, peerCPU := timePeer(b, "TestInProcess", n, append(env, "PEER_FIXTURES="+smallFixtures(b, n, "null")))
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours.seconds, "ours-s")
	b.ReportMetric(peer, "peer-s")
	b.ReportMetric(peer/ours.seconds, "times-faster")
	b.ReportMetric(oursCPU, "ours-cpu-s")
	b.ReportMetric(peerCPU, "peer-cpu-s")
}
