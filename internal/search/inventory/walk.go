package inventory

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
)

// firstBackoff is the first pause after a throttled call.
const firstBackoff = time.Second

// denied matches how clouds say that the credentials do not allow a call.
var denied = regexp.MustCompile(`(?i)AccessDenied|Unauthori[sz]ed|not authori[sz]ed|Forbidden|permission.denied|` +
	`(StatusCode:|Error|Code:) 40[13]\b`)

// walk lists the objects of one provider block, and follows each to the objects that it leads to.
type walk struct {
	*catalog
	block   Block
	options Options
	queue   *queue
	// globalIDs is nil unless objects are also looked for by those.
	globalIDs *globalIDs
	// next has, by type, the ways that run for each of its objects. "" has those that run once.
	next map[string][]way
	// given has the parents of listChildren, and givenNames each value by which a child may name one.
	given      []*Object
	givenNames map[string]bool
	// idForms has, by type, the position among idsToTry that is known to import.
	idForms sync.Map
	// factValues has a function for each fact that has been asked for.
	factValues sync.Map

	// listed is objects, once that no longer grows.
	listed []*Object

	mu           sync.Mutex
	objects      []*Object
	seen         map[string]bool
	failures     map[string]*Failure
	unrecognized []string
	// notImportable has the types that the provider lists, but has no importer for.
	notImportable map[string]bool
}

func newWalk(block Block, options Options, progress *progressCounter) *walk {
	return walkOver(newCatalog(block, newReader(block, options), options.Types), block, options, progress)
}

// withClient starts a new walk that calls another client. It shares the catalog, which takes long to work out.
func (w *walk) withClient(client cloud.Provider) *walk {
	block, c := w.block, *w.catalog
	block.Client = client
	c.reader = newReader(block, w.options)
	return walkOver(&c, block, w.options, w.queue.progress)
}

func newReader(block Block, options Options) *cloud.Reader {
	return &cloud.Reader{
		Provider: block.Client, Schemas: block.Schemas,
		TimeLimit: cmp.Or(options.TimeLimit, DefaultTimeLimit), Backoff: firstBackoff,
	}
}

func walkOver(c *catalog, block Block, options Options, progress *progressCounter) *walk {
	w := &walk{
		catalog: c, block: block, options: options, next: map[string][]way{},
		seen: map[string]bool{}, failures: map[string]*Failure{}, notImportable: map[string]bool{},
	}
	w.queue = &queue{progress: progress, serviceOf: w.serviceOf, failed: w.fail}
	return w
}

func (w *walk) isSelected(typeName string) bool { return w.options.selectsType(w.lineage(typeName)) }

func (w *walk) isWanted(o *Object) bool { return w.isSelected(o.TypeName) && w.options.selectsTags(o) }

func (w *walk) selectedTypes() []string {
	return lo.Filter(w.types, func(typeName string, _ int) bool { return w.isSelected(typeName) })
}

func (w *walk) listAll(ctx context.Context) *Inventory {
	w.startListing(ctx, w.needs(w.selectedTypes()))
	found := w.finish(ctx)
	found.Coverage = []Coverage{w.coverage()}
	return found
}

// startListing queues the first steps that find the objects of some types.
func (w *walk) startListing(ctx context.Context, needed map[string]bool) {
	for _, typeName := range w.types {
		if needed[typeName] {
			w.use(w.ways[typeName])
		}
	}
	if w.globalIDs = newGlobalIDs(w, needed); w.globalIDs != nil {
		w.globalIDs.query(ctx)
	}
	w.follow(ctx, nil)
}

func (w *walk) listChildren(ctx context.Context, parents []protocol.Object) *Inventory {
	w.givenNames = map[string]bool{}
	for i, parent := range parents {
		o := &Object{Object: parent, Block: w.block.Name, Service: w.serviceOf(parent.TypeName), Given: i}
		w.given = append(w.given, o)
		for _, name := range referenceSuffixes {
			w.givenNames[o.text(name)] = true
		}
	}
	givenTypes := lo.Uniq(lo.Map(w.given, func(o *Object, _ int) string { return o.TypeName }))
	for _, typeName := range w.types {
		if lo.Some(w.lineage(typeName)[1:], givenTypes) && w.isSelected(typeName) {
			w.use(w.ways[typeName])
		}
	}
	for _, o := range w.given {
		w.follow(ctx, o)
	}
	w.follow(ctx, nil)
	found := w.finish(ctx)
	isGiven := lo.Keyify(w.given)
	found.Objects = lo.Filter(found.Objects, func(o *Object, _ int) bool { return lo.HasKey(isGiven, o.Root()) })
	return found
}

func (w *walk) use(ways []way) {
	for _, way := range ways {
		w.next[way.each] = append(w.next[way.each], way)
	}
}

// follow starts the ways that run for an object or, for nil, those that run once.
func (w *walk) follow(ctx context.Context, from *Object) {
	for _, way := range w.next[lo.FromPtr(from).TypeName] {
		w.start(ctx, way.typeName, func() error { return w.run(ctx, way, from) })
	}
}

// start queues a step, which does nothing once the listing is cancelled.
func (w *walk) start(ctx context.Context, typeName string, step func() error) {
	w.queue.add(typeName, func() error {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		return step()
	})
}

