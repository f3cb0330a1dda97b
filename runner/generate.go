package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/command/checkcmd"
	"github.com/tfroundtrip/tfroundtrip/internal/search/generate"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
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
	return outFile{command: result.CommandGenerate, dir: request.Dir, path: request.Out, force: request.Force, write: generateFile}.run(ctx, options)
}

func generateFile(ctx context.Context, a *attempt.Attempt, out *generate.Output) error {
	held, err := checkcmd.BlocksLeftOut(a)
	if err != nil {
		return err
	}
	blocks, err := generate.Missing(a.Root())
	if err != nil {
		return err
	} else if len(blocks) == 0 {
		a.Result.Reason = "no import block is missing its resource block, so nothing was written"
		return nil
	}
	outputs, err := moduleOutputs(a, blocks, out)
	if err != nil {
		return err
	}
	if err := a.StartProviders(ctx); err != nil {
		return err
	}

	layout := generate.Layout{Variables: out.Path, File: func(addr string) string {
		module, _ := address.Split(addr)
		return outputs[module].Path
	}}
	generator := &generate.Generator{Root: a.Root(), Tally: &a.Tally, State: a.State, Stage: a.Clock.Stage, Layout: layout}
	generated, err := generator.Run(ctx, blocks)
	if err != nil || generated == nil {
		return err
	}
	if err := writeModuleFiles(a, generated, outputs); err != nil || outputs[""] == nil || generated.Files[out.Path] == nil {
		return err
	}
	if err := out.Write(generated.Files[out.Path]); err != nil {
		return err
	}
	checkcmd.NoteWritten(a, out.Path)
	for _, addr := range a.Tally.Addresses() {
		held = slices.DeleteFunc(held, func(block string) bool { return block == address.Config(addr) && a.Tally.Status(addr) == result.Passed })
	}
	if len(held) > 0 {
		a.Root().Note(fmt.Sprintf("The file that was replaced also held %s. "+
			"Write those blocks again before you apply: a plan destroys a resource that is in state and has no block.", strings.Join(held, ", ")))
	}
	return nil
}
