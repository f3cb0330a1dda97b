//go:build slow

package runner_test

import (
	"bytes"
	"crypto/tls"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
	"github.com/tfroundtrip/tfroundtrip/runner"
)

// driftingScenarios are those of the library that expect a drift, and three cases.
func driftingScenarios(t *testing.T) []string {
	dirs := []string{casePath("aws/apply-effects"), casePath("aws/delete-options"), casePath("vault/apply-effects")}
	files, err := filepath.Glob(filepath.Join("..", "scenarios", "*", "*", "scenario.hcl"))
	must(t, err)
	for _, file := range files {
		text, err := os.ReadFile(file)
		must(t, err)
		if bytes.Contains(text, []byte(`expect "drift"`)) {
			dirs = append(dirs, filepath.Dir(file))
		}
	}
	return dirs
}

func TestRehearsalsAgreeWithRealApplies(t *testing.T) {
	testenv.GoogleOnPath(t)
	var mu sync.Mutex
	counts, total, notHTTP := map[result.EffectVerdict]int{}, 0, 0
	t.Cleanup(func() {
		t.Logf("%d drifts: %v, with %d of a provider that does not speak HTTP", total, counts, notHTTP)
		// Those must be unknown, so they say nothing of how well a rehearsal does.
		if (counts[result.EffectUnknown]-notHTTP)*10 > total-notHTTP {
			t.Error("more than one in ten of the others is unknown")
		}
	})
	for _, dir := range driftingScenarios(t) {
		t.Run(filepath.Base(filepath.Dir(dir))+"/"+filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			options := testOptions(t)
			options.NoProbe, options.Rehearse = true, true
			// These two are rehearsed only when they are named.
			options.Providers = map[string]map[string]string{
				"vault": {"hashicorp/vault": "5.9.0"}, "kubernetes": {"hashicorp/kubernetes": "3.1.0"},
			}[filepath.Base(filepath.Dir(dir))]
			rehearsed := runFolder(t, dir, options).Scenarios[0]
			if !slices.ContainsFunc(rehearsed.Findings, func(f result.Finding) bool { return f.Effect != nil }) {
				t.Fatalf("no drift was rehearsed: %s", rehearsed.Reason)
			}
			var known []result.Finding
			for _, f := range rehearsed.Findings {
				if f.Effect == nil {
					continue
				}
				mu.Lock()
				counts[f.Effect.Verdict]++
				if total++; strings.Contains(f.Effect.Reason, "does not speak HTTP") {
					notHTTP++
				}
				mu.Unlock()
				if t.Logf("%s at %s: %s %v %s", f.Resource, f.Stage, f.Effect.Verdict, f.Effect.Calls, f.Effect.Reason); f.Effect.Verdict != result.EffectUnknown {
					known = append(known, f)
				}
			}
			if len(known) > 0 {
				options.Rehearse = false
				beforeDestroy(t, dir, options, func(copyDir string, env []string) { applyForReal(t, copyDir, env, rehearsed.Providers, known) })
			}
		})
	}
}

// pause is a runner.Progress that holds a run back from destroying.
type pause struct{ reached, resume chan struct{} }

func (p pause) Stage(_, stage string) {
	if stage == "destroy" {
		close(p.reached)
		<-p.resume
	}
}
func (pause) Log(_, _ string)       {}
func (pause) Done(*result.Scenario) {}

// beforeDestroy runs a scenario, and calls use while its objects exist, with its
// private copy and the environment of its providers.
func beforeDestroy(t *testing.T, dir string, options runner.Options, use func(copyDir string, env []string)) {
	parent := t.TempDir()
	scenario, envFile := filepath.Join(parent, "scenario"), filepath.Join(parent, "env")
	must(t, os.CopyFS(scenario, os.DirFS(dir)))
	suite, _ := os.ReadFile(filepath.Join(dir, "..", "suite.hcl"))
	must(t, os.WriteFile(filepath.Join(parent, "suite.hcl"), suite, 0o600))
	own, _ := os.ReadFile(filepath.Join(dir, "scenario.hcl"))
	must(t, os.WriteFile(filepath.Join(scenario, "scenario.hcl"), fmt.Appendf(own, "\nafter_apply {\n command = [\"sh\", \"-c\", %q]\n}\n", "env > "+envFile), 0o600))

	p, ended := pause{make(chan struct{}), make(chan struct{})}, make(chan struct{})
	options.Progress, options.StateDir = p, t.TempDir()
	go func() {
		defer close(ended)
		_, _ = runner.Run(t.Context(), runner.Suite{Paths: []string{scenario}}, options) // The first run has shown that it works.
	}()
	defer func() { close(p.resume); <-ended }()
	select {
	case <-ended:
		t.Fatal("the scenario created nothing")
	case <-p.reached:
	}
	env, err := os.ReadFile(envFile)
	must(t, err)
	var copyDir string
	must(t, filepath.WalkDir(options.StateDir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "terraform.tfstate" && filepath.Base(filepath.Dir(path)) != ".terraform" {
			copyDir = filepath.Dir(path)
		}
		return err
	}))
	use(copyDir, strings.Split(strings.TrimSpace(string(env)), "\n"))
}

