package host_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/base/crash"
	"github.com/tfroundtrip/tfroundtrip/internal/base/proc"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/host"
	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
)

func (r *rig) oneCrash() host.Crash {
	r.t.Helper()
	crashes := r.TakeCrashes()
	if len(crashes) != 1 {
		r.t.Fatalf("crashes = %+v, want one", crashes)
	}
	return crashes[0]
}

// byRole sorts the errors of one died, and fails the test on any other error.
func (r *rig) byRole(errs []tfjson.Diagnostic, died host.Crash) map[crash.Role][]tfjson.Diagnostic {
	r.t.Helper()
	roles := map[crash.Role][]tfjson.Diagnostic{}
	for _, e := range errs {
		id, role, ok := host.ParseMarker(e.Detail)
		if !ok || id != died.ID {
			r.t.Errorf("not an error of crash %d: %+v", died.ID, e)
		}
		roles[role] = append(roles[role], e)
	}
	return roles
}

func things(name string, count int, arguments string) string {
	return fmt.Sprintf("resource \"faulty_thing\" %q {\n count = %d\n name = \"%[1]s${count.index}\"\n %[3]s\n}\n", name, count, arguments)
}

func TestTheCulpritIsNamedInEveryCall(t *testing.T) {
	tests := []struct {
		call, method, command string
		prepare               func(r *rig, engine string) *rig
	}{
		{call: "validate", method: "ValidateResourceConfig", command: "plan"},
		{call: "plan", method: "PlanResourceChange", command: "plan"},
		{call: "create", method: "ApplyResourceChange", command: "apply"},
		{call: "read", method: "ReadResource", command: "plan", prepare: func(r *rig, _ string) *rig { r.apply(); return r }},
		{call: "delete", method: "ApplyResourceChange", command: "destroy", prepare: func(r *rig, _ string) *rig { r.apply(); return r }},
		{call: "import", method: "ImportResourceState", command: "plan", prepare: func(r *rig, _ string) *rig {
			r.apply()
			r.forgetState()
			r.write("import.tf", importThing("bad")+"import {\n to = faulty_thing.good[0]\n id = \"thing-good0\"\n}\n")
			return r
		}},
		{call: "upgrade", method: "UpgradeResourceState", command: "plan", prepare: func(r *rig, engine string) *rig {
			r.apply()
			next := host.Config{Providers: []host.Provider{faulty(r.t, testenv.FaultyBuild{Release: 2})}}
			return newRig(r.t, engine, next, "main.tf", r.read("main.tf"), "terraform.tfstate", r.read("terraform.tfstate"))
		}},
	}
	onEngines(t, func(t *testing.T, engine string, config host.Config) {
		for _, test := range tests {
			t.Run(test.call, func(t *testing.T) {
				r := newRig(t, engine, config, "main.tf", useFaulty+thing("bad", "panic-on-"+test.call)+things("good", 8, ""))
				if test.prepare != nil {
					r = test.prepare(r, engine)
				}
				errs := r.failing(test.command)
				died := r.oneCrash()
				report := died.Report
				if report.Cause != result.CausePanic || report.Call != test.method || report.Provider != "tfroundtrip/faulty" ||
					!strings.HasSuffix(strings.ToLower(report.Function), "panicon"+test.call) {
					t.Errorf("report = %+v", report)
				}
				roles := r.byRole(errs, died)
				if len(roles[crash.Culprit]) != 1 || len(roles[crash.Candidate]) > 0 {
					t.Fatalf("errors = %+v", roles)
				}
				if test.method != "ApplyResourceChange" && len(errs) != 1 {
					t.Errorf("innocent reads were not repeated: %+v", errs)
				}
				culprit := roles[crash.Culprit][0]
				want := crash.Call{Method: test.method, TypeName: "faulty_thing", Role: crash.Culprit}
				address := "faulty_thing.bad"
				switch test.call {
				case "import":
					address, want.ImportID = "", "thing-bad"
				case "delete":
					address, want.ObjectID = "", "thing-bad"
				case "read":
					want.ObjectID = "thing-bad"
				}
				if culprit.Address != address || (culprit.Range != nil) != (address != "") {
					t.Errorf("the error is at %q, %v, want %q", culprit.Address, culprit.Range, address)
				}
				if !slices.Contains(died.Calls, want) {
					t.Errorf("calls = %+v, want %+v among them", died.Calls, want)
				}
			})
		}
	})
}

// slowThings are still being created when the thing that depends on "first" is.
const slowThings = `
resource "faulty_thing" "slow" {
  count = 4
  name  = "slow${count.index}"
  fault = "hang-on-create"
}
resource "faulty_thing" "first" {
  name  = "first"
  fault = "slow-on-create"
  delay = "release"
}
resource "faulty_thing" "bad" {
  name  = "${faulty_thing.first.id}-bad"
  fault = "%s-on-create"
}`

