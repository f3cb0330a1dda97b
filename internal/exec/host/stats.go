package host

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// callStats counts and times the engine's calls.
type callStats struct {
	mu   sync.Mutex
	rows []callStat
}

type callStat struct {
	result.Calls
	took time.Duration
}

func (s *callStats) add(provider, method string, reused bool, took time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i, found := slices.BinarySearchFunc(s.rows, provider, func(row callStat, provider string) int {
		return cmp.Or(cmp.Compare(row.Provider, provider), cmp.Compare(row.Method, method))
	})
	if !found {
		s.rows = slices.Insert(s.rows, i, callStat{Calls: result.Calls{Provider: provider, Method: method}})
	}
	row := &s.rows[i]
	row.Count++
	row.took += took
	row.DurationMS = row.took.Milliseconds()
	if reused {
		row.Reused++
	}
}

// Calls sums up the engine's calls so far, in order of provider and method.
// Durations include the wait for a process to start.
func (h *Host) Calls() (calls []result.Calls) {
	h.stats.mu.Lock()
	defer h.stats.mu.Unlock()
	for _, row := range h.stats.rows {
		calls = append(calls, row.Calls)
	}
	return calls
}
