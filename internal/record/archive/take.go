package archive

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
	tfaddr "github.com/hashicorp/terraform-registry-address"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
)

// Release is a provider's source, such as "hashicorp/aws", with a version,
// "latest" or the path of a local build.
type Release struct{ Source, Choice string }

// Choose picks the take that suits some releases best; the earlier ones count
// most. A take suits a release best if it was recorded with it, and next if with
// the nearest one below, whose state the release can read.
func (f *Folder) Choose(wanted []Release) *Take {
	takes := f.Takes
	for _, want := range wanted {
		recorded := lo.FlatMap(takes, func(t *Take, _ int) []string { return t.Providers[want.Source] })
		if len(recorded) > 0 {
			best := nearest(recorded, want.Choice)
			takes = slices.DeleteFunc(slices.Clone(takes), func(t *Take) bool { return !slices.Contains(t.Providers[want.Source], best) })
		}
	}
	return takes[0]
}

func nearest(releases []string, choice string) string {
	slices.SortFunc(releases, compareReleases)
	best := releases[0]
	for _, release := range releases {
		if compareReleases(release, choice) <= 0 {
			best = release
		}
	}
	return best
}

// compareReleases takes what is no version, such as a local build, for the newest.
func compareReleases(a, b string) int {
	first, errFirst := version.NewSemver(a)
	second, errSecond := version.NewSemver(b)
	switch {
	case errFirst != nil && errSecond != nil:
		return 0
	case errFirst != nil:
		return 1
	case errSecond != nil:
		return -1
	}
	return first.Compare(second)
}

// Values decodes the variables.
func (t *Take) Values() (map[string]cty.Value, error) {
	values := map[string]cty.Value{}
	for name, raw := range t.Variables {
		var value ctyjson.SimpleJSONValue
		if err := value.UnmarshalJSON(raw); err != nil {
			return nil, damaged(filepath.Join(t.Dir, takeFile), "the variable "+name+": "+err.Error())
		}
		values[name] = value.Value
	}
	return values, nil
}

// State reads the state that the first plan starts from. The engines have
// different default registries, so it names providers as they are given.
func (t *Take) State(providers []tfaddr.Provider) (*tfstate.State, error) {
	path := filepath.Join(t.Dir, stateFile)
	var raw json.RawMessage
	if err := readJSON(path, &raw); err != nil {
		return nil, err
	}
	state, err := tfstate.Parse(raw)
	if err != nil {
		return nil, damaged(path, err.Error())
	}
	for i := range state.Resources {
		for _, source := range providers {
			for _, registry := range []string{"registry.terraform.io", "registry.opentofu.org"} {
				address := &state.Resources[i].Provider
				*address = strings.Replace(*address, `["`+registry+"/"+tfconfig.Name(source)+`"]`, `["`+source.String()+`"]`, 1)
			}
		}
	}
	return state, nil
}
