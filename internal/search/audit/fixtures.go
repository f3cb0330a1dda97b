package audit

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/importid"
	"github.com/tfroundtrip/tfroundtrip/result"
)

// Fixtures are the variants of one type that a release has created.
type Fixtures struct {
	Type string
	// all begins with the base, of which the others are changes. It is empty if the type was not reached.
	all []*Variant
	// oneAtATime is set when two of them would manage the same object.
	oneAtATime bool
	// idForm is as ImportForm in Variant.
	idForm importid.Form
	// unreached says why there is none.
	unreached string
	// places has the line of each in a Store.
	places map[*Variant]*result.Location
	notes  []string
}

// Fixtures gives the fixtures of each of the types. It searches only for those that the store
// lacks, and saves each there as its search ends. The store may be nil.
func (a *Audit) Fixtures(ctx context.Context, store *Store) ([]*Fixtures, error) {
	found := map[string]*Fixtures{}
	var missing []string
	for _, typ := range a.Types {
		kept, err := store.load(a.library(), typ)
		if err != nil {
			return nil, err
		} else if kept == nil {
			kept, missing = &Fixtures{Type: typ}, append(missing, typ)
		}
		found[typ] = kept
	}
	var unsaved error
	collect := func(s *search, yield func([]*Variant) bool) { s.collect(found[s.typ], yield) }
	err := a.searchTypes(ctx, missing, collect, func(s *search, stopped string) {
		if stopped != "" {
			found[s.typ] = &Fixtures{Type: s.typ, unreached: stopped}
		} else if unsaved == nil {
			unsaved = store.save(s.library, found[s.typ])
		}
	})
	all := make([]*Fixtures, len(a.Types))
	for i, typ := range a.Types {
		all[i] = found[typ]
	}
	return all, cmp.Or(err, unsaved)
}

// collect runs the search, and keeps what it creates. Faults of the release are left for the comparison
// to find, so the search spends no runs on a drift, and also varies a type that cannot be imported.
func (s *search) collect(into *Fixtures, yield func([]*Variant) bool) {
	var tried []*Variant
	ignoresImport := false
	s.run(func(variants []*Variant) bool {
		if !yield(variants) {
			return false
		}
		for _, v := range variants {
			o := &v.Outcome
			o.Findings = slices.DeleteFunc(slices.Clone(o.Findings), func(f result.Finding) bool {
				return o.Imported && f.Kind == result.KindDrift || ignoresImport && f.Stage == result.StageImport
			})
			o.Imported = o.Imported || ignoresImport && o.Created && len(o.Findings) == 0
		}
		if s.shares || s.single || s.base != nil && s.base.Outcome.NoImporter {
			tried = append(tried, variants...)
		}
		return true
	})
	if s.base == nil || !s.base.Outcome.Created {
		into.unreached = s.result("").Coverage.Reason
		return
	}
	if !s.base.Outcome.Imported {
		ignoresImport, s.base.Outcome.Imported = true, true
		s.shares = s.canShare(s.base.seed)
		s.single = !s.shares
		s.base = s.reduce(s.base)
		s.vary()
	}
	if s.reopenUnsetFaults() {
		ignoresImport = true
		s.vary()
	}
	if s.shares {
		// Each fixture of any other type takes runs of its own.
		s.tryEdges()
	}
	s.tryUpdates(tried)

	distinct := map[string]*Variant{}
	for _, v := range tried {
		if v.Outcome.Created && v.text() != s.base.text() {
			distinct[v.text()] = v.again()
		}
	}
	into.oneAtATime, into.idForm = s.single, s.importForm
	into.all = append([]*Variant{s.base.again()}, slices.SortedFunc(maps.Values(distinct), bySize)...)
}

// reopenUnsetFaults marks as untried the arguments that are faulty though they were never set, and
// reports whether there are any. An audit has no more to learn of them, but a new release may break them.
func (s *search) reopenUnsetFaults() (found bool) {
	for _, a := range s.arguments {
		if a.entry.Status == result.ArgumentFaulty && !a.entry.Set {
			a.entry.Status, found = result.ArgumentUntried, true
		}
	}
	return found
}

// text tells variants apart.
func (v *Variant) text() string { return v.earlier.text() + "\n" + v.seed.text() }

// bySize puts first the variant that is easier to read.
func bySize(a, b *Variant) int {
	x, y := a.text(), b.text()
	return cmp.Or(len(x)-len(y), strings.Compare(x, y))
}

// again gives the same configuration, ready for another run.
func (v *Variant) again() *Variant {
	return &Variant{seed: v.seed, earlier: v.earlier}
}

// differences gives the settings that turn one block into another.
func differences(from, to *block, prefix string) (all []setting) {
	names := slices.Concat(slices.Collect(maps.Keys(from.arguments)), slices.Collect(maps.Keys(to.arguments)))
	for _, nested := range slices.Concat(from.blocks, to.blocks) {
		names = append(names, nested.typ)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		was, _ := from.get(name)
		now, _ := to.get(name)
		if now.path = prefix + name; was.block != nil && now.block != nil {
			all = append(all, differences(was.block, now.block, now.path+".")...)
		} else if was.String() != now.String() {
			all = append(all, now)
		}
	}
	return all
}
