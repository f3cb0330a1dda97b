package session

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/apparentlymart/go-versions/versions"
	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2/hclwrite"
	tfaddr "github.com/hashicorp/terraform-registry-address"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/install"
	"github.com/tfroundtrip/tfroundtrip/internal/exec/workspace"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// LocalBuild stands for the version of a provider that was given as a path.
const LocalBuild = "local"

func (s *Session) requirements() ([]tfconfig.Requirement, error) {
	all, err := s.Config.Requirements(s.Engine.RegistryHost())
	return all, s.explain(err)
}

// InstallProviders installs what Options.DeferProviders has put off.
func (s *Session) InstallProviders(ctx context.Context) error {
	s.options.DeferProviders = false
	return s.installProviders(ctx)
}

func (s *Session) installProviders(ctx context.Context) error {
	if s.options.DeferProviders {
		return nil
	}
	requirements, err := s.requirements()
	if err != nil {
		return err
	}
	locks := s.options.Locks
	if locks == nil {
		if locks, err = tfconfig.ReadLocks(s.Workspace.Source); err != nil {
			return err
		}
	}
	for _, r := range requirements {
		if slices.ContainsFunc(s.Providers, func(p install.Provider) bool { return p.Source == r.Source }) {
			continue
		}
		var provider install.Provider
		if choice := cmp.Or(s.choiceFor(r, s.options.Providers), s.choiceFor(r, s.options.DefaultProviders)); choice != "" {
			provider, err = s.chosen(ctx, r, choice)
		} else {
			provider, err = s.required(ctx, r, locks)
		}
		if err != nil {
			return err
		}
		s.Providers = append(s.Providers, provider)
	}
	return nil
}

// choiceFor gives the release that choices name for a provider, or "". A provider has
// several names, so two choices can disagree.
func (s *Session) choiceFor(r tfconfig.Requirement, choices map[string]string) string {
	var used string
	for _, name := range slices.Sorted(maps.Keys(choices)) {
		switch {
		case !r.Matches(name):
		case used == "":
			used = name
		case choices[name] != choices[used]:
			s.Note(fmt.Sprintf("%s and %s name the same provider, so %[2]s=%[3]s was not used.", used, name, choices[name]))
		}
	}
	return choices[used]
}

// required installs what the constraints and the lock file ask for. An engine
// checks neither for a provider that it is handed, so they are checked here.
func (s *Session) required(ctx context.Context, r tfconfig.Requirement, locks tfconfig.Locks) (install.Provider, error) {
	at := s.Location(r.Range)
	request := install.ProviderRequest{Source: r.Source, Constraints: r.Constraints, RootDir: s.Workspace.Source, DataDir: s.DataDir()}
	if lock, locked := locks.Find(r.Source); locked {
		if !allows(r.Constraints, lock.Version) {
			return install.Provider{}, fmt.Errorf("%s:%d: %s locks %s at %s, which does not meet %q; run init -upgrade, or choose a version with --provider",
				at.File, at.Line, tfconfig.LockFile, tfconfig.Name(r.Source), lock.Version, r.Constraints)
		}
		request.Constraints, request.Hashes = lock.Version, lock.Hashes
	}
	provider, err := s.options.Cache.Provider(ctx, s.Engine, request)
	if err != nil {
		return provider, fmt.Errorf("%s:%d: %w", at.File, at.Line, err)
	}
	return provider, nil
}

func allows(constraints, release string) bool {
	if constraints == "" {
		return true
	}
	allowed, err := versions.MeetingConstraintsStringRuby(constraints)
	v, versionErr := versions.ParseVersion(release)
	return err == nil && versionErr == nil && allowed.Has(v)
}

// IsRelease tells a version or "latest" from the path of a local build.
func IsRelease(choice string) bool {
	_, err := version.NewSemver(choice)
	return err == nil || choice == "latest"
}

// fetch installs a version, "latest" or a local build.
func (s *Session) fetch(ctx context.Context, r tfconfig.Requirement, choice string) (provider install.Provider, err error) {
	switch {
	case choice == "latest":
		provider, err = s.options.Cache.Provider(ctx, s.Engine, install.ProviderRequest{Source: r.Source})
	case IsRelease(choice):
		exact := version.Must(version.NewSemver(choice)).String()
		provider, err = s.options.Cache.Provider(ctx, s.Engine, install.ProviderRequest{Source: r.Source, Constraints: exact})
	default:
		provider, err = s.options.Cache.LocalProvider(r.Source, choice)
		s.local[provider.Key] = true
	}
	return provider, err
}

// Fetch installs a provider for a later UseProvider, and gives the choice that
// names exactly it.
func (s *Session) Fetch(ctx context.Context, name, choice string) (string, error) {
	r, err := s.Requirement(name)
	if err != nil {
		return "", err
	}
	provider, err := s.fetch(ctx, r, choice)
	return s.Choice(provider), err
}

