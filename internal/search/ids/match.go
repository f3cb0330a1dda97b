package ids

// fit says how well an object fits a resource. A better fit is greater.
type fit int

const (
	// different objects are shown not to be the resource's.
	different fit = iota
	// undecided objects agree with what is known, but an identifying argument is unknown.
	undecided
	// doubtful objects may be the resource's, and may be somebody else's.
	doubtful
	// drifted objects are identified, and the plan would update them.
	drifted
	exact
)

// asLookedUp judges the object whose ID is made of the resource's own arguments. It
// is the only one that the resource can describe, so any update is a drift.
func (c comparison) asLookedUp() fit {
	switch {
	case c.replaces(unknown):
		return undecided
	case c.replaces(differs) || c.has(differs, roleName):
		return doubtful
	case c.isExact():
		return exact
	}
	return drifted
}

// asGuessed judges the object that one argument's value imported. Nothing says that the
// argument is the ID, or all of it: what the import left null may be the rest, such as a
// namespace. specific says that the value is a name, or is unlikely to be an ID by chance.
func (c comparison) asGuessed(specific bool) fit {
	settingsAgree := !c.has(differs, roleSetting) && !c.has(unknown)
	if c.replaces(unproven) || c.has(differs, roleReference) || !specific && !settingsAgree {
		return min(doubtful, c.asLookedUp())
	}
	return c.asLookedUp()
}

// asListed judges one of many objects of the resource's type. The object is doubtful
// unless it is shown to be another one, or shown to be the resource's.
func (c comparison) asListed() fit {
	switch {
	case c.isAnother():
		return different
	case c.uniqueName:
		return c.asLookedUp()
	case c.has(unknown, roleName, roleParent, roleReference) || c.has(unknown) && !c.isNamed():
		return undecided
	case c.isIdentified():
		return c.asLookedUp()
	}
	return min(doubtful, c.asLookedUp())
}

// isAnother reports whether the object is shown not to be the resource's. One identifying
// difference does not show that if something else speaks for the object: it is a near miss.
func (c comparison) isAnother() bool {
	// An object that shares one reference with the resource may have drifted in another.
	identifying := c.has(differs, roleValue, roleNameTag) ||
		c.has(differs, roleReference) && !c.has(agrees, roleParent, roleReference)
	switch {
	case c.has(differs, roleName, roleParent):
		return true
	case c.has(agrees, roleName) || c.collides || !identifying:
		return false
	case c.has(agrees, roleNameTag):
		// It may be an older form of the resource, unless a tag puts it in another environment.
		return c.has(differs, roleTag)
	}
	differences := len(c.paths(differs, roleValue, roleReference, roleSetting))
	if c.has(differs, roleNameTag, roleTag) {
		differences++
	}
	return differences > 1 || !c.has(agrees, roleValue, roleReference)
}

// isIdentified reports whether something identifies the object, and nothing that identifies it is in doubt.
func (c comparison) isIdentified() bool {
	linked := c.has(agrees, roleParent, roleReference)
	switch {
	case c.has(differs, roleReference, roleNameTag) || c.has(unproven, roleParent):
		return false
	case c.has(differs, roleTag):
		// Two environments often differ only in a tag, but one parent allows each name only once.
		return linked && c.has(agrees, roleName)
	case c.isNamed():
		return true
	case c.has(differs, roleSetting) || c.has(unproven, roleSetting):
		// With no name, any argument may be all that tells two objects apart, as a firewall rule's port does.
		return false
	case c.has(agrees, roleValue):
		return true
	}
	// A parent alone is not enough: it may come with such a child, as a network does with a route table.
	agreeing := c.paths(agrees, roleParent, roleReference, roleSetting, roleTag)
	onlyParent := c.has(agrees, roleParent) && len(agreeing) == 1
	return linked && !onlyParent && !c.has(differs, roleFlag)
}

func (c comparison) isNamed() bool { return c.has(agrees, roleName, roleNameTag) }

func (c comparison) isExact() bool {
	return !c.has(differs) && !c.has(unknown) && len(c.changes) == len(c.paths(unproven, roleNone))
}

// isContradicted reports whether the object disagrees with an argument that identifies the resource.
func (c comparison) isContradicted() bool {
	return c.has(differs, roleParent, roleReference, roleNameTag, roleTag, roleValue)
}