// add enters an object that has been read, unless another way has found it already.
func (w *walk) add(ctx context.Context, object protocol.Object, target cloud.Target, parent *Object) {
	o := &Object{
		Object: object, Block: w.block.Name, Target: target, Service: w.serviceOf(object.TypeName), Parent: parent,
	}
	if keep := w.rows[o.TypeName].Keep; keep != nil {
		if value, err := w.evaluate(ctx, keep.Expr, w.variablesOf(o)); err == nil && value.False() {
			return
		}
	}
	o.Name = w.nameOf(ctx, o)
	keys := []string{o.TypeName + " " + target.String()}
	if global := cloud.KeyOf(o.TypeName, o.Value).GlobalID(); global != "" && w.links[o.TypeName].parent == "" {
		// Two types may import one object, and two IDs may name one.
		keys = append(keys, global+" "+o.text("id"))
	}
	w.mu.Lock()
	isNew := !slices.ContainsFunc(keys, func(key string) bool { return w.seen[key] })
	if isNew {
		w.objects = append(w.objects, o)
		for _, key := range keys {
			w.seen[key] = true
		}
	}
	w.mu.Unlock()
	if !isNew {
		return
	}
	w.queue.progress.add(Progress{Objects: 1})
	w.follow(ctx, o)
	if w.globalIDs != nil {
		w.globalIDs.followReferences(ctx, o)
	}
}

func (w *walk) fail(typeName string, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if plan.Classify(err.Error()).NoImporter {
		w.notImportable[typeName] = true
		return
	}
	if slices.ContainsFunc(w.knowledge.Unused, func(s string) bool { return strings.Contains(err.Error(), s) }) {
		return
	}
	f := w.failures[typeName]
	if f == nil {
		f = &Failure{Block: w.block.Name, Type: typeName, Err: err}
		w.failures[typeName] = f
	}
	// The choice must not depend on which call ended first.
	if !errors.Is(err, errGivenUp) && err.Error() < f.Err.Error() {
		f.Err = err
	}
	f.Count++
	f.Denied = denied.MatchString(f.Err.Error())
}

func (w *walk) newFailure(typeName string, err error) Failure {
	return Failure{Block: w.block.Name, Type: typeName, Err: err, Count: 1, Denied: denied.MatchString(err.Error())}
}

func (w *walk) noteUnrecognized(id string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.unrecognized = append(w.unrecognized, id)
}

func (w *walk) failureOf(typeName string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return lo.FromPtr(w.failures[typeName]).Err
}

// wait returns when the listings have ended.
func (w *walk) wait() {
	w.queue.wait()
	sortObjects(w.objects)
	w.listed = w.objects
}

// finish waits for the listings, and judges and selects their objects.
func (w *walk) finish(ctx context.Context) *Inventory {
	w.wait()
	nameByReferences(w.objects)
	w.linkParents(slices.Concat(w.objects, w.given))
	found := &Inventory{Objects: lo.Filter(w.objects, func(o *Object, _ int) bool { return w.isWanted(o) })}
	w.setAside(ctx, found.Objects)
	for _, typeName := range slices.Sorted(maps.Keys(w.failures)) {
		// Excluding a type or a data source accepts its failure, even if other types needed it.
		if !matchesAny(w.options.ExcludeTypes, typeName) {
			found.Failures = append(found.Failures, *w.failures[typeName])
		}
	}
	return found
}

func (w *walk) coverage() Coverage {
	failed := maps.Clone(w.notImportable)
	for typeName := range w.failures {
		failed[typeName] = true
	}
	coverage := Coverage{Block: w.block.Name, Types: len(w.schemas.Resources)}
	coverage.Unrecognized = slices.Sorted(slices.Values(w.unrecognized))
	found := map[string]bool{}
	if g := w.globalIDs; g != nil {
		found = lo.MapValues(g.wanted, func(_ bool, typeName string) bool { return g.mayFind(typeName) })
	}
	adoptable := map[string]bool{}
	for _, o := range w.objects {
		found[o.TypeName] = true
		adoptable[o.TypeName] = adoptable[o.TypeName] || o.SetAside == nil && w.isWanted(o)
	}
	reaches := w.reaches(found, failed)
	for _, typeName := range w.selectedTypes() {
		switch reaches[typeName] {
		case all:
			coverage.Listed = append(coverage.Listed, typeName)
		case some:
			coverage.Partly = append(coverage.Partly, typeName)
		}
	}
	coverage.Gaps = w.gaps(reaches, adoptable)
	return coverage
}

// gaps takes the types of which objects were found that are not set aside.
func (w *walk) gaps(reaches map[string]reach, adoptable map[string]bool) (gaps []Gap) {
	for _, typeName := range w.types {
		if w.failures[typeName] != nil || matchesAny(w.options.ExcludeTypes, typeName) {
			continue
		}
		gap, isSelected := Gap{Type: typeName, Partly: reaches[typeName] == some}, w.isSelected(typeName)
		switch parent, other := w.links[typeName].parent, w.rows[typeName].AlsoOf; {
		case isSelected && reaches[typeName] == all:
			continue
		case isSelected && adoptable[parent] && !w.listsAllOfParent(typeName):
			gap.Parent = parent
		case adoptable[other]:
			gap.Parent, gap.Partly = other, gap.Partly && isSelected
		case isSelected && gap.Partly && parent == "" && (adoptable[typeName] || w.rows[typeName].Common):
		case !isSelected || !matchesAny(w.options.Types, typeName):
			continue
		}
		gaps = append(gaps, gap)
	}
	return gaps
}

// listsAllOfParent reports whether a parent that is found comes with all its children of a type.
func (w *walk) listsAllOfParent(typeName string) bool {
	return !w.notImportable[typeName] && slices.ContainsFunc(w.ways[typeName], func(way way) bool { return !way.partial })
}
