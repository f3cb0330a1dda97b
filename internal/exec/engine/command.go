package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tfroundtrip/tfroundtrip/internal/base/console"
	"github.com/tfroundtrip/tfroundtrip/internal/base/env"
	"github.com/tfroundtrip/tfroundtrip/internal/base/proc"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
)

const (
	// readGrace is how long a command that changes nothing may take to stop before
	// its providers are ended, and killGrace how long before it is killed.
	readGrace = 2 * time.Second
	killGrace = time.Minute
)

// environment gives the engine's whole environment.
func environment(config Config) ([]string, error) {
	values := tfexec.CleanEnv(env.Map(proc.WithoutWorkflowFiles(config.Env)))
	delete(values, "TF_DATA_DIR")
	delete(values, "TF_PLUGIN_CACHE_DIR")
	values["CHECKPOINT_DISABLE"], values["TF_IN_AUTOMATION"] = "1", "1"
	// The engine may have a terminal, but nobody would see a question of its own.
	values["TF_INPUT"] = "0"
	if config.Workspace != "" {
		values["TF_WORKSPACE"] = config.Workspace
	}
	if config.ErrorLog != "" {
		values["TF_LOG_PROVIDER"], values["TF_LOG_PATH"] = "ERROR", config.ErrorLog
	}
	if config.Reattach != nil {
		reattach, err := json.Marshal(config.Reattach)
		if err != nil {
			return nil, err
		}
		values["TF_REATTACH_PROVIDERS"] = string(reattach)
	}
	return env.List(values), nil
}

// command builds a command such as "state pull".
func (r *Reader) command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, r.config.Binary, slices.Concat(strings.Fields(name), []string{"-no-color"}, args)...)
	cmd.Dir, cmd.Env = r.config.Dir, r.env
	return cmd
}

// run runs a command that writes no state. The error is that of ctx; a command
// that fails is told by the Outcome.
func (r *Reader) run(ctx context.Context, stdout io.Writer, name string, args ...string) (Outcome, error) {
	defer r.stopProvidersAfter(ctx, readGrace)()
	stderr := &bytes.Buffer{}
	cmd := r.command(ctx, name, args...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdout, stderr, r.waitDelay()
	cmd.Cancel = func() error { return proc.Interrupt(cmd.Process.Pid) }
	defer console.Attach(cmd).Close()
	err := proc.Start(cmd)
	if err == nil {
		err = cmd.Wait()
	}
	if ctx.Err() != nil {
		if cmd.Process != nil {
			proc.KillOrphans(cmd.Process.Pid)
		}
		return Outcome{}, context.Cause(ctx)
	}
	// A login program may leave an agent running that holds the engine's output open.
	if errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	return newOutcome(err, stderr.String()), nil
}

// waitDelay is how long an interrupted command may run before it is killed. One without
// providers has nothing to wind up, and ignores the interrupt while a login is under way.
func (r *Reader) waitDelay() time.Duration {
	if r.config.StopProviders == nil {
		return readGrace
	}
	return killGrace
}

// output runs a command that must succeed, and gives its standard output. call, if set,
// is the same command, and is preferred where terraform-exec suits.
func (r *Reader) output(ctx context.Context, call libraryCall, name string, args ...string) ([]byte, error) {
	out, err := r.outputOnce(ctx, call, name, args...)
	failure, failed := errors.AsType[*Failure](err)
	if !failed || r.config.Excuse == nil {
		return out, err
	}
	undo := r.config.Excuse(failure.Errors)
	if undo == nil {
		return nil, err
	}
	out, again := r.output(ctx, call, name, args...)
	if again != nil {
		return nil, errors.Join(err, undo()) // Only the first error has the user's own lines.
	}
	return out, undo()
}

func (r *Reader) outputOnce(ctx context.Context, call libraryCall, name string, args ...string) (_ []byte, err error) {
	defer r.observe(name, nil)()
	var stdout bytes.Buffer
	var outcome Outcome
	if call != nil && r.suitsLibrary() {
		outcome, err = r.runLibrary(ctx, &stdout, call)
	} else {
		outcome, err = r.run(ctx, &stdout, name, args...)
	}
	if err == nil && outcome.Failed {
		outcome.readText()
		return nil, &Failure{Command: name, Outcome: outcome}
	}
	return stdout.Bytes(), err
}

// Failure is the error of a command that had to succeed.
type Failure struct {
	Command string
	Outcome
}

func (f *Failure) Error() string { return f.Command + " failed: " + f.Explain() }

func (r *Reader) observe(name string, events func() []plan.Event) (ended func()) {
	if r.config.Observe == nil {
		return func() {}
	}
	return r.config.Observe(name, events)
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
