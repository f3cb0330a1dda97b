package report

import (
	"html"
	"regexp"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/output/report/inert"
)

// These functions put text into Markdown so that it stays text. Whatever could
// be markup goes into a code span, because a backslash does not stop GitHub from
// linking a mention, an issue number or a URL.

var (
	backticks = regexp.MustCompile("`+")
	// proseToken matches a word, or a command in single backticks.
	proseToken = regexp.MustCompile("`[^` ][^`]*`[.,;:)]*( |$)|[^ ]+ ?")
	plainWord  = regexp.MustCompile(`^[\pL\pM\pN'"%/,.;=+?!()…-]*$`)
	// linkWord and blockStart match plain characters that still make a link, a list or a rule.
	linkWord   = regexp.MustCompile(`(?i)www\.|gh-\d`)
	blockStart = regexp.MustCompile(`^(\d+[.)]|[-+=]+)( |$)`)
)

func longestBacktickRun(text string) int {
	longest := 0
	for _, run := range backticks.FindAllString(text, -1) {
		longest = max(longest, len(run))
	}
	return longest
}

// code gives a code span, or nothing for no text.
func code(text string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	quotes := longestBacktickRun(text)
	if quotes > 0 {
		text = " " + text + " "
	}
	delimiter := strings.Repeat("`", quotes+1)
	return delimiter + text + delimiter
}

// prose keeps ordinary words as they are and makes code of the rest.
func prose(text string) string {
	var b strings.Builder
	for i, token := range proseToken.FindAllString(text, -1) {
		word := strings.TrimLeft(token, "(")
		opening := token[:len(token)-len(word)]
		word = strings.TrimRight(word, ".,;:) ")
		closing := token[len(opening)+len(word):]
		switch {
		case i == 0 && (blockStart.MatchString(token) || token[0] == ':'):
			b.WriteString(code(strings.TrimSpace(token)) + " ")
		case plainWord.MatchString(word) && !linkWord.MatchString(token):
			b.WriteString(token)
		case len(word) > 2 && word[0] == '`' && strings.Index(word[1:], "`") == len(word)-2:
			b.WriteString(token)
		default:
			b.WriteString(opening + code(word) + closing)
		}
	}
	return strings.TrimSpace(b.String())
}

// fenced gives a code block and the empty line after it, or nothing for no lines.
func fenced(language string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	text := strings.Join(inertAll(lines), "\n")
	fence := strings.Repeat("`", max(3, longestBacktickRun(text)+1))
	return fence + language + "\n" + text + "\n" + fence + "\n\n"
}

const endFold = "</details>\n\n"

// startFold takes a title in HTML: our own words, or htmlCode.
func startFold(open bool, title string) string {
	if open {
		return "<details open><summary>" + title + "</summary>\n\n"
	}
	return "<details><summary>" + title + "</summary>\n\n"
}

// folded hides body behind a title, or gives nothing for no body.
func folded(title, body string) string { return wrapIfSet(startFold(false, title), body, endFold) }

// htmlCode is code for the title of a fold, where Markdown is not read.
func htmlCode(text string) string { return "<code>" + html.EscapeString(inert.Line(text)) + "</code>" }

func paragraph(text string) string { return wrapIfSet("", text, "\n\n") }

func tableRow(cells []string) string {
	var b strings.Builder
	for _, cell := range cells {
		b.WriteString("| " + strings.ReplaceAll(prose(inert.Line(cell)), "|", `\|`) + " ")
	}
	return b.String() + "|\n"
}
