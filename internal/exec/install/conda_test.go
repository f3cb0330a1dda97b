package install_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/install"
	"github.com/tfroundtrip/tfroundtrip/internal/testenv"
)

const widgetPackage = "/conda-forge/noarch/terraform-provider-widget-2.0.0-0.tar.bz2"

// newCondaMirror serves a small conda-forge, and names it in the user's .condarc.
func newCondaMirror(t *testing.T) *site {
	if testing.Short() {
		t.Skip("it needs micromamba")
	}
	mirror := newSite()
	var records []string
	for _, pkg := range []struct{ name, version, file, content string }{
		{"terraform-provider-widget", "1.0.0", "bin/terraform-provider-widget_v1.0.0", "widget 1.0.0"},
		{"terraform-provider-widget", "2.0.0", "plugins/registry.terraform.io/hashicorp/widget/2.0.0/" + platform + "/terraform-provider-widget_v2.0.0", "widget 2.0.0"},
		{"terraform-provider-empty", "1.0.0", "share/readme", ""},
		{"server", "17.1", "bin/server", "server"},
		{"library", "1.0", "lib/library", "library"},
	} {
		record := fmt.Sprintf(`"name":%q,"version":%q,"build":"0","build_number":0,"subdir":"noarch","depends":["library"]`, pkg.name, pkg.version)
		archive := tarballOf(map[string]string{ // micromamba goes by the content, not by the ending
			pkg.file:          pkg.content,
			"info/index.json": "{" + record + "}",
			"info/paths.json": fmt.Sprintf(`{"paths_version":1,"paths":[{"_path":%q,"path_type":"hardlink","size_in_bytes":%d,"sha256":"%x"}]}`,
				pkg.file, len(pkg.content), sha256.Sum256([]byte(pkg.content))),
		})
		file := pkg.name + "-" + pkg.version + "-0.tar.bz2"
		mirror.put("/conda-forge/noarch/"+file, archive)
		records = append(records, fmt.Sprintf(`%q:{%s,"size":%d,"sha256":"%x"}`, file, record, len(archive), sha256.Sum256([]byte(archive))))
	}
	mirror.put("/conda-forge/noarch/repodata.json", `{"info":{"subdir":"noarch"},"packages":{`+strings.Join(records, ",")+`}}`)
	mirror.put("/conda-forge/linux-s390x/repodata.json", `{"info":{"subdir":"linux-s390x"},"packages":{"terraform-provider-elsewhere-1.0.0-0.tar.bz2":
		{"name":"terraform-provider-elsewhere","version":"1.0.0","build":"0","build_number":0,"subdir":"linux-s390x"}}}`)
	server := httptest.NewServer(mirror)
	t.Cleanup(server.Close)

	home := isolate(t)
	write(filepath.Join(home, ".condarc"), fmt.Sprintf("channel_alias: %s\npkgs_dirs: [%s/pkgs]\nalways_softlink: true\n", server.URL, home))
	return mirror
}

func TestCondaProviders(t *testing.T) {
	newCondaMirror(t)
	var progress []string
	cache := must(install.Open(install.Options{
		Dir: filepath.Join(t.TempDir(), "mon cache, é"), Source: install.CondaForge,
		Progress: func(line string) { progress = append(progress, line) },
	}))
	defer cache.Close()

	for _, tc := range []struct {
		name, source, constraints string
		hashes                    []string
		want, wantNote, wantError string
	}{
		{name: "under plugins", source: "hashicorp/widget", want: "2.0.0"},
		{name: "under bin", source: "hashicorp/widget", constraints: "< 2", want: "1.0.0"},
		{name: "hashes", source: "hashicorp/widget", hashes: []string{"h1:x"}, want: "2.0.0", wantNote: "were not checked"},
		{name: "another namespace", source: "acme/widget", want: "2.0.0", wantNote: "by name alone"},
		{name: "absent version", source: "hashicorp/widget", constraints: "1.5.0", wantError: "the nearest are 1.0.0, 2.0.0"},
		{name: "absent provider", source: "hashicorp/absent", wantError: "no release of terraform-provider-absent"},
		{name: "built for another platform", source: "hashicorp/elsewhere", wantError: "this machine is " + platform + ". Use --source official instead"},
		{name: "no program", source: "hashicorp/empty", wantError: "holds no program"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			source := tfaddr.MustParseProviderSource(tc.source)
			p, err := cache.Provider(t.Context(), terraform, install.ProviderRequest{Source: source, Constraints: tc.constraints, Hashes: tc.hashes})
			if tc.wantError != "" {
				wantError(t, err, tc.wantError)
				return
			}
			if err != nil || p.Source != source || p.Version != tc.want || read(p.Binary) != "widget "+tc.want {
				t.Fatalf("got %+v, %v; want %s", p, err, tc.want)
			}
			if notes := strings.Join(p.Notes, "\n"); !strings.Contains(notes, tc.wantNote) || tc.wantNote == "" && notes != "" {
				t.Errorf("notes %q, want %q", notes, tc.wantNote)
			}
		})
	}

	if want := "installing terraform-provider-widget 2.0.0 (source: conda-forge)"; len(progress) == 0 || progress[0] != want {
		t.Errorf("progress %q, want %q first", progress, want)
	}
	var copies []string
	for _, dir := range []string{cache.Root(), os.Getenv("HOME")} {
		check(filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(path, "widget_v2.0.0") || strings.HasSuffix(path, ".bz2") {
				copies = append(copies, path)
			}
			return err
		}))
	}
	if len(copies) != 1 {
		t.Errorf("want one copy, got %q", copies)
	}
}

