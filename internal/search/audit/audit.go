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
	// A setting of a whole server, such as a rate limit, can upset others, so those go apart.
	type class struct {
		misses int
		single bool
	}
	packed, taken := map[class][]*Variant{}, map[*Variant]bool{}
	var runs [][]*Variant
	for _, t := range tasks {
		shares := 0
		for _, v := range t.waiting {
			if v.alone {
				runs = append(runs, []*Variant{v})
			} else if shares++; !t.single || shares == 1 {
				packed[class{v.misses, t.single}] = append(packed[class{v.misses, t.single}], v)
			} else {
				continue
			}
			taken[v] = true
		}
	}
	for _, c := range slices.SortedFunc(maps.Keys(packed), func(x, y class) int { return x.misses - y.misses }) {
		count := (len(packed[c]) + runSizes[c.misses] - 1) / runSizes[c.misses]
		runs = append(slices.Collect(slices.Chunk(packed[c], (len(packed[c])+count-1)/count)), runs...)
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
