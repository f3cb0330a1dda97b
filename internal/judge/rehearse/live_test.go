package rehearse_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/rehearse"
	"github.com/tfroundtrip/tfroundtrip/internal/record/traffic"
	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/result"
)

const realToken = "the-one-real-credential"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// cloud is the test provider's API. It demands realToken, and also puts it in each
// object's note, so that the replies and the state hold it.
type cloud struct {
	*httptest.Server
	// requests counts all. writes counts each PUT that has realToken anywhere in it.
	requests, writes atomic.Int64
}

func newCloud(t *testing.T) *cloud {
	c := &cloud{}
	c.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.requests.Add(1)
		body, _ := io.ReadAll(r.Body)
		switch {
		case !strings.Contains(r.Header.Get("Authorization")+string(body), realToken):
			w.WriteHeader(http.StatusUnauthorized)
		case r.Method == http.MethodPut:
			c.writes.Add(1)
		default:
			_ = json.NewEncoder(w).Encode(map[string]string{"value": "live", "note": realToken})
		}
	}))
	t.Cleanup(c.Close)
	return c
}

func portOf(server *httptest.Server) uint16 {
	return uint16(server.Listener.Addr().(*net.TCPAddr).Port)
}

// setUp describes a root module that imports one faulty_remote.
type setUp struct {
	// tokenIn is "block", "file", "environment", "home" or "program".
	tokenIn, fault string
	// arguments are the resource's, besides its name and note.
	arguments string
	protocol  int
}

// planned is a root module after its plan, which the real provider made with realToken.
type planned struct {
	*session.Session
	cloud    *cloud
	env      []string
	recorder *traffic.Recorder
	calls    []protocol.Instance
	entries  map[string]*tfjson.ResourceChange
}

// TakeCalls lets one plan be rehearsed several times.
func (p *planned) TakeCalls() []protocol.Instance { return p.calls }

func planImport(t *testing.T, s setUp) *planned {
	t.Helper()
	p := &planned{cloud: newCloud(t)}
	engine, binary := testenv.Engine(t, "terraform@1.15.5"), testenv.Faulty(t, testenv.FaultyBuild{Protocol: s.protocol})
	dir, home := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("FAULTY_URL", p.cloud.URL)
	t.Setenv("CHECKPOINT_DISABLE", "1")
	var tokenArgument string
	switch s.tokenIn {
	case "block":
		tokenArgument = fmt.Sprintf("token = join(%q, %s)", "-", `["`+strings.ReplaceAll(realToken, "-", `", "`)+`"]`)
	case "file":
		must(t, os.WriteFile(filepath.Join(home, "mine"), []byte(realToken), 0o600))
		tokenArgument = fmt.Sprintf("token_file = %q", filepath.Join(home, "mine"))
	case "home":
		must(t, os.WriteFile(filepath.Join(home, ".faulty-token"), []byte(realToken), 0o600))
	case "program":
		must(t, os.WriteFile(filepath.Join(home, "faulty-login"), []byte("#!/bin/sh\nprintf "+realToken), 0o700))
		t.Setenv("PATH", home+string(os.PathListSeparator)+os.Getenv("PATH"))
	default:
		t.Setenv("FAULTY_TOKEN", realToken)
	}
	must(t, os.WriteFile(filepath.Join(dir, "main.tf"), fmt.Appendf(nil, `
terraform {
  required_providers {
    faulty = { source = %q }
  }
}
provider "faulty" {
  store     = "unused"
  port      = %d
  api_fault = %q
  %s
}
import {
  to = faulty_remote.a
  id = "a"
}
resource "faulty_remote" "a" {
  name = "a"
  note = %q
  %s
}`, testenv.FaultySource, portOf(p.cloud.Server), s.fault, tokenArgument, realToken, s.arguments), 0o600))

	var err error
	p.env = os.Environ()
	p.Session, err = session.Prepare(t.Context(), session.Options{
		Cache: testenv.Cache(t), Dir: dir, Work: t.TempDir(), Engine: engine.Path, Providers: map[string]string{"faulty": binary},
	})
	must(t, err)
	p.recorder, err = traffic.NewRecorder(traffic.Options{Dir: t.TempDir(), Env: p.env})
	must(t, err)
	t.Cleanup(p.recorder.Close)
	t.Cleanup(p.Stop)
	p.recorder.Start()
	must(t, p.Start(t.Context(), session.StartOptions{
		Env: p.env, ProviderEnv: p.recorder.Env, ProviderBlock: p.recorder.Block, BlockEnv: p.recorder.BlockEnv,
	}))
	p.KeepCalls(protocol.PlanResourceChange)
	snapshot, run, err := p.PlanAndShow(t.Context(), plan.Request{})
	if err != nil || run.Failed {
		t.Fatalf("the plan failed: %v %+v", err, run.Problems)
	}
	p.calls, p.entries = p.Session.TakeCalls(), snapshot.Changes
	p.cloud.requests.Store(0)
	return p
}

