//go:build !linux

package proc

import "github.com/pbnjay/memory"

// WithEnv finds nothing: only Linux shows the environment of other processes.
func WithEnv(_, _ string) []int { return nil }

// AvailableMemory estimates the bytes that new processes can use; 0 is unknown.
// The free figure leaves out caches that the system would give up, so at least
// half of all memory is assumed.
func AvailableMemory() uint64 {
	return max(memory.FreeMemory(), memory.TotalMemory()/2)
}

func oomKills() (count uint64, known bool) { return 0, false }
