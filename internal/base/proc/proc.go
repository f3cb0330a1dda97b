// Package proc starts child processes that a terminal cannot interrupt and that
// do not outlive us, and answers questions about processes and memory.
package proc

// OOMWatch tells whether the kernel's out-of-memory killer has killed a process
// since the watch was made. The zero value never says so.
type OOMWatch struct {
	known  bool
	before uint64
}

// WatchOOM starts a watch. Call it before starting the process.
func WatchOOM() OOMWatch {
	before, known := oomKills()
	return OOMWatch{known: known, before: before}
}

// Killed reports whether a process in our control group was killed for lack of
// memory, and false when that cannot be known. The kernel does not say which
// process, so ask only about one that ended by SIGKILL.
func (w OOMWatch) Killed() bool {
	now, known := oomKills()
	return w.known && known && now > w.before
}
