package crash

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// module is a folder with one faulty thing, and a real engine to run in it.
type module struct {
	dir, engine string
	protocol    int
}

func (m module) write(t *testing.T, name, format string, args ...any) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(m.dir, name), fmt.Appendf(nil, format, args...), 0o600); err != nil {
		t.Fatal(err)
	}
}

// run returns the engine's output, with its debug log.
func (m module) run(t *testing.T, release int, args ...string) (string, error) {
	t.Helper()
	provider := testenv.Faulty(t, testenv.FaultyBuild{Protocol: m.protocol, Release: release})
	m.write(t, "cli.tfrc", "provider_installation {\n dev_overrides { %q = %q }\n}\n", testenv.FaultySource, filepath.Dir(provider))
	cmd := exec.CommandContext(t.Context(), m.engine, args...)
	cmd.Dir = m.dir
	cmd.Env = []string{"TF_CLI_CONFIG_FILE=cli.tfrc", "TF_LOG=debug", "CHECKPOINT_DISABLE=1", "HOME=" + m.dir}
	out, err := cmd.CombinedOutput()
	return string(out), err
}

const thingConfig = `
terraform {
  required_providers {
    faulty = { source = %q }
  }
}
provider "faulty" { store = "store" }
resource "faulty_thing" "a" {
  name  = "a"
  fault = %q
  items = [""]
  action { type = "forward" }
}
`

func TestScanExplainsRealEngines(t *testing.T) {
	const stored = `{"id": "thing-a", "name": "a", "region": "local", "fault": %q}`
	apply := []string{"apply", "-auto-approve"}
	for i, test := range []struct {
		fault string
		// then is run after a healthy apply, and after the thing has lost its action.
		then     []string
		release  int
		cause    result.CrashCause
		function string
		call     string
		// refusal is the error of a fault that is no crash.
		refusal string
	}{
		{fault: "missing-action", then: []string{"plan"}, function: "provider.flattenFirstAction", call: "ReadResource"},
		{fault: "missing-reply-field", function: "provider.readEndpoint", call: "ApplyResourceChange"},
		{fault: "nil-list-element", function: "provider.expandItems", call: "ApplyResourceChange"},
		{fault: "panic-on-validate", function: "provider.panicOnValidate", call: "ValidateResourceConfig"},
		{fault: "panic-on-plan", function: "provider.panicOnPlan", call: "PlanResourceChange"},
		{fault: "panic-on-upgrade", then: []string{"plan"}, release: 2, function: "provider.panicOnUpgrade", call: "UpgradeResourceState"},
		{fault: "panic-on-delete", then: []string{"destroy", "-auto-approve"}, function: "provider.panicOnDelete", call: "ApplyResourceChange"},
		{fault: "oom-on-create", cause: result.CauseOutOfMemory, function: "provider.runOutOfMemory", call: "ApplyResourceChange"},
		{fault: "exit-on-create", cause: result.CauseExit},
		{fault: "kill-on-create", cause: result.CauseKilled},
		{fault: "error-on-upgrade", then: []string{"plan"}, release: 2, refusal: "upgrade of a is not allowed"},
		{fault: "inconsistent-result", refusal: "Provider produced inconsistent result"},
	} {
		// The faults take turns with the engines and protocols.
		engine, protocol := testenv.Engines[i%len(testenv.Engines)], 5+i%2
		t.Run(fmt.Sprintf("%s on %s, protocol %d", test.fault, engine, protocol), func(t *testing.T) {
			m := module{dir: t.TempDir(), engine: testenv.Engine(t, engine).Path, protocol: protocol}
			m.write(t, "main.tf", thingConfig, testenv.FaultySource, test.fault)
			out, err := m.run(t, 1, apply...)
			if test.then != nil {
				if err != nil {
					t.Fatalf("%v\n%s", err, out)
				}
				m.write(t, "store/thing-a.json", stored, test.fault)
				out, err = m.run(t, test.release, test.then...)
			}
			if err == nil || !strings.Contains(out, test.refusal) {
				t.Fatalf("the engine did not fail with %q:\n%s", test.refusal, out)
			}
			log := scan(t, out)
			if log.Engine != engine {
				t.Errorf("engine = %q", log.Engine)
			}
			if test.refusal != "" {
				checkCrashes(t, log.Crashes, nil)
				return
			}
			if len(log.Crashes) != 1 {
				t.Fatalf("crashes = %+v\n%s", log.Crashes, out)
			}
			c := log.Crashes[0]
			got := []string{filepath.Base(c.Provider), c.Version, string(c.Cause), c.Function, c.Call}
			want := []string{"faulty", fmt.Sprintf("%d.0.0", max(test.release, 1)), string(cmp.Or(test.cause, result.CausePanic)), test.function, test.call}
			if !slices.Equal(got, want) || len(c.Bystanders) > 0 {
				t.Errorf("got %q with bystanders %q, want %q", got, c.Bystanders, want)
			}
		})
	}
}
