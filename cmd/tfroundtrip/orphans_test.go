//go:build linux

package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

func TestCleanupAfterAThrowawayService(t *testing.T) {
	t.Parallel()
	testenv.Engine(t, "terraform@1.15.5")
	s := newStage(t, "")
	s.write(strings.ReplaceAll(`-- fixture/main.tf --
resource "terraform_data" "it" {}
-- fixture/scenario.hcl --
service "web" {
  setup   = [["mkdir", "$HERE/only-once"]]
  command = ["python3", "-m", "http.server", "-b", "127.0.0.1", self.port]
}
after_apply { command = ["sh", "-c", "echo waiting > $HERE/hook; exec sleep 600"] }
`, "$HERE", s.dir))
	r := s.start("run", "fixture", "--engine", "terraform@1.15.5")
	s.waitForText(filepath.Join(s.dir, "hook"), "waiting")
	r.kill()
	for _, args := range [][]string{{"cleanup", "--dry-run"}, {"cleanup"}} {
		if got := s.start(args...).ends(0).Scenarios; len(got) != 1 || !strings.Contains(got[0].Reason, "local services that have stopped") || len(got[0].Leftovers) > 0 {
			t.Errorf("%v: %+v", args, got)
		}
	}
	if got := s.start("cleanup").ends(0).Scenarios; len(got) > 0 {
		t.Errorf("the record is still there: %+v", got)
	}
}

func TestInterruptEndsAProvisionersChildren(t *testing.T) {
	t.Parallel()
	testenv.Engine(t, "terraform@1.15.5")
	s := newStage(t, `-- fixture/main.tf --
resource "terraform_data" "it" {
  provisioner "local-exec" {
    command = "sleep 600 & setsid sleep 600 & echo waiting > $DIR/hook; wait"
  }
}
`)
	r := s.start("run", "fixture", "--auto-approve", "--engine", "terraform@1.15.5")
	s.waitForText(filepath.Join(s.dir, "hook"), "waiting")
	r.ctrlC()
	r.ends(1)
	s.waitForNoProcess()
}
