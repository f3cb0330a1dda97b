//go:build unix

package proc

import (
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

// sweep waits for the end of its input, which comes when we end, in whatever
// way. The last line names the process groups to kill.
const sweep = `while read -r line; do groups=$line; done
[ -z "$groups" ] || kill -s KILL -- $groups
exec rm -rf -- "$0"`

// Janitor is a small shell process that cleans up after us, also after kill -9.
// Where no shell can be started it does nothing. It is not safe for concurrent
// use.
type Janitor struct {
	cmd    *exec.Cmd
	orders io.WriteCloser
}

// StartJanitor starts a janitor that removes dir when we end.
func StartJanitor(dir string) *Janitor {
	cmd := exec.Command("/bin/sh", "-c", sweep, dir)
	cmd.Env = []string{"PATH=/usr/bin:/bin"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	orders, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return &Janitor{}
	}
	return &Janitor{cmd: cmd, orders: orders}
}

// Watch replaces the list of isolated processes whose groups are killed when we
// end.
func (j *Janitor) Watch(pids []int) {
	if j.cmd == nil {
		return
	}
	var line []byte
	for _, pid := range pids {
		if pid > 1 {
			line = fmt.Appendf(line, "-%d ", pid)
		}
	}
	_, _ = j.orders.Write(append(line, '\n'))
}

// Close has the janitor clean up now, and waits for it.
func (j *Janitor) Close() {
	if j.cmd == nil {
		return
	}
	_ = j.orders.Close()
	_ = j.cmd.Wait()
}
