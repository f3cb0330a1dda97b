package proc

import (
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
)

func TestAFatalErrorDoesNotExit2(t *testing.T) {
	if os.Getenv("TEST_FATAL") != "" {
		AbortOnFatalError()
		new(sync.Mutex).Unlock()
	}
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env, cmd.Dir = append(os.Environ(), "TEST_FATAL=1"), t.TempDir()
	out, err := cmd.CombinedOutput()
	if err == nil || cmd.ProcessState.ExitCode() == 2 || !strings.Contains(string(out), "fatal error") {
		t.Errorf("got %v:\n%s", err, out)
	}
	if left, _ := os.ReadDir(cmd.Dir); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}
