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
type Hidden func(number int, line string) bool

// Editor collects changes of one file, and turns them into edits.
type Editor struct {
	file   *File
	hidden Hidden
	edits  []Edit
	// removed holds the offsets at which the removed members start.
	removed map[int]bool
	// additions are by the offset of the opening brace.
	additions map[int]*addition
}

// NewEditor returns an Editor that adds no line just above a hidden one if it has
// the choice, since a diff needs the next line as context.
func NewEditor(file *File, hidden Hidden) *Editor {
	return &Editor{file: file, hidden: hidden, removed: map[int]bool{}, additions: map[int]*addition{}}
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
	laidOut := ed.lines(strings.TrimPrefix(format("x = "+expression), "x = "), ed.file.indent(r.Start.Byte), r.Start.Byte)
	ed.edit(r.Start.Byte, r.End.Byte, strings.TrimSpace(laidOut))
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
	slices.SortStableFunc(ed.edits, func(a, b Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	// Two removals may both claim the blank line between them.
	for i := 1; i < len(ed.edits); i++ {
		ed.edits[i].Start = max(ed.edits[i].Start, ed.edits[i-1].End)
		ed.edits[i].End = max(ed.edits[i].End, ed.edits[i].Start)
	}
	return ed.edits
}

// Enclosure is a pair of braces with members: a block, or an object in an expression.
type Enclosure struct {
	// open and close are the offsets of the braces.
	open, close int
	// Members are the attributes or items, in order, from the name to the end of the value.
	Members []hcl.Range
	// object is set where commas may part the members.
	object bool
}

// InBlock is the inside of a block.
func InBlock(block *hclsyntax.Block) *Enclosure {
	e := &Enclosure{open: block.OpenBraceRange.Start.Byte, close: block.CloseBraceRange.Start.Byte}
	for _, attribute := range block.Body.Attributes {
		e.Members = append(e.Members, attribute.SrcRange)
	}
	slices.SortFunc(e.Members, func(a, b hcl.Range) int { return a.Start.Byte - b.Start.Byte })
	return e
}

// InObject is the inside of an object.
func InObject(object *hclsyntax.ObjectConsExpr) *Enclosure {
	e := &Enclosure{open: object.SrcRange.Start.Byte, close: object.SrcRange.End.Byte - 1, object: true}
	for _, item := range object.Items {
		e.Members = append(e.Members, hcl.RangeBetween(item.KeyExpr.Range(), item.ValueExpr.Range()))
	}
	return e
}

// addition is all that is added to one enclosure.
type addition struct {
	*Enclosure
	assignments, blocks []string
}

func (ed *Editor) additionTo(e *Enclosure) *addition {
	if ed.additions[e.open] == nil {
		ed.additions[e.open] = &addition{Enclosure: e}
	}
	return ed.additions[e.open]
}

// Assign adds an attribute or an item.
func (ed *Editor) Assign(in *Enclosure, name, expression string) {
	a := ed.additionTo(in)
	a.assignments = append(a.assignments, name+" = "+expression+"\n")
}

// AppendBlock adds the text of a block.
func (ed *Editor) AppendBlock(in *Enclosure, block string) {
	a := ed.additionTo(in)
	a.blocks = append(a.blocks, block)
}

// place turns an addition into edits.
func (ed *Editor) place(a *addition) {
	f := ed.file
	indent := f.indent(a.open) + "  "
	if f.lineStart(a.open) == f.lineStart(a.close) || strings.TrimSpace(f.Text[f.lineStart(a.close):a.close]) != "" {
		if !ed.extendLine(a) {
			ed.unfold(a, ed.lines(format(strings.Join(a.assignments, ""))+strings.Join(a.blocks, ""), indent, a.open))
		}
		return
	}
	if len(a.Members) > 0 && f.lineStart(a.Members[0].Start.Byte) > a.open {
		indent = f.indent(a.Members[0].Start.Byte)
	}
	at, above := f.lineStart(a.close), ""
	if first := f.lineEnd(a.open); len(a.Members) == 0 && first < at && !strings.Contains(f.Text[a.open:first], "/*") {
		at = first
	}
	for _, r := range a.Members {
		end := f.lineEnd(r.End.Byte)
		if !ed.removed[r.Start.Byte] && !ed.hidden(r.End.Line+1, f.Text[end:f.lineEnd(end)]) && !strings.Contains(f.Text[r.End.Byte:end], "/*") {
			at, above = end, f.Slice(r)
		}
	}
	ed.Insert(at, ed.lines(align(above, a.assignments), indent, a.open))
	for _, block := range a.blocks {
		ed.Insert(f.lineStart(a.close), ed.lines(block, indent, a.open))
	}
}

// align lays out assignments below another as the formatter would. Where that
// would move the other's equals sign, they get a paragraph of their own.
func align(above string, assignments []string) string {
	alone := format(strings.Join(assignments, ""))
	if above == "" || alone == "" || strings.Contains(above, "\n") {
		return alone
	}
	column := max(strings.Index(above, "="), 2)
	ruler := strings.Repeat("x", column-1) + " = 0\n"
	if aligned, fits := strings.CutPrefix(format(ruler+strings.Join(assignments, "")), ruler); fits {
		return aligned
	}
	return "\n" + alone
}

// extendLine adds to an object on the line of its last member, if that is possible.
func (ed *Editor) extendLine(a *addition) bool {
	var members []string
	for _, assignment := range a.assignments {
		members = append(members, strings.TrimSpace(format(assignment)))
	}
	text := strings.Join(members, ", ")
	if !a.object || len(a.Members) == 0 || strings.Contains(text, "\n") {
		return false
	}
	if last := a.Members[len(a.Members)-1]; ed.removed[last.Start.Byte] {
		ed.Insert(last.Start.Byte, text+" ")
	} else {
		ed.Insert(last.End.Byte, ", "+text)
	}
	return true
}

// unfold adds lines to braces whose last member is on the line that closes them.
func (ed *Editor) unfold(a *addition, lines string) {
	f := ed.file
	inside, newline, outer := f.Text[a.open+1:a.close], f.newline(a.open), f.indent(a.open)
	if first := a.close - len(strings.TrimLeft(inside, " \t")); first < a.close && f.lineStart(a.open) == f.lineStart(a.close) {
		opening := ""
		if slices.ContainsFunc(a.Members, func(r hcl.Range) bool { return !ed.removed[r.Start.Byte] }) {
			opening = newline + outer + "  "
		}
		ed.edit(a.open+1, first, opening)
	}
	ed.edit(a.open+1+len(strings.TrimRight(inside, " \t")), a.close, newline+lines+outer)
}
