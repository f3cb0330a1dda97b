package report

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// WriteFile writes a report to path, without colour, making the folders above
// it. A file is replaced whole or not at all, and a symbolic link is followed.
// A device, a pipe or an open descriptor such as /dev/stdout is appended to.
func WriteFile(path string, format Format, r *result.Report, opts Options) error {
	opts.Color = false
	document, err := render(format, r, opts)
	if err == nil {
		err = store(path, document)
	}
	if err != nil {
		return fmt.Errorf("cannot write the %s report to %s: %w", format, path, err)
	}
	return nil
}

// CheckWritable returns the error that WriteFile would meet at path. It leaves
// nothing behind.
func CheckWritable(path string) error {
	to, err := locate(path)
	if err == nil && !to.stream {
		err = files.CheckWritable(filepath.Dir(to.path))
	}
	if err != nil {
		return fmt.Errorf("cannot write a report to %s: %w", path, err)
	}
	return nil
}

// destination is where a path leads once its links are followed.
type destination struct {
	path string
	// stream is set for what must be written in place.
	stream bool
}

func locate(path string) (destination, error) {
	if path == "" {
		return destination{}, errors.New("the file name is empty")
	}
	info, err := os.Stat(path)
	switch {
	case os.IsPathSeparator(path[len(path)-1]) || err == nil && info.IsDir():
		return destination{}, errors.New("it is a folder; name a file in it")
	case err == nil && !info.Mode().IsRegular():
		return destination{path: path, stream: true}, nil
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return destination{}, files.Cause(err)
	case err == nil && info.Mode().Perm()&0o222 == 0:
		return destination{}, errors.New("the file is read-only")
	}
	// Links are followed by hand because the last may point to a file that does
	// not exist yet. Stat has already refused a loop.
	for !isDescriptor(path) {
		folder, name := filepath.Split(path)
		if resolved, err := filepath.EvalSymlinks(folder); err == nil {
			path = filepath.Join(resolved, name)
		}
		target, err := os.Readlink(path)
		if err != nil {
			return destination{path: path}, nil //nolint:nilerr // Not a link, so this is the file.
		}
		if !filepath.IsAbs(target) {
			target = filepath.Dir(path) + string(filepath.Separator) + target
		}
		path = target
	}
	return destination{path: path, stream: true}, err
}

// isDescriptor reports whether path names a file that is already open, as
// /dev/stdout does when the shell has sent it to a regular file.
func isDescriptor(path string) bool {
	folder := filepath.Dir(path)
	return folder == "/dev/fd" || strings.HasPrefix(folder, "/proc/") && filepath.Base(folder) == "fd"
}

func store(path, document string) error {
	to, err := locate(path)
	if err != nil {
		return err
	}
	if to.stream {
		return appendTo(to.path, document)
	}
	if err := os.MkdirAll(filepath.Dir(to.path), 0o777); err != nil {
		return err
	}
	return files.Replace(to.path, []byte(document))
}

func appendTo(path, document string) error {
	// Reopening one of our own streams would give it a second file position.
	if info, err := os.Stat(path); err == nil {
		for _, stream := range []*os.File{os.Stdout, os.Stderr} {
			if own, err := stream.Stat(); err == nil && os.SameFile(info, own) {
				_, err := io.WriteString(stream, document)
				return err
			}
		}
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return files.Cause(err)
	}
	_, err = io.WriteString(f, document)
	return errors.Join(err, f.Close())
}
