//go:build linux

package main

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

// watchedS3 is moto behind a proxy that lists every request that could change it.
type watchedS3 struct {
	*httptest.Server
	env    []string
	mu     sync.Mutex
	writes []string
}

func newWatchedS3(t *testing.T) *watchedS3 {
	t.Helper()
	moto := testenv.Moto(t)
	target, err := url.Parse(moto.URL)
	if err != nil {
		t.Fatal(err)
	}
	s3 := &watchedS3{env: slices.DeleteFunc(slices.Clone(moto.Env), func(entry string) bool { return strings.HasPrefix(entry, "HOME=") })}
	forward := httputil.NewSingleHostReverseProxy(target)
	s3.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			s3.mu.Lock()
			s3.writes = append(s3.writes, r.Method+" "+r.URL.Path)
			s3.mu.Unlock()
		}
		forward.ServeHTTP(w, r)
	}))
	t.Cleanup(s3.Close)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPut, s3.URL+"/states", nil)
	if err != nil {
		t.Fatal(err)
	}
	reply, err := s3.Client().Do(request)
	if err != nil {
		t.Fatal(err)
	}
	reply.Body.Close()
	return s3
}

func (s *watchedS3) takeWrites() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	writes := s.writes
	s.writes = nil
	return writes
}

func (s *stage) files(dir string) map[string]string {
	s.t.Helper()
	files := map[string]string{}
	s.must(fs.WalkDir(os.DirFS(filepath.Join(s.dir, dir)), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && path != "calls.log" {
			var data []byte
			data, err = os.ReadFile(filepath.Join(s.dir, dir, path))
			files[path] = string(data)
		}
		return err
	}))
	return files
}

// plain runs the engine in the fixture, as its owner would.
func (s *stage) plain(engine string, args ...string) {
	s.t.Helper()
	cmd := exec.Command(testenv.Engine(s.t, engine).Path, args...)
	cmd.Dir, cmd.Env = filepath.Join(s.dir, "fixture"), append(slices.Clip(s.env), "CHECKPOINT_DISABLE=1")
	if out, err := cmd.CombinedOutput(); err != nil {
		s.t.Fatalf("%v: %v\n%s", args, err, out)
	}
}

func TestCheckChangesNothing(t *testing.T) {
	t.Parallel()
	s3 := newWatchedS3(t)
	cases := []struct{ name, engine, backend, workspace string }{
		{"a local workspace", "tofu@1.11.5", "", "staging"},
		{"an s3 workspace", "terraform@1.15.5", "s3", "staging"},
		{"local", "terraform@1.15.5", "", ""},
		{"s3", "terraform@1.15.5", "s3", ""},
		{"an s3 workspace on OpenTofu", "tofu@1.11.5", "s3", "tofu"},
	}
	for _, c := range cases[:testenv.Count(2, len(cases))] {
		t.Run(c.name, func(t *testing.T) {
			s := newStage(t, faultyHeader+`-- fixture/main.tf --
resource "faulty_thing" "a" {
  name  = "a"
  value = terraform.workspace
  fault = "slow-on-import"
  delay = "$DIR/release"
}
-- release --
-- fixture/terraform.tfvars --
store = "$DIR/store"
`, s3.env...)
			provider := testenv.Faulty(t, testenv.FaultyBuild{})
			link := filepath.Join(s.dir, "mirror", testenv.FaultySource, "1.0.0", "linux_"+runtime.GOARCH)
			s.must(os.MkdirAll(filepath.Dir(link), 0o755))
			s.must(os.Symlink(filepath.Dir(provider), link))
			check := []string{"check", "fixture", "--all", "--engine", testenv.Engine(t, c.engine).String(), "--provider", "faulty=" + provider}
			initialise := []string{"init", "-plugin-dir", filepath.Join(s.dir, "mirror")}
			if c.backend != "" {
				s.write(fmt.Sprintf(`-- fixture/backend.tf --
terraform {
  backend "s3" {
    key                         = %q
    region                      = "us-east-1"
    endpoints                   = { s3 = %q }
    use_path_style              = true
    use_lockfile                = true
    skip_credentials_validation = true
    skip_metadata_api_check     = true
    skip_requesting_account_id  = true
  }
}`, "state-"+c.workspace, s3.URL))
				initialise = append(initialise, "-backend-config=bucket=states")
				if reason := s.start(check...).ends(1).Scenarios[0].Reason; !strings.Contains(reason, "init` there first") {
					t.Errorf("before init: %s", reason)
				}
			}
			s.plain(c.engine, initialise...)
			if c.workspace != "" {
				s.plain(c.engine, "workspace", "new", c.workspace)
			}
			s.plain(c.engine, "apply", "-auto-approve")
			if writes := s3.takeWrites(); c.backend != "" && !strings.Contains(fmt.Sprint(writes), ".tflock") {
				t.Fatalf("the proxy does not see locks: %v", writes)
			}
			folder, store := s.files("fixture"), s.files("store")

			if got := s.start(check...).ends(0).Scenarios[0]; len(got.Resources) != 1 || len(got.UnrelatedChanges) > 0 {
				t.Errorf("want the one resource, unchanged: %+v", got)
			}
			s.must(os.Remove(filepath.Join(s.dir, "release")))
			for _, end := range []func(*running){func(r *running) { r.ctrlC(); r.ends(1) }, (*running).kill} {
				s.write("-- store/calls.log --")
				r := s.start(check...)
				s.waitForCall("import thing-a")
				end(r)
				s.waitForNoProcess()
			}
			s.env = append(s.env, "TF_WORKSPACE=typo")
			s.start(check...).ends(1)

			if difference := cmp.Diff(folder, s.files("fixture")) + cmp.Diff(store, s.files("store")); difference != "" {
				t.Errorf("changed:\n%s", difference)
			}
			if writes := s3.takeWrites(); len(writes) > 0 {
				t.Errorf("written to the backend: %v", writes)
			}
			s.start("cleanup").ends(0)
			if copies := s.files("home/.local/state/tfroundtrip/runs"); len(copies) > 0 {
				t.Errorf("cleanup left %d files of the killed check", len(copies))
			}
		})
	}
}
