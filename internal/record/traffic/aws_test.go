package traffic

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

const plantedSecret = `planted "<secret>" & more`

// project is a configuration that the real engine and AWS provider work on.
type project struct {
	*tfexec.Terraform
	config string
}

// newProject leaves out init, by a development override: each command that
// starts the provider takes seconds.
func newProject(t *testing.T, fixture, providerVersion string) project {
	t.Helper()
	engine := testenv.Engine(t, "terraform@1.15.5")
	provider := testenv.Provider(t, engine, "hashicorp/aws", providerVersion)
	p := project{must(tfexec.NewTerraform(t.TempDir(), engine.Path)), string(must(os.ReadFile(filepath.Join("testdata", fixture, "main.tf"))))}
	p.write(t, "cli.tfrc", fmt.Sprintf("provider_installation {\n dev_overrides {\n \"hashicorp/aws\" = %q\n }\n}\n", filepath.Dir(provider.Binary)))
	return p
}

func (p project) write(t *testing.T, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(p.WorkingDir(), name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func (p project) prepare(t *testing.T, env []string, config string) {
	t.Helper()
	p.write(t, "main.tf", config)
	vars := parseEnv(env)
	vars["TF_CLI_CONFIG_FILE"] = filepath.Join(p.WorkingDir(), "cli.tfrc")
	if err := p.SetEnv(tfexec.CleanEnv(vars)); err != nil {
		t.Fatal(err)
	}
}

// create applies the fixture, forgets its state and returns its import blocks.
func (p project) create(t *testing.T, env []string) (imports string) {
	t.Helper()
	p.prepare(t, env, p.config)
	if err := p.Apply(t.Context(), tfexec.Var("secret="+plantedSecret)); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(p.WorkingDir(), "terraform.tfstate")
	for _, r := range decodeState(must(os.ReadFile(path))).Resources {
		imports += fmt.Sprintf("import {\n to = %s.%s\n id = %q\n}\n", r.Type, r.Name, r.Instances[0].Attributes.ID)
	}
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	return imports
}

type rawState struct {
	Resources []struct {
		Type, Name string
		Instances  []struct{ Attributes struct{ ID string } }
	}
}

func decodeState(text []byte) (state rawState) {
	return *must(&state, json.Unmarshal(text, &state))
}

// plan returns what the engine prints of each imported object and its changes.
func (p project) plan(t *testing.T, env []string, imports, secret string) (string, error) {
	t.Helper()
	p.prepare(t, env, p.config+imports)
	var out strings.Builder
	p.SetStdout(&out)
	_, err := p.Plan(t.Context(), tfexec.Var("secret="+secret))
	_, actions, found := strings.Cut(out.String(), "will perform the following actions")
	if err == nil && !found {
		err = errors.New("nothing was planned: " + out.String())
	}
	return actions, err
}

// recordPlan saves an import plan to dir, and returns the plan with the same replacements.
func (p project) recordPlan(t *testing.T, env []string, imports, dir string) (string, Summary) {
	t.Helper()
	env = append(slices.Clip(env), "AWS_ACCESS_KEY_ID=plantedaccesskey", "AWS_SECRET_ACCESS_KEY=planted/secret+key", "AWS_SESSION_TOKEN=planted-token")
	recorder := must(NewRecorder(Options{Dir: t.TempDir(), Env: env}))
	defer recorder.Close()
	recorder.Start()
	plan := must(p.plan(t, recorder.Env("hashicorp/aws", env), imports, plantedSecret))
	summary := must(recorder.Save(dir, Redaction{Secrets: []string{plantedSecret}, AnonymizeAccounts: true}))
	expectAbsent(t, stored(dir), "planted", "123456789012", "210987654321", "127.0.0.1")
	return summary.Replace(plan), summary
}

// replayPlan has no endpoint, region or credential: the provider asks for the
// default hosts, and reaches the Player as its proxy.
func (p project) replayPlan(t *testing.T, dir, imports string, replace func(string) string) (string, []Miss, error) {
	t.Helper()
	player := must(NewPlayer(must(Load(dir)), Options{Dir: t.TempDir()}))
	defer player.Close()
	p.config = replace(p.config)
	plan, err := p.plan(t, player.Env("hashicorp/aws", []string{"CHECKPOINT_DISABLE=1"}), replace(imports), replace(plantedSecret))
	return plan, player.Misses(), err
}

func (p project) expectReplay(t *testing.T, dir, imports, want string, replace func(string) string) {
	t.Helper()
	got, misses, err := p.replayPlan(t, dir, imports, replace)
	if d := cmp.Diff(want, got); err != nil || misses != nil || d != "" {
		t.Errorf("error: %v\nmisses: %v\n%s", err, misses, d)
	}
}

// expectMisses takes calls out of a recording. The plan must fail on each, with
// our own words and after no retry.
func (p project) expectMisses(t *testing.T, dir, imports string, replace func(string) string, calls ...string) {
	t.Helper()
	f := must(Load(dir)).file
	f.Exchanges = slices.DeleteFunc(f.Exchanges, func(e exchange) bool {
		return slices.ContainsFunc(calls, func(call string) bool { return strings.HasPrefix(e.Call, call) })
	})
	cut := t.TempDir()
	if err := f.write(cut); err != nil {
		t.Fatal(err)
	}
	_, misses, err := p.replayPlan(t, cut, imports, replace)
	printed := strings.Join(strings.Fields(fmt.Sprint(err)), " ")
	expectAbsent(t, printed, "non-existent", "attempts")
	for _, call := range calls {
		if !strings.Contains(fmt.Sprint(misses), call) || !strings.Contains(printed, "tfroundtrip: the recording has no answer to "+call) {
			t.Errorf("%s is not named in %v and %v", call, misses, err)
		}
	}
}
