package inventory

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers/listings"
)

// A schema does not say to which type another belongs. This file works it out from the names of the
// arguments: "role_name", "role" and "role_arn" all name a type that ends in "_role".

// referenceSuffixes end the name of an argument that refers to an object. Each is also the attribute that it holds.
var referenceSuffixes = []string{"id", "arn", "name", "url", "identifier"}

// link says to which type the objects of another belong.
type link struct {
	parent string
	// argument is the child's, and holds the parent's attribute. Both are empty if they are not known.
	argument, attribute string
}

// splitReference gives "role" and "name" for "role_name". The suffix is empty for "role".
func splitReference(argument string) (noun, suffix string) {
	i := strings.LastIndex(argument, "_")
	if slices.Contains(referenceSuffixes, argument[i+1:]) {
		return argument[:max(i, 0)], argument[i+1:]
	}
	return argument, ""
}

// attributeFor gives the attribute of a parent that an argument would hold, or "".
func attributeFor(argument string, parent *tfjson.SchemaBlock) string {
	noun, suffix := splitReference(argument)
	candidates := []string{argument, suffix}
	if suffix == "" {
		candidates = []string{argument, noun + "_name", "name", "id"}
	}
	attribute, _ := lo.Find(candidates, func(name string) bool { return isString(parent.Attributes[name]) })
	return attribute
}

func isString(a *tfjson.SchemaAttribute) bool { return a != nil && a.AttributeType == cty.String }

// requiredStrings lists the required string arguments of a schema, which may be nil.
func requiredStrings(schema *tfjson.SchemaBlock) []string {
	if schema == nil {
		return nil
	}
	return lo.Filter(slices.Sorted(maps.Keys(schema.Attributes)), func(name string, _ int) bool {
		return schema.Attributes[name].Required && isString(schema.Attributes[name])
	})
}

// findParent gives the zero link for a type whose objects stand by themselves.
func (c *catalog) findParent(typeName string) link {
	row := c.rows[typeName]
	switch {
	case row.Parent == listings.NoParent:
		return link{}
	case row.Argument != "" && c.schemas.Resources[row.Parent] != nil:
		return link{row.Parent, row.Argument, attributeFor(row.Argument, c.schemas.Resources[row.Parent])}
	}
	candidates := c.byService[c.serviceOf(typeName)]
	if row.Parent != "" {
		candidates = []string{row.Parent}
	}
	var links []link
	for _, argument := range c.parentArguments(typeName) {
		noun, _ := splitReference(argument)
		for _, parent := range candidates {
			// "arn" and "resource_arn" do not say of what, so the child's name must.
			isUnnamed := (argument == "arn" || argument == "resource_arn") && strings.HasPrefix(typeName, parent+"_")
			isNamed := noun != "" && argument != "resource_arn" && strings.HasSuffix(parent, "_"+noun)
			if schema := c.schemas.Resources[parent]; parent != typeName && schema != nil && (isNamed || isUnnamed) {
				links = append(links, link{parent, argument, attributeFor(argument, schema)})
			}
		}
	}
	links = slices.DeleteFunc(links, func(l link) bool { return l.attribute == "" || !c.canFillList(typeName, l) })
	if len(links) == 0 {
		return link{parent: row.Parent}
	}
	return slices.MinFunc(links, func(a, b link) int {
		return cmp.Or(
			sharedWords(typeName, b.parent)-sharedWords(typeName, a.parent),
			strings.Count(a.parent, "_")-strings.Count(b.parent, "_"),
		)
	})
}

// parentArguments lists the arguments that may name a type's parent. An object that has tags stands by itself,
// as a subnet does, unless it is listed or identified by the other object.
func (c *catalog) parentArguments(typeName string) []string {
	if listedBy := requiredStrings(c.schemas.Lists[typeName]); len(listedBy) > 0 {
		return listedBy
	}
	schema, identity := c.schemas.Resources[typeName], c.reader.RequiredIdentity(typeName)
	standsAlone := (schema.Attributes["tags"] != nil || schema.Attributes["labels"] != nil) &&
		c.rows[typeName].Parent == ""
	return lo.Filter(requiredStrings(schema), func(name string, _ int) bool {
		noun, _ := splitReference(name)
		isOwn := strings.HasSuffix(typeName, "_"+noun)
		return !isOwn && (!standsAlone || len(identity) > 1 && slices.Contains(identity, name))
	})
}

// canFillList reports whether a parent has a value for each argument that the type's list resource requires.
func (c *catalog) canFillList(typeName string, l link) bool {
	return lo.EveryBy(requiredStrings(c.schemas.Lists[typeName]), func(argument string) bool {
		return argument == l.argument || isString(c.schemas.Resources[l.parent].Attributes[argument])
	})
}

func sharedWords(a, b string) (count int) {
	first, second := strings.Split(a, "_"), strings.Split(b, "_")
	for count < min(len(first), len(second)) && first[count] == second[count] {
		count++
	}
	return count
}

// lineage lists a type and its ancestors, the nearest first.
func (c *catalog) lineage(typeName string) (types []string) {
	for ; typeName != "" && !slices.Contains(types, typeName); typeName = c.links[typeName].parent {
		types = append(types, typeName)
	}
	return types
}

// linkParents finds the parents of the children that were listed by themselves.
func (c *catalog) linkParents(objects []*Object) {
	type reference struct{ typeName, value string }
	index := map[reference]*Object{}
	for _, o := range objects {
		for _, name := range referenceSuffixes {
			if value := o.text(name); value != "" {
				index[reference{o.TypeName, value}] = o
			}
		}
	}
	for _, o := range objects {
		if l := c.links[o.TypeName]; o.Parent == nil && l.argument != "" {
			o.Parent = index[reference{l.parent, o.text(l.argument)}]
		}
	}
}
