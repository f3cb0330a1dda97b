//go:build unix

package console

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// shared is nil when we have no terminal.
var shared = sync.OnceValue(func() *relay {
	fd, err := unix.Open("/dev/tty", unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	return newRelay(userTerminal(fd))
})

// CanRedraw reports whether a Screen is sure to be paused for every question.
const CanRedraw = true

// Attach gives cmd, which has not started, a session and a terminal of its own. As under
// Terraform, that is its standard input too if ours is a terminal. The result is nil if
// we have no terminal.
func Attach(cmd *exec.Cmd) *Terminal {
	r := shared()
	if r == nil {
		return nil
	}
	// Without a terminal of its own, a program's question fails instead of stopping it.
	Deny(cmd)
	ours, theirs, err := pty.Open()
	if err != nil {
		return nil
	}
	if size, err := unix.IoctlGetWinsize(int(r.device.(userTerminal)), unix.TIOCGWINSZ); err == nil {
		_ = unix.IoctlSetWinsize(int(theirs.Fd()), unix.TIOCSWINSZ, size)
	}
	if term.IsTerminal(int(os.Stdin.Fd())) {
		cmd.Stdin = theirs
	}
	cmd.SysProcAttr.Setctty, cmd.SysProcAttr.Ctty = true, 3+len(cmd.ExtraFiles)
	cmd.ExtraFiles = append(cmd.ExtraFiles, theirs)
	// GnuPG's agent asks on the terminal that this variable names.
	if slices.ContainsFunc(cmd.Env, func(entry string) bool { return strings.HasPrefix(entry, "GPG_TTY=") }) {
		cmd.Env = append(slices.Clip(cmd.Env), "GPG_TTY="+theirs.Name())
	}
	return r.open(ptyPair{ours, theirs})
}

// AttachLasting is Attach for a program that must outlive us. It holds our end of its
// terminal open too, so that our death does not hang up on it.
func AttachLasting(cmd *exec.Cmd) *Terminal {
	t := Attach(cmd)
	if t != nil {
		cmd.ExtraFiles = append(cmd.ExtraFiles, t.pty.(ptyPair).File)
	}
	return t
}

// Deny gives cmd, which has not started, a session with no terminal.
func Deny(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	// A new session is a new process group too, and asking for both is an error.
	cmd.SysProcAttr.Setsid, cmd.SysProcAttr.Setpgid = true, false
}

type ptyPair struct {
	*os.File
	theirs *os.File
}

func (p ptyPair) release() { _ = p.theirs.Close() }

func (p ptyPair) echoes() (echoes bool) {
	if conn, err := p.theirs.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) {
			modes, err := unix.IoctlGetTermios(int(fd), getModes)
			echoes = err == nil && modes.Lflag&unix.ECHO != 0
		})
	}
	return echoes
}

// userTerminal is a descriptor and no os.File, since macOS cannot poll /dev/tty.
type userTerminal int

func (u userTerminal) Write(p []byte) (int, error) { return unix.Write(int(u), p) }

// listen leaves the signal keys on, so Ctrl-C still reaches us and no other program.
func (u userTerminal) listen() func() {
	foreground, err := unix.IoctlGetInt(int(u), unix.TIOCGPGRP)
	if group, _ := unix.Getpgid(0); err != nil || foreground != group {
		return nil
	}
	before, err := unix.IoctlGetTermios(int(u), getModes)
	if err != nil {
		return nil
	}
	modes := *before
	modes.Lflag &^= unix.ICANON | unix.ECHO
	modes.Iflag &^= unix.ICRNL
	// A read returns after a tenth of a second at the latest.
	modes.Cc[unix.VMIN], modes.Cc[unix.VTIME] = 0, 1
	if unix.IoctlSetTermios(int(u), setModes, &modes) != nil {
		return nil
	}
	return func() { _ = unix.IoctlSetTermios(int(u), setModes, before) }
}

func (u userTerminal) keys() []byte {
	buffer := make([]byte, 1024)
	n, _ := unix.Read(int(u), buffer)
	if n <= 0 {
		time.Sleep(10 * time.Millisecond) // A terminal that has hung up does not wait.
		return nil
	}
	return buffer[:n]
}
