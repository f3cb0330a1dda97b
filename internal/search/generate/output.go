package generate

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// Output is a file that may be written.
type Output struct {
	// Path is absolute, with links resolved.
	Path  string
	force bool
}

// Reserve checks, before any work is done, that a file may be written. It creates nothing.
func Reserve(name string, force bool) (*Output, error) {
	switch {
	case name == "":
		return nil, errors.New("name the file to write, with --out FILE")
	case strings.HasSuffix(name, ".json"):
		return nil, fmt.Errorf("%s would be read as JSON, and the text is in native syntax; name a .tf file", name)
	case tfconfig.IsOverride(name):
		return nil, fmt.Errorf("%s would be read as an override file, which cannot add blocks; choose another name", name)
	}
	path, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.EvalSymlinks(filepath.Dir(path))
	if err != nil {
		return nil, fmt.Errorf("the folder of %s: %w", name, err)
	}
	out := &Output{Path: filepath.Join(dir, filepath.Base(path)), force: force}
	switch info, err := os.Lstat(out.Path); {
	case errors.Is(err, fs.ErrNotExist):
		return out, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is a folder, a link or a device, and only a plain file is replaced", name)
	case !force:
		return nil, fmt.Errorf("%s exists; --force replaces it", name)
	}
	return out, nil
}

// Exists reports whether there is a file at the path now.
func (o *Output) Exists() bool {
	_, err := os.Lstat(o.Path)
	return err == nil
}

// Write puts the whole text in place at once. Unless forced, it leaves alone a
// file that has appeared in the meantime.
func (o *Output) Write(text []byte) error {
	if !o.force {
		claim, err := os.OpenFile(o.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return err
		}
		if err := claim.Close(); err != nil {
			return err
		}
	}
	err := files.Replace(o.Path, text)
	if err == nil {
		return nil
	}
	if !o.force {
		_ = os.Remove(o.Path) // It is the empty file from above.
	}
	return fmt.Errorf("cannot write %s: %w", o.Path, err)
}
