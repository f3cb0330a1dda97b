//go:build linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
	"github.com/tfroundtrip/tfroundtrip/result"
)

const faultyHeader = `-- fixture/providers.tf --
terraform {
  required_providers {
    faulty = { source = "example.com/tfroundtrip/faulty" }
  }
}
variable "store" {}
provider "faulty" {
  store     = var.store
  log_calls = true
}
`

// faultyStage has a first thing, and a second that is created after it with a fault.
func faultyStage(t *testing.T, fault string) *stage {
	t.Helper()
	return newStage(t, faultyHeader+`-- fixture/main.tf --
resource "faulty_thing" "first" { name = "first" }
resource "faulty_thing" "second" {
  name       = "second"
  fault      = "`+fault+`"
  delay      = "$DIR/release"
  depends_on = [faulty_thing.first]
}
`)
}

// release lets the slow calls continue, and later ones too.
func (s *stage) release() { s.write("-- release --") }

// releaseOnceInterrupted is release, after the engine has asked the provider to stop. OpenTofu saves its
// state in the background when it stops, and can lose it if the apply ends before that has begun.
func (s *stage) releaseOnceInterrupted() {
	s.t.Helper()
	s.waitForText(filepath.Join(s.dir, "release.stop"), "stop")
	s.release()
}

func (s *stage) run(engine string, more ...string) *running {
	s.t.Helper()
	testenv.Engine(s.t, engine)
	return s.start(append([]string{
		"run", "fixture", "--auto-approve", "--engine", engine, "--var", "store=" + filepath.Join(s.dir, "store"),
		"--provider", "faulty=" + testenv.Faulty(s.t, testenv.FaultyBuild{}),
	}, more...)...)
}

func (s *stage) waitForCall(call string) {
	s.t.Helper()
	s.waitForText(filepath.Join(s.dir, "store", "calls.log"), call)
}

// accountsFor requires that whatever is in the store is named as left over.
func (s *stage) accountsFor(report *result.Report, want int) {
	s.t.Helper()
	objects, err := filepath.Glob(filepath.Join(s.dir, "store", "thing-*.json"))
	s.must(err)
	if len(objects) != want {
		s.t.Errorf("in the store: %v, want %d", objects, want)
	}
	for _, object := range objects {
		addr := "faulty_thing." + strings.TrimSuffix(strings.TrimPrefix(filepath.Base(object), "thing-"), ".json")
		if !slices.ContainsFunc(report.Scenarios[0].Leftovers, func(l result.Leftover) bool { return l.Address == addr }) {
			s.t.Errorf("%s exists and is not named: %+v", addr, report.Scenarios[0])
		}
	}
}

func TestInterrupts(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]func(t *testing.T, engine string, flags []string){
		"one Ctrl-C lets a create finish, destroys all, and writes the reports": func(t *testing.T, engine string, flags []string) {
			s := faultyStage(t, "slow-on-create")
			r := s.run(engine, append(flags, "--output", "junit=report.xml")...)
			s.waitForCall("create thing-second")
			r.ctrlC()
			s.releaseOnceInterrupted()
			report := r.ends(1)
			if _, err := os.Stat(filepath.Join(s.dir, "report.xml")); err != nil || !report.Interrupted || len(report.Scenarios[0].Leftovers) > 0 {
				t.Errorf("%v; %+v", err, report)
			}
			s.accountsFor(report, 0)
			s.waitForNoProcess()
		},
		"two keep the state and name what is left, for cleanup": func(t *testing.T, engine string, flags []string) {
			s := faultyStage(t, "stuck-on-create")
			r := s.run(engine, flags...)
			s.waitForCall("create thing-second")
			r.ctrlC()
			s.waitForText(r.stderr, "interrupt again")
			r.ctrlC()
			s.accountsFor(r.ends(1), 1)
			s.waitForNoProcess()
			// The create that was cut short is named once more, as nothing can vouch for it.
			s.accountsFor(s.start("cleanup").ends(1), 0)
			s.start("cleanup").ends(0)
		},
		"kill -9, then cleanup": func(t *testing.T, engine string, flags []string) {
			s := faultyStage(t, "slow-on-read")
			r := s.run(engine, flags...)
			s.waitForCall("read thing-second")
			if alive := s.start("cleanup").ends(0); len(alive.Scenarios) > 0 {
				t.Errorf("cleanup touched a living run: %+v", alive)
			}
			r.kill()
			s.release()
			s.accountsFor(s.start("cleanup").ends(0), 0)
			s.waitForNoProcess()
		},
		"kill -9 while creating loses no state": func(t *testing.T, engine string, flags []string) {
			s := faultyStage(t, "slow-on-create")
			r := s.run(engine, flags...)
			s.waitForCall("create thing-second")
			r.kill()
			s.release()
			// The plain engine finishes its apply. The host's providers die with us.
			s.accountsFor(s.start("cleanup").ends(1-len(flags)), 0)
			s.waitForNoProcess()
		},
	} {
		for _, engine := range []string{"terraform@1.15.5", "tofu@1.11.5"} {
			for _, flags := range [][]string{nil, {"--no-host"}} {
				t.Run(strings.Join(append([]string{name, engine}, flags...), " "), func(t *testing.T) {
					t.Parallel()
					test(t, engine, slices.Clip(flags))
				})
			}
		}
	}
}

func TestClosedOutputAndTerminationStillDestroy(t *testing.T) {
	t.Parallel()
	s := faultyStage(t, "slow-on-create")
	testenv.Engine(t, "tofu@1.11.5")
	read, write, err := os.Pipe()
	s.must(err)
	s.must(read.Close())
	cmd := exec.Command(binary, "run", "fixture", "--auto-approve", "--engine", "tofu@1.11.5", "--var", "store="+filepath.Join(s.dir, "store"),
		"--provider", "faulty="+testenv.Faulty(t, testenv.FaultyBuild{}))
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = s.dir, s.env, write, write
	s.must(cmd.Start())
	s.must(write.Close())
	s.waitForCall("create thing-second")
	s.must(cmd.Process.Signal(syscall.SIGTERM))
	s.releaseOnceInterrupted()
	_ = cmd.Wait()
	if cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("got %s", cmd.ProcessState)
	}
	s.accountsFor(&result.Report{Scenarios: make([]result.Scenario, 1)}, 0)
}
