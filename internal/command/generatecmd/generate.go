// Package generatecmd holds the steps of the generate command.
package generatecmd

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/command/checkcmd"
	"github.com/tfroundtrip/tfroundtrip/internal/search/generate"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Run writes a resource block for each import block that has none. The private copy must lack out.
func Run(ctx context.Context, a *attempt.Attempt, out *generate.Output) error {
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
	a.Session.KeepCalls(protocol.ReadResource)
	generated, err := generator.Run(ctx, blocks)
	a.Session.KeepCalls()
	if err != nil || generated == nil {
		return err
	}
	for _, module := range slices.Sorted(maps.Keys(outputs)) {
		text := generated.Files[outputs[module].Path]
		if text == nil {
			continue
		}
		if err := write(a, module, outputs[module], text); err != nil {
			return err
		} else if module == "" {
			noteLostBlocks(a, held)
		}
	}
	if err := a.Session.Reload(); err != nil {
		return err
	}
	return noteChildren(ctx, a, generated, a.Session.TakeCalls())
}

// write writes the file of one module, and adds it to the private copy.
func write(a *attempt.Attempt, module string, out *generate.Output, text []byte) error {
	if err := out.Write(text); err != nil {
		return err
	}
	if module == "" {
		checkcmd.NoteWritten(a, out.Path)
	} else {
		a.Root().Note("Wrote " + tfconfig.Display(out.Path) + ", in a child module. No other root module in this repository calls it. " +
			"One that calls it from elsewhere would now create these objects.")
	}
	return os.WriteFile(filepath.Join(a.Root().Config.Modules[module].Dir, "zz_tfroundtrip_written.tf"), text, 0o600)
}

// noteLostBlocks names the blocks that the replaced file held, and that the new one does not.
func noteLostBlocks(a *attempt.Attempt, held []string) {
	for _, addr := range a.Tally.Addresses() {
		held = slices.DeleteFunc(held, func(block string) bool { return block == address.Config(addr) && a.Tally.Status(addr) == result.Passed })
	}
	if len(held) > 0 {
		a.Root().Note(fmt.Sprintf("The file that was replaced also held %s. "+
			"Write those blocks again before you apply: a plan destroys a resource that is in state and has no block.", strings.Join(held, ", ")))
	}
}
