package cause

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/result"
)

var index = regexp.MustCompile(`\[("(?:[^"\\]|\\.)*"|\d+)\]`)

// FlatPath spells a path as the testing library does: rule[0].tags["a"] is rule.0.tags.a.
func FlatPath(path string) string {
	return index.ReplaceAllStringFunc(path, func(step string) string {
		key := step[1 : len(step)-1]
		if unquoted, err := strconv.Unquote(key); err == nil {
			key = unquoted
		}
		return "." + key
	})
}

// FlatKeys lists the keys of the flattened state at which ImportStateVerify would see a finding. It is empty
// if the only difference is null against an empty collection, which that overlooks.
func FlatKeys(f *result.Finding) (keys []string) {
	attributes := attributesOf(f)
	if len(attributes) == 0 {
		return lo.Map(f.Paths, func(path string, _ int) string { return FlatPath(path) })
	}
	for _, a := range attributes {
		if a.Sensitive || a.Unknown {
			keys = append(keys, FlatPath(a.Path))
			continue
		}
		before, after := map[string]string{}, map[string]string{}
		flatten(FlatPath(a.Path), decode(a.Before), before)
		flatten(FlatPath(a.Path), decode(a.After), after)
		keys = append(keys, lo.Filter(lo.UniqKeys(before, after), func(key string, _ int) bool { return before[key] != after[key] })...)
	}
	slices.Sort(keys)
	return keys
}

// flatten takes a decoded JSON value. JSON does not tell a map from a nested block, so both are counted.
func flatten(key string, value any, into map[string]string) {
	switch value := value.(type) {
	case nil:
	case []any:
		for i, element := range value {
			into[key+".#"] = strconv.Itoa(len(value))
			flatten(key+"."+strconv.Itoa(i), element, into)
		}
	case map[string]any:
		for name, member := range value {
			into[key+".%"] = strconv.Itoa(len(value))
			flatten(key+"."+name, member, into)
		}
	default:
		into[key] = fmt.Sprintf("%#v", value)
	}
}
