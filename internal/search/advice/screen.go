package advice

import (
	"cmp"
	"context"
	"slices"

	"github.com/tfroundtrip/tfroundtrip/internal/judge/verify"
	"github.com/tfroundtrip/tfroundtrip/internal/search/lab"
)

// screen runs the searches to their ends, side by side in the same plans.
func (r *round) screen(ctx context.Context, targets []*target) {
	// A crash on a configuration of our own making is no finding.
	l := &lab.Lab{Root: r.Root, State: r.snapshot.State, Tally: &verify.Tally{}, Budget: screeningBudget}
	for {
		var variants []lab.Variant
		var edits []edit
		var owners []*target
		for _, t := range targets {
			for _, e := range t.search.next() {
				body, err := t.search.draft.literal(e)
				if t.stopped = cmp.Or(t.stopped, err); t.stopped == nil {
					variants = append(variants, lab.Variant{Address: t.address(), Object: t.object, Body: body})
					edits, owners = append(edits, e), append(owners, t)
				}
			}
		}
		if len(variants) == 0 {
			return
		}
		verdicts, err := l.Try(ctx, variants, true)
		for i, v := range verdicts {
			owners[i].search.record(edits[i], v)
		}
		if err == nil {
			continue
		}
		culprits := slices.DeleteFunc(slices.Clone(owners), func(t *target) bool { return l.Tally.Status(t.address()) == "" })
		if len(culprits) == 0 {
			culprits = owners
		}
		for _, t := range culprits {
			t.stopped = err
		}
	}
}
