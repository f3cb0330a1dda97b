package runner

import (
	"context"
	"errors"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/search/generate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// outFile is a command that writes one file for a root module.
type outFile struct {
	command, dir, path string
	force              bool
	// write is the command's steps. The copy of the root lacks the file.
	write func(context.Context, *attempt.Attempt, *generate.Output) error
}

func (f outFile) run(ctx context.Context, options Options) (*result.Report, error) {
	if len(options.Engines) > 1 {
		return nil, errors.New(f.command + " writes one file, so it takes one engine")
	}
	out, err := generate.Reserve(f.path, f.force)
	if err != nil {
		return nil, err
	}
	c, err := newCommand(options)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	sel, err := c.selectRoot(f.dir)
	if err != nil {
		return nil, err
	}
	return c.runJobs(ctx, f.command, sel, func(ctx context.Context, j *job) result.Scenario {
		return c.Run(ctx, j.Spec, attempt.RootSource{Without: out.Path}, func(ctx context.Context, a *attempt.Attempt) error { return f.write(ctx, a, out) })
	})
}
