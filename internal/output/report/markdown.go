package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/result"
)

const (
	// markdownLimit, in bytes, is below the 65,536 characters of a GitHub comment.
	markdownLimit = 65000
	// markdownReserve is kept for the line that says what was cut.
	markdownReserve = 500
	// bugReportStack is how many lines of a stack are shown unless verbose.
	bugReportStack = 150
	// unfoldedFindings is the most findings that are shown without folding.
	unfoldedFindings = 3
)

// markdownWriter adds whole pieces while they fit, so the result is never cut
// inside a code block, and counts those that do not.
type markdownWriter struct {
	Options
	explained explanations
	out       strings.Builder
	cut       map[piece]int
}

// piece is a unit of the document that can be left out.
type piece string

const (
	leftoverPiece piece = "leftover"
	destroyPiece  piece = "destroyed or replaced resource"
	scenarioPiece piece = "section"
	findingPiece  piece = "finding"
	detailPiece   piece = "finding's details"
	rowPiece      piece = "table row"
	remarkPiece   piece = "remark"
)

// renderMarkdown puts the most urgent first, since the end is what gets cut.
func renderMarkdown(r *result.Report, opts Options) string {
	w := &markdownWriter{Options: opts, cut: map[piece]int{}, explained: explanations{}}
	s := summarize(r)
	if styleOf(r).isBugReport && r.ExitCode() == result.ExitFindings {
		w.bugReport(r)
		return w.finish()
	}
	r = withSharedNotesOnce(r)
	w.add(remarkPiece, "## "+join(" ", toolName, prose(sentence(r.Command)), wrapIfSet("of ", prose(auditedProvider(r)), ""))+": "+strings.ToLower(s.Verdict)+"\n\n")
	w.add(remarkPiece, paragraph(wrapIfSet("**", prose(s.Answer), "**")))
	w.add(remarkPiece, paragraph(prose(s.Counts)))
	if t := opts.leftoverTable(r); len(t.Rows) > 0 {
		w.out.WriteString("> [!CAUTION]\n> " + cleanupHint + "\n\n")
		w.table(leftoverPiece, t, markdownLimit)
	}
	views := worstFirst(opts.withoutQuietTypes(r, opts.scenarioViews(r)))
	w.table(destroyPiece, destroyTable(r, views), markdownLimit)
	w.table(rowPiece, opts.bisectTable(r), markdownLimit)
	w.groups(r)
	if opts.showsCoverage(r) {
		w.table(rowPiece, opts.coverageTable(r, markdownLimit), max(markdownLimit/2, (w.out.Len()+markdownLimit)/2))
	}
	if len(views) > 1 && !styleOf(r).byType {
		// Half of the room is kept for the details of the worst.
		t := scenarioTable(r, views)
		t.Title = t.Header[0] + "s"
		w.table(rowPiece, t, markdownLimit/2)
	}
	for _, note := range r.Notes {
		w.add(remarkPiece, labelled("Note", sentence(note)))
	}
	w.sections(views)
	for _, t := range slices.Concat(engineTables(r), opts.timingTables(r)) {
		w.table(rowPiece, t, markdownLimit)
	}
	return w.finish()
}

// groups writes the findings of an audit, each group folded. Once half of the room is used, a group gets a line.
func (w *markdownWriter) groups(r *result.Report) {
	for _, section := range w.groupSections(r) {
		w.add(remarkPiece, "### "+section.Title+"\n\n"+paragraph(section.Intro))
		for _, g := range section.Groups {
			brief := section.Brief && !w.Verbose
			if brief || w.out.Len() > markdownLimit/2 {
				if w.add(findingPiece, paragraph(briefMarkdown(g.findingView))) && !brief {
					w.cut[detailPiece]++
				}
				continue
			}
			if w.add(findingPiece, startFold(len(r.Groups) <= unfoldedFindings, htmlCode(g.Label+": "+g.Title)+" ("+g.Size+")")) {
				w.table(rowPiece, g.Members, markdownLimit)
				w.add(detailPiece, labelled("Also in", g.MoreTypes)+w.findingMarkdown(g.findingView))
				w.out.WriteString(endFold)
			}
		}
	}
}

// sections gives a single scenario a heading. Of several, it folds each that has
// more to say than its row in the table.
func (w *markdownWriter) sections(views []scenarioView) {
	if len(views) == 1 {
		w.section(views[0], "### "+join(": ", code(views[0].Name), views[0].Status)+"\n\n", "")
		return
	}
	findings := lo.SumBy(views, func(v scenarioView) int { return len(v.Full) })
	for _, v := range views {
		if v.needsSection() {
			open := findings <= unfoldedFindings && len(v.Full) > 0
			w.section(v, startFold(open, htmlCode(v.RunName+": "+v.Status)), endFold)
		}
	}
}

