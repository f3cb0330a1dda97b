package host_test

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-exec/tfexec"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/base/proc"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/host"
	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

const (
	oldTerraform = "terraform@1.5.7"
	terraform    = "terraform@1.15.5"
	tofu         = "tofu@1.11.5"
	markKey      = "HOST_TEST_MARK"
)

// rig is a real engine on a host, in a folder of its own.
type rig struct {
	*host.Host
	t   testing.TB
	tf  *tfexec.Terraform
	dir string
	// mark is in the environment of the providers.
	mark string
}

func faulty(t testing.TB, build testenv.FaultyBuild) host.Provider {
	return host.Provider{
		Source: testenv.FaultySource, Name: "tfroundtrip/faulty", Version: "1.0.0",
		Binary: testenv.Faulty(t, build), Key: fmt.Sprint(build),
	}
}

func installed(t testing.TB, engine, source, version string) host.Provider {
	p := testenv.Provider(t, testenv.Engine(t, engine), source, version)
	return host.Provider{Source: p.Source.String(), Name: source, Version: version, Binary: p.Binary, Key: p.Key}
}

func faultyConfig(t testing.TB, protocol int) host.Config {
	return host.Config{
		Providers: []host.Provider{faulty(t, testenv.FaultyBuild{Protocol: protocol})},
		Types:     []string{"faulty_thing", "faulty_token"},
	}
}

const requireFaulty = `
terraform {
  required_providers {
    faulty = { source = "example.com/tfroundtrip/faulty" }
  }
}
`

// The store is relative, so it shows the provider's working folder.
const useFaulty = requireFaulty + `
provider "faulty" {
  store     = "store"
  log_calls = true
}
`

func thing(name, fault string) string {
	if fault != "" {
		fault = fmt.Sprintf("fault = %q", fault)
	}
	return fmt.Sprintf("resource \"faulty_thing\" %q {\n name = %[1]q\n %s\n}\n", name, fault)
}

func importThing(name string) string {
	return fmt.Sprintf("import {\n to = faulty_thing.%s\n id = \"thing-%[1]s\"\n}\n", name)
}

// newRig takes files as pairs of name and text, and runs init.
func newRig(t testing.TB, engine string, config host.Config, files ...string) *rig {
	t.Helper()
	r := &rig{t: t, dir: t.TempDir(), mark: rand.Text()}
	for i := 0; i < len(files); i += 2 {
		r.write(files[i], files[i+1])
	}
	config.Dir, config.Providers = r.dir, slices.Clone(config.Providers)
	for i, provider := range config.Providers {
		config.Providers[i].Env = append(slices.Clone(provider.Env), markKey+"="+r.mark)
	}
	var err error
	r.Host, err = host.Start(t.Context(), config)
	r.must(err)
	t.Cleanup(func() {
		r.Close()
		if pids := r.pids(); len(pids) > 0 {
			t.Errorf("processes left after Close: %v", pids)
		}
	})
	// terraform-exec has the engine killed when the thread that started it ends, and a sandbox in another test ends threads.
	runtime.LockOSThread()
	t.Cleanup(runtime.UnlockOSThread)
	r.tf, err = tfexec.NewTerraform(r.dir, testenv.Engine(t, engine).Path)
	r.must(err)
	r.must(r.tf.SetEnv(map[string]string{"CHECKPOINT_DISABLE": "1", "HOME": t.TempDir()}))
	// An empty plug-in folder keeps the engine away from any registry.
	r.must(r.tf.Init(t.Context(), r.reattach(), tfexec.PluginDir(t.TempDir())))
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) write(name, text string) {
	r.t.Helper()
	path := filepath.Join(r.dir, name)
	r.must(os.MkdirAll(filepath.Dir(path), 0o700))
	r.must(os.WriteFile(path, []byte(text), 0o600))
}

func (r *rig) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(r.dir, name))
	return string(text)
}

func (r *rig) forgetState() {
	r.t.Helper()
	r.must(os.Remove(filepath.Join(r.dir, "terraform.tfstate")))
}

func (r *rig) reattach() *tfexec.ReattachOption { return tfexec.Reattach(r.Reattach()) }

func (r *rig) pids() []int { return proc.WithEnv(markKey, r.mark) }

func (r *rig) apply() {
	r.t.Helper()
	r.must(r.tf.Apply(r.t.Context(), r.reattach()))
}

func (r *rig) destroy() {
	r.t.Helper()
	r.must(r.tf.Destroy(r.t.Context(), r.reattach()))
}

func (r *rig) plan() *tfjson.Plan {
	r.t.Helper()
	_, err := r.tf.Plan(r.t.Context(), r.reattach(), tfexec.Out("plan"))
	r.must(err)
	return r.show()
}

func (r *rig) show() *tfjson.Plan {
	r.t.Helper()
	plan, err := r.tf.ShowPlanFile(r.t.Context(), "plan", r.reattach())
	r.must(err)
	return plan
}

// wantEmpty checks that a plan changes nothing, and imports so many objects.
func (r *rig) wantEmpty(plan *tfjson.Plan, imports int) {
	r.t.Helper()
	for _, c := range plan.ResourceChanges {
		if !c.Change.Actions.NoOp() {
			r.t.Errorf("%s: planned %v", c.Address, c.Change.Actions)
		}
		if c.Change.Importing != nil {
			imports--
		}
	}
	if imports != 0 {
		r.t.Errorf("%d imports are missing from the plan", imports)
	}
}

// failing runs "plan", "apply" or "destroy", and returns its errors.
func (r *rig) failing(command string) []tfjson.Diagnostic {
	var out bytes.Buffer
	switch ctx := r.t.Context(); command {
	case "plan":
		_, _ = r.tf.PlanJSON(ctx, &out, r.reattach(), tfexec.Out("plan"))
	case "apply":
		_ = r.tf.ApplyJSON(ctx, &out, r.reattach())
	case "destroy":
		_ = r.tf.DestroyJSON(ctx, &out, r.reattach())
	}
	r.tf.SetStdout(nil)
	return errorsIn(out.String())
}

func errorsIn(log string) (errs []tfjson.Diagnostic) {
	for line := range strings.Lines(log) {
		var event struct{ Diagnostic tfjson.Diagnostic }
		if json.Unmarshal([]byte(line), &event) == nil && event.Diagnostic.Severity == tfjson.DiagnosticSeverityError {
			errs = append(errs, event.Diagnostic)
		}
	}
	return errs
}

// logged is one line of the test provider's log of calls.
type logged struct{ pid, region, id string }

func (r *rig) logged(call string) (calls []logged) {
	for line := range strings.Lines(r.read("store/calls.log")) {
		if f := append(strings.Fields(line), ""); len(f) > 3 && f[2] == call {
			calls = append(calls, logged{f[0], f[1], f[3]})
		}
	}
	return calls
}

func (r *rig) count(method string) (count, reused int) {
	for _, calls := range r.Calls() {
		if calls.Method == method {
			count, reused = count+calls.Count, reused+calls.Reused
		}
	}
	return count, reused
}

// onEngines spreads the two protocols over the three engines.
func onEngines(t *testing.T, test func(t *testing.T, engine string, config host.Config)) {
	t.Parallel()
	for _, engine := range testenv.Sample(t, []string{oldTerraform, terraform, tofu}) {
		protocol := map[string]int{oldTerraform: 5, terraform: 6, tofu: 5}[engine]
		t.Run(fmt.Sprintf("%s protocol %d", engine, protocol), func(t *testing.T) {
			t.Parallel()
			test(t, engine, faultyConfig(t, protocol))
		})
	}
}
