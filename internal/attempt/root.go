package attempt

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/backend"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/terragrunt"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/cliargs"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Root is the source for somebody's real root module. It copies the folder and the
// state, and cuts the copy off from the backend.
type Root struct {
	// Without, if set, is the absolute path of a file to leave out of the copy.
	Without string
	// OneOfMany passes over the variables and providers that the command names and
	// this root lacks, since they are meant for another.
	OneOfMany bool
	// DeferProviders is as in session.Options.
	DeferProviders bool
}

// Open implements Source.
func (r Root) Open(ctx context.Context, a *Attempt) (err error) {
	options := a.SessionOptions(a.Spec)
	options.DeferProviders = r.DeferProviders
	var commandLine []string
	isUnit := terragrunt.IsUnit(options.Dir) || terragrunt.IsMissingStack(options.Dir)
	if isUnit {
		// Terragrunt also refreshes the caches of a unit's dependencies, which may be
		// the very files that another attempt is copying.
		terragruntTurn.Lock()
		defer terragruntTurn.Unlock()
		if commandLine, err = a.startTerragrunt(ctx, &options); err != nil {
			return err
		}
	}
	args, err := cliargs.Parse(options.Dir, a.env, commandLine)
	if err != nil {
		return err
	}
	options.Env, options.PlanOptions, a.targeted = a.env, args.Options, args.IsTargeted()
	options.Inputs.Env, options.Inputs.Arguments = a.env, args.Variables
	if err := a.prepare(ctx, options); err != nil {
		return err
	}
	s := a.Session
	s.Workspace.HasOwnState = true
	a.failIfPlanned(s.Workspace.Doubt)
	for _, note := range args.Notes() {
		s.Note(note)
	}
	if isUnit {
		a.reportOnUnit()
	}
	if !r.OneOfMany {
		if err := a.requireVariables(); err != nil {
			return err
		}
	}
	if r.Without != "" {
		if err := s.Workspace.Remove(r.withoutIn(a)); err != nil {
			return err
		}
		if err := s.Reload(); err != nil {
			return err
		}
	}
	if a.Variables, err = s.SetVariables(options.Inputs); err != nil {
		return err
	}
	a.Clock.Stage("state")
	if a.State, err = backend.Detach(ctx, s, isUnit); err != nil || r.OneOfMany {
		return err
	}
	return a.requireProviders(slices.Sorted(maps.Keys(a.Providers)))
}

// failIfPlanned keeps a result from passing on a plan that may not be the user's. The
// findings stay. A root that is never planned has no such result.
func (a *Attempt) failIfPlanned(doubt func() error) {
	a.onClose(func() error {
		if !a.Session.Started() {
			return nil
		}
		return doubt()
	})
}

// withoutIn gives Without as the root module has it. Terragrunt copies a unit's own
// files into its cache.
func (r Root) withoutIn(a *Attempt) string {
	if filepath.Dir(r.Without) == a.Spec.Scenario.Dir {
		return filepath.Join(a.Session.Workspace.Source, filepath.Base(r.Without))
	}
	return r.Without
}

// requireVariables refuses a --var that the root module does not declare.
func (a *Attempt) requireVariables() error {
	for _, name := range slices.Sorted(maps.Keys(a.Vars)) {
		if a.Session.Config.Root.Variables[name] == nil {
			return fmt.Errorf("the root module declares no variable called %q", name)
		}
	}
	return nil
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

// RootObjects gives the objects in a plan of the root, to compare with those of other roots.
func (a *Attempt) RootObjects(snapshot *plan.Snapshot) *verify.RootObjects {
	locate := func(addr string) *result.Location { return a.outsideCache(a.Session.Locate(addr)) }
	return verify.NewRootObjects(a.Result.Name, a.Root(), snapshot, locate)
}
