//go:build unix

package proc

import "syscall"

// forbidCoreFiles keeps an abort from writing this process's memory, which holds secrets, to disk.
func forbidCoreFiles() {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_CORE, &limit) == nil {
		limit.Cur = 0
		_ = syscall.Setrlimit(syscall.RLIMIT_CORE, &limit) // Lowering a limit is always allowed.
	}
}
