//go:build bench && linux

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

// smallFixtures writes so many fixtures of one resource each, for the test provider.
// Only main.tf goes to the peer, which supplies the provider itself.
func smallFixtures(b *testing.B, n int, fault string) string {
	b.Helper()
	suite := b.TempDir()
	for i := range n {
		dir := filepath.Join(suite, fmt.Sprint(i))
		must(b, os.Mkdir(dir, 0o755))
		for name, text := range map[string]string{
			"scenario.hcl": "",
			"versions.tf":  fmt.Sprintf("terraform {\n  required_providers {\n    faulty = { source = %q }\n  }\n}\n", testenv.FaultySource),
			"main.tf": fmt.Sprintf("provider \"faulty\" {\n  store = %q\n}\n\nresource \"faulty_thing\" \"it\" {\n  name  = \"it\"\n  value = \"one\"\n  fault = %s\n}\n",
				b.TempDir(), fault),
		} {
			must(b, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
		}
	}
	return suite
}

// BenchmarkAgainstInProcessPeer is the comparison that suits terraform-plugin-testing
// best: a small provider, which runs in the test's own process.
func BenchmarkAgainstInProcessPeer(b *testing.B) {
	const n, turns = 10, 9
	env := []string{"HOME=" + b.TempDir(), "HTTPS_PROXY=http://127.0.0.1:9", "HTTP_PROXY=http://127.0.0.1:9", "NO_PROXY=127.0.0.1,localhost"}
	t, provider := newTool(b, env), "--provider=faulty="+testenv.Faulty(b, testenv.FaultyBuild{})
	if report := t.measure(b, provider, smallFixtures(b, 1, `"lost-value"`)).report; len(report.Scenarios[0].Findings) == 0 {
		b.Fatalf("the drifting control was not found: %+v", report)
	}
	var ours, peer []float64
	for range turns {
		ours = append(ours, t.run(b, n, provider, smallFixtures(b, n, "null")).seconds)
		seconds, _ := timePeer(b, "TestInProcess", n, append(env, "PEER_FIXTURES="+smallFixtures(b, n, "null")))
		peer = append(peer, seconds)
	}
	slices.Sort(ours)
	slices.Sort(peer)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours[turns/2], "ours-s")
	b.ReportMetric(peer[turns/2], "peer-s")
	b.ReportMetric(peer[turns/2]/ours[turns/2], "times-faster")
}
