package overlap

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"
	"sync"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfroundtrip/tfroundtrip/internal/suite/scenario"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers/parts"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
)

// Owners tells which resource manages an object that was listed in the cloud. When in doubt it
// names one, since the opposite mistake gives an object two owners. The zero value is empty.
type Owners struct {
	// claims has the resources under the keys by which their objects may be found.
	claims map[claimKey][]claim
}

type claimKey struct {
	kind claimKind
	text string
}

type claimKind int

const (
	// byPath is a thing that a resource manages, and belowPath all the things that an inline argument controls.
	byPath claimKind = iota
	belowPath
	// byName is an id, an import ID or a global name.
	byName
	// byType is for the resources that have nothing but their values to go by.
	byType
	// byTarget is a name that a resource of a generic type gives.
	byTarget
)

// claim is a resource that may manage a listed object.
type claim struct {
	by    *Object
	state string
	// sets reports whether its block sets an argument.
	sets func(argument string) bool
	// indirect is set when the object is a part of the resource's own object.
	indirect bool
}

// Owner is the resource that manages a listed object.
type Owner struct {
	*Object
	// State is the name that AddState was given.
	State string
	// Indirect is set when the object is not the resource's own, but is inline in it or was made with it.
	Indirect bool
}

// Listing holds objects that were listed in the cloud.
type Listing struct{ root *Root }

// NewListing starts an empty listing.
func NewListing() *Listing { return &Listing{newRoot()} }

// Add enters an object that was listed through a provider block. Its parent may be nil.
func (l *Listing) Add(
	source, block, typeName string, values map[string]any, identity json.RawMessage, parent *Object,
) *Object {
	change := &tfjson.ResourceChange{Type: typeName, ProviderName: source, Change: &tfjson.Change{Before: values}}
	o := NewObject(change, tfstate.Object{})
	o.root, o.block, o.identity, o.parent = l.root, block, identity, parent
	if own := o.before.scopes; parent != nil {
		o.before.scopes = sync.OnceValue(func() []parts.Scope {
			return lo.Map(own(), func(s parts.Scope, i int) parts.Scope {
				s.Value = cmp.Or(s.Value, parent.before.scopes()[i].Value)
				return s
			})
		})
	}
	l.root.objects = append(l.root.objects, o)
	return o
}

// AddState enters the objects of a state. config tells which arguments their blocks set.
func (w *Owners) AddState(name string, state *tfstate.State, config *tfconfig.Config) error {
	r, err := rootOfState(state)
	if err != nil {
		return err
	}
	for _, o := range r.objects {
		// The state has a computed value even for an argument that the block leaves to other resources.
		block := config.Resource(o.Address)
		w.add(o, name, func(argument string) bool { return block == nil || block.Sets(argument) })
	}
	return nil
}

// AddListed enters a listed object as if a resource managed it, and nothing inline.
func (w *Owners) AddListed(o *Object) { w.add(o, "", func(string) bool { return false }) }

func (w *Owners) add(o *Object, state string, sets func(argument string) bool) {
	if o.IsOffline() {
		return
	} else if w.claims == nil {
		w.claims = map[claimKey][]claim{}
	}
	add := func(kind claimKind, text string, indirect bool) {
		key := claimKey{kind, text}
		w.claims[key] = append(w.claims[key], claim{o, state, sets, indirect})
	}
	for _, text := range o.identifiers() {
		add(byName, text, false)
	}
	add(byType, o.canonicalType(), false)
	targets, _ := o.facts.GenericTargets(o.typeName, o.before.Values)
	for _, target := range targets {
		add(byTarget, folded(target), true)
	}
	d := o.before.description()
	if d == nil {
		return
	}
	for _, own := range d.Paths {
		add(byPath, own.Key(), false)
	}
	for _, deleted := range d.Deletes {
		add(byPath, deleted.Key(), true)
	}
	for _, in := range d.Inline {
		if d.Adopts != nil || sets(in.Argument) {
			add(belowPath, in.At.Key(), true)
			for _, member := range in.Members {
				add(byPath, member.Path.Key(), true)
			}
		}
	}
}

