package generatecmd

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/attempt"
	"github.com/tfroundtrip/tfroundtrip/internal/base/errtext"
	"github.com/tfroundtrip/tfroundtrip/internal/judge/overlap"
	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/search/generate"
	"github.com/tfroundtrip/tfroundtrip/internal/search/inventory"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

const (
	// maxParents bounds the objects whose children are listed, as one may take twenty calls.
	maxParents = 200
	// listingTimeLimit is how long one of those calls may stay silent.
	listingTimeLimit = 20 * time.Second
)

// childFinder finds the children of imported objects that no resource manages, such as a bucket's policy.
type childFinder struct {
	*attempt.Attempt
	owners  overlap.Owners
	listing inventory.Listing
	// unmanaged describes the children, by the address of their parent.
	unmanaged map[string][]string
	// failed holds the first error of each type that could not be listed.
	failed map[string]error
}

// noteChildren names the children that the generated blocks leave unmanaged. The copy must have those
// blocks, and instances the calls with which the engine read the objects.
func noteChildren(ctx context.Context, a *attempt.Attempt, generated *generate.Result, instances []protocol.Instance) error {
	const pointer = " `tfroundtrip adopt --dry-run` lists all that no state manages."
	if !a.Session.IsHosted() {
		a.Root().Note("Without the provider host, generate cannot look for parts of these objects " +
			"that need resources of their own, such as a policy.")
		return nil
	}
	a.Clock.Stage("list")
	f := &childFinder{Attempt: a, unmanaged: map[string][]string{}, failed: map[string]error{}}
	if err := f.owners.AddState("", generated.State, a.Session.Config); err != nil {
		return err
	}
	if len(generated.Addresses) > maxParents {
		a.Root().Note(fmt.Sprintf("generate looked for unmanaged parts of only the first %d objects.", maxParents) + pointer)
	}
	for _, instance := range instances {
		if err := f.find(ctx, instance, generated); err != nil {
			return err
		}
	}
	for _, parent := range slices.SortedFunc(maps.Keys(f.unmanaged), address.Compare) {
		a.Root().Note(fmt.Sprintf("%s has parts that stay unmanaged: %s.", parent, strings.Join(lo.Uniq(f.unmanaged[parent]), ", ")))
	}
	if len(f.unmanaged) > 0 {
		a.Root().Note("To manage those parts, add an import block for each with that ID, and run generate again with another --out.")
	}
	if types := slices.Sorted(maps.Keys(f.failed)); len(types) > 0 {
		reason := errtext.FirstLine(f.failed[types[0]])
		a.Root().Note(fmt.Sprintf("These objects may have other unmanaged parts, since %s could not be listed. The first error: %s",
			strings.Join(types, ", "), reason))
	}
	return nil
}

// find lists the children of the objects that one provider configuration has read.
func (f *childFinder) find(ctx context.Context, instance protocol.Instance, generated *generate.Result) error {
	client, err := f.Session.ClientOfAllTypes(ctx, instance)
	if err != nil {
		return err
	}
	defer client.Close()
	parents, addresses := readBy(instance, client.Schemas, generated)
	block := inventory.Block{Name: instance.Provider, Provider: instance.Provider, Client: client, Schemas: client.Schemas}
	found, err := inventory.Children(ctx, block, parents, inventory.Options{TimeLimit: listingTimeLimit})
	if err != nil {
		return err
	}
	for _, failure := range found.Failures {
		f.failed[failure.Type] = failure.Err
	}
	objects := generated.State.Index()
	for _, child := range found.Objects {
		parent := addresses[child.Root().Given]
		provider, err := objects[address.Key(parent)].Provider()
		if err != nil {
			return err
		}
		if child.SetAside != nil || len(f.owners.Of(f.listing.Add(child, provider.Source.String()))) > 0 {
			continue
		}
		// An import ID may hold one of the object's secrets.
		for name, attribute := range client.Schemas.Resources[child.TypeName].Attributes {
			if attribute.Sensitive {
				f.Root().Secrets.AddValue(ctyvalue.Attribute(child.Value, name))
			}
		}
		f.unmanaged[parent] = append(f.unmanaged[parent], fmt.Sprintf("%s (ID %s)", child.TypeName, child.Target))
	}
	return nil
}

// readBy gives the generated objects that a provider configuration has read, and their addresses.
// The protocol has no addresses, so it goes by what identifies an object.
func readBy(instance protocol.Instance, schemas *protocol.Schemas, generated *generate.Result) (parents []protocol.Object, addresses []string) {
	facts := providers.For(instance.Provider)
	keyOf := func(o protocol.Object) string {
		key := []string{o.TypeName, cloud.IdentityKey(o)}
		for _, name := range slices.Concat([]string{"id"}, facts.GlobalIDs, facts.Scope) {
			key = append(key, ctyvalue.Text(ctyvalue.Attribute(o.Value, name)))
		}
		return fmt.Sprintf("%q", key)
	}
	read := map[string]bool{}
	for _, call := range instance.Calls {
		if _, after, err := schemas.Refreshed(call); err == nil {
			read[keyOf(after)] = true
		}
	}
	objects := generated.State.Index()
	for _, addr := range lo.Slice(generated.Addresses, 0, maxParents) {
		stored, planned := objects[address.Key(addr)]
		if !planned {
			continue
		}
		// An error means that the type is another provider's.
		if o, err := schemas.Stored(stored.Type(), stored.Attributes(), stored.Identity(), nil); err == nil && read[keyOf(o)] {
			parents, addresses = append(parents, o), append(addresses, addr)
		}
	}
	return parents, addresses
}
