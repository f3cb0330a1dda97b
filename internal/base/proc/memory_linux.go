package proc

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

// AvailableMemory estimates the bytes that new processes can use, within the
// limits of our control group and its parents; 0 is unknown.
func AvailableMemory() uint64 { return availableMemory(os.DirFS("/")) }

func oomKills() (count uint64, known bool) { return oomKillsIn(os.DirFS("/")) }

// cgroupFiles names the memory files of one version of control groups.
type cgroupFiles struct {
	mount, limit, usage, reclaimable, events string
}

var (
	cgroupV1 = cgroupFiles{"sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file", "memory.oom_control"}
	cgroupV2 = cgroupFiles{"sys/fs/cgroup", "memory.max", "memory.current", "inactive_file", "memory.events"}
)

// memoryGroups lists the folders of our control group and its parents, nearest first.
// In a container only the last may exist, and is then our own.
func memoryGroups(root fs.FS) (cgroupFiles, []string) {
	membership, _ := fs.ReadFile(root, "proc/self/cgroup")
	version, group := cgroupV2, "/"
	for line := range strings.Lines(string(membership)) {
		parts := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(parts) < 3 {
			continue
		}
		if slices.Contains(strings.Split(parts[1], ","), "memory") {
			version, group = cgroupV1, parts[2]
			break
		}
		if parts[1] == "" {
			group = parts[2]
		}
	}
	var dirs []string
	for group = path.Join("/", group); group != "/"; group = path.Dir(group) {
		dirs = append(dirs, path.Join(version.mount, group))
	}
	return version, append(dirs, version.mount)
}

func availableMemory(root fs.FS) uint64 {
	kib, known := number(root, "proc/meminfo", "MemAvailable:")
	available := kib << 10
	version, dirs := memoryGroups(root)
	for _, dir := range dirs {
		limit, limited := number(root, path.Join(dir, version.limit), "")
		if !limited {
			continue
		}
		usage, _ := number(root, path.Join(dir, version.usage), "")
		reclaimable, _ := number(root, path.Join(dir, "memory.stat"), version.reclaimable+" ")
		// A full group is said to have one byte left, since 0 means unknown.
		room := max(1, limit-min(limit, usage-min(usage, reclaimable)))
		if !known || room < available {
			available, known = room, true
		}
	}
	return available
}

func oomKillsIn(root fs.FS) (count uint64, known bool) {
	version, dirs := memoryGroups(root)
	for _, dir := range dirs {
		if count, known := number(root, path.Join(dir, version.events), "oom_kill "); known {
			return count, true
		}
	}
	return 0, false
}

// number reads the figure that follows prefix at the start of a line.
func number(root fs.FS, name, prefix string) (uint64, bool) {
	text, _ := fs.ReadFile(root, name)
	for line := range strings.Lines(string(text)) {
		if rest, ok := strings.CutPrefix(line, prefix); ok {
			figure, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
			n, err := strconv.ParseUint(figure, 10, 64)
			return n, err == nil
		}
	}
	return 0, false
}
