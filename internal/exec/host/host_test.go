package host_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/base/proc"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/host"
	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
)

const aliasesAndModules = useFaulty + `
provider "faulty" {
  alias     = "south"
  store     = "store"
  region    = "south"
  log_calls = true
}
resource "faulty_thing" "a" {
  name = "a"
}
module "m" {
  source    = "./m"
  providers = { faulty = faulty.south }
}
data "faulty_thing" "a" {
  name = faulty_thing.a.name
}
output "regions" {
  value = "${data.faulty_thing.a.region} ${module.m.region}"
}
`

const module = requireFaulty + `
resource "faulty_thing" "b" {
  name = "b"
}
output "region" {
  value = faulty_thing.b.region
}
`

func TestRoundTripWithAliasesModulesAndDataSources(t *testing.T) {
	t.Parallel()
	for _, engine := range testenv.Engines {
		for _, protocol := range []int{5, 6} {
			t.Run(fmt.Sprintf("%s protocol %d", engine, protocol), func(t *testing.T) {
				t.Parallel()
				r := newRig(t, engine, faultyConfig(t, protocol), "main.tf", aliasesAndModules, "m/main.tf", module)
				r.apply()
				plan := r.plan()
				r.wantEmpty(plan, 0)
				if got := plan.OutputChanges["regions"].After; got != "local south" {
					t.Errorf("regions = %v: each alias needs a process of its own", got)
				}
				if got := r.logged("configure"); len(got) != 2 || got[0].pid == got[1].pid {
					t.Errorf("configured %v, want two processes, once each", got)
				}

				r.Restart()
				r.forgetState()
				r.write("import.tf", importThing("a")+"import {\n to = module.m.faulty_thing.b\n id = \"thing-b\"\n}\n")
				r.wantEmpty(r.plan(), 2)
				for _, created := range r.logged("create") {
					if slices.ContainsFunc(r.logged("import"), func(l logged) bool { return l.pid == created.pid }) {
						t.Errorf("process %s created and imported", created.pid)
					}
				}
				if count, reused := r.count("ReadResource"); reused != 0 || count != len(r.logged("read")) {
					t.Errorf("%d reads, %d reused, but the provider saw %d", count, reused, len(r.logged("read")))
				}
				if count, reused := r.count("ValidateProviderConfig"); reused == 0 || count-reused < 2 {
					t.Errorf("%d validations, %d reused: want each configuration validated, then reused", count, reused)
				}
				if reason, crashes := r.FallbackReason(), r.TakeCrashes(); reason != "" || len(crashes) > 0 {
					t.Errorf("fallback reason %q, crashes %+v", reason, crashes)
				}
			})
		}
	}
}

func TestEphemeralResourcesAndFunctions(t *testing.T) {
	t.Parallel()
	for _, engine := range []string{terraform, tofu} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			config := faultyConfig(t, 6)
			config.ReadOnly = true
			r := newRig(t, engine, config, "main.tf", useFaulty+`
ephemeral "faulty_token" "t" {
  name = "t"
}
provider "faulty" {
  alias     = "token"
  store     = "store"
  region    = ephemeral.faulty_token.t.value
  log_calls = true
}
resource "faulty_thing" "a" {
  provider = faulty.token
  name     = provider::faulty::shout("a")
}`)
			r.plan()
			if got := r.logged("plan"); len(got) == 0 || got[0].region != "token-t" || got[0].id != "thing-A" {
				t.Errorf("planned %v, want thing-A in region token-t", got)
			}
		})
	}
}

func TestRestartForgetsWhatTheCreatorRemembered(t *testing.T) {
	t.Parallel()
	const resource = "resource \"faulty_thing\" \"a\" {\n name = \"a\"\n value = \"v\"\n fault = \"remembered-value\"\n}\n"
	r := newRig(t, terraform, faultyConfig(t, 6), "main.tf", useFaulty+resource)
	r.apply()
	r.forgetState()
	r.write("import.tf", importThing("a"))
	r.wantEmpty(r.plan(), 1)

	r.Restart()
	if actions := r.plan().ResourceChanges[0].Change.Actions; !actions.Update() {
		t.Errorf("planned %v after a restart, want an update", actions)
	}
	host.Eventually(t, "the creator has ended", func() bool { return len(r.pids()) == 1 })
}

