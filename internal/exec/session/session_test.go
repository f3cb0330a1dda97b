package session

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/internal/base/proc"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/engine"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/workspace"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

func TestPlainCrashBlamesOnlyOnEvidence(t *testing.T) {
	lost := func(addr string) plan.Problem {
		p := plan.Problem{Resource: addr, Diagnostic: plan.Diagnostic{Summary: "Plugin did not respond"}}
		p.LostProvider = true
		return p
	}
	event := func(kind, addr string) plan.Event { return plan.Event{Type: kind, Address: addr} }
	for name, c := range map[string]struct {
		run                  plan.Run
		culprits, candidates []string
		// kept counts the problems that are not the crash's.
		kept int
	}{
		"one error": {run: plan.Run{Problems: []plan.Problem{lost("a.b")}}, culprits: []string{"a.b"}},
		"two errors": {
			run: plan.Run{Problems: []plan.Problem{lost("a.c"), lost("a.b")}}, candidates: []string{"a.b", "a.c"},
		},
		"an apply with one step unfinished": {
			run: plan.Run{
				Problems: []plan.Problem{lost(""), {Resource: "a.refused"}},
				Events: []plan.Event{
					event("apply_start", "a.done"), event("apply_start", "a.b"), event("apply_start", "a.refused"),
					event("apply_complete", "a.done"), event("apply_errored", "a.b"),
				},
			},
			culprits: []string{"a.b"}, kept: 1,
		},
		"a plan, which makes calls that it does not report": {
			run:        plan.Run{Problems: []plan.Problem{lost("")}, Events: []plan.Event{event("refresh_start", "a.b")}},
			candidates: []string{"a.b"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := &Session{Workspace: &workspace.Workspace{Base: t.TempDir()}}
			s.plainCrash(&c.run, engine.Outcome{}, proc.OOMWatch{})
			if len(c.run.Crashes) != 1 || len(c.run.Problems) != c.kept {
				t.Fatalf("got %+v", c.run)
			}
			got := c.run.Crashes[0]
			if !slices.Equal(got.Culprits, c.culprits) || !slices.Equal(got.Report.Candidates, c.candidates) {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestAllows(t *testing.T) {
	for _, c := range []struct {
		constraints, release string
		want                 bool
	}{
		{"", "1.0.0", true},
		{"~> 5.1", "5.46.0", true},
		{"~> 5.1", "6.0.0", false},
		{">= 1, != 1.2.0", "1.2.0", false},
		{">= 1", "2.0.0-beta1", false},
		{"newest", "1.0.0", false},
	} {
		if got := allows(c.constraints, c.release); got != c.want {
			t.Errorf("%q allows %s: got %t", c.constraints, c.release, got)
		}
	}
}

func TestIsRelease(t *testing.T) {
	for choice, want := range map[string]bool{
		"1.2.3": true, "v1.2.3": true, "latest": true, "./1.2.3": false, "bin": false,
	} {
		if got := IsRelease(choice); got != want {
			t.Errorf("%q: got %t", choice, got)
		}
	}
}

func TestClockAddsUpTheCallsOfSeveralHosts(t *testing.T) {
	clock := NewClock(nil)
	clock.addCalls([]result.Calls{{Provider: "a", Method: "Read", Count: 2, Reused: 1, DurationMS: 5}})
	clock.addCalls([]result.Calls{{Provider: "a", Method: "Read", Count: 1, DurationMS: 5}, {Provider: "b"}})
	want := []result.Calls{{Provider: "a", Method: "Read", Count: 3, Reused: 1, DurationMS: 10}, {Provider: "b"}}
	if difference := cmp.Diff(want, clock.Timings().Calls); difference != "" {
		t.Error(difference)
	}
}
