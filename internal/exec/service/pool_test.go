package service

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/install"
)

// newPool checks, when the test ends, that closing it leaves no folder.
func newPool(t *testing.T, options PoolOptions) *Pool {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	pool := NewPool(options)
	t.Cleanup(func() {
		if err := pool.Close(); err != nil {
			t.Error(err)
		}
		if left := must(os.ReadDir(temp)); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	})
	return pool
}

func ask(r Running, path string) (status int, body string) {
	response, err := http.Get(fmt.Sprintf("http://127.0.0.1:%d%s", r.Port, path))
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

func TestEachDistinctServiceStartsOnce(t *testing.T) {
	pool := newPool(t, PoolOptions{})
	ports := make([]int, 8)
	var wg sync.WaitGroup
	for i := range ports {
		wg.Go(func() {
			spec := playing("serve")
			spec.Location = fmt.Sprintf("%d/suite.hcl:1", i)
			ports[i] = must(pool.Get(t.Context(), spec)).Port
		})
	}
	wg.Wait()
	for _, port := range ports {
		if port != ports[0] {
			t.Fatalf("equal specs got ports %v", ports)
		}
	}
	other := must(pool.Get(t.Context(), playing("serve", func(l *Launch) { l.Env["MODE"] = "strict" })))
	if other.Port == ports[0] || other.Env["DB_PORT"] != strconv.Itoa(other.Port) {
		t.Errorf("another spec got %+v, the first port %d", other, ports[0])
	}
}

func TestANeededServiceStartsFirstAndOnce(t *testing.T) {
	pool, store := newPool(t, PoolOptions{}), playing("serve")
	api := Spec{Name: "api", Needs: []Spec{store}, Launch: func(self Self) (Launch, error) {
		return Launch{Command: role("serve", strconv.Itoa(self.Port)), Env: map[string]string{"STORE": strconv.Itoa(self.Needs["db"].Port)}}, nil
	}}
	given := must(pool.Get(t.Context(), api)).Env["STORE"]
	if port := must(pool.Get(t.Context(), store)).Port; given != strconv.Itoa(port) {
		t.Errorf("it was given the port %s, not %d", given, port)
	}
}

func TestStartFailures(t *testing.T) {
	hurried := func(spec Spec) Spec { spec.StartTimeout = time.Second; return spec }
	missing := playing("serve", func(l *Launch) { l.Command = []string{"no-such-server"} })
	packaged := func(name string) Spec { spec := missing; spec.Packages = []string{name}; return spec }
	packages := func(_ context.Context, specs []string) (string, error) {
		if specs[0] == "unreachable" {
			return "", errors.New("the channel is down")
		}
		return "", install.ErrNoPackages
	}
	for name, c := range map[string]struct {
		spec Spec
		want []string
	}{
		"exits":             {playing("fail"), []string{"exit status 3", "the disk is on fire"}},
		"setup fails":       {playing("serve", func(l *Launch) { l.Setup = [][]string{role("fail")} }), []string{"the disk is on fire"}},
		"setup hangs":       {hurried(playing("serve", func(l *Launch) { l.Setup = [][]string{role("hang")} })), []string{"start_timeout of 1s"}},
		"never listens":     {hurried(playing("hang")), []string{"start_timeout of 1s", "nothing listens on 127.0.0.1:"}},
		"never healthy":     {hurried(playing("serve", func(l *Launch) { l.Ready.HTTPPath = "/health" })), []string{"start_timeout of 1s"}},
		"no ready program":  {playing("serve", func(l *Launch) { l.Ready.Command = []string{"no-such-probe"} }), []string{"no-such-probe"}},
		"no program":        {missing, []string{"no-such-server", "name its conda-forge package"}},
		"source lacks it":   {packaged("db=2"), []string{"install db=2 yourself", "--source conda-forge"}},
		"installation fail": {packaged("unreachable"), []string{"the channel is down"}},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := newPool(t, PoolOptions{Packages: packages}).Get(t.Context(), c.spec)
			wantError(t, err, append(c.want, `suite.hcl:4: service "db" did not start`)...)
			if err != nil && len(err.Error()) > 3000 {
				t.Errorf("the error has %d bytes", len(err.Error()))
			}
		})
	}
}

