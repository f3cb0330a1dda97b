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
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/protocol"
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
	// types have a global ID or tags. They are keyed by their names, without the provider's and without underscores.
	types map[string]string
	// wanted are the types that the walk needs, and that no listing covers.
	wanted map[string]bool
	// wasQueried is set once the cloud has named its objects.
	wasQueried bool

	mu    sync.Mutex
	tried map[string]bool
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
		attributes := w.schemas.Resources[typeName].Attributes
		hasID := func(name string) bool { return isString(attributes[name]) }
		if attributes["tags"] != nil || slices.ContainsFunc(providers.For(w.block.Provider).GlobalIDs, hasID) {
			_, rest, _ := strings.Cut(typeName, "_")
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
	return g.wasQueried && g.walk.schemas.Resources[typeName].Attributes["tags"] != nil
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
	g.walk.start(ctx, "", func() error {
		ids, err := g.walk.evaluate(ctx, g.IDs, nil)
		if err != nil {
			return lo.Ternary(errors.Is(err, errUnread), nil, err)
		}
		g.wasQueried = true
		for _, id := range texts(ids) {
			g.find(ctx, id, true)
		}
		return nil
	})
}

// followReferences looks for the objects whose global IDs are values in an object, or in a JSON text
// of it, such as a policy.
func (g *globalIDs) followReferences(ctx context.Context, o *Object) {
	// What looks like a child's own global ID may be that of its target.
	own := lo.Ternary(o.Parent == nil, cloud.KeyOf(o.TypeName, o.Value).GlobalID(), "")
	values := o.Value.AsValueMap()
	for name, a := range g.walk.schemas.Resources[o.TypeName].Attributes {
		if a.Sensitive {
			delete(values, name) // A failure would quote a part of it.
		}
	}
	for _, value := range cty.DeepValues(cty.ObjectVal(values)) {
		for id := range strings.SplitSeq(ctyvalue.Text(value), `"`) {
			if id != own && g.pattern.MatchString(id) {
				g.find(ctx, id, false)
			}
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
				g.walk.noteUnrecognized(id)
			}
			return err
		})
	case isNamed && len(types) == 0:
		g.walk.noteUnrecognized(id)
	}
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
		scopes, err := g.walk.evaluate(ctx, g.Scopes, nil)
		if err != nil || !slices.Contains(texts(scopes), want.scope) {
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
			if err == nil && g.is(object, want) {
				g.walk.add(ctx, object, target, nil)
				return true, nil
			}
			if err != nil && !isRefusal(err) {
				failure = cmp.Or(failure, cloud.Unreadable(target, err))
			}
			if errors.Is(err, cloud.ErrNoAnswer) {
				return false, failure
			}
		}
	}
	return false, failure
}

// is reports whether an object has a global ID. One of a type that shows none must have its name as the id.
func (g *globalIDs) is(object protocol.Object, want globalID) bool {
	if object.Value.IsNull() {
		return false
	}
	id := cmp.Or(cloud.KeyOf(object.TypeName, object.Value).GlobalID(), ctyvalue.Text(ctyvalue.Attribute(object.Value, "id")))
	got, isGlobal := g.parse(id)
	// A provider that does not ask for its account's ID leaves that out of the scope.
	got.scope = want.scope
	return got == want || !isGlobal && id == want.name
}
