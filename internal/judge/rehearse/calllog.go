package rehearse

import (
	"sync"

	"github.com/tfroundtrip/tfroundtrip/internal/record/traffic"
)

// callLog collects the HTTP calls that reach a player.
type callLog struct {
	mu      sync.Mutex
	calls   []traffic.Call
	watcher func(traffic.Call)
}

func (l *callLog) add(c traffic.Call) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.calls = append(l.calls, c)
	if l.watcher != nil {
		l.watcher(c)
	}
}

// watch passes each new call to watcher, until the next take.
func (l *callLog) watch(watcher func(traffic.Call)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.watcher = watcher
}

// take returns the calls since it was last called.
func (l *callLog) take() []traffic.Call {
	l.mu.Lock()
	defer l.mu.Unlock()
	calls := l.calls
	l.calls, l.watcher = nil, nil
	return calls
}
