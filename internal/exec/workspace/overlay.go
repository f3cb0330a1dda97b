package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
)

// Apply writes an overlay into the copy. undo puts the files back, and must be
// called even after an error unless the overlay is meant to stay.
func (w *Workspace) Apply(overlay plan.Overlay) (undo func() error, err error) {
	// A nil text stands for a file that did not exist.
	originals := map[string][]byte{}
	undo = func() error {
		var errs []error
		for path, text := range originals {
			if text == nil {
				errs = append(errs, os.Remove(path))
			} else {
				errs = append(errs, os.WriteFile(path, text, 0o600))
			}
		}
		return errors.Join(errs...)
	}
	files, err := w.overlayFiles(overlay)
	if err != nil {
		return undo, err
	}
	for path, text := range files {
		if err := w.makePrivate(path); err != nil {
			return undo, err
		}
		if !w.isPrivate(path) {
			return undo, errors.New("refusing to edit " + path + ", which is not a private copy")
		}
		if originals[path], err = os.ReadFile(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			delete(originals, path)
			return undo, err
		}
		if err := os.WriteFile(path, text, 0o600); err != nil {
			return undo, err
		}
	}
	return undo, nil
}

// Remove takes a file of the user's out of the copy, if it has been copied.
func (w *Workspace) Remove(original string) error {
	if path := w.Mirror(original); w.isPrivate(filepath.Dir(path)) {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// makePrivate copies a file of the tree if it is still a link.
func (w *Workspace) makePrivate(path string) error {
	if w.top == nil || !w.Holds(path) {
		return nil
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	_, err := w.reach(w.top, w.Original(path), 0)
	return err
}

// isPrivate reports whether a write to a path would stay in the tree.
func (w *Workspace) isPrivate(path string) bool {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		resolved, err = filepath.EvalSymlinks(filepath.Dir(path))
	}
	return err == nil && w.Holds(resolved)
}

// overlayFiles gives the new text of each file that an overlay touches.
func (w *Workspace) overlayFiles(overlay plan.Overlay) (files map[string][]byte, err error) {
	files = map[string][]byte{}
	byFile := lo.GroupBy(overlay.Edits, func(edit plan.Edit) string { return edit.Range.Filename })
	for path, edits := range byFile {
		if files[path], err = edited(path, edits); err != nil {
			return nil, err
		}
	}
	maps.Copy(files, overlay.Files)
	if len(overlay.Variables) > 0 {
		files[w.lastPath("_overlay.auto.tfvars.json")], err = VariablesFile(overlay.Variables)
	}
	return files, err
}

func edited(path string, edits []plan.Edit) ([]byte, error) {
	src, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(edits, func(a, b plan.Edit) int { return a.Range.Start.Byte - b.Range.Start.Byte })
	var text []byte
	end := 0
	// Calls of one module give the same edit more than once.
	for _, edit := range slices.Compact(edits) {
		at := edit.Range
		if at.Start.Byte < end {
			return nil, fmt.Errorf("two edits overlap at %s", at)
		}
		padding := strings.Repeat("\n", max(at.End.Line-at.Start.Line-strings.Count(edit.Text, "\n"), 0))
		text, end = append(append(text, src[end:at.Start.Byte]...), edit.Text+padding...), at.End.Byte
	}
	return append(text, src[end:]...), nil
}

// VariablesFile writes values as a .tfvars.json file, so that none has to show on
// a command line.
func VariablesFile(values map[string]cty.Value) ([]byte, error) {
	return ctyjson.SimpleJSONValue{Value: cty.ObjectVal(values)}.MarshalJSON()
}
