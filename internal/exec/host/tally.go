package host

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/tfroundtrip/tfroundtrip/result"
)

// tally sums up the engine's calls.
type tally struct {
	mu   sync.Mutex
	rows map[tallyKey]tallyRow
}

type tallyKey struct{ provider, method string }

type tallyRow struct {
	count, reused int
	took          time.Duration
}

func (t *tally) add(provider, method string, reused bool, took time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.rows == nil {
		t.rows = map[tallyKey]tallyRow{}
	}
	key := tallyKey{provider, method}
	row := t.rows[key]
	row.count++
	row.took += took
	if reused {
		row.reused++
	}
	t.rows[key] = row
}

// Calls sums up the engine's calls so far, in order of provider and method.
// Durations include the wait for a process to start.
func (h *Host) Calls() []result.Calls {
	h.tally.mu.Lock()
	defer h.tally.mu.Unlock()
	var calls []result.Calls
	for key, row := range h.tally.rows {
		calls = append(calls, result.Calls{
			Provider: key.provider, Method: key.method, Count: row.count, Reused: row.reused, DurationMS: row.took.Milliseconds(),
		})
	}
	slices.SortFunc(calls, func(a, b result.Calls) int {
		return cmp.Or(cmp.Compare(a.Provider, b.Provider), cmp.Compare(a.Method, b.Method))
	})
	return calls
}
