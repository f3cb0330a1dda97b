package hcledit

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/natefinch/atomic"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// Rewrite is a new text for one of the user's files.
type Rewrite struct {
	// Path is absolute, with links resolved.
	Path string
	// Before is the text that After was made from.
	Before, After string
}

// Check refuses a file that is read-only, or that has changed since some time.
func (r Rewrite) Check(since time.Time) error {
	info, err := os.Stat(r.Path)
	if err != nil {
		return err
	}
	text, err := os.ReadFile(r.Path)
	switch {
	case err != nil:
		return err
	// A time in the future comes from another machine's clock, and tells nothing.
	case string(text) != r.Before || info.ModTime().After(since) && !info.ModTime().After(time.Now()):
		return fmt.Errorf("%s changed while it was being checked; run the command again", tfconfig.Display(r.Path))
	case info.Mode().Perm()&0o200 == 0:
		return fmt.Errorf("%s is read-only", tfconfig.Display(r.Path))
	}
	return nil
}

// WriteAll writes each file atomically, and keeps its mode. Edits may depend on each
// other, so it writes none unless all pass Check, and undoes them if one cannot be written.
func WriteAll(rewrites []Rewrite, since time.Time) error {
	for _, r := range rewrites {
		if err := r.Check(since); err != nil {
			return err
		}
	}
	for i, r := range rewrites {
		if err := atomic.WriteFile(r.Path, strings.NewReader(r.After)); err != nil {
			for _, written := range rewrites[:i] {
				err = errors.Join(err, atomic.WriteFile(written.Path, strings.NewReader(written.Before)))
			}
			return err
		}
	}
	return nil
}
