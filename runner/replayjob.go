package runner

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/session"
	"github.com/tfroundtrip/tfroundtrip/internal/record/archive"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// inspectRecording is inspect for a recording, which never needs approval.
func (j *job) inspectRecording() (err error) {
	if j.recording, err = archive.Open(j.scenario.Dir); err != nil {
		return err
	}
	return j.inspectTakes()
}

func (j *job) inspectTakes() error {
	for _, take := range j.recording.Takes {
		configs, err := take.Vet()
		if err != nil {
			return err
		}
		for _, config := range configs {
			requirements, err := config.Requirements("registry.terraform.io")
			if err != nil {
				return err
			}
			j.requirements = append(j.requirements, requirements...)
			j.variables = slices.AppendSeq(j.variables, maps.Keys(config.Root.Variables))
		}
	}
	return nil
}

// chooseTake picks a take by the releases that are asked for. It refuses a
// provider that only the recording has chosen, as that is a program too.
func (w *shared) chooseTake(j *job, upgrade *result.Upgrade) (*archive.Take, error) {
	choices := merged(w.Providers, j.providers)
	names := slices.Sorted(maps.Keys(choices))
	var wanted []archive.Release
	for _, r := range j.requirements {
		source := tfconfig.Name(r.Source)
		// The recording says what a short name stands for. That does not matter if only local builds run.
		named, released := false, !slices.ContainsFunc(names, r.Matches)
		choose := func(name, choice string) {
			if r.Matches(name) {
				wanted = append(wanted, archive.Release{Source: source, Choice: choice})
				named = named || strings.EqualFold(name, source) || name == r.Source.String()
				released = released || session.IsRelease(choice)
			}
		}
		for _, name := range names {
			choose(name, choices[name])
		}
		if upgrade != nil {
			choose(upgrade.Provider, upgrade.To)
		}
		if released && !named && !archive.Familiar(source) {
			return nil, fmt.Errorf("the recording asks for the provider %s, which would run on this machine; "+
				"if you trust it, name it by that whole source, as in --provider %[1]s=%s",
				source, cmp.Or(append(slices.Clip(j.recording.Takes[0].Providers[source]), "VERSION")...))
		}
	}
	take := j.recording.Choose(wanted)
	for _, source := range slices.Sorted(maps.Keys(take.Providers)) {
		if take.Providers[source][0] == archive.LocalBuild && !slices.ContainsFunc(wanted, func(r archive.Release) bool { return r.Source == source }) {
			return nil, fmt.Errorf("it was recorded with a local build of %s; name one, or a release, with --provider", source)
		}
	}
	return take, nil
}

// takeOptions always use the host, through which alone a provider gets its own environment.
func (w *shared) takeOptions(j *job, take *archive.Take, work string) session.Options {
	defaults := map[string]string{}
	for source, releases := range take.Providers {
		if releases[0] != archive.LocalBuild {
			defaults[source] = releases[0]
		}
	}
	options := w.sessionOptions(take.RootDir(), work, cmp.Or(j.engine, take.Engine), defaults)
	options.Providers, options.Locks, options.NoHost = merged(options.Providers, j.providers), tfconfig.Locks{}, false
	return options
}

// jobOptions are those of a job's session, whether or not it is a recording.
func (w *shared) jobOptions(j *job, work string) (session.Options, error) {
	if !j.scenario.Recording {
		options := w.sessionOptions(j.scenario.Dir, work, j.engine, j.scenario.Providers)
		options.Providers = merged(options.Providers, j.providers)
		return options, nil
	} else if j.err != nil {
		return session.Options{}, j.err
	}
	take, err := w.chooseTake(j, nil)
	if err != nil {
		return session.Options{}, err
	}
	return w.takeOptions(j, take, work), nil
}