func TestReadOnlyForwardsNoChangeAndKeepsState(t *testing.T) {
	onEngines(t, func(t *testing.T, engine string, config host.Config) {
		config.ReadOnly = true
		r := newRig(t, engine, config, "main.tf", useFaulty+thing("a", ""))
		if errs := r.failing("apply"); len(errs) != 1 || errs[0].Summary != "Change refused" || len(r.logged("create")) > 0 {
			t.Fatalf("errors %+v, creates %v", errs, r.logged("create"))
		}
		r.SetReadOnly(false)
		r.apply()
		r.SetReadOnly(true)
		if errs := r.failing("destroy"); len(errs) != 1 || len(r.logged("delete")) > 0 {
			t.Errorf("errors %+v, deletes %v", errs, r.logged("delete"))
		}
		if !strings.Contains(r.read("terraform.tfstate"), "thing-a") {
			t.Error("the refused destroy dropped the object from the state")
		}
	})
}

func TestACutTypeAsksForAFallback(t *testing.T) {
	const state = `{"version": 4, "serial": 1, "lineage": "l", "resources": [{"mode": "managed", "type": "faulty_unimportable",
"name": "a", "provider": "provider[\"example.com/tfroundtrip/faulty\"]",
"instances": [{"schema_version": 0, "attributes": {"id": "unimportable-a", "name": "a"}}]}]}`
	tests := map[string][2]string{
		"resource":          {"cut.tf", "resource \"faulty_unimportable\" \"a\" {\n name = \"a\"\n}"},
		"data source":       {"cut.tf", "data \"faulty_thing\" \"a\" {\n name = \"a\"\n}"},
		"only in the state": {"terraform.tfstate", state},
	}
	onEngines(t, func(t *testing.T, engine string, config host.Config) {
		config.Types = []string{}
		for name, file := range tests {
			r := newRig(t, engine, config, "main.tf", useFaulty, file[0], file[1])
			r.NoteError("Deprecated: use faulty_thing or faulty_unimportable instead")
			r.NoteError(`The provider does not support resource type "faulty_mistyped".`)
			if r.FallbackReason() != "" {
				t.Errorf("a fallback with no cause: %s", r.FallbackReason())
			}
			errs := r.failing("plan")
			for _, e := range errs {
				r.NoteError(e.Summary + "\n" + e.Detail)
			}
			if !strings.Contains(r.FallbackReason(), "faulty_") {
				t.Errorf("%s: fallback reason %q after %+v", name, r.FallbackReason(), errs)
			}
		}
	})
}

func TestOnlyTheEnginesOwnReattachKeyIsUsed(t *testing.T) {
	t.Parallel()
	config := faultyConfig(t, 6)
	wrong := installed(t, terraform, "hashicorp/random", "3.9.0")
	right := installed(t, tofu, "hashicorp/random", "3.9.0")
	wrong.Name = "wrong"
	config.Providers, config.Types = []host.Provider{wrong, right}, []string{"random_uuid"}
	r := newRig(t, tofu, config, "main.tf", `resource "random_uuid" "a" {}`)
	r.apply()
	if calls := r.Calls(); len(calls) == 0 || calls[len(calls)-1].Provider != right.Name {
		t.Errorf("calls = %+v, want only those to %s", calls, right.Name)
	}
}

