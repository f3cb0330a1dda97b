package cloud

import (
	"cmp"
	"errors"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
)

// Key tells whether two states are of one object. When in doubt it says that they
// are, since that only keeps a block from being written.
type Key struct {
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

// KeyOf takes the value of an object.
func KeyOf(typeName string, object cty.Value) Key {
	k := Key{typeName: typeName, scope: map[string]string{}}
	for _, name := range AttributeNames(object) {
		value := ctyvalue.Attribute(object, name)
		if name == "region" || name == "name" || IsReference(name, value) || IsParentName(name) {
			k.scope[name] = ctyvalue.Text(value)
		}
	}
	for _, name := range factsOf(typeName).GlobalIDs {
		k.global = cmp.Or(k.global, ctyvalue.Text(ctyvalue.Attribute(object, name)))
	}
	k.id = cmp.Or(TableID(typeName, object), ctyvalue.Text(ctyvalue.Attribute(object, "id")), k.global)
	return k
}

// Within adds the account or project that an object's identity names, since its attributes may not.
func (k Key) Within(identity cty.Value) Key {
	for _, name := range factsOf(k.typeName).Scope {
		k.scope[name] = cmp.Or(k.scope[name], ctyvalue.Text(ctyvalue.Attribute(identity, name)))
	}
	return k
}

// Same reports whether two keys may be of one object.
func (k Key) Same(other Key) bool {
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
	if !strings.Contains(k.global, "://") && !MayNameOneThing(k.global, other.global) {
		return false
	}
	for name, value := range k.scope {
		if !MayNameOneThing(value, other.scope[name]) {
			return false
		}
	}
	return true
}

// MayNameOneThing allows for state that keeps a reference as the user wrote it, such
// as an ARN, where an import gives the name.
func MayNameOneThing(a, b string) bool {
	return a == "" || b == "" || EndsIn(a, b) || EndsIn(b, a)
}

// EndsIn reports whether name is an ID, or its last part.
func EndsIn(id, name string) bool {
	return id == name || strings.HasSuffix(id, "/"+name) || strings.HasSuffix(id, ":"+name)
}

// Owners finds the address that holds an object.
type Owners map[string][]owner

type owner struct {
	key     Key
	address string
}

// Add notes that an address holds an object.
func (o Owners) Add(k Key, address string) { o[k.id] = append(o[k.id], owner{k, address}) }

// Of returns "" for an object that no address holds.
func (o Owners) Of(k Key) string {
	for _, owner := range o[k.id] {
		if owner.key.Same(k) {
			return owner.address
		}
	}
	return ""
}

// GlobalID is an ID that no object of any account shares, such as an ARN, or "".
func (k Key) GlobalID() string { return k.global }

// AddState notes the objects of a state. name says whose it is, such as "the workspace prod".
func (o Owners) AddState(name string, state *tfstate.State) error {
	for _, object := range state.Objects() {
		var value, identity ctyjson.SimpleJSONValue
		if value.UnmarshalJSON(object.Attributes()) != nil {
			return errors.New(object.Address() + " has no attributes")
		}
		// Without an identity, the key only tells less.
		_ = identity.UnmarshalJSON(object.Identity())
		o.Add(KeyOf(object.Type(), value.Value).Within(identity.Value), name+" as "+object.Address())
	}
	return nil
}
