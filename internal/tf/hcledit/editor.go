package hcledit

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
)

// Hidden reports whether a diff must not show a line.
type Hidden func(file *File, line int) bool

// Editor collects changes of one file, and turns them into edits.
type Editor struct {
	file   *File
	hidden Hidden
	edits  []Edit
	// removed holds the offsets at which the removed members start.
	removed map[int]bool
	// additions are by the offset of the opening brace.
	additions map[int]*addition
	// elements are the expressions to append, by list.
	elements map[*hclsyntax.TupleConsExpr][]string
}

// NewEditor returns an Editor that adds no line just above a hidden one if it has
// the choice, since a diff needs the next line as context.
func NewEditor(file *File, hidden Hidden) *Editor {
	return &Editor{
		file: file, hidden: hidden, removed: map[int]bool{},
		additions: map[int]*addition{}, elements: map[*hclsyntax.TupleConsExpr][]string{},
	}
}

func (ed *Editor) edit(start, end int, text string) {
	if start < end || text != "" {
		ed.edits = append(ed.edits, Edit{File: ed.file.Path, Start: start, End: end, Text: text})
	}
}

// Insert puts a text at an offset, as it is.
func (ed *Editor) Insert(at int, text string) { ed.edit(at, at, text) }

// Replace puts an expression in the place of a range.
func (ed *Editor) Replace(r hcl.Range, expression string) {
	ed.edit(r.Start.Byte, r.End.Byte, ed.expression(expression, r.Start.Byte))
}

// Wrap makes an expression the first argument of a function. Its own text is in no edit.
func (ed *Editor) Wrap(r hcl.Range, function, secondArgument string) {
	ed.Insert(r.Start.Byte, function+"(")
	ed.Insert(r.End.Byte, ", "+ed.expression(secondArgument, r.Start.Byte)+")")
}

// expression lays out an expression that starts on the line at an offset.
func (ed *Editor) expression(text string, at int) string {
	return strings.TrimSpace(ed.lines(strings.TrimPrefix(format("x = "+text), "x = "), ed.file.indent(at), at))
}

// Remove takes out a member. If it has its lines to itself, they go too, with any
// comment that ends them.
func (ed *Editor) Remove(r hcl.Range) {
	f := ed.file
	start, end := f.lineStart(r.Start.Byte), f.lineEnd(r.End.Byte)
	rest := strings.TrimLeft(f.Text[r.End.Byte:end], ", \t\r\n")
	blankAbove := start > 0 && strings.TrimSpace(f.Text[f.lineStart(start-1):start]) == ""
	switch {
	case strings.TrimSpace(f.Text[start:r.Start.Byte]) != "" || rest != "" && rest[0] != '#' && !strings.HasPrefix(rest, "//"):
		start, end = r.Start.Byte, len(f.Text)-len(strings.TrimLeft(f.Text[r.End.Byte:], ", \t"))
	case blankAbove && slices.Contains([]string{"", "}"}, strings.TrimSpace(f.Text[end:f.lineEnd(end)])):
		start = f.lineStart(start - 1)
	}
	ed.removed[r.Start.Byte] = true
	ed.edit(start, end, "")
}

func format(text string) string { return string(hclwrite.Format([]byte(text))) }

// lines indents a text, and gives it the line ending that the file has at an offset.
func (ed *Editor) lines(text, indent string, at int) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if line = strings.TrimSuffix(line, "\n"); line != "" {
			out.WriteString(indent + line)
		}
		out.WriteString(ed.file.newline(at))
	}
	return out.String()
}

// Edits ends the editing. The edits are in order, and do not overlap.
func (ed *Editor) Edits() []Edit {
	for _, open := range slices.Sorted(maps.Keys(ed.additions)) {
		ed.place(ed.additions[open])
	}
	for tuple, elements := range ed.elements {
		ed.placeElements(tuple, elements)
	}
	slices.SortStableFunc(ed.edits, func(a, b Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	// Two removals may both claim the blank line between them.
	for i := 1; i < len(ed.edits); i++ {
		ed.edits[i].Start = max(ed.edits[i].Start, ed.edits[i-1].End)
		ed.edits[i].End = max(ed.edits[i].End, ed.edits[i].Start)
	}
	return ed.joined()
}

// joined makes one edit of those that touch. Where the last member of a line goes,
// so does the comma before it.
func (ed *Editor) joined() []Edit {
	var edits []Edit
	for _, e := range ed.edits {
		if last := len(edits) - 1; last >= 0 && edits[last].End == e.Start {
			edits[last].End, edits[last].Text = e.End, edits[last].Text+e.Text
		} else {
			edits = append(edits, e)
		}
	}
	for i, e := range edits {
		before, after := ed.file.Text[:e.Start], ed.file.Text[e.End:]
		switch {
		case e.Text != "" || !strings.HasSuffix(before, ", ") || i > 0 && edits[i-1].End > e.Start-len(", "):
		case strings.HasPrefix(after, "]"):
			edits[i].Start -= len(", ")
		case strings.HasPrefix(after, "}"):
			edits[i].Start, edits[i].Text = e.Start-len(", "), " "
		}
	}
	return edits
}
