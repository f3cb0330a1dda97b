package ids

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// fit says how well an object fits a resource. The better fit is the greater.
type fit int

const (
	// different objects disagree with an identifying argument.
	different fit = iota
	// undecided ones agree with what is known, but an identifying argument is unknown.
	undecided
	// doubtful ones may be the resource's object, and may be somebody else's.
	doubtful
	// drifted ones are identified, and the plan would update them.
	drifted
	exact
)

// comparison sorts the top-level arguments of a resource by how one object differs.
type comparison struct {
	nameAgrees, nameDiffers       bool
	nameTagAgrees, nameTagDiffers bool
	// A reference is an argument that points at another object. A parent is a
	// reference that is required, or cannot change.
	referenceAgrees, referenceDiffers, parentAgrees, parentDiffers bool
	// specificAgrees is set when an argument agrees that is no reference, and is
	// unlikely to agree by chance.
	specificAgrees bool
	// agreeing names the arguments that the user wrote and that agree, but for tags and the region.
	agreeing []string
	// nameNotGiven is set when the provider would make up the resource's name, and the
	// object has one that no prefix in the configuration accounts for.
	nameNotGiven bool
	// nameInID is set when the object's ID ends in its name, so no other object has that name.
	nameInID bool

	// replaces is set when any argument would force a replacement, and
	// configuredReplaces when one does that the user wrote.
	replaces, configuredReplaces bool
	// unreadReplaces is set when an argument that the import left null would force one.
	unreadReplaces bool
	// settingDiffers and flagDiffers are about the other arguments; a flag is a boolean.
	settingDiffers, flagDiffers bool
	// ignoredDiffers is set for an argument in ignore_changes, which is expected to differ.
	ignoredDiffers bool

	tagAgrees, tagConflicts, tagMissing, tagExtra, nameTagExtra bool

	// unknown is set when an argument is not known yet. The others say that it may
	// force a replacement, and that it is the name or a reference.
	unknown, unknownReplaces, unknownIdentifying bool

	// differing names the arguments that the plan would change.
	differing []string
}

// compare reads the plan for making an object match a resource. replacing names the
// arguments that force a replacement, and equal compares two values of an argument.
func (r *resource) compare(object, planned cty.Value, replacing []string, equal func(before, after cty.Value) bool) comparison {
	var c comparison
	for _, name := range r.arguments {
		before, after := attribute(object, name), attribute(planned, name)
		written, replaces := attribute(r.config, name), slices.Contains(replacing, name)
		configured, reference := !isEmpty(written), isReference(name, written)
		switch {
		case !written.IsWhollyKnown():
			c.unknown, c.unknownReplaces = true, c.unknownReplaces || replaces
			c.unknownIdentifying = c.unknownIdentifying || reference || name == r.name
		case slices.Contains(tagArguments, name) && written.Type().IsMapType():
		case !configured && (!after.IsKnown() || isUnset(before) && isUnset(after)):
		case !equal(before, after):
			c.differing = append(c.differing, name)
			c.addDifference(r, name, before, configured, replaces)
		case configured && name != "region":
			c.addAgreement(r, name, written)
		}
	}
	if name := r.generatedName; name != "" && text(attribute(object, name)) != "" {
		prefix := text(attribute(r.config, name+prefixSuffix))
		c.nameNotGiven = prefix == "" || !strings.HasPrefix(text(attribute(object, name)), prefix)
	}
	c.compareTags(tagsOf(object), tagsOf(planned))
	c.nameInID = c.nameAgrees && endsIn(text(attribute(object, "id")), text(attribute(object, r.name)))
	return c
}

func (c *comparison) addAgreement(r *resource, name string, written cty.Value) {
	c.agreeing = append(c.agreeing, name)
	switch {
	case name == r.name:
		c.nameAgrees = true
	case isReference(name, written):
		c.referenceAgrees, c.parentAgrees = true, c.parentAgrees || r.schema.Attributes[name].Required
	case isSpecific(written) || strings.HasSuffix(name, prefixSuffix):
		c.specificAgrees = true
	}
}

func (c *comparison) addDifference(r *resource, name string, before cty.Value, configured, replaces bool) {
	reference := configured && isReference(name, before)
	switch {
	case name == r.name:
		c.nameDiffers = true
	case slices.Contains(r.ignored, name):
		c.ignoredDiffers, c.referenceDiffers = true, c.referenceDiffers || reference
	case before.IsNull() && before.Type().IsPrimitiveType() && !reference:
		// Many importers leave an argument null whatever the object was made with.
		c.unreadReplaces = c.unreadReplaces || replaces
	case replaces:
		c.replaces, c.configuredReplaces = true, c.configuredReplaces || configured
		c.parentDiffers = c.parentDiffers || !before.IsNull() && (reference || strings.HasSuffix(name, "_name"))
	case reference || disjointReferences(name, before, attribute(r.config, name)):
		c.referenceDiffers = true
	case before.Type() == cty.Bool:
		c.flagDiffers = true
	default:
		c.settingDiffers = true
	}
}

