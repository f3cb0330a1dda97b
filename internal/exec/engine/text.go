package engine

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
)

var (
	errorHeading = regexp.MustCompile(`(?m)^(Error|Warning): `)
	withLine     = regexp.MustCompile(`^ +with (.+),$`)
	onLine       = regexp.MustCompile(`^ +on (.+) line (\d+)(?:,.*)?:$`)
)

// readText takes the errors from standard error, for commands that have no
// -json. It drops the snippets, which can show the values of variables.
func (o *Outcome) readText() {
	headings := errorHeading.FindAllStringIndex(o.Stderr, -1)
	for i, at := range headings {
		end := len(o.Stderr)
		if i+1 < len(headings) {
			end = headings[i+1][0]
		}
		if text, isError := strings.CutPrefix(o.Stderr[at[0]:end], "Error: "); isError {
			o.Errors = append(o.Errors, parseDiagnostic(text))
		}
	}
}

func parseDiagnostic(text string) plan.Diagnostic {
	paragraphs := strings.Split(strings.TrimSpace(text), "\n\n")
	d := plan.Diagnostic{Summary: paragraphs[0]}
	var detail []string
	for _, paragraph := range paragraphs[1:] {
		if strings.HasPrefix(paragraph, "Stack trace from") {
			break
		}
		snippet := false
		for line := range strings.SplitSeq(paragraph, "\n") {
			if m := withLine.FindStringSubmatch(line); m != nil {
				d.Address, snippet = m[1], true
			} else if m := onLine.FindStringSubmatch(line); m != nil {
				d.File, snippet = m[1], true
				d.Line, _ = strconv.Atoi(m[2])
			}
		}
		if !snippet {
			// The engine wraps details to the width of a terminal.
			detail = append(detail, strings.ReplaceAll(paragraph, "\n", " "))
		}
	}
	d.Detail = strings.Join(detail, "\n\n")
	return d
}
