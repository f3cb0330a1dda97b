package adoptcmd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/secret"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/overlap"
	"github.com/tfroundtrip/tfroundtrip/internal/search/inventory"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// object is a listed object, with what becomes of it.
type object struct {
	*inventory.Object
	block  *providerBlock
	parent *object
	schema *tfjson.SchemaBlock
	// values are its attributes as a state has them, and compared is the same for package overlap.
	values   map[string]any
	compared *overlap.Object
	// owner is the address of the resource that manages it. ownedIn names that resource's state,
	// unless that is the state which the adoption goes into.
	owner, ownedIn string
	// setAside says why it is not adopted, though it has no owner.
	setAside string
	// name is the last part of its address.
	name string
}

func (o *object) isUnmanaged() bool { return o.owner == "" && o.setAside == "" }

// kind is that of the reason for which the listing set the object aside, or "".
func (o *object) kind() string { return lo.FromPtr(o.SetAside).Kind }

// isHeldBack reports whether the object might have been adopted, had a listing not failed.
func (o *object) isHeldBack() bool { return o.owner == "" && o.kind() == inventory.KindUnknown }

func (o *object) address() string { return o.TypeName + "." + o.name }

func (o *object) describe() result.Object {
	described := result.Object{Type: o.TypeName, Provider: o.Block, Reason: o.setAside}
	if id := o.Target.String(); !o.isSecret(id) {
		described.ID = id
	}
	return described
}

// isSecret reports whether a text holds one of the object's own sensitive values. Those of other objects
// do not count: a parameter that stores the ID of a network does not make that ID a secret.
func (o *object) isSecret(text string) bool {
	return slices.ContainsFunc(lo.Keys(o.schema.Attributes), func(name string) bool {
		value, _ := o.values[name].(string)
		isHeld := value != "" && text == value || len(value) >= secret.MinCredential && strings.Contains(text, value)
		return isHeld && o.schema.Attributes[name].Sensitive
	})
}

// newObjects puts the objects in the order of their provider blocks.
func newObjects(listed []*inventory.Object, blocks []*providerBlock) ([]*object, error) {
	blockNamed := lo.KeyBy(blocks, func(b *providerBlock) string { return b.name })
	made := map[*inventory.Object]*object{}
	var listing inventory.Listing
	var failure error
	// A parent is not in the list if a filter leaves it out.
	var wrap func(*inventory.Object) *object
	wrap = func(l *inventory.Object) *object {
		if l == nil || made[l] != nil {
			return made[l]
		}
		o := &object{Object: l, block: blockNamed[l.Block], parent: wrap(l.Parent)}
		o.schema = o.block.schemas[l.TypeName]
		o.compared = listing.Add(l, o.block.Source.String())
		if o.values = o.compared.Values(); o.values == nil && l.SetAside == nil {
			failure = fmt.Errorf("the provider gave values for an object of %s that cannot be stored", l.TypeName)
		}
		made[l] = o
		return o
	}
	objects := lo.Map(listed, func(l *inventory.Object, _ int) *object { return wrap(l) })
	slices.SortStableFunc(objects, func(a, b *object) int { return cmp.Compare(a.Block, b.Block) })
	return objects, failure
}

// subtract finds the owner of each object, or the reason to set it aside. Of an object that was listed
// twice, through two provider blocks or as two types, it keeps the first.
func subtract(objects []*object, managed *Managed) []*object {
	var listed overlap.Owners
	position := map[*overlap.Object]int{}
	for i, o := range objects {
		if o.SetAside == nil {
			listed.AddListed(o.compared)
			position[o.compared] = i
		}
	}
	// Two blocks may both show what the cloud made, too.
	seenAside := map[[3]string]bool{}
	repeated := map[*object]bool{}
	for i, o := range objects {
		if owners := managed.owners.Of(o.compared); len(owners) > 0 {
			// An owner in another state matters more, as the generator does not know of it.
			owner := slices.MaxFunc(owners, func(a, b overlap.Owner) int { return cmp.Compare(a.State, b.State) })
			o.owner, o.ownedIn = owner.Address, owner.State
		}
		if o.SetAside != nil {
			o.setAside = o.SetAside.Reason
			key := [3]string{o.TypeName, o.Target.String(), string(ctyvalue.ToJSON(o.Value))}
			repeated[o], seenAside[key] = seenAside[key], true
			continue
		}
		for _, owner := range listed.Of(o.compared) {
			switch other := objects[position[owner.Object]]; {
			case owner.Indirect:
				o.setAside = "it is a part of " + other.TypeName + " " + other.describe().ID
			case position[owner.Object] < i && (other.Block != o.Block || other.TypeName != o.TypeName):
				repeated[o] = true
				if other.owner == "" {
					other.owner, other.ownedIn = o.owner, o.ownedIn
				}
			}
		}
		if o.describe().ID == "" {
			o.setAside = "its import ID holds a sensitive value, which is never written to a file"
		}
	}
	return slices.DeleteFunc(objects, func(o *object) bool { return repeated[o] })
}
