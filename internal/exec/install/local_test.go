package install_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/install"
)

func TestLocalProvider(t *testing.T) {
	isolate(t)
	for _, tc := range []struct {
		name                         string
		files                        []string
		path                         string
		want, wantVersion, wantError string
	}{
		{name: "any name", files: []string{"mon build é"}, path: "mon build é", want: "mon build é"},
		{name: "version in the name", files: []string{"terraform-provider-widget_v1.2.3_x5"}, want: "terraform-provider-widget_v1.2.3_x5", wantVersion: "1.2.3"},
		{name: "pre-release in the name", files: []string{"widget_1.2.3-rc.1"}, want: "widget_1.2.3-rc.1", wantVersion: "1.2.3-rc.1"},
		{name: "among other programs", files: []string{"gopls", "terraform-provider-widget", "terraform-provider-widgets"}, want: "terraform-provider-widget"},
		{name: "only another provider", files: []string{"terraform-provider-gadget"}, wantError: "no executable named terraform-provider-widget"},
		{name: "two builds", files: []string{"terraform-provider-widget", "terraform-provider-widget_v1.0.0"}, wantError: "several builds"},
		{name: "absent", path: "absent", wantError: "no such file"},
		{name: "not executable", path: "main.go", wantError: "not an executable"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			dir := t.TempDir()
			check(os.WriteFile(filepath.Join(dir, "main.go"), nil, 0o644))
			for _, file := range tc.files {
				write(filepath.Join(dir, file), file)
			}
			p, err := open(t, t.TempDir(), install.Official).LocalProvider(widget, filepath.Join(dir, tc.path))
			if tc.wantError != "" {
				wantError(t, err, tc.wantError)
			} else if err != nil || read(p.Binary) != tc.want || p.Version != tc.wantVersion {
				t.Errorf("got %+v, %v; want %s", p, err, tc.want)
			}
		})
	}
}

func TestRebuiltProvider(t *testing.T) {
	isolate(t)
	cache := open(t, t.TempDir(), install.Official)
	build := write(filepath.Join(t.TempDir(), "widget"), "first")
	built := must(os.Stat(build)).ModTime()
	first := must(cache.LocalProvider(widget, build))

	write(build, "later") // the same size and, below, the same time
	check(os.Chtimes(build, built, built))
	later := must(cache.LocalProvider(widget, build))
	if later.Key == first.Key || read(later.Binary) != "later" || read(first.Binary) != "first" {
		t.Errorf("first %+v, later %+v", first, later)
	}

	cache.Release(first)
	cache.Release(later)
	if again := must(cache.LocalProvider(widget, write(build, "first"))); again.Key != first.Key {
		t.Errorf("the same bytes have keys %s and %s", first.Key, again.Key)
	}
	if got := names(must(cache.List())); got != "local-build widget" {
		t.Errorf("earlier builds pile up: %s", got)
	}
}
