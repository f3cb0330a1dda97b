package host

import "sync"

// Each proven crash costs two process starts. The host gives up on one method
// of one type after this many with no answer between, or this many in all.
const (
	maxStreak  = 8
	maxStrikes = 50
)

// strikes counts the proven crashes of one engine command.
type strikes struct {
	mu     sync.Mutex
	counts map[strikeKey]strike
}

type strikeKey struct{ method, typeName string }

type strike struct{ streak, total, crashID int }

func (s *strikes) hit(r request, crashID int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.counts == nil {
		s.counts = map[strikeKey]strike{}
	}
	key := strikeKey{r.method.name, r.typeName()}
	s.counts[key] = strike{s.counts[key].streak + 1, s.counts[key].total + 1, crashID}
}

func (s *strikes) miss(r request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := strikeKey{r.method.name, r.typeName()}
	if count, ok := s.counts[key]; ok {
		count.streak = 0
		s.counts[key] = count
	}
}

func (s *strikes) of(r request) strike {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.counts[strikeKey{r.method.name, r.typeName()}]
}

func (s *strikes) reset() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counts = nil
}

// hopeless returns the answer to a call that is not worth sending, or nil. Only
// reads are struck, so a write is always tried.
func (p *pool) hopeless(c *call) *failure {
	count := p.strikes.of(c.request)
	if count.crashID == 0 || count.streak < maxStreak && count.total < maxStrikes {
		return nil
	}
	failed := p.implicate(count.crashID, c.request, Candidate)
	failed.detail = "The provider keeps dying in " + c.String() + ", so this one was not tried."
	return failed
}
