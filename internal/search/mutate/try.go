package mutate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/record/traffic"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/result"
)

const (
	// maxRepeats is the number of extra requests for one reply from which a provider is in an endless loop.
	maxRepeats = 500
	// pollGap is the pause from which a repeated request is polling, and not a loop.
	pollGap = 50 * time.Millisecond
	// maxPolls is the number of such pauses in a row after which a provider gets what it waits for.
	maxPolls = 2
	// startLimit bounds an unchanged run, which may have to start the provider first.
	startLimit = 5 * time.Minute
)

// outcome is what became of one run of an operation.
type outcome struct {
	// failure is the text of the provider's error, if any.
	failure string
	crash   *result.Crash
	// requests counts the requests for each reply, by ID.
	requests map[int]int
	took     time.Duration
}

// isLike reports whether a run went the same way as another, so that none of its
// changes can have hidden another by ending it early.
func (o outcome) isLike(other outcome) bool {
	return o.crash == nil && o.failure == other.failure && maps.Equal(o.requests, other.requests)
}

// replies serves the substitutes during one run.
type replies struct {
	substitutes map[int]traffic.Substitute
	// usual counts the requests of an unchanged run.
	usual map[int]int
	// heard is told of each request that shows the provider to be making progress.
	heard func()

	mu       sync.Mutex
	requests map[int]int
	last     time.Time
	polls    int
	// looped is the ID of a reply that was asked for without end, or traffic.NoReply.
	looped int
}

// choose goes back to the recorded reply once a provider polls or loops. One that waits
// for a state to change is right to do so, and would otherwise wait for minutes.
func (r *replies) choose(id int) *traffic.Substitute {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.requests[id]++
	if id == traffic.NoReply {
		return nil
	}
	if r.polls <= maxPolls && r.looped == traffic.NoReply {
		r.heard()
	}
	repeats := r.requests[id] - max(r.usual[id], 1)
	if repeats > 0 && time.Since(r.last) >= pollGap {
		r.polls++
	} else if repeats > 0 && r.polls < maxPolls {
		r.polls = 0
	}
	r.last = time.Now()
	if repeats >= maxRepeats {
		r.looped = id
	}
	substitute, changed := r.substitutes[id]
	if !changed || r.requests[id] <= substitute.After || r.polls >= maxPolls || r.looped != traffic.NoReply {
		return nil
	}
	return &substitute
}

// try runs an operation with some changes. An error means that the search cannot continue.
func (s *search) try(ctx context.Context, op *operation, mutations []*mutation) (outcome, error) {
	limit := s.HangLimit + 10*op.usual.took
	if len(mutations) == 0 {
		limit = startLimit
	}
	runCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	// Only silence counts, since a provider that polls slowly does not hang.
	silence := time.AfterFunc(limit, cancel)
	defer silence.Stop()
	served := &replies{
		substitutes: s.substitutes(mutations), usual: op.usual.requests, heard: func() { silence.Reset(limit) },
		requests: map[int]int{}, looped: traffic.NoReply,
	}
	s.Divert(served.choose)
	start := time.Now()
	err := op.Run(runCtx)

	served.mu.Lock()
	defer served.mu.Unlock()
	o := outcome{requests: maps.Clone(served.requests), took: time.Since(start)}
	if err != nil {
		o.failure = err.Error()
	}
	hang := func(message string) *result.Crash {
		return &result.Crash{Provider: op.Provider, Cause: result.CauseHang, Function: op.Name, Message: message}
	}
	switch died, crashed := errors.AsType[*protocol.CrashError](err); {
	case ctx.Err() != nil:
		return o, context.Cause(ctx)
	case crashed:
		o.crash = &died.Crash
	case served.looped != traffic.NoReply:
		o.crash = hang(fmt.Sprintf("it sent %s %d times without a pause", s.Replies[served.looped].Call, maxRepeats))
	case err != nil && runCtx.Err() != nil:
		o.crash = hang(fmt.Sprintf("it gave no answer for %s", limit.Round(time.Second)))
	}
	return o, nil
}

func (s *search) substitutes(mutations []*mutation) map[int]traffic.Substitute {
	substitutes := map[int]traffic.Substitute{}
	for id, changes := range lo.GroupBy(mutations, func(m *mutation) int { return m.reply }) {
		substitute := traffic.Substitute{After: changes[0].after, NotFound: changes[0].change == result.NotFound}
		if !substitute.NotFound {
			substitute.Body = s.documents[id].with(changes)
		}
		substitutes[id] = substitute
	}
	return substitutes
}
