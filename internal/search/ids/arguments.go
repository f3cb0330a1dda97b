package ids

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/diff"
)

// A schema does not say which arguments identify an object. A provider says which
// force a replacement; for the rest there are only the conventions in this file.

// nameTag is the tag by which people name objects that have no name argument.
const nameTag = "Name"

// tagArguments hold tags. tags_all adds the provider's default tags.
var tagArguments = []string{"tags", "tags_all", "labels"}

// prefixSuffix ends the name of an argument that gives the start of a generated name.
const prefixSuffix = "_prefix"

// nameArguments lists the arguments in which a type may keep an object's own name.
func nameArguments(typeName string) []string {
	noun := typeName[strings.LastIndex(typeName, "_")+1:]
	return []string{"name", "identifier", noun + "_name", noun + "_identifier"}
}

// nameArgument returns the argument that holds an object's own name, or "".
func nameArgument(typeName string, config cty.Value) string {
	for _, name := range nameArguments(typeName) {
		if value := attribute(config, name); value.Type() == cty.String && !isEmpty(value) {
			return name
		}
	}
	return ""
}

// generatedName returns the argument for which the provider makes up a name, since
// the configuration gives none, or "".
func generatedName(typeName string, schema *tfjson.SchemaBlock, config cty.Value) string {
	if nameArgument(typeName, config) != "" {
		return ""
	}
	for _, name := range attributeNames(config) {
		isName := slices.Contains(nameArguments(typeName), name) || schema.Attributes[name+prefixSuffix] != nil
		if a := schema.Attributes[name]; isName && a != nil && a.Optional && a.Computed && attribute(config, name).IsNull() {
			return name
		}
	}
	return ""
}

// isReference reports whether an argument holds the ID or the ARN of another object.
func isReference(name string, value cty.Value) bool {
	return value.Type() == cty.String && (strings.HasSuffix(name, "_id") || strings.HasSuffix(name, "_arn"))
}

// disjointReferences reports whether two lists of IDs or ARNs have no element in
// common. Lists that overlap have more likely drifted.
func disjointReferences(name string, a, b cty.Value) bool {
	if !strings.HasSuffix(name, "_ids") && !strings.HasSuffix(name, "_arns") || isEmpty(a) || isEmpty(b) || !a.CanIterateElements() {
		return false
	}
	return !slices.ContainsFunc(a.AsValueSlice(), func(v cty.Value) bool { return slices.ContainsFunc(b.AsValueSlice(), v.RawEquals) })
}

// isSpecific reports whether a value is unlikely to be equal by chance. A number or
// a single word, such as "vpc" or "HTTP", is usually one of a few choices.
func isSpecific(value cty.Value) bool {
	return strings.ContainsFunc(text(value), func(r rune) bool { return !unicode.IsLetter(r) })
}

func tagsOf(object cty.Value) map[string]string {
	tags := map[string]string{}
	for _, name := range tagArguments {
		if value := attribute(object, name); value.IsKnown() && !value.IsNull() && value.Type().IsMapType() {
			for key, element := range value.AsValueMap() {
				if element.IsKnown() {
					tags[key] = text(element)
				}
			}
		}
	}
	return tags
}

func tagPath(key string) string {
	return diff.Path{{Name: "tags"}, {Kind: diff.Key, Name: key}}.String()
}

// attribute returns null for an attribute that the object does not have.
func attribute(object cty.Value, name string) cty.Value {
	if object.IsNull() || !object.IsKnown() || !object.Type().IsObjectType() || !object.Type().HasAttribute(name) {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	return object.GetAttr(name)
}

func attributeNames(object cty.Value) []string {
	return slices.Sorted(maps.Keys(object.Type().AttributeTypes()))
}

// text returns "" for anything but a known string.
func text(value cty.Value) string {
	if !value.IsKnown() || value.IsNull() || value.Type() != cty.String {
		return ""
	}
	return value.AsString()
}

// isEmpty reports whether a value is null, "" or a collection of nothing. An unknown value is not.
func isEmpty(value cty.Value) bool {
	if !value.IsKnown() {
		return false
	}
	return value.IsNull() || value.RawEquals(cty.StringVal("")) || value.CanIterateElements() && value.LengthInt() == 0
}

// isUnset is isEmpty, and also accepts the zeros that older providers store for an unset argument.
func isUnset(value cty.Value) bool {
	return isEmpty(value) || value.RawEquals(cty.False) || value.RawEquals(cty.Zero)
}
