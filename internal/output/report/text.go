package report

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/mitchellh/go-wordwrap"

	"github.com/tfroundtrip/tfroundtrip/internal/output/report/inert"
	"github.com/tfroundtrip/tfroundtrip/result"
)

const (
	// textWidth is where sentences wrap. Values and messages keep their lines.
	textWidth = 100
	// statusWidth fits the longest status.
	statusWidth = len("errored")
)

var toneStyles = map[tone]ansi.Style{
	quiet:   ansi.Style{}.Faint(),
	strong:  ansi.Style{}.Bold(),
	good:    ansi.Style{}.ForegroundColor(ansi.Green),
	bad:     ansi.Style{}.ForegroundColor(ansi.Red),
	caution: ansi.Style{}.ForegroundColor(ansi.Yellow),
}

// textWriter lays out escaped text for a terminal or a log.
type textWriter struct {
	Options
	out       strings.Builder
	explained explanations
	// blankLineNext puts one empty line before whatever is written next.
	blankLineNext bool
}

func renderText(r *result.Report, opts Options) string {
	r = withSharedNotesOnce(r)
	w := &textWriter{Options: opts, explained: explanations{}}
	s := summarize(r)
	if s.Answer != "" {
		w.line(0, w.paint(strong, w.paint(s.Tone, s.Answer)))
		w.blankLine()
	}
	w.table(0, opts.bisectTable(r))
	w.groups(r)
	for _, v := range worstLast(opts.withoutQuietTypes(r, opts.scenarioViews(r))) {
		w.scenario(v)
	}
	if opts.showsCoverage(r) {
		w.coverage(r)
	}
	for _, t := range engineTables(r) {
		w.table(0, t)
	}
	for _, t := range opts.timingTables(r) {
		if t.Title == "" {
			w.table(2, t)
		} else {
			w.table(0, t)
		}
	}
	w.blankLine()
	for _, note := range r.Notes {
		w.fact(0, quiet, fact{"note", sentence(note)})
	}
	if t := opts.leftoverTable(r); len(t.Rows) > 0 {
		t.Title = w.paint(bad, "LEFT BEHIND")
		w.table(0, t)
		w.line(2, w.paint(strong, cleanupHint))
	}
	w.blankLine()
	w.line(0, w.paint(strong, w.paint(s.Tone, s.Verdict+":"))+" "+s.Counts)
	return w.out.String()
}

// findingText is a finding as plain text, for the formats that embed it.
func (o Options) findingText(c findingView) string {
	return c.Label + ": " + c.Title + "\n" + o.bodyText(c)
}

// bodyText is findingText without the title.
func (o Options) bodyText(c findingView) string {
	return o.plainText(func(w *textWriter) { w.findingBody(0, c) })
}

func (o Options) plainText(write func(*textWriter)) string {
	o.Color = false
	w := &textWriter{Options: o}
	write(w)
	return strings.TrimSuffix(w.out.String(), "\n")
}

func (w *textWriter) scenario(v scenarioView) {
	v = v.withoutUnmanaged()
	setApart := len(v.Full) > 0 || len(v.Actions) > 0 || v.Scenario.Status == result.Errored || w.Verbose
	if setApart {
		w.blankLine()
	}
	status := w.paint(v.Tone, fmt.Sprintf("%-*s", statusWidth, v.Status))
	w.line(0, join("  ", status+" "+w.paint(strong, v.Name), w.paint(quiet, wrapIfSet("(", v.Context, ")"))))
	if w.Verbose {
		w.wrapped(2, 2, sentence(v.Scenario.Description))
	}
	w.rows(2, "", v.Reason)
	w.table(2, v.Discovery)
	for _, t := range v.Inventory {
		w.table(2, t)
	}
	for _, c := range w.explained.withoutRepeats(v.Full) {
		w.blankLine()
		w.line(2, w.paint(strong, w.paint(c.Tone, inert.Line(c.Label+":")))+" "+w.paint(strong, c.Title))
		w.findingBody(4, c)
		w.blankLine()
	}
	for _, u := range v.Unverified {
		w.fact(2, u.Tone, fact{u.Status, u.Addresses})
		w.rows(4, "", u.Reason)
	}
	for i, c := range v.Brief {
		if i == shortBlock {
			w.line(2, w.paint(quiet, fmt.Sprintf("… %d more that do not fail the run (--verbose shows them)", len(v.Brief)-i)))
			break
		}
		w.fact(2, c.Tone, fact{c.Label, join(": ", c.Title, c.Brief)})
	}
	w.fact(2, strong, fact{"other changes", v.OtherChanges})
	for _, g := range v.Actions {
		w.fact(4, g.Tone(), g.fact())
	}
	for _, remark := range v.Remarks {
		w.fact(2, quiet, remark)
	}
	if w.Verbose {
		w.table(2, resourceTable(v.Scenario))
	}
	if setApart {
		w.blankLine()
	}
}

// groups writes the findings of an audit, the most harmful first.
func (w *textWriter) groups(r *result.Report) {
	if provider := auditedProvider(r); provider != "" {
		w.line(0, w.paint(strong, "Audit of "+provider))
	}
	for _, section := range w.groupSections(r) {
		w.blankLine()
		w.line(0, w.paint(strong, section.Title)+" ("+count(len(section.Groups), "group")+")")
		w.wrapped(2, 2, section.Intro)
		for _, g := range section.Groups {
			if section.Brief && !w.Verbose {
				w.fact(2, g.Tone, fact{g.Label, g.Title + " (" + g.Size + ")"})
				w.wrapped(4, 4, g.Brief)
				continue
			}
			w.blankLine()
			w.line(2, w.paint(strong, w.paint(g.Tone, inert.Line(g.Label+":")))+" "+w.paint(strong, g.Title)+" ("+g.Size+")")
			w.groupBody(4, g)
		}
		w.blankLine()
	}
}

