package importid

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
)

// FormOf says how an ID that has imported a resource is made of the resource's attributes, so that the import
// can be repeated on another object. A part that is no attribute's value stays as it is.
func FormOf(id string, r *tfjson.StateResource) Form {
	if id == "" || r == nil || strings.Contains(id, "${") && Text(r, "id") != id {
		return ""
	}
	// The longest value comes first, and id before any other that is equal to it.
	names := slices.SortedStableFunc(slices.Values(append([]string{"id"}, slices.Sorted(maps.Keys(r.AttributeValues))...)), func(a, b string) int {
		return cmp.Compare(len(Text(r, b)), len(Text(r, a)))
	})
	var form strings.Builder
	for id != "" {
		// A value counts only as whole words, or "1" would be found in every ID.
		i := slices.IndexFunc(names, func(name string) bool {
			rest, found := strings.CutPrefix(id, Text(r, name))
			return found && rest != id && !word.MatchString(rest)
		})
		part := cmp.Or(word.FindString(id), id[:1])
		if i >= 0 {
			part = Text(r, names[i])
			form.WriteString(string(formOf("", names[i])))
		} else {
			form.WriteString(part)
		}
		id = id[len(part):]
	}
	return Form(form.String())
}

var word = regexp.MustCompile(`^[A-Za-z0-9]+`)
