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
	// IsNew is set for a file that must not exist yet.
	IsNew bool
}

// Check refuses a file that is read-only, or that has changed since some time.
func (r Rewrite) Check(since time.Time) error {
	if r.IsNew {
		return nil // Creating it fails if it exists.
	}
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
		if err := r.write(); err != nil {
			for _, written := range rewrites[:i] {
				err = errors.Join(err, written.undo())
			}
			return err
		}
	}
	return nil
}

func (r Rewrite) write() error {
	if !r.IsNew {
		return atomic.WriteFile(r.Path, strings.NewReader(r.After))
	}
	file, err := os.OpenFile(r.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(r.After)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, r.undo())
	}
	return nil
}

func (r Rewrite) undo() error {
	if r.IsNew {
		return os.Remove(r.Path)
	}
	return atomic.WriteFile(r.Path, strings.NewReader(r.Before))
}
