package runner_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

const (
	demoDrift     = "drift import aws_lb_listener.http default_action[0].target_group_arn"
	demoExclusive = "exclusive import aws_lb_listener.http default_action[0].forward default_action[0].target_group_arn"
)

// replayOptions leave the engine to the recording, and approve nothing.
func replayOptions(t *testing.T) runner.Options {
	options := testOptions(t)
	options.Engines, options.Approve = nil, nil
	return options
}

func savedDemo(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "listener")
	must(t, runner.SaveDemo(dir))
	return dir
}

func TestDemo(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		providers map[string]string
		want      []string
	}{
		"as recorded":  {nil, []string{demoDrift, demoExclusive}},
		"with the fix": {map[string]string{"aws": "5.69.0"}, []string{demoDrift}},
	} {
		t.Run(name, func(t *testing.T) {
			options := replayOptions(t)
			options.Providers, options.NoAdvice = c.providers, false
			report, shown, err := runner.Demo(t.Context(), options)
			must(t, err)
			wantErrors(t, report, result.ExitFindings, c.want...)
			wantText(t, report, "answers came from moto")
			if suggested := strings.Contains(asJSON(t, report), "--provider aws=5.69.0"); suggested != (c.providers == nil) {
				t.Errorf("the release with the fix is suggested: %t", suggested)
			}
			if text := asJSON(t, report); !shown || strings.Contains(text, "take-1") {
				t.Errorf("shown is %t, or the report names the temporary folder:\n%s", shown, text)
			}
		})
	}
}

func TestDamagedRecordings(t *testing.T) {
	t.Parallel()
	exchanges := filepath.Join("take-1", "exchanges.json")
	for name, c := range map[string]struct {
		damage func(t *testing.T, dir string)
		want   string
	}{
		"an exchange removed": {func(t *testing.T, dir string) {
			removeExchange(t, filepath.Join(dir, exchanges), "DescribeListeners")
		}, "the recording has no answer to elasticloadbalancing DescribeListeners"},
		"cut short": {func(t *testing.T, dir string) {
			must(t, os.Truncate(filepath.Join(dir, exchanges), 3000))
		}, "the recording is cut short"},
		"a newer format": {func(t *testing.T, dir string) {
			editRecorded(t, filepath.Join(dir, "tfroundtrip-recording.json"), `"format": 1`, `"format": 2`)
		}, "newer format 2"},
		"another provider under a known name": {func(t *testing.T, dir string) {
			editRecorded(t, filepath.Join(dir, "take-1", "config", "main.tf"), "hashicorp/aws", "example.com/stranger/aws")
		}, "as in --provider example.com/stranger/aws=VERSION"},
	} {
		t.Run(name, func(t *testing.T) {
			dir, options := savedDemo(t), replayOptions(t)
			options.Providers = map[string]string{"aws": "5.46.0"}
			c.damage(t, dir)
			report := runFolder(t, dir, options)
			wantErrors(t, report, result.ExitUnverified)
			wantText(t, report, c.want)
		})
	}
}

func removeExchange(t *testing.T, path, call string) {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	var file map[string]json.RawMessage
	var exchanges []json.RawMessage
	must(t, json.Unmarshal(data, &file))
	must(t, json.Unmarshal(file["exchanges"], &exchanges))
	file["exchanges"], err = json.Marshal(slices.DeleteFunc(exchanges, func(e json.RawMessage) bool { return strings.Contains(string(e), call+`"`) }))
	must(t, err)
	data, err = json.Marshal(file)
	must(t, err)
	must(t, os.WriteFile(path, data, 0o644))
}
