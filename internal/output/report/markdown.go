package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/result"
)

const (
	// markdownLimit, in bytes, is below the 65,536 characters of a GitHub comment.
	markdownLimit = 65000
	// markdownReserve is kept for the line that says what was cut.
	markdownReserve = 500
	// bugReportStack is how many lines of a stack are shown unless verbose.
	bugReportStack = 150
)

// markdownWriter adds whole pieces while they fit, so the result is never cut
// inside a code block, and counts those that do not.
type markdownWriter struct {
	Options
	out strings.Builder
	cut map[piece]int
}

// piece is a unit of the document that can be left out.
type piece string

const (
	leftoverPiece piece = "leftover"
	scenarioPiece piece = "scenario"
	findingPiece  piece = "finding"
	detailPiece   piece = "finding's details"
	rowPiece      piece = "table row"
	remarkPiece   piece = "remark"
)

// renderMarkdown puts the most urgent first, since the end is what gets cut.
func renderMarkdown(r *result.Report, opts Options) string {
	w := &markdownWriter{Options: opts, cut: map[piece]int{}}
	s := summarize(r)
	if r.Command == "triage" && r.ExitCode() == result.ExitFindings {
		w.bugReport(r)
		return w.finish()
	}
	w.add(remarkPiece, "## "+join(" ", toolName, prose(sentence(r.Command)))+": "+strings.ToLower(s.Verdict)+"\n\n")
	w.add(remarkPiece, paragraph(around("**", prose(s.Answer), "**")))
	w.add(remarkPiece, paragraph(prose(s.Counts)))
	if t := opts.leftoverTable(r); len(t.Rows) > 0 {
		w.out.WriteString("> [!CAUTION]\n> " + cleanupHint + "\n\n")
		w.table(leftoverPiece, t)
	}
	w.table(rowPiece, opts.bisectTable(r))
	for _, note := range r.Notes {
		w.add(remarkPiece, labelled("Note", sentence(note)))
	}
	passed := table{Title: "Other scenarios", Header: []string{"Scenario", "Status", "Ran with", "Findings"}}
	views := opts.worstFirst(r)
	for _, v := range views {
		if len(views) > 1 && v.Scenario.Status == result.Passed && !v.needsSection() {
			passed.add(v.Name, v.Status, v.Context, totalsOf(*v.Scenario).findings())
		} else {
			w.scenario(v)
		}
	}
	for _, t := range engineTables(r) {
		w.table(rowPiece, t)
	}
	if len(passed.Rows) == len(views) {
		passed.Title = "Scenarios"
	}
	w.table(scenarioPiece, passed)
	for _, t := range opts.timingTables(r) {
		w.table(rowPiece, t)
	}
	return w.finish()
}

// needsSection reports whether a scenario has more to say than fits a row of a table.
func (v scenarioView) needsSection() bool {
	for _, c := range v.Brief {
		if c.Finding.Expected == "" && c.Finding.Change != result.Unchanged {
			return true
		}
	}
	return len(v.Full) > 0 || len(v.Unverified) > 0 || len(v.Scenario.Notes) > 0 ||
		len(v.Scenario.UnrelatedChanges) > 0 || v.Scenario.Flaky
}

func (w *markdownWriter) fits(text string) bool {
	return w.out.Len()+len(text) <= markdownLimit-markdownReserve
}

func (w *markdownWriter) add(p piece, text string) bool {
	if text != "" && !w.fits(text) {
		w.cut[p]++
		return false
	}
	w.out.WriteString(text)
	return true
}

func (w *markdownWriter) scenario(v scenarioView) {
	if !w.add(scenarioPiece, "### "+join(": ", code(v.Name), v.Status)+"\n\n"+paragraph(prose(v.Context))) {
		w.cut[findingPiece] += len(v.Full) + len(v.Brief)
		return
	}
	w.add(remarkPiece, reasonMarkdown(v.Reason))
	for _, c := range v.Full {
		// A quarter of the room is kept for naming the findings that follow.
		if whole := w.findingMarkdown(c); w.out.Len()+len(whole) <= markdownLimit*3/4 {
			w.out.WriteString(whole)
		} else if w.add(findingPiece, paragraph(briefMarkdown(c))) {
			w.cut[detailPiece]++
		}
	}
	for _, u := range v.Unverified {
		w.add(remarkPiece, paragraph("**"+prose(u.Status)+":** "+prose(u.Addresses))+reasonMarkdown(u.Reason))
	}
	listed := false
	for _, c := range v.Brief {
		listed = w.add(findingPiece, "- "+briefMarkdown(c)+"\n") || listed
	}
	for _, remark := range v.Remarks {
		listed = w.add(remarkPiece, factMarkdown(remark)) || listed
	}
	if listed {
		w.out.WriteString("\n")
	}
}

