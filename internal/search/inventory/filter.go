package inventory

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
)

// Validate fails for a glob that is malformed.
func (o Options) Validate() error {
	for _, glob := range slices.Concat(o.Types, o.ExcludeTypes) {
		if _, err := path.Match(glob, ""); err != nil {
			return fmt.Errorf("%q is not a pattern for resource types: %w", glob, err)
		}
	}
	for _, glob := range o.UnusedRegions {
		if _, err := path.Match(glob, ""); err != nil {
			return fmt.Errorf("%q is not a pattern for regions: %w", glob, err)
		}
	}
	return nil
}

// validateFor also fails for a glob that selects nothing, which would pass for an empty account.
func (o Options) validateFor(walks []*walk) error {
	if err := o.Validate(); err != nil {
		return err
	}
	var all, listable []string
	for _, w := range walks {
		all, listable = slices.AppendSeq(all, maps.Keys(w.schemas.Resources)), append(listable, w.types...)
	}
	for _, glob := range o.Types {
		matches := func(typeName string) bool { return matchesAny([]string{glob}, typeName) }
		if !slices.ContainsFunc(all, matches) {
			return fmt.Errorf("no resource type of the providers matches %q", glob)
		}
		if !slices.ContainsFunc(listable, matches) {
			return fmt.Errorf("%s is never listed, since its objects are adopted under another type", glob)
		}
	}
	return nil
}

func matchesAny(globs []string, typeName string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		matched, _ := path.Match(glob, typeName) // A malformed glob matches nothing.
		return matched
	})
}

// selectsType takes a type and its ancestors, the nearest first. A type that is named in full is
// selected even if its parent is excluded.
func (o Options) selectsType(lineage []string) bool {
	for _, typeName := range lineage {
		if matchesAny(o.ExcludeTypes, typeName) {
			return false
		}
		if slices.Contains(o.Types, typeName) {
			return true
		}
	}
	return len(o.Types) == 0 || slices.ContainsFunc(lineage, func(t string) bool { return matchesAny(o.Types, t) })
}

// selectsTags reports whether the object or one of its ancestors has all the wanted tags.
func (o Options) selectsTags(object *Object) bool {
	if len(o.Tags) == 0 {
		return true
	}
	tags := cloud.TagsOf(object.Value, cloud.AllTags)
	for key, want := range o.Tags {
		if value, found := tags[key]; !found || value != want {
			return object.Parent != nil && o.selectsTags(object.Parent)
		}
	}
	return true
}
