//go:build slow && linux

package main

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

func TestInterruptsOnMoto(t *testing.T) {
	t.Parallel()
	moto := testenv.Moto(t)
	testenv.Provider(t, testenv.Engine(t, "terraform@1.15.5"), "hashicorp/aws", "6.46.0")
	providers, err := os.ReadFile("../../testdata/cases/aws/network/providers.tf")
	if err != nil {
		t.Fatal(err)
	}
	s := newStage(t, "-- fixture/providers.tf --\n"+string(providers)+`-- fixture/main.tf --
resource "aws_iam_group" "it" { name = "left-or-not" }
-- fixture/scenario.hcl --
after_apply { command = ["sh", "-c", "echo waiting > $DIR/hook; exec sleep 600"] }
`, slices.DeleteFunc(slices.Clone(moto.Env), func(entry string) bool { return strings.HasPrefix(entry, "HOME=") })...)
	exists := func(want bool) {
		t.Helper()
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, moto.URL+"/?Action=ListGroups&Version=2010-05-08", nil)
		s.must(err)
		request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=test/20240101/us-east-1/iam/aws4_request")
		reply, err := http.DefaultClient.Do(request)
		s.must(err)
		defer reply.Body.Close()
		body, err := io.ReadAll(reply.Body)
		if s.must(err); strings.Contains(string(body), "left-or-not") != want {
			t.Fatalf("want the group to exist: %t; moto says %s", want, body)
		}
	}
	begin := func() *running {
		s.write("-- hook --")
		r := s.start("run", "fixture", "--auto-approve", "--engine", "terraform@1.15.5")
		s.waitForText(filepath.Join(s.dir, "hook"), "waiting")
		exists(true)
		return r
	}

	r := begin()
	r.ctrlC()
	r.ends(1)
	exists(false)

	r = begin()
	r.ctrlC()
	s.waitForText(r.stderr, "interrupt again")
	r.ctrlC()
	left := r.ends(1).Scenarios[0].Leftovers
	exists(len(left) > 0)
	s.start("cleanup").ends(0)
	exists(false)

	begin().kill()
	s.waitForNoProcess()
	same := s.env
	for change, says := range map[string]string{
		"AWS_ENDPOINT_URL=http://127.0.0.1:9": "AWS_ENDPOINT_URL", "AWS_PROFILE=other": "AWS_PROFILE", "AWS_ACCESS_KEY_ID=other": "--credentials-rotated",
	} {
		s.env = append(slices.Clip(same), change)
		if refused := s.start("cleanup").ends(1).Scenarios[0]; !strings.Contains(refused.Reason, says) || len(refused.Leftovers) != 1 {
			t.Errorf("with %s: %+v", change, refused)
		}
		exists(true)
	}
	s.env = append(slices.Clip(same), "AWS_ACCESS_KEY_ID=other")
	s.start("cleanup", "--credentials-rotated").ends(0)
	exists(false)
	s.waitForNoProcess()
}
