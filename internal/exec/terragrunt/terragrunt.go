// Package terragrunt has Terragrunt prepare a unit for a plan, and takes over at
// the moment when it would start the engine.
package terragrunt

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/base/proc"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/install"
)

// Plan is a terragrunt plan that is paused where it starts the engine. By then it has
// fetched the source, generated files, read dependencies and run its before hooks.
type Plan struct {
	// Dir is the root module, usually in the unit's .terragrunt-cache.
	Dir string
	// Args and Env are what the engine was given. Env has the inputs as TF_VAR_NAME.
	Args, Env []string

	work string
	// ended is closed once Terragrunt has exited, with the result err.
	ended chan struct{}
	err   error
}

// engineScript is what Terragrunt runs as the engine. For a plan it writes down
// its folder, arguments and environment, and waits until that file is removed or
// we have died. Other commands, such as a dependency's output, reach the real engine.
const engineScript = `#!/bin/sh
[ "$1" = plan ] || exec "$TFROUNDTRIP_ENGINE" "$@"
shift
call="$TFROUNDTRIP_WORK/call"
{ printf '%s\0' "$(pwd -P)" "$#" "$@" && env -0; } >"$call.new" && mv "$call.new" "$call" || exit 1
while [ -e "$call" ] && kill -0 "$TFROUNDTRIP_PID" 2>/dev/null; do sleep 0.1; done
`

// Program finds Terragrunt on PATH, or else installs it if the source can.
func Program(ctx context.Context, cache *install.Cache) (string, error) {
	if program, err := exec.LookPath("terragrunt"); err == nil {
		return program, nil
	}
	prefix, err := cache.Packages(ctx, []string{"terragrunt"})
	if errors.Is(err, install.ErrNoPackages) {
		return "", errors.New("this is a Terragrunt unit, and terragrunt is not on PATH; install it, or use --source conda-forge")
	}
	return filepath.Join(prefix, "bin", "terragrunt"), err
}

// Start runs terragrunt plan in a unit until it is paused. work is a private folder,
// as the environment holds secrets. Resume must follow, unless there is an error.
func Start(ctx context.Context, program, unit, engine, work string) (*Plan, error) {
	if runtime.GOOS == "windows" {
		return nil, errors.New("on Windows, a Terragrunt unit can be checked only by its saved plan, with --plan")
	}
	if !IsUnit(unit) {
		return nil, errors.New("the units of this stack do not exist yet; run `terragrunt stack generate` there first")
	}
	script := filepath.Join(work, "engine.sh")
	if err := os.WriteFile(script, []byte(engineScript), 0o700); err != nil { //nolint:gosec // It is a program.
		return nil, err
	}
	log, err := os.Create(filepath.Join(work, "terragrunt.log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()

	// Initialising can create things in a backend, so it is left to the user.
	cmd := exec.CommandContext(ctx, program, "run", "--tf-path", script, "--no-auto-init", "--non-interactive",
		"--no-color", "--log-level", "error", "--log-format", "bare", "--", "plan")
	cmd.Dir, cmd.Stdout, cmd.Stderr = unit, log, log
	cmd.Env = append(environment(), "TFROUNDTRIP_ENGINE="+engine, "TFROUNDTRIP_WORK="+work, "TFROUNDTRIP_PID="+strconv.Itoa(os.Getpid()))
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, stopGrace
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &Plan{work: work, ended: make(chan struct{})}
	go func() {
		p.err = cmd.Wait()
		close(p.ended)
	}()
	if err := p.awaitCall(ctx); err != nil {
		return nil, err
	}
	return p, nil
}

// stopGrace is how long Terragrunt gets to stop after an interrupt.
const stopGrace = 5 * time.Second

// environment drops the settings that would run other units, or create a backend.
func environment() []string {
	return slices.DeleteFunc(proc.WithoutWorkflowFiles(os.Environ()), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"TG_ALL", "TG_GRAPH", "TG_WORKING_DIR", "TG_BACKEND_BOOTSTRAP"}, name)
	})
}

// ErrExcluded is the error of Start when Terragrunt succeeded without planning, as it
// does for a unit with an exclude block.
var ErrExcluded = errors.New("terragrunt does not plan this unit")

func (p *Plan) awaitCall(ctx context.Context) error {
	poll := time.NewTicker(20 * time.Millisecond)
	defer poll.Stop()
	for {
		select {
		case <-p.ended:
			if ctx.Err() != nil {
				return context.Cause(ctx)
			} else if p.err == nil {
				return ErrExcluded
			}
			return p.failure()
		case <-poll.C:
			if call, err := os.ReadFile(filepath.Join(p.work, "call")); err == nil {
				fields := strings.Split(strings.TrimSuffix(string(call), "\x00"), "\x00")
				count, _ := strconv.Atoi(fields[1]) // engineScript wrote it
				p.Dir, p.Args, p.Env = fields[0], fields[2:2+count], fields[2+count:]
				// Terragrunt passes our own --no-color on, and the report would name it as the user's.
				p.Args = slices.DeleteFunc(p.Args, func(arg string) bool { return arg == "-no-color" })
				return nil
			}
		}
	}
}

// Resume lets Terragrunt run its after hooks, which may clean up after the before
// hooks, and waits for it to end.
func (p *Plan) Resume() error {
	if err := os.Remove(filepath.Join(p.work, "call")); err != nil {
		return err
	}
	if <-p.ended; p.err != nil {
		return p.failure()
	}
	return nil
}

// failure gives the end of what Terragrunt printed.
func (p *Plan) failure() error {
	const maxLines = 20
	log, _ := os.ReadFile(filepath.Join(p.work, "terragrunt.log")) // without it, the exit status remains
	lines := strings.FieldsFunc(string(log), func(r rune) bool { return r == '\n' })
	return fmt.Errorf("terragrunt plan: %w\n%s", p.err, strings.Join(lines[max(0, len(lines)-maxLines):], "\n"))
}
