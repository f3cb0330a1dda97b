package backend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
)

// Workspace is one of the workspaces of a root module.
type Workspace struct {
	Name string
	// State is nil if it could not be read, and Err then says why.
	State *tfstate.State
	Err   error
}

// readsDefaultSafely lists the backends that write nothing when asked for the state of the
// default workspace. Others, such as gcs and azurerm, list that workspace even when it has
// no state, and create an empty one when asked for it.
var readsDefaultSafely = []string{"local", "s3", "consul", "pg", "remote", "cloud"}

// OtherWorkspaces reads the states of all the root module's workspaces but the selected one,
// for a session that has been through Detach. It takes no lock and creates no workspace.
// The error is set if the workspaces could not be listed.
func OtherWorkspaces(ctx context.Context, s *session.Session) ([]Workspace, error) {
	names, err := OtherWorkspaceNames(ctx, s)
	if err != nil {
		return nil, err
	}
	others := make([]Workspace, len(names))
	for i, name := range names {
		others[i].Name = name
		others[i].State, others[i].Err = ReadWorkspace(ctx, s, name)
	}
	return others, context.Cause(ctx)
}

// OtherWorkspaceNames is OtherWorkspaces without the states.
func OtherWorkspaceNames(ctx context.Context, s *session.Session) (_ []string, err error) {
	if s.Config.Root.Backend == nil {
		// Most roots have one workspace, and here that is known without a second copy.
		if names, err := (root{session: s}).localWorkspaces(""); err == nil && len(names) == 1 {
			return nil, nil
		}
	}
	// The session's own copy is cut off from the backend.
	fresh, remove, err := s.FreshCopy(ctx, "", s.Inputs)
	defer func() { err = errors.Join(err, remove()) }()
	if err != nil {
		return nil, err
	}
	names, err := root{session: fresh, workspace: Selected(s)}.workspaces(ctx)
	if err != nil {
		return nil, fmt.Errorf("the root module's workspaces could not be listed: %w", err)
	}
	// A cloud block with one workspace lists it by its remote name, whatever is selected.
	if len(names) == 1 {
		return nil, nil
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == Selected(s) }), nil
}

// Selected names the workspace of a session that has been through Detach.
func Selected(s *session.Session) string { return cmp.Or(s.Workspace.Selected, defaultWorkspace) }

// ReadWorkspace reads the state of one workspace. It uses a copy of its own, since reading
// an encrypted state changes the copy.
func ReadWorkspace(ctx context.Context, s *session.Session, name string) (_ *tfstate.State, err error) {
	fresh, remove, err := s.FreshCopy(ctx, name, s.Inputs)
	defer func() { err = errors.Join(err, remove()) }()
	if err != nil {
		return nil, err
	}
	declared := fresh.Config.Root.Backend
	if name == defaultWorkspace && declared != nil && !slices.Contains(readsDefaultSafely, declared.Type) {
		return nil, fmt.Errorf("the %s backend may create a state for the default workspace when it is asked for one",
			declared.Type)
	}
	return root{session: fresh, workspace: name}.readState(ctx)
}

// workspaces lists the workspaces of a backend whose state has been read before.
func (r root) workspaces(ctx context.Context) ([]string, error) {
	declared := r.session.Config.Root.Backend
	initialised, err := tfconfig.ReadBackend(r.session.DataDir())
	var backendFile []byte
	switch {
	case err != nil:
		return nil, err
	case declared == nil:
		return r.localWorkspaces("")
	case declared.Type == "local" && initialised != nil:
		return r.localWorkspaces(initialised.Config.WorkspaceDir)
	case declared.Type == "local":
		dir, _ := declared.Setting("workspace_dir")
		return r.localWorkspaces(dir)
	case declared.Type == "http": // It has no workspaces.
		return []string{defaultWorkspace}, nil
	case initialised != nil:
		backendFile, err = os.ReadFile(filepath.Join(r.session.DataDir(), tfconfig.BackendFile))
	default:
		settings, _ := declared.Settings()
		backendFile, err = tfconfig.EncodeBackend(declared.Type, settings)
	}
	if err != nil {
		return nil, err
	}
	return r.remoteWorkspaces(ctx, backendFile)
}

func (r root) localWorkspaces(workspaceDir string) ([]string, error) {
	entries, err := os.ReadDir(r.original(cmp.Or(workspaceDir, "terraform.tfstate.d")))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	names := []string{defaultWorkspace}
	for _, entry := range entries {
		if !entry.Type().IsRegular() && entry.Name() != defaultWorkspace {
			names = append(names, entry.Name())
		}
	}
	return names, nil
}

func (r root) remoteWorkspaces(ctx context.Context, backendFile []byte) ([]string, error) {
	if err := r.writeBackendFile(backendFile); err != nil {
		return nil, err
	}
	reader, err := r.session.BareReader(r.session.Getenv("TF_WORKSPACE"))
	if err != nil {
		return nil, err
	}
	names, err := reader.Workspaces(ctx)
	return slices.DeleteFunc(names, func(name string) bool { return name == "" }), err
}
