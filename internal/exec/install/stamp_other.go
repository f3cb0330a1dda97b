//go:build !unix

package install

import (
	"fmt"
	"os"
)

// fileStamp changes when a file is written or replaced.
func fileStamp(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano()), nil
}