func reasonMarkdown(reason []row) string {
	if len(reason) == 1 {
		return paragraph(prose(reason[0].Text))
	}
	return fenced("text", texts(reason))
}

func briefMarkdown(c findingView) string {
	return "**" + prose(c.Label) + ":** " + join(": ", prose(c.Title), prose(c.Brief))
}

func factMarkdown(f fact) string { return "- **" + f.Label + ":** " + prose(f.Text) + "\n" }

func factList(facts []fact) string {
	var list strings.Builder
	for _, f := range facts {
		list.WriteString(factMarkdown(f))
	}
	return around("", list.String(), "\n")
}

func labelled(label, text string) string { return around("**"+label+":** ", prose(text), "\n\n") }

// bugReport describes each crash for the maintainers of what crashed. "What to do"
// is kept only when there is no stack, because it then says how to get one.
func (w *markdownWriter) bugReport(r *result.Report) {
	notes := r.Notes
	for _, s := range r.Scenarios {
		for _, c := range w.findingViews(s.Findings) {
			title := Options{}.clip(sentence(cmp.Or(c.Finding.Summary, c.Title)), shortLine)
			facts := addFact(addFact(c.Facts, "Run by", s.Engine), "Stage", string(c.Finding.Stage))
			stack := around("### Stack trace\n\n", fenced("text", texts(w.shortenStack(c.Stack))), "")
			if w.add(findingPiece, "## "+prose(title)+"\n\n"+factList(facts)+fenced("text", texts(c.Detail))) {
				w.add(detailPiece, cmp.Or(stack, labelled("What to do", c.Todo)))
			}
		}
		notes = slices.Concat(notes, s.Notes)
	}
	for _, note := range notes {
		w.add(remarkPiece, labelled("Note", sentence(note)))
	}
	w.add(remarkPiece, "<!-- Add the configuration and the command that led to this, and read it all for secrets before you post it. -->\n\n")
}

func (w *markdownWriter) findingMarkdown(c findingView) string {
	return "#### " + prose(c.Label) + ": " + prose(c.Title) + "\n\n" +
		paragraph(around("At ", prose(c.Where), ": ")+prose(c.Summary)) +
		fenced("diff", changeLines(c.Changes)) +
		fenced("text", texts(c.Detail)) +
		factList(c.Facts) +
		folded("Stack trace", fenced("text", texts(w.shortenStack(c.Stack)))) +
		labelled("Why it matters", c.Why) +
		labelled("What to do", c.Todo) +
		fenced("text", texts(c.Example)) +
		labelled("Advice", c.Advice) +
		fenced("diff", texts(c.Diff))
}

// shortenStack keeps long lines whole, since their ends name the file and line.
func (w *markdownWriter) shortenStack(stack []row) []row {
	if w.Verbose || len(stack) <= bugReportStack {
		return stack
	}
	return append(stack[:bugReportStack:bugReportStack], moreLines(len(stack)-bugReportStack))
}

// changeLines moves the signs of a value's diff to the margin, where GitHub
// looks for them.
func changeLines(changes []row) []string {
	lines := texts(changes)
	for i, line := range lines {
		if rest := strings.TrimPrefix(line, valueIndent); rest != line && changes[i].Tone != plain && changes[i].Tone != quiet {
			lines[i] = rest[:1] + valueIndent + rest[1:]
		}
	}
	return lines
}

func (w *markdownWriter) table(p piece, t table) {
	if len(t.Rows) == 0 {
		return
	}
	head := around("### ", prose(t.Title), "\n\n") + tableRow(t.Header) + strings.Repeat("|---", len(t.Header)) + "|\n"
	for _, cells := range t.Rows {
		if w.add(p, head+tableRow(cells)) {
			head = ""
		}
	}
	if head == "" {
		w.out.WriteString("\n")
	}
}

// finish says what was left out, and returns the document.
func (w *markdownWriter) finish() string {
	var parts []string
	for _, p := range []piece{leftoverPiece, scenarioPiece, findingPiece, rowPiece, remarkPiece} {
		parts = append(parts, countIfAny(w.cut[p], string(p)))
	}
	parts = append(parts, around("the details of ", countIfAny(w.cut[detailPiece], "finding"), ""))
	if cut := join(", ", parts...); cut != "" {
		fmt.Fprintf(&w.out, "> [!NOTE]\n> Left out to fit a comment: %s. The JSON and HTML reports hold everything.\n\n", cut)
	}
	return strings.TrimSuffix(w.out.String(), "\n")
}
