package ledger

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// The record in testdata/v1 is frozen: every later release must open it whole.
func TestFormat1Opens(t *testing.T) {
	frozen := &Entry{Dir: "testdata/v1/runs/tfroundtrip-run-1"}
	record, err := frozen.Read()
	must(t, err)
	if settings, _ := record.Identity.Changes([]string{"AWS_PROFILE=test"}); len(settings) > 0 {
		t.Errorf("its digests no longer match: %v", settings)
	}
	again := &Entry{Dir: t.TempDir()}
	must(t, again.Write(record))
	want, err := os.ReadFile(filepath.Join(frozen.Dir, recordFile))
	must(t, err)
	if got, err := os.ReadFile(filepath.Join(again.Dir, recordFile)); err != nil || !bytes.Equal(got, bytes.TrimSpace(want)) {
		t.Errorf("something was lost (%v):\n%s", err, got)
	}
}

func TestRecordsThatAreRefused(t *testing.T) {
	for text, want := range map[string]string{`{"format": 2, "scenario": []}`: "newer tfroundtrip", `{"format": 1, "sc`: "not a clean-up record"} {
		t.Run(want, func(t *testing.T) {
			e := &Entry{Dir: t.TempDir()}
			must(t, os.WriteFile(filepath.Join(e.Dir, recordFile), []byte(text), 0o600))
			if _, err := e.Read(); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestClaimTakesOnlyRunsThatHaveEnded(t *testing.T) {
	dir := t.TempDir()
	begin := func() *Entry {
		e, err := Begin(dir)
		must(t, errors.Join(err, e.Write(Record{})))
		return e
	}
	living, ended, kept := begin(), begin(), begin()
	defer func() { must(t, living.Release()) }()
	must(t, errors.Join(ended.Release(), kept.Keep(), os.MkdirAll(filepath.Join(dir, "runs", "somebody-elses", "x"), 0o700)))
	claimed, alive, err := Claim(dir)
	if must(t, err); alive != 1 || len(claimed) != 1 || claimed[0].Dir != ended.Dir {
		t.Fatalf("claimed %v, %d alive", claimed, alive)
	}
	must(t, claimed[0].Remove())
}

func TestIdentityChanges(t *testing.T) {
	home := t.TempDir()
	env := []string{"HOME=" + home, "AWS_PROFILE=dev", "AWS_SESSION_TOKEN=old-token", "PGHOST=a", "TERM=xterm"}
	id := NewIdentity([]string{"aws"}, env)
	must(t, os.MkdirAll(filepath.Join(home, ".aws"), 0o700))
	must(t, os.WriteFile(filepath.Join(home, ".aws", "credentials"), []byte("[dev]"), 0o600))
	settings, credentials := id.Changes([]string{"HOME=" + home, "AWS_ENDPOINT_URL=x", "AWS_SESSION_TOKEN=new-token", "PGHOST=b"})
	if !slices.Equal(settings, []string{"AWS_ENDPOINT_URL", "AWS_PROFILE"}) || !slices.Equal(credentials, []string{"AWS_SESSION_TOKEN", "~/.aws/credentials"}) {
		t.Errorf("settings %v, credentials %v", settings, credentials)
	}
}

func TestAnotherAccountIsNoticed(t *testing.T) {
	for _, tc := range []struct{ provider, variable string }{
		{"kubectl", "KUBE_HOST"}, {"awscc", "AWS_PROFILE"}, {"google-beta", "GOOGLE_PROJECT"}, {"postgresql", "PGHOST"},
	} {
		for _, before := range [][]string{nil, {tc.variable + "=a"}} {
			settings, _ := NewIdentity([]string{tc.provider}, before).Changes([]string{tc.variable + "=b"})
			if !slices.Equal(settings, []string{tc.variable}) {
				t.Errorf("%s, from %v: got %v", tc.provider, before, settings)
			}
		}
	}
}

func TestARewrittenFileIsNoticed(t *testing.T) {
	for provider, variable := range map[string]string{
		"google-beta": "GOOGLE_APPLICATION_CREDENTIALS", "awscc": "AWS_SHARED_CREDENTIALS_FILE", "kubectl": "KUBE_CONFIG_PATH",
	} {
		file := filepath.Join(t.TempDir(), "credentials")
		env := []string{variable + "=" + file}
		must(t, os.WriteFile(file, []byte("dev"), 0o600))
		id := NewIdentity([]string{provider}, env)
		must(t, os.WriteFile(file, []byte("prod"), 0o600))
		if _, credentials := id.Changes(env); !slices.Equal(credentials, []string{"the file in " + variable}) {
			t.Errorf("%s: got %v", provider, credentials)
		}
	}
}

// The user must be able to clean up after a release that did not look at a variable.
func TestAVariableThatTheRecordDidNotCoverNeedsTheUsersWord(t *testing.T) {
	settings, credentials := Identity{Providers: []string{"kubectl"}}.Changes([]string{"KUBE_HOST=https://a"})
	if len(settings) > 0 || !slices.Equal(credentials, []string{"KUBE_HOST"}) {
		t.Errorf("settings %v, credentials %v", settings, credentials)
	}
}
