package report

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/output/report/inert"
	"github.com/tfroundtrip/tfroundtrip/result"
)

const (
	toolName    = "tfroundtrip"
	verboseHint = " (--verbose shows them)"
)

// How much is shown without Verbose.
const (
	shortList  = 5   // names in a sentence
	shortBlock = 24  // lines of one value or message
	shortLine  = 200 // columns of a value
	// shortMessage is wide, because an error is often one long line that ends with its cause.
	shortMessage = 2000
)

// count gives "1 error" or "2 errors".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// ifAny gives "3 fixed", or nothing for none.
func ifAny(n int, what string) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("%d %s", n, what)
}

// countIfAny is count, or nothing for none.
func countIfAny(n int, noun string) string {
	if n == 0 {
		return ""
	}
	return count(n, noun)
}

func andMore(n int) string {
	if n <= 0 {
		return ""
	}
	return fmt.Sprintf(" and %d more", n)
}

// join leaves out the empty parts.
func join(separator string, parts ...string) string {
	return strings.Join(lo.Compact(parts), separator)
}

// wrapIfSet gives before+text+after, or nothing for no text.
func wrapIfSet(before, text, after string) string {
	if text == "" {
		return ""
	}
	return before + text + after
}

func duration(ms int64) string {
	switch d := time.Duration(ms) * time.Millisecond; {
	case d < time.Second:
		return fmt.Sprintf("%dms", ms)
	case d < time.Minute:
		return fmt.Sprintf("%.1fs", d.Seconds())
	default:
		return d.Round(time.Second).String()
	}
}

// elapsed is duration, or nothing for a time that was not measured.
func elapsed(ms int64) string {
	if ms <= 0 {
		return ""
	}
	return duration(ms)
}

func fileAndLine(l *result.Location) string {
	switch {
	case l == nil:
		return ""
	case l.Line < 1 || l.File == "":
		return l.File
	}
	return fmt.Sprintf("%s:%d", l.File, l.Line)
}

// list names the first few items, or all of them when verbose.
func (o Options) list(items []string) string {
	if o.Verbose || len(items) <= shortList+1 {
		return strings.Join(items, ", ")
	}
	return strings.Join(items[:shortList], ", ") + andMore(len(items)-shortList)
}

// clip shortens a long line, unless verbose.
func (o Options) clip(line string, width int) string {
	if o.Verbose {
		return line
	}
	return ansi.Truncate(line, width, "…")
}

// shorten cuts a block of lines to length and says so, unless verbose.
func (o Options) shorten(rows []row, most, width int) []row {
	if !o.Verbose && len(rows) > most+1 {
		rows = append(rows[:most:most], moreLines(len(rows)-most))
	}
	for i := range rows {
		rows[i].Text = o.clip(rows[i].Text, width)
	}
	return rows
}

// message lays out a text that may span lines, such as a provider's error.
func (o Options) message(text string) []row {
	return o.shorten(plainRows(text), 2*shortBlock, shortMessage)
}

var lineBreak = regexp.MustCompile(`\s*\n\s*|\t`)

// sentence escapes a text and puts it on one line.
func sentence(text string) string {
	return inert.Line(lineBreak.ReplaceAllString(strings.TrimSpace(text), " "))
}

// withFullStop ends text as a sentence, so that another can follow.
func withFullStop(text string) string { return wrapIfSet("", strings.TrimRight(text, ". \n"), ".") }

func moreLines(n int) row {
	return row{quiet, "… " + count(n, "more line") + verboseHint}
}

// inertText escapes a text and keeps its line breaks.
func inertText(text string) string { return strings.Join(inert.Lines(text), "\n") }

// failsRun is Report.Fails, except in a bisect, whose findings are its answer.
func failsRun(r *result.Report, f *result.Finding) bool { return r.Bisect == nil && r.Fails(f) }

func leftoverLine(l result.Leftover) string {
	return sentence(withFullStop(l.Address+wrapIfSet(" (ID ", l.ID, ")")+" may still exist"+wrapIfSet(": ", l.Reason, ""))) +
		" Run `tfroundtrip cleanup` to destroy it."
}

// countBy gives, for example, "2 drift, 1 crash".
func countBy[T any](items []T, name func(T) string) string {
	var counts []string
	for _, group := range lo.PartitionBy(items, name) {
		counts = append(counts, ifAny(len(group), name(group[0])))
	}
	return strings.Join(counts, ", ")
}

// capitalized takes one of our own words.
func capitalized(word string) string { return strings.ToUpper(word[:1]) + word[1:] }
