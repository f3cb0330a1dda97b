package estate

import (
	"fmt"
	"slices"
	"strings"
)

// story is one thing that a root module does beside importing a child of a family.
type story struct {
	name  string
	suits func(family) bool
	tell  func(scene)
}

// scene is a story's part of an estate, and the child that it imports.
type scene struct {
	part
	family
	imported child
}

func anyFamily(family) bool       { return true }
func hasInline(f family) bool     { return f.inline != nil }
func hasExclusive(f family) bool  { return f.exclusive != nil }
func hasDeletable(f family) bool  { return !f.permanent }
func hasOtherForms(f family) bool { return len(f.forms) > 1 }
func hasVersions(f family) bool   { return strings.Contains(f.forms[0].body, "%V") }

// riskyStories touch the imported object, or something that holds it. An estate has at most one,
// since the finding for one would hide a wrong pass of another.
var riskyStories = []story{
	{"its old type is destroyed", hasOtherForms, func(s scene) {
		s.keep(s.plainParent())
		old := s.otherForm("old", 1).resource()
		s.inState(old)
		s.importMadeBy(old)
	}},
	{"its old address is destroyed", anyFamily, func(s scene) {
		s.keep(s.plainParent())
		old := s.sameForm("old").resource()
		s.inState(old)
		s.importMadeBy(old)
	}},
	{"its old resource is updated", hasVersions, func(s scene) {
		s.keep(s.plainParent())
		old := s.anyForm("old", 1)
		s.change(old.resource(), old.inVersion(2).resource())
		s.importMadeBy(old.resource())
	}},
	{"a new resource overwrites it", func(f family) bool { return f.overwrites }, func(s scene) {
		s.keep(s.plainParent())
		s.importByHand()
		s.declare(s.anyForm("new", 1).inVersion(2).resource())
	}},
	{"it differs from its configuration", hasVersions, func(s scene) {
		s.keep(s.plainParent())
		live := s.imported.inVersion(2).resource()
		s.byHand(live)
		s.importMadeBy(live)
	}},
	{"the parent's inline form leaves it out", hasInline, func(s scene) {
		s.keep(s.parent.with(s.inline(2)))
		s.importByHand()
	}},
	{"it is imported inline, and its own resource is destroyed", hasInline, func(s scene) {
		s.importInline()
		s.inState(s.anyForm("old", 1).resource())
	}},
	{"the parent is destroyed", hasDeletable, func(s scene) {
		s.inState(s.parent.with(s.deletable))
		s.imported.pastedKey = true
		s.importByHand()
	}},
	{"the parent is replaced", hasDeletable, func(s scene) {
		s.replace(s.parent.with(s.deletable), s.replacement)
		s.importByHand()
	}},
	{"a new exclusive resource leaves it out", hasExclusive, func(s scene) {
		s.keep(s.plainParent())
		s.importByHand()
		s.declare(s.exclusiveResource(s.parent))
	}},
	{"an old exclusive resource leaves it out", hasExclusive, func(s scene) {
		exclusive := s.exclusiveResource(s.parent)
		s.keep(s.plainParent(), exclusive)
		made := s.imported.resource().with("depends_on = [" + exclusive.address() + "]")
		s.byHand(made)
		s.importMadeBy(made)
	}},
}

// ordinaryStories change what is near the imported object, or looks like it.
var ordinaryStories = []story{
	{"nothing else changes", anyFamily, func(s scene) {
		s.keep(s.plainParent())
		s.importByHand()
	}},
	{"its old resource is forgotten", anyFamily, func(s scene) {
		s.keep(s.plainParent())
		old := s.anyForm("old", 1).resource()
		s.forget(old)
		s.importMadeBy(old)
	}},
	{"a sibling is destroyed", anyFamily, func(s scene) {
		s.keep(s.plainParent())
		s.importByHand()
		s.inState(s.secondChild().resource())
	}},
	{"a sibling is created", anyFamily, func(s scene) {
		s.keep(s.plainParent())
		s.importByHand()
		s.declare(s.secondChild().resource())
	}},
	{"a sibling is changed", hasVersions, func(s scene) {
		s.keep(s.plainParent())
		s.importByHand()
		sibling := s.secondChild()
		s.change(sibling.resource(), sibling.inVersion(2).resource())
	}},
	{"the parent is updated", func(f family) bool { return f.update != "" }, func(s scene) {
		s.change(s.parent, s.parent.with(s.update))
		s.importByHand()
	}},
	{"the parent's inline form has it, and drops a sibling", hasInline, func(s scene) {
		s.change(s.parent.with(s.inline(2)), s.parent.with(s.inline(1)))
		s.importByHand()
	}},
	{"it is imported inline, and its own resource is forgotten", hasInline, func(s scene) {
		s.importInline()
		s.forget(s.anyForm("old", 1).resource())
	}},
	{"its like on another parent is destroyed", anyFamily, func(s scene) {
		other := s.plainParent().named("other")
		s.keep(s.plainParent(), other)
		s.importByHand()
		s.inState(s.child(other, "like", 1).resource())
	}},
	{"another parent is destroyed", anyFamily, func(s scene) {
		s.keep(s.plainParent())
		s.importByHand()
		s.inState(s.plainParent().named("other"))
	}},
	{"a new exclusive resource has it", hasExclusive, func(s scene) {
		s.keep(s.plainParent())
		s.importByHand()
		s.declare(s.exclusiveResource(s.parent, 1))
	}},
	{"another parent gets an exclusive resource", hasExclusive, func(s scene) {
		other := s.plainParent().named("other")
		s.keep(s.plainParent(), other)
		s.importByHand()
		s.declare(s.exclusiveResource(other))
	}},
}

