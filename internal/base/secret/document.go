package secret

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/base/jsonvalue"
)

// Leaves lists the strings and numbers of a JSON document, at any depth, and reports
// whether text is such a document. A file spells a document as jsonencode({...}), and
// an API in its own order and spacing, so only its leaves can be found in both.
//
// A leaf for which isPublic is true is left out, unless its key names a credential.
func Leaves(text string, isPublic func(string) bool) (leaves []string, isDocument bool) {
	text = strings.TrimSpace(text)
	if strings.IndexAny(text, `{["`) != 0 || !json.Valid([]byte(text)) {
		return nil, false
	}
	var document any
	_ = jsonvalue.Unmarshal([]byte(text), &document) // It is valid.

	var visit func(key string, value any)
	add := func(key, leaf string) {
		if inner, nested := Leaves(leaf, isPublic); nested {
			leaves = append(leaves, inner...)
		} else if leaf != "" && (IsSecretField(key) || !isPublic(leaf)) {
			leaves = append(leaves, leaf)
		}
	}
	visit = func(key string, value any) {
		switch value := value.(type) {
		case string:
			add(key, value)
		case json.Number:
			add(key, value.String())
		case []any:
			for _, element := range value {
				visit(key, element)
			}
		case map[string]any:
			for _, name := range slices.Sorted(maps.Keys(value)) {
				visit(memberName(value, name), value[name])
			}
		}
	}
	visit("", document)
	return leaves, true
}
