package proc

import (
	"crypto/rand"
	"net"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"
)

const markKey = "PROC_TEST_MARK"

func startMarked(t *testing.T, mark string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env = append(os.Environ(), markKey+"="+mark)
	if err := Start(cmd); err != nil {
		t.Error(err)
	}
	t.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	return cmd
}

func awaitMarked(t *testing.T, mark string, count int) []int {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(5 * time.Millisecond) {
		pids := WithEnv(markKey, mark)
		if len(pids) == count {
			return pids
		}
		if time.Now().After(deadline) {
			t.Fatalf("marked processes: %v, want %d", pids, count)
		}
	}
}

func endedBy(cmd *exec.Cmd) syscall.Signal {
	_ = cmd.Wait()
	return cmd.ProcessState.Sys().(syscall.WaitStatus).Signal()
}

func TestKillGroupEndsChildrenAndNothingElse(t *testing.T) {
	mark := rand.Text()
	other := startMarked(t, mark+"x", "sleep", "60")
	cmd := startMarked(t, mark, "sh", "-c", "sleep 60 & wait")
	if pids := awaitMarked(t, mark, 2); slices.Contains(pids, other.Process.Pid) {
		t.Error("a longer value matched the mark")
	}
	if err := KillGroup(cmd.Process.Pid); err != nil {
		t.Fatal(err)
	}
	awaitMarked(t, mark, 0)
	awaitMarked(t, mark+"x", 1)
}

func TestChildOutlivesTheThreadThatAskedForIt(t *testing.T) {
	mark := rand.Text()
	started := make(chan *exec.Cmd)
	var thread int
	go func() {
		runtime.LockOSThread() // never unlocked, so the thread ends
		thread = syscall.Gettid()
		started <- startMarked(t, mark, "sleep", "60")
	}()
	cmd := <-started
	// Go keeps the main thread, whose ID is that of the process.
	for thread != os.Getpid() && syscall.Tgkill(os.Getpid(), thread, 0) == nil {
		runtime.Gosched()
	}
	if err := Interrupt(cmd.Process.Pid); err != nil {
		t.Fatal(err)
	}
	if got := endedBy(cmd); got != syscall.SIGINT {
		t.Errorf("ended by %v, want an interrupt", got)
	}
}

func TestChildDiesWithItsParent(t *testing.T) {
	if mark := os.Getenv(markKey); mark != "" {
		_ = startMarked(t, mark+"child", "sleep", "60").Wait()
		return
	}
	mark := rand.Text()
	parent := startMarked(t, mark, os.Args[0], "-test.run=^"+t.Name()+"$")
	awaitMarked(t, mark+"child", 1)
	if err := Kill(parent.Process.Pid); err != nil {
		t.Fatal(err)
	}
	awaitMarked(t, mark+"child", 0)
}

func TestPeers(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	conn, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if got := Peers([]int{os.Getpid()}); !slices.Equal(got, []string{listener.Addr().String()}) || Peers(nil) != nil {
		t.Errorf("got %v, want %s", got, listener.Addr())
	}
}

func TestPidsThatMeanManyProcessesAreRefused(t *testing.T) {
	for _, pid := range []int{-1, 0, 1} {
		// Signal 0 delivers nothing, should the guard ever fail.
		if signal(pid, pid, 0) == nil {
			t.Errorf("pid %d was accepted", pid)
		}
	}
}
