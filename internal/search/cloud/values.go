package cloud

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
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
		if value := Attribute(config, name); value.Type() == cty.String && !IsEmpty(value) {
			return name
		}
	}
	return ""
}

// TagsOf merges the tags in some attributes of an object.
func TagsOf(object cty.Value, arguments []string) map[string]string {
	tags := map[string]string{}
	for _, name := range arguments {
		if value := Attribute(object, name); value.IsKnown() && !value.IsNull() && value.Type().IsMapType() {
			for key, element := range value.AsValueMap() {
				if element.IsKnown() {
					tags[key] = Text(element)
				}
			}
		}
	}
	return tags
}

// Attribute returns null for an attribute that the object does not have.
func Attribute(object cty.Value, name string) cty.Value {
	if object.IsNull() || !object.IsKnown() || !object.Type().IsObjectType() || !object.Type().HasAttribute(name) {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	return object.GetAttr(name)
}

// AttributeNames lists the attributes of an object, in order.
func AttributeNames(object cty.Value) []string {
	return slices.Sorted(maps.Keys(object.Type().AttributeTypes()))
}

// Text returns "" for anything but a known string.
func Text(value cty.Value) string {
	if !value.IsKnown() || value.IsNull() || value.Type() != cty.String {
		return ""
	}
	return value.AsString()
}

// IsEmpty reports whether a value is null, "" or a collection of nothing. An unknown value is not.
func IsEmpty(value cty.Value) bool {
	if !value.IsKnown() {
		return false
	}
	return value.IsNull() || value.RawEquals(cty.StringVal("")) || value.CanIterateElements() && value.LengthInt() == 0
}

// IsUnset is IsEmpty, and also accepts the zeros that older providers store for an unset argument.
func IsUnset(value cty.Value) bool {
	return IsEmpty(value) || value.RawEquals(cty.False) || value.RawEquals(cty.Zero)
}

// IsReference reports whether an argument holds the ID or the ARN of one other object.
func IsReference(name string, value cty.Value) bool {
	return value.Type() == cty.String && (strings.HasSuffix(name, "_id") || strings.HasSuffix(name, "_arn"))
}

// IsParentName reports whether an argument, if it forces a replacement, names the object's parent.
func IsParentName(name string) bool { return strings.HasSuffix(name, "_name") }

// ArgumentsIn lists the names that follow "self." in an attribute of a row, which may be nil.
func ArgumentsIn(a *hcl.Attribute) (names []string) {
	if a == nil {
		return nil
	}
	for _, steps := range a.Expr.Variables() {
		if steps.RootName() == "self" && len(steps) > 1 {
			if step, ok := steps[1].(hcl.TraverseAttr); ok {
				names = append(names, step.Name)
			}
		}
	}
	return names
}
