package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
	"github.com/hashicorp/hcl/v2"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// maxErrors keeps a file that is not HCL at all from flooding the terminal.
const maxErrors = 30

// asError gives a line for each diagnostic, in the order of the files.
func asError(diags hcl.Diagnostics) error {
	if len(diags) == 0 {
		return nil
	}
	subject := func(d *hcl.Diagnostic) hcl.Range { return *cmp.Or(d.Subject, &hcl.Range{}) }
	diags = slices.SortedStableFunc(slices.Values(diags), func(a, b *hcl.Diagnostic) int {
		return cmp.Or(cmp.Compare(subject(a).Filename, subject(b).Filename), cmp.Compare(subject(a).Start.Byte, subject(b).Start.Byte))
	})
	var lines []string
	seen := map[string]bool{}
	for _, d := range diags {
		line := d.Summary
		if d.Detail != "" {
			line += ": " + strings.Join(strings.Fields(d.Detail), " ")
		}
		if d.Subject != nil {
			line = position(*d.Subject) + ": " + line
		}
		// A suite's error comes up once for each of its scenarios.
		if !seen[line] {
			seen[line], lines = true, append(lines, line)
		}
	}
	if extra := len(lines) - maxErrors; extra > 0 {
		lines = append(lines[:maxErrors], fmt.Sprintf("and %d more", extra))
	}
	return errors.New(strings.Join(lines, "\n"))
}

// problem is a diagnostic that belongs to no line.
func problem(format string, args ...any) hcl.Diagnostics {
	return hcl.Diagnostics{{Severity: hcl.DiagError, Summary: fmt.Sprintf(format, args...)}}
}

func position(r hcl.Range) string { return fmt.Sprintf("%s:%d", r.Filename, r.Start.Line) }

func location(r hcl.Range) result.Location {
	return result.Location{File: r.Filename, Line: r.Start.Line}
}

// shown is a resolved path as people see it: relative to the current folder.
var shown = tfconfig.Display

func currentDir() (string, error) {
	cwd, err := os.Getwd()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(cwd)
}

// didYouMean is a sentence that names the nearest choice, or empty if none is near.
func didYouMean(given string, choices []string) string {
	best, least := "", 4
	for _, choice := range choices {
		if distance := levenshtein.Distance(given, choice, nil); distance < min(least, len(choice)) {
			best, least = choice, distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" Did you mean %q?", best)
}
