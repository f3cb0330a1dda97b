package hcledit

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// Diff is the unified diff of one file, without its header.
type Diff struct {
	path, hunks  string
	lacksContext bool
	isNew        bool
}

// NewFileDiff shows a file that does not exist yet. Its text ends with a line ending.
func NewFileDiff(path, text string) Diff {
	lines := "+" + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n+") + "\n"
	return Diff{path: path, isNew: true, hunks: fmt.Sprintf("@@ -0,0 +1,%d @@\n%s", strings.Count(text, "\n"), lines)}
}

// Diff shows some edits, which are in order, as a change of the file at an absolute
// path. It has as much context as it can without a hidden line.
func (f *File) Diff(path string, edits []Edit, hidden Hidden) Diff {
	if edits = f.WholeLines(edits); len(edits) == 0 {
		return Diff{path: path}
	}
	// Only the lines around the edits are looked at, as a file may get many diffs.
	first := max(f.LineAt(edits[0].Start)-udiff.DefaultContextLines, 1)
	last := min(f.LineAt(edits[len(edits)-1].End)+udiff.DefaultContextLines, len(f.starts))
	around := f.Text[f.starts[first-1]:f.lineEnd(f.starts[last-1])]
	for context := udiff.DefaultContextLines; ; context-- {
		unified, _ := udiff.ToUnifiedDiff("", "", around, shift(edits, f.starts[first-1]), context) // Edits in order do not fail.
		if hunks, fit := f.writeHunks(unified.Hunks, first-1, hidden); fit {
			return Diff{path: path, hunks: hunks, lacksContext: context == 0}
		}
	}
}

// WholeLines gives edits with the same result, each of which replaces whole lines that all change.
func (f *File) WholeLines(edits []Edit) []Edit {
	var whole []Edit
	for len(edits) > 0 {
		start, end, n := f.lineStart(edits[0].Start), 0, 0
		for ; n == 0 || n < len(edits) && (edits[n].Start < end || end == len(f.Text)); n++ {
			end = f.lineEnd(edits[n].End)
		}
		after, _ := udiff.Apply(f.Text[start:end], shift(edits[:n], start)) // Edits in order do not fail.
		for _, e := range udiff.Lines(f.Text[start:end], after) {
			whole = append(whole, Edit{File: f.Path, Start: start + e.Start, End: start + e.End, Text: e.New})
		}
		edits = edits[n:]
	}
	return whole
}

// Patch is the unified diff of one or more files.
type Patch struct {
	Text string
	// Root is the folder from which its paths start, such as "../". It is empty for the
	// current one. Neither patch nor git apply takes a path that leads out of its folder.
	Root string
	// LacksContext is set when git apply needs --unidiff-zero.
	LacksContext bool
}

// Join makes one patch of some diffs.
func Join(diffs []Diff) (patch Patch) {
	for _, d := range diffs {
		name := tfconfig.Display(d.path)
		above := strings.Repeat("../", strings.Count(name, "../"))
		if filepath.IsAbs(name) {
			above = filepath.VolumeName(name) + "/"
		}
		if len(above) > len(patch.Root) {
			patch.Root = above
		}
	}
	root, _ := filepath.EvalSymlinks(cmp.Or(patch.Root, "."))
	if current, err := os.Getwd(); err == nil && !filepath.IsAbs(root) {
		current, _ = filepath.EvalSymlinks(current)
		root = filepath.Join(current, root)
	}
	for _, d := range diffs {
		name, _ := filepath.Rel(root, d.path)
		if name = filepath.ToSlash(name); strings.Contains(name, " ") {
			name += "\t"
		}
		old := "a/" + name
		if d.isNew {
			old = "/dev/null"
		}
		patch.Text += "--- " + old + "\n+++ b/" + name + "\n" + d.hunks
		patch.LacksContext = patch.LacksContext || d.lacksContext
	}
	return patch
}

// writeHunks drops the leading context up to the last hidden line. It fails on any
// other such line, as less context after a change than before it would mean the
// end of the file. skipped counts the lines above those that the hunks know of.
func (f *File) writeHunks(hunks []*udiff.Hunk, skipped int, hidden Hidden) (_ string, fit bool) {
	var out strings.Builder
	shift := 0
	for _, hunk := range hunks {
		var body strings.Builder
		from, old, added, changed := hunk.FromLine+skipped, 0, 0, false
		for _, line := range hunk.Lines {
			if line.Kind == udiff.Equal && hidden(f, from+old) {
				if changed {
					return "", false
				}
				from, old = from+old+1, 0
				body.Reset()
				continue
			}
			switch changed = changed || line.Kind != udiff.Equal; line.Kind {
			case udiff.Equal:
				old++
				body.WriteString(" ")
			case udiff.Delete:
				old, added = old+1, added-1
				body.WriteString("-")
			case udiff.Insert:
				added++
				body.WriteString("+")
			}
			if body.WriteString(line.Content); !strings.HasSuffix(line.Content, "\n") {
				body.WriteString("\n\\ No newline at end of file\n")
			}
		}
		fmt.Fprintf(&out, "@@ -%s +%s @@\n%s", span(from, old), span(from+shift, old+added), body.String())
		shift += added
	}
	return out.String(), true
}

// span names lines in a hunk's header. No lines are named by the one before them.
func span(first, count int) string {
	if count == 0 {
		first--
	}
	return fmt.Sprintf("%d,%d", first, count)
}
