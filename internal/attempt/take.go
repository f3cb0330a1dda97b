package attempt

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/record/archive"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// Inspect validates the recording's takes, and notes their providers. It returns
// the names of their variables.
func (r *Recorded) Inspect() (variables []string, err error) {
	for _, take := range r.Folder.Takes {
		configs, err := take.Validate()
		if err != nil {
			return nil, err
		}
		for _, config := range configs {
			requirements, err := config.Required()
			if err != nil {
				return nil, err
			}
			r.Requirements = append(r.Requirements, requirements...)
			variables = slices.AppendSeq(variables, maps.Keys(config.Root.Variables))
		}
	}
	return variables, nil
}

// SessionOptions chooses a take, and gives the options of a session on it. They
// always use the host, through which alone a provider gets its own environment.
func (r *Recorded) SessionOptions(s *Shared, spec Spec) (options session.Options, err error) {
	options = s.SessionOptions(spec)
	if spec.Err != nil {
		return options, spec.Err
	}
	if r.Take, err = r.chooseTake(options.Providers); err != nil {
		return options, err
	}
	options.Dir, options.Engine = r.Take.RootDir(), cmp.Or(spec.Engine, r.Take.Engine)
	options.DefaultProviders, options.Locks, options.NoHost = map[string]string{}, tfconfig.Locks{}, false
	for source, releases := range r.Take.Providers {
		if releases[0] != archive.LocalBuild {
			options.DefaultProviders[source] = releases[0]
		}
	}
	return options, nil
}

// chooseTake picks a take by the releases that are asked for. It refuses a
// provider that only the recording has chosen, since a provider is a program that would run here.
func (r *Recorded) chooseTake(choices map[string]string) (*archive.Take, error) {
	names := slices.Sorted(maps.Keys(choices))
	var wanted []archive.Release
	for _, required := range r.Requirements {
		source := tfconfig.Name(required.Source)
		// The recording says what a short name stands for. That does not matter if only local builds run.
		named, released := false, !slices.ContainsFunc(names, required.Matches)
		choose := func(name, choice string) {
			if required.Matches(name) {
				wanted = append(wanted, archive.Release{Source: source, Choice: choice})
				named = named || strings.EqualFold(name, source) || name == required.Source.String()
				released = released || session.IsRelease(choice)
			}
		}
		for _, name := range names {
			choose(name, choices[name])
		}
		if r.Upgrade != nil {
			choose(r.Upgrade.Provider, r.Upgrade.To)
		}
		if released && !named && !providers.For(source).IsTrusted() {
			return nil, fmt.Errorf("the recording asks for the provider %s, which would run on this machine; "+
				"if you trust it, name it by that whole source, as in --provider %[1]s=%s",
				source, cmp.Or(append(slices.Clip(r.Folder.Takes[0].Providers[source]), "VERSION")...))
		}
	}
	take := r.Folder.Choose(wanted)
	for _, source := range slices.Sorted(maps.Keys(take.Providers)) {
		if take.Providers[source][0] == archive.LocalBuild && !slices.ContainsFunc(wanted, func(release archive.Release) bool { return release.Source == source }) {
			return nil, fmt.Errorf("it was recorded with a local build of %s; name one, or a release, with --provider", source)
		}
	}
	return take, nil
}
