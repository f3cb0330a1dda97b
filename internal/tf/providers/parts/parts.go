// Package parts knows which real things a resource manages, so that two resources can be
// compared whatever their types and IDs. The knowledge is in one HCL file for each provider.
//
// A thing has a path, such as ["bucket", "logs", "policy"]. Its first element is a kind and
// its second a name. Destroying a thing destroys all whose paths begin with its path.
// A file holds:
//
//	TYPE = PATH or [PATH, ...]      what a resource manages; a list inside a path stands for each of its elements
//	inline "TYPE" "ARGUMENT" {...}  an argument that controls everything below the path "at"
//	deletes "TYPE" {...}            other paths that go when the resource is destroyed
//	like "TYPE" "OTHER" {...}       OTHER is described as TYPE is
//	family "NAME" {...}             NAME stands for every type that matches a pattern and is not described itself
//	generic "TYPE" {...}            TYPE can manage objects of any type: those with some names, or else any at all
//	scope "NAME" {...}              a value within which names are unique, such as the region
//	function "NAME" {...}           a helper for the expressions
//	settings {...}                  what is known of the types that are not described
//
// In an expression, self is the resource, type is the name of its type, and each is an element of
// an inline argument. Numbers are strings there, and null is the empty string.
package parts

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclread"
)

// Path names a real thing.
type Path []string

// Unknown is an element of a path that is known only after apply.
const Unknown = "(known after apply)"

// Key is the path as a map key.
func (p Path) Key() string { return strings.Join(p, "\x00") }

// Known is the part of the path before its first unknown element.
func (p Path) Known() Path {
	if i := slices.Index(p, Unknown); i >= 0 {
		return p[:i]
	}
	return p
}

// Covers reports whether other may be the same thing as p, or a part of it.
func (p Path) Covers(other Path) bool {
	return len(p) <= len(other) && slices.EqualFunc(p, other[:len(p)], func(a, b string) bool {
		return a == b || a == Unknown || b == Unknown
	})
}

// Values are a resource's attributes in a plan.
type Values struct {
	Known map[string]any
	// Unknown mirrors the attributes, with true at those that are known only after apply.
	Unknown any
}

// Description says what one resource manages.
type Description struct {
	Paths  []Path
	Inline []Inline
	// Deletes are the other things that are destroyed with it.
	Deletes []Path
	// Adopts is set for a resource that takes over an existing object and empties it, and that
	// leaves the object in place when it is destroyed. It has some of that object's values.
	Adopts map[string]string
	// Arguments are the attributes that the paths are made from.
	Arguments []string
}

// Inline is an argument that controls things which can also be resources of their own.
type Inline struct {
	Argument string
	At       Path
	// IsList is false when the argument is the one setting at At, and has no Members.
	IsList  bool
	Members []Member
}

// Member is one thing in an inline list.
type Member struct {
	Path Path
	// Detail changes when the provider has to write the thing again.
	Detail string
}

// IsWhole reports whether the resource is an object of its own, and not a part of another.
func (d *Description) IsWhole() bool {
	return slices.ContainsFunc(d.Paths, func(p Path) bool { return len(p) == 2 })
}

// Describe returns nil for a type that is not described, and for values that do not fit its description.
func (p *Provider) Describe(typeName string, values Values) *Description {
	t := p.typeNamed(typeName)
	if t == nil {
		return nil
	}
	e := evaluator{provider: p, typeName: typeName, self: values}
	d := &Description{}
	if t.adopts != nil {
		d.Adopts = map[string]string{}
		for name, value := range e.object(t.adopts) {
			d.Adopts[name] = text(value)
		}
		e.adoptedID = d.Adopts["id"]
	}
	d.Paths, d.Deletes = e.paths(t.paths), e.paths(t.deletes)
	if t.paths != nil {
		d.Arguments = hclread.AttributesOf(t.paths, "self")
	}
	for _, block := range t.inline {
		if at := e.paths(block.At); len(at) == 1 {
			d.Inline = append(d.Inline, e.inline(block, at[0]))
			d.Arguments = append(d.Arguments, hclread.AttributesOf(block.At, "self")...)
		}
	}
	if e.failed || len(d.Paths)+len(d.Inline) == 0 {
		return nil
	}
	return d
}