// needsSection reports whether a scenario has more to say than fits a row of a table.
func (v scenarioView) needsSection() bool {
	for _, c := range v.Brief {
		if c.Finding.Expected == "" && c.Finding.Change != result.Unchanged {
			return true
		}
	}
	s := v.Scenario
	return len(v.Full)+len(v.Unverified)+len(v.Actions)+len(s.Notes)+len(s.Discovered) > 0 || s.Flaky || s.Status == result.Errored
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

// section writes a scenario between start and end. The reserve has room for end.
func (w *markdownWriter) section(v scenarioView, start, end string) {
	v = v.withoutUnmanaged()
	if !w.add(scenarioPiece, start+paragraph(prose(v.Context))) {
		w.cut[findingPiece] += len(v.Full) + len(v.Brief)
		return
	}
	w.add(remarkPiece, reasonMarkdown(v.Reason))
	for _, c := range w.explained.withoutRepeats(v.Full) {
		whole := "#### " + prose(c.Label) + ": " + prose(c.Title) + "\n\n" + w.findingMarkdown(c)
		if len(v.Full) > unfoldedFindings {
			whole = folded(htmlCode(c.Label+": "+join(": ", c.Title, Options{}.clip(c.Brief, textWidth))), w.findingMarkdown(c))
		}
		// A quarter of the room is kept for naming the findings that follow.
		if w.out.Len()+len(whole) <= markdownLimit*3/4 {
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
	remarks := addFact(nil, "other changes", v.OtherChanges)
	for _, g := range v.Actions {
		remarks = append(remarks, g.fact())
	}
	for _, remark := range append(remarks, v.Remarks...) {
		listed = w.add(remarkPiece, factMarkdown(remark)) || listed
	}
	if listed {
		w.out.WriteString("\n")
	}
	w.table(rowPiece, v.Discovery, markdownLimit)
	for i, t := range v.Inventory {
		// The first table can be long, and must leave room for the others.
		w.table(rowPiece, t, min(markdownLimit, markdownLimit*(i+2)/3))
	}
	w.out.WriteString(end)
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

func factMarkdown(f fact) string { return "- **" + prose(f.Label) + ":** " + prose(f.Text) + "\n" }

func factList(facts []fact) string {
	var list strings.Builder
	for _, f := range facts {
		list.WriteString(factMarkdown(f))
	}
	return wrapIfSet("", list.String(), "\n")
}

func labelled(label, text string) string { return wrapIfSet("**"+label+":** ", prose(text), "\n\n") }

// bugReport describes each crash for the maintainers of what crashed. "What to do"
// is kept only when there is no stack, because it then says how to get one.
func (w *markdownWriter) bugReport(r *result.Report) {
	notes := r.Notes
	for _, s := range r.Scenarios {
		for _, c := range w.findingViews(s.Findings) {
			title := Options{}.clip(sentence(cmp.Or(c.Finding.Summary, c.Title)), shortLine)
			facts := addFact(addFact(c.Facts, "Run by", s.Engine), "Stage", string(c.Finding.Stage))
			stack := wrapIfSet("### Stack trace\n\n", fenced("text", texts(w.shortenStack(c.Stack))), "")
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
	return paragraph(wrapIfSet("At ", prose(c.Where), ": ")+prose(c.Summary)) +
		fenced("diff", changeLines(c.Changes)) +
		fenced("text", texts(c.Detail)) +
		factList(c.Facts) +
		folded("Stack trace", fenced("text", texts(w.shortenStack(c.Stack)))) +
		folded("Requests", fenced("text", texts(c.Requests))) +
		labelled("Why it matters", c.Why) +
		labelled("What to do", c.Todo) +
		fenced("text", texts(c.Example)) +
		adviceMarkdown(c.Advice)
}

func adviceMarkdown(advice adviceView) string {
	var b strings.Builder
	for _, f := range advice.Facts {
		b.WriteString(labelled(f.Label, f.Text))
	}
	return b.String() + fenced("diff", texts(advice.Diff)) + wrapIfSet(paragraph(expectHint), fenced("hcl", texts(advice.Expect)), "")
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

// table adds rows while the document is shorter than limit.
func (w *markdownWriter) table(p piece, t table, limit int) {
	if len(t.Rows) == 0 {
		return
	}
	head := wrapIfSet("### ", prose(t.Title), "\n\n") + tableRow(t.Header) + strings.Repeat("|---", len(t.Header)) + "|\n"
	for _, cells := range t.Rows {
		if w.out.Len() >= limit {
			w.cut[p]++
		} else if w.add(p, head+tableRow(cells)) {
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
	for _, p := range []piece{leftoverPiece, destroyPiece, scenarioPiece, findingPiece, rowPiece, remarkPiece} {
		parts = append(parts, countIfAny(w.cut[p], string(p)))
	}
	parts = append(parts, wrapIfSet("the details of ", countIfAny(w.cut[detailPiece], "finding"), ""))
	if cut := join(", ", parts...); cut != "" {
		fmt.Fprintf(&w.out, "> [!NOTE]\n> Left out to fit a comment: %s. The JSON and HTML reports hold everything.\n\n", cut)
	}
	return strings.TrimSuffix(w.out.String(), "\n")
}
