// Package audit writes fixtures for a provider's resource types, varies their arguments,
// and narrows each refusal and finding down to one argument. It runs nothing itself.
package audit

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"iter"
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"
)

// typesPerRun is how many types are searched at the same time for each run in progress. One type
// has few variants to try at a time, so it takes many types to fill a run.
const typesPerRun = 100

// runSizes limits the variants in one run. A variant that got no verdict, as when another one crashed
// the provider, is tried again in a run of the next smaller size.
var runSizes = []int{120, 16, 3}

// Audit is the search through some types of one provider.
type Audit struct {
	Schema   *tfjson.ProviderSchema
	Types    []string
	Examples *Examples
	Values   Values
	// Shuffle, if not 0, changes which arguments are set together.
	Shuffle uint64
	// Run runs variants together and fills in their outcomes. It is called Parallel
	// times at once, and its error stops the audit.
	Run      func(context.Context, []*Variant) error
	Parallel int
	// Isolated is set when each run has services of its own, so that runs cannot upset each other.
	Isolated bool
	// Journal may be nil.
	Journal *Journal
	// Done is told how many of the types have been finished.
	Done func(types int)

	known *library
}

// task is a search under way.
type task struct {
	*search
	next    func() ([]*Variant, bool)
	stop    func()
	waiting []*Variant
	// asked counts its variants, since it may ask for one twice.
	asked int
}

// All gives a result for each of the types, in their order. If the audit is stopped, the
// results say how far each had got, and the error says why.
func (a *Audit) All(ctx context.Context) ([]Result, error) {
	results := map[string]Result{}
	err := a.searchTypes(ctx, a.Types, (*search).run, func(s *search, stopped string) {
		results[s.typ] = s.result(stopped)
	})
	return lo.Map(a.Types, func(typ string, _ int) Result { return results[typ] }), err
}

// library reads the examples when they are first needed.
func (a *Audit) library() *library {
	if a.known == nil {
		a.known = newLibrary(a.Schema, cmp.Or(a.Examples, &Examples{}), a.Values)
	}
	return a.known
}

// searchTypes runs a search for each type, and calls end as each ends. stopped is empty if it ended by itself.
func (a *Audit) searchTypes(ctx context.Context, types []string,
	run func(s *search, yield func([]*Variant) bool), end func(s *search, stopped string),
) (err error) {
	var tasks []*task
	for _, typ := range types {
		t := &task{search: newSearch(a.library(), typ, a.Shuffle)}
		t.next, t.stop = iter.Pull(func(yield func([]*Variant) bool) { run(t.search, yield) })
		tasks = append(tasks, t)
	}
	for len(tasks) > 0 {
		if err = a.step(ctx, nextTasks(tasks, typesPerRun*max(a.Parallel, 2))); err != nil {
			break
		}
		tasks = slices.DeleteFunc(tasks, func(t *task) bool {
			finished := !a.advance(t)
			if finished {
				end(t.search, "")
			}
			return finished
		})
		a.Done(len(a.Types) - len(tasks))
	}
	for _, t := range tasks {
		t.stop()
		end(t.search, err.Error())
	}
	return err
}

// nextTasks puts first those that have no seed yet, so that an audit that is cut
// short has imported as many types as it could.
func nextTasks(tasks []*task, most int) []*task {
	var first, later []*task
	for _, t := range tasks {
		if t.base == nil {
			first = append(first, t)
		} else {
			later = append(later, t)
		}
	}
	return append(first, later...)[:min(len(tasks), most)]
}

// advance lets a search continue until it needs a run, and reports whether it does.
func (a *Audit) advance(t *task) bool {
	for len(t.waiting) == 0 {
		variants, more := t.next()
		if !more {
			return false
		}
		for _, v := range variants {
			t.asked++
			v.key = fmt.Sprintf("%s %d %.12x", t.typ, t.asked, sha256.Sum256(fmt.Append(nil, v.seed.text(), v.earlier.text(), v.alone)))
			if !a.Journal.recall(v) {
				t.waiting = append(t.waiting, v)
			}
		}
	}
	return true
}

// step runs as much of what the searches wait for as can run now.
func (a *Audit) step(ctx context.Context, tasks []*task) error {
	runs, taken := a.pack(tasks), map[*Variant]bool{}
	for _, v := range slices.Concat(runs...) {
		taken[v] = true
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(a.Parallel, 1))
	for _, variants := range runs {
		group.Go(func() error { return a.runOnce(ctx, variants) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, t := range tasks {
		t.waiting = slices.DeleteFunc(t.waiting, func(v *Variant) bool { return taken[v] && v.final() })
	}
	return nil
}

// pack sorts waiting variants into runs that may go at the same time. Copies of a single object never
// share a run, and go at the same time only if the runs are isolated.
func (a *Audit) pack(tasks []*task) (runs [][]*Variant) {
	type class struct {
		misses int
		// copy counts the variants of a single object from 1, and is 0 for all others. A setting of a
		// whole server, such as a rate limit, could upset those.
		copy int
	}
	packed := map[class][]*Variant{}
	for _, t := range tasks {
		waiting, copies := t.waiting, 0
		if t.single && !a.Isolated {
			waiting = lo.Slice(waiting, 0, 1)
		}
		for _, v := range waiting {
			switch {
			case v.alone:
				runs = append(runs, []*Variant{v})
			case !t.single:
				packed[class{v.misses, 0}] = append(packed[class{v.misses, 0}], v)
			case copies < max(a.Parallel, 1):
				copies++
				packed[class{v.misses, copies}] = append(packed[class{v.misses, copies}], v)
			}
		}
	}
	for _, c := range slices.SortedFunc(maps.Keys(packed), func(x, y class) int {
		return cmp.Or(x.misses-y.misses, y.copy-x.copy)
	}) {
		count := (len(packed[c]) + runSizes[c.misses] - 1) / runSizes[c.misses]
		runs = append(slices.Collect(slices.Chunk(packed[c], (len(packed[c])+count-1)/count)), runs...)
	}
	return runs
}

func (a *Audit) runOnce(ctx context.Context, variants []*Variant) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	for _, v := range variants {
		v.Outcome = Outcome{}
	}
	if err := cmp.Or(a.Run(ctx, variants), context.Cause(ctx)); err != nil {
		return err
	}
	for _, v := range variants {
		if !v.Outcome.answered() {
			v.misses++
		}
	}
	return a.Journal.remember(slices.DeleteFunc(slices.Clone(variants), func(v *Variant) bool { return !v.final() }))
}

// final reports whether a variant that has run will not run again.
func (v *Variant) final() bool { return v.Outcome.answered() || v.alone || v.misses == len(runSizes) }
