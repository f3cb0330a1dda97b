package runner_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tfroundtrip/tfroundtrip/result"
)

const planted = "s3cr3t-PLANTED-value"

// transcript keeps all that progress is told.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (p *transcript) Stage(scenario, stage string) { p.Log(scenario, stage) }
func (p *transcript) Done(s *result.Scenario)      { p.Log(s.Name, s.Reason) }
func (p *transcript) Log(_, text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.text.WriteString(text + "\n")
}

func TestSecretsAppearNowhere(t *testing.T) {
	t.Parallel()
	const variable = "variable \"s\" { sensitive = true }\n"
	quoted := `"` + planted + `"`
	for _, c := range []struct {
		name, config string
		exit         int
	}{
		{"an error of apply repeats a sensitive argument", thing("a", "secret = "+quoted+"\nfault = \"leak-on-create\""), 1},
		{"an error of validation repeats it", thing("a", "secret = "+quoted+"\nfault = \"leak-on-validate\""), 1},
		{"it comes from a local", "locals { s = join(\"-\", [\"s3cr3t\", \"PLANTED\", \"value\"]) }\n" + thing("a", "secret = local.s\nfault = \"leak-on-create\""), 1},
		{"an error of import repeats it", thing("a", "secret = "+quoted+"\nfault = \"leak-on-import\"") + knownIDs, 2},
		{"a sensitive variable drifts in an ordinary attribute", variable + thing("a", "value = var.s\nfault = \"lost-value\""), 2},
		{"its imported twin is bare", variable + thing("a", "target_id = var.s\nfault = \"exclusive\""), 2},
		{"the import ID is the secret", variable + thing("a", "") + "-- scenario.hcl --\nimport \"faulty_thing.a\" { id = " + quoted + " }", 2},
		{"a hook prints it", variable + thing("a", "value = var.s") + `-- scenario.hcl --
after_apply { command = ["sh", "-c", "echo $0; false", faulty_thing.a.value] }`, 1},
		{"the ID of a leftover holds it", variable + "resource \"faulty_thing\" \"a\" {\nname = var.s\nfault = \"error-on-delete\"\n}", 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			root, progress := newFaultyRoot(t, c.config), &transcript{}
			root.Options.Progress, root.Options.NoAdvice = progress, false
			if strings.HasPrefix(c.config, variable) {
				root.Options.Vars = map[string]string{"s": planted}
			}
			report := runFolder(t, root.Dir, root.Options)
			if all := asJSON(t, report) + progress.text.String(); strings.Contains(all, planted) || report.ExitCode() != c.exit {
				t.Errorf("want exit %d and no secret; got exit %d:\n%s", c.exit, report.ExitCode(), all)
			}
		})
	}
}

func TestWorkFolderIsPrivateAndRemoved(t *testing.T) {
	t.Parallel()
	for name, keep := range map[string]bool{"by default": false, "with keep": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root := newFaultyRoot(t, thing("a", ""))
			root.Options.Keep = keep
			wantErrors(t, root.Run(t), 0)
			folders, err := filepath.Glob(filepath.Join(root.Options.StateDir, "runs", "*"))
			must(t, err)
			if len(folders) > 0 != keep {
				t.Fatalf("work folders: %v", folders)
			}
			for _, folder := range folders {
				if info, err := os.Stat(folder); err != nil || info.Mode().Perm() != 0o700 {
					t.Errorf("%s: %v, %v", folder, info.Mode(), err)
				}
			}
		})
	}
}
