package hcledit

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// AppendElement adds an expression to the end of a list in brackets.
func (ed *Editor) AppendElement(tuple *hclsyntax.TupleConsExpr, expression string) {
	ed.elements[tuple] = append(ed.elements[tuple], expression)
}

// placeElements gives each element a line if the closing bracket has its own.
func (ed *Editor) placeElements(tuple *hclsyntax.TupleConsExpr, elements []string) {
	f, bracket := ed.file, tuple.SrcRange.End.Byte-1
	end, indent, separator := tuple.SrcRange.Start.Byte+1, f.indent(bracket)+"  ", ""
	for _, element := range tuple.Exprs {
		if r := element.Range(); !ed.removed[r.Start.Byte] {
			end, indent, separator = r.End.Byte, f.indent(r.Start.Byte), ", "
		}
	}
	ownLine := strings.TrimSpace(f.Text[f.lineStart(bracket):bracket]) == ""
	if ownLine && separator != "" && !strings.HasPrefix(strings.TrimLeft(f.Text[end:], " \t"), ",") {
		ed.Insert(end, ",")
	}
	for _, element := range elements {
		if ownLine {
			ed.Insert(f.lineStart(bracket), ed.lines(format(element+",\n"), indent, end))
		} else {
			ed.Insert(end, separator+ed.expression(element, end))
			separator = ", "
		}
	}
}
