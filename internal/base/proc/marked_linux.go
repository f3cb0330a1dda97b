package proc

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// WithEnv lists this user's processes, other than ours, that were started with
// exactly key=value in their environment.
func WithEnv(key, value string) []int {
	entries, _ := os.ReadDir("/proc")
	var pids []int
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil || pid == os.Getpid() || !ownedByUs(entry) {
			continue
		}
		environ, err := os.ReadFile("/proc/" + entry.Name() + "/environ")
		if err == nil && slices.Contains(strings.Split(string(environ), "\x00"), key+"="+value) {
			pids = append(pids, pid)
		}
	}
	return pids
}

func ownedByUs(entry os.DirEntry) bool {
	info, err := entry.Info()
	if err != nil {
		return false
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}