func (e *Estate) planCheck() {
	e.Command = Check
	switch risky := e.chance(0.45); {
	case e.chance(0.2):
		p := pick(e, pairs...)
		p.tell(e.newPart(fmt.Sprintf("%s (near: %t)", p.name, risky)), risky)
	case risky:
		e.tell(pick(e, riskyStories...))
	default:
		e.tell(pick(e, ordinaryStories...))
		if e.chance(0.3) {
			e.tell(pick(e, ordinaryStories...))
		}
	}
	if e.chance(0.5) {
		e.changeUnrelated()
	}
	if e.chance(0.08) {
		e.denyReads()
	}
}

func (e *Estate) tell(st story) {
	f := e.pickFamily(st.suits)
	s := scene{part: e.newPart(f.name + ": " + st.name), family: f, imported: f.child(f.parent, "imported", 1)}
	s.imported.form = pick(e, slices.DeleteFunc(slices.Clone(f.forms), func(f form) bool { return f.id == "" })...)
	s.imported.pastedKey = e.chance(0.4)
	s.keep(f.needs...)
	st.tell(s)
}

// changeUnrelated creates, updates, replaces or destroys an object that has nothing to do with the imports.
func (e *Estate) changeUnrelated() {
	s := pick(e, settings...)
	r := s.resource.named("unrelated")
	switch pick(e, "created", "changed", "replaced", "destroyed") {
	case "created":
		e.newPart("an unrelated " + r.typ + " is created").declare(r)
	case "changed":
		e.newPart("an unrelated "+r.typ+" is changed").change(r, r.with(s.argument+" = "+s.values[0]))
	case "replaced":
		e.newPart("an unrelated "+r.typ+" is replaced").replace(r, "")
	case "destroyed":
		e.newPart("an unrelated " + r.typ + " is destroyed").inState(r)
	}
}

func (f family) plainParent() resource { return f.parent.with(f.notInline) }

func (s scene) importMadeBy(maker resource) {
	s.importAs(s.imported.resource(), s.imported.importID(maker))
}

func (s scene) importByHand() {
	s.byHand(s.imported.resource())
	s.importMadeBy(s.imported.resource())
}

// importInline imports the parent, with the first child in its inline form.
func (s scene) importInline() {
	s.byHand(s.plainParent())
	s.importAs(s.parent.with(s.inline(1)), s.parent.pasted("id"))
}

// sameForm is another resource of the imported child's type, for that child.
func (s scene) sameForm(name string) child {
	c := s.child(s.parent, name, 1)
	c.form, c.pastedKey = s.imported.form, s.chance(0.3)
	return c
}

func (s scene) otherForm(name string, n int) child {
	c := s.child(s.parent, name, n)
	others := slices.DeleteFunc(slices.Clone(s.forms), func(f form) bool { return f == s.imported.form })
	c.form = pick(s.Estate, others...)
	return c
}

func (s scene) anyForm(name string, n int) child {
	c := s.child(s.parent, name, n)
	c.form = pick(s.Estate, s.forms...)
	return c
}

// secondChild is the parent's second child.
func (s scene) secondChild() child {
	if s.sibling != nil {
		return s.child(s.parent, "sibling", 2)
	}
	return s.anyForm("sibling", 2)
}

func (s scene) exclusiveResource(parent resource, children ...int) resource {
	c := s.child(parent, "exclusive", 1)
	c.form, c.pastedKey = *s.exclusive, s.chance(0.3)
	return c.resource().with(s.exclusiveOf(children...))
}
