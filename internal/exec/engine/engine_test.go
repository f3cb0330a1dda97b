//go:build unix

package engine

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tfroundtrip/tfroundtrip/internal/base/env"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
)

const emptyState = `{"version":4,"serial":1,"lineage":"l","resources":[]}`

// fake is an engine that logs each command line and its environment, and then runs a script.
type fake struct {
	*Reader
	t *testing.T
}

func newFake(t *testing.T, config Config, script string) fake {
	t.Helper()
	config.Dir = t.TempDir()
	config.Private, config.Binary = config.Dir, filepath.Join(config.Dir, "engine")
	config.Env = append(config.Env, "PATH="+os.Getenv("PATH"))
	must(t, os.WriteFile(config.Binary, []byte("#!/bin/sh\necho \"$*\" >>commands\nenv >env\n"+script), 0o700))
	reader, err := NewReader(config)
	must(t, err)
	return fake{reader, t}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f fake) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(f.config.Dir, name))
	return strings.TrimSpace(strings.ReplaceAll(string(text), f.config.Dir, "DIR"))
}

func (f fake) await(name string) {
	for f.read(name) == "" && f.t.Context().Err() == nil {
		time.Sleep(5 * time.Millisecond)
	}
}

func second[T any](_ T, err error) error { return err }

// Each case also shows that the command takes one process.
func TestArguments(t *testing.T) {
	state, err := tfstate.Parse([]byte(emptyState))
	must(t, err)
	ctx := t.Context()
	const planning = "plan -no-color -json -input=false -lock=false -out=DIR/plan -parallelism=10"
	const changing = " -no-color -auto-approve -input=false -json -lock=false"
	importing := func(r *Reader) error {
		_, _, err := NewWriter(ctx, r).Import(ctx, state, `a.b["c"]`, "id")
		return err
	}
	for name, c := range map[string]struct {
		run    func(*Reader) error
		stdout string
		want   string
		// library is the command line of terraform-exec, if it can run the command.
		library string
	}{
		"get": {
			run:  func(r *Reader) error { return r.Get(ctx) },
			want: "get -no-color", library: "get -no-color -update=false",
		},
		"init": {
			run:  func(r *Reader) error { return r.Init(ctx, "mirror") },
			want: "init -no-color -input=false -plugin-dir=mirror",
		},
		"workspaces": {run: func(r *Reader) error { return second(r.Workspaces(ctx)) }, want: "workspace list -no-color"},
		"state": {
			run: func(r *Reader) error { return second(r.PullState(ctx)) }, stdout: emptyState,
			want: "state pull -no-color", library: "state pull",
		},
		"schemas": {
			run: func(r *Reader) error { return second(r.Schemas(ctx, nil)) }, stdout: "{}",
			want: "providers schema -no-color -json",
		},
		"show": {
			run: func(r *Reader) error { return second(r.Show(ctx, "saved")) }, stdout: `{"format_version":"1.2"}`,
			want: "show -no-color -json saved",
		},
		"plan": {run: func(r *Reader) error { return second(r.Plan(ctx, plan.Request{})) }, want: planning},
		"a plan with all options, the user's last": {
			run: func(r *Reader) error {
				request := plan.Request{NoRefresh: true, GenerateConfig: true, State: state, Targets: []string{"a.b", "c.d"}}
				return second(r.Plan(ctx, request, "-compact-warnings"))
			},
			want: planning + " -refresh=false -generate-config-out=DIR/" + plan.GeneratedFile +
				" -state=DIR/trial.tfstate -target=a.b -target=c.d -compact-warnings",
		},
		"apply": {
			run:  func(r *Reader) error { return second(NewWriter(ctx, r).Apply(ctx)) },
			want: "apply" + changing + " -refresh=true -parallelism=10",
		},
		"destroy": {
			run:  func(r *Reader) error { return second(NewWriter(ctx, r).Destroy(ctx, false)) },
			want: "destroy" + changing + " -refresh=false -parallelism=10",
		},
		"import": {
			run:  importing,
			want: `import -no-color -input=false -lock=false -backup=- -state=DIR/import.tfstate a.b["c"] id`,
			library: `import -no-color -input=false -backup=- -lock-timeout=0s ` +
				`-state=DIR/import.tfstate -lock=false a.b["c"] id`,
		},
	} {
		for _, workspace := range []string{"", "staging"} {
			t.Run(name+" "+workspace, func(t *testing.T) {
				f := newFake(t, Config{Workspace: workspace, Env: []string{"MINE=kept"}}, "echo '"+c.stdout+"'")
				must(t, c.run(f.Reader))
				want := c.want
				if c.library != "" && f.suitsLibrary() {
					want = c.library
				}
				if got := f.read("commands"); got != want {
					t.Errorf("got  %s\nwant %s", got, want)
				}
				got := env.Map(strings.Split(f.read("env"), "\n"))
				if got["TF_WORKSPACE"] != workspace || got["MINE"] != "kept" {
					t.Errorf("the environment is %v", got)
				}
			})
		}
	}
}

