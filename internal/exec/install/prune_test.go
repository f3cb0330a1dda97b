package install_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/install"
)

func TestPrune(t *testing.T) {
	newCondaMirror(t)
	dir := t.TempDir()
	job, janitor := open(t, dir, install.CondaForge), open(t, dir, install.Official)
	provider := func(number string) install.Provider {
		return must(job.Provider(t.Context(), terraform, install.ProviderRequest{Source: widget, Constraints: number}))
	}
	prune := func(when string, opts install.PruneOptions, want string) {
		t.Helper()
		if got := names(must(janitor.Prune(opts))); got != want {
			t.Errorf("%s: pruned %q, want %q", when, got, want)
		}
	}
	const one, two = "provider terraform-provider-widget 1.0.0", "provider terraform-provider-widget 2.0.0"
	all := install.PruneOptions{All: true}

	old := provider("1.0.0")
	provider("1.0.0")
	job.Release(provider("2.0.0"))
	write(filepath.Join(job.SchemaDir(), "schema"), "schema")
	age(dir, 48*time.Hour)
	job.Release(provider("2.0.0"))
	for _, e := range must(janitor.List()) {
		if held := e.Version == "1.0.0" || e.Kind == install.KindSchemas; e.InUse != held || e.Bytes == 0 {
			t.Errorf("listed %+v", e)
		}
	}

	prune("with no options", install.PruneOptions{}, "")
	job.Release(old)
	prune("with one user left", install.PruneOptions{OlderThan: time.Hour}, "")
	job.Release(old)
	prune("dry", install.PruneOptions{All: true, DryRun: true}, one+", "+two)
	prune("by age", install.PruneOptions{OlderThan: time.Hour}, one)
	if _, err := os.Stat(old.Binary); err == nil {
		t.Error("the binary is still there")
	}

	if got := read(provider("1.0.0").Binary); got != "widget 1.0.0" {
		t.Errorf("asked again after pruning: %q", got)
	}
	prune("beside the job", all, two)
	check(job.Close())
	prune("after the job", all, one+", schemas provider schemas")
	if left := must(janitor.List()); len(left) > 0 {
		t.Errorf("left %+v", left)
	}
}

func TestPruneLeavesWhatIsNotOurs(t *testing.T) {
	home := isolate(t)
	cache := open(t, home, install.Official)
	build := write(filepath.Join(home, "bin/widget"), "mine")
	theirs := []string{
		build,
		write(filepath.Join(home, "entries/thesis-0123456789abcdef0123/draft"), "mine"),
		write(filepath.Join(cache.Root(), "entries/notes/draft"), "mine"),
	}
	check(os.Symlink(home, filepath.Join(cache.Root(), "entries/link-0123456789abcdef0123")))
	p := must(cache.LocalProvider(widget, build))
	check(os.Symlink(home, filepath.Join(p.Dir, "link")))
	cache.Release(p)

	if got := names(must(cache.Prune(install.PruneOptions{All: true}))); got != "local-build widget" {
		t.Errorf("pruned %s", got)
	}
	for _, file := range theirs {
		if _, err := os.Stat(file); err != nil {
			t.Error(err)
		}
	}
}

func TestDamagedEntryIsInstalledAgain(t *testing.T) {
	for name, damage := range map[string]func(install.Engine){
		"program removed":  func(e install.Engine) { check(os.Remove(e.Path)) },
		"marker truncated": func(e install.Engine) { write(filepath.Join(e.Path, "../../entry.json"), "{") },
	} {
		t.Run(name, func(t *testing.T) {
			dir, site := t.TempDir(), newReleaseSite(t)
			damage(must(site.open(t, dir).Engine(t.Context(), "terraform@1.7.5", nil)))
			engine := must(site.open(t, dir).Engine(t.Context(), "terraform@1.7.5", nil))
			if site.count(".zip") != 2 || read(engine.Path) != engineScript("Terraform v1.7.5") {
				t.Errorf("%d downloads", site.count(".zip"))
			}
		})
	}
}

func TestOpenRefuses(t *testing.T) {
	newer := t.TempDir()
	write(filepath.Join(open(t, newer, install.Official).Root(), "format"), "2\n")
	for _, tc := range []struct {
		name string
		opts install.Options
		want string
	}{
		{"a newer format", install.Options{Dir: newer}, "it has format 2"},
		{"a file", install.Options{Dir: write(filepath.Join(t.TempDir(), "file"), "")}, "--cache-dir"},
		{"an unknown source", install.Options{Dir: t.TempDir(), Source: "conda"}, "use official or conda-forge"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			_, err := install.Open(tc.opts)
			wantError(t, err, tc.want)
		})
	}
}
