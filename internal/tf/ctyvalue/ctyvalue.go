// Package ctyvalue reads cty values that may be null, unknown or of another type, where cty's own methods panic.
package ctyvalue

import (
	"encoding/json"
	"iter"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// Present reports whether a value is known and not null.
func Present(v cty.Value) bool { return v != cty.NilVal && v.IsKnown() && !v.IsNull() }

// IsText reports whether a value is a string that is known and not null.
func IsText(v cty.Value) bool { return Present(v) && v.Type() == cty.String }

// Text gives a string's text, and "" for any other value.
func Text(v cty.Value) string {
	if !IsText(v) {
		return ""
	}
	return v.AsString()
}

// IsEmpty is true of null, "" and a collection with no elements.
func IsEmpty(v cty.Value) bool {
	return v.IsNull() || v.RawEquals(cty.StringVal("")) || Present(v) && v.CanIterateElements() && v.LengthInt() == 0
}

// Attribute gives null for an attribute that a value lacks.
func Attribute(object cty.Value, name string) cty.Value {
	if !Present(object) || !object.Type().IsObjectType() || !object.Type().HasAttribute(name) {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	return object.GetAttr(name)
}

// Strings yields the strings in a value, at any depth.
func Strings(value cty.Value) iter.Seq2[cty.Path, string] {
	return func(yield func(cty.Path, string) bool) {
		value, _ := value.UnmarkDeep()
		for path, v := range cty.DeepValues(value) {
			if IsText(v) && !yield(path, v.AsString()) {
				return
			}
		}
	}
}

// FromJSON converts decoded JSON. On an error the value is unknown.
func FromJSON(decoded any) (cty.Value, error) {
	var value ctyjson.SimpleJSONValue
	data, err := json.Marshal(decoded)
	if err == nil {
		err = value.UnmarshalJSON(data)
	}
	if err != nil {
		return cty.DynamicVal, err
	}
	return value.Value, nil
}

// ToJSON gives nil for a value that is null or not known.
func ToJSON(v cty.Value) []byte {
	if v.IsNull() {
		return nil
	}
	encoded, _ := ctyjson.SimpleJSONValue{Value: v}.MarshalJSON()
	return encoded
}

// Literal writes a value as HCL.
func Literal(v cty.Value) string { return string(hclwrite.TokensForValue(v).Bytes()) }

// Quote writes a string as HCL.
func Quote(text string) string { return Literal(cty.StringVal(text)) }
