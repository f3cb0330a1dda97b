package moves

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
)

// readElsewhere lists the arguments that the new address reads otherwise than the old one, if the two
// may reach different servers. An ID is not proof there: the other server may have an object of that name,
// and some providers read a missing object as an empty one.
func (p pair) readElsewhere(target *plan.Snapshot) []string {
	rc := target.Changes[p.to.Address]
	old, _ := p.from.Change.Before.(attributes)
	now, _ := rc.Change.Before.(attributes)
	differing := lo.Filter(slices.Sorted(maps.Keys(old)), func(name string, _ int) bool {
		isSet, _ := p.to.root.graph.Sets(p.to.Address, name)
		return isSet && flatten(old[name], nil).signature != flatten(now[name], nil).signature
	})
	hasGlobalID := slices.ContainsFunc(providers.For(rc.ProviderName).GlobalIDs, func(name string) bool {
		return textOf(old, name) != "" && textOf(old, name) == textOf(now, name)
	})
	if len(differing) == 0 || hasGlobalID || p.hasOneProviderSetting(target) {
		return nil
	}
	return differing
}

// hasOneProviderSetting reports whether both addresses use one provider block, or two that are shown to be equal.
func (p pair) hasOneProviderSetting(target *plan.Snapshot) bool {
	source := p.from.root.first
	old, oldFound := providerBlockOf(source, p.from.Address)
	now, nowFound := providerBlockOf(target, p.to.Address)
	if !oldFound || !nowFound {
		return false
	} else if p.from.root == p.to.root && old.ModuleAddress == now.ModuleAddress && old.Alias == now.Alias {
		return true
	}
	mayDiffer := func(to string) bool {
		name, isVariable := strings.CutPrefix(to, "var.")
		return !isVariable || old.ModuleAddress+now.ModuleAddress != "" || source.Plan.Variables[name] == nil ||
			!reflect.DeepEqual(source.Plan.Variables[name], target.Plan.Variables[name])
	}
	return reflect.DeepEqual(old.Expressions, now.Expressions) && !slices.ContainsFunc(references(old.Expressions), mayDiffer)
}

// providerBlockOf gives the block through which a plan has read an object. A provider that needs none has an empty one.
func providerBlockOf(snapshot *plan.Snapshot, addr string) (block tfjson.ProviderConfig, found bool) {
	if snapshot.State == nil || snapshot.Plan.Config == nil {
		return block, false
	}
	used, err := snapshot.State.Index()[address.Key(addr)].Provider()
	for _, c := range snapshot.Plan.Config.ProviderConfigs {
		if err == nil && c.FullName == used.Source.String() && c.Alias == used.Alias && c.ModuleAddress == used.Module {
			return *c, true
		}
	}
	return block, err == nil && used.Alias == ""
}

func references(arguments map[string]*tfjson.Expression) (all []string) {
	for _, e := range arguments {
		if e != nil && e.ExpressionData != nil {
			all = append(all, e.References...)
			for _, nested := range e.NestedBlocks {
				all = append(all, references(nested)...)
			}
		}
	}
	return all
}

// lostSecrets lists the secrets that the provider gave out when it created the object, and that an import
// does not read. Once the old address is forgotten, no state has them.
func (p pair) lostSecrets(target *plan.Snapshot) []string {
	rc := target.Changes[p.to.Address]
	schema := target.Schema(rc)
	if !p.isHandover() || p.from.forgotten || schema == nil {
		return nil
	}
	old, _ := p.from.Change.Before.(attributes)
	kept, _ := rc.Change.After.(attributes)
	lost := lo.Keys(lo.PickBy(schema.Attributes, func(name string, a *tfjson.SchemaAttribute) bool {
		isSet, _ := p.to.root.graph.Sets(p.to.Address, name)
		return a.Sensitive && a.Computed && !isSet &&
			len(flatten(old[name], nil).leaves) > 0 && len(flatten(kept[name], nil).leaves) == 0
	}))
	slices.Sort(lost)
	return lost
}
