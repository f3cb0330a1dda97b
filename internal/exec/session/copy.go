package session

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"sync"

	"github.com/hashicorp/go-version"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/env"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/engine"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/install"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/workspace"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/cliargs"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// copyConfig chooses the engine, and makes the private copy with all its modules.
func (s *Session) copyConfig(ctx context.Context) (err error) {
	dir := s.options.Dir
	if s.options.Reopen {
		if s.Workspace, err = workspace.At(s.options.Work, dir); err != nil {
			return err
		}
		dir = s.Workspace.Dir
	}
	if err := s.installEngine(ctx, dir); err != nil || s.options.Reopen {
		return err
	}
	// SetVariables reports what is wrong with the values, once all are known.
	values, _ := s.Config.Root.Values(s.options.Inputs)
	if s.Workspace, err = workspace.Create(s.options.Work, s.Config, s.DataDir()); err != nil {
		return err
	}
	for name, text := range s.options.Added {
		if err := os.WriteFile(filepath.Join(s.Workspace.Dir, name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	if s.Config.HasRemoteModules {
		if err := s.fetchModules(ctx, values); err != nil {
			return s.explain(err)
		}
	}
	// A variable such as AWS_CONFIG_FILE may hold a relative path.
	if err := s.Workspace.CopyNamed(lo.Values(env.Map(s.options.Env)), workspace.ReadsFile); err != nil {
		return err
	}
	return s.Reload()
}

// copyNamedFiles runs before each call to a provider. The call's values are final, so
// however a path was put together, the provider finds the file and writes only to a copy.
func (s *Session) copyNamedFiles(provider string, request protocol.Request) error {
	use := workspace.ChangesFiles
	switch {
	case providers.RunsProgram(request.TypeName()):
		use = workspace.RunsProgram
	case !providers.For(provider).MayWriteFiles() && request.Effect() != protocol.Writes:
		use = workspace.ReadsFile
	case providers.For(provider).Calls == providers.CallsFiles && request.Method == protocol.ReadDataSource:
		use = workspace.ReadsFolders
	}
	return s.Workspace.CopyNamed(request.Strings(), use)
}

func (s *Session) fetchModules(ctx context.Context, values map[string]cty.Value) error {
	if err := s.writeVariables(values); err != nil {
		return err
	}
	// Fetching takes the user's own credentials and proxy, not the fence.
	fetcher, err := s.BareReader("")
	if err != nil {
		return err
	}
	if err := fetcher.Get(ctx); err != nil {
		return err
	}
	fetched, err := tfconfig.Load(s.Workspace.Dir, s.Engine.Kind == install.Tofu)
	if err != nil {
		return err
	}
	return s.Workspace.Enclose(fetched)
}

// BareReader runs the engine in the copy with the user's own environment, for
// commands that need no provider. A workspace that is not empty is given as TF_WORKSPACE.
func (s *Session) BareReader(workspace string) (*engine.Reader, error) {
	config := s.engineConfig(s.options.Env)
	config.Workspace = workspace
	return engine.NewReader(config)
}

// Getenv reads a variable of the user's environment.
func (s *Session) Getenv(name string) string { return cliargs.Getenv(s.options.Env, name) }

// DataDir is the user's .terraform folder.
func (s *Session) DataDir() string {
	dir := cmp.Or(s.Getenv("TF_DATA_DIR"), ".terraform")
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(s.options.Dir, dir)
}

// installEngine chooses the engine for the root module in dir, and reads Config
// there as that engine does.
func (s *Session) installEngine(ctx context.Context, dir string) error {
	first, err := Read(dir, s.options.Engine)
	if err != nil {
		return err
	}
	configFor := map[install.EngineKind]func() (*tfconfig.Config, error){
		install.Terraform: sync.OnceValues(func() (*tfconfig.Config, error) { return first.For(false) }),
		install.Tofu:      sync.OnceValues(func() (*tfconfig.Config, error) { return first.For(true) }),
	}
	required := func(candidate install.Engine) version.Constraints {
		config, err := configFor[candidate.Kind]()
		if err != nil {
			return nil // The error is returned below, if this engine is chosen.
		}
		return config.EngineConstraints(candidate.Version)
	}
	if s.Engine, err = s.options.Cache.Engine(ctx, s.options.Engine, &install.Root{Dir: dir, Required: required}); err != nil {
		return err
	}
	if s.Engine.Note != "" {
		s.Note(s.Engine.Note)
	}
	s.Config, err = configFor[s.Engine.Kind]()
	return err
}

// Read reads a root module as the named engine would, as far as its name tells.
func Read(dir, engineSpec string) (*tfconfig.Config, error) {
	named, err := install.ParseEngine(engineSpec)
	if err != nil {
		return nil, err
	}
	config, err := tfconfig.Load(dir, named.Kind == install.Tofu)
	if err != nil && named.Kind == "" {
		if asTofu, tofuErr := tfconfig.Load(dir, true); tofuErr == nil {
			return asTofu, nil
		}
	}
	return config, err
}
