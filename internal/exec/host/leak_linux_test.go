package host

import (
	"bufio"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/tfroundtrip/tfroundtrip/internal/base/proc"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

func (f *fake) processes() int { return len(proc.WithEnv("FAKE", f.config.Dir)) }

func gone(path string) bool {
	_, err := os.Stat(path)
	return os.IsNotExist(err)
}

func openFiles() int {
	entries, _ := os.ReadDir("/proc/self/fd")
	return len(entries)
}

func TestAHundredHostsLeaveNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts a hundred providers")
	}
	f := newFake(t, "").warm()
	goroutines, files := goleak.IgnoreCurrent(), openFiles()
	for i := range 100 {
		f.setFaults([]string{"", "grandchild", "panic-in-ApplyResourceChange"}[i%3])
		conn := f.start().connect()
		if i%4 > 0 {
			f.call(conn, protocol.ConfigureProvider, "a")
			f.call(conn, "ApplyResourceChange", "fake_used")
			f.Restart()
		}
		f.Close()
		conn.Close()
		if !gone(f.socketDir.path) {
			t.Fatalf("%s is left", f.socketDir.path)
		}
	}
	Eventually(t, "no process is left", func() bool { return f.processes() == 0 })
	Eventually(t, "all files are closed", func() bool { return openFiles() <= files })
	Eventually(t, "all goroutines have ended", func() bool { return goleak.Find(goroutines) == nil })
}

func TestIdleProcessesAreBounded(t *testing.T) {
	f := newFake(t, "").start()
	inUse := f.connect()
	f.call(inUse, protocol.ConfigureProvider, "in use")
	for i := range 3 * maxIdle {
		conn := f.connect()
		f.call(conn, protocol.ConfigureProvider, strconv.Itoa(i))
		conn.Close()
	}
	// One is in use, and the last two may have been when the last was added.
	Eventually(t, "idle processes have ended", func() bool { return f.processes() <= maxIdle+3 })
	f.call(inUse, "ReadResource", "fake_used")
	if f.served("ReadResource")[0] != f.served(protocol.ConfigureProvider)[0] {
		t.Error("the process in use was replaced")
	}
}

func TestSocketsArePrivateWhateverTheTemporaryFolder(t *testing.T) {
	f := newFake(t, "")
	long := filepath.Join(t.TempDir(), strings.Repeat("dossier é ", 12))
	f.must(os.Mkdir(long, 0o700))
	t.Setenv("TMPDIR", long)
	addr := f.start().Reattach()["example.com/a/fake"].Addr
	info, err := os.Stat(filepath.Dir(addr.String))
	f.must(err)
	if addr.Network != "unix" || info.Mode().Perm() != 0o700 {
		t.Errorf("%+v is in a folder of mode %v", addr, info.Mode())
	}
}

func TestCancellingStartEndsTheProvider(t *testing.T) {
	f := newFake(t, "hang-at-start")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	failed := make(chan error, 1)
	go func() {
		_, err := Start(ctx, f.config)
		failed <- err
	}()
	Eventually(t, "the provider runs", func() bool { return f.processes() == 1 })
	cancel()
	if err := <-failed; !errors.Is(err, context.Canceled) || f.processes() > 0 {
		t.Errorf("error %v, %d processes", err, f.processes())
	}
}

func TestNothingIsLeftAfterKill9(t *testing.T) {
	f := newFake(t, "grandchild")
	victim := exec.CommandContext(t.Context(), os.Args[0])
	victim.Env = []string{"HOST_TEST_VICTIM=" + f.config.Dir}
	stdout, err := victim.StdoutPipe()
	f.must(err)
	f.must(proc.Start(victim))
	sockets, err := bufio.NewReader(stdout).ReadString('\n')
	f.must(err)
	Eventually(t, "the provider and its child run", func() bool { return f.processes() == 2 })
	f.must(proc.KillGroup(victim.Process.Pid))
	_ = victim.Wait()
	Eventually(t, "processes and sockets are gone", func() bool { return f.processes() == 0 && gone(strings.TrimSpace(sockets)) })
}
