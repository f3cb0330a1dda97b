package runner

import (
	"context"

	"github.com/tfroundtrip/tfroundtrip/internal/command/generatecmd"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// GenerateOptions say where Generate reads and writes.
type GenerateOptions struct {
	// Dir is the root module; it defaults to the current folder.
	Dir string
	// Out is the file to write.
	Out string
	// Force replaces Out if it exists. What it holds then counts for nothing.
	Force bool
}

// Generate writes configuration that plans empty for the import blocks of a root
// module that have none. It changes nothing but that one file, and a new file of the same name
// in each local child module that holds a target. It writes nothing if it could import nothing.
func Generate(ctx context.Context, request GenerateOptions, options Options) (*result.Report, error) {
	return outFile{command: result.CommandGenerate, dir: request.Dir, path: request.Out, force: request.Force, write: generatecmd.Run}.run(ctx, options)
}