func (w *textWriter) groupBody(indent int, g groupView) {
	w.table(indent, g.Members)
	if g.MoreTypes != "" {
		w.fact(indent, strong, fact{"Also in", g.MoreTypes})
		w.blankLine()
	}
	w.findingBody(indent, g.findingView)
}

// coverage gives a long reason below the table, where it has room.
func (w *textWriter) coverage(r *result.Report) {
	w.table(0, w.coverageTable(r, reasonWidth))
	for _, c := range r.Coverage {
		if len(sentence(c.Reason)) > reasonWidth {
			w.line(2, w.paint(strong, inert.Line(c.Type+":")))
			w.rows(4, "", w.message(c.Reason))
		}
	}
}

func (w *textWriter) findingBody(indent int, c findingView) {
	if c.Where != "" {
		w.line(indent, w.paint(quiet, "at "+c.Where))
	}
	w.wrapped(indent, indent, c.Summary)
	w.block(indent+2, "", c.Changes)
	w.block(indent+2, w.paint(quiet, "│ "), c.Detail)
	for _, f := range c.Facts {
		w.fact(indent, strong, f)
	}
	w.block(indent+2, w.paint(quiet, "│ "), c.Requests)
	if w.Verbose {
		w.block(indent+2, w.paint(quiet, "│ "), c.Stack)
	} else if len(c.Stack) > 0 {
		w.fact(indent, strong, fact{"Stack", count(len(c.Stack), "line") + verboseHint})
	}
	if len(c.Facts) > 0 || c.Todo != "" {
		w.blankLine()
	}
	w.fact(indent, strong, fact{"Why it matters", c.Why})
	w.fact(indent, strong, fact{"What to do", c.Todo})
	w.block(indent+2, "", c.Example)
	for _, f := range c.Advice.Facts {
		w.fact(indent, strong, f)
	}
	w.block(indent+2, "", c.Advice.Diff)
	if len(c.Advice.Expect) > 0 {
		w.line(indent, expectHint)
		w.block(indent+2, "", c.Advice.Expect)
	}
}

func (w *textWriter) table(indent int, t table) {
	if len(t.Rows) == 0 {
		return
	}
	widths := make([]int, len(t.Header))
	grid := append([][]string{t.Header}, t.Rows...)
	for _, cells := range grid {
		for i, cell := range cells {
			// One long cell must not push every row out.
			widths[i] = max(widths[i], min(ansi.StringWidth(cell), textWidth))
		}
	}
	w.blankLine()
	if t.Title != "" {
		w.line(indent, w.paint(strong, t.Title))
		indent += 2
	}
	for n, cells := range grid {
		var line strings.Builder
		for i, cell := range cells {
			line.WriteString(cell + strings.Repeat(" ", 2+max(0, widths[i]-ansi.StringWidth(cell))))
		}
		text := strings.TrimRight(line.String(), " ")
		if n == 0 {
			text = w.paint(quiet, text)
		}
		w.line(indent, text)
	}
	w.blankLine()
}

// fact writes "Label: text" with a hanging indent, or nothing for no text.
func (w *textWriter) fact(indent int, labelTone tone, f fact) {
	if f.Text == "" {
		return
	}
	label := f.Label + ":"
	lines := wrap(label+" "+f.Text, textWidth-indent-2)
	// A word too long for any line stays beside its label.
	if lines[0] == label && len(lines) > 1 {
		lines = append([]string{label + " " + lines[1]}, lines[2:]...)
	}
	if rest, ok := strings.CutPrefix(lines[0], label); ok {
		lines[0] = w.paint(labelTone, label) + rest
	}
	w.hangingIndent(indent, indent+2, lines)
}

func (w *textWriter) wrapped(first, rest int, text string) {
	if text != "" {
		w.hangingIndent(first, rest, wrap(text, textWidth-rest))
	}
}

// wrap escapes each line again, because a word such as "::error" may now start one.
func wrap(text string, width int) []string {
	return inertAll(strings.Split(wordwrap.WrapString(text, uint(width)), "\n"))
}

func (w *textWriter) hangingIndent(first, rest int, lines []string) {
	w.line(first, lines[0])
	for _, line := range lines[1:] {
		w.line(rest, line)
	}
}

// block sets rows apart with empty lines.
func (w *textWriter) block(indent int, margin string, rows []row) {
	if len(rows) > 0 {
		w.blankLine()
		w.rows(indent, margin, rows)
		w.blankLine()
	}
}

func (w *textWriter) rows(indent int, margin string, rows []row) {
	for _, r := range rows {
		w.line(indent, margin+w.paint(r.Tone, inert.Line(r.Text)))
	}
}

func (w *textWriter) line(indent int, text string) {
	if w.blankLineNext && w.out.Len() > 0 {
		w.out.WriteByte('\n')
	}
	w.blankLineNext = false
	w.out.WriteString(strings.TrimRight(strings.Repeat(" ", indent)+text, " ") + "\n")
}

func (w *textWriter) blankLine() { w.blankLineNext = true }

func (w *textWriter) paint(t tone, text string) string {
	if !w.Color || t == plain || text == "" {
		return text
	}
	return toneStyles[t].Styled(text)
}
