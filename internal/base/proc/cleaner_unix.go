//go:build unix

package proc

import (
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

// cleanUpScript waits for the end of its input, which comes when this program ends,
// in whatever way. The last line names the process groups to kill.
const cleanUpScript = `while read -r line; do groups=$line; done
[ -z "$groups" ] || kill -s KILL -- $groups
exec rm -rf -- "$0"`

// Cleaner is a small shell process that cleans up after us, also after kill -9.
// Where no shell can be started it does nothing. It is not safe for concurrent
// use.
type Cleaner struct {
	cmd   *exec.Cmd
	input io.WriteCloser
}

// StartCleaner starts a cleaner that removes dir when we end.
func StartCleaner(dir string) *Cleaner {
	cmd := exec.Command("/bin/sh", "-c", cleanUpScript, dir)
	cmd.Env = []string{"PATH=/usr/bin:/bin"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return &Cleaner{}
	}
	return &Cleaner{cmd: cmd, input: input}
}

// Watch replaces the list of processes, made by Start, whose groups are killed when
// we end.
func (c *Cleaner) Watch(pids []int) {
	if c.cmd == nil {
		return
	}
	var line []byte
	for _, pid := range pids {
		if pid > 1 {
			line = fmt.Appendf(line, "-%d ", pid)
		}
	}
	_, _ = c.input.Write(append(line, '\n'))
}

// Close has the cleaner clean up now, and waits for it.
func (c *Cleaner) Close() {
	if c.cmd == nil {
		return
	}
	_ = c.input.Close()
	_ = c.cmd.Wait()
}
