package service

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func awaitDeath(t *testing.T, pid int) {
	t.Helper()
	for range 500 {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		if err != nil || strings.Contains(string(stat), ") Z ") {
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
	t.Errorf("process %d is still running", pid)
}

func TestCloseStopsTheWholeGroup(t *testing.T) {
	pool := newPool(t, PoolOptions{})
	running := must(pool.Get(t.Context(), playing("serve")))
	server := running.instance.server.cmd.Process.Pid
	if must(syscall.Getpgid(server)) == syscall.Getpgrp() {
		t.Error("the service is in our process group, where Ctrl-C would reach it")
	}
	_, child := ask(running, "/fork")
	if err := pool.Close(); err != nil {
		t.Error(err)
	}
	awaitDeath(t, server)
	awaitDeath(t, must(strconv.Atoi(child)))
}

func TestServiceDiesWithItsOwner(t *testing.T) {
	argv := role("owner")
	owner := exec.Command(argv[0], argv[1:]...)
	owner.Env = append(os.Environ(), "TMPDIR="+t.TempDir())
	output := must(owner.StdoutPipe())
	if err := owner.Start(); err != nil {
		t.Fatal(err)
	}
	var server int
	_, err := fmt.Fscan(output, &server)
	_ = owner.Process.Kill()
	_ = owner.Wait()
	if err != nil {
		t.Fatal(err)
	}
	awaitDeath(t, server)
}
