package main

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/internal/output/report"
	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// releaseDir holds what the previous release wrote and accepted; its README says how.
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
	r, err := report.Read(filepath.Join(releaseDir, "reports", name))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestReleasedCommandsAndFlagsAreAccepted(t *testing.T) {
	for line := range strings.Lines(readReleaseFile(t, "commands.txt")) {
		line, takesValue := strings.CutSuffix(strings.TrimSpace(line), " VALUE")
		path, name, hasFlag := strings.Cut(line, " -")
		if strings.HasPrefix(line, "-") {
			path, name, hasFlag = "", line[1:], true
		}
		root := newRootCommand()
		root.InitDefaultCompletionCmd()
		root.InitDefaultVersionFlag()
		cmd, rest, err := root.Find(strings.Fields(path))
		if err != nil || len(rest) > 0 {
			t.Errorf("the command %q is gone", path)
			continue
		}
		if !hasFlag {
			continue
		}
		args := []string{"-" + name}
		if takesValue {
			// Zero is a valid number, duration and text.
			args = append(args, "0")
		}
		if err := cmd.ParseFlags(args); err != nil || cmd.Flags().NArg() > 0 {
			t.Errorf("%q is no longer accepted: %v, with %q left over", line, err, cmd.Flags().Args())
		}
	}
}

func TestReleasedReportsOpenWhole(t *testing.T) {
	for name, exit := range map[string]int{
		"run.json": 2, "shard-1.json": 0, "shard-2.json": 2, "replay.json": 2, "check.json": 2, "upgrade.json": 0, "triage.json": 2,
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
			if diff := cmp.Diff(readReleaseFile(t, "reports/"+name), again.String()); diff != "" || r.ExitCode() != exit {
				t.Errorf("exit status %d, want %d; lost or changed:\n%s", r.ExitCode(), exit, diff)
			}
		})
	}
	merged, err := report.Merge(readReleaseReport(t, "shard-1.json"), readReleaseReport(t, "shard-2.json"))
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
	for baseline, path := range map[string]string{"run.json": "suite", "replay.json": "recording"} {
		t.Run(path, func(t *testing.T) {
			cmd := exec.Command(binary, "run", path, "--no-advice", "--format", "json", "--baseline", "reports/"+baseline)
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
