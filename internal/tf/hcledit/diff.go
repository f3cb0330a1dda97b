package hcledit

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// Hunks gives the body of a unified diff of some edits, which are in order. It has
// as much context as it can without a hidden line, and reports whether it has any.
func (f *File) Hunks(edits []Edit, hidden Hidden) (hunks string, hasContext bool, err error) {
	after, err := f.Apply(edits)
	if err != nil {
		return "", false, err
	}
	for context := udiff.DefaultContextLines; ; context-- {
		unified, err := udiff.ToUnifiedDiff("", "", f.Text, udiff.Lines(f.Text, after), context)
		if err != nil {
			return "", false, err
		}
		if hunks, fit := f.writeHunks(unified.Hunks, hidden); fit {
			return hunks, context > 0, nil
		}
	}
}

// Header gives the lines that start a file's diff. Neither patch nor git apply takes
// a path that leads out of the current folder, so then it also gives a folder above.
func Header(path string) (header, root string) {
	name := tfconfig.Display(path)
	for strings.HasPrefix(name, "../") {
		name, root = name[len("../"):], root+"../"
	}
	if volume := filepath.VolumeName(name) + "/"; strings.HasPrefix(name, volume) {
		name, root = name[len(volume):], volume
	}
	if strings.Contains(name, " ") {
		name += "\t"
	}
	return "--- a/" + name + "\n+++ b/" + name + "\n", root
}

// writeHunks drops the leading context up to the last hidden line. It fails on any
// other such line, as less context after a change than before it would mean the
// end of the file.
func (f *File) writeHunks(hunks []*udiff.Hunk, hidden Hidden) (_ string, fit bool) {
	var out strings.Builder
	shift := 0
	for _, hunk := range hunks {
		var body strings.Builder
		from, old, added, changed := hunk.FromLine, 0, 0, false
		for _, line := range hunk.Lines {
			if line.Kind == udiff.Equal && hidden(from+old, line.Content) {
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
