//go:build slow

package service

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

func TestAWSProviderDoesNotRetryTheFence(t *testing.T) {
	engine := testenv.Engine(t, "terraform@1.15.5")
	for _, version := range []string{"5.46.0", "6.46.0"} {
		t.Run(version, func(t *testing.T) {
			dir, fence := t.TempDir(), newFence(t)
			provider := testenv.Provider(t, engine, "hashicorp/aws", version)
			release := filepath.Join(dir, "mirror", provider.Source.String(), version)
			config := `provider "aws" {
				region                      = "us-west-2"
				skip_credentials_validation = true
				skip_requesting_account_id  = true
			}
			data "aws_vpcs" "all" {}`
			if err := errors.Join(
				os.MkdirAll(release, 0o700),
				os.Symlink(provider.Dir, filepath.Join(release, runtime.GOOS+"_"+runtime.GOARCH)),
				os.WriteFile(filepath.Join(dir, "main.tf"), []byte(config), 0o600),
			); err != nil {
				t.Fatal(err)
			}
			env := fence.Env(os.Environ(), []Running{{Env: map[string]string{"AWS_ENDPOINT_URL": "https://" + outsider(t)}}})
			var output []byte
			for _, command := range []string{"init -plugin-dir=mirror", "plan -json"} {
				cmd := exec.CommandContext(t.Context(), engine.Path, strings.Fields(command)...)
				cmd.Dir, cmd.Env = dir, env
				output, _ = cmd.CombinedOutput()
			}
			if text := string(output); !regexp.MustCompile(`(?i)status ?code: 403`).MatchString(text) || strings.Contains(text, "attempts") || len(fence.Blocked()) != 1 {
				t.Errorf("blocked %q, and the plan said:\n%s", fence.Blocked(), text)
			}
		})
	}
}
