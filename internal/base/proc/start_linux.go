package proc

import (
	"os/exec"
	"runtime"
	"sync"
	"syscall"
)

func dieWithParent(attr *syscall.SysProcAttr) {
	attr.Pdeathsig = syscall.SIGKILL
}

// spawner runs functions on a thread that lasts as long as we do. The kernel
// sends the parent-death signal when the spawning thread ends, and Go ends any
// thread on which a locked goroutine returns.
var spawner = sync.OnceValue(func() chan<- func() {
	jobs := make(chan func())
	go func() {
		runtime.LockOSThread()
		for job := range jobs {
			job()
		}
	}()
	return jobs
})

// Start starts cmd in its own process group. It is killed when we die, and no sooner.
func Start(cmd *exec.Cmd) error {
	isolate(cmd)
	started := make(chan error)
	spawner() <- func() { started <- cmd.Start() }
	return <-started
}
