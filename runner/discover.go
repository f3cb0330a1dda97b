package runner

import (
	"context"
	"errors"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/command/checkcmd"
	"github.com/tfroundtrip/tfroundtrip/internal/search/generate"
	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// DiscoverOptions say where Discover reads and writes.
type DiscoverOptions struct {
	// Dir is the root module; it defaults to the current folder.
	Dir string
	// Out is the file to write.
	Out string
	// Force replaces Out if it exists. What it holds then counts for nothing.
	Force bool
}

// Discover writes an import block for each resource that a root module's plan would
// create and whose object exists, and then checks the result. It changes nothing
// but that one file, and does not write that if it found nothing.
func Discover(ctx context.Context, request DiscoverOptions, options Options) (*result.Report, error) {
	if options.NoHost {
		return nil, errors.New("discover calls providers through the provider host; leave out --no-host")
	}
	return outFile{command: result.CommandDiscover, dir: request.Dir, path: request.Out, force: request.Force, write: discoverFile}.run(ctx, options)
}

func discoverFile(ctx context.Context, a *attempt.Attempt, out *generate.Output) (err error) {
	if a.Rules, err = scenario.Load(a.Session.Workspace.Source); err != nil {
		return err
	}
	if err := checkcmd.RefuseToReplaceResources(a, out.Path); err != nil {
		return err
	}
	found, err := checkcmd.Discover(ctx, a)
	if err != nil {
		return err
	}
	name := tfconfig.Display(out.Path)
	if len(found.Imports) == 0 {
		a.Root().Note("No object was found, so " + name + " was not written.")
		if out.Exists() {
			a.Root().Note(name + " still holds what it did, which was not checked. Delete it if you do not want those imports.")
		}
	} else {
		text, err := found.Text()
		if err != nil {
			return err
		}
		if err := errors.Join(out.Write(text), checkcmd.AddFile(a, out.Path, text)); err != nil {
			return err
		}
		checkcmd.NoteWritten(a, out.Path)
	}
	switch {
	case len(a.Session.Config.Imports()) > 0:
		return new(checkcmd.Check).Steps(ctx, a)
	case len(found.Problems) > 0:
		return errors.New("the plan failed: " + plan.Explain(found.Problems))
	}
	a.Result.Reason = "its plan creates nothing, so there is nothing to look for"
	return nil
}
