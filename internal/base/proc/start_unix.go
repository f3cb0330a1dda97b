//go:build unix && !linux

package proc

import (
	"os/exec"
	"syscall"
)

// dieWithParent does nothing: the system has no parent-death signal.
func dieWithParent(*syscall.SysProcAttr) {}

// Start isolates cmd and starts it. On this system it outlives a kill -9 of us.
func Start(cmd *exec.Cmd) error {
	Isolate(cmd)
	return cmd.Start()
}