func (c *comparison) compareTags(has, wants map[string]string) {
	var differing []string
	for key, want := range wants {
		value, found := has[key]
		if found && value == want {
			c.tagAgrees, c.nameTagAgrees = true, c.nameTagAgrees || key == nameTag
			continue
		}
		differing = append(differing, tagPath(key))
		c.nameTagDiffers = c.nameTagDiffers || key == nameTag
		c.tagConflicts, c.tagMissing = c.tagConflicts || found, c.tagMissing || !found
	}
	for key := range has {
		if _, wanted := wants[key]; !wanted {
			differing = append(differing, tagPath(key))
			c.tagExtra, c.nameTagExtra = true, c.nameTagExtra || key == nameTag
		}
	}
	slices.Sort(differing)
	c.differing = append(c.differing, differing...)
}

// asLookedUp judges the object whose ID is made of the resource's own arguments. It
// is the only one that the resource can describe, so any update is a drift.
func (c comparison) asLookedUp() fit {
	switch {
	case c.unknownReplaces:
		return undecided
	case c.replaces || c.nameDiffers:
		return doubtful
	}
	return c.identified()
}

// asGuessed judges the object that one argument's value imported. Nothing says that
// the argument is the ID, or all of it: what the import left null may be the rest,
// such as a namespace. telling says that the value is a name, or unlikely to be an ID by chance.
func (c comparison) asGuessed(telling bool) fit {
	if c.unreadReplaces || c.referenceDiffers || !telling && (c.settingDiffers || c.unknown) {
		return min(doubtful, c.asLookedUp())
	}
	return c.asLookedUp()
}

// asListed judges one of many objects of the resource's type.
func (c comparison) asListed() fit {
	switch {
	case c.ruledOut():
		return different
	case c.unknownReplaces || c.unknownIdentifying || c.unknown && !c.nameAgrees && !c.nameTagAgrees:
		return undecided
	case c.replaces:
		return doubtful
	case c.nameInID:
		return c.identified()
	case c.referenceDiffers:
		return doubtful
	case c.nameAgrees || c.nameTagAgrees:
		// Two environments often share their names, and differ only in a tag. A parent
		// allows each name once, but any number of equal Name tags.
		if c.tagConflicts && (!c.nameAgrees || !c.referenceAgrees) {
			return doubtful
		}
	case !c.identifiedWithoutName():
		return doubtful
	}
	return c.identified()
}

func (c comparison) ruledOut() bool {
	if c.nameDiffers || c.parentDiffers {
		return true
	}
	// What has the resource's Name tag may be an older form of it, as an instance is after a new image.
	outdated := c.nameTagAgrees && !c.tagConflicts
	// An object that differs in nothing but its Name tag may have been renamed.
	renamed := c.specificAgrees && !c.settingDiffers && !c.referenceDiffers
	elsewhere := c.referenceDiffers && !c.referenceAgrees && !c.ignoredDiffers
	return !c.nameAgrees && (c.configuredReplaces && !outdated || elsewhere || c.nameTagDiffers && !renamed)
}

// identifiedWithoutName reports whether the other arguments are enough. Any of them
// may be all that tells two objects apart, as the port does for two firewall rules.
func (c comparison) identifiedWithoutName() bool {
	switch {
	case c.settingDiffers || c.ignoredDiffers || c.unreadReplaces || c.nameNotGiven:
		return false
	case c.tagConflicts || c.tagMissing || c.nameTagExtra:
		return false
	case c.parentAgrees && len(c.agreeing) == 1 && !c.tagAgrees:
		// A parent may come with a child that is just as bare, as a network does with a route table.
		return false
	case !c.specificAgrees:
		// A reference alone also fits the object's siblings, so nothing may differ.
		return c.referenceAgrees && !c.flagDiffers && (c.tagAgrees || !c.tagExtra)
	}
	return c.referenceAgrees || c.tagAgrees || !c.tagExtra
}

func (c comparison) identified() fit {
	if c.unknown || c.referenceDiffers || c.settingDiffers || c.flagDiffers || c.tagConflicts || c.tagMissing || c.tagExtra {
		return drifted
	}
	return exact
}

// contradicted reports whether the object disagrees with an argument that identifies the resource.
func (c comparison) contradicted() bool {
	return c.configuredReplaces || c.referenceDiffers || c.nameTagDiffers || c.tagConflicts
}

// equalValues compares a value with the provider's plan for it.
func equalValues(before, after cty.Value) bool {
	return before.RawEquals(after) || isEmpty(before) && isEmpty(after)
}

// mayBeEqual is false only for values that no provider would take for the same. One
// may ignore case, a trailing dot or the layout of JSON, or take an ARN for a name.
func mayBeEqual(before, after cty.Value) bool {
	a, b := strings.ToLower(text(before)), strings.ToLower(text(after))
	return strings.Contains(a, b) || strings.Contains(b, a) || strings.ContainsAny(b, " \n{[")
}
