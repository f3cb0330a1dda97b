package proc

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// These are the versions of Landlock, Linux's sandbox for unprivileged programs,
// from which it can limit each kind of socket.
const (
	landlockTCP             = 4
	landlockAbstractSockets = 6
	landlockUnixSockets     = 9
)

const (
	fileWrites = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	allWrites  = fileWrites | unix.LANDLOCK_ACCESS_FS_REFER | unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SYM | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK |
		unix.LANDLOCK_ACCESS_FS_MAKE_FIFO | unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK
)

// landlockVersion is 0 where the kernel lacks Landlock or has it switched off.
func landlockVersion() uintptr {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return version
}

// CanConfine reports whether the kernel can enforce Limits, as Linux 6.7 and later can.
func CanConfine() bool { return landlockVersion() >= landlockTCP }

// StartConfined is Start, with limits that the kernel enforces if CanConfine. The
// caller closes exited once the process has ended.
func StartConfined(cmd *exec.Cmd, limits Limits, exited <-chan struct{}) error {
	if !CanConfine() {
		return Start(cmd)
	}
	isolate(cmd)
	started := make(chan error)
	go func() {
		// A child inherits the limits of the thread that starts it. The thread is never
		// unlocked, so Go ends it afterwards and runs nothing else on it.
		runtime.LockOSThread()
		err := confineThread(limits)
		if err != nil {
			err = fmt.Errorf("confining %s: %w", cmd.Path, err)
		} else {
			err = cmd.Start()
		}
		if started <- err; err == nil {
			<-exited // The kernel kills the child when this thread ends.
		}
	}()
	return <-started
}

func confineThread(limits Limits) error {
	denied := unix.LandlockRulesetAttr{Handled_access_fs: allWrites, Handled_access_net: unix.LANDLOCK_ACCESS_NET_CONNECT_TCP}
	if landlockVersion() >= landlockAbstractSockets {
		denied.Scoped = unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	if landlockVersion() >= landlockUnixSockets {
		denied.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
	}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&denied)), unsafe.Sizeof(denied), 0)
	if errno != 0 {
		return errno
	}
	defer unix.Close(int(ruleset))

	errs := []error{
		allowPath(ruleset, limits.Dir, allWrites), allowPath(ruleset, os.DevNull, fileWrites),
		unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0),
	}
	for _, port := range limits.Ports {
		errs = append(errs, allowPort(ruleset, port))
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		errs = append(errs, errno)
	}
	return errors.Join(errs...)
}

func allowPath(ruleset uintptr, path string, access uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	defer unix.Close(fd)
	rule := unix.LandlockPathBeneathAttr{Allowed_access: access, Parent_fd: int32(fd)}
	return addRule(ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, unsafe.Pointer(&rule))
}

func allowPort(ruleset uintptr, port uint16) error {
	// The unix package lacks LANDLOCK_RULE_NET_PORT and struct landlock_net_port_attr.
	const ruleNetPort = 2
	rule := struct{ access, port uint64 }{unix.LANDLOCK_ACCESS_NET_CONNECT_TCP, uint64(port)}
	return addRule(ruleset, ruleNetPort, unsafe.Pointer(&rule))
}

func addRule(ruleset, kind uintptr, rule unsafe.Pointer) error {
	if _, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, kind, uintptr(rule), 0, 0, 0); errno != 0 {
		return errno
	}
	return nil
}
