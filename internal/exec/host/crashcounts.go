package host

import (
	"sync"

	"github.com/tfroundtrip/tfroundtrip/internal/base/crash"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

// Proving that a call crashes costs two process starts. So the host stops sending
// one method for one type after this many crashes in a row, or in one engine command.
const (
	maxCrashesInARow = 8
	maxCrashes       = 50
)

// crashCounts counts the calls that crashed again when repeated alone.
type crashCounts struct {
	mu sync.Mutex
	// byCall is keyed by request.String, which names the method and the type.
	byCall map[string]crashCount
}

type crashCount struct{ inARow, total, crashID int }

func (s *crashCounts) crashed(r protocol.Request, crashID int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byCall == nil {
		s.byCall = map[string]crashCount{}
	}
	count := s.byCall[r.String()]
	s.byCall[r.String()] = crashCount{count.inARow + 1, count.total + 1, crashID}
}

func (s *crashCounts) answered(r protocol.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if count, ok := s.byCall[r.String()]; ok {
		count.inARow = 0
		s.byCall[r.String()] = count
	}
}

func (s *crashCounts) of(r protocol.Request) crashCount {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byCall[r.String()]
}

func (s *crashCounts) reset() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.byCall = nil
}

// refuseAfterCrashes returns the answer to a call whose kind has reached a limit, or nil.
// Only reads are counted, so a write is always sent.
func (p *pool) refuseAfterCrashes(c *call) *failure {
	count := p.crashCounts.of(c.Request)
	if count.inARow < maxCrashesInARow && count.total < maxCrashes {
		return nil
	}
	failed := p.addToCrash(count.crashID, c.Request, crash.Candidate)
	failed.detail = "The provider keeps dying in " + c.String() + ", so this one was not tried."
	return failed
}
