package attempt

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/ledger"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// fakeSource has a ledger entry and two clean-ups, and notes the order of events.
type fakeSource struct {
	openErr       error
	destroy       func() error
	leavesObjects bool

	events []string
	dir    string
}

func (f *fakeSource) Open(_ context.Context, a *Attempt) (err error) {
	if a.entry, err = ledger.Begin(a.StateDir); err != nil {
		return err
	}
	f.dir, a.keepsEntry = a.entry.Dir, func() bool { return f.leavesObjects }
	a.onClose(func() error {
		f.events = append(f.events, "stop services")
		return nil
	})
	a.onClose(func() error {
		f.events = append(f.events, "destroy")
		if f.destroy != nil {
			return f.destroy()
		}
		return nil
	})
	return f.openErr
}

func newShared(t *testing.T, settings Settings) *Shared {
	t.Helper()
	settings.StateDir, settings.CacheDir = t.TempDir(), t.TempDir()
	s, err := NewShared(settings)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func passOne(_ context.Context, a *Attempt) error {
	a.Tally.Set(result.Resource{Address: "a.b", Status: result.Passed})
	return nil
}

func waitForTheEnd(ctx context.Context, _ *Attempt) error {
	<-ctx.Done()
	return context.Cause(ctx)
}

func TestRunAlwaysCleansUpInReverseOrder(t *testing.T) {
	for name, tc := range map[string]struct {
		source      fakeSource
		steps       Steps
		timeout     time.Duration
		interrupted bool
		status      result.Status
		reason      string
	}{
		"a clean run":         {steps: passOne, status: result.Passed},
		"a source that fails": {source: fakeSource{openErr: errors.New("no folder")}, steps: passOne, status: result.Errored, reason: "no folder"},
		"a panic in the steps": {
			steps:  func(context.Context, *Attempt) error { panic("our fault") },
			status: result.Errored, reason: "please report this: our fault",
		},
		"a panic in the destroy": {
			source: fakeSource{destroy: func() error { panic("our fault") }}, steps: passOne, status: result.Errored, reason: "our fault",
		},
		"an interrupt":   {steps: waitForTheEnd, interrupted: true, status: result.Errored, reason: "interrupted"},
		"the time limit": {steps: waitForTheEnd, timeout: time.Nanosecond, status: result.Errored, reason: "time limit of 1ns"},
		"a finding that stops the steps": {
			steps: func(_ context.Context, a *Attempt) error {
				a.Tally.Add(result.Finding{Kind: result.KindCrash, Severity: result.Error, Stage: result.StageApply})
				return verify.ErrStoppedByFinding
			},
			status: result.Failed,
		},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, interrupt := context.WithCancelCause(t.Context())
			defer interrupt(nil)
			if tc.interrupted {
				interrupt(errors.New("interrupted"))
			}
			s := newShared(t, Settings{Timeout: tc.timeout})
			got := s.Settle(s.Run(ctx, Spec{Scenario: &scenario.Scenario{Name: "x"}}, &tc.source, tc.steps))
			if got.Status != tc.status || !strings.Contains(got.Reason, tc.reason) {
				t.Errorf("%s: %s", got.Status, got.Reason)
			}
			if !slices.Equal(tc.source.events, []string{"destroy", "stop services"}) {
				t.Errorf("the clean-ups were %q", tc.source.events)
			}
			if _, err := os.Stat(tc.source.dir); !errors.Is(err, os.ErrNotExist) {
				t.Errorf("the work folder is still there: %v", err)
			}
		})
	}
}

func TestRunKeepsTheFolderThatCleanupNeeds(t *testing.T) {
	s, source := newShared(t, Settings{}), &fakeSource{leavesObjects: true}
	got := s.Run(t.Context(), Spec{Scenario: &scenario.Scenario{}}, source, passOne)
	if _, err := os.Stat(source.dir); err != nil || !strings.Contains(strings.Join(got.Notes, " "), source.dir) {
		t.Errorf("got %v, with the notes %q", err, got.Notes)
	}
}

func TestWithLeavesTheOriginalSettings(t *testing.T) {
	s := newShared(t, Settings{Keep: true, AllowStateOnly: true})
	other := s.With(func(o *Settings) { o.Keep = false })
	if !s.Keep || other.Keep || other.Cache != s.Cache || !other.Rehearse || other.Parallel < 1 {
		t.Errorf("got %+v from %+v", other.Settings, s.Settings)
	}
}

func TestApprovalIsAskedOnceAndOnlyForRisks(t *testing.T) {
	job := func(name, risk string, err error) *Job {
		return &Job{Spec: Spec{Scenario: &scenario.Scenario{Name: name}, Err: err}, Risk: risk}
	}
	var asked [][]string
	s := newShared(t, Settings{Approve: func(_ context.Context, risks []string) bool {
		asked = append(asked, risks)
		return false
	}})
	if err := s.AskApproval(t.Context(), job("offline", "", nil), job("broken", "aws", errors.New("bad"))); err != nil {
		t.Errorf("jobs that create nothing real were refused: %v", err)
	}
	err := s.AskApproval(t.Context(), job("a", "aws", nil), job("a", "aws", nil), job("b", "vault", nil))
	if !errors.Is(err, ErrNotApproved) || len(asked) != 1 || !slices.Equal(asked[0], []string{"a: aws", "b: vault"}) {
		t.Errorf("got %v after %q", err, asked)
	}
	if err := newShared(t, Settings{}).AskApproval(t.Context(), job("a", "aws", nil)); !errors.Is(err, ErrNotApproved) {
		t.Errorf("with nobody to ask: %v", err)
	}
}
