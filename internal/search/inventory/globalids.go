package inventory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/search/cloud"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers/listings"
)

// maxCandidates bounds the types that are tried for one global ID.
const maxCandidates = 4

// globalIDs finds the objects of types that have no listing, from IDs such as ARNs. It guesses the type from the
// ID's service and kind. An object that the import gives counts only if it has that same global ID.
type globalIDs struct {
	*listings.GlobalIDs
	walk    *walk
	pattern *regexp.Regexp
	// types have a global ID. They are keyed by their names, without the provider's and without underscores.
	types map[string]string
	// wanted are the types that the walk needs, and that no listing covers.
	wanted map[string]bool

	mu           sync.Mutex
	tried        map[string]bool
	unrecognized []string
}

// globalID is the groups of the pattern.
type globalID struct{ service, scope, kind, name string }

// newGlobalIDs gives nil if the provider has no such IDs, or if no type needs them.
func newGlobalIDs(w *walk, needed map[string]bool) *globalIDs {
	if w.knowledge.GlobalIDs == nil {
		return nil
	}
	reaches := w.reaches(nil, nil)
	g := &globalIDs{
		GlobalIDs: w.knowledge.GlobalIDs, walk: w, pattern: regexp.MustCompile(w.knowledge.GlobalIDs.Pattern),
		types: map[string]string{}, wanted: map[string]bool{}, tried: map[string]bool{},
	}
	for _, typeName := range w.types {
		hasID := func(name string) bool { return isString(w.schemas.Resources[typeName].Attributes[name]) }
		if _, rest, _ := strings.Cut(typeName, "_"); slices.ContainsFunc(providers.For(w.block.Provider).GlobalIDs, hasID) {
			g.types[squash(rest)] = typeName
			if needed[typeName] && reaches[typeName] != all {
				g.wanted[typeName] = true
			}
		}
	}
	return lo.Ternary(len(g.wanted) > 0, g, nil)
}

// squash makes "state_machine", "state-machine" and "stateMachine" equal.
func squash(name string) string { return strings.ToLower(withoutSeparators.Replace(name)) }

var withoutSeparators = strings.NewReplacer("_", "", "-", "")

// mayFind reports whether the query may name objects of a type: it names those that have tags.
func (g *globalIDs) mayFind(typeName string) bool {
	return g.wanted[typeName] && g.walk.schemas.Resources[typeName].Attributes["tags"] != nil
}

func (g *globalIDs) parse(id string) (_ globalID, ok bool) {
	match := g.pattern.FindStringSubmatch(id)
	if match == nil {
		return globalID{}, false
	}
	group := func(name string) string { return match[g.pattern.SubexpIndex(name)] }
	return globalID{group("service"), group("scope"), group("kind"), group("name")}, true
}

// query looks for the objects that the cloud itself names, such as those with a tag.
func (g *globalIDs) query(ctx context.Context) {
	if g.IDs == nil || !g.walk.canRead(g.Query) {
		return
	}
	g.walk.start(ctx, g.Source, func() error {
		ids, err := g.walk.queryIDs(ctx, g.Query, nil)
		for _, id := range ids {
			g.find(ctx, id, true)
		}
		return err
	})
}

// followReferences looks for the objects whose global IDs are values in an object.
func (g *globalIDs) followReferences(ctx context.Context, o *Object) {
	own := cloud.KeyOf(o.TypeName, o.Value).GlobalID()
	for _, value := range cty.DeepValues(o.Value) {
		if id := cloud.Text(value); id != own && g.pattern.MatchString(id) {
			g.find(ctx, id, false)
		}
	}
}

// find starts the search for one object. isNamed says that the cloud has named it as one of the block's own.
func (g *globalIDs) find(ctx context.Context, id string, isNamed bool) {
	parsed, _ := g.parse(id)
	types := g.candidates(parsed)
	key := fmt.Sprint(id, isNamed)
	g.mu.Lock()
	tried := g.tried[key]
	g.tried[key] = true
	g.mu.Unlock()
	wanted := lo.Filter(types, func(typeName string, _ int) bool { return g.wanted[typeName] })
	switch {
	case tried:
	case len(wanted) > 0:
		g.walk.start(ctx, wanted[0], func() error {
			found, err := g.try(ctx, id, wanted, isNamed)
			if isNamed && !found && err == nil && len(wanted) == len(types) {
				g.noteUnrecognized(id)
			}
			return err
		})
	case isNamed && len(types) == 0:
		g.noteUnrecognized(id)
	}
}

func (g *globalIDs) noteUnrecognized(id string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.unrecognized = append(g.unrecognized, id)
}

// candidates lists the types that an object may have: those that are called like its service and kind,
// or else those of its service whose names end in its kind.
func (g *globalIDs) candidates(id globalID) (types []string) {
	if named, found := g.Types[id.service+":"+id.kind]; found {
		return named
	}
	prefixes, found := g.Services[id.service]
	if !found {
		prefixes = []string{id.service}
	}
	kind := squash(id.kind)
	for _, prefix := range prefixes {
		for _, name := range []string{squash(prefix) + kind, squash(prefix) + strings.TrimSuffix(kind, "s")} {
			types = append(types, g.types[name])
		}
	}
	if types = lo.Uniq(lo.Compact(types)); len(types) > 0 || id.service == "" {
		return types
	}
	for name, typeName := range g.types {
		inService := func(prefix string) bool { return prefix != "" && strings.HasPrefix(name, squash(prefix)) }
		if strings.HasSuffix(name, kind) && slices.ContainsFunc(prefixes, inService) {
			types = append(types, typeName)
		}
	}
	slices.SortFunc(types, func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
	return types[:min(len(types), maxCandidates)]
}

func (g *globalIDs) try(ctx context.Context, id string, types []string, isNamed bool) (found bool, failure error) {
	want, _ := g.parse(id)
	// A reference may be to an object of another account or region, which the importer might read too.
	if !isNamed {
		if scopes, err := g.walk.evaluate(ctx, g.Scopes, nil); err != nil || !slices.Contains(texts(scopes), want.scope) {
			return false, nil //nolint:nilerr // The fact that could not be read is a failure already.
		}
	}
	importIDs, err := g.walk.evaluate(ctx, g.ImportIDs, map[string]cty.Value{
		"id": cty.StringVal(id), "service": cty.StringVal(want.service), "scope": cty.StringVal(want.scope),
		"kind": cty.StringVal(want.kind), "name": cty.StringVal(want.name),
	})
	if err != nil {
		return false, err
	}
	for _, typeName := range types {
		ids := lo.Uniq(texts(importIDs))
		if lo.Some(g.walk.reader.RequiredIdentity(typeName), providers.For(g.walk.block.Provider).GlobalIDs) {
			ids = []string{id}
		}
		for _, importID := range ids {
			target := cloud.Target{ID: importID}
			object, err := g.walk.reader.Fetch(ctx, typeName, target)
			if err == nil && !object.Value.IsNull() {
				// A provider that does not ask for its account's ID leaves that out of the scope.
				got, _ := g.parse(cloud.KeyOf(typeName, object.Value).GlobalID())
				if got.scope = want.scope; got == want {
					g.walk.add(ctx, object, target, nil)
					return true, nil
				}
			} else if err != nil && !isRefusal(err) {
				failure = cmp.Or(failure, fmt.Errorf("%s could not be read: %w", id, err))
			}
			if errors.Is(err, cloud.ErrNoAnswer) {
				return false, failure
			}
		}
	}
	return false, failure
}
