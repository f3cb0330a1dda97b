//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tfroundtrip/tfroundtrip/internal/base/proc"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// stage is a folder and an environment in which the command runs several times.
type stage struct {
	t   *testing.T
	dir string
	env []string
}

func newStage(t *testing.T, archive string, env ...string) *stage {
	t.Helper()
	dir := t.TempDir()
	s := &stage{t: t, dir: dir, env: append(commandEnv(t, filepath.Join(dir, "home")), append(env, "TEST_STAGE="+dir)...)}
	s.write(archive)
	return s
}

func (s *stage) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *stage) write(archive string) {
	s.t.Helper()
	for _, file := range txtar.Parse([]byte(strings.ReplaceAll(archive, "$DIR", s.dir))).Files {
		s.must(os.MkdirAll(filepath.Dir(filepath.Join(s.dir, file.Name)), 0o755))
		s.must(os.WriteFile(filepath.Join(s.dir, file.Name), file.Data, 0o644))
	}
}

// running is the command in a process group of its own, as a shell starts it.
type running struct {
	*exec.Cmd
	stage  *stage
	stdout bytes.Buffer
	stderr string
}

func (s *stage) start(args ...string) *running {
	s.t.Helper()
	r := &running{Cmd: exec.Command(binary, append(args, "--format", "json")...), stage: s, stderr: filepath.Join(s.t.TempDir(), "stderr")}
	stderr, err := os.Create(r.stderr)
	s.must(err)
	defer stderr.Close()
	r.Dir, r.Env, r.Stdout, r.Stderr, r.SysProcAttr = s.dir, s.env, &r.stdout, stderr, &syscall.SysProcAttr{Setpgid: true}
	s.must(r.Start())
	s.t.Cleanup(func() { _ = r.Process.Kill() })
	return r
}

// ctrlC signals the whole group, as a terminal does.
func (r *running) ctrlC() { r.stage.must(syscall.Kill(-r.Process.Pid, syscall.SIGINT)) }

func (r *running) kill() {
	r.stage.must(r.Process.Kill())
	_ = r.Wait() // It was killed.
}

// ends requires an exit status, and returns the report.
func (r *running) ends(status int) *result.Report {
	t := r.stage.t
	t.Helper()
	_ = r.Wait() // The status is looked at below.
	var report result.Report
	if err := json.Unmarshal(r.stdout.Bytes(), &report); err != nil || r.ProcessState.ExitCode() != status {
		said, _ := os.ReadFile(r.stderr)
		t.Fatalf("%v: want exit %d, got %s (%v)\n%s\n%s", r.Args[1:], status, r.ProcessState, err, &r.stdout, said)
	}
	return &report
}

func (s *stage) waitFor(what string, happened func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !happened(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatal("gave up waiting for " + what)
		}
	}
}

// waitForText waits until a file that matches a pattern holds a text.
func (s *stage) waitForText(pattern, text string) {
	s.t.Helper()
	s.waitFor(text, func() bool {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(text)) {
				return true
			}
		}
		return false
	})
}

func (s *stage) waitForNoProcess() {
	s.t.Helper()
	s.waitFor("all processes to end", func() bool { return len(proc.WithEnv("TEST_STAGE", s.dir)) == 0 })
}
