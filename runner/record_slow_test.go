//go:build slow

package runner_test

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

// importVerdicts lists the statuses of imports and the findings of the import stage.
func importVerdicts(s result.Scenario) (verdicts []string) {
	for _, r := range s.Resources {
		if r.ImportMethod != "" || r.Status != passed {
			verdicts = append(verdicts, fmt.Sprint(r.Address, " ", r.Status))
		}
	}
	for _, f := range s.Findings {
		if f.Stage == result.StageImport {
			verdicts = append(verdicts, fmt.Sprint(f.Kind, " ", f.Severity, " ", f.Resource, f.Paths, f.Expected))
		}
	}
	return verdicts
}

func TestLibraryReplaysAsLive(t *testing.T) {
	testenv.GoogleOnPath(t)
	// The listener waits a minute for its load balancer, and has the demo. PostgreSQL speaks no HTTP.
	names, err := filepath.Glob(filepath.Join("..", "scenarios", "*", "*", "scenario.hcl"))
	must(t, err)
	suite := runner.Suite{Record: runner.Record{Dir: t.TempDir(), AnonymizeAccounts: true}}
	for _, name := range names {
		if dir := filepath.Dir(name); filepath.Base(dir) != "lb-listener" && !strings.Contains(dir, "postgresql") {
			suite.Paths = append(suite.Paths, dir)
		}
	}
	options := testOptions(t)
	options.Parallel = 2
	live, err := runner.Run(t.Context(), suite, options)
	must(t, err)

	// The services have stopped with the run that started them.
	options.Approve = nil
	options.Providers = map[string]string{"hashicorp/vault": "5.9.0", "hashicorp/kubernetes": "3.1.0", "hashicorp/consul": "2.23.0"}
	replayed := runFolder(t, suite.Record.Dir, options)
	if len(live.Scenarios) < 45 || len(replayed.Scenarios) != len(live.Scenarios) {
		t.Fatalf("%d scenarios ran, and %d were replayed:\n%s", len(live.Scenarios), len(replayed.Scenarios), asJSON(t, live))
	}
	findings := 0
	for i, was := range live.Scenarios {
		now := replayed.Scenarios[i]
		findings += len(now.Findings)
		if !slices.Contains(was.Notes, sameFindings) {
			t.Errorf("%s: %q", was.Name, was.Notes)
		}
		if difference := cmp.Diff(importVerdicts(was), importVerdicts(now)); difference != "" || now.Status == result.Errored {
			t.Errorf("%s: %s (-live +replayed):\n%s", was.Name, now.Reason, difference)
		}
	}
	recorded := fmt.Sprint(contents(t, suite.Record.Dir))
	for style, mark := range map[string]string{"query": "Action=", "JSON": "x-amz-target", "REST": `"method": "GET"`} {
		if !strings.Contains(recorded, mark) {
			t.Errorf("no call is in the %s style", style)
		}
	}
	t.Logf("%d scenarios, %d findings; %d ms to record, %d ms to replay", len(live.Scenarios), findings, live.DurationMS, replayed.DurationMS)
}

const plantedRoot = `terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "5.46.0" }
  }
}
variable "key" {}
variable "password" { sensitive = true }
provider "aws" {
  alias      = "own_keys"
  access_key = "PLANTEDBLOCKACCESSKEY"
  secret_key = var.key
}
resource "aws_ssm_parameter" "password" {
  provider = aws.own_keys
  name     = "password"
  type     = "SecureString"
  value    = var.password
}
data "aws_secretsmanager_secret_version" "existing" {
  secret_id = "existing"
}
resource "aws_ssm_parameter" "switched_off" {
  count = 0
  name  = "off"
  type  = "SecureString"
  value = "planted-in-no-plan"
}
resource "aws_sns_topic" "alerts" {
  name = "alerts"
}
`