func TestWritesAreNeverRepeatedAndBlamedOnlyOnEvidence(t *testing.T) {
	t.Parallel()
	for effect, want := range map[string]map[crash.Role]int{
		"panic": {crash.Culprit: 1, crash.Bystander: 4},
		"exit":  {crash.Candidate: 5},
		"oom":   {crash.Candidate: 5},
	} {
		t.Run(effect, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, tofu, faultyConfig(t, 6), "main.tf", useFaulty+fmt.Sprintf(slowThings, effect))
			go func() {
				for len(r.logged("create")) < 5 && t.Context().Err() == nil {
					time.Sleep(5 * time.Millisecond)
				}
				r.write("release", "")
			}()
			errs := r.failing("apply")
			roles := r.byRole(errs, r.oneCrash())
			for role, count := range want {
				if len(roles[role]) != count {
					t.Errorf("%s: %+v, want %d", role, roles[role], count)
				}
			}
			for _, culprit := range roles[crash.Culprit] {
				if culprit.Address != "faulty_thing.bad" {
					t.Errorf("blamed %s", culprit.Address)
				}
			}
			if creates := r.logged("create"); len(creates) != 6 {
				t.Errorf("creates = %v, want each once", creates)
			}
			r.destroy()
			if r.read("store/thing-first.json") != "" {
				t.Error("destroy left what was created before the crash")
			}
		})
	}
}

func TestCausesAreToldApart(t *testing.T) {
	t.Parallel()
	for effect, want := range map[string]result.Crash{
		"exit": {Cause: result.CauseExit, Message: "exit status 3"},
		"kill": {Cause: result.CauseKilled, Message: "signal: killed"},
		"oom":  {Cause: result.CauseOutOfMemory, Message: "out of memory"},
	} {
		t.Run(effect, func(t *testing.T) {
			r := newRig(t, terraform, faultyConfig(t, 5), "main.tf", useFaulty+thing("bad", effect+"-on-plan")+things("good", 8, ""))
			errs := r.failing("plan")
			died := r.oneCrash()
			if got := died.Report; got.Cause != want.Cause || !strings.Contains(got.Message, want.Message) || got.Call != "PlanResourceChange" {
				t.Errorf("report = %+v", got)
			}
			if len(errs) != 1 || len(r.byRole(errs, died)[crash.Culprit]) != 1 {
				t.Errorf("errors = %+v", errs)
			}
			if planned := len(r.show().ResourceChanges); planned != 8 {
				t.Errorf("%d innocent resources were planned, want 8", planned)
			}
		})
	}
}

func TestRepeatsAreBoundedWhenEverythingCrashes(t *testing.T) {
	t.Parallel()
	r := newRig(t, terraform, faultyConfig(t, 6), "main.tf", useFaulty+things("bad", 500, `fault = "panic-on-plan"`))
	errs := r.failing("plan")
	roles := r.byRole(errs, r.oneCrash())
	if len(errs) != 500 || len(roles[crash.Culprit]) != 8 {
		t.Errorf("%d errors and %d culprits, want 500 and 8", len(errs), len(roles[crash.Culprit]))
	}
	if started := len(r.logged("configure")); started > 30 {
		t.Errorf("%d processes were started", started)
	}
	r.write("main.tf", useFaulty+thing("good", ""))
	r.plan()
}

func TestADeathWithNothingInFlight(t *testing.T) {
	t.Parallel()
	r := newRig(t, terraform, faultyConfig(t, 6), "main.tf", useFaulty+thing("a", ""))
	r.apply()
	pid, err := strconv.Atoi(r.logged("create")[0].pid)
	r.must(err)
	r.must(proc.Kill(pid))
	r.wantEmpty(r.plan(), 0)
	if died := r.oneCrash(); died.Report.Cause != result.CauseKilled || len(died.Calls) > 0 {
		t.Errorf("crash = %+v", died)
	}
}

func TestParseMarker(t *testing.T) {
	for name, test := range map[string]struct {
		text string
		id   int
		role crash.Role
	}{
		"in a box":     {"│ crashed\n│ [tfroundtrip-crash-12-candidate-7]\n", 12, crash.Candidate},
		"none":         {text: "Plugin did not respond"},
		"unknown role": {text: "[tfroundtrip-crash-1-witness-1]"},
		"huge number":  {text: "[tfroundtrip-crash-99999999999999999999-culprit-1]"},
	} {
		t.Run(name, func(t *testing.T) {
			if id, role, ok := host.ParseMarker(test.text); id != test.id || role != test.role || ok != (test.id != 0) {
				t.Errorf("got %d, %q, %t", id, role, ok)
			}
		})
	}
}

func TestARealPanicAmongConcurrentCreates(t *testing.T) {
	onEngines(t, func(t *testing.T, engine string, _ host.Config) {
		config := host.Config{Providers: []host.Provider{installed(t, engine, "hashicorp/random", "3.6.0")}}
		r := newRig(t, engine, config, "main.tf", `
resource "random_string" "code" {
  length  = 8
  lower   = false
  upper   = false
  numeric = false
  special = false
}
resource "random_password" "slow_to_hash" {
  count  = 6
  length = 8
}`)
		errs := r.failing("apply")
		died := r.oneCrash()
		if report := died.Report; !strings.HasSuffix(report.File, "string.go") || report.Line != 90 || strings.Contains(report.Stack, "health") {
			t.Errorf("report = %+v", report)
		}
		if culprits := r.byRole(errs, died)[crash.Culprit]; len(culprits) != 1 || culprits[0].Address != "random_string.code" {
			t.Errorf("errors = %+v", errs)
		}
	})
}
