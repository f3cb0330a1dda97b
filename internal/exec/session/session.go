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
	"github.com/tfroundtrip/tfroundtrip/internal/exec/login"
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
	// Added has, by name, the texts of more files for the copy of that folder.
	Added map[string]string
	// Work is a folder that only the user can read. The caller removes it.
	Work string
	// Reopen says that Work holds the copy of an earlier session, and that Dir
	// need not exist any more.
	Reopen bool
	// Engine is as the --engine flag.
	Engine string
	// Providers maps a name to a version or a path. A name that matches nothing
	// here is skipped, since it may match in another scenario.
	Providers map[string]string
	// DefaultProviders are the same, for providers that Providers does not name.
	DefaultProviders map[string]string
	// Locks take the place of the lock file in Dir, when set.
	Locks tfconfig.Locks
	// Env is the user's environment, for fetching modules and reading the backend.
	// Nil is that of this process.
	Env []string
	// Inputs are the values of variables that are known before the session is
	// prepared. A module's source may need them.
	Inputs tfconfig.Inputs
	// PlanOptions are the user's own arguments, for a plan of the root as written.
	PlanOptions []string
	// DeferProviders puts off installing providers until Start, which may never come.
	DeferProviders bool
	NoHost         bool
	Parallelism    int
	Clock          *Clock
	// EngineThreads, if set, bounds the cores that an engine under the host uses.
	EngineThreads int
}

// Session is not safe for concurrent use.
type Session struct {
	// Root has the session itself as its Planner.
	plan.Root
	Workspace *workspace.Workspace
	Engine    install.Engine
	Clock     *Clock
	Providers []install.Provider
	// Inputs are those of the latest SetVariables.
	Inputs tfconfig.Inputs

	options Options
	start   StartOptions
	reader  *engine.Reader
	host    *host.Host
	logins  *login.Cache
	// variables are the values that were last given to the engine.
	variables map[string]cty.Value
	schemas   map[string]*tfjson.ProviderSchema
	killed    atomic.Bool
	// local holds the keys of providers that were given as paths.
	local map[string]bool
}

// Prepare copies the configuration and installs what it needs. It starts no provider.
func Prepare(ctx context.Context, options Options) (*Session, error) {
	if options.Env == nil {
		options.Env = os.Environ()
	}
	s := &Session{options: options, Clock: options.Clock, logins: login.FromContext(ctx), local: map[string]bool{}}
	s.Root = plan.Root{Planner: s, Secrets: &secret.Set{}, Original: func(path string) string { return s.Workspace.Original(path) }}
	s.Release = func(addr string) string { return s.ProviderOf(addr).Version }
	if s.Clock == nil {
		s.Clock = NewClock(nil)
	}
	s.Secrets.AddEnv(options.Env)
	if err := s.copyConfig(ctx); err != nil {
		return s, err
	}
	s.RegistryHost, s.ImportsByIdentity = s.Engine.RegistryHost(), s.Engine.ImportsByIdentity()
	s.learnConfigSecrets()
	return s, s.installProviders(ctx)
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
	if _, err := s.Workspace.Apply(replacing(ranges, text)); err != nil {
		return err
	}
	return s.Reload()
}

func replacing(ranges []hcl.Range, text string) (overlay plan.Overlay) {
	for _, at := range ranges {
		overlay.Edits = append(overlay.Edits, plan.Edit{Range: at, Text: text})
	}
	return overlay
}

// preventDestroy lists the prevent_destroy values of all modules that may be true.
func (s *Session) preventDestroy() (ranges []hcl.Range) {
	for _, module := range s.Config.Each() {
		ranges = append(ranges, module.PreventDestroy...)
	}
	return ranges
}

// SetVariables resolves the root module's variables and hands them to the engine.
func (s *Session) SetVariables(inputs tfconfig.Inputs) (map[string]cty.Value, error) {
	values, err := s.Config.Root.Values(inputs)
	if err != nil {
		return nil, s.explain(err)
	}
	s.Inputs = inputs
	return values, s.writeVariables(values)
}

func (s *Session) writeVariables(values map[string]cty.Value) error {
	for name, value := range values {
		if s.Config.Root.Variables[name].Sensitive {
			s.Secrets.AddValue(value)
		}
	}
	s.variables = values
	data, err := workspace.VariablesFile(values)
	if err != nil {
		return fmt.Errorf("writing the variables: %w", err)
	}
	return s.Workspace.WriteLast(".auto.tfvars.json", data)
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
