package verify

import (
	"encoding/json"
	"reflect"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
)

// Object is a real object as a plan has read it, at one address. Its values may be secret.
type Object struct {
	Address string
	// Deposed is set for what an earlier replacement left to be destroyed.
	Deposed bool
	// Imported is set when the plan imports it.
	Imported bool
	// Delta is what the plan does at the address.
	Delta plan.Delta
	// ProviderBlock tells the provider's configurations apart. Objects of
	// different roots must be given different ones.
	ProviderBlock string

	provider, typeName string
	values             map[string]any
	identity           json.RawMessage
}

// Objects lists the objects that exist before a plan is applied.
func Objects(snapshot *plan.Snapshot) []*Object {
	var inState map[string]tfstate.Object
	if snapshot.State != nil {
		inState = snapshot.State.Index()
	}
	var objects []*Object
	for _, rc := range snapshot.ManagedChanges() {
		if o := newObject(rc, inState[address.Key(rc.Address)]); o.values != nil {
			o.Delta = snapshot.DeltaOf(rc)
			objects = append(objects, o)
		}
	}
	return objects
}

// newObject takes the zero tfstate.Object where the state is not known.
func newObject(rc *tfjson.ResourceChange, stored tfstate.Object) *Object {
	o := &Object{Address: rc.Address, Deposed: rc.DeposedKey != "", Imported: rc.Change.Importing != nil, provider: rc.ProviderName, typeName: rc.Type}
	o.values, _ = rc.Change.Before.(map[string]any)
	if block, err := stored.Provider(); err == nil && !o.Deposed {
		o.ProviderBlock, o.identity = block.Module+" "+block.Alias, stored.Identity()
	} else if err == nil {
		o.ProviderBlock = block.Module + " " + block.Alias
	}
	return o
}

var (
	// globalNames are the attributes that name one object among those of all accounts.
	globalNames = []string{"arn", "self_link", "unique_id"}
	// scopeNames are the attributes that say where an id holds.
	scopeNames = []string{"region", "location", "zone", "project", "owner_id", "account_id", "namespace"}
	// fixedIDs are what providers store as the id of objects that have none.
	fixedIDs = []string{"none", "-", "id-attribute-not-set"}
)

func (o *Object) text(attribute string) string {
	text, _ := o.values[attribute].(string)
	return text
}

// id is empty for an object that has none.
func (o *Object) id() string {
	switch id := o.values["id"].(type) {
	case json.Number:
		return id.String()
	case string:
		if !slices.Contains(fixedIDs, id) {
			return id
		}
	}
	return ""
}

// IsSame reports whether two objects are one. Import IDs cannot tell, since one object
// may have several, and one ID may name an object in each account.
func (o *Object) IsSame(other *Object) bool {
	if o.provider != other.provider || o.id() != other.id() || o.typeName != other.typeName && (o.id() == "" || !o.hasAttributesOf(other)) {
		return false
	}
	confirmed := false
	for _, name := range slices.Concat(globalNames, scopeNames) {
		if mine, theirs := o.text(name), other.text(name); mine != "" && theirs != "" {
			if mine != theirs {
				return false
			}
			confirmed = confirmed || slices.Contains(globalNames, name)
		}
	}
	if o.typeName == other.typeName && o.identity != nil && other.identity != nil && !sameIdentity(o.identity, other.identity) {
		return false
	}
	if confirmed || o.id() != "" && o.ProviderBlock == other.ProviderBlock {
		return true
	}
	// Two provider blocks may or may not reach the same server, so the values must decide.
	equal, different := compareStrings(o.values, other.values)
	return equal > 0 && different == 0
}

// hasAttributesOf recognises two types for one kind of object, such as a type and its
// older name. A type for a part of an object often has that object's id, but few of its attributes.
func (o *Object) hasAttributesOf(other *Object) bool {
	const minShared = 0.8
	shared := 0
	for name := range o.values {
		if _, has := other.values[name]; has {
			shared++
		}
	}
	return float64(shared) >= minShared*float64(len(o.values)+len(other.values)-shared)
}

// sameIdentity passes over the attributes that one side leaves null.
func sameIdentity(a, b json.RawMessage) bool {
	var x, y map[string]any
	if json.Unmarshal(a, &x) != nil || json.Unmarshal(b, &y) != nil {
		return true
	}
	for name, value := range x {
		if value != nil && y[name] != nil && !reflect.DeepEqual(value, y[name]) {
			return false
		}
	}
	return true
}

// compareStrings counts the strings that two values both have. Flags and numbers are
// left out, as an import often gives them defaults.
func compareStrings(a, b any) (equal, different int) {
	add := func(e, d int) { equal, different = equal+e, different+d }
	switch x := a.(type) {
	case string:
		if y, _ := b.(string); x != "" && x == y {
			equal++
		} else if x != "" && y != "" {
			different++
		}
	case map[string]any:
		y, _ := b.(map[string]any)
		for name := range x {
			add(compareStrings(x[name], y[name]))
		}
	case []any:
		y, _ := b.([]any)
		for i := range min(len(x), len(y)) {
			add(compareStrings(x[i], y[i]))
		}
	}
	return equal, different
}

// ObjectIndex finds the other addresses of an object without comparing all pairs.
type ObjectIndex map[[2]string][]*Object

func (o *Object) key() [2]string {
	if id := o.id(); id != "" {
		return [2]string{"", id}
	}
	return [2]string{o.typeName, o.text("name")}
}

// IndexObjects indexes objects.
func IndexObjects(objects []*Object) ObjectIndex {
	index := ObjectIndex{}
	for _, o := range objects {
		index[o.key()] = append(index[o.key()], o)
	}
	return index
}

// Duplicates lists the others that are the same object.
func (index ObjectIndex) Duplicates(o *Object) []*Object {
	return slices.DeleteFunc(slices.Clone(index[o.key()]), func(other *Object) bool { return other == o || !o.IsSame(other) })
}
