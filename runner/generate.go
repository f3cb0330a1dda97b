package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/search/generate"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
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
// module that have none. It changes nothing but that one file, and does not
// write that if it could import nothing.
func Generate(ctx context.Context, request GenerateOptions, options Options) (*result.Report, error) {
	if len(options.Engines) > 1 {
		return nil, errors.New("generate writes one file, so it takes one engine")
	}
	out, err := generate.Reserve(request.Out, request.Force)
	if err != nil {
		return nil, err
	}
	given := options.Vars
	options.Vars = merged(unsetVariables(cmp.Or(request.Dir, "."), out.Path), given)
	w, err := openShared(options)
	if err != nil {
		return nil, err
	}
	defer w.close()
	return w.inspectRoot(ctx, "generate", request.Dir, func(ctx context.Context, r *realRoot) error {
		inputs := r.inputs()
		inputs.Flags = given
		return r.generate(ctx, out, inputs)
	})
}

// unsetVariables gives a value to each variable that the file to be replaced
// declares, since they are asked for before the file is taken out of the copy.
func unsetVariables(dir, out string) map[string]string {
	values := map[string]string{}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return values
	}
	// Opening the root module reports what is wrong with it.
	if config, err := tfconfig.Load(dir, false); err == nil {
		for name, variable := range config.Root.Variables {
			if variable.Range.Filename == out {
				values[name] = `"tfroundtrip-unset"`
			}
		}
	}
	return values
}

func (r *realRoot) generate(ctx context.Context, out *generate.Output, inputs tfconfig.Inputs) error {
	s := r.session
	held := slices.Sorted(maps.Keys(s.Config.Root.Resources))
	if err := os.Remove(s.Workspace.Mirror(out.Path)); err == nil {
		if err := s.Reload(); err != nil {
			return err
		}
		if _, err := s.SetVariables(inputs); err != nil {
			return err
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	blocks, err := generate.Missing(s)
	if err != nil {
		return err
	} else if len(blocks) == 0 {
		r.result.Reason = "it has no import block that lacks a resource block, so nothing was written"
		return nil
	}
	if err := r.start(ctx); err != nil {
		return err
	}

	name := tfconfig.Display(out.Path)
	generator := &generate.Generator{Session: s, Tally: &r.tally, State: r.state, Inputs: inputs, File: name, Budget: generate.DefaultBudget}
	text, err := generator.Run(ctx, blocks)
	if err != nil || text == nil {
		return err
	}
	if err := out.Write(text); err != nil {
		return err
	}
	s.Note("Wrote " + name + ".")
	held = slices.DeleteFunc(held, func(addr string) bool {
		return s.Config.Root.Resources[addr] != nil || r.tally.Status(addr) == result.Passed
	})
	if len(held) > 0 {
		s.Note(fmt.Sprintf("The file that was replaced also held %s. A plan will destroy what is in state and has no block.", strings.Join(held, ", ")))
	}
	return nil
}