func (p *planned) rehearsal(t *testing.T) *rehearse.Rehearsal {
	return &rehearse.Rehearsal{
		Config: p.Config, Providers: p, Secrets: p.Secrets, Dir: t.TempDir(), Named: func(string) bool { return true },
		Replies: func(secrets []string) (*traffic.Recording, func(string) string, error) {
			return p.recorder.Snapshot(traffic.Redaction{Secrets: secrets})
		},
	}
}

func drift() []result.Finding {
	return []result.Finding{{Kind: result.KindDrift, Severity: result.Error, Action: "update", Resource: "faulty_remote.a"}}
}

func TestVerdicts(t *testing.T) {
	const newLabel, newValue = "value = \"live\"\nlabel = \"new\"", `value = "new"`
	for name, test := range map[string]struct {
		setUp
		want result.Effect
	}{
		"only the state changes":             {setUp{arguments: newLabel, protocol: 5}, result.Effect{Verdict: result.EffectStateOnly}},
		"the drift comes back":               {setUp{arguments: newLabel, fault: "forgotten-label"}, result.Effect{Verdict: result.EffectStateOnly, Perpetual: true}},
		"the API reads by POST":              {setUp{arguments: newLabel, fault: "post-read"}, result.Effect{Verdict: result.EffectStateOnly}},
		"a refresh asks more than an import": {setUp{arguments: newLabel, fault: "longer-refresh"}, result.Effect{Verdict: result.EffectStateOnly}},
		"a write":                            {setUp{arguments: newValue}, result.Effect{Verdict: result.EffectWrite, Calls: []string{"PUT /objects/a"}}},
		"a write that is retried": {
			setUp{arguments: newValue, fault: "retried-write"}, result.Effect{Verdict: result.EffectWrite, Calls: []string{"PUT /objects/a"}},
		},
		"a write, whatever the argument that is not known": {
			setUp{arguments: newValue + "\nlabel = timestamp()"}, result.Effect{Verdict: result.EffectWrite, Calls: []string{"PUT /objects/a"}},
		},
		"an argument that is known only at apply": {
			setUp{arguments: "value = \"live\"\nlabel = timestamp()"}, result.Effect{Verdict: result.EffectUnknown, Reason: "not known until apply"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			p, findings := planImport(t, test.setUp), drift()
			must(t, p.rehearsal(t).Run(t.Context(), findings, p.entries))
			got, want := findings[0].Effect, test.want
			if got.Verdict != want.Verdict || got.Perpetual != want.Perpetual || !slices.Equal(got.Calls, want.Calls) || !strings.Contains(got.Reason, want.Reason) {
				t.Errorf("effect = %+v, want %+v", got, want)
			}
			// For a read that the plan had not made, the plan's own provider refreshes once.
			if requests := p.cloud.requests.Load(); requests != map[string]int64{"longer-refresh": 2}[test.fault] || strings.Contains(fmt.Sprint(got), realToken) {
				t.Errorf("the real server got %d requests, or the effect holds its credential: %+v", requests, got)
			}
		})
	}
}

// The provider ignores the failure and asks only once, so a second update in the same
// process would seem to need nothing more than the plan read.
func TestAnUnrecordedReadCastsDoubtOnLaterUpdates(t *testing.T) {
	for _, fault := range []string{"extra-read", "early-read"} {
		t.Run(fault, func(t *testing.T) {
			p, findings := planImport(t, setUp{arguments: "value = \"live\"\nlabel = \"new\"", fault: fault}), append(drift(), drift()...)
			must(t, p.rehearsal(t).Run(t.Context(), findings, p.entries))
			for i, f := range findings {
				if f.Effect.Verdict != result.EffectUnknown || !strings.Contains(f.Effect.Reason, "GET /extra") {
					t.Errorf("effect %d = %+v", i, f.Effect)
				}
			}
		})
	}
}
