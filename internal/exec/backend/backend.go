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

	"github.com/tfroundtrip/tfroundtrip/internal/base/files"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/workspace"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
)

const defaultWorkspace = "default"

type root struct {
	session *session.Session
	// workspace is the one that is selected.
	workspace string
	// terragrunt is set for the root module of a Terragrunt unit.
	terragrunt bool
}

// Detach returns the state of a session that has been prepared and not started.
// Afterwards the copy has a local backend with no state, and the same workspace name.
func Detach(ctx context.Context, s *session.Session, terragrunt bool) (*tfstate.State, error) {
	return DetachWith(ctx, s, terragrunt, nil)
}

// DetachWith is Detach, but a state that is not nil takes the place of the backend's.
func DetachWith(ctx context.Context, s *session.Session, terragrunt bool, state *tfstate.State) (*tfstate.State, error) {
	selected, err := selectedWorkspace(s)
	if err != nil {
		return nil, err
	}
	r := root{session: s, workspace: selected, terragrunt: terragrunt}
	if state == nil {
		if state, err = r.readState(ctx); err != nil {
			return nil, err
		}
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

func selectedWorkspace(s *session.Session) (string, error) {
	selected, err := os.ReadFile(filepath.Join(s.DataDir(), "environment"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	name := cmp.Or(s.Getenv("TF_WORKSPACE"), strings.TrimSpace(string(selected)), defaultWorkspace)
	if name != url.PathEscape(name) || !filepath.IsLocal(name) {
		return "", fmt.Errorf("%q is not the name of a workspace", name)
	}
	return name, nil
}

func (r root) original(path string) string { return files.From(r.session.Workspace.Source, path) }

// copiedBackendFile is the place of tfconfig.BackendFile in the copy.
func (r root) copiedBackendFile() string {
	return filepath.Join(r.session.Workspace.Dir, ".terraform", tfconfig.BackendFile)
}

func (r root) writeBackendFile(text []byte) error {
	path := r.copiedBackendFile()
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, text, 0o600))
}

func (r root) readState(ctx context.Context) (*tfstate.State, error) {
	declared := r.session.Config.Root.Backend
	initialised, err := tfconfig.ReadBackend(r.session.DataDir())
	switch {
	case err != nil:
		return nil, err
	case declared == nil && initialised == nil:
		return r.readLocal(ctx, "", "")
	case declared != nil && initialised == nil:
		return r.readUninitialised(ctx, declared)
	case declared == nil || declared.Type != initialised.Type:
		return nil, r.needsInit()
	case declared.Type == "local":
		if path, _ := declared.Setting("path"); path != "" && path != initialised.Config.Path {
			return nil, r.needsInit()
		}
		return r.readLocal(ctx, initialised.Config.Path, initialised.Config.WorkspaceDir)
	case declared.Type == "cloud" || declared.Type == "remote":
		r.session.Note("The plan ran on this machine, with your credentials and not those of the remote workspace.")
	}
	backendFile, err := os.ReadFile(filepath.Join(r.session.DataDir(), tfconfig.BackendFile))
	if err != nil {
		return nil, err
	}
	return r.pull(ctx, backendFile)
}

// readUninitialised reads a backend from the settings in its block. Of the remote
// backends it takes only those in which asking for a state never creates one.
func (r root) readUninitialised(ctx context.Context, declared *tfconfig.Backend) (*tfstate.State, error) {
	settings, constant := declared.Settings()
	initArgs := r.session.Getenv("TF_CLI_ARGS_init") + r.session.Getenv("TF_CLI_ARGS")
	switch {
	case !constant || strings.Contains(initArgs, "-backend-config") || r.terragrunt && len(settings) == 0:
		return nil, r.needsInit()
	case declared.Type == "local":
		path, _ := declared.Setting("path")
		dir, _ := declared.Setting("workspace_dir")
		return r.readLocal(ctx, path, dir)
	case declared.Type != "s3" && declared.Type != "http" || len(settings) == 0:
		return nil, r.needsInit()
	}
	if file := r.backendConfigFile(); file != "" {
		return nil, fmt.Errorf("the folder is not initialised, and %s may choose another state than the backend block; "+
			"run `%s init` there first", file, r.program())
	}
	backendFile, err := tfconfig.EncodeBackend(declared.Type, settings)
	if err != nil {
		return nil, err
	}
	state, err := r.pull(ctx, backendFile)
	if err != nil {
		return nil, fmt.Errorf("%w\nIf the backend needs -backend-config, run `%s init` there first", err, r.program())
	}
	r.session.Note("The folder is not initialised, so the state was read with the settings in the backend block alone.")
	return state, nil
}

// backendConfigFile names a file in the root module that seems to be for -backend-config, if there is one.
func (r root) backendConfigFile() string {
	for _, pattern := range []string{"*.tfbackend", "*backend*.hcl", "*backend*.conf", "*backend*.tfvars"} {
		for _, folder := range []string{"", "*/"} {
			// The patterns are valid.
			if found, _ := fs.Glob(os.DirFS(r.session.Workspace.Source), folder+pattern); len(found) > 0 {
				return found[0]
			}
		}
	}
	return ""
}

// needsInit leaves initialising to the user, as it can create things in a backend.
func (r root) needsInit() error {
	return fmt.Errorf("the backend in the configuration is not the one that the folder was initialised with; "+
		"run `%s init` there first", r.program())
}

func (r root) program() string {
	if r.terragrunt {
		return "terragrunt"
	}
	return string(r.session.Engine.Kind)
}

func (r root) readLocal(ctx context.Context, path, workspaceDir string) (*tfstate.State, error) {
	path = r.original(cmp.Or(path, "terraform.tfstate"))
	if r.workspace != defaultWorkspace {
		dir := filepath.Join(r.original(cmp.Or(workspaceDir, "terraform.tfstate.d")), r.workspace)
		if _, err := os.Stat(dir); err != nil {
			return nil, r.noSuchWorkspace()
		}
		path = filepath.Join(dir, "terraform.tfstate")
	}
	state, err := tfstate.Read(path)
	if err != nil && r.mayBeEncrypted() {
		state, err = r.decrypt(ctx, path)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", tfconfig.Display(path), err)
	}
	return state, nil
}

func (r root) mayBeEncrypted() bool {
	return len(r.session.Config.Root.Encryption) > 0 || r.session.Getenv("TF_ENCRYPTION") != ""
}

// decrypt has OpenTofu read a copy of a state file that it has encrypted.
func (r root) decrypt(ctx context.Context, path string) (*tfstate.State, error) {
	encrypted, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(r.selectWorkspace(), r.overrideBackend()); err != nil {
		return nil, err
	}
	copied := r.session.Workspace.StatePath()
	if err := os.WriteFile(copied, encrypted, 0o600); err != nil {
		return nil, err
	}
	defer os.Remove(copied)
	backendFile, err := tfconfig.EncodeBackend("local", nil)
	if err != nil {
		return nil, err
	}
	return r.pull(ctx, backendFile)
}

func (r root) noSuchWorkspace() error {
	return fmt.Errorf("the workspace %q does not exist; check TF_WORKSPACE", r.workspace)
}

// pull reads the state by the given content of tfconfig.BackendFile. It runs no init,
// so nothing can be migrated. It asks for a workspace only once that is known to
// exist, since asking would create it.
func (r root) pull(ctx context.Context, backendFile []byte) (*tfstate.State, error) {
	if err := r.writeBackendFile(backendFile); err != nil {
		return nil, err
	}
	defer os.Remove(r.copiedBackendFile())
	// A setting may be a relative path, such as that of a credentials file.
	if err := r.session.Workspace.CopyNamed(strings.Split(string(backendFile), `"`), workspace.ReadsFile); err != nil {
		return nil, err
	}
	// A cloud block may take its workspace from TF_WORKSPACE. With that set, the
	// engine also refuses a cloud workspace that does not exist.
	named := r.workspace
	if named == defaultWorkspace {
		named = ""
	}
	reader, err := r.session.BareReader(named)
	if err != nil {
		return nil, err
	}
	// The engine loads all modules before it reads a state. Remote ones are installed already.
	if config := r.session.Config; len(config.Root.Calls) > 0 && !config.HasRemoteModules {
		if err := reader.Get(ctx); err != nil {
			return nil, err
		}
	}
	if named != "" {
		if names, err := reader.Workspaces(ctx); err != nil {
			return nil, err
		} else if !slices.Contains(names, named) {
			return nil, r.noSuchWorkspace()
		}
	}
	return reader.PullState(ctx)
}

func (r root) selectWorkspace() error {
	if r.workspace == defaultWorkspace {
		return nil
	}
	r.session.Note("The workspace is " + r.workspace + ".")
	return r.session.Workspace.Select(r.workspace)
}

func (r root) overrideBackend() error {
	return r.session.Workspace.WriteLast("_override.tf", []byte("terraform {\n  backend \"local\" {}\n}\n"))
}

func (r root) cutOff() error {
	s := r.session
	if err := r.selectWorkspace(); err != nil {
		return err
	}
	if s.Config.Root.Backend != nil || r.mayBeEncrypted() {
		if err := errors.Join(r.overrideBackend(), s.Reload()); err != nil {
			return err
		}
	}
	// We read and write the copy's states and plans ourselves, so they cannot be encrypted.
	return s.Edit(s.Config.Root.Encryption, "")
}