// Of lists the resources that manage a listed object. One may be listed several times.
func (w *Owners) Of(listed *Object) []Owner {
	claims := w.claimsOn(listed)
	if listed.parent != nil && listed.before.description() == nil {
		for _, c := range w.claimsOn(listed.parent) {
			if !c.indirect && c.setsArgumentFor(listed) {
				c.indirect = true
				claims = append(claims, c)
			}
		}
	}
	return lo.Map(claims, func(c claim, _ int) Owner { return Owner{c.by, c.state, c.indirect} })
}

// OfParts lists the resources that manage something which a listed object's arguments can hold inline.
func (w *Owners) OfParts(listed *Object) (owners []Owner) {
	for _, in := range lo.FromPtr(listed.before.description()).Inline {
		paths := lo.Map(in.Members, func(member parts.Member, _ int) parts.Path { return member.Path })
		for _, at := range append(paths, in.At) {
			for _, c := range w.claims[claimKey{byPath, at.Key()}] {
				if c.by.provider == listed.provider && listed.mayShare(at, c.by) {
					owners = append(owners, Owner{c.by, c.state, c.indirect})
				}
			}
		}
	}
	return lo.Uniq(owners)
}

// Values are the object's attributes, as its state or its listing has them.
func (o *Object) Values() map[string]any { return o.before.Known }

// mayShare reports whether a path may mean the same thing to two objects.
func (o *Object) mayShare(at parts.Path, other *Object) bool {
	return o.sharesGlobalName(other) || o.facts.IsUnique(at[1]) || !o.isElsewhereThan(other)
}

func (w *Owners) claimsOn(listed *Object) (found []claim) {
	collect := func(kind claimKind, text string, holds func(*Object) bool) {
		for _, c := range w.claims[claimKey{kind, text}] {
			if c.by != listed && c.by.provider == listed.provider && holds(c.by) {
				found = append(found, c)
			}
		}
	}
	d := listed.before.description()
	if d != nil {
		for _, at := range d.Paths {
			isNear := func(by *Object) bool { return listed.mayShare(at, by) }
			collect(byPath, at.Key(), isNear)
			for n := 2; n <= len(at); n++ {
				collect(belowPath, at[:n].Key(), isNear)
			}
		}
	}
	for _, text := range listed.identifiers() {
		collect(byName, text, listed.mayBe)
		if listed.parent == nil {
			collect(byTarget, folded(text), func(by *Object) bool { return !listed.isElsewhereThan(by) })
		}
	}
	if d == nil && listed.before.globalName() == "" {
		// The provider may have made up the id, or spelled it in another way.
		values := listed.identifyingValues()
		collect(byType, listed.canonicalType(), func(by *Object) bool {
			equal, different := compareStrings(values, by.before.Known)
			return equal > 0 && different == 0 && !listed.isElsewhereThan(by)
		})
		for _, typeName := range listed.facts.HolderTypes(listed.typeName) {
			collect(byType, typeName, func(by *Object) bool { return endAlike(values, by.before) && !listed.isElsewhereThan(by) })
		}
	}
	return found
}

// setsArgumentFor reports whether a parent's block sets an argument that the type of a child is named after,
// as the type TABLE_replica is after the argument replica.
func (c claim) setsArgumentFor(child *Object) bool {
	added := lo.Without(stems(child.typeName), stems(c.by.typeName)...)
	return slices.ContainsFunc(lo.Keys(c.by.before.Known), func(argument string) bool {
		return len(added) > 0 && slices.Equal(stems(argument), added) && c.sets(argument)
	})
}

// identifiers lists the texts that name the object.
func (o *Object) identifiers() []string {
	return lo.Uniq(lo.Compact([]string{o.id(), o.tableID(), o.before.globalName()}))
}

// tableID is the import ID of a type that does not import by its id. Some make up a new id with each import.
func (o *Object) tableID() string {
	row := providers.LookupFor(o.typeName)
	if row.ID == nil {
		return ""
	}
	var self ctyjson.SimpleJSONValue
	if encoded, err := json.Marshal(o.before.Known); err != nil || self.UnmarshalJSON(encoded) != nil {
		return ""
	}
	id, ok := scenario.Evaluate(row.ID.Expr, map[string]cty.Value{"self": self.Value})
	if !ok || id.IsNull() || id.Type() != cty.String {
		return ""
	}
	return id.AsString()
}

// canonicalType is the same for a type's old and new names, where those differ in the name of the service.
func (o *Object) canonicalType() string {
	words := strings.Split(o.typeName, "_")
	if service := o.facts.Service(o.typeName); service != "" {
		words[1] = service
	}
	return strings.Join(words, "_")
}

