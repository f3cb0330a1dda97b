package overlap

import (
	"errors"
	"slices"
	"strings"
	"sync"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/base/jsonvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/depgraph"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfstate"
)

// Root holds the objects of one root module's plan. Find is not safe for concurrent use.
type Root struct {
	objects []*Object
	graph   func() *depgraph.Graph
	// blockScopes is by provider, provider block and name of the scope.
	blockScopes func() map[[3]string]string
	index       func() *index
	// oldValues holds the blocks whose unknown values may be the names of objects that exist.
	oldValues map[string]bool
	// creators has a new object of each block that creates any.
	creators map[string]*Object
	sources  func() *depgraph.Search
}

// unknownBlock is the provider block of a resource for which a plan does not show one.
const unknownBlock = "?"

func blockName(module, alias string) string { return strings.TrimSpace(module + " " + alias) }

// NewRoot reads a plan. It calls graph only if the plan has a change that may concern an import.
func NewRoot(snapshot *plan.Snapshot, graph func() *depgraph.Graph) *Root {
	r := newRoot()
	r.graph = graph
	r.sources = sync.OnceValue(func() *depgraph.Search { return graph().Search(func(string) bool { return true }) })
	var inState map[string]tfstate.Object
	if snapshot.State != nil {
		inState = snapshot.State.Index()
	}
	configured := providerBlocks(snapshot.Plan.Config)
	for _, rc := range snapshot.ManagedChanges() {
		stored, isStored := inState[address.Key(rc.Address)]
		o := NewObject(rc, stored)
		o.root, o.Delta = r, snapshot.DeltaOf(rc)
		if !isStored {
			o.block = configured.of(rc)
		}
		if o.creates() {
			r.creators[address.Config(o.Address)] = o
		} else if o.Delta.Action == plan.Update {
			r.oldValues[address.Config(o.Address)] = true
		}
		r.objects = append(r.objects, o)
	}
	for _, rc := range snapshot.Plan.ResourceChanges {
		if rc != nil && rc.Mode == tfjson.DataResourceMode {
			r.oldValues[address.Config(rc.Address)] = true
		}
	}
	return r
}

func newRoot() *Root {
	r := &Root{oldValues: map[string]bool{}, creators: map[string]*Object{}}
	r.blockScopes, r.index = sync.OnceValue(r.findBlockScopes), sync.OnceValue(r.newIndex)
	return r
}

// Imports lists the objects that the plan imports.
func (r *Root) Imports() []*Object {
	return lo.Filter(r.objects, func(o *Object, _ int) bool { return o.Imported && o.exists() })
}

// MayHold reports whether a plan that destroyed everything in another root's state could concern an import.
func MayHold(state *tfstate.State, imports []*Object) bool {
	r, err := rootOfState(state)
	return err != nil ||
		slices.ContainsFunc(imports, func(o *Object) bool { return len(r.Find(o)) > 0 || r.index().hasInline(o) })
}

// rootOfState is the plan that destroys everything in a state.
func rootOfState(state *tfstate.State) (*Root, error) {
	r := newRoot()
	for _, stored := range state.Objects() {
		block, err := stored.Provider()
		var values map[string]any
		if err != nil || jsonvalue.Unmarshal(stored.Attributes(), &values) != nil {
			return nil, errors.New("the state of " + stored.Address() + " cannot be read")
		}
		o := NewObject(&tfjson.ResourceChange{
			Address: stored.Address(), Type: stored.Type(), ProviderName: block.Source.String(),
			Change: &tfjson.Change{Before: values},
		}, stored)
		o.root, o.Delta = r, plan.Delta{Action: plan.Delete}
		r.objects = append(r.objects, o)
	}
	return r, nil
}

// findBlockScopes keeps a value only if all the objects of a provider block that show one agree.
func (r *Root) findBlockScopes() map[[3]string]string {
	values := map[[3]string]string{}
	for _, o := range r.objects {
		for _, s := range o.before.scopes() {
			key := [3]string{o.source, o.block, s.Name}
			switch earlier, seen := values[key]; {
			case !s.ByProviderBlock || s.Value == "":
			case seen && earlier != s.Value:
				values[key] = ""
			default:
				values[key] = s.Value
			}
		}
	}
	return values
}

// mayNameExisting reports whether some arguments that are not known yet may turn out to name an
// object that exists. A value that comes from a new object of the same provider does not.
func (o *Object) mayNameExisting(arguments ...string) bool {
	unknown, _ := o.after.Unknown.(map[string]any)
	isOld := func(block string) bool {
		created := o.root.creators[block]
		return o.root.oldValues[block] || created != nil && created.provider != o.provider
	}
	return slices.ContainsFunc(arguments, func(argument string) bool {
		return jsonvalue.AnyTrue(unknown[argument]) && slices.ContainsFunc(o.root.sources().FromArgument(o.Address, argument), isOld)
	})
}

// sets reports whether the object's resource block may have an argument that it does not ignore,
// and whether that is certain.
func (o *Object) sets(argument string) (may, certain bool) {
	if o.exists() && o.root.graph().Ignores(o.Address, argument) {
		return false, true
	}
	set, shown := o.root.graph().Sets(o.Address, argument)
	if set || shown == depgraph.ShowsAll {
		return set, true
	}
	value := o.current().Known[argument]
	list, isList := value.([]any)
	if shown == depgraph.ShowsStaticBlocks {
		// The argument can only be a dynamic block.
		return len(list) > 0 && jsonvalue.IsObject(list[0]), false
	}
	return isList && len(list) > 0 || !isList && value != nil && value != "", false
}

// configuredBlocks has the provider blocks that a plan's configuration shows.
type configuredBlocks struct {
	byResource map[string]string
	// byProvider has a provider's only block, or unknownBlock if it has several.
	byProvider map[string]string
}

func providerBlocks(config *tfjson.Config) configuredBlocks {
	blocks := configuredBlocks{map[string]string{}, map[string]string{}}
	if config == nil {
		return blocks
	}
	names := map[string]string{}
	for key, provider := range config.ProviderConfigs {
		names[key] = blockName(provider.ModuleAddress, provider.Alias)
		if _, several := blocks.byProvider[provider.FullName]; several {
			blocks.byProvider[provider.FullName] = unknownBlock
		} else {
			blocks.byProvider[provider.FullName] = names[key]
		}
	}
	var add func(path string, module *tfjson.ConfigModule)
	add = func(path string, module *tfjson.ConfigModule) {
		if module == nil {
			return
		}
		for _, resource := range module.Resources {
			blocks.byResource[path+resource.Address] = names[resource.ProviderConfigKey]
		}
		for name, call := range module.ModuleCalls {
			add(path+"module."+name+".", call.Module)
		}
	}
	add("", config.RootModule)
	return blocks
}

func (b configuredBlocks) of(rc *tfjson.ResourceChange) string {
	if block, shown := b.byResource[address.Config(rc.Address)]; shown {
		return block
	}
	return b.byProvider[rc.ProviderName]
}
