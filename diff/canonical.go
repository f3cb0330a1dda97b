package diff

import (
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/base/jsonvalue"
)

// leniency is a kind of difference that a comparison overlooks.
type leniency int

const (
	exact leniency = iota
	ignoreEmptiness
	ignoreJSONForm
)

const null = "null"

// canonical is a text that two values share exactly when they are equal.
func canonical(value any, s shape, ignore leniency) string {
	var text string
	switch value := value.(type) {
	case nil:
		return null
	case bool:
		return strconv.FormatBool(value)
	case string:
		text = canonicalString(value, ignore)
	case []any:
		text = canonicalArray(value, s, ignore)
	case map[string]any:
		text = canonicalObject(value, s, ignore)
	default:
		text = fmt.Sprint(value)
		if number, ok := new(big.Rat).SetString(text); ok {
			return number.RatString()
		}
	}
	if ignore == ignoreEmptiness && (text == `""` || text == "[]" || text == "{}") {
		return null
	}
	return text
}

func canonicalString(value string, ignore leniency) string {
	if ignore == ignoreJSONForm && json.Valid([]byte(value)) {
		var document any
		// "1.0" and "1" are valid JSON too, but more likely versions than documents.
		if jsonvalue.Unmarshal([]byte(value), &document) == nil && strings.ContainsAny(strings.TrimSpace(value)[:1], "[{") {
			return "json" + canonical(document, shape{kind: kindDocument}, exact)
		}
	}
	return strconv.Quote(value)
}

func canonicalArray(value []any, s shape, ignore leniency) string {
	elements := make([]string, len(value))
	for i, element := range value {
		elements[i] = canonical(element, s.element(i), ignore)
	}
	if s.kind == kindSet {
		slices.Sort(elements)
	}
	return "[" + strings.Join(elements, ",") + "]"
}

func canonicalObject(value map[string]any, s shape, ignore leniency) string {
	var members []string
	for name, member := range value {
		// An attribute that one release's schema lacks is as good as null.
		if text := canonical(member, s.member(name), ignore); text != null || s.kind != kindObject {
			members = append(members, strconv.Quote(name)+":"+text)
		}
	}
	slices.Sort(members)
	return "{" + strings.Join(members, ",") + "}"
}
