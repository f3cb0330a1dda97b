package advice

import (
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
)

// enclosure is a pair of braces with members: a block, or an object in an expression.
type enclosure struct {
	// open and close are the offsets of the braces.
	open, close int
	// assignments are the attributes or items, in order, from name to end of value.
	assignments []hcl.Range
	// object is set where commas may part the members.
	object bool
}

func blockEnclosure(block *hclsyntax.Block) *enclosure {
	e := &enclosure{open: block.OpenBraceRange.Start.Byte, close: block.CloseBraceRange.Start.Byte}
	for _, attribute := range block.Body.Attributes {
		e.assignments = append(e.assignments, attribute.SrcRange)
	}
	slices.SortFunc(e.assignments, func(a, b hcl.Range) int { return a.Start.Byte - b.Start.Byte })
	return e
}

func objectEnclosure(object *hclsyntax.ObjectConsExpr) *enclosure {
	e := &enclosure{open: object.SrcRange.Start.Byte, close: object.SrcRange.End.Byte - 1, object: true}
	for _, item := range object.Items {
		e.assignments = append(e.assignments, hcl.RangeBetween(item.KeyExpr.Range(), item.ValueExpr.Range()))
	}
	return e
}

// editor collects byte-range edits of one block. All else stays as it was written.
type editor struct {
	*source
	edits []udiff.Edit
	// additions are by the offset of the opening brace.
	additions map[int]*addition
	// private tells the lines that a diff must not show.
	private func(line string) bool
}

type addition struct {
	*enclosure
	assignments, blocks []string
}

func (ed *editor) replace(r hcl.Range, text string) {
	indent := ed.indent(r.Start.Byte)
	text = strings.TrimSpace(ed.lines(strings.TrimPrefix(format("x = "+text), "x = "), indent))
	ed.edits = append(ed.edits, udiff.Edit{Start: r.Start.Byte, End: r.End.Byte, New: text})
}

// remove takes out a member, and its lines with any comment that ends them.
func (ed *editor) remove(r hcl.Range) {
	start, end := ed.lineStart(r.Start.Byte), ed.lineEnd(r.End.Byte)
	rest := strings.TrimLeft(ed.text[r.End.Byte:end], ", \t\r\n")
	switch {
	case strings.TrimSpace(ed.text[start:r.Start.Byte]) != "" || rest != "" && rest[0] != '#' && !strings.HasPrefix(rest, "//"):
		start, end = r.Start.Byte, len(ed.text)-len(strings.TrimLeft(ed.text[r.End.Byte:], ", \t"))
	case ed.blankBefore(start) && slices.Contains([]string{"", "}"}, strings.TrimSpace(ed.text[end:ed.lineEnd(end)])):
		start = ed.lineStart(start - 1)
	}
	ed.edits = append(ed.edits, udiff.Edit{Start: start, End: end})
}

func (ed *editor) blankBefore(lineStart int) bool {
	return lineStart > 0 && strings.TrimSpace(ed.text[ed.lineStart(lineStart-1):lineStart]) == ""
}

func (ed *editor) additionTo(e *enclosure) *addition {
	if ed.additions == nil {
		ed.additions = map[int]*addition{}
	}
	if ed.additions[e.open] == nil {
		ed.additions[e.open] = &addition{enclosure: e}
	}
	return ed.additions[e.open]
}

func (ed *editor) assign(in *enclosure, name, value string) {
	a := ed.additionTo(in)
	a.assignments = append(a.assignments, name+" = "+value+"\n")
}

func (ed *editor) append(in *enclosure, block string) {
	a := ed.additionTo(in)
	a.blocks = append(a.blocks, block)
}

func format(text string) string { return string(hclwrite.Format([]byte(text))) }

// lines indents a text, and gives it the file's line ending.
func (ed *editor) lines(text, indent string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if line = strings.TrimSuffix(line, "\n"); line != "" {
			out.WriteString(indent + line)
		}
		out.WriteString(ed.newline())
	}
	return out.String()
}

func (ed *editor) insert(at int, text string) {
	if text != "" {
		ed.edits = append(ed.edits, udiff.Edit{Start: at, End: at, New: text})
	}
}