func TestARebuiltBinaryGetsItsOwnSchema(t *testing.T) {
	t.Parallel()
	config := host.Config{SchemaDir: t.TempDir(), Types: []string{"faulty_evolving"}}
	const resource = "resource \"faulty_evolving\" \"a\" {\n name = \"a\"\n legacy = \"x\"\n}\n"
	for _, step := range []struct {
		build   testenv.FaultyBuild
		refused bool
	}{
		{testenv.FaultyBuild{Protocol: 6, Release: 1}, false},
		{testenv.FaultyBuild{Protocol: 5, Release: 2}, true},
		{testenv.FaultyBuild{Protocol: 6, Release: 1}, false},
	} {
		config.Providers = []host.Provider{faulty(t, step.build)}
		r := newRig(t, terraform, config, "main.tf", useFaulty+resource)
		if errs := r.failing("plan"); (len(errs) > 0) != step.refused {
			t.Errorf("%+v: errors %+v", step.build, errs)
		}
	}
}

func TestBigMessages(t *testing.T) {
	t.Parallel()
	r := newRig(t, terraform, faultyConfig(t, 6), "big", strings.Repeat("x", 5<<20),
		"main.tf", useFaulty+"output \"size\" {\n value = length(base64sha256(provider::faulty::shout(file(\"big\"))))\n}\n")
	if got := fmt.Sprint(r.plan().OutputChanges["size"].After); got != "44" {
		t.Errorf("size = %s", got)
	}
}

func TestStopAndKillLetTheEngineSaveItsState(t *testing.T) {
	const hanging = `
resource "faulty_thing" "b" {
  name  = "${faulty_thing.a.id}-b"
  fault = "%s-on-create"
}`
	onEngines(t, func(t *testing.T, engine string, config host.Config) {
		for _, effect := range []string{"hang", "stuck"} {
			r := newRig(t, engine, config, "main.tf", useFaulty+thing("a", "")+fmt.Sprintf(hanging, effect))
			info, err := json.Marshal(r.Reattach())
			r.must(err)
			apply := exec.CommandContext(t.Context(), r.tf.ExecPath(), "apply", "-auto-approve")
			apply.Dir, apply.Env = r.dir, []string{"CHECKPOINT_DISABLE=1", "TF_REATTACH_PROVIDERS=" + string(info)}
			r.must(proc.Start(apply))
			host.Eventually(t, "the create hangs", func() bool { return len(r.logged("create")) == 2 })
			r.must(proc.Interrupt(apply.Process.Pid))
			if effect == "stuck" {
				host.Eventually(t, "the engine has sent Stop", func() bool { count, _ := r.count("StopProvider"); return count > 0 })
				r.Kill()
			}
			if apply.Wait() == nil || !strings.Contains(r.read("terraform.tfstate"), `"thing-a"`) {
				t.Errorf("%s: the apply succeeded or lost its state", effect)
			}
			if effect == "stuck" {
				if errs := r.failing("destroy"); len(errs) == 0 || errs[0].Summary != "Provider stopped" {
					t.Errorf("errors after Kill = %+v", errs)
				}
				r.Restart()
			}
			r.destroy()
			if deletes := r.logged("delete"); len(deletes) != 1 || deletes[0].pid == r.logged("create")[0].pid {
				t.Errorf("%s: deletes = %v, want one, by a new process", effect, deletes)
			}
			if crashes := r.TakeCrashes(); len(crashes) > 0 {
				t.Errorf("%s: crashes = %+v", effect, crashes)
			}
		}
	})
}

func TestACallOverTheLimitFailsAlone(t *testing.T) {
	onEngines(t, func(t *testing.T, engine string, config host.Config) {
		config.CallLimit = 10 * time.Second
		r := newRig(t, engine, config, "main.tf", useFaulty+thing("a", "")+thing("b", "stuck-on-create"))
		errs := r.failing("apply")
		if len(errs) != 1 || errs[0].Summary != "No answer" || !plan.Classify(errs[0].Detail).Environment {
			t.Errorf("errors = %+v, want one that blames no provider", errs)
		}
		if !strings.Contains(r.read("terraform.tfstate"), `"thing-a"`) {
			t.Error("the other create is not in the state")
		}
		r.destroy()
	})
}
