package advice

import (
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/origin"
)

// rejectHarmful rejects what the harms can be traced to, and gives the other harms.
func (r *round) rejectHarmful(batch []*trial, harms []harm) (untraced []harm, rejected bool) {
	byPlace, byAddress := trialsByPlace(batch), map[string][]*trial{}
	for _, tr := range batch {
		tr.creates = nil
		// An error may name the instance, or only its block.
		for _, addr := range slices.Compact([]string{tr.target.address(), address.Config(tr.target.address())}) {
			byAddress[addr] = append(byAddress[addr], tr)
		}
	}
	blamed := map[*trial]harm{}
	for _, h := range harms {
		// shared has the trials that edit an input of the harmed resource, other than its own.
		shared := map[*trial][]string{}
		for _, place := range h.places {
			if !slices.ContainsFunc(byPlace[place], func(tr *trial) bool { return tr.target.address() == h.address }) {
				for _, tr := range byPlace[place] {
					shared[tr] = append(shared[tr], place)
				}
			}
		}
		switch {
		case h.created:
			for tr := range shared {
				tr.creates = append(tr.creates, h.address)
			}
		case len(shared) > 0:
			for tr, places := range shared {
				for _, c := range where(tr.changes(), func(c origin.Change) bool { return slices.Contains(places, c.Place()) }) {
					r.banned[c.Key()], rejected = obstacle{kind: sharedInput, harm: h.text}, true
				}
			}
		case h.onlyIfShared:
		case len(byAddress[h.address]) > 0:
			for _, tr := range byAddress[h.address] {
				blamed[tr] = h
			}
		default:
			untraced = append(untraced, h)
		}
	}
	// What a banned change did may have spread to the others.
	if rejected {
		return untraced, true
	}
	for tr, h := range blamed {
		tr.noteHarm(h)
		tr.reject(nil)
	}
	return untraced, len(blamed) > 0
}

func trialsByPlace(trials []*trial) map[string][]*trial {
	byPlace := map[string][]*trial{}
	for _, tr := range trials {
		for _, c := range tr.changes() {
			byPlace[c.Place()] = append(byPlace[c.Place()], tr)
		}
	}
	return byPlace
}

// narrow splits a batch in two to find the trial that did a harm. Once only one edit
// is left, that is rejected.
func (r *round) narrow(batch []*trial, h harm) [][]*trial {
	var signatures []string
	groups := map[string][]*trial{}
	for _, tr := range batch {
		signature := tr.signature()
		if groups[signature] == nil {
			signatures = append(signatures, signature)
		}
		groups[signature] = append(groups[signature], tr)
	}
	if len(signatures) == 1 {
		for _, tr := range batch {
			tr.noteHarm(h)
			tr.reject(nil)
		}
		return [][]*trial{batch}
	}
	upstream := r.snapshot.Upstream(h.address)
	suspect := func(signature string) bool {
		return slices.Contains(upstream, address.Config(groups[signature][0].target.address()))
	}
	suspects := where(signatures, suspect)
	others := where(signatures, func(signature string) bool { return !suspect(signature) })
	if len(suspects) == 0 || len(others) == 0 {
		others, suspects = signatures[:len(signatures)/2], signatures[len(signatures)/2:]
	}
	halves := make([][]*trial, 2)
	for i, half := range [][]string{others, suspects} {
		for _, signature := range half {
			halves[i] = append(halves[i], groups[signature]...)
		}
	}
	return halves
}
