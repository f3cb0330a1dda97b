package rehearse

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	tfjson "github.com/hashicorp/terraform-json"
	tfaddr "github.com/hashicorp/terraform-registry-address"
	"github.com/zclconf/go-cty/cty"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// drift is a finding, with the provider calls that can have planned it. There are
// several only if two resources have all the same values, before and after.
type drift struct {
	finding *result.Finding
	entry   *tfjson.ResourceChange
	block   *tfconfig.Resource
	updates []*update
}

// update is one change to rehearse.
type update struct {
	change protocol.Change
	// ignored names the attributes whose change the engine undid, for ignore_changes.
	ignored []string
	// effect is nil when doubt says why it is not known.
	effect *result.Effect
	doubt  error
}

func (u *update) writes() bool {
	return u.doubt == nil && u.effect != nil && u.effect.Verdict == result.EffectWrite
}

// instance is one configuration of a provider, with the updates that it planned.
type instance struct {
	protocol.Instance
	schemas *protocol.Schemas
	updates []*update
}

func (in *instance) giveUp(reason error) {
	for _, u := range in.updates {
		u.effect, u.doubt = nil, reason
	}
}

func (d *drift) isUpdate() bool { return d.entry != nil && d.entry.Change.Actions.Update() }

// effect is the worst among the drift's updates.
func (d *drift) effect() *result.Effect {
	switch {
	case d.finding.Action != "update":
		return unknown(errors.New("only updates are rehearsed"))
	case len(d.finding.Cause) > 0 && !slices.ContainsFunc(d.updates, (*update).writes):
		return unknown(fmt.Errorf("it follows from the change of %s, which would be applied first", strings.Join(d.finding.Cause, ", ")))
	case d.entry != nil && !d.isUpdate():
		return unknown(errors.New("the same plan would also replace it, and only updates are rehearsed"))
	case d.entry != nil && strings.HasPrefix(d.entry.ProviderName, tfaddr.BuiltInProviderHost.String()+"/"):
		return unknown(fmt.Errorf("%s is built into the engine, and only a provider's updates are rehearsed", d.entry.Type))
	case len(d.updates) == 0:
		return unknown(errors.New("the provider call that planned this update was not found"))
	}
	byHarm := []result.EffectVerdict{result.EffectStateOnly, result.EffectUnknown, result.EffectWrite}
	var effects []*result.Effect
	for _, u := range d.updates {
		if u.doubt != nil {
			u.effect = unknown(u.doubt)
		}
		effects = append(effects, u.effect)
	}
	if d.block != nil && d.block.ActsOnUpdate {
		effects = append(effects, unknown(errors.New("the provider sent only reads, but the update has an action_trigger, and actions are not rehearsed")))
	}
	// Of equal verdicts, MaxFunc takes the first.
	return slices.MaxFunc(effects, func(a, b *result.Effect) int {
		return slices.Index(byHarm, a.Verdict) - slices.Index(byHarm, b.Verdict)
	})
}

// objectKey narrows the drifts that a call is compared with. id is empty for a type that has none.
type objectKey struct{ typeName, id string }

func keyOfEntry(entry *tfjson.ResourceChange) objectKey {
	before, _ := entry.Change.Before.(map[string]any)
	id, _ := before["id"].(string)
	return objectKey{entry.Type, id}
}

func keyOfObject(o protocol.Object) objectKey {
	key := objectKey{typeName: o.TypeName}
	if id, _ := hcl.GetAttr(o.Value, "id", nil); id.Type() == cty.String && id.IsKnown() && !id.IsNull() {
		key.id = id.AsString()
	}
	return key
}

// findUpdates ties the kept calls to the drifts, and returns the instances that have any.
func (r *Rehearsal) findUpdates(drifts []*drift) (instances []*instance) {
	byObject := map[objectKey][]*drift{}
	for _, d := range drifts {
		if d.isUpdate() {
			key := keyOfEntry(d.entry)
			byObject[key] = append(byObject[key], d)
		}
	}
	for _, kept := range r.Providers.TakeCalls() {
		client, err := r.Providers.Client(kept)
		if err != nil {
			continue // Its drifts are left with no update, and so are unknown.
		}
		client.Close()
		in := &instance{Instance: kept, schemas: client.Schemas}
		if in.addUpdates(byObject); len(in.updates) > 0 {
			instances = append(instances, in)
		}
	}
	return instances
}

func (in *instance) addUpdates(drifts map[objectKey][]*drift) {
	// Several plans may have made the same call.
	seen := map[[sha256.Size]byte]bool{}
	for _, call := range in.Calls {
		digest := sha256.Sum256(slices.Concat(call.Body, call.Reply))
		if call.Method != protocol.PlanResourceChange || seen[digest] {
			continue
		}
		seen[digest] = true
		planned, err := in.schemas.Change(call)
		if err != nil || len(planned.Replace) > 0 {
			continue
		}
		for _, d := range drifts[keyOfObject(planned.Prior)] {
			if change, matches := planned.As(d.entry); matches {
				u := &update{change: change, ignored: lo.Without(planned.Changed(), change.Changed()...)}
				in.updates, d.updates = append(in.updates, u), append(d.updates, u)
			}
		}
	}
}
