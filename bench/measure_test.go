//go:build bench && linux

package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
)

const (
	engine     = "terraform@1.15.5"
	awsVersion = "6.46.0"
	// parallel is how many fixtures each tool runs at once.
	parallel = "2"
)

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func goTool(b *testing.B, dir string, args ...string) {
	b.Helper()
	cmd := exec.Command("go", args...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("go %v: %v\n%s", args, err, out)
	}
}

// tool runs the command, built from this checkout. To compare with another release, set
// TFROUNDTRIP_BENCH_BINARY to its absolute path.
type tool struct {
	binary, cache string
	env           []string
}

func newTool(b *testing.B, env []string) tool {
	b.Helper()
	t := tool{binary: filepath.Join(b.TempDir(), "tfroundtrip"), cache: testenv.CacheDir(b), env: env}
	if other := os.Getenv("TFROUNDTRIP_BENCH_BINARY"); other != "" {
		t.binary = other
		return t
	}
	goTool(b, "..", "build", "-o", t.binary, "./cmd/tfroundtrip")
	return t
}

// measurement is of one run. The CPU time and the peaks are those of the command's own process.
type measurement struct {
	report                      result.Report
	seconds, cpuSeconds, peakMB float64
	peakFiles                   int
}

var peakMemory = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)

// run requires that exactly so many resources are verified and clean.
func (t tool) run(b *testing.B, verified int, args ...string) measurement {
	b.Helper()
	m := t.measure(b, args...)
	passed := 0
	for _, s := range m.report.Scenarios {
		for _, r := range s.Resources {
			if r.Status == result.Passed {
				passed++
			}
		}
	}
	if passed != verified || m.report.ExitCode() != result.ExitClean {
		b.Fatalf("%d resources passed, want %d: %+v", passed, verified, m.report)
	}
	return m
}

// measure is of the run command.
func (t tool) measure(b *testing.B, args ...string) measurement {
	b.Helper()
	return t.measureCommand(b, "run", append([]string{"--auto-approve", "--parallel", parallel}, args...)...)
}

func (t tool) measureCommand(b *testing.B, command string, args ...string) measurement {
	b.Helper()
	return t.measureArgs(b, append([]string{
		command, "--format", "json", "--source", "conda-forge", "--cache-dir", t.cache, "--engine", engine,
	}, args...)...)
}

// measureArgs takes the whole command line, which must ask for a report in JSON.
func (t tool) measureArgs(b *testing.B, args ...string) (m measurement) {
	b.Helper()
	cmd := exec.Command(t.binary, args...)
	var stdout, stderr bytes.Buffer
	cmd.Env, cmd.Stdout, cmd.Stderr = slices.Concat(t.env, []string{"TFROUNDTRIP_STATE_DIR=" + b.TempDir()}), &stdout, &stderr
	start := time.Now()
	must(b, cmd.Start())
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // The report tells how it went.
		m.seconds = time.Since(start).Seconds()
		close(ended)
	}()
	for {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
		if found := peakMemory.FindSubmatch(status); found != nil {
			kilobytes, _ := strconv.ParseFloat(string(found[1]), 64)
			m.peakMB = max(m.peakMB, kilobytes/1000)
		}
		m.cpuSeconds = max(m.cpuSeconds, ownCPU(cmd.Process.Pid))
		files, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", cmd.Process.Pid))
		m.peakFiles = max(m.peakFiles, len(files))
		select {
		case <-time.After(25 * time.Millisecond):
		case <-ended:
			if err := json.Unmarshal(stdout.Bytes(), &m.report); err != nil {
				b.Fatalf("%v\n%s", err, &stderr)
			}
			return m
		}
	}
}

func (m measurement) commands() float64 {
	return float64(len(m.report.Scenarios[0].Timings.Commands))
}

// ownCPU gives the seconds that a running process has used, without its children.
func ownCPU(pid int) (seconds float64) {
	const ticksPerSecond, userField, systemField = 100, 13, 14
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if fields := bytes.Fields(stat); len(fields) > systemField {
		for _, field := range fields[userField : systemField+1] {
			ticks, _ := strconv.ParseFloat(string(field), 64)
			seconds += ticks / ticksPerSecond
		}
	}
	return seconds
}
