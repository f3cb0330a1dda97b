package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/proc"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/engine"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/host"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/install"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/cliargs"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// The markers are in the environments of the processes of one session, with its
// private folder as their value, so that cleanup can find those that outlive us.
const (
	runMarker = "TFROUNDTRIP_RUN"
	// engineMarker is only in the engine and in what the engine starts.
	engineMarker = "TFROUNDTRIP_ENGINE_RUN"
)

// lacksProvider matches what init says, and what other commands say with no init,
// of a provider that the engine wants to start itself.
var lacksProvider = regexp.MustCompile(`Failed to query available provider packages|Inconsistent dependency lock file`)

const providerNotTaken = "the engine did not take a provider from the host"

// StartOptions give the environment of the engine and the providers.
type StartOptions struct {
	// Env is the whole environment.
	Env []string
	// ProviderEnv, if set, changes the environment of one provider, named as
	// "hashicorp/aws". It takes the host, so nothing falls back on the plain engine.
	ProviderEnv func(provider string, env []string) []string
	// MayFallBack lets the plain engine take over even though ProviderEnv is set, which is then not used.
	MayFallBack bool
	// ProviderBlock, if set, changes a provider's block as ProviderEnv does its
	// environment. dir is the provider's working folder.
	ProviderBlock func(provider, dir string, block cty.Value) (cty.Value, error)
	// BlockEnv, if set besides ProviderBlock, gives the environment for one provider block,
	// or nil for that of ProviderEnv.
	BlockEnv func(provider string, block cty.Value) []string
	// Hosts, if set, lists the hosts that the providers are waiting for. Any goroutine may call it.
	Hosts func() []string
	// Types are resource types in use that the configuration does not name.
	Types []string
	// AllTypes keeps the schemas of the types that are not in use too.
	AllTypes bool
	// CallLimit is that of host.Config. The plain engine has none.
	CallLimit time.Duration
}

// Start serves the providers and initialises the copy.
func (s *Session) Start(ctx context.Context, options StartOptions) error {
	if s.options.DeferProviders {
		if err := s.InstallProviders(ctx); err != nil {
			return err
		}
	}
	s.start = options
	s.Secrets.AddEnv(options.Env)
	if s.options.NoHost {
		return s.startPlain(ctx)
	}
	err := s.startHosted(ctx)
	var failure *engine.Failure
	switch {
	case errors.Is(err, host.ErrUnsupported):
		return s.fallBack(ctx, err.Error())
	case errors.As(err, &failure) && lacksProvider.MatchString(failure.Stderr):
		return s.fallBack(ctx, providerNotTaken)
	}
	return s.explain(err)
}

func (s *Session) fallBack(ctx context.Context, why string) error {
	if s.start.ProviderEnv != nil && !s.start.MayFallBack {
		return errors.New("the provider host is needed, but " + why)
	}
	s.Stop()
	s.Note("The plain engine was used, because " + why + ".")
	s.options.NoHost = true
	return s.startPlain(ctx)
}

func (s *Session) startHosted(ctx context.Context) (err error) {
	config := host.Config{Dir: s.Workspace.Dir, SchemaDir: s.options.Cache.SchemaDir(), Types: s.types(), ReadOnly: true, CallLimit: s.start.CallLimit}
	config.BeforeCall = s.copyNamedFiles
	for _, p := range s.Providers {
		name, env := tfconfig.Name(p.Source), s.processEnv(s.start.Env)
		if s.start.ProviderEnv != nil {
			env = s.start.ProviderEnv(name, env)
		}
		hosted := host.Provider{Source: p.Source.String(), Name: name, Version: s.Versions()[name], Binary: p.Binary, Key: p.Key, Env: env}
		if edit := s.start.ProviderBlock; edit != nil {
			hosted.EditBlock = func(block cty.Value) (cty.Value, error) { return edit(name, config.Dir, block) }
		}
		if blockEnv := s.start.BlockEnv; blockEnv != nil {
			hosted.EnvFor = func(block cty.Value) []string {
				if own := blockEnv(name, block); own != nil {
					return own
				}
				return env
			}
		}
		config.Providers = append(config.Providers, hosted)
	}
	if s.host, err = host.Start(ctx, config); err != nil {
		return err
	}
	s.Clock.update(func(w *work) { w.pending = s.host.Pending })
	// The engine's heap grows with the user's state, so its limit follows the machine.
	engineConfig := s.engineConfig(proc.RelaxGC(s.start.Env, strconv.FormatUint(max(proc.AvailableMemory()/4, 1<<30), 10)))
	if threads := s.options.EngineThreads; threads > 0 && cliargs.Getenv(s.start.Env, "GOMAXPROCS") == "" {
		engineConfig.Env = append(engineConfig.Env, "GOMAXPROCS="+strconv.Itoa(threads))
	}
	engineConfig.Reattach, engineConfig.StopProviders = s.host.Reattach(), s.killHostedProviders
	// With nothing to install from, an engine that passes the host by fails.
	return s.initialise(ctx, engineConfig, nil)
}

