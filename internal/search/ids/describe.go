package ids

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// These bounds keep the list of candidates short enough to read.
const (
	maxCandidates  = 10
	maxDifferences = 6
	maxValueLength = 100
)

// describe lists candidates, the best first, with the values in which they differ
// from each other or from the configuration.
func (r *resource) describe(candidates []*candidate) []result.Candidate {
	candidates = slices.Clone(candidates)
	slices.SortFunc(candidates, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(b.fit, a.fit), cmp.Compare(len(a.changes), len(b.changes)),
			strings.Compare(r.label(a), r.label(b)))
	})
	candidates = candidates[:min(len(candidates), maxCandidates)]

	var paths []string
	values := make([]map[string]string, len(candidates))
	for i, c := range candidates {
		values[i], paths = r.showable(c.object.Value), append(paths, c.changes...)
	}
	for _, own := range values {
		for _, path := range slices.Sorted(maps.Keys(own)) {
			if slices.ContainsFunc(values, func(other map[string]string) bool { return other[path] != own[path] }) {
				paths = append(paths, path)
			}
		}
	}

	var described []result.Candidate
	for i, c := range candidates {
		differences := map[string]string{}
		for _, path := range paths {
			if value, shown := values[i][path]; shown && len(differences) < maxDifferences {
				differences[path] = value
			}
		}
		described = append(described, result.Candidate{ID: r.secrets.Scrub(r.label(c)), Differences: differences})
	}
	return described
}

// showable gives an object's tags and short plain values, by path. It leaves out
// what is sensitive, and what only repeats the ID.
func (r *resource) showable(object cty.Value) map[string]string {
	values := map[string]string{}
	add := func(path, name, value string) {
		isPlain := value != "" && len(value) <= maxValueLength && !strings.Contains(value, "\n")
		if isPlain && !r.secrets.InArgument(name, cty.StringVal(value)) {
			values[path] = value
		}
	}
	if !lo.Some(r.sensitive, cloud.AllTags) {
		for key, value := range cloud.TagsOf(object, cloud.AllTags) {
			add(tagPath(key), key, value)
		}
	}
	id := ctyvalue.Text(ctyvalue.Attribute(object, "id"))
	for name, schema := range r.schema.Attributes {
		value, err := convert.Convert(ctyvalue.Attribute(object, name), cty.String)
		repeatsID := err == nil && id != "" && strings.HasSuffix(ctyvalue.Text(value), id)
		if err == nil && !repeatsID && !schema.Sensitive && !slices.Contains(r.sensitive, name) {
			add(name, name, ctyvalue.Text(value))
		}
	}
	return values
}
