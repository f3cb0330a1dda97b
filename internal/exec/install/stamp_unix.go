//go:build unix

package install

import (
	"fmt"
	"io/fs"

	"golang.org/x/sys/unix"
)

// fileStamp changes when a file is written or replaced, even if its size and
// modification time are kept, as reproducible builds do.
func fileStamp(path string) (string, error) {
	var stat unix.Stat_t
	if err := unix.Stat(path, &stat); err != nil {
		return "", &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	return fmt.Sprint(stat.Size, stat.Ino, stat.Mtim.Nano(), stat.Ctim.Nano()), nil
}
