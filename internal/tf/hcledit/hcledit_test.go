package hcledit_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/hcledit"
)

// TestMain sets defaults that -rapid.seed and -rapid.checks override.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"seed": "1", "checks": "2000", "nofailfile": "true"} {
		_ = flag.Set("rapid."+name, value)
	}
	m.Run()
}

func nothingHidden(*hcledit.File, int) bool { return false }

func parse(t rapid.TB, text string) *hcledit.File {
	t.Helper()
	file, err := hcledit.Parse("main.tf", text)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func apply(t rapid.TB, text string, edits []hcledit.Edit) string {
	t.Helper()
	after, err := (&hcledit.File{Text: text}).Apply(edits)
	if err != nil {
		t.Fatal(err)
	}
	return after
}

// drawEdits keeps the text one of comments and empty lines, which always parses.
func drawEdits(t *rapid.T, text string) []hcledit.Edit {
	offsets := rapid.SliceOfNDistinct(rapid.IntRange(0, len(text)), 0, min(8, len(text)+1), rapid.ID).Draw(t, "offsets")
	slices.Sort(offsets)
	var edits []hcledit.Edit
	for pair := range slices.Chunk(offsets, 2) {
		end := rapid.SampledFrom(pair).Draw(t, "end")
		edits = append(edits, hcledit.Edit{Start: pair[0], End: end, Text: rapid.StringMatching(`[#\n]{0,4}`).Draw(t, "text")})
	}
	return edits
}

func TestEditsKeepTheirResult(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		original := rapid.StringMatching(`[#\n]{0,30}`).Draw(t, "original")
		first := drawEdits(t, original)
		between := apply(t, original, first)
		second := drawEdits(t, between)
		want := apply(t, between, second)
		composed := hcledit.Compose(first, second, want)
		if got := apply(t, original, composed); got != want {
			t.Fatalf("composed: got %q, want %q", got, want)
		}
		if got := apply(t, original, parse(t, original).WholeLines(composed)); got != want {
			t.Fatalf("as whole lines: got %q, want %q", got, want)
		}
	})
}

func TestGitAppliesThePatchOfAFileAsPeopleSaveIt(t *testing.T) {
	const before, after = "# mine\na = 1\n\n\n\n\n\n\n\nb = 2\n", "# mine\na = 3\n\n\n\n\n\n\n\nb = 2\nc = 4\n"
	for name, saved := range map[string]func(string) string{
		"plain":           func(text string) string { return text },
		"CRLF and BOM":    func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"no last newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
	} {
		t.Run(name, func(t *testing.T) {
			dir, err := filepath.EvalSymlinks(t.TempDir())
			if err != nil {
				t.Fatal(err)
			}
			t.Chdir(dir)
			path, file := filepath.Join(dir, "mes données.tfvars"), parse(t, saved(before))
			editor := hcledit.NewEditor(file, nothingHidden)
			editor.Replace(file.Body.Attributes["a"].Expr.Range(), "3")
			editor.Assign(hcledit.InFile(file), "c", "4")
			if err := os.WriteFile(path, []byte(file.Text), 0o600); err != nil {
				t.Fatal(err)
			}
			git := exec.CommandContext(t.Context(), "git", "apply")
			git.Stdin = strings.NewReader(hcledit.Join([]hcledit.Diff{file.Diff(path, editor.Edits(), nothingHidden)}).Text)
			if out, err := git.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			if got, _ := os.ReadFile(path); string(got) != saved(after) {
				t.Errorf("got %q, want %q", got, saved(after))
			}
		})
	}
}

func TestADiffShowsNoHiddenLine(t *testing.T) {
	file := parse(t, "a = 1\nb = 2\nc = 3\nd = 4\ne = 5\n")
	for line, lacksContext := range map[int]bool{1: false, 2: false, 4: true, 5: false} {
		editor := hcledit.NewEditor(file, nothingHidden)
		editor.Replace(file.Body.Attributes["c"].Expr.Range(), "0")
		path, _ := filepath.Abs("main.tf")
		patch := hcledit.Join([]hcledit.Diff{file.Diff(path, editor.Edits(), func(_ *hcledit.File, n int) bool { return n == line })})
		if strings.Contains(patch.Text, file.Line(line)) || !strings.Contains(patch.Text, "+c = 0\n") || patch.LacksContext != lacksContext {
			t.Errorf("with line %d hidden: %+v", line, patch)
		}
	}
}
