// Package overlap finds the resources in a plan that manage or change an imported object.
//
// A change is harmless to an import only if it is shown to concern another object. For the
// types that package parts describes, their paths show it. For all others the names and
// values in the plan must show it, and what they leave open is reported as a doubt.
package overlap

import (
	"cmp"
	"encoding/json"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"

	tfjson "github.com/hashicorp/terraform-json"
	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers/parts"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
)

// Object is one entry of a plan: a real object at an address, or one that is to be created.
// Its values may be secret.
type Object struct {
	Address string
	// Deposed is set for what an earlier replacement left to be destroyed.
	Deposed bool
	// Imported is set when the plan imports it.
	Imported bool
	// Delta is what the plan does at the address, and Reason is the engine's reason for that.
	Delta  plan.Delta
	Reason tfjson.ActionReason

	root *Root
	// parent is set for an object that was listed as the child of another.
	parent *Object
	// source is the provider's address. provider is equal for all providers of one cloud,
	// such as a beta and its stable twin.
	source, provider string
	typeName         string
	// block tells apart the provider blocks of a root.
	block    string
	facts    *parts.Provider
	importID string
	identity json.RawMessage
	// before is what the plan has read, and after is what the apply would leave. Either may be absent.
	before, after side
}

// side is an object before or after the apply.
type side struct {
	parts.Values
	// description is nil if the type is not described.
	description func() *parts.Description
	globalName  func() string
	scopes      func() []parts.Scope
}

func (o *Object) newSide(known, unknown any) side {
	values := parts.Values{Unknown: unknown}
	values.Known, _ = known.(map[string]any)
	return side{
		Values: values,
		description: sync.OnceValue(func() *parts.Description {
			if values.Known == nil {
				return nil
			}
			return o.facts.Describe(o.typeName, values)
		}),
		globalName: sync.OnceValue(func() string {
			unknown, _ := values.Unknown.(map[string]any)
			for _, attribute := range providers.For(o.source).GlobalIDs {
				if text, _ := values.Known[attribute].(string); text != "" {
					return text
				} else if unknown[attribute] == true {
					return parts.Unknown
				}
			}
			return o.facts.GlobalName(values)
		}),
		scopes: sync.OnceValue(func() []parts.Scope { return o.facts.Scopes(values) }),
	}
}

// NewObject takes the zero tfstate.Object where the state is not known.
func NewObject(rc *tfjson.ResourceChange, stored tfstate.Object) *Object {
	o := &Object{
		Address: rc.Address, Deposed: rc.DeposedKey != "", Imported: rc.Change.Importing != nil, Reason: rc.ActionReason,
		source: rc.ProviderName, provider: path.Base(rc.ProviderName), typeName: rc.Type,
	}
	if family := providers.For(o.source).Sources; len(family) > 0 && !o.IsOffline() {
		o.provider = path.Base(family[0])
	}
	o.facts = parts.For(o.provider)
	o.before, o.after = o.newSide(rc.Change.Before, nil), o.newSide(rc.Change.After, rc.Change.AfterUnknown)
	if o.Imported {
		o.importID = rc.Change.Importing.ID
	}
	if block, err := stored.Provider(); err == nil {
		o.block = blockName(block.Module, block.Alias)
	}
	if !o.Deposed {
		o.identity = stored.Identity()
	}
	return o
}

// Type is the resource type.
func (o *Object) Type() string { return o.typeName }

// Destroys reports whether the apply destroys the real object.
func (o *Object) Destroys() bool {
	if !o.Delta.Action.Destroys() || o.Delta.Forgets || !o.exists() {
		return false
	}
	d := o.before.description()
	return d == nil || d.Adopts == nil && len(d.Paths) > 0
}

// Forgets reports whether the apply drops the object from the state, and leaves it in place.
func (o *Object) Forgets() bool { return o.Delta.Action == plan.Forget || o.Delta.Forgets }

// IsOffline reports whether the object exists only in state.
func (o *Object) IsOffline() bool {
	return strings.HasPrefix(o.source, tfaddr.BuiltInProviderHost.String()+"/") ||
		providers.For(o.source).Calls == providers.CallsNone
}

// scopeAttributes say where a name holds, between two resources of one type.
func (o *Object) scopeAttributes() []string { return providers.For(o.source).Scope }

func (o *Object) exists() bool { return o.before.Known != nil }

func (o *Object) updates() bool { return o.Delta.Action == plan.Update }

func (o *Object) creates() bool {
	return o.Delta.Action == plan.Create || o.Delta.Action == plan.Replace
}

// current is the object as it is or, if it does not exist yet, as it will be.
func (o *Object) current() side {
	if o.exists() {
		return o.before
	}
	return o.after
}

func (s side) text(attribute string) string {
	text, _ := s.Known[attribute].(string)
	return text
}

