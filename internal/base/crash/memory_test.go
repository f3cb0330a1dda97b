//go:build slow

package crash

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
)

// TestTriageReadsAGigabyteInLittleMemory measures all the memory that the
// process has ever taken from the system.
func TestTriageReadsAGigabyteInLittleMemory(t *testing.T) {
	const size, limit = 1 << 30, 100e6
	healthy, crash := readLog(t, "no-crash-debug"), readLog(t, "terraform-plain")
	oneLine, filler := strings.ReplaceAll(healthy, "\n", " "), strings.Repeat("x", 1<<16)
	deep := strings.Repeat("\n"+goroutineOf("main.idle", "/b/main.go"), 1500)
	for name, chunk := range map[string]func(int) string{
		"a debug log on one line": func(int) string { return oneLine },
		"one word":                func(int) string { return filler },
		"one crash again":         func(int) string { return crash },
		"distinct crashes with big stacks": func(i int) string {
			return "panic: oops\n\n" + goroutineOf(fmt.Sprintf("main.f%d", i), "/b/main.go") + deep
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, w := io.Pipe()
			defer r.Close()
			go func() {
				var err error
				for i, written, n := 0, 0, 0; written < size && err == nil; i, written = i+1, written+n {
					n, err = io.WriteString(w, chunk(i))
				}
				w.CloseWithError(err)
			}()
			var triage Triage
			if err := triage.Add("log", io.MultiReader(strings.NewReader(readLog(t, "aws-import")), r)); err != nil {
				t.Fatal(err)
			}
			if triage.Report().ExitCode() != 2 {
				t.Error("the crash was missed")
			}
			var stats runtime.MemStats
			runtime.ReadMemStats(&stats)
			t.Logf("%d MB", stats.Sys/1e6)
			if stats.Sys > limit {
				t.Error("that is too much memory")
			}
		})
	}
}
