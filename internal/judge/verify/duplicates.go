package verify

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// destroys is false for a replacement that forgets the old object.
func (o *Object) destroys() bool { return o.Delta.Action.Destroys() && !o.Delta.Forgets }

// DuplicateFinding reports that the object imported at an address is at others too.
func DuplicateFinding(addr string, others []*Object) result.Finding {
	f := result.Finding{Kind: result.KindDuplicate, Severity: result.Warning, Stage: result.StageImport, Resource: addr}
	for _, other := range others {
		f.Cause = append(f.Cause, other.Address)
	}
	harm := func(o *Object) int {
		if o.Delta.Forgets {
			return plan.Forget.Harm()
		}
		return o.Delta.Action.Harm()
	}
	worst := slices.MaxFunc(others, func(a, b *Object) int { return cmp.Compare(harm(a), harm(b)) })
	f.Action, f.Summary = string(worst.Delta.Action), "the same object is at "+worst.Address
	if worst.Imported {
		f.Summary = "the same object is imported at " + worst.Address + " too"
	}
	if worst.Delta.Action != plan.NoChange {
		f.Summary += ", where the plan would " + verbFor(worst.Delta)
	}
	if worst.destroys() {
		f.Severity = result.Error
	}
	switch {
	case worst.Deposed:
		f.Help = "That is a deposed object, which an earlier replacement left to be destroyed. Take it out of the state before you import it."
	case worst.Imported:
		f.Help = "Keep one of the two resources, or correct an import ID."
	case worst.Delta.Action == plan.Forget || worst.Delta.Forgets:
		f.Help = "This does no harm: only the new address will manage the object."
	default:
		f.Help = fmt.Sprintf("To rename it, replace the import block with a `moved` block from %s to %s. "+
			"Otherwise drop the other address with a `removed` block that has `destroy = false`.", worst.Address, addr)
	}
	return f
}

// judgeDuplicates reports the imports whose objects are at other addresses, and
// returns those addresses' objects.
func judgeDuplicates(t *Tally, snapshot *plan.Snapshot, judged map[string]bool) []*Object {
	objects := Objects(snapshot)
	index := IndexObjects(objects)
	var all []*Object
	for _, o := range objects {
		if !o.Imported || !judged[o.Address] {
			continue
		}
		others := index.Duplicates(o)
		if len(others) == 0 {
			continue
		}
		t.Add(DuplicateFinding(o.Address, others))
		all = append(all, others...)
		// An update at the other address changes the imported object just as well.
		i := slices.IndexFunc(others, func(other *Object) bool { return other.Delta.Action == plan.Update && !judged[other.Address] })
		if i >= 0 && o.Delta.Action == plan.NoChange {
			f := ChangeFinding(others[i].Delta, result.StageImport, o.Address)
			f.Cause, f.Summary = []string{others[i].Address}, "the plan would update the same object at "+others[i].Address
			f.Help = "Keep one of the two resources."
			t.Add(f)
		}
	}
	return all
}
