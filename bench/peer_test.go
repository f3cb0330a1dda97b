//go:build bench && linux

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// fixtures copies the ten fixtures away from the suite file that would give them
// a moto of their own.
func fixtures(b *testing.B) (dir string, paths []string) {
	b.Helper()
	dir = b.TempDir()
	must(b, os.CopyFS(dir, os.DirFS("../testdata/cases/aws/bench")))
	paths, err := filepath.Glob(filepath.Join(dir, "*"))
	must(b, err)
	return dir, paths
}

// warm returns the command with its caches warm, having shown that it finds drift.
func warm(b *testing.B, moto testenv.MotoServer) tool {
	b.Helper()
	testenv.Provider(b, testenv.Engine(b, engine), "hashicorp/aws", awsVersion)
	t, control := newTool(b, moto.Env), b.TempDir()
	must(b, os.CopyFS(control, os.DirFS("../testdata/cases/aws/key-pair")))
	if report := t.measure(b, control).report; report.ExitCode() != result.ExitFindings || report.Scenarios[0].Findings[0].Kind != result.KindReplace {
		b.Fatalf("the drifting control was not found: %+v", report)
	}
	_, paths := fixtures(b)
	t.run(b, len(paths), paths...)
	return t
}

// medianRun runs the ten fixtures three times.
func medianRun(b *testing.B, t tool) measurement {
	b.Helper()
	_, paths := fixtures(b)
	runs := []measurement{t.run(b, 10, paths...), t.run(b, 10, paths...), t.run(b, 10, paths...)}
	slices.SortFunc(runs, func(x, y measurement) int { return int(1000 * (x.seconds - y.seconds)) })
	return runs[1]
}

func BenchmarkAgainstPeer(b *testing.B) {
	moto := testenv.Moto(b)
	ours := medianRun(b, warm(b, moto))
	peer := runPeer(b, moto)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours.seconds, "ours-s")
	b.ReportMetric(peer, "peer-s")
	b.ReportMetric(peer/ours.seconds, "times-faster")
	b.ReportMetric(ours.peakMB, "peak-MB")
}

func runPeer(b *testing.B, moto testenv.MotoServer) (seconds float64) {
	b.Helper()
	terraform := testenv.Engine(b, engine)
	provider, work := testenv.Provider(b, terraform, "hashicorp/aws", awsVersion), b.TempDir()
	link := filepath.Join(work, "mirror", provider.Source.String(), awsVersion, runtime.GOOS+"_"+runtime.GOARCH)
	must(b, os.MkdirAll(filepath.Dir(link), 0o755))
	must(b, os.Symlink(provider.Dir, link))
	config := filepath.Join(work, "terraform.rc")
	must(b, os.WriteFile(config, fmt.Appendf(nil, "provider_installation {\n  filesystem_mirror { path = %q }\n}\n", filepath.Join(work, "mirror")), 0o600))
	dir, paths := fixtures(b)
	seconds, _ = timePeer(b, "TestRoundTrip", len(paths), append(slices.Clip(moto.Env),
		"TF_CLI_CONFIG_FILE="+config, "PEER_FIXTURES="+dir, "PEER_PROVIDER_VERSION="+awsVersion))
	return seconds
}

// timePeer runs one test of bench/peer, and requires so many fixtures to pass.
func timePeer(b *testing.B, test string, passes int, env []string) (seconds, cpuSeconds float64) {
	b.Helper()
	work := b.TempDir()
	binary := filepath.Join(work, "peer")
	goTool(b, "peer", "test", "-c", "-o", binary)
	cmd := exec.Command(binary, "-test.v", "-test.parallel", parallel, "-test.run", "^"+test+"$")
	cmd.Dir, cmd.Env = work, append(slices.Clip(env), "TF_ACC=1", "TF_ACC_TERRAFORM_PATH="+testenv.Engine(b, engine).Path, "CHECKPOINT_DISABLE=1")
	start := time.Now()
	out, err := cmd.CombinedOutput()
	if err != nil || strings.Count(string(out), "--- PASS: "+test+"/") != passes {
		b.Fatalf("the peer did not pass all fixtures: %v\n%s", err, out)
	}
	return time.Since(start).Seconds(), (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
}

// BenchmarkTenFixtures is our side alone, for tuning.
func BenchmarkTenFixtures(b *testing.B) {
	ours := medianRun(b, warm(b, testenv.Moto(b)))
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours.seconds, "s")
}

// BenchmarkColdCache includes fetching the engine, the provider and moto.
func BenchmarkColdCache(b *testing.B) {
	t := newTool(b, os.Environ())
	t.cache = b.TempDir()
	paths, err := filepath.Glob("../testdata/cases/aws/bench/*")
	must(b, err)
	cold := t.run(b, 10, paths...)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(cold.seconds, "s")
	b.ReportMetric(cold.peakMB, "peak-MB")
}
