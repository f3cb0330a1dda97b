// Package scenarios is the folder of the bundled fixtures. Of these, only the
// demo's recording is built into the program.
package scenarios

import (
	"embed"
	"io/fs"
)

//go:embed all:demo
var files embed.FS

// Demo is the recording of a load balancer listener whose import does not plan clean.
func Demo() fs.FS {
	demo, _ := fs.Sub(files, "demo") // Only a malformed name fails.
	return demo
}