func TestSecretsOverTLS(t *testing.T) {
	dir, options := t.TempDir(), testOptions(t)
	var live *result.Report
	t.Run("record", func(t *testing.T) {
		cloud := useMoto(t, recentEngine, "5.46.0", "6.46.0")
		cloud.send(t, "secretsmanager", `{"Name": "existing", "SecretString": "planted-in-a-reply"}`,
			http.Header{"Content-Type": {"application/x-amz-json-1.1"}, "X-Amz-Target": {"secretsmanager.CreateSecret"}})
		target, err := url.Parse(cloud.URL)
		must(t, err)
		proxy := httputil.NewSingleHostReverseProxy(target)
		proxy.ModifyResponse = func(r *http.Response) error {
			r.Header.Set("Set-Cookie", "session=planted-in-a-cookie")
			return nil
		}
		server := httptest.NewTLSServer(proxy)
		defer server.Close()
		bundle := filepath.Join(t.TempDir(), "ca.pem")
		must(t, os.WriteFile(bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
		for name, value := range map[string]string{
			"AWS_ENDPOINT_URL": server.URL, "AWS_CA_BUNDLE": bundle,
			"AWS_ACCESS_KEY_ID": "PLANTEDACCESSKEYID", "AWS_SECRET_ACCESS_KEY": "planted/secret+key", "AWS_SESSION_TOKEN": "planted-session-token",
		} {
			t.Setenv(name, value)
		}

		options := options
		options.Vars = map[string]string{"key": "planted-unmarked-key", "password": `planted "pass" & <word>`}
		root := writeFiles(t, t.TempDir(), plantedRoot)
		live = recordFolder(t, root, runner.Record{Dir: dir, AnonymizeAccounts: true}, options)
		wantText(t, live, sameFindings)
		wantText(t, live, "secretsmanager GetSecretValue")
		// A second run makes new objects, and so a second take.
		options.Providers = map[string]string{"aws": "6.46.0"}
		wantText(t, recordFolder(t, root, runner.Record{Dir: dir, AnonymizeAccounts: true}, options), "It was saved as take-2")
	})
	if t.Failed() {
		return
	}
	for name, text := range contents(t, dir) {
		if strings.Contains(strings.ToLower(text), "planted") || strings.Contains(text, "123456789012") {
			t.Errorf("%s holds a secret or the account:\n%s", name, text)
		}
	}
	for _, release := range []string{"5.46.0", "6.46.0"} {
		options.Providers = map[string]string{"aws": release}
		wantErrors(t, runFolder(t, dir, options), live.ExitCode(), describe(live, result.Error)...)
	}
}

func TestReleasesOnTheDemo(t *testing.T) {
	t.Run("bisect", func(t *testing.T) {
		report, err := runner.Bisect(t.Context(), runner.Range{Path: savedDemo(t), Provider: "aws", From: "5.46.0", To: "5.100.0"}, replayOptions(t))
		must(t, err)
		var tried []string
		for _, step := range report.Bisect.Steps {
			tried = append(tried, step.Version)
		}
		t.Logf("tried %v of %d releases in %d ms", tried, report.Bisect.Releases, report.DurationMS)
		if slices.Sort(tried); report.FirstChanged != "5.69.0" || len(slices.Compact(tried)) > 9 || report.ExitCode() != result.ExitClean {
			t.Errorf("want 5.69.0 in at most 9 releases:\n%s", asJSON(t, report))
		}
	})
	upgrade := func(t *testing.T, dir string) *result.Report {
		report, err := runner.Upgrade(t.Context(), result.Upgrade{Provider: "aws", From: "5.46.0", To: "6.46.0"}, runner.Suite{Paths: []string{dir}}, replayOptions(t))
		must(t, err)
		return report
	}
	t.Run("upgrade", func(t *testing.T) {
		wantErrors(t, upgrade(t, savedDemo(t)), result.ExitClean, "unchanged "+demoDrift, "fixed "+demoExclusive)
	})
	t.Run("upgrade to a release that asks more", func(t *testing.T) {
		dir := savedDemo(t)
		removeExchange(t, filepath.Join(dir, "take-1", "exchanges.json"), "DescribeListenerAttributes")
		report := upgrade(t, dir)
		wantErrors(t, report, result.ExitUnverified)
		wantText(t, report, "no answer to elasticloadbalancing DescribeListenerAttributes")
	})
	for _, release := range []string{"5.35.0", "6.46.0"} {
		t.Run("as expected in the library with "+release, func(t *testing.T) {
			options := replayOptions(t)
			options.Providers = map[string]string{"aws": release}
			if report := runFolder(t, filepath.Join("..", "scenarios", "demo"), options); report.ExitCode() != result.ExitClean {
				t.Error(asJSON(t, report))
			}
		})
	}
}
