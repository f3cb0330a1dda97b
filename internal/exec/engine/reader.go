// Package engine runs Terraform or OpenTofu in a workspace. A Reader can only
// look; applying and destroying take a Writer.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-exec/tfexec"
	tfjson "github.com/hashicorp/terraform-json"
	"golang.org/x/sync/errgroup"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/planfile"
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
	// Workspace, if set, is given as TF_WORKSPACE.
	Workspace string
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
	// Observe, if set, is told of each command as it starts, and ended is called at its end.
	// Until then any goroutine may call events, which is nil for a command that has none.
	Observe func(command string, events func() []plan.Event) (ended func())
	// Excuse, if set, gets the errors of a failed command that does not plan. If it changes the
	// configuration to avoid them, it returns a function that undoes this, and the command runs again.
	Excuse func([]plan.Diagnostic) (undo func() error)
}

// Reader runs the commands that change no infrastructure and write no state.
// It is not safe for concurrent use.
type Reader struct {
	config Config
	env    []string
}

// defaultParallelism is the engines' own.
const defaultParallelism = 10

// NewReader prepares to run the engine.
func NewReader(config Config) (*Reader, error) {
	config.Parallelism = cmp.Or(config.Parallelism, defaultParallelism)
	env, err := environment(config)
	return &Reader{config: config, env: env}, err
}

// Get fetches the modules.
func (r *Reader) Get(ctx context.Context) error {
	_, err := r.output(ctx, func(tf *tfexec.Terraform) error { return tf.Get(ctx) }, "get")
	return err
}

// Init initialises the folder with the providers in pluginDir and no others.
// It never migrates state.
func (r *Reader) Init(ctx context.Context, pluginDir string) error {
	_, err := r.output(ctx, nil, "init", "-input=false", "-plugin-dir="+pluginDir)
	return err
}

// Workspaces lists the workspaces in the backend.
func (r *Reader) Workspaces(ctx context.Context) ([]string, error) {
	out, err := r.output(ctx, nil, "workspace list")
	var names []string
	for line := range strings.Lines(string(out)) {
		names = append(names, strings.TrimPrefix(strings.TrimSpace(line), "* "))
	}
	return names, err
}

// PullState reads the state from the backend, with no lock.
func (r *Reader) PullState(ctx context.Context) (*tfstate.State, error) {
	out, err := r.output(ctx, func(tf *tfexec.Terraform) error {
		_, err := tf.StatePull(ctx)
		return err
	}, "state pull")
	if err != nil {
		return nil, err
	}
	return tfstate.Parse(out)
}

// Plan plans with no state lock, and saves the plan even if it has errors. The
// caller applies the request's overlay. options are more arguments for the engine.
func (r *Reader) Plan(ctx context.Context, request plan.Request, options ...string) (Outcome, error) {
	file := filepath.Join(r.config.Private, "plan")
	if err := os.Remove(file); err != nil && !errors.Is(err, os.ErrNotExist) {
		return Outcome{}, err
	}
	args := []string{"-json", "-input=false", "-lock=false", "-out=" + file, "-parallelism=" + strconv.Itoa(r.config.Parallelism)}
	if request.NoRefresh {
		args = append(args, "-refresh=false")
	}
	if request.GenerateConfig {
		generated := filepath.Join(r.config.Dir, plan.GeneratedFile)
		// Older engines would read the file as configuration when they show the plan.
		defer os.Remove(generated)
		args = append(args, "-generate-config-out="+generated)
	}
	if request.State != nil {
		path := filepath.Join(r.config.Private, "trial.tfstate")
		if err := request.State.Write(path); err != nil {
			return Outcome{}, err
		}
		args = append(args, "-state="+path) // The copy always has the local backend.
	}
	for _, target := range request.Targets {
		args = append(args, "-target="+target)
	}

	var stdout eventLog
	defer r.observe("plan", stdout.events)()
	outcome, err := r.run(ctx, &stdout, "plan", append(args, options...)...)
	outcome.read(stdout.reader())
	if _, statErr := os.Stat(file); err == nil && statErr == nil {
		outcome.PlanFile = file
	}
	return outcome, err
}

// Show decodes a saved plan, with exact numbers.
func (r *Reader) Show(ctx context.Context, file string) (shown *tfjson.Plan, err error) {
	defer r.observe("show", nil)()
	// The output is several times as large as the state, so it is decoded as it comes.
	pipe, stdout := io.Pipe()
	var decoding errgroup.Group
	decoding.Go(func() (err error) {
		shown, err = planfile.Decode(pipe)
		_, _ = io.Copy(io.Discard, pipe) // The engine must be able to finish.
		return err
	})
	outcome, err := r.run(ctx, stdout, "show", "-json", file)
	_ = stdout.Close()
	decodeErr := decoding.Wait()
	switch {
	case err != nil:
		return nil, err
	case outcome.Failed:
		outcome.readText()
		return nil, &Failure{Command: "show", Outcome: outcome}
	case decodeErr != nil:
		return nil, fmt.Errorf("reading the engine's plan: %w", decodeErr)
	}
	return shown, nil
}
