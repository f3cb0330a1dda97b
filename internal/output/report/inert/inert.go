// Package inert makes other people's text safe to print: a terminal or a CI
// system shows it and does not act on it.
package inert

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// logCommand matches what GitHub Actions, Azure Pipelines and TeamCity obey
// anywhere in a line of a log.
var logCommand = regexp.MustCompile(`##\w*\[`)

// Line returns text as one line. Control characters are spelled out, as \n or
// \x1b, and a backslash breaks up whatever a CI system would take for a command.
// Applying it twice changes nothing more.
func Line(text string) string {
	var b strings.Builder
	for _, r := range text {
		if active(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	line := logCommand.ReplaceAllStringFunc(b.String(), func(command string) string {
		return strings.TrimSuffix(command, "[") + `\[`
	})
	if rest := strings.TrimLeftFunc(line, unicode.IsSpace); strings.HasPrefix(rest, "::") {
		return line[:len(line)-len(rest)] + `\` + rest
	}
	return line
}

// Lines splits text at its line ends, expands tabs and applies Line to each
// part. Blank lines at either end are dropped.
func Lines(text string) []string {
	var lines []string
	for line := range strings.Lines(strings.Trim(text, "\r\n")) {
		lines = append(lines, Line(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")))
	}
	return lines
}

// JSON returns an encoded document with the same meaning, in which all that
// Line would alter is written as an escape.
func JSON(document string) string {
	var b strings.Builder
	for _, r := range document {
		// An encoder leaves characters below the space only as layout.
		if r > ' ' && active(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return logCommand.ReplaceAllStringFunc(b.String(), func(command string) string {
		return `#\u0023` + command[len("##"):]
	})
}

// active reports whether r can move the cursor, reorder text or spoil XML.
func active(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r)
	}
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || r == 0xfffe || r == 0xffff
}
