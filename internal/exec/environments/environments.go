// Package environments finds the other uses of a root module's files: its other workspaces,
// var-files and backend configurations, and other root modules. An edit of the files
// reaches them all.
package environments

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/backend"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
)

// Found is the outcome of Find.
type Found struct {
	Others []plan.Environment
	// OwnVarFile is the var-file that was given for this environment alone, or "".
	OwnVarFile string
}

type finder struct {
	session *session.Session
	// env is the environment of the engine and the providers.
	env  []string
	vars varFiles
}

// Find looks for the other environments of a session that has been through backend.Detach.
// It runs no plan. What it cannot find out becomes an environment that cannot be planned.
func Find(ctx context.Context, s *session.Session, env []string) Found {
	dir := files.Resolved(s.Original(s.Workspace.Dir))
	found := settingFiles(s, dir)
	backends := splitBackendFiles(s, found)
	ownNames := []string{backend.Selected(s)}
	for _, path := range backends.own {
		ownNames = append(ownNames, nameOf(path))
	}
	maps.DeleteFunc(found, func(path string, _ arguments) bool { return backends.has(path) })
	f := &finder{session: s, env: env, vars: newVarFiles(s, dir, found, ownNames)}

	others := f.workspaces(ctx)
	for _, path := range f.vars.unclaimed() {
		others = append(others, plan.Environment{
			Name: "the environment of " + tfconfig.Display(path), Workspace: backend.Selected(s), StateUnknown: true,
			Inputs: []tfconfig.Inputs{f.vars.with(path)}, Open: f.opener(""),
		})
	}
	for _, path := range backends.others {
		// A var-file of the same name stands for the same environment, and can be planned.
		hasItsName := func(file string) bool { return isNamed(dir, file, nameOf(path)) }
		if !isSample(dir, path) && !slices.ContainsFunc(f.vars.unclaimed(), hasItsName) {
			others = append(others, plan.Environment{
				Name: "the environment of " + tfconfig.Display(path), Inputs: f.vars.guesses(),
				Err: errors.New("its state is in a backend that this folder is not initialised with"),
			})
		}
	}
	return Found{Others: append(others, otherRoots(dir)...), OwnVarFile: f.vars.own()}
}

func (f *finder) workspaces(ctx context.Context) []plan.Environment {
	names, err := backend.OtherWorkspaceNames(ctx, f.session)
	if err != nil {
		return []plan.Environment{{Name: "any other workspace", Inputs: f.vars.guesses(), Err: err}}
	}
	var all []plan.Environment
	for _, name := range names {
		e := plan.Environment{Name: "the workspace " + name, Workspace: name, Inputs: f.vars.guesses()}
		files := f.vars.claim(name)
		if len(files) > 0 {
			e.Inputs = []tfconfig.Inputs{f.vars.with(files...)}
		}
		// Any other state is read only if the workspace comes to be planned.
		if name == "default" {
			var state *tfstate.State
			state, e.Err = backend.ReadWorkspace(ctx, f.session, name)
			e.MayBeUnused = e.Err == nil && len(state.Objects()) == 0 && len(files) == 0
		}
		if e.Err == nil {
			e.Open = f.opener(name)
		}
		all = append(all, e)
	}
	return all
}

type opener = func(context.Context, tfconfig.Inputs, func(*plan.Root, *tfstate.State) error) error

// opener gives plan.Environment.Open. An empty workspace is the selected one.
func (f *finder) opener(workspace string) opener {
	return func(ctx context.Context, inputs tfconfig.Inputs, use func(*plan.Root, *tfstate.State) error) (err error) {
		s := f.session
		fresh, remove, err := s.FreshCopy(ctx, workspace, inputs)
		defer func() { err = errors.Join(err, remove()) }()
		if err != nil {
			return err
		}
		fresh.Workspace.HasOwnState = s.Workspace.HasOwnState
		// The first session knows the way from a Terragrunt cache back to its unit.
		fresh.Original = func(path string) string {
			return s.Original(s.Workspace.Mirror(fresh.Workspace.Original(path)))
		}
		if err := f.start(ctx, fresh, use); err != nil {
			return errors.New(fresh.Secrets.Scrub(err.Error()))
		}
		return nil
	}
}

func (f *finder) start(ctx context.Context, s *session.Session, use func(*plan.Root, *tfstate.State) error) error {
	if declared := s.Config.Root.Backend; declared != nil && (declared.Type == "cloud" || declared.Type == "remote") {
		return errors.New("its variables are stored in the remote workspace")
	}
	state, err := backend.Detach(ctx, s, false)
	if err != nil {
		return fmt.Errorf("its state could not be read: %w", err)
	}
	if err := s.Start(ctx, session.StartOptions{Env: f.env, Types: state.Types()}); err != nil {
		return err
	}
	if err := use(&s.Root, state); err != nil {
		return err
	}
	return s.Workspace.Doubt()
}
