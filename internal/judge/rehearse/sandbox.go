package rehearse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/record/traffic"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/result"
)

const (
	// timeLimit bounds the rehearsal of one update.
	timeLimit = time.Minute
	// writeGrace is how long a provider may continue after a write. Most give up at once,
	// since the write is refused, but some would retry for minutes.
	writeGrace = time.Second
)

var (
	errTimeLimit  = fmt.Errorf("the provider did not finish within %s", timeLimit)
	errUnrecorded = errors.New("the provider made a read that the plan had not made")
)

// sandbox is a provider that reaches only a player. It takes one update at a time,
// so that every HTTP call belongs to that update.
type sandbox struct {
	providers Providers
	instance  protocol.Instance
	player    *traffic.Player
	log       callLog
	// client is nil while no process runs.
	client *protocol.Client
	// unanswered names the first read of this process that had no reply. A provider may
	// remember what it made of that, such as the server's version.
	unanswered error
}

func newSandbox(providers Providers, instance protocol.Instance, player *traffic.Player) *sandbox {
	s := &sandbox{providers: providers, instance: instance, player: player}
	player.Observe(s.log.add)
	return s
}

func (s *sandbox) start() (err error) {
	if s.client == nil {
		s.client, err = s.providers.Sandbox(s.instance, func(env []string) ([]string, []uint16) {
			env = s.player.Env(s.instance.Provider, env)
			return env, s.player.Ports()
		})
	}
	return err
}

func (s *sandbox) stop() {
	if s.client != nil {
		s.client.Close()
		s.client, s.unanswered = nil, nil
	}
}

// stopIfDone ends a provider that may still be working on a call that was given up,
// since its requests would count against the next update.
func (s *sandbox) stopIfDone(ctx context.Context) {
	if ctx.Err() != nil {
		s.stop()
	}
}

func (s *sandbox) close() {
	s.stop()
	s.player.Close()
}

// rehearse takes a change that holds no secret. Its error says why the effect is unknown.
func (s *sandbox) rehearse(ctx context.Context, change protocol.Change, ignored []string) (*result.Effect, error) {
	misledEarlier := s.unanswered != nil
	effect, err := s.update(ctx, change, ignored)
	switch {
	case err != nil || effect.Verdict != result.EffectStateOnly:
		return effect, err
	case misledEarlier:
		s.stop()
		return s.rehearse(ctx, change, ignored)
	case s.unanswered != nil:
		return nil, fmt.Errorf("the update sent no write, but before it %w", s.unanswered)
	}
	return effect, nil
}

// noteReads keeps the first of some reads that had no reply.
func (s *sandbox) noteReads(reads []traffic.Call) {
	if s.client != nil {
		s.unanswered = cmp.Or(s.unanswered, unrecorded(reads))
	}
}

// update refreshes the object, updates it and plans it again.
func (s *sandbox) update(ctx context.Context, change protocol.Change, ignored []string) (*result.Effect, error) {
	if err := s.start(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeLimit, errTimeLimit)
	defer cancel()
	defer s.stopIfDone(ctx)
	s.player.Rewind()
	refreshCalls, err := s.refresh(ctx, change.Prior)
	if err != nil {
		return nil, fmt.Errorf("the object could not be read from the plan's replies: %w", err)
	}
	isWrite := func(c traffic.Call) bool {
		// Some APIs read by POST. That is known of a request that a refresh makes too.
		return !c.Reads && !slices.ContainsFunc(refreshCalls, func(r traffic.Call) bool { return r.Recorded && r.Key == c.Key })
	}

	applied, calls, err := s.apply(ctx, change, isWrite)
	writes, reads := lo.FilterReject(calls, func(c traffic.Call, _ int) bool { return isWrite(c) })
	s.noteReads(reads)
	if len(writes) > 0 {
		return written(writes), nil
	}
	if err := trouble(ctx, calls, err); err != nil {
		return nil, fmt.Errorf("the update did not finish: %w", err)
	}
	if failed, found := lo.Find(reads, func(c traffic.Call) bool { return c.Failed }); found {
		return nil, fmt.Errorf("the update sent no write, but it asked for %s, which had failed in the plan",
			failed.Operation)
	}

	perpetual, err := s.plansAgain(ctx, change, applied, ignored)
	calls = s.log.take()
	s.noteReads(calls)
	if i := slices.IndexFunc(calls, isWrite); i >= 0 {
		return nil, fmt.Errorf("the update sent no write, but %s followed it", calls[i].Operation)
	}
	if err := trouble(ctx, calls, err); err != nil {
		return nil, fmt.Errorf("the update sent no write, but the next plan could not be made: %w", err)
	}
	return &result.Effect{Verdict: result.EffectStateOnly, Perpetual: perpetual}, nil
}

