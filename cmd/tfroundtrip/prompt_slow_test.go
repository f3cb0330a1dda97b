//go:build linux && slow

package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

// The backend and the real provider share one credential_process.
func TestAWSCredentialProcessAsksOnce(t *testing.T) {
	moto := testenv.Moto(t)
	testenv.Provider(t, testenv.Engine(t, "terraform@1.15.5"), "hashicorp/aws", "6.46.0")
	s := newStage(t, loginScripts+fmt.Sprintf(`-- fixture/main.tf --
terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "6.46.0" }
  }
  backend "s3" {
    bucket         = "states"
    key            = "state"
    region         = "us-east-1"
    endpoints      = { s3 = %q }
    use_path_style = true
  }
}
resource "aws_iam_group" "it" { name = "admins" }
-- fixture/imports.tf --
import {
  to = aws_iam_group.it
  id = "admins"
}
-- aws-config --
[profile tty]
credential_process = sh $DIR/on-tty.sh
[profile stdin]
credential_process = sh $DIR/on-stdin.sh
`, moto.URL), slices.DeleteFunc(slices.Clone(moto.Env), func(entry string) bool {
		return strings.HasPrefix(entry, "HOME=") || strings.Contains(entry, "_ACCESS_KEY")
	})...)
	for service, call := range map[string][2]string{
		"s3":  {http.MethodPut, "/states"},
		"iam": {http.MethodPost, "/?Action=CreateGroup&Version=2010-05-08&GroupName=admins&Path=/team/"},
	} {
		request, err := http.NewRequestWithContext(t.Context(), call[0], moto.URL+call[1], nil)
		s.must(err)
		request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=testing/20240101/us-east-1/"+service+"/aws4_request")
		reply, err := http.DefaultClient.Do(request)
		s.must(err)
		s.must(reply.Body.Close())
	}
	env := append(slices.Clip(s.env), "AWS_CONFIG_FILE="+filepath.Join(s.dir, "aws-config"))
	run := func(profile, keys string, status int, args ...string) string {
		t.Helper()
		s.env = append(slices.Clip(env), "AWS_PROFILE="+profile)
		return s.atTerminal(keys, status, 1, append(args, "fixture", "--engine", "terraform@1.15.5")...)
	}
	run("tty", "wrong\r", 1, "check")
	run("stdin", "123456\r", 2, "check", "--no-host", "--no-probe")
	if shown := run("tty", "123456\r", 2, "check", "--rehearse"); !strings.Contains(shown, "UpdateGroup") {
		t.Errorf("the rehearsal names no write:\n%s", shown)
	}
	run("stdin", "123456\r", 0, "check", "--fix")
	s.must(os.Remove(filepath.Join(s.dir, "fixture", "imports.tf")))
	run("tty", "123456\r", 0, "discover", "--out", "fixture/found.tf")
}

func TestALoginServesApplyAndDestroy(t *testing.T) {
	t.Parallel()
	s, flags := loginStage(t, credentialProcess)
	s.must(os.Remove(filepath.Join(s.dir, "fixture", "imports.tf")))
	s.must(os.RemoveAll(filepath.Join(s.dir, "store")))
	s.atTerminal("123456\r", 0, 1, slices.Concat([]string{"run", "--auto-approve", "--no-host"}, flags)...)
}