func TestParallelRequestsDownloadOnce(t *testing.T) {
	mirror, dir := newCondaMirror(t), t.TempDir()
	caches := []*install.Cache{open(t, dir, install.CondaForge), open(t, dir, install.CondaForge)}
	request := install.ProviderRequest{Source: widget, Constraints: ">= 1"}
	keys := make([]string, 20)
	var requests sync.WaitGroup
	for i := range keys {
		requests.Go(func() {
			p, err := caches[i%2].Provider(t.Context(), terraform, request)
			if err != nil {
				t.Error(err)
			}
			keys[i] = p.Key
		})
	}
	requests.Wait()
	if got := mirror.count(widgetPackage); got != 1 || strings.Join(keys, "") != strings.Repeat(keys[0], len(keys)) {
		t.Errorf("%d downloads, keys %q", got, keys)
	}

	t.Setenv("PATH", t.TempDir())
	if p, err := open(t, dir, install.CondaForge).Provider(t.Context(), terraform, request); err != nil || len(p.Notes) > 0 {
		t.Errorf("a warm cache needs micromamba: %+v, %v", p, err)
	}
	_, err := open(t, t.TempDir(), install.CondaForge).Provider(t.Context(), terraform, request)
	wantError(t, err, "needs micromamba on PATH", "https://")
}

func TestCondaFailuresNameTheCause(t *testing.T) {
	for _, tc := range []struct {
		name, path string
		handler    http.HandlerFunc
		want       string
	}{
		{"index refused", "/conda-forge/noarch/repodata.json", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }, "403"},
		{"package missing", widgetPackage, http.NotFound, "404"},
		{"package damaged", widgetPackage, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "damaged") }, "File not valid"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			newCondaMirror(t).handle(tc.path, tc.handler)
			cache := open(t, t.TempDir(), install.CondaForge)
			_, err := cache.Provider(t.Context(), terraform, install.ProviderRequest{Source: widget})
			wantError(t, err, tc.want)
			if left := names(must(cache.List())); left != "" {
				t.Errorf("the cache holds %s", left)
			}
		})
	}
}

func TestPackages(t *testing.T) {
	newCondaMirror(t)
	cache := open(t, t.TempDir(), install.CondaForge)
	prefix, err := cache.Packages(t.Context(), []string{"server=17"})
	if err != nil {
		t.Fatal(err)
	}
	if got := read(filepath.Join(prefix, "bin/server")) + " " + read(filepath.Join(prefix, "lib/library")); got != "server library" {
		t.Errorf("the environment holds %q", got)
	}

	_, err = cache.Packages(t.Context(), []string{"server=18"})
	wantError(t, err, "installing server=18", "does not exist")
	for _, spec := range []string{"", "--offline", "other::server", "https://example.com/server.conda", "server-1-0.conda", "server[channel=other]"} {
		_, err := cache.Packages(t.Context(), []string{spec})
		wantError(t, err, "is not a conda-forge package")
	}
	if _, err := open(t, t.TempDir(), install.Official).Packages(t.Context(), []string{"server"}); !errors.Is(err, install.ErrNoPackages) {
		t.Errorf("the official source answers %v", err)
	}
}

func TestEnginesAcceptPackageFolders(t *testing.T) {
	for _, spec := range testenv.Engines {
		t.Run(spec, func(t *testing.T) {
			engine := testenv.Engine(t, spec)
			released := testenv.Provider(t, engine, "hashicorp/random", "3.9.0")
			isolate(t)
			built := filepath.Join(t.TempDir(), "a.out")
			check(os.Symlink(released.Binary, built))
			local := must(open(t, t.TempDir(), install.Official).LocalProvider(released.Source, built))

			for _, p := range []install.Provider{released, local} {
				dir := t.TempDir()
				write(filepath.Join(dir, "main.tf"), `resource "random_uuid" "x" {}`)
				link := filepath.Join(dir, "mirror", p.Source.String(), "3.9.0", platform)
				check(os.MkdirAll(filepath.Dir(link), 0o755))
				check(os.Symlink(p.Dir, link))
				for _, args := range [][]string{{"init", "-plugin-dir=mirror"}, {"validate"}} {
					cmd := exec.Command(engine.Path, args...)
					cmd.Dir, cmd.Env = dir, append(os.Environ(), "CHECKPOINT_DISABLE=1")
					if out, err := cmd.CombinedOutput(); err != nil {
						t.Fatalf("%s with %s: %v\n%s", args[0], p.Dir, err, out)
					}
				}
			}
		})
	}
}

func BenchmarkWarmProvider(b *testing.B) {
	source := testenv.Provider(b, terraform, "hashicorp/random", "3.9.0").Source
	cache := testenv.Cache(b)
	for b.Loop() {
		must(cache.Provider(b.Context(), terraform, install.ProviderRequest{Source: source, Constraints: "3.9.0"}))
	}
}
