// Package mutate looks for replies that crash a provider. It repeats the calls of a
// recorded import with no engine, and changes the replies in ways that real APIs do.
package mutate

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/record/traffic"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Search is the search of one recording.
type Search struct {
	Replies    []traffic.Reply
	Operations []Operation
	// Divert is that of the Player which answers the operations' requests.
	Divert func(traffic.Chooser)
	// Seed orders the mutations that are equally likely.
	Seed uint64
	// Deadline, if set, ends the search early.
	Deadline time.Time
	// HangLimit is how long an operation may be silent, beyond ten times its usual time.
	HangLimit time.Duration
	// Progress is told the counts after each try.
	Progress func(tried, total int)
}

type search struct {
	Search
	operations []*operation
	// documents and mutations are by the reply's ID.
	documents map[int]*document
	mutations map[int][]*mutation
	// untried counts, for each mutation, the operations that have yet to try it.
	untried      map[*mutation]int
	inconclusive map[*mutation]bool
	counts       result.MutationSearch
	crashes      []*crash
}

type operation struct {
	Operation
	// usual is the outcome with no change.
	usual outcome
}

// Run tries every mutation of every reply in each operation that asks for the reply.
// After an error it still returns what it has found. It leaves the Player diverted.
func (options Search) Run(ctx context.Context) ([]Crash, result.MutationSearch, error) {
	s := &search{
		Search: options, documents: map[int]*document{}, mutations: map[int][]*mutation{},
		untried: map[*mutation]int{}, inconclusive: map[*mutation]bool{}, counts: result.MutationSearch{Seed: options.Seed},
	}
	err := s.observe(ctx)
	s.Progress(0, s.counts.Total)
	for _, b := range s.batches() {
		if err != nil || s.expired() {
			break
		}
		err = s.settleBatch(ctx, b)
	}
	s.counts.Inconclusive = len(s.inconclusive)
	return s.report(), s.counts, err
}

// expired is false until something has been tried, since an empty search must not pass.
func (s *search) expired() bool {
	return s.counts.Tried > 0 && !s.Deadline.IsZero() && time.Now().After(s.Deadline)
}

// observe runs each operation unchanged, to learn which replies it asks for.
func (s *search) observe(ctx context.Context) error {
	mostRequests := map[int]int{}
	for _, given := range s.Operations {
		op := &operation{Operation: given}
		// The first run may also start and configure the provider, which makes other calls.
		for range 2 {
			if err := s.runUnchanged(ctx, op); err != nil {
				return err
			}
		}
		s.operations = append(s.operations, op)
		for id, count := range op.usual.requests {
			mostRequests[id] = max(mostRequests[id], count)
		}
	}
	for id, reply := range s.Replies {
		if mostRequests[id] > 0 && reply.Status < http.StatusMultipleChoices {
			for after := range mostRequests[id] {
				s.mutations[id] = append(s.mutations[id], &mutation{reply: id, change: result.NotFound, after: after})
			}
			if s.documents[id] = parse(reply); s.documents[id] != nil {
				s.mutations[id] = append(s.mutations[id], s.documents[id].mutations(id)...)
			}
		}
		if s.documents[id] == nil && len(reply.Body) > 0 && reply.Status < http.StatusMultipleChoices {
			s.counts.Unchanged = append(s.counts.Unchanged, reply.Call)
		}
		s.counts.Total += len(s.mutations[id])
	}
	s.counts.Unchanged = slices.Compact(slices.Sorted(slices.Values(s.counts.Unchanged)))
	return nil
}

func (s *search) runUnchanged(ctx context.Context, op *operation) (err error) {
	if op.usual, err = s.try(ctx, op, nil); err == nil && op.usual.crash != nil {
		return fmt.Errorf("%s crashes in %s with no reply changed: %s", op.Provider, op.Name, op.usual.crash.Message)
	}
	return err
}

// settleBatch avoids the crashes that are known or likely, since each costs a start of
// the provider, which is as much as a hundred tries.
func (s *search) settleBatch(ctx context.Context, b *batch) error {
	var together []*mutation
	for _, m := range b.mutations {
		switch {
		case s.anyCause(func(op *operation, cause *mutation) bool { return cause == m && op.ResourceType == b.op.ResourceType }):
			s.count(m)
		case s.anyCause(func(_ *operation, cause *mutation) bool { return m.resembles(cause) }):
			if err := s.settle(ctx, b.op, []*mutation{m}); err != nil {
				return err
			}
		default:
			together = append(together, m)
		}
	}
	return s.settle(ctx, b.op, together)
}

// settle tries some changes at once. If the operation then goes another way than usual,
// one change may have hidden the rest, so they are tried again in smaller sets.
func (s *search) settle(ctx context.Context, op *operation, mutations []*mutation) error {
	if len(mutations) == 0 || s.expired() {
		return nil
	}
	o, err := s.tryAndRestart(ctx, op, mutations)
	switch {
	case err != nil:
		return err
	case len(mutations) == 1 || o.isLike(op.usual):
		s.conclude(op, mutations, o)
		return nil
	}
	// Each crash costs a start of the provider, and halving would crash it again at each step.
	size := (len(mutations) + 1) / 2
	if o.crash != nil {
		size = 1
	}
	for part := range slices.Chunk(mutations, size) {
		if err := s.settle(ctx, op, part); err != nil {
			return err
		}
	}
	if o.crash != nil && s.find(*o.crash) == nil && o.requests[traffic.NoReply] == 0 {
		return s.addCombination(ctx, op, mutations, *o.crash)
	}
	return nil
}

// tryAndRestart follows a crash with an unchanged run, so that no change meets the
// calls that configure the new process.
func (s *search) tryAndRestart(ctx context.Context, op *operation, mutations []*mutation) (outcome, error) {
	o, err := s.try(ctx, op, mutations)
	if err == nil && o.crash != nil {
		err = s.runUnchanged(ctx, &operation{Operation: op.Operation})
	}
	return o, err
}

func (s *search) conclude(op *operation, mutations []*mutation, o outcome) {
	if o.requests[traffic.NoReply] > op.usual.requests[traffic.NoReply] {
		// What the provider does with our refusal says nothing of the change.
		s.inconclusive[mutations[0]] = true
	} else if o.crash != nil {
		s.add(*o.crash, op, mutations)
	}
	s.count(mutations...)
}

// count notes that one more operation is done with these mutations.
func (s *search) count(mutations ...*mutation) {
	for _, m := range mutations {
		if s.untried[m]--; s.untried[m] == 0 {
			s.counts.Tried++
		}
	}
	s.Progress(s.counts.Tried, s.counts.Total)
}

// addCombination reports a crash that no single change causes, with the changes that it needs.
func (s *search) addCombination(ctx context.Context, op *operation, needed []*mutation, report result.Crash) error {
	for i := len(needed) - 1; i >= 0 && len(needed) > 1 && !s.expired(); i-- {
		fewer := slices.Delete(slices.Clone(needed), i, i+1)
		o, err := s.tryAndRestart(ctx, op, fewer)
		if err != nil {
			return err
		}
		if o.crash != nil && SamePlace(*o.crash, report) {
			needed = fewer
		}
	}
	s.add(report, op, needed)
	return nil
}
