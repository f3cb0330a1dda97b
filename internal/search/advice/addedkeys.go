package advice

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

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
			sentences = append(sentences,
				fmt.Sprintf("The provider itself adds %q to %s.", key, list(names)),
				"That is its default, so it is not in the provider block. "+settings[key]+" = false turns it off.")
		}
	}
	return paragraph(sentences...)
}

// describeLiveEntries says that the live object has the labels or tags that the plan adds.
func describeLiveEntries(t *target) string {
	names := t.liveArguments()
	if len(names) == 0 {
		return ""
	}
	holders := lo.Uniq(lo.Map(names, func(name string, _ int) string { return t.search.draft.holderOf(name) }))
	return "The live object already has the planned values of " + list(names) + ". " +
		"The import puts them only in " + list(holders) + "."
}

// liveArguments lists the changed arguments whose planned values the live object has already.
func (t *target) liveArguments() []string {
	return where(t.changedArguments(), func(name string) bool {
		return t.search != nil && t.search.draft.holderOf(name) != ""
	})
}

// changedArguments lists the top-level names of the paths that the target's plan changes.
func (t *target) changedArguments() []string {
	return lo.Uniq(lo.Map(t.delta.Causes(), func(c diff.Change, _ int) string { return topName(c.Path.String()) }))
}

// holderOf is for a map to which the plan only adds entries. It gives the read-only attribute of a
// like name in which the import has put all those entries, as effective_labels is for labels, or "".
func (d *draft) holderOf(name string) string {
	planned, _ := d.planned[name].(values)
	imported, _ := d.imported[name].(values)
	if len(planned) <= len(imported) || !hasEntries(planned, imported) {
		return ""
	}
	lastWord := name[strings.LastIndex(name, "_")+1:]
	holder, _ := lo.Find(slices.Sorted(maps.Keys(d.schema.Attributes)), func(other string) bool {
		entries, _ := d.imported[other].(values)
		schema := d.schema.Attributes[other]
		return !schema.Optional && !schema.Required && strings.Contains(other, lastWord) && hasEntries(entries, planned)
	})
	return holder
}

func hasEntries(whole, part values) bool {
	return lo.EveryBy(lo.Keys(part), func(key string) bool { return reflect.DeepEqual(whole[key], part[key]) })
}
