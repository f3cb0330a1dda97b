package install_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/install"
)

const platform = runtime.GOOS + "_" + runtime.GOARCH

var (
	widget    = tfaddr.MustParseProviderSource("registry.terraform.io/hashicorp/widget")
	terraform = install.Engine{Kind: install.Terraform}
)

// must is for set-up that has no reason to fail.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func open(t *testing.T, dir string, source install.Source) *install.Cache {
	t.Helper()
	cache, err := install.Open(install.Options{Dir: dir, Source: source})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { cache.Close() })
	return cache
}

// isolate gives the test an empty home folder, which it returns, and no CLI configuration.
func isolate(t *testing.T) string {
	home := t.TempDir()
	t.Setenv("HOME", home)
	for _, name := range []string{"TF_CLI_CONFIG_FILE", "TERRAFORM_CONFIG", "TF_CLI_ARGS", "TF_CLI_ARGS_init", "XDG_CONFIG_HOME", "XDG_DATA_HOME"} {
		t.Setenv(name, "")
	}
	return home
}

func write(path, content string) string {
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, []byte(content), 0o755))
	return path
}

func read(path string) string { return string(must(os.ReadFile(path))) }

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("the error lacks %q:\n%v", part, err)
		}
	}
}

// names describes entries, leaving out the indexes.
func names(entries []install.Entry) string {
	var names []string
	for _, e := range entries {
		if e.Kind != install.KindIndex {
			names = append(names, strings.TrimSpace(fmt.Sprint(e.Kind, " ", path.Base(e.Name), " ", e.Version)))
		}
	}
	return strings.Join(names, ", ")
}

// age makes everything in a cache look older.
func age(dir string, by time.Duration) {
	then := time.Now().Add(-by)
	check(filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		check(err)
		return os.Chtimes(path, then, then)
	}))
}

func engineScript(banner string) string { return "#!/bin/sh\necho '" + banner + "'\n" }

func zipOf(name, content string) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	header := &zip.FileHeader{Name: name}
	header.SetMode(0o755)
	must(must(archive.CreateHeader(header)).Write([]byte(content)))
	check(archive.Close())
	return out.String()
}

func tarballOf(files map[string]string) string {
	var out bytes.Buffer
	packer := gzip.NewWriter(&out)
	archive := tar.NewWriter(packer)
	for name, content := range files {
		check(archive.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(content))}))
		must(archive.Write([]byte(content)))
	}
	check(archive.Close())
	check(packer.Close())
	return out.String()
}

// site is an HTTP handler for files that a test can change.
type site struct {
	mu       sync.Mutex
	files    map[string]string
	special  map[string]http.HandlerFunc
	requests []string
}

func newSite() *site {
	return &site{files: map[string]string{}, special: map[string]http.HandlerFunc{}}
}

func (s *site) put(path, content string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[path] = content
}

func (s *site) get(path string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.files[path]
}

// handle takes over a path, or gives it back if handler is nil.
func (s *site) handle(path string, handler http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.special[path] = handler
}

// count is the number of requests so far whose path has the suffix.
func (s *site) count(suffix string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Count(strings.Join(s.requests, ""), suffix+"\n")
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests = append(s.requests, r.URL.Path+"\n")
	content, found := s.files[r.URL.Path]
	special := s.special[r.URL.Path]
	s.mu.Unlock()

	w.Header().Set("Content-Type", "application/json")
	if path.Ext(r.URL.Path) == ".zip" {
		w.Header().Set("Content-Type", "application/zip")
	}
	switch {
	case special != nil:
		special(w, r)
	case found:
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
	default:
		http.NotFound(w, r)
	}
}
