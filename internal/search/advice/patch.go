package advice

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

var assignedText = regexp.MustCompile(`([\w-]+)"?\s*[=:]\s*"[^"$]`)

// privacy tells the lines that hold a known secret, or text under a credential's name.
func privacy(secrets *secret.Set) func(line string) bool {
	return func(line string) bool {
		return secrets.In(line) || slices.ContainsFunc(assignedText.FindAllStringSubmatch(line, -1), func(m []string) bool { return secret.IsCredential(m[1]) })
	}
}

// patch gives the unified diff that puts a text in the place of the block, and
// what must be known to apply it. The diff is empty if it would show a secret.
func (s *source) patch(text string, secrets *secret.Set) (diff, remark string) {
	whole := s.block.Range()
	edits := udiff.Lines(s.text, s.text[:whole.Start.Byte]+text+s.text[whole.End.Byte:])
	private := privacy(secrets)
	// Other advice may change the inside of another block, so that is no context either.
	unfit := func(number int, line string) bool { return private(line) || s.insideOther(number) }

	var remarks []string
	name, _ := patchName(s.path)
	for context := udiff.DefaultContextLines; context >= 0; context-- {
		unified, err := udiff.ToUnifiedDiff("", "", s.text, edits, context)
		if err != nil {
			return "", "no diff could be made: " + err.Error()
		}
		hunks, fit := writeHunks(unified.Hunks, unfit)
		if !fit {
			continue
		}
		diff = "--- a/" + name + "\n+++ b/" + name + "\n" + hunks
		if secrets.In(diff) {
			break
		}
		if context == 0 {
			remarks = append(remarks, "the next line may hold a secret, so the diff has no context, and git apply needs --unidiff-zero")
		}
		return diff, strings.Join(remarks, "; ")
	}
	return "", "no diff is shown, as it would hold a secret"
}

func (s *source) insideOther(line int) bool {
	for _, other := range s.body.Blocks {
		start, end := other.Range().Start.Line, other.Range().End.Line
		if other != s.block && (start < line && line < end || start == line && line == end) {
			return true
		}
	}
	return false
}

// patchName gives a file's name for a diff. Neither patch nor git apply takes a
// path that leads out of the current folder, so then it also names a folder above.
func patchName(path string) (name, folder string) {
	name = tfconfig.Display(path)
	for strings.HasPrefix(name, "../") {
		name, folder = name[len("../"):], folder+"../"
	}
	if root := filepath.VolumeName(name) + "/"; strings.HasPrefix(name, root) {
		name, folder = name[len(root):], root
	}
	if strings.Contains(name, " ") {
		name += "\t"
	}
	return name, folder
}

// writeHunks drops the leading context up to the last unfit line. It fails on
// any other such line, as less context after a change than before it would
// mean the end of the file.
func writeHunks(hunks []*udiff.Hunk, unfit func(number int, line string) bool) (_ string, fit bool) {
	var out strings.Builder
	shift := 0
	for _, hunk := range hunks {
		var body strings.Builder
		from, old, added, changed := hunk.FromLine, 0, 0, false
		for _, line := range hunk.Lines {
			if line.Kind == udiff.Equal && unfit(from+old, line.Content) {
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
