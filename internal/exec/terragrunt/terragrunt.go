// Package terragrunt has Terragrunt prepare a unit for a plan, and takes over at
// the moment when it would start the engine.
package terragrunt

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/base/console"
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

	program, unit, engine string
	standIn               *standIn
	process               *process
	// called gets the call of plan, which is answered once resumed is closed.
	called  chan call
	resumed chan struct{}

	mutex sync.Mutex
	// refused is why an init was not run, and outputs is as for mockedOutputs.
	refused error
	outputs map[string]outputs
}

// Program finds Terragrunt on PATH, or else installs it if the source can.
func Program(ctx context.Context, cache *install.Cache) (string, error) {
	if program, err := exec.LookPath("terragrunt"); err == nil {
		return program, nil
	}
	prefix, err := cache.Packages(ctx, []string{"terragrunt"})
	if errors.Is(err, install.ErrNoPackages) {
		return "", errors.New("this is a Terragrunt unit, and terragrunt is not on PATH; " +
			"install it, or use --source conda-forge")
	}
	return filepath.Join(prefix, "bin", "terragrunt"), err
}

// ErrExcluded is the error of Start when Terragrunt succeeded without planning, as it
// does for a unit with an exclude block.
var ErrExcluded = errors.New("terragrunt does not plan this unit")

// Start runs terragrunt plan in a unit until it is paused. work is a folder for a link to
// this program; nothing else is written there. Resume must follow, unless there is an error.
func Start(ctx context.Context, program, unit, engine, work string) (_ *Plan, err error) {
	if !IsUnit(unit) {
		return nil, errors.New("the units of this stack do not exist yet; run `terragrunt stack generate` there first")
	}
	if err := checkLimits(unit); err != nil {
		return nil, err
	}
	p := &Plan{
		program: program, unit: unit, engine: engine,
		called: make(chan call, 1), resumed: make(chan struct{}), outputs: map[string]outputs{},
	}
	if p.standIn, err = startStandIn(work, p.decide, p.noteOutputs); err != nil {
		return nil, err
	}
	if p.process, err = p.start(ctx, "run", "--", "plan"); err != nil {
		return nil, errors.Join(err, p.standIn.listener.Close())
	}
	select {
	case c := <-p.called:
		p.process.terminal.Idle()
		p.Dir, p.Env = c.Dir, c.Env
		// Terragrunt passes our own --no-color on, and the report would name it as the user's.
		p.Args = slices.DeleteFunc(c.Args[1:], func(arg string) bool { return arg == "-no-color" })
		if p.refusal() == nil {
			return p, nil
		}
	case <-p.process.ended:
	}
	err = p.Resume()
	return nil, cmp.Or(context.Cause(ctx), p.refusal(), err, ErrExcluded)
}

// decide pauses the plan. Other commands, such as a dependency's output, reach the real engine.
func (p *Plan) decide(c call) answer {
	switch c.command() {
	case "plan":
		select {
		case p.called <- c:
			<-p.resumed
		case <-p.resumed:
		}
		return answer{}
	case "init":
		if err := refuseInit(c); err != nil {
			p.mutex.Lock()
			defer p.mutex.Unlock()
			p.refused = err
			return answer{Refusal: err.Error()}
		}
	}
	return answer{Engine: p.engine}
}

func (p *Plan) refusal() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.refused
}

func (p *Plan) noteOutputs(c call, printed string) {
	var read outputs
	// A warning may come before the JSON. What cannot be read counts as no outputs.
	_ = json.NewDecoder(strings.NewReader(printed[max(strings.Index(printed, "{"), 0):])).Decode(&read)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.outputs[c.Dir] = read
}

// Mocks lists the outputs of dependencies for which the paused plan has mock values.
func (p *Plan) Mocks(ctx context.Context) ([]string, error) {
	// Only the calls of the plan count, and render makes them again.
	p.mutex.Lock()
	read := maps.Clone(p.outputs)
	p.mutex.Unlock()
	if len(read) == 0 && !mayHaveMocks(p.unit) {
		return nil, nil
	}
	render, err := p.start(ctx, "render", "--json")
	if err != nil {
		return nil, err
	}
	if err := render.wait(); err != nil {
		return nil, err
	}
	// What run_cmd prints comes before the last line.
	printed := bytes.TrimSpace(render.stdout.Bytes())
	var config struct{ Dependency map[string]dependency }
	if err := json.Unmarshal(printed[bytes.LastIndexByte(printed, '\n')+1:], &config); err != nil {
		return nil, fmt.Errorf("reading what terragrunt render printed: %w", err)
	}
	return mockedOutputs(p.unit, config.Dependency, read), nil
}

// Resume lets Terragrunt run its after hooks, which may clean up after the before
// hooks, and waits for it to end.
func (p *Plan) Resume() error {
	close(p.resumed)
	defer p.standIn.listener.Close()
	return p.process.wait()
}

// process is one run of Terragrunt. What it prints may hold secrets, so that stays in memory.
type process struct {
	command        string
	stdout, stderr bytes.Buffer
	terminal       *console.Terminal
	// ended is closed once Terragrunt has exited, with the result err.
	ended chan struct{}
	err   error
}

// stopGrace is how long Terragrunt gets to stop after an interrupt.
const stopGrace = 5 * time.Second

func (p *Plan) start(ctx context.Context, command string, args ...string) (*process, error) {
	// Initialising can create things in a backend, so it is left to the user.
	cmd := exec.CommandContext(ctx, p.program, slices.Concat([]string{
		command, "--tf-path", p.standIn.path, "--no-auto-init", "--non-interactive",
		"--no-color", "--log-level", "error", "--log-format", "bare",
	}, args)...)
	started := &process{command: command, ended: make(chan struct{})}
	cmd.Dir, cmd.Env = p.unit, append(environment(), p.standIn.variable)
	cmd.Stdout, cmd.Stderr = &started.stdout, &started.stderr
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, stopGrace
	started.terminal = console.Attach(cmd)
	if err := cmd.Start(); err != nil {
		started.terminal.Close()
		return nil, err
	}
	go func() {
		started.err = cmd.Wait()
		started.terminal.Close()
		close(started.ended)
	}()
	return started, nil
}

// wait gives a failure with the end of what Terragrunt printed.
func (p *process) wait() error {
	const maxLines = 20
	<-p.ended
	// A hook may leave a program running that keeps the output open.
	if p.err == nil || errors.Is(p.err, exec.ErrWaitDelay) {
		return nil
	}
	lines := strings.FieldsFunc(p.stdout.String()+"\n"+p.stderr.String(), func(r rune) bool { return r == '\n' })
	return fmt.Errorf("terragrunt %s: %w\n%s", p.command, p.err, strings.Join(lines[max(0, len(lines)-maxLines):], "\n"))
}

// environment drops the settings that would run other units, or create a backend. Outputs
// must be read by the engine, or else we could not tell them from mocks.
func environment() []string {
	dropped := []string{
		"TG_ALL", "TG_GRAPH", "TG_WORKING_DIR", "TG_BACKEND_BOOTSTRAP",
		"TG_DEPENDENCY_FETCH_OUTPUT_FROM_STATE", "TERRAGRUNT_FETCH_DEPENDENCY_OUTPUT_FROM_STATE",
	}
	kept := slices.DeleteFunc(proc.WithoutWorkflowFiles(os.Environ()), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(dropped, name)
	})
	return append(kept, "TG_NO_DEPENDENCY_FETCH_OUTPUT_FROM_STATE=true")
}