func TestSetupAndReadiness(t *testing.T) {
	probed := filepath.Join(t.TempDir(), "probed")
	running := must(newPool(t, PoolOptions{}).Get(t.Context(), playing("serve", func(l *Launch) {
		l.Setup = [][]string{role("touch", "initialized")}
		l.Ready = Ready{HTTPPath: "/warm", Command: role("touch", probed)}
	})))
	if status, _ := ask(running, "/warm"); status != http.StatusOK {
		t.Errorf("Get returned while the service answered %d", status)
	}
	for _, file := range []string{probed, filepath.Join(running.instance.dataDir(), "initialized")} {
		if _, err := os.Stat(file); err != nil {
			t.Error(err)
		}
	}
}

func TestLostPortIsRetried(t *testing.T) {
	once := filepath.Join(t.TempDir(), "once")
	spec := playing("lose-port-once", func(l *Launch) { l.Command = append(l.Command, once) })
	if _, err := newPool(t, PoolOptions{}).Get(t.Context(), spec); err != nil {
		t.Error(err)
	}
}

func TestServiceSeesNoCredentials(t *testing.T) {
	t.Setenv("AWS_SECRET_ACCESS_KEY", "the-real-key")
	_, env := ask(must(newPool(t, PoolOptions{}).Get(t.Context(), playing("serve"))), "/env")
	if strings.Contains(env, "the-real-key") || !strings.Contains(env, "DB_PORT=") {
		t.Errorf("its environment is %s", env)
	}
}

func TestDeathIsNoticed(t *testing.T) {
	pool := newPool(t, PoolOptions{})
	running := must(pool.Get(t.Context(), playing("serve")))
	if err := running.Alive(); err != nil {
		t.Fatal(err)
	}
	ask(running, "/die")
	running.instance.server.wait(time.Minute)
	wantError(t, running.Alive(), "died during the run", "exit status 7", "last words")
	_, err := pool.Get(t.Context(), playing("serve"))
	wantError(t, err, "died during the run")
}

func TestOneCallerGivingUpSparesTheOthers(t *testing.T) {
	pool := newPool(t, PoolOptions{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := pool.Get(ctx, playing("serve")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if _, err := pool.Get(t.Context(), playing("serve")); err != nil {
		t.Error(err)
	}
}

func TestCloseDuringStart(t *testing.T) {
	starting := make(chan string, 1)
	pool := newPool(t, PoolOptions{Log: func(line string) { starting <- line }})
	go func() {
		<-starting
		_ = pool.Close()
	}()
	_, err := pool.Get(t.Context(), playing("hang"))
	wantError(t, err, "did not start")
	_, err = pool.Get(t.Context(), playing("serve"))
	wantError(t, err, "had been stopped")
}

func TestExternalServiceIsNotStarted(t *testing.T) {
	spec := playing("fail")
	spec.External = true
	running, err := newPool(t, PoolOptions{}).Get(t.Context(), spec)
	if err != nil || running.Alive() != nil || running.Env["DB_PORT"] == "" || spec.Owned() {
		t.Errorf("got %+v, %v", running, err)
	}
}

func TestPortsAndCommandsAfterTheStart(t *testing.T) {
	pool := newPool(t, PoolOptions{})
	spec := playing("serve", func(l *Launch) { l.AfterStart = [][]string{role("get", l.Env["DB_PORT"])} })
	spec.PortNames = []string{"rpc", "serf"}
	self := must(pool.Get(t.Context(), spec)).instance.self
	if ports := lo.Uniq([]int{0, self.Port, self.Ports["rpc"], self.Ports["serf"]}); len(ports) != 4 {
		t.Errorf("the ports are not all different: %+v", self)
	}
	if _, err := os.Stat(filepath.Join(self.Dir, "answered")); err != nil {
		t.Errorf("after_start did not reach the running service: %v", err)
	}
	_, err := pool.Get(t.Context(), playing("serve", func(l *Launch) { l.AfterStart = [][]string{role("fail")} }))
	wantError(t, err, "suite.hcl:4", "did not start", "the disk is on fire")
}
