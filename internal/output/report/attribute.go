package report

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/output/report/inert"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// tone is the meaning of a line, which each format shows in its own way.
type tone string

const (
	plain   tone = ""
	quiet   tone = "quiet"
	strong  tone = "strong"
	good    tone = "good"
	bad     tone = "bad"
	caution tone = "caution"
)

// row is an escaped line that keeps its spacing.
type row struct {
	Tone tone
	Text string
}

const (
	// inlineWidth is the most that two values may take to share a line.
	inlineWidth = 120
	// briefValue is the width of a value, such as null, that can share a line with a long one.
	briefValue = len(unknownValue)

	unknownValue = "(known after apply)"
	valueIndent  = "    "
)

// attributeRows shows a finding's attributes as a plan does.
func (o Options) attributeRows(f *result.Finding) []row {
	// exclusive and invalid-state are about values in the state, not about changes to them.
	inState := f.Kind == result.KindExclusive || f.Kind == result.KindInvalidState
	var rows []row
	for i, a := range f.Attributes {
		if !o.Verbose && len(rows) >= 2*shortBlock {
			return append(rows, row{quiet, "… " + count(len(f.Attributes)-i, "more attribute") + verboseHint})
		}
		head := row{caution, "~ " + a.Path}
		var body []row
		switch before, after := parseValue(a.Before), parseValue(a.After); {
		case a.Sensitive:
			head.Text += " = (sensitive value)"
		case a.Unknown && len(a.After) == 0:
			head.Text, body = o.change(head.Text, before, value{inline: unknownValue, block: unknownValue})
		case len(a.Before) == 0 && len(a.After) == 0:
		case inState && len(a.After) == 0:
			head.Text += " = " + o.clip(inert.Line(before.inline), shortLine)
		default:
			head.Text, body = o.change(head.Text, before, after)
		}
		if inState && len(a.After) == 0 {
			head.Text = "!" + strings.TrimPrefix(head.Text, "~")
		}
		remark := a.Note
		if a.ForcesReplacement {
			head.Tone, remark = bad, join("; ", "forces replacement", a.Note)
		}
		head.Text = inert.Line(head.Text + wrapIfSet(" # ", remark, ""))
		rows = append(rows, head)
		for _, line := range o.shorten(body, shortBlock, shortLine) {
			rows = append(rows, row{line.Tone, valueIndent + line.Text})
		}
	}
	return rows
}

// value is one side of a change, spelled on one line and on as many as suit it.
type value struct {
	inline, block string
	// multiline is set for a string that holds line breaks.
	multiline bool
}

func parseValue(raw json.RawMessage) value {
	if len(raw) == 0 {
		return value{inline: "null", block: "null"}
	}
	var text string
	if raw[0] != '"' || json.Unmarshal(raw, &text) != nil {
		var compact bytes.Buffer
		if json.Compact(&compact, raw) != nil {
			return value{inline: string(raw), block: string(raw)}
		}
		return value{inline: compact.String(), block: indentJSON(compact.String())}
	}
	v := value{inline: quote(text), multiline: strings.Contains(strings.TrimSpace(text), "\n")}
	switch trimmed := strings.TrimSpace(text); {
	case strings.IndexAny(trimmed, "{[") == 0 && json.Valid([]byte(trimmed)):
		v.block = indentJSON(trimmed)
	case v.multiline:
		v.block = text
	default:
		v.block = v.inline
	}
	return v
}

var quoteEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func quote(text string) string { return `"` + inert.Line(quoteEscapes.Replace(text)) + `"` }

// indentJSON must be given valid JSON.
func indentJSON(document string) string {
	var b bytes.Buffer
	_ = json.Indent(&b, []byte(document), "", "  ")
	return b.String()
}

// change completes the line that names an attribute. Values that do not fit on
// it follow as a diff.
func (o Options) change(head string, before, after value) (string, []row) {
	shorter, longer := min(len(before.inline), len(after.inline)), max(len(before.inline), len(after.inline))
	structured := before.block != before.inline || after.block != after.inline
	fits := shorter+longer <= inlineWidth || !structured && shorter <= briefValue && longer <= shortLine
	if fits && !before.multiline && !after.multiline {
		return head + " = " + before.inline + " -> " + after.inline, nil
	}
	// Indenting two values can hide their difference, such as one in spacing.
	if structured && strings.Join(inert.Lines(before.block), "\n") != strings.Join(inert.Lines(after.block), "\n") {
		diff := udiff.Unified("before", "after", withLineEnd(before.block), withLineEnd(after.block))
		return head + " =", hunkRows(diff)
	}
	from, to := before.inline, after.inline
	if !o.Verbose && longer > shortLine-len("- ") {
		from, to = skipSharedStart(from, to)
	}
	return head + " =", []row{{bad, inert.Line("- " + from)}, {good, inert.Line("+ " + to)}}
}

func withLineEnd(text string) string { return strings.TrimSuffix(text, "\n") + "\n" }

// skipSharedStart brings the first difference of two long lines into view.
func skipSharedStart(a, b string) (string, string) {
	const context = 40
	x, y := []rune(a), []rune(b)
	shared := 0
	for shared < min(len(x), len(y)) && x[shared] == y[shared] {
		shared++
	}
	if shared <= 2*context {
		return a, b
	}
	return "…" + string(x[shared-context:]), "…" + string(y[shared-context:])
}

// hunkRows shows a unified diff of two values, where file names and line
// numbers mean nothing.
func hunkRows(diff string) []row {
	const headers = 3
	rows := diffRows(diff)
	rows = rows[min(headers, len(rows)):]
	for i, r := range rows {
		if r.Tone == quiet {
			rows[i].Text = "  …"
		} else if r.Text != "" {
			rows[i].Text = r.Text[:1] + " " + r.Text[1:]
		}
	}
	return rows
}

func diffRows(diff string) []row {
	var rows []row
	inHunk := false
	for _, line := range inert.Lines(diff) {
		lineTone := plain
		switch {
		case strings.HasPrefix(line, "@@"):
			lineTone, inHunk = quiet, true
		case !inHunk && (strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ")):
			lineTone = quiet
		case strings.HasPrefix(line, "+"):
			lineTone = good
		case strings.HasPrefix(line, "-"):
			lineTone = bad
		}
		rows = append(rows, row{lineTone, line})
	}
	return rows
}

func plainRows(text string) []row {
	return lo.Map(inert.Lines(text), func(line string, _ int) row { return row{plain, line} })
}

func texts(rows []row) []string { return lo.Map(rows, func(r row, _ int) string { return r.Text }) }
