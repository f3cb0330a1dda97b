package session

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// FreshCopy prepares another session on a new copy of the user's files, with the same engine
// and options. It has the given variables and, unless workspace is empty, that workspace.
// Its providers are installed only by Start. The caller must call remove, even after an error.
func (s *Session) FreshCopy(ctx context.Context, workspace string, inputs tfconfig.Inputs) (
	fresh *Session, remove func() error, err error,
) {
	options := s.options
	options.Inputs, options.DeferProviders = inputs, true
	if workspace != "" {
		options.Env = append(slices.Clip(options.Env), "TF_WORKSPACE="+workspace)
	}
	if options.Work, err = os.MkdirTemp(s.Workspace.Base, "copy"); err != nil {
		return nil, func() error { return nil }, err
	}
	fresh, err = Prepare(ctx, options)
	remove = func() error {
		fresh.Stop()
		for _, p := range fresh.Providers {
			options.Cache.Release(p)
		}
		return os.RemoveAll(options.Work)
	}
	if err == nil {
		_, err = fresh.SetVariables(inputs)
	}
	if err != nil {
		err = errors.New(fresh.Secrets.Scrub(err.Error()))
	}
	return fresh, remove, err
}
