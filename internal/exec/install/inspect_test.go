//go:build unix

package install_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/go-version"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/install"
)

// loggingEngine answers the version command as the engines do, with their log line.
const loggingEngine = `#!/bin/sh
echo "2026-01-01T00:00:00Z [INFO]  CLI args: []string{\"$0\", \"version\"}" >&2
echo "Terraform v%s"
`

func TestEngineBehindAWrapper(t *testing.T) {
	for name, c := range map[string]struct {
		wrapper, version, runs, note, wantError string
	}{
		"a wrapper that is harmless is kept": {wrapper: `TOKEN=x exec $BIN/new "$@"`, version: "1.9.0", runs: "terraform"},
		"a version manager": {
			wrapper: `[ -e pinned ] && exec $BIN/old "$@"; exec $BIN/new "$@"`, version: "1.6.0", runs: "old", note: "chooses its release by the current folder",
		},
		"a version manager with no default": {
			wrapper: `[ -e pinned ] && exec $BIN/old "$@"; exit 1`, version: "1.6.0", runs: "old", note: "chooses its release by the current folder",
		},
		"a wrapper that prints":    {wrapper: `$BIN/new "$@"; echo ::debug::done`, version: "1.9.0", runs: "new", note: "adds to the engine's output"},
		"the wrapper of an action": {wrapper: `$BIN/terraform-bin "$@" | tee -a "$GITHUB_OUTPUT"`, version: "1.9.0", runs: "terraform-bin", note: "GitHub Action"},
		"a wrapper that hides the engine": {
			wrapper: `echo starting; $BIN/new "$@" 2>/dev/null`, wantError: "the engine behind it was not found",
		},
	} {
		t.Run(name, func(t *testing.T) {
			bin, dir := t.TempDir(), t.TempDir()
			for file, number := range map[string]string{"old": "1.6.0", "new": "1.9.0", "terraform-bin": "1.9.0"} {
				write(filepath.Join(bin, file), fmt.Sprintf(loggingEngine, number))
			}
			write(filepath.Join(bin, "terraform"), "#!/bin/sh\n"+c.wrapper+"\n")
			write(filepath.Join(dir, "pinned"), "")
			t.Setenv("BIN", bin)
			t.Setenv("GITHUB_OUTPUT", filepath.Join(dir, "output"))
			root := &install.Root{Dir: dir, Required: func(install.Engine) version.Constraints { return nil }}

			got, err := open(t, t.TempDir(), install.Official).Engine(t.Context(), filepath.Join(bin, "terraform"), root)
			if c.wantError != "" {
				wantError(t, err, c.wantError)
			} else if err != nil || got.Version.String() != c.version || got.Path != filepath.Join(bin, c.runs) || !strings.Contains(got.Note, c.note) {
				t.Errorf("got %s at %s with the note %q, %v", got, got.Path, got.Note, err)
			}
			if _, err := os.Stat(filepath.Join(dir, "output")); err == nil {
				t.Error("the wrapper could write to $GITHUB_OUTPUT")
			}
		})
	}
}

func TestSkippingTheEngineOnPathIsNoted(t *testing.T) {
	site, bin := newReleaseSite(t), t.TempDir()
	write(filepath.Join(bin, "terraform"), "#!/bin/sh\necho no version is set >&2; exit 1\n")
	t.Setenv("PATH", bin)
	got := must(site.open(t, t.TempDir()).Engine(t.Context(), "", nil))
	if got.String() != "terraform@1.10.0" || !strings.Contains(got.Note, "on PATH was not used") || !strings.Contains(got.Note, "no version is set") {
		t.Errorf("got %s with the note %q", got, got.Note)
	}
}
