// Package session brings a private copy of a configuration, an engine and its
// providers together. A Session only reads; a Creator also applies and destroys.
package session

import (
	"context"
	"fmt"
	"os"
	"sync/atomic"

	"github.com/hashicorp/hcl/v2"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/crash"
	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/engine"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/host"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/install"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/workspace"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Options say what a session works on.
type Options struct {
	Cache *install.Cache
	// Dir is the user's root module, which is only read.
	Dir string
	// Work is a folder that only the user can read. The caller removes it.
	Work string
	// Reopen says that Work holds the copy of an earlier session, and that Dir
	// need not exist any more.
	Reopen bool
	// Engine is as the --engine flag.
	Engine string
	// Providers maps a name to a version or a path. A name that matches nothing
	// here is passed over, since it may match in another scenario.
	Providers map[string]string
	// DefaultProviders are the same, for providers that Providers does not name.
	DefaultProviders map[string]string
	// Locks take the place of the lock file in Dir, when set.
	Locks       tfconfig.Locks
	NoHost      bool
	Parallelism int
	Clock       *Clock
}

// Session is not safe for concurrent use.
type Session struct {
	// Root has the session itself as its Planner.
	plan.Root
	Workspace *workspace.Workspace
	Engine    install.Engine
	Clock     *Clock
	Providers []install.Provider

	options Options
	start   StartOptions
	reader  *engine.Reader
	host    *host.Host
	schemas map[string]*tfjson.ProviderSchema
	killed  atomic.Bool
	// local holds the keys of providers that were given as paths.
	local map[string]bool
}

// Prepare copies the configuration and installs what it needs. It starts no provider.
func Prepare(ctx context.Context, options Options) (*Session, error) {
	s := &Session{options: options, Clock: options.Clock, local: map[string]bool{}}
	s.Root = plan.Root{Planner: s, Secrets: &secret.Set{}, Original: func(path string) string { return s.Workspace.Original(path) }}
	if s.Clock == nil {
		s.Clock = NewClock(nil)
	}
	s.Secrets.AddEnv(os.Environ())
	if err := s.copyConfig(ctx); err != nil {
		return s, err
	}
	s.RegistryHost = s.Engine.RegistryHost()
	s.learnConfigSecrets()
	var guards []hcl.Range
	for _, module := range s.Config.Each() {
		guards = append(guards, module.PreventDestroy...)
	}
	// prevent_destroy would hide replacements from plans, and keep a fixture from being destroyed.
	if err := s.Edit(guards, "false"); err != nil {
		return s, err
	}
	return s, s.installProviders(ctx)
}

func (s *Session) copyConfig(ctx context.Context) (err error) {
	dir := s.options.Dir
	if s.options.Reopen {
		if s.Workspace, err = workspace.At(s.options.Work, dir); err != nil {
			return err
		}
		dir = s.Workspace.Dir
	}
	if s.Config, s.Engine, err = installEngine(ctx, s.options.Cache, dir, s.options.Engine); err != nil || s.options.Reopen {
		return err
	}
	if s.Workspace, err = workspace.Create(s.options.Work, s.Config); err != nil {
		return err
	}
	if s.Config.HasRemoteModules {
		// Fetching takes the user's own credentials and proxy, not the fence.
		fetcher, err := s.BareReader()
		if err != nil {
			return err
		}
		if err := fetcher.Get(ctx); err != nil {
			return s.explain(err)
		}
		fetched, err := tfconfig.Load(s.Workspace.Dir, s.Engine.Kind == install.Tofu)
		if err != nil {
			return s.explain(err)
		}
		if err := s.Workspace.Enclose(fetched); err != nil {
			return err
		}
	}
	return s.Reload()
}

// BareReader runs the engine in the copy with the user's own environment, for
// commands that need no provider.
func (s *Session) BareReader() (*engine.Reader, error) {
	return engine.NewReader(s.engineConfig(os.Environ()))
}

// installEngine reads a root module in place, and installs the engine for it.
func installEngine(ctx context.Context, cache *install.Cache, dir, engineSpec string) (*tfconfig.Config, install.Engine, error) {
	config, err := Read(dir, engineSpec)
	if err != nil {
		return nil, install.Engine{}, err
	}
	found, err := cache.Engine(ctx, engineSpec, config.EngineConstraints())
	if err != nil {
		return nil, found, err
	}
	config, err = tfconfig.Load(dir, found.Kind == install.Tofu)
	return config, found, err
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

// Reload reads Config again, after files of the copy have changed.
func (s *Session) Reload() error {
	config, err := tfconfig.Load(s.Workspace.Dir, s.Engine.Kind == install.Tofu)
	if err != nil {
		return s.explain(err)
	}
	for _, module := range config.Each() {
		// Searches write beside a module's files.
		if !s.Workspace.Holds(module.Dir) {
			return fmt.Errorf("the module in %s could not be copied", module.Dir)
		}
	}
	s.Config = config
	return nil
}

// Edit puts a text in the place of ranges of Config, for the rest of the session.
func (s *Session) Edit(ranges []hcl.Range, text string) error {
	if len(ranges) == 0 {
		return nil
	}
	var overlay plan.Overlay
	for _, at := range ranges {
		overlay.Edits = append(overlay.Edits, plan.Edit{Range: at, Text: text})
	}
	if _, err := s.Workspace.Apply(overlay); err != nil {
		return err
	}
	return s.Reload()
}

// SetVariables resolves the root module's variables and hands them to the engine.
func (s *Session) SetVariables(inputs tfconfig.Inputs) (map[string]cty.Value, error) {
	values, err := s.Config.Root.Values(inputs)
	if err != nil {
		return nil, s.explain(err)
	}
	for name, value := range values {
		if s.Config.Root.Variables[name].Sensitive {
			s.Secrets.AddValue(value)
		}
	}
	data, err := workspace.VariablesFile(values)
	if err != nil {
		return nil, fmt.Errorf("writing the variables: %w", err)
	}
	return values, s.Workspace.WriteLast(".auto.tfvars.json", data)
}

// Finish stops the providers, and fills in what the session knows of a result.
// It removes every secret, so it comes last. It may follow a failed Prepare.
func (s *Session) Finish(scenario *result.Scenario) {
	s.Stop()
	if s.Engine.Version != nil {
		scenario.Engine = s.Engine.String()
	}
	if scenario.Providers == nil {
		scenario.Providers = s.Versions()
	}
	for _, p := range s.Providers {
		for _, note := range p.Notes {
			s.Note(note)
		}
		s.options.Cache.Release(p)
	}
	s.Providers = nil
	scenario.Notes = append(scenario.Notes, s.Notes...)
	s.LocateAndRedact(scenario)
}

// LocateAndRedact gives the findings of a result their source lines, and removes every secret.
func (s *Session) LocateAndRedact(scenario *result.Scenario) {
	for i := range scenario.Findings {
		if f := &scenario.Findings[i]; f.Location == nil && s.Config != nil {
			f.Location = s.Locate(f.Resource)
		}
	}
	s.Secrets.ScrubScenario(scenario)
	for _, f := range scenario.Findings {
		if f.Crash != nil {
			f.Crash.Message, f.Crash.Stack = crash.Scrub(f.Crash.Message), crash.Scrub(f.Crash.Stack)
		}
	}
}
