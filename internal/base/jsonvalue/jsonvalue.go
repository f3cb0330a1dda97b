// Package jsonvalue works on decoded JSON, which is how plans and states hold the values of resources.
package jsonvalue

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
)

// Unmarshal is json.Unmarshal, but keeps numbers as they are written, since a float would round a long ID.
func Unmarshal[T any](data []byte, into *T) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// Marshal is json.MarshalIndent, but leaves <, > and & as they are, and ends with a line break.
func Marshal[T any](value T, indent string) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(value)
	return text.Bytes(), err
}

// Members lists the elements of an array or, in no order, the values of an object.
func Members(value any) []any {
	if object, ok := value.(map[string]any); ok {
		return slices.Collect(maps.Values(object))
	}
	elements, _ := value.([]any)
	return elements
}

// AnyTrue reports whether a value holds true at any depth, as a plan's marks of unknown and sensitive values do.
func AnyTrue(marks any) bool { return marks == true || slices.ContainsFunc(Members(marks), AnyTrue) }

// IsObject reports whether a value is a JSON object.
func IsObject(value any) bool {
	_, ok := value.(map[string]any)
	return ok
}

// IsEmpty is true of null, "", [] and {}.
func IsEmpty(value any) bool {
	switch value := value.(type) {
	case []any:
		return len(value) == 0
	case map[string]any:
		return len(value) == 0
	}
	return value == nil || value == ""
}
