// Package hcledit edits files in HCL's native syntax and leaves the rest of their
// text byte for byte as it was. It also makes the diffs of those edits.
package hcledit

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// File is a parsed file.
type File struct {
	Path, Text string
	Body       *hclsyntax.Body
}

// Edit puts a text in the place of the bytes of a file from Start up to End.
type Edit struct {
	File       string
	Start, End int
	Text       string
}

// Parse reads the text of the file at path.
func Parse(path, text string) (*File, error) {
	parsed, diags := hclsyntax.ParseConfig([]byte(text), path, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, tfconfig.Error(diags)
	}
	body, _ := parsed.Body.(*hclsyntax.Body)
	return &File{Path: path, Text: text, Body: body}, nil
}

// Apply gives the file's text after some edits.
func (f *File) Apply(edits []Edit) (string, error) {
	var plain []udiff.Edit
	for _, e := range edits {
		plain = append(plain, udiff.Edit{Start: e.Start, End: e.End, New: e.Text})
	}
	return udiff.Apply(f.Text, plain)
}

// Slice gives the text of a range.
func (f *File) Slice(r hcl.Range) string { return f.Text[r.Start.Byte:r.End.Byte] }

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
