package cloud

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclread"
)

var (
	// OwnTags are the arguments in which a resource sets its tags or labels.
	OwnTags = []string{"tags", "labels"}
	// AllTags adds the attributes that also hold the tags that the provider sets on every object.
	AllTags = append([]string{"tags_all", "terraform_labels", "effective_labels"}, OwnTags...)
)

// NameTag is the tag by which people name objects that have no name argument.
const NameTag = "Name"

// NameArguments lists the arguments in which a type may keep an object's own name.
func NameArguments(typeName string) []string {
	noun := typeName[strings.LastIndex(typeName, "_")+1:]
	return []string{"name", "identifier", noun + "_name", noun + "_identifier"}
}

// NameArgument returns the argument that holds an object's own name, or "".
func NameArgument(typeName string, config cty.Value) string {
	for _, name := range NameArguments(typeName) {
		if value := ctyvalue.Attribute(config, name); value.Type() == cty.String && !ctyvalue.IsEmpty(value) {
			return name
		}
	}
	return ""
}

// TagsOf merges the tags in some attributes of an object.
func TagsOf(object cty.Value, arguments []string) map[string]string {
	tags := map[string]string{}
	for _, name := range arguments {
		if value := ctyvalue.Attribute(object, name); value.IsKnown() && !value.IsNull() && value.Type().IsMapType() {
			for key, element := range value.AsValueMap() {
				if element.IsKnown() {
					tags[key] = ctyvalue.Text(element)
				}
			}
		}
	}
	return tags
}

// AttributeNames lists the attributes of an object, in order.
func AttributeNames(object cty.Value) []string {
	return slices.Sorted(maps.Keys(object.Type().AttributeTypes()))
}

// IsUnset is IsEmpty, and also accepts the zeros that older providers store for an unset argument.
func IsUnset(value cty.Value) bool {
	return ctyvalue.IsEmpty(value) || value.RawEquals(cty.False) || value.RawEquals(cty.Zero)
}

// IsReference reports whether an argument holds the ID or the ARN of one other object.
func IsReference(name string, value cty.Value) bool {
	return value.Type() == cty.String && (strings.HasSuffix(name, "_id") || strings.HasSuffix(name, "_arn"))
}

// IsParentName reports whether an argument, if it forces a replacement, names the object's parent.
func IsParentName(name string) bool { return strings.HasSuffix(name, "_name") }

// ArgumentsIn lists the names that follow "self." in an attribute of a row, which may be nil.
func ArgumentsIn(a *hcl.Attribute) []string {
	if a == nil {
		return nil
	}
	return hclread.AttributesOf(a.Expr, "self")
}
