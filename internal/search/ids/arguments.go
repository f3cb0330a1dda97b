package ids

import (
	"maps"
	"net/netip"
	"slices"
	"strings"
	"unicode"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/diff"
)

// A schema does not say which arguments identify an object. A provider says which
// force a replacement; for the rest there are only the conventions in this file
// and in references.go.

// nameTag is the tag by which people name objects that have no name argument.
const nameTag = "Name"

var (
	// ownTags are the arguments in which a resource sets its tags or labels.
	ownTags = []string{"tags", "labels"}
	// allTags adds the attributes that also hold the tags that the provider sets on every object.
	allTags = append([]string{"tags_all", "terraform_labels", "effective_labels"}, ownTags...)
)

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
		a := schema.Attributes[name]
		if isName && a != nil && a.Optional && a.Computed && attribute(config, name).IsNull() {
			return name
		}
	}
	return ""
}

// isSpecific reports whether a value is unlikely to be equal by chance. A number or
// a single word, such as "vpc" or "HTTP", is usually one of a few choices.
func isSpecific(value cty.Value) bool {
	return strings.ContainsFunc(text(value), func(r rune) bool { return !unicode.IsLetter(r) })
}

func isTags(name string, value cty.Value) bool {
	return slices.Contains(allTags, name) && value.Type().IsMapType()
}

func tagsOf(object cty.Value, arguments []string) map[string]string {
	tags := map[string]string{}
	for _, name := range arguments {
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

// overlaps reports whether two strings are equal, or are address ranges that share an address.
func overlaps(a, b cty.Value) bool {
	first, errFirst := netip.ParsePrefix(text(a))
	second, errSecond := netip.ParsePrefix(text(b))
	return text(a) != "" && text(a) == text(b) || errFirst == nil && errSecond == nil && first.Overlaps(second)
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
