// Package engine runs Terraform or OpenTofu in a workspace. A Reader can only
// look; applying and destroying take a Writer.
package engine

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/hashicorp/terraform-exec/tfexec"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
)

// Config says how to run the engine.
type Config struct {
	Binary string
	// Dir is the root module, and Private a folder for plans and logs.
	Dir, Private string
	// Env is the whole environment. Variables that would change what a command
	// means, such as TF_CLI_ARGS and TF_WORKSPACE, are dropped.
	Env []string
	// Reattach names the providers that are already being served.
	Reattach tfexec.ReattachInfo
	// Parallelism is the engine's own; 0 is its default.
	Parallelism int
	// ErrorLog, if set, is a file for what providers log as errors. It is the only
	// place in which OpenTofu shows a provider's stack.
	ErrorLog string
	// StopProviders ends the providers of a command that does not heed its
	// interrupt, so that the engine can still save its state.
	StopProviders func()
	// Observe is told of each command when it has ended.
	Observe func(command string, start time.Time)
}

// Reader runs the commands that change no infrastructure and write no state.
// It is not safe for concurrent use.
type Reader struct {
	config Config
	tf     *tfexec.Terraform
	env    map[string]string
}

// readGrace is how long a command that changes nothing may take to stop.
const readGrace = 2 * time.Second

// NewReader prepares to run the engine.
func NewReader(config Config) (*Reader, error) {
	tf, err := tfexec.NewTerraform(config.Dir, config.Binary)
	if err != nil {
		return nil, err
	}
	env := map[string]string{}
	for _, entry := range config.Env {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	env = tfexec.CleanEnv(env)
	delete(env, "TF_DATA_DIR")
	delete(env, "TF_PLUGIN_CACHE_DIR")
	env["CHECKPOINT_DISABLE"] = "1"
	if config.Parallelism == 0 {
		config.Parallelism = 10
	}
	if config.ErrorLog != "" {
		if err := errors.Join(tf.SetLogProvider("ERROR"), tf.SetLogPath(config.ErrorLog)); err != nil {
			return nil, err
		}
	}
	return &Reader{config: config, tf: tf, env: env}, tf.SetEnv(env)
}

// run gives a command its own output buffers. The error is that of ctx; a
// command that fails is told by the Outcome.
func (r *Reader) run(ctx context.Context, name string, command func() error) (Outcome, error) {
	var stderr bytes.Buffer
	r.tf.SetStderr(&stderr)
	// The JSON commands leave their writer set.
	defer r.tf.SetStdout(nil)
	defer r.observe(name, time.Now())
	defer r.stopProvidersAfter(ctx, readGrace)()

	err := command()
	if ctx.Err() != nil {
		return Outcome{}, context.Cause(ctx)
	}
	return newOutcome(err, stderr.String()), nil
}

func (r *Reader) observe(name string, start time.Time) {
	if r.config.Observe != nil {
		r.config.Observe(name, start)
	}
}

// stopProvidersAfter arranges for the providers to be stopped if the command is
// still running a while after ctx has ended. The result calls that off.
func (r *Reader) stopProvidersAfter(ctx context.Context, grace time.Duration) func() {
	ended := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		select {
		case <-ended:
		case <-time.After(grace):
			if r.config.StopProviders != nil {
				r.config.StopProviders()
			}
		}
	})
	return func() { stop(); close(ended) }
}

// must is run for commands whose failure is no verdict on anything.
func (r *Reader) must(ctx context.Context, name string, command func() error) error {
	outcome, err := r.run(ctx, name, command)
	if err == nil && outcome.Failed {
		outcome.readText()
		return &Failure{Command: name, Outcome: outcome}
	}
	return err
}

// Failure is the error of a command that had to succeed.
type Failure struct {
	Command string
	Outcome
}

func (f *Failure) Error() string { return f.Command + " failed: " + f.Explain() }

// Get fetches the modules.
func (r *Reader) Get(ctx context.Context) error {
	return r.must(ctx, "get", func() error { return r.tf.Get(ctx) })
}

// Init initialises the folder with the providers in pluginDir and no others.
// It never migrates state.
func (r *Reader) Init(ctx context.Context, pluginDir string) error {
	return r.must(ctx, "init", func() error {
		return r.tf.Init(ctx, tfexec.PluginDir(pluginDir), tfexec.Reattach(r.config.Reattach))
	})
}

// Workspaces lists the workspaces in the backend.
func (r *Reader) Workspaces(ctx context.Context) (names []string, err error) {
	failure := r.must(ctx, "workspace list", func() error {
		names, _, err = r.tf.WorkspaceList(ctx)
		return err
	})
	return names, failure
}

// PullState reads the state from the backend, with no lock.
func (r *Reader) PullState(ctx context.Context) (*tfstate.State, error) {
	var text string
	if err := r.must(ctx, "state pull", func() (err error) {
		text, err = r.tf.StatePull(ctx)
		return err
	}); err != nil {
		return nil, err
	}
	return tfstate.Parse([]byte(text))
}

// Plan plans with no state lock, and saves the plan even if it has errors. The
// caller applies the request's overlay.
func (r *Reader) Plan(ctx context.Context, request plan.Request) (Outcome, error) {
	file := filepath.Join(r.config.Private, "plan")
	if err := os.Remove(file); err != nil && !errors.Is(err, os.ErrNotExist) {
		return Outcome{}, err
	}
	options := []tfexec.PlanOption{
		tfexec.Out(file), tfexec.Lock(false), tfexec.Refresh(!request.NoRefresh), tfexec.Parallelism(r.config.Parallelism),
		tfexec.Reattach(r.config.Reattach),
	}
	if request.GenerateConfig {
		generated := filepath.Join(r.config.Dir, plan.GeneratedFile)
		// Older engines would read the file as configuration when they show the plan.
		defer os.Remove(generated)
		options = append(options, tfexec.GenerateConfigOut(generated))
	}
	if request.State != nil {
		path := filepath.Join(r.config.Private, "trial.tfstate")
		if err := request.State.Write(path); err != nil {
			return Outcome{}, err
		}
		options = append(options, tfexec.State(path)) //nolint:staticcheck // The workspace always has the local backend.
	}
	for _, target := range request.Targets {
		options = append(options, tfexec.Target(target))
	}

	var stream bytes.Buffer
	outcome, err := r.run(ctx, "plan", func() error {
		_, err := r.tf.PlanJSON(ctx, &stream, options...)
		return err
	})
	outcome.read(&stream)
	if _, statErr := os.Stat(file); err == nil && statErr == nil {
		outcome.PlanFile = file
	}
	return outcome, err
}

// Show decodes a saved plan, with exact numbers.
func (r *Reader) Show(ctx context.Context, file string) (shown *tfjson.Plan, err error) {
	failure := r.must(ctx, "show", func() error {
		shown, err = r.tf.ShowPlanFile(ctx, file, tfexec.JSONNumber(true), tfexec.Reattach(r.config.Reattach))
		return err
	})
	return shown, failure
}