// chosen is fetch, and lifts the pins that might refuse the provider.
func (s *Session) chosen(ctx context.Context, r tfconfig.Requirement, choice string) (install.Provider, error) {
	provider, err := s.fetch(ctx, r, choice)
	if err != nil {
		return provider, err
	}
	// An earlier edit may have moved the pins.
	current, err := s.Requirement(r.Source.String())
	if err != nil {
		return provider, err
	}
	return provider, s.Edit(current.Pins, `"`+mirrorVersion(provider)+`"`)
}

// Requirement finds a provider by a local name or its source.
func (s *Session) Requirement(name string) (tfconfig.Requirement, error) {
	all, err := s.requirements()
	if err != nil {
		return tfconfig.Requirement{}, err
	}
	if i := slices.IndexFunc(all, func(r tfconfig.Requirement) bool { return r.Matches(name) }); i >= 0 {
		return all[i], nil
	}
	return tfconfig.Requirement{}, fmt.Errorf("the configuration uses no provider called %q", name)
}

// LocalName gives a module's local name for a provider, and declares one if it
// has none. A provider that is new to the session is installed, for the next Start.
func (s *Session) LocalName(ctx context.Context, module *tfconfig.Module, source tfaddr.Provider) (string, error) {
	if name, found := module.ProviderName(source, s.Engine.RegistryHost()); found {
		return name, nil
	}
	name := "tfroundtrip-" + source.Namespace + "-" + source.Type
	file := hclwrite.NewEmptyFile()
	file.Body().AppendNewBlock("terraform", nil).Body().AppendNewBlock("required_providers", nil).Body().
		SetAttributeValue(name, cty.ObjectVal(map[string]cty.Value{"source": cty.StringVal(source.String())}))
	if err := os.WriteFile(filepath.Join(module.Dir, "zz_"+name+"_override.tf"), file.Bytes(), 0o600); err != nil {
		return "", err
	}
	if err := s.Reload(); err != nil {
		return "", err
	}
	return name, s.installProviders(ctx)
}

// Provider finds the installed provider with a local name or source.
func (s *Session) Provider(name string) (install.Provider, error) {
	r, err := s.Requirement(name)
	if err != nil {
		return install.Provider{}, err
	}
	return s.Providers[slices.IndexFunc(s.Providers, func(p install.Provider) bool { return p.Source == r.Source })], nil
}

// UseProvider swaps one provider for a version, "latest" or a local build, and
// starts the session again. When the provider cannot be installed, the session
// stays as it was.
func (s *Session) UseProvider(ctx context.Context, name, choice string) (install.Provider, error) {
	r, err := s.Requirement(name)
	if err != nil {
		return install.Provider{}, err
	}
	i := slices.IndexFunc(s.Providers, func(p install.Provider) bool { return p.Source == r.Source })
	if s.Started() && s.Choice(s.Providers[i]) == choice {
		return s.Providers[i], nil
	}
	provider, err := s.chosen(ctx, r, choice)
	if err != nil {
		return provider, err
	}
	s.Stop()
	s.options.Cache.Release(s.Providers[i])
	s.Providers[i] = provider
	// A fresh copy must run the same release.
	s.options.Providers = lo.OmitBy(s.options.Providers, func(other, _ string) bool { return r.Matches(other) })
	s.options.Providers[r.Source.String()] = s.Choice(provider)
	return provider, s.Start(ctx, s.start)
}

// Choice is what UseProvider takes to get the same provider again.
func (s *Session) Choice(p install.Provider) string {
	if s.local[p.Key] {
		return p.Binary
	}
	return p.Version
}

// Versions maps each provider's short source to the version that runs.
func (s *Session) Versions() map[string]string {
	return lo.Associate(s.Providers, func(p install.Provider) (string, string) {
		return tfconfig.Name(p.Source), cmp.Or(p.Version, LocalBuild)
	})
}

// ProviderOf finds the provider of a resource; the zero value is none.
func (s *Session) ProviderOf(addr string) install.Provider {
	source, _ := s.Config.ResourceProvider(addr, s.Engine.RegistryHost())
	provider, _ := lo.Find(s.Providers, func(p install.Provider) bool { return p.Source == source })
	return provider
}

func mirrorVersion(p install.Provider) string { return cmp.Or(p.Version, "0.0.1") }

// writeMirror makes the only folder in which init may look for providers, so
// that the engine can run none but ours.
func (s *Session) writeMirror(providers []install.Provider) (string, error) {
	mirror := filepath.Join(s.Workspace.Base, "providers")
	for _, stale := range []string{
		mirror, filepath.Join(s.Workspace.Dir, tfconfig.LockFile), filepath.Join(s.Workspace.Dir, ".terraform", "providers"),
	} {
		if err := os.RemoveAll(stale); err != nil {
			return "", err
		}
	}
	for _, p := range providers {
		dir := filepath.Join(mirror, p.Source.String(), mirrorVersion(p))
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return "", err
		}
		if err := workspace.LinkOrCopy(p.Dir, filepath.Join(dir, runtime.GOOS+"_"+runtime.GOARCH)); err != nil {
			return "", err
		}
	}
	return mirror, os.MkdirAll(mirror, 0o700)
}
