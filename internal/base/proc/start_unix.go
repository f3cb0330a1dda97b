//go:build unix && !linux

package proc

import (
	"os/exec"
	"syscall"
)

// dieWithParent does nothing: the system has no parent-death signal.
func dieWithParent(*syscall.SysProcAttr) {}

// Start starts cmd in its own process group. On this system it outlives a kill -9 of us.
func Start(cmd *exec.Cmd) error {
	isolate(cmd)
	return cmd.Start()
}
