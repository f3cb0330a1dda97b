package service

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/base/proc"
)

const (
	// markerVariable is set for a service, to find children that leave its process group.
	markerVariable = "TFROUNDTRIP_SERVICE"
	// stopGrace lets a server release what outlives a kill, such as shared memory.
	stopGrace = 3 * time.Second
	tailBytes = 2000
	tailLines = 15
)

// Command prepares argv to run in dir with exactly env. Unlike exec.Command it
// looks for the program on env's PATH, which has the services' own programs.
func Command(argv []string, dir string, env []string) (*exec.Cmd, error) {
	program, err := lookPath(argv[0], dir, env)
	return &exec.Cmd{Path: program, Args: append([]string{program}, argv[1:]...), Dir: dir, Env: append([]string{}, env...)}, err
}

func lookPath(name, dir string, env []string) (string, error) {
	if filepath.IsAbs(name) {
		return exec.LookPath(name)
	}
	if filepath.Base(name) != name {
		return exec.LookPath(filepath.Join(dir, name))
	}
	var path string
	for _, entry := range env {
		if key, value, _ := strings.Cut(entry, "="); canonicalName(key) == "PATH" {
			path = value
		}
	}
	for _, folder := range filepath.SplitList(path) {
		if program, err := exec.LookPath(filepath.Join(folder, name)); err == nil && filepath.IsAbs(folder) {
			return program, nil
		}
	}
	return "", &exec.Error{Name: name, Err: exec.ErrNotFound}
}

// Tail returns the last lines of a log file, as a suffix for an error message.
func Tail(file string) string {
	f, err := os.Open(file)
	if err != nil {
		return ""
	}
	defer f.Close()
	// Seeking fails on a shorter file, which is then read from its start.
	_, _ = f.Seek(-tailBytes, io.SeekEnd)
	data, _ := io.ReadAll(io.LimitReader(f, tailBytes))
	text := strings.TrimSpace(strings.ToValidUTF8(string(data), ""))
	if text == "" {
		return ""
	}
	lines := strings.Split(text, "\n")
	return "\nIts output ends:\n  " + strings.Join(lines[max(0, len(lines)-tailLines):], "\n  ")
}

// process is a started program, in a process group of its own.
type process struct {
	cmd  *exec.Cmd
	done chan struct{}
}

// spawn sends the output to a file: a pipe would block on a lingering child.
func spawn(cmd *exec.Cmd, logFile string) (*process, error) {
	log, err := os.OpenFile(logFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	if err := proc.Start(cmd); err != nil {
		return nil, err
	}
	p := &process{cmd: cmd, done: make(chan struct{})}
	go func() {
		defer close(p.done)
		_ = cmd.Wait() // ProcessState tells how it ended.
		// Kill the group at once: later its number may belong to another process.
		_ = proc.KillGroup(cmd.Process.Pid)
	}()
	return p, nil
}

// Run runs cmd to its end, with its output in logFile. Its whole process group
// is killed then, or when ctx ends.
func Run(ctx context.Context, cmd *exec.Cmd, logFile string) error {
	p, err := spawn(cmd, logFile)
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		p.kill()
		return fmt.Errorf("%s was stopped: %w", filepath.Base(cmd.Path), context.Cause(ctx))
	case <-p.done:
	}
	if !cmd.ProcessState.Success() {
		return p.exit()
	}
	return nil
}

func (p *process) exit() error {
	return fmt.Errorf("%s ended with %s", filepath.Base(p.cmd.Path), p.cmd.ProcessState)
}

// wait reports whether the process ended within the limit.
func (p *process) wait(limit time.Duration) bool {
	select {
	case <-p.done:
		return true
	case <-time.After(limit):
		return false
	}
}

// stop interrupts the process, and kills it if that is unsupported or does not end it.
func (p *process) stop() {
	err := p.cmd.Process.Signal(os.Interrupt)
	if asked := err == nil || errors.Is(err, os.ErrProcessDone); !asked || !p.wait(stopGrace) {
		p.kill()
	}
}

func (p *process) kill() {
	_ = proc.KillGroup(p.cmd.Process.Pid)
	_ = p.cmd.Process.Kill()
	<-p.done
}

func (in *instance) logFile() string { return filepath.Join(in.root, "log") }

func (in *instance) output() string { return Tail(in.logFile()) }

func (in *instance) command(argv []string) (*exec.Cmd, error) {
	cmd, err := Command(argv, in.dataDir(), in.env)
	if errors.Is(err, exec.ErrNotFound) {
		return nil, fmt.Errorf("%w; %s", err, in.howToGet())
	}
	in.account.use(cmd)
	return cmd, err
}

func (in *instance) howToGet() string {
	packages := strings.Join(in.spec.Packages, " ")
	switch {
	case packages == "":
		return "install it, or name its conda-forge package in the service's packages"
	case in.prefix == "":
		return "install " + packages + " yourself, or pass --source conda-forge to have it installed"
	default:
		return "it is not among the programs of " + packages
	}
}

// run runs commands in order, until one fails.
func (in *instance) run(ctx context.Context, commands ...[]string) error {
	for _, argv := range commands {
		cmd, err := in.command(argv)
		if err != nil {
			return err
		}
		if err := Run(ctx, cmd, in.logFile()); err != nil {
			return err
		}
	}
	return nil
}

func (in *instance) spawn(argv []string) (*process, error) {
	cmd, err := in.command(argv)
	if err != nil {
		return nil, err
	}
	return spawn(cmd, in.logFile())
}

func (in *instance) stop() {
	if in.server != nil {
		in.server.stop()
	}
	for _, pid := range proc.WithEnv(markerVariable, in.root) {
		_ = proc.Kill(pid)
	}
}
