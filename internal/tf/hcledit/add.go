package hcledit

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/samber/lo"
)

// Enclosure holds members. It is a block, an object in an expression, or a whole file.
type Enclosure struct {
	Range hcl.Range
	// open and close are the offsets of the braces. Those of a file are -1 and its length.
	open, close int
	// Members are the attributes or items, in order, from the name to the end of the value.
	Members []hcl.Range
	// object is set where commas may part the members.
	object bool
}

// InBlock is the inside of a block.
func InBlock(block *hclsyntax.Block) *Enclosure {
	return inBody(block.Body, block.Range(), block.OpenBraceRange.Start.Byte, block.CloseBraceRange.Start.Byte)
}

// InFile is the top level of a file of attributes.
func InFile(file *File) *Enclosure {
	whole := hcl.Range{Filename: file.Path, Start: hcl.InitialPos, End: hcl.Pos{Line: len(file.starts), Byte: len(file.Text)}}
	return inBody(file.Body, whole, -1, len(file.Text))
}

func inBody(body *hclsyntax.Body, whole hcl.Range, open, end int) *Enclosure {
	e := &Enclosure{Range: whole, open: open, close: end}
	for _, attribute := range body.Attributes {
		// A body may have been given the attributes of an override file.
		if attribute.SrcRange.Filename == whole.Filename {
			e.Members = append(e.Members, attribute.SrcRange)
		}
	}
	slices.SortFunc(e.Members, func(a, b hcl.Range) int { return a.Start.Byte - b.Start.Byte })
	return e
}

// InObject is the inside of an object.
func InObject(object *hclsyntax.ObjectConsExpr) *Enclosure {
	e := &Enclosure{Range: object.SrcRange, open: object.SrcRange.Start.Byte, close: object.SrcRange.End.Byte - 1, object: true}
	for _, item := range object.Items {
		e.Members = append(e.Members, hcl.RangeBetween(item.KeyExpr.Range(), item.ValueExpr.Range()))
	}
	return e
}

// IsObject reports whether the members are the items of an object.
func (e *Enclosure) IsObject() bool { return e.object }

// IsFile reports whether the enclosure is a whole file.
func (e *Enclosure) IsFile() bool { return e.open < 0 }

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
	if a.IsFile() {
		ed.extendFile(a)
		return
	}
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
		if !ed.removed[r.Start.Byte] && !ed.hidden(f, f.LineAt(end)) && !strings.Contains(f.Text[r.End.Byte:end], "/*") {
			at, above = end, f.Slice(r)
		}
	}
	ed.Insert(at, ed.lines(align(above, a.assignments), indent, a.open))
	for _, block := range a.blocks {
		ed.Insert(f.lineStart(a.close), ed.lines(block, indent, a.open))
	}
}

// extendFile adds to the end of a file, and keeps the want of a last line ending.
func (ed *Editor) extendFile(a *addition) {
	f, above := ed.file, ""
	if n := len(a.Members); n > 0 && f.lineEnd(a.Members[n-1].End.Byte) == a.close {
		above = f.Slice(a.Members[n-1])
	}
	text, newline := ed.lines(align(above, a.assignments), "", a.close), f.newline(a.close)
	if strings.TrimPrefix(f.Text, byteOrderMark) != "" && !strings.HasSuffix(f.Text, "\n") {
		text = newline + strings.TrimSuffix(text, newline)
	}
	ed.Insert(a.close, text)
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
	members := lo.Map(a.assignments, func(text string, _ int) string { return strings.TrimSpace(format(text)) })
	text := strings.Join(members, ", ")
	if !a.object || strings.Contains(text, "\n") {
		return false
	}
	if len(a.Members) == 0 {
		empty := strings.TrimSpace(ed.file.Text[a.open+1:a.close]) == ""
		if empty {
			ed.edit(a.open+1, a.close, " "+text+" ")
		}
		return empty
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