func TestEnvironment(t *testing.T) {
	for name, c := range map[string]struct {
		config Config
		want   map[string]string
	}{
		"what would change a command is dropped": {config: Config{Env: []string{
			"TF_CLI_ARGS=-destroy", "TF_CLI_ARGS_plan=-target=a.b", "TF_WORKSPACE=typo", "TF_VAR_a=1", "TF_DATA_DIR=theirs",
			"TF_PLUGIN_CACHE_DIR=theirs", "TF_LOG=TRACE", "TF_REATTACH_PROVIDERS={}", "TF_INPUT=1", "CHECKPOINT_DISABLE=",
		}}},
		"the rest is kept, and the last value wins": {
			Config{Env: []string{"A=1", "A=b=c", "TF_TOKEN_example_com=t"}},
			map[string]string{"A": "b=c", "TF_TOKEN_example_com": "t"},
		},
		"a wrapper cannot write to a workflow's files": {
			Config{Env: []string{"GITHUB_OUTPUT=file"}}, map[string]string{"GITHUB_OUTPUT": os.DevNull},
		},
		"a workspace and a log": {
			Config{Workspace: "staging", ErrorLog: "log"},
			map[string]string{"TF_WORKSPACE": "staging", "TF_LOG_PROVIDER": "ERROR", "TF_LOG_PATH": "log"},
		},
		"the host's providers": {
			Config{Reattach: tfexec.ReattachInfo{}}, map[string]string{"TF_REATTACH_PROVIDERS": "{}"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := environment(c.config)
			must(t, err)
			want := env.Map(append(env.List(c.want), "CHECKPOINT_DISABLE=1", "TF_IN_AUTOMATION=1", "TF_INPUT=0"))
			if difference := cmp.Diff(want, env.Map(got)); difference != "" {
				t.Error(difference)
			}
		})
	}
}

func TestPlanReadsEventsAndErrors(t *testing.T) {
	f := newFake(t, Config{}, `touch plan; cat <<'END'
{"type":"refresh_start","hook":{"resource":{"addr":"a.b"},"id_value":"1"}}
{"type":"diagnostic","diagnostic":{"severity":"warning","summary":"Deprecated"}}
{"type":"diagnostic","diagnostic":{"severity":"error","summary":"No range"}}
{"diagnostic":{"severity":"error","summary":"S","address":"a.b","range":{"filename":"main.tf","start":{"line":3}}}}
{"type":"planned_change","change":{"resource":{"addr":"c.d"},"action":"update"}}
{"type":"cut sh
END
kill -9 $$`)
	got, err := f.Plan(t.Context(), plan.Request{})
	must(t, err)
	want := Outcome{
		Failed: true, Killed: true, Stderr: "signal: killed", PlanFile: filepath.Join(f.config.Dir, "plan"),
		Errors: []plan.Diagnostic{{Summary: "No range"}, {Summary: "S", Address: "a.b", File: "main.tf", Line: 3}},
		Events: []plan.Event{
			{Type: "refresh_start", Address: "a.b", ID: "1"}, {Type: "planned_change", Address: "c.d", Action: "update"},
		},
	}
	if difference := cmp.Diff(want, got); difference != "" {
		t.Error(difference)
	}
}

func TestApplyGetsOneInterruptAndItsEventsAreSeenAsTheyCome(t *testing.T) {
	var events func() []plan.Event
	started := make(chan struct{})
	f := newFake(t, Config{Observe: func(_ string, e func() []plan.Event) func() {
		events = e
		close(started)
		return func() {}
	}}, `trap 'echo interrupt >>signals' INT
echo '{"type":"apply_start","hook":{"resource":{"addr":"a.b"}}}'
echo yes >ready
until [ -s signals ]; do sleep 0.01; done
echo '{"type":"apply_complete","hook":{"resource":{"addr":"a.b"}}}'
exit 1`)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		<-started
		f.await("ready")
		if seen := events(); len(seen) != 1 {
			t.Errorf("during the apply: %v", seen)
		}
	}()
	outcome, err := NewWriter(t.Context(), f.Reader).Apply(ctx)
	if !errors.Is(err, context.Canceled) || len(outcome.Events) != 2 || f.read("signals") != "interrupt" {
		t.Errorf("error %v, outcome %+v, signals %q", err, outcome, f.read("signals"))
	}
	if journal, err := Journal(f.config.Private); err != nil || len(journal.Events) != 2 {
		t.Errorf("the journal has %+v: %v", journal, err)
	}
}

func TestReadText(t *testing.T) {
	for name, c := range map[string]struct {
		stderr string
		want   []plan.Diagnostic
	}{
		"no error": {stderr: "Warning: Deprecated\n\nUse another.\n"},
		"a wrapped detail": {
			"\nError: Failed\n\nOne line\nwrapped.\n\nAnother.\n",
			[]plan.Diagnostic{{Summary: "Failed", Detail: "One line wrapped.\n\nAnother."}},
		},
		"a snippet, which may show a secret": {
			"Error: Invalid\n\n  with a.b[\"c\"],\n  on main.tf line 7, in resource \"a\" \"b\":\n" +
				"   7:   x = \"secret\"\n\nWhy.\n",
			[]plan.Diagnostic{{Summary: "Invalid", Detail: "Why.", Address: `a.b["c"]`, File: "main.tf", Line: 7}},
		},
		"a warning between errors": {
			"Error: A\n\nWarning: B\n\nb\n\nError: C\n", []plan.Diagnostic{{Summary: "A"}, {Summary: "C"}},
		},
		"a provider's stack": {
			"Error: Crashed\n\nWhy.\n\nStack trace from the plugin:\n\npanic: x\n",
			[]plan.Diagnostic{{Summary: "Crashed", Detail: "Why."}},
		},
		"colours and a frame": {
			"\x1b[31m╷\x1b[0m\n\x1b[31m│\x1b[0m \x1b[1mError: \x1b[0mDenied\n│ \n│ No\n│ access.\n╵\n",
			[]plan.Diagnostic{{Summary: "Denied", Detail: "No access."}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			outcome := newOutcome(errors.New("exit status 1"), c.stderr)
			outcome.readText()
			if difference := cmp.Diff(c.want, outcome.Errors); difference != "" {
				t.Error(difference)
			}
		})
	}
}
