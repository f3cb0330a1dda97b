//go:build unix

package proc

import (
	"errors"
	"os/exec"
	"syscall"
)

// isolate gives cmd a process group of its own, out of reach of a terminal's
// Ctrl-C. Where the system allows, the process is killed when we die.
func isolate(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	// A new session is a new group too, and asking for both is an error.
	cmd.SysProcAttr.Setpgid = !cmd.SysProcAttr.Setsid
	dieWithParent(cmd.SysProcAttr)
}

// KillGroup kills a process made by Start, and the children in its group. A group
// that is gone already is no error.
func KillGroup(pid int) error {
	return signal(pid, -pid, syscall.SIGKILL)
}

// Kill kills one process. One that is gone already is no error.
func Kill(pid int) error {
	return signal(pid, pid, syscall.SIGKILL)
}

// Interrupt sends one SIGINT to the process alone, not to its children. A
// process that is gone already is no error.
func Interrupt(pid int) error {
	return signal(pid, pid, syscall.SIGINT)
}

func signal(pid, target int, sig syscall.Signal) error {
	// To kill(2), 0 is our own group and -1 is everything.
	if pid <= 1 {
		return syscall.EINVAL
	}
	if err := syscall.Kill(target, sig); !errors.Is(err, syscall.ESRCH) {
		return err
	}
	return nil
}

// KillOrphans kills what is left of the group of a process that was made by Start
// and has just ended.
func KillOrphans(pid int) { _ = KillGroup(pid) }
