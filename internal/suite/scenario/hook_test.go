package scenario

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/service"
	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

func TestCommandHooks(t *testing.T) {
	enter(t, fileTexts{"main.tf": "", "my tools/record": "#!/bin/sh\necho \"$1|$FROM_HOOK|$FROM_RUN|$AMBIENT\" >> calls\n", scenarioFile: `
		after_apply {
			command = ["./my tools/record", "${x_vpc.main.id} $(id); *"]
			env     = { FROM_HOOK = run.suffix }
		}
		after_apply { command = ["record", "on the PATH"] }
		after_apply { command = ["sh", "-c", "echo no such listener >&2; exit 4"] }
		after_apply { command = ["record", "never"] }`})
	t.Setenv("AMBIENT", "leak")
	s := must(Load("."))
	err := s.RunAfterApply(t.Context(), HookContext{
		Run: sampleRun, Applied: sampleApplied(), Dir: s.Dir,
		Env: []string{"FROM_RUN=r", "PATH=" + s.Dir + "/my tools:" + os.Getenv("PATH")},
	})
	wantError(t, err, "scenario.hcl:7: after_apply failed", "exit status 4", "no such listener")
	wantEqual(t, string(must(os.ReadFile("calls"))), "vpc $(id); *|x1|r|\non the PATH||r|\n")
}

func TestHookStopsWithItsContext(t *testing.T) {
	s := load(t, `before_apply { command = ["sh", "-c", "sleep 600 & wait"] }`)
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	wantError(t, s.RunBeforeApply(ctx, HookContext{Dir: s.Dir, Env: os.Environ()}), "before_apply failed: sh was stopped")
}

func TestHTTPHooks(t *testing.T) {
	for name, c := range map[string]struct {
		host, path, arguments, want string
		errors                      []string
	}{
		"get":      {want: "GET  "},
		"form":     {arguments: `form = { a = "1 & 2", id = x_vpc.main.id }`, want: "POST application/x-www-form-urlencoded a=1+%26+2&id=vpc"},
		"body":     {arguments: "method = \"put\"\nbody = jsonencode([1])\nheaders = { content-type = \"application/json\" }", want: "PUT application/json [1]"},
		"refusal":  {path: "/refuse?token=secret", errors: []string{"scenario.hcl:2: after_apply failed: GET to 127.0.0.1:", "400 Bad Request\nNoSuchListener"}},
		"redirect": {path: "/moved", errors: []string{"302 Found"}},
		// 0.0.0.0 is not loopback to the fence, and yet leads to our own server.
		"outside the fence": {host: "0.0.0.0", errors: []string{"0.0.0.0 is outside the fence"}},
	} {
		t.Run(name, func(t *testing.T) {
			var got string
			mux := http.NewServeMux()
			mux.HandleFunc("/", func(_ http.ResponseWriter, r *http.Request) {
				got = fmt.Sprintf("%s %s %s", r.Method, r.Header.Get("Content-Type"), must(io.ReadAll(r.Body)))
			})
			mux.HandleFunc("/refuse", func(w http.ResponseWriter, _ *http.Request) {
				http.Error(w, "NoSuchListener"+strings.Repeat(".", 10_000), http.StatusBadRequest)
			})
			mux.Handle("/moved", http.RedirectHandler("/", http.StatusFound))
			server := httptest.NewServer(mux)
			defer server.Close()
			fence := must(service.NewFence(t.TempDir()))
			defer fence.Close()

			s := load(t, fmt.Sprintf("service \"db\" { command = [\"db\"] }\nafter_apply {\nhttp {\nurl = \"http://%s:${service.db.port}%s\"\n%s\n}\n}",
				cmp.Or(c.host, "127.0.0.1"), c.path, c.arguments))
			err := s.RunAfterApply(t.Context(), HookContext{
				Run:     Run{Services: map[string]service.Running{"db": {Port: server.Listener.Addr().(*net.TCPAddr).Port}}},
				Applied: sampleApplied(), Env: fence.Env(nil, nil),
			})
			wantError(t, err, c.errors...)
			wantEqual(t, got, c.want)
			if err != nil && (strings.Contains(err.Error(), "secret") || len(err.Error()) > 1000) {
				t.Errorf("the error says too much: %v", err)
			}
		})
	}
}

// As root, this also shows that an unprivileged service can use the cache.
func TestHookReachesTheBundledPostgreSQL(t *testing.T) {
	suite := string(must(os.ReadFile("../../../scenarios/postgresql/suite.hcl")))
	pool := service.NewPool(service.PoolOptions{Packages: testenv.Cache(t).Packages})
	defer func() { wantError(t, pool.Close()) }()
	enter(t, fileTexts{"main.tf": "", suiteFile: suite, scenarioFile: `
		before_apply { command = ["psql", "-At", "-o", "answer", "-c", "select 6 * 7"] }
		before_apply {
			command = ["psql", "-c", "select 1"]
			env     = { PGPASSWORD = "guess" }
		}`})
	s := must(Load("."))
	running, err := pool.Get(t.Context(), s.Services[0])
	if err != nil {
		t.Fatal(err)
	}
	fence := must(service.NewFence(t.TempDir()))
	defer fence.Close()
	err = s.RunBeforeApply(t.Context(), HookContext{Dir: s.Dir, Env: fence.Env(os.Environ(), []service.Running{running})})
	wantError(t, err, "scenario.hcl:3", "password authentication failed")
	wantEqual(t, string(must(os.ReadFile("answer"))), "42\n")
}
