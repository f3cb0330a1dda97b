// Package report renders a settled result.Report in each output format, and
// reads and merges stored JSON reports.
//
// The formats share one wording: scenario.go decides what is said about a scenario,
// finding.go about a finding and summary.go about the whole run. A format's own
// file only lays that out.
package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/jsonvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/output/report/inert"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Format is the name of an output format.
type Format string

// The formats.
const (
	Text     Format = "text"
	JSON     Format = "json"
	JUnit    Format = "junit"
	SARIF    Format = "sarif"
	Markdown Format = "markdown"
	GitHub   Format = "github"
	HTML     Format = "html"
)

type renderer struct {
	format Format
	render func(*result.Report, Options) (string, error)
}

var renderers = []renderer{
	{Text, withoutError(renderText)},
	{JSON, func(r *result.Report, _ Options) (string, error) { return encodeJSON(r) }},
	{JUnit, renderJUnit},
	{SARIF, renderSARIF},
	{Markdown, withoutError(renderMarkdown)},
	{GitHub, withoutError(renderGitHub)},
	{HTML, renderHTML},
}

func withoutError(render func(*result.Report, Options) string) func(*result.Report, Options) (string, error) {
	return func(r *result.Report, opts Options) (string, error) { return render(r, opts), nil }
}

// Formats lists the formats, the default first.
func Formats() []Format {
	return lo.Map(renderers, func(r renderer, _ int) Format { return r.format })
}

// fileEndings are often typed in the place of a format's name.
var fileEndings = map[string]Format{"txt": Text, "xml": JUnit, "md": Markdown}

// ParseFormat returns the format of that name, in any letter case.
func ParseFormat(name string) (Format, error) {
	const mostTypos = 2
	lower := strings.ToLower(name)
	nearest, least := Format(""), mostTypos+1
	var names []string
	for _, format := range Formats() {
		distance := levenshtein.Distance(lower, string(format), nil)
		if distance == 0 {
			return format, nil
		}
		if distance < least {
			nearest, least = format, distance
		}
		names = append(names, string(format))
	}
	if format, ok := fileEndings[lower]; ok {
		nearest = format
	}
	if nearest == "" {
		return "", fmt.Errorf("unknown format %q; the formats are %s", name, strings.Join(names, ", "))
	}
	return "", fmt.Errorf("unknown format %q; did you mean %q? The formats are %s", name, nearest, strings.Join(names, ", "))
}

// Options tune the formats that people read. JSON always holds everything.
type Options struct {
	// Color is for text on a terminal.
	Color bool
	// Verbose shows every finding, value and stack in full.
	Verbose bool
	// Timings adds where the time went to text and Markdown.
	Timings bool

	// requestBodies follows the user's Verbose, even in HTML, which is otherwise always verbose.
	requestBodies bool
}

// Write renders a settled report, which it does not change.
func Write(w io.Writer, format Format, r *result.Report, opts Options) error {
	document, err := render(format, r, opts)
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, document)
	return err
}

func render(format Format, r *result.Report, opts Options) (string, error) {
	opts.requestBodies = opts.Verbose
	if candidate, found := lo.Find(renderers, func(c renderer) bool { return c.format == format }); found {
		return candidate.render(r, opts)
	}
	return "", fmt.Errorf("unknown format %q", format)
}

func encodeJSON[T any](value *T) (string, error) {
	text, err := jsonvalue.Marshal(value, "  ")
	if err != nil {
		return "", fmt.Errorf("encoding the report: %w", err)
	}
	return inert.JSON(string(text)), nil
}