// applyForReal has plain Terraform plan and apply each drift, through a logging proxy.
// A write is a kind of request that no plan sent, and that is not called a listing.
func applyForReal(t *testing.T, copyDir string, env []string, providers map[string]string, drifts []result.Finding) {
	proxy := &loggingProxy{}
	env = append(proxy.interpose(t, env), "GOGC=400", "TF_CLI_CONFIG_FILE="+devOverrides(t, providers))
	dirs := make([]string, len(drifts))
	// All are planned first, since one resource may drift at two stages.
	for i, f := range drifts {
		dirs[i] = plainCopy(t, copyDir, f)
		plainEngine(t, recentEngine, dirs[i], env, "plan", "-out=plan", "-target="+f.Resource)
	}
	reads := proxy.take()
	for i, f := range drifts {
		plainEngine(t, recentEngine, dirs[i], env, "apply", "plan")
		writes := slices.DeleteFunc(proxy.take(), func(operation string) bool {
			return slices.Contains(reads, operation) || strings.HasPrefix(operation, "POST / List")
		})
		t.Logf("%s at %s: the real apply sent %v", f.Resource, f.Stage, writes)
		if f.Effect.Verdict == result.EffectWrite {
			first := operationStart.FindStringSubmatch(f.Effect.Calls[0])[1]
			if !slices.ContainsFunc(writes, func(operation string) bool { return strings.Contains(operation, first) }) {
				t.Errorf("%s: rehearsed %v, but the real apply sent %v", f.Resource, f.Effect.Calls, writes)
			}
			continue
		}
		perpetual := !strings.Contains(plainEngine(t, recentEngine, dirs[i], env, "plan", "-no-color", "-target="+f.Resource), "No changes.")
		if proxy.take(); len(writes) > 0 || perpetual != f.Effect.Perpetual {
			t.Errorf("%s: rehearsed %+v, but the real apply sent %v, and its drift is perpetual: %t", f.Resource, f.Effect, writes, perpetual)
		}
	}
}

// operationStart matches a call's action, or its method and the start of its path. The
// rest of a path may hold a name that differs in each run.
var operationStart = regexp.MustCompile(`^(?:[\w-]+:)?(\w+(?: /[\w-]*)?)`)

// plainCopy copies an applied scenario. For a drift at import, it puts an import block
// in the place of the resource's state.
func plainCopy(t *testing.T, copyDir string, f result.Finding) string {
	dir := filepath.Join(t.TempDir(), "root")
	must(t, os.CopyFS(dir, os.DirFS(copyDir)))
	must(t, os.RemoveAll(filepath.Join(dir, ".terraform.lock.hcl")))
	if f.Stage != result.StageImport {
		return dir
	}
	stateFile := filepath.Join(dir, "terraform.tfstate")
	text, err := os.ReadFile(stateFile)
	must(t, err)
	state, err := tfstate.Parse(text)
	must(t, err)
	block := fmt.Sprintf("import {\n to = %s\n id = %q\n}\n", f.Resource, state.Index()[f.Resource].ID())
	must(t, os.WriteFile(filepath.Join(dir, "import.tf"), []byte(block), 0o600))
	must(t, state.Without(f.Resource).Write(stateFile))
	return dir
}

// devOverrides writes a CLI configuration with which plain Terraform needs no init.
func devOverrides(t *testing.T, providers map[string]string) string {
	var lines string
	for source, version := range providers {
		lines += fmt.Sprintf("%q = %q\n", source, filepath.Dir(testenv.Provider(t, testenv.Engine(t, recentEngine), source, version).Binary))
	}
	path := filepath.Join(t.TempDir(), "dev.tfrc")
	must(t, os.WriteFile(path, []byte("provider_installation {\n dev_overrides {\n"+lines+"}\n}\n"), 0o600))
	return path
}

// loggingProxy notes the kind of each request: its method, its path and its action.
type loggingProxy struct {
	mu         sync.Mutex
	operations []string
}

// interpose puts the proxy before the servers that env names.
func (p *loggingProxy) interpose(t *testing.T, env []string) []string {
	for i, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		if !slices.Contains([]string{"AWS_ENDPOINT_URL", "VAULT_ADDR", "KUBE_HOST"}, name) &&
			!strings.HasSuffix(name, "_CUSTOM_ENDPOINT") {
			continue
		}
		target, err := url.Parse(value)
		must(t, err)
		server := httptest.NewUnstartedServer(&httputil.ReverseProxy{
			// The scenario's Kubernetes server signs its own certificate.
			Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}},
			Rewrite: func(r *httputil.ProxyRequest) {
				p.log(r.Out)
				r.SetURL(&url.URL{Scheme: target.Scheme, Host: target.Host})
			},
		})
		if target.Scheme == "https" {
			server.StartTLS()
		} else {
			server.Start()
		}
		t.Cleanup(server.Close)
		env[i] = name + "=" + server.URL + target.Path
	}
	return env
}

func (p *loggingProxy) log(r *http.Request) {
	var body []byte
	if r.Body != nil {
		body, _ = io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
	}
	form, _ := url.ParseQuery(string(body))
	p.mu.Lock()
	defer p.mu.Unlock()
	p.operations = append(p.operations, r.Method+" "+r.URL.Path+" "+r.Header.Get("X-Amz-Target")+form.Get("Action"))
}

func (p *loggingProxy) take() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	taken := p.operations
	p.operations = nil
	return taken
}
