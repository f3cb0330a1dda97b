package cloud

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

// maxRepeats bounds how often a throttled call is sent again.
const maxRepeats = 4

// ErrNoAnswer is wrapped by the error of a call that reached the Reader's TimeLimit.
var ErrNoAnswer = errors.New("the provider gave no answer")

// throttled matches how clouds say that calls come too fast. The protocol has no code for it.
var throttled = regexp.MustCompile(`Throttl(ed|ing)|(?i:rate ?(limit ?)?exceeded|too ?many ?requests)|` +
	`RequestLimitExceeded|SlowDown|RESOURCE_EXHAUSTED|(StatusCode:|Error|Code:) 429\b`)

// sender makes one call. One that streams calls answered after each reply.
type sender[T any] func(ctx context.Context, answered func()) (T, error)

// call repeats a throttled call, after a pause that doubles each time.
func call[T any](ctx context.Context, r *Reader, send sender[T]) (T, error) {
	for repeats, pause := 0, r.Backoff; ; repeats, pause = repeats+1, 2*pause {
		reply, err := callDespiteCrashes(ctx, r, send)
		if err == nil || pause == 0 || repeats == maxRepeats || !throttled.MatchString(err.Error()) {
			return reply, err
		}
		select {
		case <-ctx.Done():
			return reply, err
		case <-time.After(pause + rand.N(pause)): // Calls that were throttled together must not return together.
		}
	}
}

// callDespiteCrashes repeats a call alone if the provider crashed, since a crash also fails the
// calls that did not cause it.
func callDespiteCrashes[T any](ctx context.Context, r *Reader, send sender[T]) (T, error) {
	r.calls.RLock()
	reply, err := callInTime(ctx, r.TimeLimit, send)
	r.calls.RUnlock()
	if !IsCrash(err) {
		return reply, err
	}
	r.calls.Lock()
	defer r.calls.Unlock()
	return callInTime(ctx, r.TimeLimit, send)
}

// IsCrash reports whether an error says that the provider died.
func IsCrash(err error) bool {
	_, crashed := errors.AsType[*protocol.CrashError](err)
	return crashed
}

func callInTime[T any](ctx context.Context, limit time.Duration, send sender[T]) (T, error) {
	if limit == 0 {
		return send(ctx, func() {})
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(limit, func() { cancel(fmt.Errorf("%w in %s", ErrNoAnswer, limit)) })
	defer timer.Stop()
	reply, err := send(ctx, func() { timer.Reset(limit) })
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return reply, err
}
