package proc

import (
	"errors"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// isolate gives cmd a process group of its own, out of reach of a console's
// Ctrl-C.
func isolate(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.CreationFlags |= windows.CREATE_NEW_PROCESS_GROUP
}

// job kills its members when its last handle closes, which is when we end.
var job = sync.OnceValues(func() (windows.Handle, error) {
	handle, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(handle, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	return handle, err
})

// Start starts cmd in its own process group. It is killed when we die, unless
// the job that we run in forbids that.
func Start(cmd *exec.Cmd) error {
	isolate(cmd)
	if err := cmd.Start(); err != nil {
		return err
	}
	if handle, err := job(); err == nil {
		_ = cmd.Process.WithHandle(func(process uintptr) {
			_ = windows.AssignProcessToJobObject(handle, windows.Handle(process))
		})
	}
	return nil
}

// KillGroup kills a process and its descendants. One that is gone already is no
// error.
func KillGroup(pid int) error {
	return taskkill(pid, "/T")
}

// Kill kills one process. One that is gone already is no error.
func Kill(pid int) error {
	return taskkill(pid)
}

func taskkill(pid int, flags ...string) error {
	const notFound = 128
	err := exec.Command("taskkill", append(flags, "/F", "/PID", strconv.Itoa(pid))...).Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == notFound {
		return nil
	}
	return err
}

// Interrupt sends Ctrl-Break to the group of a process made by Start, which a Go
// program sees as an interrupt.
func Interrupt(pid int) error {
	// Group 0 is every process on the console.
	if pid <= 0 {
		return syscall.EINVAL
	}
	return windows.GenerateConsoleCtrlEvent(windows.CTRL_BREAK_EVENT, uint32(pid))
}

// KillOrphans does nothing: the ID of an ended process may be another's by now.
// What it left is killed with our job.
func KillOrphans(int) {}
