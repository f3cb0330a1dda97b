package advice

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

// describeAddedKeys names the labels or tags that the provider plans by default. Nothing in
// the configuration shows where they come from.
func describeAddedKeys(t *target) string {
	imported, _ := t.change.Change.Before.(values)
	planned, _ := t.change.Change.After.(values)
	settings := providers.For(t.change.ProviderName).AddedKeys
	var sentences []string
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		names := where(t.changedArguments(), func(name string) bool {
			before, _ := imported[name].(values)
			after, _ := planned[name].(values)
			return before[key] == nil && after[key] != nil
		})
		if len(names) > 0 {
			sentences = append(sentences, fmt.Sprintf("The provider itself adds %q to %s. That is its default, "+
				"so it is not in the provider block, and %s = false turns it off.", key, list(names), settings[key]))
		}
	}
	if name := t.holderOfPlannedKeys(); name != "" && len(sentences) > 0 {
		sentences = append(sentences, fmt.Sprintf("The live object already has all the planned values, as %s shows.", name))
	}
	return paragraph(sentences...)
}

// changedArguments lists the top-level names of the paths that the target's plan changes.
func (t *target) changedArguments() []string {
	return lo.Uniq(lo.Map(t.delta.Causes(), func(c diff.Change, _ int) string { return topName(c.Path.String()) }))
}

// holderOfPlannedKeys gives the attribute in which the import has read every entry that the
// plan adds, or "". It is "" too if the plan does anything but add entries to maps.
func (t *target) holderOfPlannedKeys() string {
	imported, _ := t.change.Change.Before.(values)
	planned, _ := t.change.Change.After.(values)
	holds := func(whole, part any) bool {
		entries, isMap := whole.(values)
		wanted, _ := part.(values)
		return isMap && lo.EveryBy(lo.Keys(wanted), func(key string) bool { return reflect.DeepEqual(entries[key], wanted[key]) })
	}
	holder, _ := lo.Find(slices.Sorted(maps.Keys(imported)), func(holder string) bool {
		return lo.EveryBy(t.changedArguments(), func(name string) bool {
			return holds(planned[name], imported[name]) && holds(imported[holder], planned[name])
		})
	})
	return holder
}
