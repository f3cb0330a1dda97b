package moves

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

// attributes is an object in a plan's JSON.
type attributes = map[string]any

// separator joins the steps of a leaf's path.
const separator = "\x00"

// leaf is one string, number or boolean of a resource.
type leaf struct{ path, text string }

// values are a resource's attributes in a form that can be indexed. Null and the zero values are
// left out, since providers put one for the other. They may be secret.
type values struct {
	leaves map[leaf]bool
	// unknown has the paths that are known only after apply.
	unknown map[string]bool
	// signature is equal for equal values.
	signature string
}

func flatten(known, unknown any) values {
	v := values{leaves: map[leaf]bool{}, unknown: map[string]bool{}}
	v.add("", known, unknown)
	parts := slices.Collect(maps.Keys(v.unknown))
	for l := range v.leaves {
		parts = append(parts, l.path+"="+strconv.Quote(l.text))
	}
	slices.Sort(parts)
	v.signature = strings.Join(parts, "\n")
	return v
}

func (v values) add(path string, known, unknown any) {
	unknownElements, _ := unknown.([]any)
	if unknown == true || slices.Contains(unknownElements, true) {
		v.unknown[path] = true
		return
	}
	switch known := known.(type) {
	case nil:
	case attributes:
		marks, _ := unknown.(attributes)
		for _, name := range lo.UniqKeys(known, marks) {
			v.add(path+separator+name, known[name], marks[name])
		}
	case []any:
		for i, element := range known {
			step := strconv.Itoa(i)
			if _, isBlock := element.(attributes); isBlock {
				step = "*" // The order of a set of blocks changes once their computed values are known.
			}
			v.add(path+separator+step, element, lo.NthOrEmpty(unknownElements, i))
		}
	default:
		if text := fmt.Sprint(known); text != "" && text != "0" && text != "false" {
			v.leaves[leaf{path, canonical(text)}] = true
		}
	}
}

// canonical gives a JSON document one spelling.
func canonical(text string) string {
	var document any
	if text[0] != '{' && text[0] != '[' || json.Unmarshal([]byte(text), &document) != nil {
		return text
	}
	spelled, _ := json.Marshal(document) // It has just been decoded.
	return string(spelled)
}

// withoutPaths is for comparing two types, which have other names for their attributes.
func (v values) withoutPaths() values {
	bare := values{leaves: map[leaf]bool{}, unknown: map[string]bool{"": true}}
	for l := range v.leaves {
		bare.leaves[leaf{text: l.text}] = true
	}
	return bare
}

func (v values) unknownArguments() []string {
	return lo.Uniq(lo.MapToSlice(v.unknown, func(path string, _ bool) string {
		name, _, _ := strings.Cut(strings.TrimPrefix(path, separator), separator)
		return name
	}))
}

// distance counts the leaves in which the planned values of a create differ from those of an object.
func (v values) distance(object values) (count int) {
	for l := range v.leaves {
		if !object.leaves[l] {
			count++
		}
	}
	for l := range object.leaves {
		if !v.leaves[l] && !v.isUnknown(l.path) {
			count++
		}
	}
	return count
}

func (v values) isUnknown(path string) bool {
	for ; !v.unknown[path]; path = path[:strings.LastIndex(path, separator)] {
		if path == "" {
			return false
		}
	}
	return true
}

func textOf(object any, name string) string {
	fields, _ := object.(attributes)
	text, _ := fields[name].(string)
	return text
}

// namesObject reports whether a create has the very name that an object's id is made from, so that
// the two could not exist side by side.
func namesObject(create, object *tfjson.ResourceChange) bool {
	id := textOf(object.Change.Before, "id")
	planned, _ := create.Change.After.(attributes)
	for argument := range planned {
		text := textOf(planned, argument)
		if text == "" || text != textOf(object.Change.Before, argument) {
			continue
		}
		prefix, endsID := strings.CutSuffix(id, text)
		if text == id || argument == "name" && endsID && strings.ContainsAny(prefix[len(prefix)-1:], "/:-") {
			return true
		}
	}
	return false
}

// readSameObject reports whether two plans have read one object. Another provider block may find
// another object by the same id.
func readSameObject(a, b *tfjson.ResourceChange) bool {
	facts := providers.For(a.ProviderName)
	return !slices.ContainsFunc(slices.Concat([]string{"id"}, facts.GlobalIDs, facts.Scope), func(name string) bool {
		return textOf(a.Change.Before, name) != textOf(b.Change.Before, name)
	})
}
