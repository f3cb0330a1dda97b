// Package backend reads the state of somebody's real root module, and then cuts
// the private copy off from its backend. It takes no lock, and writes nothing
// outside the copy.
package backend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
)

const defaultWorkspace = "default"

type root struct {
	session *session.Session
	// dataDir is the user's .terraform, and workspace the one that is selected.
	dataDir, workspace string
}

// Detach returns the state of a session that has been prepared and not started.
// Afterwards the copy has a local backend with no state, and the same workspace name.
func Detach(ctx context.Context, s *session.Session) (*tfstate.State, error) {
	r := root{session: s}
	r.dataDir = r.original(cmp.Or(os.Getenv("TF_DATA_DIR"), ".terraform"))
	selected, err := os.ReadFile(filepath.Join(r.dataDir, "environment"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	r.workspace = cmp.Or(os.Getenv("TF_WORKSPACE"), strings.TrimSpace(string(selected)), defaultWorkspace)
	if r.workspace != url.PathEscape(r.workspace) || !filepath.IsLocal(r.workspace) {
		return nil, fmt.Errorf("%q is not the name of a workspace", r.workspace)
	}
	if err := os.MkdirAll(r.copied(), 0o700); err != nil {
		return nil, err
	}
	state, err := r.readState(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.cutOff(); err != nil {
		return nil, err
	}
	// What is in state and no longer configured still needs its provider.
	for _, object := range state.Objects() {
		provider, err := object.Provider()
		if err != nil {
			return nil, err
		}
		if _, err := s.Requirement(provider.Source.String()); err != nil && !provider.Source.IsBuiltIn() {
			if _, err := s.LocalName(ctx, s.Config.Root, provider.Source); err != nil {
				return nil, err
			}
		}
	}
	return state, nil
}

func (r root) original(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(r.session.Workspace.Source, path)
}

// copied is a path in the copy's data folder.
func (r root) copied(name ...string) string {
	return filepath.Join(append([]string{r.session.Workspace.Dir, ".terraform"}, name...)...)
}

func (r root) readState(ctx context.Context) (*tfstate.State, error) {
	declared := r.session.Config.Root.Backend
	initialised, err := tfconfig.ReadBackend(r.dataDir)
	if err != nil {
		return nil, err
	}
	notInitialised := fmt.Errorf("the backend in the configuration is not the one that the folder was initialised with; run `%s init` there first",
		r.session.Engine.Kind)
	switch {
	case declared == nil && initialised == nil:
		return r.readLocal("", "")
	case declared != nil && declared.Type == "local" && initialised == nil:
		path, constant := declared.Setting("path")
		if dir, alsoConstant := declared.Setting("workspace_dir"); constant && alsoConstant {
			return r.readLocal(path, dir)
		}
	case declared == nil || initialised == nil || declared.Type != initialised.Type:
	case declared.Type == "local":
		if path, _ := declared.Setting("path"); path == "" || path == initialised.Config.Path {
			return r.readLocal(initialised.Config.Path, initialised.Config.WorkspaceDir)
		}
	default:
		return r.pull(ctx)
	}
	// Initialising is left to the user, as it can create things in a backend.
	return nil, notInitialised
}

func (r root) readLocal(path, workspaceDir string) (*tfstate.State, error) {
	path = r.original(cmp.Or(path, "terraform.tfstate"))
	if r.workspace != defaultWorkspace {
		dir := filepath.Join(r.original(cmp.Or(workspaceDir, "terraform.tfstate.d")), r.workspace)
		if _, err := os.Stat(dir); err != nil {
			return nil, r.noSuchWorkspace()
		}
		path = filepath.Join(dir, "terraform.tfstate")
	}
	state, err := tfstate.Read(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", tfconfig.Display(path), err)
	}
	return state, nil
}

func (r root) noSuchWorkspace() error {
	return fmt.Errorf("the workspace %q does not exist; check TF_WORKSPACE", r.workspace)
}

// pull runs no init, so nothing can be migrated. It asks for a workspace only
// once that is known to exist, since asking would create it.
func (r root) pull(ctx context.Context) (*tfstate.State, error) {
	noted, err := os.ReadFile(filepath.Join(r.dataDir, tfconfig.BackendFile))
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(r.copied(tfconfig.BackendFile), noted, 0o600); err != nil {
		return nil, err
	}
	defer os.Remove(r.copied(tfconfig.BackendFile))
	if err := r.selectWorkspace(); err != nil {
		return nil, err
	}
	reader, err := r.session.BareReader()
	if err != nil {
		return nil, err
	}
	if r.workspace != defaultWorkspace {
		if names, err := reader.Workspaces(ctx); err != nil {
			return nil, err
		} else if !slices.Contains(names, r.workspace) {
			return nil, r.noSuchWorkspace()
		}
	}
	return reader.PullState(ctx)
}

func (r root) selectWorkspace() error {
	return os.WriteFile(r.copied("environment"), []byte(r.workspace), 0o600)
}

func (r root) cutOff() error {
	w := r.session.Workspace
	if r.workspace != defaultWorkspace {
		r.session.Note("The workspace is " + r.workspace + ".")
		if err := w.Select(r.workspace); err != nil {
			return err
		}
	}
	if r.session.Config.Root.Backend == nil {
		return nil
	}
	if err := w.WriteLast("_override.tf", []byte("terraform {\n  backend \"local\" {}\n}\n")); err != nil {
		return err
	}
	return r.session.Reload()
}
