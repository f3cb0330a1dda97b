// Package mutatecmd runs the mutate command on one recording: it replays it, lets package
// mutate search for crashes, and confirms each under the engine.
package mutatecmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/command/runcmd"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/search/mutate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Mutation looks for replies that crash the providers of one recording.
type Mutation struct {
	attempt.Recorded
	Seed uint64
	// Deadline is asked, once the recording has been replayed, when the search must end.
	// The crashes that it has found by then are still confirmed. A zero time is no limit.
	Deadline func() time.Time
	// HangLimit is how long a provider may be silent before it is taken to hang.
	HangLimit time.Duration
	// Out, if set, is the folder that gets a recording of each crash.
	Out string

	// replayTook is the time of the unchanged replay.
	replayTook time.Duration
}

// Run replays the recording, searches, and confirms each crash under the engine.
func (m *Mutation) Run(ctx context.Context, shared *attempt.Shared, spec attempt.Spec) result.Scenario {
	spec.SkipSearches = true
	return shared.With(func(s *attempt.Settings) {
		// A search has no natural length, so only the user's own limit applies to it.
		s.Rehearse, s.Timeout = false, cmp.Or(s.Timeout, math.MaxInt64)
	}).Run(ctx, spec, &m.Recorded, m.search)
}

func (m *Mutation) search(ctx context.Context, a *attempt.Attempt) error {
	if err := m.replay(ctx, a); err != nil {
		return err
	}
	var shown time.Time
	search := mutate.Search{
		Replies: m.Exchanges.Replies(), Divert: m.Player.Divert, Seed: m.Seed, Deadline: m.Deadline(), HangLimit: m.HangLimit,
		Progress: func(tried, total int) {
			if time.Since(shown) >= redrawBarEvery {
				shown = time.Now()
				a.Progress.Stage(a.Spec.Label, fmt.Sprintf("%s %d/%d", attempt.ProgressBar(tried, total), tried, total))
			}
		},
	}
	for _, instance := range a.Session.TakeCalls() {
		client, err := a.Session.Client(instance)
		if err != nil {
			return err
		}
		defer client.Close()
		search.Operations = append(search.Operations, mutate.Operations(instance, client)...)
	}
	a.Clock.Stage("mutate")
	crashes, counts, searchErr := search.Run(ctx)
	// The replays that confirm start providers of their own.
	a.Session.Stop()

	a.Result.Mutations = &counts
	a.Result.Notes = append(a.Result.Notes, searchNotes(counts)...)
	if counts.Total == 0 && searchErr == nil {
		a.Tally, a.Result.Reason = verify.Tally{}, "its imports make no call whose reply could be changed"
	}
	a.Clock.Stage("confirm")
	for _, found := range crashes {
		if err := m.report(ctx, a, found); err != nil {
			return errors.Join(searchErr, err)
		}
	}
	return searchErr
}

// replay runs the recording unchanged, and keeps the engine's calls. Its findings are
// dropped, since run reports those.
func (m *Mutation) replay(ctx context.Context, a *attempt.Attempt) error {
	ctx, cancel := attempt.WithTimeLimit(ctx, attempt.DefaultTimeout, "timeout")
	defer cancel()
	a.AfterStart = func() { a.Session.KeepCalls(mutate.Methods...) }
	start := time.Now()
	err := runcmd.ReplaySteps(ctx, a, &m.Recorded)
	m.replayTook = time.Since(start)

	var replayed result.Scenario
	a.Tally.Fill(&replayed)
	a.Tally, a.Result = verify.Tally{}, result.Scenario{
		Name: a.Result.Name, Description: a.Result.Description, Tags: a.Result.Tags, Engine: a.Result.Engine, StartMS: a.Result.StartMS,
	}
	for _, f := range replayed.Findings {
		if f.Crash != nil {
			return fmt.Errorf("%s crashes even when no reply is changed; `tfroundtrip run` shows how", f.Crash.Provider)
		}
	}
	if errors.Is(err, verify.ErrStoppedByFinding) {
		return errors.New("its replay stops at a finding; `tfroundtrip run` shows it")
	}
	for _, r := range replayed.Resources {
		if r.Status == result.Failed {
			r.Status, r.Reason = result.Passed, ""
		}
		a.Tally.Set(r)
	}
	if err == nil && len(m.Player.Misses()) > 0 {
		return verify.ErrStoppedByFinding // The clean-up names the calls.
	}
	return err
}

const redrawBarEvery = 200 * time.Millisecond

func searchNotes(counts result.MutationSearch) []string {
	notes := []string{fmt.Sprintf("Tried all %d mutations.", counts.Total)}
	if counts.Tried < counts.Total {
		notes[0] = fmt.Sprintf("Tried %d of %d mutations: the search was cut short, so there may be more crashes.", counts.Tried, counts.Total)
	}
	if counts.Inconclusive > 0 {
		notes[0] += fmt.Sprintf(" %d of them led to a call that the recording cannot answer.", counts.Inconclusive)
	}
	if len(counts.Unchanged) > 0 {
		notes = append(notes, "Bodies left unchanged (read only once, or not JSON, XML or CBOR): "+strings.Join(counts.Unchanged, ", ")+".")
	}
	return notes
}
