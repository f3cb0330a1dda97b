package advice

import (
	"github.com/tfroundtrip/tfroundtrip/diff"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

const editWithUpgrade = "Make the edit below together with the upgrade."

// help says what to do. It blames the provider only where there is evidence.
func (r *round) help(t *target, advice result.Advice) string {
	const report = "Try a newer provider release, and report it to the provider's maintainers if it is still there."
	switch unread := t.unreadArguments(); {
	case t.origin == result.OriginOutside && advice.Found:
		return "To keep what was changed outside, make the edit below. To undo it, apply this plan."
	case (t.origin == result.OriginUpgrade || r.occasion == providerUpgrade) && advice.Found:
		return editWithUpgrade
	case t.origin != "" && advice.Found:
		return "If this change is not meant, make the edit below. If it is, accept it with an expect block."
	case t.origin != "":
		return ""
	case t.setting != nil && r.occasion == pendingImports:
		return "Let the apply make that change, or make it on the live object first, " +
			"or import through a provider configuration without " + t.setting.name + "."
	case r.occasion == repeatedImports:
		return "The configuration describes this object, so the provider's import is at fault. " + report
	case r.occasion == providerUpgrade:
		return ""
	case t.fix.isConfirmed() && len(t.fix.replacedFor) > 0:
		return "Do not apply yet. The edit below is not enough to keep the resource from being replaced."
	case len(t.liveArguments()) > 0 && len(t.liveArguments()) == len(t.changedArguments()):
		return "The live object already has the planned values, so you can accept the finding and apply."
	case t.fix.isConfirmed() && len(r.unplannedReaders(t.fix)) > 0:
		return "Other environments read the same text. Make the edit below only if their plans get no worse."
	case advice.Class == result.Fills:
		return "Make the edit below."
	case advice.Class == result.Overrides && describeSources(t.fix) != "":
		return "Decide which value you want. To keep the planned one, accept the finding and apply."
	case advice.Class == result.Overrides:
		return "Decide which is right, the configuration or the live object. " +
			"If the live object is, make the edit below."
	case advice.Found:
		return "Make the edit that is advised for the resource that it refers to."
	case len(unread) > 0:
		return "Decide whether this change may be applied. The import leaves " + list(unread) +
			" null, and no configuration that was tried avoids that. " + report
	}
	return "Decide whether this change may be applied. If not, see the advice."
}

// unreadArguments lists the arguments that import leaves null, although no configuration
// can: they are required, or the provider fills in a default. That is the provider's fault.
func (t *target) unreadArguments() []string {
	if t.screened == nil || t.stopped != nil || len(t.screened.hits()) > 0 {
		return nil
	}
	var paths []string
	for _, c := range t.delta.Causes() {
		if len(c.Path) != 1 || c.Unknown || t.delta.Action == plan.Replace && !c.ForcesReplacement || t.importedValue(c.Path) != nil {
			continue
		}
		name := c.Path[0].Name
		if schema := t.search.draft.schema.Attributes[name]; schema != nil && (schema.Required || !schema.Computed && !t.search.draft.isWritten(name)) {
			paths = append(paths, name)
		}
	}
	return paths
}

// importedValue gives the value at a path before the change, or nil.
func (t *target) importedValue(path diff.Path) any {
	value := t.change.Change.Before
	for _, step := range path {
		object, _ := value.(values)
		list, _ := value.([]any)
		value = object[step.Name]
		if step.Kind == diff.Index && step.Index < len(list) {
			value = list[step.Index]
		}
	}
	return value
}
