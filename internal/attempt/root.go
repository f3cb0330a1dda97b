package attempt

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/backend"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/terragrunt"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/cliargs"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// RootSource is the source for somebody's real root module. It copies the folder and the
// state, and cuts the copy off from the backend.
type RootSource struct {
	// Without, if set, is the absolute path of a file to leave out of the copy.
	Without string
	// OneOfMany skips the variables and providers that the command names and
	// this root lacks, since they are meant for another.
	OneOfMany bool
	// DeferProviders is as in session.Options.
	DeferProviders bool
	// OnlyWithImports skips a root that has no import block and no pending moved block. Such a root
	// needs no providers or variables, and its state is read only if it has a moved block.
	OnlyWithImports bool
	// MayLackVariables reads the state even if variables have no values. A plan then fails.
	MayLackVariables bool
	// ChangeInputs, if set, has the last word on the sources of the variables.
	ChangeInputs func(*tfconfig.Module, tfconfig.Inputs) tfconfig.Inputs
	// State, if set, is planned on, and the backend's state is not read.
	State *tfstate.State
}

// Open implements Source.
func (r RootSource) Open(ctx context.Context, a *Attempt) error {
	if dir := a.Spec.Scenario.Dir; terragrunt.IsUnit(dir) || terragrunt.IsMissingStack(dir) {
		return unit{r}.Open(ctx, a)
	}
	return r.open(ctx, a, a.SessionOptions(a.Spec), nil)
}

// open opens the root module in options.Dir, for a plan with the arguments in commandLine.
func (r RootSource) open(ctx context.Context, a *Attempt, options session.Options, commandLine []string) error {
	options.DeferProviders = r.DeferProviders || r.OnlyWithImports
	args, err := cliargs.Parse(options.Dir, a.env, commandLine)
	if err != nil {
		return err
	}
	options.Env, options.PlanOptions, a.Targeted = a.env, args.Options, args.IsTargeted()
	a.SkipsRefresh = args.SkipsRefresh()
	options.Inputs.Env, options.Inputs.Arguments = a.env, args.Variables
	if err := a.prepare(ctx, options); err != nil {
		return err
	}
	s := a.Session
	onlyForMoves := r.OnlyWithImports && len(s.Config.Imports()) == 0
	if onlyForMoves && !s.Config.HasMoves() {
		return a.skip("it has no import blocks")
	}
	if r.OnlyWithImports && !r.DeferProviders && !onlyForMoves {
		if err := s.InstallProviders(ctx); err != nil {
			return err
		}
	}
	s.Workspace.HasOwnState = true
	a.failIfPlanned(s.Workspace.Doubt)
	for _, note := range args.Notes() {
		s.Note(note)
	}
	var badInput error
	if !r.OneOfMany {
		badInput = a.requireVariables()
	}
	if r.Without != "" {
		if err := s.Workspace.Remove(r.Without); err != nil {
			return err
		}
		if err := s.Reload(); err != nil {
			return err
		}
	}
	stored := backend.ReadVariables(ctx, a.Cache, s, options.Inputs)
	if r.ChangeInputs != nil {
		stored.Inputs = r.ChangeInputs(s.Config.Root, stored.Inputs)
	}
	if a.Variables, err = s.SetVariables(stored.Inputs); err != nil && badInput == nil && !r.MayLackVariables {
		badInput = errors.Join(err, stored.Unread)
	}
	if badInput != nil && !onlyForMoves {
		return badInput
	}
	a.failIfPlanned(func() error { return stored.Unread })
	a.Clock.Stage("state")
	a.State, err = backend.DetachWith(ctx, s, a.unitConfig() != "", r.State)
	switch {
	case err != nil && onlyForMoves:
		return errors.Join(fmt.Errorf("only its state tells whether its moved blocks are pending: %w", err), badInput)
	case onlyForMoves && !verify.HasPendingMoves(s.Config, a.State):
		return a.skip("it has no import blocks")
	case err != nil || badInput != nil || r.OneOfMany:
		return errors.Join(err, badInput)
	}
	return a.requireProviders(slices.Sorted(maps.Keys(a.Providers)))
}

// skip gives the error that ends an attempt as skipped, not errored.
func (a *Attempt) skip(reason string) error {
	a.Result.Reason = reason
	return verify.ErrStoppedByFinding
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
