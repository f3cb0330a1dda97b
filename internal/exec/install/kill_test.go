//go:build unix

package install_test

import (
	"context"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/install"
)

func TestInstallSurvivesAKill(t *testing.T) {
	const childDir = "TFROUNDTRIP_TEST_INSTALL_INTO"
	request := install.ProviderRequest{Source: widget, Constraints: "2.0.0"}
	if dir := os.Getenv(childDir); dir != "" {
		must(open(t, dir, install.CondaForge).Provider(t.Context(), terraform, request))
		return
	}

	mirror, dir := newCondaMirror(t), t.TempDir()
	downloading := make(chan struct{}, 1)
	mirror.handle(widgetPackage, func(_ http.ResponseWriter, r *http.Request) {
		downloading <- struct{}{}
		<-r.Context().Done()
	})
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), childDir+"="+dir)
	child.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	check(child.Start())
	t.Cleanup(func() { _ = syscall.Kill(-child.Process.Pid, syscall.SIGKILL) }) // its micromamba lives until here
	select {
	case <-downloading:
	case <-time.After(time.Minute):
		t.Fatal("the download did not start")
	}

	cache := open(t, dir, install.CondaForge)
	if got := names(must(cache.Prune(install.PruneOptions{All: true}))); got != "" {
		t.Errorf("pruned %s from under a running install", got)
	}
	impatient, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := cache.Provider(impatient, terraform, request); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("waiting for the other process: %v", err)
	}

	check(child.Process.Kill())
	_ = child.Wait()
	if got := names(must(cache.Prune(install.PruneOptions{DryRun: true}))); got != "unfinished terraform-provider-widget-2.0.0" {
		t.Errorf("would prune %q", got)
	}
	mirror.handle(widgetPackage, nil)
	if p, err := cache.Provider(t.Context(), terraform, request); err != nil || read(p.Binary) != "widget 2.0.0" {
		t.Errorf("after the kill: %+v, %v", p, err)
	}
}
