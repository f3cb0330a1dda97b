package ids

import (
	"net/netip"
	"slices"
	"strings"
	"unicode"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
)

// A schema does not say which arguments identify an object. A provider says which
// force a replacement; for the rest there are only the conventions in this file
// and in references.go.

// prefixSuffix ends the name of an argument that gives the start of a generated name.
const prefixSuffix = "_prefix"

// generatedName returns the argument for which the provider makes up a name, since
// the configuration gives none, or "".
func generatedName(typeName string, schema *tfjson.SchemaBlock, config cty.Value) string {
	if cloud.NameArgument(typeName, config) != "" {
		return ""
	}
	for _, name := range cloud.AttributeNames(config) {
		isName := slices.Contains(cloud.NameArguments(typeName), name) || schema.Attributes[name+prefixSuffix] != nil
		a := schema.Attributes[name]
		if isName && a != nil && a.Optional && a.Computed && ctyvalue.Attribute(config, name).IsNull() {
			return name
		}
	}
	return ""
}

// isSpecific reports whether a value is unlikely to be equal by chance. A number or
// a single word, such as "vpc" or "HTTP", is usually one of a few choices.
func isSpecific(value cty.Value) bool {
	return strings.ContainsFunc(ctyvalue.Text(value), func(r rune) bool { return !unicode.IsLetter(r) })
}

func isTags(name string, value cty.Value) bool {
	return slices.Contains(cloud.AllTags, name) && value.Type().IsMapType()
}

// overlaps reports whether two strings are equal, or are address ranges that share an address.
func overlaps(a, b cty.Value) bool {
	first, errFirst := netip.ParsePrefix(ctyvalue.Text(a))
	second, errSecond := netip.ParsePrefix(ctyvalue.Text(b))
	return ctyvalue.Text(a) != "" && ctyvalue.Text(a) == ctyvalue.Text(b) || errFirst == nil && errSecond == nil &&
		first.Overlaps(second)
}

func tagPath(key string) string {
	return diff.Path{{Name: "tags"}, {Kind: diff.Key, Name: key}}.String()
}
