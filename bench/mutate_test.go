//go:build bench && linux

package bench

import (
	"flag"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/tfroundtrip/tfroundtrip/result"
)

var libraryRecordings = flag.String("recordings", "", "a folder with recordings of scenarios/aws, to save making them")

// childrenCPU gives the seconds used so far by ended child processes, and by theirs.
func childrenCPU(b *testing.B) float64 {
	b.Helper()
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

// BenchmarkMutate searches every AWS scenario of the library. The rates count the whole
// command: starting providers, the unchanged replays, and confirming each crash.
func BenchmarkMutate(b *testing.B) {
	t, dir := newTool(b, os.Environ()), *libraryRecordings
	if dir == "" {
		dir = b.TempDir()
		t.measure(b, filepath.Join("..", "scenarios", "aws"), "--record", dir, "--no-probe", "--no-advice")
	}
	before := childrenCPU(b)
	m := t.measureCommand(b, "mutate", dir)
	cpuSeconds := childrenCPU(b) - before

	var tried, crashes float64
	for _, s := range m.report.Scenarios {
		if s.Status == result.Errored || s.Mutations == nil || s.Mutations.Tried < s.Mutations.Total {
			b.Fatalf("%s was not searched to the end: %s", s.Name, s.Reason)
		}
		tried, crashes = tried+float64(s.Mutations.Tried), crashes+float64(len(s.Findings))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(tried, "mutations")
	b.ReportMetric(crashes, "crashes")
	b.ReportMetric(tried/m.seconds, "mutations/s")
	b.ReportMetric(tried/cpuSeconds, "mutations/cpu-s")
	b.ReportMetric(m.peakMB, "own-MB")
}
