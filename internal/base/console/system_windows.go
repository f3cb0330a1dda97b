package console

import (
	"os"
	"os/exec"

	"golang.org/x/term"
)

// shared is nil, since on Windows a program in any process group may read the console.
func shared() *relay { return nil }

// CanRedraw is false: we do not see the questions, so a Screen could draw over one.
const CanRedraw = false

// Attach lets cmd read our standard input, if that is the console.
func Attach(cmd *exec.Cmd) *Terminal {
	if term.IsTerminal(int(os.Stdin.Fd())) {
		cmd.Stdin = os.Stdin
	}
	return nil
}

// AttachLasting is Attach.
func AttachLasting(cmd *exec.Cmd) *Terminal { return Attach(cmd) }

// Deny does nothing.
func Deny(*exec.Cmd) {}