func (ed *editor) removed(r hcl.Range) bool {
	return slices.ContainsFunc(ed.edits, func(e udiff.Edit) bool { return e.New == "" && e.Start <= r.Start.Byte && r.End.Byte <= e.End })
}

// place turns the additions to one pair of braces into edits.
func (ed *editor) place(a *addition) {
	outer := ed.indent(a.open)
	indent, assignments := outer+"  ", format(strings.Join(a.assignments, ""))
	if ed.lineStart(a.open) == ed.lineStart(a.close) || strings.TrimSpace(ed.text[ed.lineStart(a.close):a.close]) != "" {
		if !ed.extendLine(a) {
			ed.unfold(a, ed.lines(assignments+strings.Join(a.blocks, ""), indent), outer)
		}
		return
	}
	if len(a.enclosure.assignments) > 0 && ed.lineStart(a.enclosure.assignments[0].Start.Byte) > a.open {
		indent = ed.indent(a.enclosure.assignments[0].Start.Byte)
	}
	// A diff needs the next line as context, so that must hold no secret.
	at, above := ed.lineStart(a.close), ""
	if len(a.enclosure.assignments) == 0 && ed.lineEnd(a.open) < at {
		if first := ed.lineEnd(a.open); !strings.Contains(ed.text[a.open:first], "/*") {
			at = first
		}
	}
	for _, r := range a.enclosure.assignments {
		end := ed.lineEnd(r.End.Byte)
		if !ed.removed(r) && !ed.private(ed.text[end:ed.lineEnd(end)]) && !strings.Contains(ed.text[r.End.Byte:end], "/*") {
			at, above = end, ed.slice(r)
		}
	}
	ed.insert(at, ed.lines(align(above, a.assignments), indent))
	for _, block := range a.blocks {
		ed.insert(ed.lineStart(a.close), ed.lines(block, indent))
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
func (ed *editor) extendLine(a *addition) bool {
	var members []string
	for _, assignment := range a.assignments {
		members = append(members, strings.TrimSpace(format(assignment)))
	}
	text := strings.Join(members, ", ")
	if !a.object || len(a.enclosure.assignments) == 0 || strings.Contains(text, "\n") {
		return false
	}
	if last := a.enclosure.assignments[len(a.enclosure.assignments)-1]; ed.removed(last) {
		ed.insert(last.Start.Byte, text+" ")
	} else {
		ed.insert(last.End.Byte, ", "+text)
	}
	return true
}

// unfold adds lines to braces whose last member is on the line that closes them.
func (ed *editor) unfold(a *addition, lines, outer string) {
	inside := ed.text[a.open+1 : a.close]
	kept := slices.ContainsFunc(a.enclosure.assignments, func(r hcl.Range) bool { return !ed.removed(r) })
	if first := a.close - len(strings.TrimLeft(inside, " \t")); first < a.close && ed.lineStart(a.open) == ed.lineStart(a.close) {
		opening := udiff.Edit{Start: a.open + 1, End: first}
		if kept {
			opening.New = ed.newline() + outer + "  "
		}
		ed.edits = append(ed.edits, opening)
	}
	last := a.open + 1 + len(strings.TrimRight(inside, " \t"))
	for _, e := range ed.edits {
		if e.Start < last && last < e.End {
			last = e.End
		}
	}
	ed.edits = append(ed.edits, udiff.Edit{Start: last, End: a.close, New: ed.newline() + lines + outer})
}

// result gives the text of the edited block.
func (ed *editor) result() (string, error) {
	for _, open := range slices.Sorted(maps.Keys(ed.additions)) {
		ed.place(ed.additions[open])
	}
	udiff.SortEdits(ed.edits)
	whole := ed.block.Range()
	for i := range ed.edits {
		// Two removals may both claim the blank line between them.
		if i > 0 {
			ed.edits[i].Start = max(ed.edits[i].Start, ed.edits[i-1].End)
			ed.edits[i].End = max(ed.edits[i].End, ed.edits[i].Start)
		}
	}
	text, err := udiff.Apply(ed.text, ed.edits)
	if err != nil {
		return "", err
	}
	if _, err := parseSource(ed.path, text); err != nil {
		return "", err
	}
	return text[whole.Start.Byte : len(text)-(len(ed.text)-whole.End.Byte)], nil
}
