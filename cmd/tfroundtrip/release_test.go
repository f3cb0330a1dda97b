package main

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spf13/cobra"

	"github.com/tfroundtrip/tfroundtrip/internal/output/report"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// releaseDir holds what earlier releases wrote and accepted; its README says how.
const releaseDir = "../../testdata/release"

func readReleaseFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(releaseDir, name))
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func readReleaseReport(t *testing.T, name string) *result.Report {
	t.Helper()
	r, err := report.Read(filepath.Join(releaseDir, name))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestDocumentedCommandLinesAreAccepted(t *testing.T) {
	for line := range strings.Lines(readReleaseFile(t, "8862649/commands.txt")) {
		root := newRootCommand()
		cmd, args, err := root.Find(strings.Fields(line))
		if err != nil || cmd == root {
			t.Errorf("the command of %q is gone", line)
			continue
		}
		err = cmd.ParseFlags(args)
		if err := errors.Join(err, cmd.ValidateArgs(cmd.Flags().Args()), cmd.ValidateFlagGroups()); err != nil {
			t.Errorf("%q is no longer accepted: %v", line, err)
		}
	}
}

func TestDocumentedFlagsExist(t *testing.T) {
	commands := newRootCommand().Commands()
	for _, name := range strings.Fields(readReleaseFile(t, "8862649/flags.txt")) {
		if !slices.ContainsFunc(commands, func(cmd *cobra.Command) bool { return cmd.Flag(name[len("--"):]) != nil }) {
			t.Errorf("no command takes %s", name)
		}
	}
}

func TestReleasedValuesFileOpens(t *testing.T) {
	values, err := scenario.ReadValues(filepath.Join(releaseDir, "8862649/values.hcl"), func(string) bool { return true })
	if list, found := values["*.namespace"]; err != nil || !found || len(list) > 0 {
		t.Errorf("got %v, %v", values, err)
	}
}

func TestReleasedReportsOpenWhole(t *testing.T) {
	for name, exit := range map[string]int{
		"reports/run.json": 2, "reports/shard-1.json": 0, "reports/shard-2.json": 2, "reports/replay.json": 2,
		"reports/check.json": 2, "reports/upgrade.json": 0, "reports/triage.json": 2,
		"8862649/reports/run.json": 2, "8862649/reports/check.json": 2, "8862649/reports/audit.json": 2,
	} {
		t.Run(name, func(t *testing.T) {
			r := readReleaseReport(t, name)
			for _, format := range report.Formats() {
				if err := report.Write(io.Discard, format, r, report.Options{}); err != nil {
					t.Error(err)
				}
			}
			r.Settle()
			var again strings.Builder
			if err := report.Write(&again, report.JSON, r, report.Options{}); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(readReleaseFile(t, name), again.String()); diff != "" || r.ExitCode() != exit {
				t.Errorf("exit status %d, want %d; lost or changed:\n%s", r.ExitCode(), exit, diff)
			}
		})
	}
	merged, err := report.Merge(readReleaseReport(t, "reports/shard-1.json"), readReleaseReport(t, "reports/shard-2.json"))
	if err != nil || merged.ExitCode() != result.ExitFindings {
		t.Errorf("the shards merge into %+v, %v", merged, err)
	}
}

// Each case repeats a command of the release, with that release's report as its baseline.
func TestReleasedInputsGiveTheSameFindings(t *testing.T) {
	t.Parallel()
	engine := testenv.Engine(t, "terraform@1.15.5")
	testenv.Provider(t, engine, "hashicorp/random", "3.4.3")
	testenv.Provider(t, engine, "hashicorp/aws", "6.46.0")
	for baseline, path := range map[string]string{
		"reports/run.json": "suite", "reports/replay.json": "recording", "8862649/reports/replay.json": "8862649/recording",
	} {
		t.Run(path, func(t *testing.T) {
			cmd := exec.Command(binary, "run", path, "--no-advice", "--format", "json", "--baseline", baseline)
			cmd.Dir, cmd.Env = releaseDir, commandEnv(t, t.TempDir())
			out, err := cmd.Output()
			var now result.Report
			if err != nil || json.Unmarshal(out, &now) != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			if diff := cmp.Diff(fingerprints(readReleaseReport(t, baseline)), fingerprints(&now)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// fingerprints names the findings that a report has now, with their scenarios.
func fingerprints(r *result.Report) []string {
	var all []string
	for _, s := range r.Scenarios {
		for _, f := range s.Findings {
			if f.Change != result.Fixed {
				all = append(all, strings.Join([]string{s.Name, f.Fingerprint, f.Expected}, " "))
			}
		}
	}
	return all
}
