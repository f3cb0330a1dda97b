package report

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
)

var update = flag.Bool("update", false, "rewrite testdata/golden")

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", "golden", name)
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := udiff.Unified(path, "got", strings.ReplaceAll(string(want), "\r\n", "\n"), got); diff != "" {
		t.Errorf("the output changed; if that is meant, run with -update:\n%s", diff)
	}
}

func TestGolden(t *testing.T) {
	for name, r := range samples() {
		t.Run(name, func(t *testing.T) {
			golden(t, name+".txt", rendered(t, Text, r, Options{}))
			golden(t, name+".md", rendered(t, Markdown, r, Options{}))
		})
	}
	t.Run("verbose with timings", func(t *testing.T) {
		golden(t, "verbose.txt", rendered(t, Text, runOf(listener(), triaged().Scenarios[0]), Options{Verbose: true, Timings: true}))
	})
	t.Run("annotations", func(t *testing.T) {
		golden(t, "annotations.txt", rendered(t, GitHub, nightly(), Options{}))
	})
}
