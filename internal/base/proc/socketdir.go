package proc

import (
	"os"
	"path/filepath"
	"runtime"
)

// maxTempDir leaves room, within the 104 bytes of a socket address, for our
// folder and for the folder and file names that go-plugin adds.
const maxTempDir = 48

// SocketDir makes a folder that only the user can read, with a path that is short
// enough for unix sockets.
func SocketDir() (string, error) {
	parent := os.TempDir()
	if runtime.GOOS != "windows" && (len(parent) > maxTempDir || !filepath.IsAbs(parent)) {
		parent = "/tmp"
	}
	return os.MkdirTemp(parent, "tfrt")
}
