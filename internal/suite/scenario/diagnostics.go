package scenario

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/agext/levenshtein"
	"github.com/hashicorp/hcl/v2"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// problem is a diagnostic that belongs to no line.
func problem(format string, args ...any) hcl.Diagnostics {
	return hcl.Diagnostics{{Severity: hcl.DiagError, Summary: fmt.Sprintf(format, args...)}}
}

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
