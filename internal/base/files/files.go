// Package files looks at paths, and writes the user's files so that a failure leaves nothing half written.
package files

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// TempPrefix begins the name of a file that is being written. The engine skips names that begin with a dot.
const TempPrefix = ".tfroundtrip-"

// Replace writes a whole file at once, and keeps the mode of the one that it replaces. It is not
// atomic.WriteFile, whose new files ignore the umask and are private: a later CI step may run as another user.
func Replace(path string, data []byte) error {
	temp := filepath.Join(filepath.Dir(path), TempPrefix+rand.Text())
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return Cause(err)
	}
	defer os.Remove(temp)
	if old, err := os.Stat(path); err == nil {
		// Some file systems have no modes to keep.
		_ = f.Chmod(old.Mode().Perm())
	}
	_, err = f.Write(data)
	if err := cmp.Or(err, f.Sync(), f.Close()); err != nil {
		return Cause(err)
	}
	return atomic.ReplaceFile(temp, path)
}

// CheckEmptyFolder accepts a folder that is empty or does not exist yet.
func CheckEmptyFolder(dir string) error {
	entries, err := os.ReadDir(dir)
	switch {
	case len(entries) > 0:
		return fmt.Errorf("%s is not empty, and nothing in it will be replaced; name a new folder", dir)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("cannot write into %s: %w", dir, Cause(err))
	}
	return nil
}

// Cause drops the operation and the path from an error, for a message that names the file itself.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
