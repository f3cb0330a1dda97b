package runner_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

// wantEffects requires each drift's verdict and calls, by address.
func wantEffects(t *testing.T, report *result.Report, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for _, f := range report.Scenarios[0].Findings {
		if f.Effect != nil {
			got[f.Resource] = strings.Join(append([]string{string(f.Effect.Verdict)}, f.Effect.Calls...), " ")
		}
	}
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("effects (-want +got):\n%s\n%s", difference, asJSON(t, report))
	}
}

func TestAStateOnlyDriftCanBeAllowed(t *testing.T) {
	t.Parallel()
	onEngines(t, func(t *testing.T, engine string) {
		options := testOptions(t)
		options.Engines, options.AllowStateOnly, options.NoProbe = []string{engine}, true, true
		report := runFolder(t, casePath("random/keepers"), options)
		wantErrors(t, report, result.ExitClean)
		wantEffects(t, report, map[string]string{report.Scenarios[0].Resources[0].Address: "state-only"})
	})
}

// The test provider is given as a path, which names it, but its things are files.
func TestAProviderThatKeepsFilesIsNotRehearsed(t *testing.T) {
	t.Parallel()
	root := newFaultyRoot(t, `
import {
  to = faulty_thing.a
  id = "thing-a"
}
resource "faulty_thing" "a" {
  name  = "a"
  value = "new"
}`)
	writeFiles(t, root.Store, "-- thing-a.json --\n"+`{"id": "thing-a", "name": "a", "region": "local", "value": "old"}`)
	keepsUnchanged(t, root.Dir, root.Store)
	root.Options.AllowStateOnly, root.Options.NoProbe = true, true
	report, err := runner.Check(t.Context(), runner.CheckOptions{Dir: root.Dir}, root.Options)
	must(t, err)
	wantErrors(t, report, result.ExitFindings, "drift import faulty_thing.a value")
	wantEffects(t, report, map[string]string{"faulty_thing.a": "unknown"})
	wantText(t, report, "store is required")
}

// Both blocks ask one server for the same object, and each token gets its own.
func TestTwoLoginsToOneServerAreKeptApart(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		value := "dev"
		if strings.Contains(r.Header.Get("Authorization"), "LEAKED-one") {
			value = "prod"
		}
		fmt.Fprintf(w, `{"value": %q}`, value)
	}))
	defer server.Close()
	var config string
	for alias, token := range map[string]string{"prod": "LEAKED-one", "dev": "LEAKED-two"} {
		config += fmt.Sprintf(`
provider "faulty" {
  alias = "%[1]s"
  store = "unused"
  token = "%[2]s"
}
import {
  to = faulty_remote.%[1]s
  id = "app"
}
resource "faulty_remote" "%[1]s" {
  provider = faulty.%[1]s
  name     = "app"
  value    = "dev"
  label    = "new"
}`, alias, token)
	}
	root, recording := newFaultyRoot(t, config+"\n-- providers.tf --\n$REQUIRE"), t.TempDir()
	t.Setenv("FAULTY_URL", server.URL)
	root.Options.AllowStateOnly, root.Options.NoProbe = true, true
	live, err := runner.Check(t.Context(), runner.CheckOptions{Dir: root.Dir, Record: runner.Record{Dir: recording}}, root.Options)
	must(t, err)
	wantText(t, live, sameFindings)
	for _, report := range []*result.Report{live, runFolder(t, recording, root.Options)} {
		wantEffects(t, report, map[string]string{"faulty_remote.prod": "write PUT /objects/app", "faulty_remote.dev": "state-only"})
		wantErrors(t, report, result.ExitFindings, "drift import faulty_remote.prod label value")
	}
	if all := fmt.Sprint(contents(t, recording)); strings.Contains(all, "LEAKED") {
		t.Errorf("a token was kept:\n%s", all)
	}
}

func TestAReplayIsRehearsed(t *testing.T) {
	t.Parallel()
	options := replayOptions(t)
	options.Rehearse, options.NoProbe = true, true
	wantEffects(t, runFolder(t, savedDemo(t), options), map[string]string{"aws_lb_listener.http": "write elasticloadbalancing:ModifyListener"})
}

func TestRehearsingRefusesWhatItCannotDo(t *testing.T) {
	for want, err := range map[string]error{
		"--no-host": errorOf(runner.Check(t.Context(), runner.CheckOptions{}, runner.Options{Rehearse: true, NoHost: true})),
		"upgrade": errorOf(runner.Check(t.Context(), runner.CheckOptions{Upgrade: &result.Upgrade{Provider: "aws", To: "6.46.0"}},
			runner.Options{AllowStateOnly: true})),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want one that names %s", err, want)
		}
	}
}

func errorOf(_ *result.Report, err error) error { return err }