// refresh reads the object, and returns the calls that this took. A provider is not
// asked to update what it cannot read through the player.
func (s *sandbox) refresh(ctx context.Context, object protocol.Object) ([]traffic.Call, error) {
	s.log.take()
	read, err := s.client.Read(ctx, object)
	calls := s.log.take()
	s.noteReads(calls)
	switch {
	case err != nil:
		return nil, trouble(ctx, calls, err)
	case read.Value.IsNull():
		return nil, errors.New("the provider reported that it no longer exists")
	case isKnown(s.instance.Provider):
		return calls, nil
	}
	// The first read may include a login, so only a second shows how this type is reached.
	_, err = s.client.Read(ctx, object)
	again := s.log.take()
	if s.noteReads(again); len(again) == 0 && err == nil {
		err = errors.New("its provider reads it with no HTTP call through the recorder")
	}
	return calls, trouble(ctx, nil, err)
}

func (s *sandbox) apply(ctx context.Context, change protocol.Change, isWrite func(traffic.Call) bool) (protocol.Object, []traffic.Call, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.log.watch(func(c traffic.Call) {
		if isWrite(c) {
			time.AfterFunc(writeGrace, cancel)
		}
	})
	applied, err := s.client.Apply(ctx, change)
	s.stopIfDone(ctx)
	if err == nil && (applied.Value.IsNull() || !applied.Value.IsWhollyKnown()) {
		err = errors.New("the provider returned no complete state")
	}
	return applied, s.log.take(), err
}

// plansAgain refreshes and plans after an update, and reports whether anything would
// change again.
func (s *sandbox) plansAgain(ctx context.Context, change protocol.Change, applied protocol.Object, ignored []string) (bool, error) {
	read, err := s.client.Read(ctx, applied)
	if err != nil {
		return false, err
	}
	next, err := s.client.Plan(ctx, read, change.Config)
	if err != nil {
		return false, err
	}
	changed := lo.Without(next.Changed(), ignored...)
	if len(changed) == 0 {
		return false, nil
	}
	// Placeholders alone can cause a change, as where the state holds a secret's hash.
	// Such a change shows in a plan from before the update too.
	before, err := s.client.Plan(ctx, change.Prior, change.Config)
	if err != nil {
		return false, err
	}
	return len(lo.Without(changed, lo.Without(before.Changed(), change.Changed()...)...)) > 0, nil
}

// trouble names the first reason to doubt a step. An unrecorded call counts even if
// the step succeeded, since the provider may have taken the refusal for anything.
func trouble(ctx context.Context, calls []traffic.Call, err error) error {
	return cmp.Or(unrecorded(calls), context.Cause(ctx), err)
}

func unrecorded(calls []traffic.Call) error {
	if i := slices.IndexFunc(calls, func(c traffic.Call) bool { return !c.Recorded }); i >= 0 {
		return fmt.Errorf("%w: %s", errUnrecorded, calls[i].Operation)
	}
	return nil
}

func written(writes []traffic.Call) *result.Effect {
	effect := &result.Effect{Verdict: result.EffectWrite}
	for _, c := range writes {
		if !slices.Contains(effect.Calls, c.Operation) {
			effect.Calls, effect.Bodies = append(effect.Calls, c.Operation), append(effect.Bodies, c.Body)
		}
	}
	return effect
}
