package tfconfig

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// Error turns all error diagnostics into one error, a line each.
func Error(diags hcl.Diagnostics) error {
	var errs []error
	for _, d := range diags {
		if d.Severity != hcl.DiagError {
			continue
		}
		text := strings.TrimSuffix(d.Summary+": "+d.Detail, ": ")
		if d.Subject != nil {
			text = Position(*d.Subject) + ": " + text
		}
		errs = append(errs, errors.New(text))
	}
	return errors.Join(errs...)
}

// Position renders a range as "file:line".
func Position(r hcl.Range) string {
	return fmt.Sprintf("%s:%d", Display(r.Filename), r.Start.Line)
}

// Display gives a path relative to the current folder, with forward slashes.
func Display(path string) string {
	cwd, err := os.Getwd()
	if err == nil {
		cwd, err = filepath.EvalSymlinks(cwd)
	}
	if rel, relErr := filepath.Rel(cwd, path); err == nil && relErr == nil {
		path = rel
	}
	return filepath.ToSlash(path)
}

func errorAt(at *hcl.Range, summary, detail string) hcl.Diagnostics {
	return hcl.Diagnostics{{Severity: hcl.DiagError, Summary: summary, Detail: detail, Subject: at}}
}
