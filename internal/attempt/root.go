package attempt

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/backend"
)

// Root is the source for somebody's real root module. It copies the folder and the
// state, and cuts the copy off from the backend.
type Root struct {
	// Without, if set, is the absolute path of a file to leave out of the copy.
	Without string
}

// Open implements Source.
func (r Root) Open(ctx context.Context, a *Attempt) (err error) {
	if err := a.prepare(ctx, a.SessionOptions(a.Spec)); err != nil {
		return err
	}
	s := a.Session
	for _, name := range slices.Sorted(maps.Keys(a.Vars)) {
		if s.Config.Root.Variables[name] == nil {
			return fmt.Errorf("the root module declares no variable called %q", name)
		}
	}
	if r.Without != "" {
		if err := os.Remove(s.Workspace.Mirror(r.Without)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := s.Reload(); err != nil {
			return err
		}
	}
	if a.Variables, err = s.SetVariables(a.Inputs()); err != nil {
		return err
	}
	a.Clock.Stage("state")
	if a.State, err = backend.Detach(ctx, s); err != nil {
		return err
	}
	return a.requireProviders(slices.Sorted(maps.Keys(a.Providers)))
}

// requireProviders refuses each name that is no provider of the configuration.
func (a *Attempt) requireProviders(names []string) error {
	var errs []error
	for _, name := range names {
		_, err := a.Session.Requirement(name)
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
