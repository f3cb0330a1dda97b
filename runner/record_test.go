package runner_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

const sameFindings = "A replay gave the same findings."

func recordFolder(t *testing.T, dir string, record runner.Record, options runner.Options) *result.Report {
	t.Helper()
	report, err := runner.Run(t.Context(), runner.Suite{Paths: []string{dir}, Record: record}, options)
	must(t, err)
	return report
}

// lostKeepers is an import that plans a replacement, with a provider that makes no call.
const lostKeepers = `terraform {
  required_providers {
    random = { source = "hashicorp/random", version = "3.6.1" }
  }
}
variable "image" { default = "a" }
resource "random_id" "server" {
  byte_length = 8
  keepers     = { image = var.image, workspace = terraform.workspace }
}
`

const lostKeepersFinding = "replace import random_id.server keepers"

func TestRecordedRunReplaysByItself(t *testing.T) {
	t.Parallel()
	parent, options := t.TempDir(), testOptions(t)
	dir := filepath.Join(parent, "kept", "récording one")
	fixture := writeFiles(t, filepath.Join(t.TempDir(), "server"), lostKeepers+"-- terraform.tfvars --\nimage = \"b\"\n")
	live := recordFolder(t, fixture, runner.Record{Dir: dir, Also: []runner.Release{{Provider: "random", Version: "3.9.0"}}}, options)
	wantErrors(t, live, result.ExitFindings, lostKeepersFinding)
	wantText(t, live, sameFindings)
	wantText(t, live, "read the files before you share them")
	if ran := live.Scenarios[0].Providers["hashicorp/random"]; ran != "3.6.1" {
		t.Errorf("the report is of %s, which was only recorded", ran)
	}
	must(t, os.RemoveAll(fixture))

	// None of this may be read: the program does not exist, and the rest is no HCL.
	const commands = "service \"a\" {\n  command = [\"./absent\"]\n}\nengine = \"./absent\"\n"
	writeFiles(t, parent, "-- suite.hcl --\n"+commands)
	writeFiles(t, dir, "-- main.tf --\n{\n-- scenario.hcl --\n"+commands+"-- take-1/rules.hcl --\n"+commands+"-- take-1/config/scenario.hcl --\n{\n")
	keepsUnchanged(t, parent)

	t.Run("below a parent, on the other engine", func(t *testing.T) {
		options := replayOptions(t)
		options.Engines, options.NoHost = []string{"tofu@1.11.5"}, true
		report := runFolder(t, parent, options)
		wantErrors(t, report, result.ExitFindings, lostKeepersFinding)
		if name := report.Scenarios[0].Name; name != "kept/récording one" {
			t.Errorf("its name is %q", name)
		}
	})
	t.Run("upgrade", func(t *testing.T) {
		report, err := runner.Upgrade(t.Context(), result.Upgrade{Provider: "random", To: "3.9.0"}, runner.Suite{Paths: []string{dir}}, replayOptions(t))
		must(t, err)
		wantErrors(t, report, result.ExitClean, "unchanged "+lostKeepersFinding)
	})
	t.Run("install", func(t *testing.T) {
		installed, err := runner.Install(t.Context(), runner.Suite{Paths: []string{dir}}, replayOptions(t))
		must(t, err)
		if want := []string{"hashicorp/random@3.6.1", recentEngine}; !slices.Equal(installed, want) {
			t.Errorf("installed %v, want %v", installed, want)
		}
	})
}

func TestRecordedCheckKeepsStateAndWorkspace(t *testing.T) {
	t.Setenv("TF_WORKSPACE", "staging")
	root := writeFiles(t, t.TempDir(), lostKeepers+`
terraform {
  backend "local" { workspace_dir = "states" }
}
import {
  to = random_integer.port
  id = "5,1,9"
}
resource "random_integer" "port" {
  min = 1
  max = 9
}
-- states/staging/terraform.tfstate --
{"version": 4, "serial": 1, "lineage": "a", "resources": [{
  "mode": "managed", "type": "random_id", "name": "server", "provider": "provider[\"registry.terraform.io/hashicorp/random\"]",
  "instances": [{"attributes": {"id": "AAAAAAAAAAE", "b64_url": "AAAAAAAAAAE", "b64_std": "AAAAAAAAAAE=", "hex": "0000000000000001", "dec": "1",
    "byte_length": 8, "keepers": {"image": "a", "workspace": "staging"}}}]}]}
`)
	dir := t.TempDir()
	live, err := runner.Check(t.Context(), runner.CheckOptions{Dir: root, All: true, Record: runner.Record{Dir: dir}}, testOptions(t))
	must(t, err)
	wantErrors(t, live, result.ExitFindings, lostKeepersFinding)
	must(t, os.RemoveAll(root))
	t.Setenv("TF_WORKSPACE", "another")
	replayed := runFolder(t, dir, replayOptions(t))
	wantErrors(t, replayed, result.ExitFindings, lostKeepersFinding)
	wantStatuses(t, replayed, map[string]result.Status{"random_integer.port": result.Passed})
}

func TestProviderWithoutHTTPIsNamed(t *testing.T) {
	t.Parallel()
	r := newFaultyRoot(t, `resource "faulty_thing" "a" { name = "a" }`)
	dir := t.TempDir()
	live := recordFolder(t, r.Dir, runner.Record{Dir: dir}, r.Options)
	wantText(t, live, "could not be recorded, because none of their HTTP calls came through the recorder: example.com/tfroundtrip/faulty")
	wantText(t, live, "The recording does not replay")
	replayed := runFolder(t, dir, r.Options)
	wantErrors(t, replayed, result.ExitUnverified)
	wantText(t, replayed, "faulty cannot be replayed")
}

func TestRecordIsRefusedBeforeCreating(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		record runner.Record
		noHost bool
		want   string
	}{
		"a folder in use":     {record: runner.Record{Dir: writeFiles(t, t.TempDir(), "-- notes.txt --")}, want: "neither empty nor a recording"},
		"another recording":   {record: runner.Record{Dir: savedDemo(t)}, want: `is a recording of check "lb-listener"`},
		"no host":             {record: runner.Record{Dir: t.TempDir()}, noHost: true, want: "leave out --no-host"},
		"no folder":           {record: runner.Record{AnonymizeAccounts: true}, want: "need --record"},
		"an unknown provider": {record: runner.Record{Dir: t.TempDir(), Also: []runner.Release{{Provider: "aws", Version: "6.46.0"}}}, want: `provider called "aws"`},
	} {
		t.Run(name, func(t *testing.T) {
			r := newFaultyRoot(t, `resource "faulty_thing" "a" { name = "a" }`)
			keepsUnchanged(t, r.Store)
			r.Options.NoHost = c.noHost
			if _, err := runner.Run(t.Context(), runner.Suite{Paths: []string{r.Dir}, Record: c.record}, r.Options); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got the error %v, want one with %q", err, c.want)
			}
		})
	}
}

// editRecorded replaces the first occurrence of a text that a file must hold.
func editRecorded(t *testing.T, path, old, replacement string) {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	if !strings.Contains(string(data), old) {
		t.Fatalf("%s does not hold %q:\n%s", path, old, data)
	}
	must(t, os.WriteFile(path, []byte(strings.Replace(string(data), old, replacement, 1)), 0o644))
}