func (p *Provider) typeNamed(name string) *resourceType {
	if t := p.types[name]; t != nil {
		return t
	}
	for _, f := range p.families {
		if f.types.MatchString(name) {
			return f.resourceType
		}
	}
	return nil
}

// GenericTargets lists the names of the objects that a resource of a generic type may manage, such as
// one that writes to any path of an API. anyObject is set if its values do not limit them.
func (p *Provider) GenericTargets(typeName string, values Values) (names []string, anyObject bool) {
	expr, isGeneric := p.generic[typeName]
	if !isGeneric || values.Known == nil {
		return nil, false
	}
	e := evaluator{provider: p, typeName: typeName, self: values}
	for _, name := range flatten(e.value(expr)) {
		names = append(names, text(name))
	}
	return names, !isSet(expr) || e.failed
}

func (e *evaluator) inline(block inlineBlock, at Path) Inline {
	in := Inline{Argument: block.Argument, At: at, IsList: isSet(block.Each)}
	if !in.IsList {
		return in
	}
	list := e.self.attribute(block.Argument)
	if !list.IsKnown() {
		in.Members = []Member{{Path: append(slices.Clip(at), Unknown)}}
		return in
	}
	for _, e.each = range flatten(list) {
		detail := canonical(e.value(block.Detail))
		for _, path := range expand(at, e.value(block.Each)) {
			in.Members = append(in.Members, Member{path, detail})
		}
		for _, path := range e.paths(block.Also) {
			in.Members = append(in.Members, Member{path, detail})
		}
	}
	return in
}

// GlobalName is a name that no other object has in any account, where the provider keeps that
// elsewhere than in the usual attributes. It is empty if the resource has none.
func (p *Provider) GlobalName(values Values) string { return p.textOf(p.globalName, values) }

// IsUnique reports whether a name means the same object in every account, region and service.
func (p *Provider) IsUnique(name string) bool { return p.uniqueNames.MatchString(name) }

// Service is the part of the provider within which a type's plain names hold. It is empty
// for a provider that is not divided.
func (p *Provider) Service(typeName string) string {
	words := strings.Split(typeName, "_")
	if p.services == nil || len(words) < 2 {
		return ""
	}
	if service, listed := p.services[words[1]]; listed {
		return service
	}
	return words[1]
}

// HolderTypes lists the types of which a resource manages a thing of the given type if their values agree.
// The setting held_by maps the ending of a type's name to the endings of those types.
func (p *Provider) HolderTypes(typeName string) (holders []string) {
	for ending, others := range p.heldBy {
		if stem, found := strings.CutSuffix(typeName, ending); found {
			for _, other := range others {
				holders = append(holders, stem+other)
			}
		}
	}
	return holders
}

// Scope is a value within which names are unique.
type Scope struct {
	Name, Value string
	// ByProviderBlock is set if all resources of one provider block have the same value.
	ByProviderBlock bool
}

// Scopes has the same names for every resource. A value that the resource does not show is empty.
func (p *Provider) Scopes(values Values) []Scope {
	scopes := make([]Scope, len(p.scopes))
	for i, block := range p.scopes {
		scopes[i] = Scope{Name: block.Name, ByProviderBlock: block.ByProviderBlock}
		if value := p.textOf(block.Value, values); value != Unknown {
			scopes[i].Value = value
		}
	}
	return scopes
}

func (p *Provider) textOf(expr hcl.Expression, values Values) string {
	e := evaluator{provider: p, self: values, each: cty.NilVal}
	return text(e.value(expr))
}