// mayBe reports whether a resource that shares an identifier with a listed object may manage it.
func (o *Object) mayBe(other *Object) bool {
	mine, theirs := o.before.description(), other.before.description()
	switch {
	case mine != nil && theirs != nil && len(mine.Paths) > 0 && len(theirs.Paths) > 0:
		// The paths decide.
		return false
	case o.canonicalType() == other.canonicalType():
		return o.sharesGlobalName(other) || !o.isElsewhereThan(other) && !o.hasOtherParentThan(other)
	case o.source != other.source:
		// Two providers for one cloud have nothing in common but its identifiers.
		return o.before.isWhole() && (o.sharesGlobalName(other) || o.id() == other.id() && o.facts.IsUnique(o.id()))
	}
	// A type whose name continues another's is a part of that object, and often has its id and global name.
	isPart := strings.HasPrefix(o.typeName, other.typeName+"_") || strings.HasPrefix(other.typeName, o.typeName+"_")
	return !isPart && o.id() == other.id() && o.sharesGlobalName(other)
}

// isElsewhereThan reports whether two objects are shown to be in different accounts, regions or the like.
// It is more careful than isInOtherScope, as a state may be old and keep a value as the user wrote it.
func (o *Object) isElsewhereThan(other *Object) bool {
	mine, theirs := o.scopes(), other.scopes()
	for i := range mine {
		if differ(mine[i].Value, theirs[i].Value) {
			return true
		}
	}
	return slices.ContainsFunc(o.scopeAttributes(), func(attribute string) bool {
		a, b := strings.ToLower(o.scopeValue(attribute)), strings.ToLower(other.scopeValue(attribute))
		// A project has both a name and a number.
		isNumber := func(text string) bool { return strings.Trim(text, "0123456789") == "" }
		return o.typeName == other.typeName && isNumber(a) == isNumber(b) && !mayNameOneThing(a, b)
	})
}

// scopeValue also looks in the identity, which names the account where the attributes do not.
func (o *Object) scopeValue(attribute string) string {
	var identity side
	_ = json.Unmarshal(o.identity, &identity.Known) // Many objects have none.
	return cmp.Or(o.before.text(attribute), identity.text(attribute))
}

// hasOtherParentThan tells apart two objects with one id, which may hold only within a parent.
func (o *Object) hasOtherParentThan(other *Object) bool {
	// A global name that is a URL holds the endpoint and the API's version, which may change.
	if mine := o.before.globalName(); !strings.Contains(mine, "://") && !mayNameOneThing(mine, other.before.globalName()) {
		return true
	}
	if o.parent == nil {
		return false
	}
	return slices.ContainsFunc(lo.Keys(o.before.Known), func(attribute string) bool {
		text := o.before.text(attribute)
		namesParent := text != "" && (slices.Contains(o.parent.identifiers(), text) || text == o.parent.before.text("name"))
		// The state keeps a reference as the user wrote it, which may be any of the parent's names.
		theirs := other.before.text(attribute)
		return namesParent && !mayNameOneThing(text, theirs) && !slices.Contains(o.parent.identifiers(), theirs) &&
			theirs != o.parent.before.text("name")
	})
}

// mayNameOneThing allows for one text being a name, and the other a longer ID that ends in it.
func mayNameOneThing(a, b string) bool {
	endsIn := func(id, name string) bool { return strings.HasSuffix(id, "/"+name) || strings.HasSuffix(id, ":"+name) }
	return !differ(a, b) || endsIn(a, b) || endsIn(b, a)
}

// identifyingValues leaves out the id, the scope and the labels.
func (o *Object) identifyingValues() map[string]any {
	return lo.OmitByKeys(o.before.Known, slices.Concat(o.scopeAttributes(), o.facts.LabelAttributes, []string{"id"}))
}

// endAlike reports whether the strings that two objects both have agree after their last slashes, since
// a reference may be a name or one of several paths.
func endAlike(values map[string]any, other side) bool {
	for attribute, value := range values {
		if text, _ := value.(string); differ(text, other.text(attribute)) &&
			!strings.EqualFold(path.Base(text), path.Base(other.text(attribute))) {
			return false
		}
	}
	return true
}
