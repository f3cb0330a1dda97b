// Package hcledit edits files in HCL's native syntax and leaves the rest of their
// text byte for byte as it was. It also makes the diffs of those edits.
package hcledit

import (
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/limited"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

const byteOrderMark = "\ufeff"

// File is a parsed file.
type File struct {
	Path, Text string
	Body       *hclsyntax.Body
	// starts has the offset of each line.
	starts []int
}

// Edit puts a text in the place of the bytes of a file from Start up to End.
type Edit struct {
	File       string
	Start, End int
	Text       string
}

// Parse reads the text of the file at path.
func Parse(path, text string) (*File, error) {
	parsed, diags := limited.ParseConfig([]byte(text), path, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, tfconfig.Error(diags)
	}
	f := &File{Path: path, Text: text, starts: []int{0}}
	f.Body, _ = parsed.Body.(*hclsyntax.Body)
	for end := f.lineEnd(0); end < len(text); end = f.lineEnd(end) {
		f.starts = append(f.starts, end)
	}
	return f, nil
}

// Apply gives the file's text after some edits.
func (f *File) Apply(edits []Edit) (string, error) { return udiff.Apply(f.Text, shift(edits, 0)) }

// shift gives edits for the part of a file that starts at an offset.
func shift(edits []Edit, offset int) []udiff.Edit {
	return lo.Map(edits, func(e Edit, _ int) udiff.Edit {
		return udiff.Edit{Start: e.Start - offset, End: e.End - offset, New: e.Text}
	})
}

// Slice gives the text of a range.
func (f *File) Slice(r hcl.Range) string { return f.Text[r.Start.Byte:r.End.Byte] }

// LineAt gives the number of the line at an offset.
func (f *File) LineAt(offset int) int { return sort.SearchInts(f.starts, offset+1) }

// Line gives the text of a line, with its line ending.
func (f *File) Line(number int) string {
	return f.Text[f.starts[number-1]:f.lineEnd(f.starts[number-1])]
}

// Position gives the line of an offset, and its column in code points.
func (f *File) Position(offset int) (line, column int) {
	start := f.lineStart(offset)
	if line = f.LineAt(start); start > f.starts[line-1] {
		line++ // The offset is past the last line ending.
	}
	return line, utf8.RuneCountInString(strings.TrimPrefix(f.Text[start:offset], byteOrderMark)) + 1
}

// lineStart and lineEnd give the bounds of the line at an offset, with its line ending.
func (f *File) lineStart(offset int) int { return strings.LastIndexByte(f.Text[:offset], '\n') + 1 }

func (f *File) lineEnd(offset int) int {
	if i := strings.IndexByte(f.Text[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(f.Text)
}

// indent is the white space that starts the line at an offset.
func (f *File) indent(offset int) string {
	line := f.Text[f.lineStart(offset):]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// newline is the line ending of the line at an offset or, if it has none, of the one before.
func (f *File) newline(offset int) string {
	before := f.Text[:f.lineEnd(offset)]
	if i := strings.LastIndexByte(before, '\n'); i > 0 && before[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}
