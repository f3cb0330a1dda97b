package tfconfig

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/list"
)

// maxErrors keeps a file that is not HCL at all from flooding the terminal.
const maxErrors = 30

// Error gives a line for each error, in the order of the files.
func Error(diags hcl.Diagnostics) error {
	if !diags.HasErrors() {
		return nil
	}
	subject := func(d *hcl.Diagnostic) hcl.Range { return *cmp.Or(d.Subject, &hcl.Range{}) }
	diags = slices.SortedStableFunc(slices.Values(diags), func(a, b *hcl.Diagnostic) int {
		return cmp.Or(cmp.Compare(subject(a).Filename, subject(b).Filename), cmp.Compare(subject(a).Start.Byte, subject(b).Start.Byte))
	})
	var lines []string
	for _, d := range diags {
		line := d.Summary
		if d.Detail != "" {
			line += ": " + strings.Join(strings.Fields(d.Detail), " ")
		}
		if d.Subject != nil {
			line = Position(*d.Subject) + ": " + line
		}
		if d.Severity == hcl.DiagError {
			lines = append(lines, line)
		}
	}
	// A file that is read several times gives its errors as often.
	return errors.New(strings.Join(list.Abridge(lo.Uniq(lines), maxErrors), "\n"))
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
