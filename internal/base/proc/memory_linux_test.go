package proc

import (
	"testing"
	"testing/fstest"
)

func TestMemoryFigures(t *testing.T) {
	const meminfo = "MemTotal: 16 kB\nMemAvailable:    8 kB\n"
	tests := map[string]struct {
		files     map[string]string
		available uint64
		kills     uint64
		known     bool
	}{
		"nothing readable": {},
		"no control group": {files: map[string]string{"proc/meminfo": meminfo}, available: 8192},
		"version 2 without a limit": {
			files: map[string]string{
				"proc/meminfo": meminfo, "proc/self/cgroup": "0::/a\n",
				"sys/fs/cgroup/a/memory.max":    "max\n",
				"sys/fs/cgroup/a/memory.events": "oom 9\noom_kill 2\noom_group_kill 7\n",
			},
			available: 8192, kills: 2, known: true,
		},
		"version 2 limited by a parent": {
			files: map[string]string{
				"proc/meminfo": meminfo, "proc/self/cgroup": "0::/a/b\n",
				"sys/fs/cgroup/a/b/memory.max":   "7000\n",
				"sys/fs/cgroup/a/memory.max":     "4000\n",
				"sys/fs/cgroup/a/memory.current": "3000\n",
				"sys/fs/cgroup/a/memory.stat":    "active_file 1\ninactive_file 500\n",
			},
			available: 1500,
		},
		"version 1 in a container": {
			files: map[string]string{
				"proc/meminfo": meminfo, "proc/self/cgroup": "4:cpu,memory:/docker/x\n0::/\n",
				"sys/fs/cgroup/memory/memory.limit_in_bytes": "4000\n",
				"sys/fs/cgroup/memory/memory.usage_in_bytes": "1000\n",
				"sys/fs/cgroup/memory/memory.oom_control":    "oom_kill_disable 0\noom_kill 3\n",
			},
			available: 3000, kills: 3, known: true,
		},
		"over the limit is not unknown": {
			files: map[string]string{
				"proc/meminfo": meminfo, "sys/fs/cgroup/memory.max": "10\n", "sys/fs/cgroup/memory.current": "11\n",
			},
			available: 1,
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			root := fstest.MapFS{}
			for path, text := range test.files {
				root[path] = &fstest.MapFile{Data: []byte(text)}
			}
			if got := availableMemory(root); got != test.available {
				t.Errorf("available = %d, want %d", got, test.available)
			}
			if kills, known := oomKillsIn(root); kills != test.kills || known != test.known {
				t.Errorf("kills = %d, %t, want %d, %t", kills, known, test.kills, test.known)
			}
		})
	}
}
