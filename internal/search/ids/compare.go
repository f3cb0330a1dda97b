package ids

import (
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

// role says how much an argument tells about which object a resource describes.
type role int

const (
	// roleName is the object's own name.
	roleName role = iota
	// roleParent points at the object that this one belongs to.
	roleParent
	// roleReference points at any other object.
	roleReference
	// roleNameTag is the Name tag of a resource that has no name.
	roleNameTag
	// roleTag is any other tag.
	roleTag
	// roleValue is a value that is unlikely to agree by chance, or one that cannot be changed in place.
	roleValue
	// roleSetting is any other argument.
	roleSetting
	// roleFlag is a boolean, or a tag that somebody added to the child of a known parent.
	roleFlag
	// roleNone tells nothing, as with a default tag that the object lacks.
	roleNone
)

// relation is how an object's value relates to a resource's argument.
type relation int

const (
	agrees relation = iota
	differs
	// unknown means that the plan does not know the argument yet.
	unknown
	// unproven means that one side has no value, so that the two cannot be compared.
	unproven
)

// fact is the result of comparing one argument or tag.
type fact struct {
	path     string
	relation relation
	role     role
	// replaces says that the plan would replace the object because of this argument.
	replaces bool
}

// comparison is how one object relates to one resource.
type comparison struct {
	facts []fact
	// uniqueName says that the object has the resource's name, and that no other object can have it.
	uniqueName bool
	// collides says that the object has a value that the cloud gives to only one object,
	// so that creating the resource would fail.
	collides bool
	// changes names the arguments and tags that the plan would change.
	changes []string
}

// paths lists the arguments with a relation and one of the roles. With no roles, any will do.
func (c comparison) paths(is relation, roles ...role) (paths []string) {
	for _, f := range c.facts {
		if f.relation == is && (len(roles) == 0 || slices.Contains(roles, f.role)) {
			paths = append(paths, f.path)
		}
	}
	return paths
}

func (c comparison) has(is relation, roles ...role) bool { return len(c.paths(is, roles...)) > 0 }

func (c comparison) replaces(is relation) bool {
	return slices.ContainsFunc(c.facts, func(f fact) bool { return f.relation == is && f.replaces })
}

// compare reads the plan for making an object match a resource. replacing names the
// arguments that force a replacement, and equal compares two values of an argument.
func (r *resource) compare(object, planned cty.Value, replacing []string, equal func(a, b cty.Value) bool) comparison {
	var c comparison
	id, name := ctyvalue.Text(ctyvalue.Attribute(object, "id")), ctyvalue.Attribute(object, r.name)
	c.uniqueName = ctyvalue.Text(name) != "" && ctyvalue.Attribute(r.config, r.name).IsKnown() &&
		equal(name, ctyvalue.Attribute(planned, r.name)) &&
		(cloud.EndsIn(id, ctyvalue.Text(name)) || slices.Contains(r.row.Exclusive, r.name))

	for _, name := range r.arguments {
		written, before, after := ctyvalue.Attribute(r.config, name), ctyvalue.Attribute(object, name),
			ctyvalue.Attribute(planned, name)
		f := fact{path: name, replaces: slices.Contains(replacing, name)}
		switch {
		case !written.IsWhollyKnown():
			f.relation, f.role = unknown, r.roleOfUnknown(name, f.replaces)
		case isTags(name, written):
			continue
		case ctyvalue.IsEmpty(written) && (!after.IsKnown() || cloud.IsUnset(before) && cloud.IsUnset(after)):
			continue
		case !equal(before, after):
			c.changes = append(c.changes, name)
			f = r.difference(f, before, after)
		case ctyvalue.IsEmpty(written):
			continue
		default:
			f.role, f.replaces = r.roleOfAgreement(name, written), false
		}
		if f.role == roleParent && f.relation != agrees && c.uniqueName && !strings.Contains(id, ctyvalue.Text(before)) {
			// The name is taken under every parent, so another parent does not make this another object.
			f.role = roleValue
		}
		c.facts = append(c.facts, f)
		c.collides = c.collides || slices.Contains(r.row.Exclusive, name) && overlaps(written, before)
	}
	r.compareOmitted(&c, object)
	r.compareTags(&c, object)
	return c
}

func (r *resource) roleOfUnknown(name string, replaces bool) role {
	written := ctyvalue.Attribute(r.config, name)
	_, hasUnknown := referencesIn(name, written)
	switch {
	case name == r.name:
		return roleName
	case cloud.IsReference(name, written) && replaces && !slices.Contains(r.ignored, name):
		return roleParent
	case hasUnknown:
		return roleReference
	}
	return roleSetting
}

func (r *resource) roleOfAgreement(name string, written cty.Value) role {
	switch {
	case name == r.name:
		return roleName
	case name == "region":
		return roleNone
	case providers.IsCommonArgument(name):
		return roleSetting
	case cloud.IsReference(name, written) && r.schema.Attributes[name].Required:
		return roleParent
	case cloud.IsReference(name, written):
		return roleReference
	case isSpecific(written) || strings.HasSuffix(name, prefixSuffix):
		return roleValue
	}
	return roleSetting
}

// difference completes the fact of an argument that the plan would change.
func (r *resource) difference(f fact, before, after cty.Value) fact {
	name, written := f.path, ctyvalue.Attribute(r.config, f.path)
	f.relation, f.replaces = differs, f.replaces && !slices.Contains(r.ignored, name)
	elsewhere := pointsElsewhere(name, written, before, after)
	switch {
	case name == r.name:
		f.role = roleName
	case before.IsNull() && before.Type().IsPrimitiveType() && !elsewhere:
		// Many importers leave an argument null, whatever the object was made with.
		f.relation, f.role = unproven, roleNone
		if f.replaces {
			f.role = roleSetting
		}
	case f.replaces && !before.IsNull() &&
		(cloud.IsReference(name, written) && !ctyvalue.IsEmpty(written) || cloud.IsParentName(name)):
		f.role = roleParent
	case elsewhere:
		f.role = roleReference
	case f.replaces && !ctyvalue.IsEmpty(written):
		f.role = roleValue
	case before.Type() == cty.Bool && !slices.Contains(r.ignored, name):
		f.role = roleFlag
	default:
		f.role = roleSetting
	}
	return f
}

// compareOmitted adds the name and the parents that the configuration leaves to the provider.
// The plan accepts any value for those, so it does not show that the object has the default.
func (r *resource) compareOmitted(c *comparison, object cty.Value) {
	if name := r.generatedName; name != "" && ctyvalue.Text(ctyvalue.Attribute(object, name)) != "" {
		prefix := ctyvalue.Text(ctyvalue.Attribute(r.config, name+prefixSuffix))
		switch {
		case prefix == "":
			c.facts = append(c.facts, fact{path: name, relation: unproven, role: roleSetting})
		case !strings.HasPrefix(strings.ToLower(ctyvalue.Text(ctyvalue.Attribute(object, name))), strings.ToLower(prefix)):
			c.facts = append(c.facts, fact{path: name, relation: differs, role: roleName})
		}
	}
	hasParent := c.has(agrees, roleParent, roleReference) || c.has(unknown, roleParent, roleReference)
	for _, name := range r.omittedReferences() {
		value := ctyvalue.Text(ctyvalue.Attribute(object, name))
		defaults, known := r.defaults[name]
		switch {
		case value == "" || slices.Contains(defaults, value):
		case known:
			c.facts = append(c.facts, fact{path: name, relation: differs, role: roleParent})
		case !hasParent && !isOwnID(object, value):
			c.facts = append(c.facts, fact{path: name, relation: unproven, role: roleParent})
		}
	}
}

// compareTags adds the tags. Every object of a provider gets its default tags, so one of those
// counts only when the object has another value for it, as another environment's would.
func (r *resource) compareTags(c *comparison, object cty.Value) {
	has, wants, own := cloud.TagsOf(object, cloud.AllTags), cloud.TagsOf(r.known, cloud.AllTags),
		cloud.TagsOf(r.config, cloud.OwnTags)
	keys := maps.Clone(has)
	maps.Copy(keys, wants)
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		value, found := has[key]
		want, wanted := wants[key]
		_, written := own[key]
		f := fact{path: tagPath(key), relation: differs, role: roleTag}
		if key == cloud.NameTag && written && r.name == "" {
			f.role = roleNameTag
		}
		switch {
		case found && wanted && value == want:
			f.relation = agrees
		case found && wanted, f.role == roleNameTag:
		case !wanted && key != cloud.NameTag && c.has(agrees, roleParent, roleReference):
			f.role = roleFlag
		default:
			f.relation, f.role = unproven, roleSetting
		}
		if wanted && !written && f.relation != differs {
			f.role = roleNone
		}
		if f.relation != agrees {
			c.changes = append(c.changes, f.path)
		}
		c.facts = append(c.facts, f)
	}
}

// equalValues compares a value with the provider's plan for it.
func equalValues(before, after cty.Value) bool {
	return before.RawEquals(after) || ctyvalue.IsEmpty(before) && ctyvalue.IsEmpty(after)
}

// mayBeEqual is false only for values that no provider would treat as the same. A provider
// may ignore case, a trailing dot or the layout of JSON, or accept an ARN for a name.
func mayBeEqual(before, after cty.Value) bool {
	a, b := strings.ToLower(ctyvalue.Text(before)), strings.ToLower(ctyvalue.Text(after))
	return strings.Contains(a, b) || strings.Contains(b, a) || strings.ContainsAny(b, " \n{[")
}