// isWhole reports whether the resource is known to be an object of its own, and not a part of another.
func (s side) isWhole() bool {
	if d := s.description(); d != nil {
		return d.IsWhole()
	}
	return s.globalName() != ""
}

// id is empty for an object that has none.
func (o *Object) id() string {
	switch id := o.before.Known["id"].(type) {
	case json.Number:
		return id.String()
	case string:
		if !slices.Contains(o.facts.PlaceholderIDs, id) {
			return id
		}
	}
	return ""
}

// changedArguments lists the top-level attributes that an update changes.
func (o *Object) changedArguments() (names []string) {
	for _, c := range o.Delta.Changes {
		if len(c.Path) > 0 && !c.OnlyEmptiness && !c.OnlyJSONForm {
			names = append(names, c.Path[0].Name)
		}
	}
	return slices.Compact(names)
}

// IsSame reports whether the values of two existing objects show that they are one. Import IDs
// cannot tell, since one object may have several, and one ID may name an object in each account.
func (o *Object) IsSame(other *Object) bool {
	return o.hasIDOf(other) && o.isSurelyWith(other)
}

// hasIDOf reports whether two objects are one, provided that they are in the same account.
func (o *Object) hasIDOf(other *Object) bool {
	switch {
	case o.provider != other.provider || o.id() != other.id() || o.differsInIdentity(other):
		return false
	case o.typeName != other.typeName:
		// A part of an object often has that object's id and global name, but not its attributes.
		return o.sharesGlobalName(other) && o.hasAttributesOf(other)
	case o.id() == "":
		equal, different := compareStrings(o.before.Known, other.before.Known)
		return o.sharesGlobalName(other) || equal > 0 && different == 0
	}
	return true
}

// isSurelyWith reports whether equal names are sure to mean the same thing to both objects.
func (o *Object) isSurelyWith(other *Object) bool {
	if o.sharesGlobalName(other) || o.root == other.root && o.source == other.source && o.block == other.block {
		return true
	}
	// Two provider blocks may or may not reach the same server, so the values must decide.
	equal, different := compareStrings(o.current().Known, other.current().Known)
	return o.sharesAccountWith(other) || o.typeName == other.typeName && other.exists() && equal > 0 && different == 0
}

func (o *Object) sharesGlobalName(other *Object) bool {
	return o.before.globalName() != "" && o.before.globalName() == other.before.globalName()
}

// isApartFrom reports whether a name that two objects share is shown to mean different things to them.
func (o *Object) isApartFrom(other *Object, name string) bool {
	return !o.facts.IsUnique(name) && o.isInOtherScope(other)
}

// isInOtherScope reports whether two objects are shown to be in different accounts, regions or the like.
func (o *Object) isInOtherScope(other *Object) bool {
	if o.provider != other.provider {
		return true
	}
	mine, theirs := o.scopes(), other.scopes()
	for i := range mine {
		if differ(mine[i].Value, theirs[i].Value) {
			return true
		}
	}
	return o.typeName == other.typeName && slices.ContainsFunc(o.scopeAttributes(), func(attribute string) bool {
		return differ(o.current().text(attribute), other.current().text(attribute))
	})
}

// differsInIdentity reports whether two existing objects are shown to be two, whatever their ids.
func (o *Object) differsInIdentity(other *Object) bool {
	return o.isInOtherScope(other) || differ(o.before.globalName(), other.before.globalName()) ||
		o.typeName == other.typeName && !SameIdentity(o.identity, other.identity)
}

// sharesAccountWith reports whether the scopes that belong to provider blocks are known, and equal.
func (o *Object) sharesAccountWith(other *Object) bool {
	mine, theirs := o.scopes(), other.scopes()
	return slices.ContainsFunc(mine, func(s parts.Scope) bool {
		return s.ByProviderBlock && s.Value != "" && slices.Contains(theirs, s)
	})
}

// scopes takes what the object does not show from the other objects of its provider block.
func (o *Object) scopes() []parts.Scope {
	scopes := slices.Clone(o.current().scopes())
	for i, s := range scopes {
		if s.ByProviderBlock && o.root != nil && o.block != unknownBlock {
			scopes[i].Value = cmp.Or(s.Value, o.root.blockScopes()[[3]string{o.source, o.block, s.Name}])
		}
	}
	return scopes
}

func differ(a, b string) bool { return a != "" && b != "" && a != b }

// hasAttributesOf recognises two types for one kind of object, such as a type and its older name.
func (o *Object) hasAttributesOf(other *Object) bool {
	const minShared = 0.8
	shared := 0
	for name := range o.before.Known {
		if _, has := other.before.Known[name]; has {
			shared++
		}
	}
	return float64(shared) >= minShared*float64(len(o.before.Known)+len(other.before.Known)-shared)
}

// SameIdentity compares two resource identities. It skips the attributes that one of them leaves null.
func SameIdentity(a, b json.RawMessage) bool {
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
		} else if differ(x, y) {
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