func (s *Session) startPlain(ctx context.Context) error {
	if s.start.ProviderEnv != nil && !s.start.MayFallBack {
		return errNoHost
	}
	if err := s.Workspace.PrepareForUnseenCalls(); err != nil {
		return err
	}
	// The rest of the user's CLI configuration could swap a provider by dev_overrides,
	// or put ours into the user's plugin cache.
	login, tokens := s.options.Cache.LoginConfig(s.Engine.Kind)
	for _, token := range tokens {
		s.Secrets.AddValue(cty.StringVal(token))
	}
	cliConfig := filepath.Join(s.Workspace.Base, "login.tfrc")
	if err := os.WriteFile(cliConfig, []byte(login), 0o600); err != nil {
		return err
	}
	config := s.engineConfig(append(slices.Clip(s.start.Env), "TF_CLI_CONFIG_FILE="+cliConfig))
	config.StopProviders = s.killPlainProviders
	if s.Engine.Kind == install.Tofu {
		config.ErrorLog = s.errorLog()
	}
	if err := s.initialise(ctx, config, s.Providers); err != nil {
		return s.explain(err)
	}
	// The user's hashes were checked at install. Those that init has just taken
	// would only have the engine hash the same binaries again for each command.
	return tfconfig.DropHashes(s.Workspace.Dir)
}

func (s *Session) errorLog() string { return filepath.Join(s.Workspace.Base, "providers.log") }

func (s *Session) engineConfig(env []string) engine.Config {
	base := s.Workspace.Base
	return engine.Config{
		Binary: s.Engine.Path, Dir: s.Workspace.Dir, Private: base, Parallelism: s.options.Parallelism, Observe: s.observe,
		Env: append(s.processEnv(env), engineMarker+"="+base), Excuse: s.excuseInputs,
	}
}

// processEnv adds to env what each engine and provider of the session gets.
func (s *Session) processEnv(env []string) []string {
	var providerFiles []string
	for _, module := range s.Config.Each() {
		for _, block := range module.ProviderBlocks {
			providerFiles = append(providerFiles, block.Range.Filename)
		}
	}
	variables := map[string]cty.Value{}
	for name, variable := range s.Config.Root.Variables {
		if value, given := s.variables[name]; given {
			variables[name] = value
		} else if variable.Default != cty.NilVal {
			variables[name] = variable.Default
		}
	}
	env = s.logins.Env(env, s.options.Dir, slices.Compact(providerFiles), variables)
	return append(slices.Clip(env), runMarker+"="+s.Workspace.Base)
}

func (s *Session) initialise(ctx context.Context, config engine.Config, providers []install.Provider) error {
	mirror, err := s.writeMirror(providers)
	if err != nil {
		return err
	}
	if backend := s.Config.Root.Backend; backend != nil && (backend.Type != "local" || !s.Workspace.Wrote(backend.Range.Filename)) {
		at := s.Location(backend.Range)
		return fmt.Errorf("%s:%d: refusing to start an engine on this backend", at.File, at.Line)
	}
	if encryption := cliargs.Getenv(config.Env, "TF_ENCRYPTION"); encryption != "" {
		config.Env = append(config.Env, "TF_ENCRYPTION="+tfconfig.WithoutStateEncryption(encryption))
	}
	if s.reader, err = engine.NewReader(config); err != nil {
		return err
	}
	// Init sets up providers, modules and the backend. Many roots need none of that under the host.
	if root := s.Config.Root; s.host == nil || len(root.Calls) > 0 || root.Backend != nil {
		if err := s.reader.Init(ctx, mirror); err != nil {
			return err
		}
	}
	// Which backend wins among override files is the engine's decision.
	if backend, err := tfconfig.ReadBackend(filepath.Join(s.Workspace.Dir, ".terraform")); err != nil {
		return err
	} else if backend != nil && (backend.Type != "local" || backend.Config.Path != "") {
		s.Stop()
		return fmt.Errorf("refusing to continue: the private copy would use the %s backend of the original", backend.Type)
	}
	return nil
}

// types is nil for all types.
func (s *Session) types() []string {
	if s.start.AllTypes {
		return nil
	}
	return append(s.Config.Types(), s.start.Types...)
}

// RestartProviders ends the provider processes, so that nothing they remember can
// hide drift. The plain engine starts new ones for each command anyway.
func (s *Session) RestartProviders() {
	if s.host != nil {
		s.host.Restart()
	}
}

func (s *Session) killHostedProviders() {
	s.killed.Store(true)
	s.host.Kill()
}

// Stop ends all processes of the session. Start may follow.
func (s *Session) Stop() {
	if s.host != nil {
		s.Clock.addCalls(s.host.Calls())
		s.host.Close()
		s.Clock.update(func(w *work) { w.pending = nil })
	}
	if s.reader != nil && s.host == nil {
		s.killPlainProviders()
	}
	s.host, s.reader, s.schemas = nil, nil, nil
}

// killPlainProviders ends the providers that this session's engine started.
func (s *Session) killPlainProviders() {
	_ = kill(enginePlugins(s.Workspace.Base)) // They may have ended meanwhile.
}

// explain points an error at the user's files rather than their copies.
func (s *Session) explain(err error) error {
	var failure *engine.Failure
	switch {
	case err == nil || s.Workspace == nil:
		return err
	case errors.As(err, &failure) && len(failure.Errors) > 0:
		return errors.New(plan.Explain(s.problems(failure.Outcome)))
	}
	text := strings.ReplaceAll(err.Error(), tfconfig.Display(s.Workspace.Dir)+"/", strings.TrimPrefix(tfconfig.Display(s.Workspace.Source)+"/", "./"))
	if text = s.Workspace.Unmirror(text); text != err.Error() {
		return errors.New(text)
	}
	return err
}
