package secret

import (
	"encoding/json"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/base/jsonvalue"
)

// decoded gives a value the form that it has in a plan's JSON. What is unknown becomes null.
func decoded(value cty.Value) any {
	if value == cty.NilVal {
		return nil
	}
	value, _ = value.Unmark()
	switch t := value.Type(); {
	case value.IsNull() || !value.IsKnown():
	case t == cty.String:
		return value.AsString()
	case t == cty.Number:
		return json.Number(value.AsBigFloat().Text('f', -1))
	case t.IsMapType() || t.IsObjectType():
		object := map[string]any{}
		for key, member := range value.Elements() {
			object[key.AsString()] = decoded(member)
		}
		return object
	case value.CanIterateElements():
		var list []any
		for _, element := range value.Elements() {
			list = append(list, decoded(element))
		}
		return list
	}
	return nil
}

// minDigits is the length from which a number can be a secret.
const minDigits = 4

// scalarText gives a string or a long number as text, and "" for any other decoded JSON value.
func scalarText(value any) string {
	if number, ok := value.(json.Number); ok && len(number) >= minDigits {
		return number.String()
	}
	text, _ := value.(string)
	return text
}

// texts lists the strings and long numbers in a decoded JSON value.
func texts(value any) (found []string) {
	if text := scalarText(value); text != "" {
		return []string{text}
	}
	for _, element := range jsonvalue.Members(value) {
		found = append(found, texts(element)...)
	}
	return found
}

// optionBefore gives the name of an option such as --password whose value is a list's element, or "".
func optionBefore(list []any, i int) string {
	if i == 0 || strings.HasPrefix(scalarText(list[i]), "-") {
		return ""
	}
	if name, isOption := strings.CutPrefix(scalarText(list[i-1]), "--"); isOption && !strings.ContainsAny(name, "= ") &&
		isPasswordOption(name) {
		return name
	}
	return ""
}

// memberName is the name of an object's member: its key, or for the value
// of a pair such as {name = "DB_PASSWORD", value = "..."}, the pair's name.
func memberName(object map[string]any, key string) string {
	if isPairValue(key) {
		for other, member := range object {
			if name, _ := member.(string); isPairName(other) && IsSecretField(name) {
				return name
			}
		}
	}
	return key
}
