package ids

import (
	"cmp"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

// key tells whether two states are of one object. When in doubt it says that they
// are, since that only keeps a block from being written.
type key struct {
	typeName string
	// id is the import ID where the table knows it: some types make up a new id
	// attribute with each import.
	id string
	// global is an ID that no object of any account shares, such as an ARN, or "".
	global string
	// scope has what tells apart objects with one id, such as two regions or two parents.
	scope map[string]string
}

// factsOf goes by the start of a type's name, which is its provider's name.
func factsOf(typeName string) *providers.Facts {
	provider, _, _ := strings.Cut(typeName, "_")
	return providers.For(provider)
}

func keyOf(typeName string, object cty.Value) key {
	k := key{typeName: typeName, scope: map[string]string{}}
	for _, name := range attributeNames(object) {
		value := attribute(object, name)
		if name == "region" || name == "name" || isReference(name, value) || isParentName(name) {
			k.scope[name] = text(value)
		}
	}
	for _, name := range factsOf(typeName).GlobalIDs {
		k.global = cmp.Or(k.global, text(attribute(object, name)))
	}
	k.id = cmp.Or(tableID(typeName, object), text(attribute(object, "id")), k.global)
	return k
}

// within adds the account or project that an object's identity names, since its attributes may not.
func (k key) within(identity cty.Value) key {
	for _, name := range factsOf(k.typeName).Scope {
		k.scope[name] = cmp.Or(k.scope[name], text(attribute(identity, name)))
	}
	return k
}

func (c *candidate) key() key {
	return keyOf(c.object.TypeName, c.object.Value).within(c.object.Identity)
}

func (k key) same(other key) bool {
	if k.id != other.id {
		return false
	}
	if k.typeName != other.typeName {
		// Two types can manage one object, as with a default network. A type whose name
		// continues another's is a part of that object, such as its policy.
		part := strings.HasPrefix(k.typeName, other.typeName+"_") || strings.HasPrefix(other.typeName, k.typeName+"_")
		return !part && k.global != "" && k.global == other.global
	}
	if k.global != "" && k.global == other.global {
		return true
	}
	// An ID that is a URL, as Google's are, also holds the endpoint and the API's version, which may change.
	if !strings.Contains(k.global, "://") && !mayNameOneThing(k.global, other.global) {
		return false
	}
	for name, value := range k.scope {
		if !mayNameOneThing(value, other.scope[name]) {
			return false
		}
	}
	return true
}

// mayNameOneThing allows for state that keeps a reference as the user wrote it, such
// as an ARN, where an import gives the name.
func mayNameOneThing(a, b string) bool {
	return a == "" || b == "" || endsIn(a, b) || endsIn(b, a)
}

// endsIn reports whether name is an ID, or its last part.
func endsIn(id, name string) bool {
	return id == name || strings.HasSuffix(id, "/"+name) || strings.HasSuffix(id, ":"+name)
}

// owners finds the address that holds an object.
type owners map[string][]owner

type owner struct {
	key     key
	address string
}

func (o owners) add(k key, address string) { o[k.id] = append(o[k.id], owner{k, address}) }

// of returns "" for an object that no address holds.
func (o owners) of(k key) string {
	for _, owner := range o[k.id] {
		if owner.key.same(k) {
			return owner.address
		}
	}
	return ""
}
