package advice

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/origin"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
)

// providerSetting is an argument or a nested block of a provider block.
type providerSetting struct {
	name    string
	removal origin.Change
	// paths are what a target's plan no longer changes without the setting.
	paths []string
}

// askProviders finds the changes that come from a provider block, such as a default tag,
// by planning with one setting left out. Nothing is imported or refreshed for that.
func (r *round) askProviders(ctx context.Context) {
	var settings []providerSetting
	suspects := map[string][]*target{}
	for _, t := range where(r.targets, func(t *target) bool { return t.screened != nil && !t.fixed() }) {
		for _, s := range r.suspectSettings(t) {
			if suspects[s.removal.Key()] == nil {
				settings = append(settings, s)
			}
			suspects[s.removal.Key()] = append(suspects[s.removal.Key()], t)
		}
	}
	for _, s := range settings[:min(len(settings), providerBudget)] {
		var addresses []string
		for _, t := range suspects[s.removal.Key()] {
			addresses = append(addresses, t.address())
		}
		request := plan.Request{State: r.snapshot.State, NoRefresh: true, Targets: verify.TargetArgs(addresses)}
		request.Edits = plan.RemoveImports(r.Root.Config.Root.Imports)
		without, err := r.planChanges(ctx, request, append(changesOf(r.confirmed), s.removal))
		if err != nil || without.snapshot == nil {
			continue
		}
		for _, t := range suspects[s.removal.Key()] {
			left := without.snapshot.Deltas[t.address()].Changes
			s.paths = where(t.unfixed(), func(path string) bool { return !changesPath(left, path) })
			if without.snapshot.Changes[t.address()] != nil && len(s.paths) > 0 && t.setting == nil {
				t.setting = &providerSetting{name: s.name, removal: s.removal, paths: s.paths}
			}
		}
	}
}

// unfixed lists the paths that the target's plan changes after its confirmed edit, if any.
func (t *target) unfixed() []string {
	if t.fix.isConfirmed() {
		return t.fix.remaining
	}
	var paths []string
	for _, c := range t.delta.Causes() {
		paths = append(paths, c.Path.String())
	}
	return paths
}

// suspectSettings lists the settings that hold a value which the plan gives the target,
// under the same name. No other is ever left out: without its endpoint or its role, a
// provider would turn to another host or account.
func (r *round) suspectSettings(t *target) []providerSetting {
	provider, err := t.object.Provider()
	if err != nil {
		return nil
	}
	planned := map[string]cty.Value{}
	after, _ := t.change.Change.After.(values)
	for _, c := range t.delta.Causes() {
		if len(c.Path) > 0 && !c.Sensitive {
			planned[c.Path[0].Name] = fromJSON(after[c.Path[0].Name])
		}
	}
	var settings []providerSetting
	add := func(name string, suspect bool, removals []origin.Option) {
		if suspect && len(removals) > 0 && len(removals[0]) == 1 {
			settings = append(settings, providerSetting{name: name, removal: removals[0][0]})
		}
	}
	for _, block := range r.tracer.Providers(provider.Module, provider.Alias) {
		for _, name := range slices.Sorted(maps.Keys(block.Syntax.Body.Attributes)) {
			add(name, givesPlannedValue(name, block.Value(name), planned), block.Omit(name))
		}
		for _, name := range block.NestedTypes() {
			nested, _ := block.Nested(name)
			for _, inner := range nested {
				for _, argument := range slices.Sorted(maps.Keys(inner.Syntax.Body.Attributes)) {
					value := inner.Value(argument)
					add(name, isMap(value) && givesPlannedValue(argument, value, planned), inner.Omit(argument))
				}
			}
		}
	}
	return settings
}

func isMap(value cty.Value) bool {
	return value.IsKnown() && !value.IsNull() && (value.Type().IsMapType() || value.Type().IsObjectType())
}

// givesPlannedValue reports whether a setting shares a key with a planned map, or is a
// planned word of the same name. A word has nothing that a host or a path would have.
func givesPlannedValue(name string, setting cty.Value, planned map[string]cty.Value) bool {
	if secret.IsCredential(name) {
		return false
	}
	if !isMap(setting) {
		return setting.IsKnown() && !setting.IsNull() && setting.Type() == cty.String &&
			!strings.ContainsAny(setting.AsString(), ".:/") && planned[name] != cty.NilVal && planned[name].RawEquals(setting)
	}
	for key, value := range setting.AsValueMap() {
		for _, object := range planned {
			if !isMap(object) {
				continue
			}
			if own, has := object.AsValueMap()[key]; has && (!value.IsKnown() || value.Type() != cty.String || own.RawEquals(value)) {
				return true
			}
		}
	}
	return false
}
