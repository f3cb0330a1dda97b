package generate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/samber/lo"

	"github.com/tfroundtrip/tfroundtrip/internal/search/lab"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/ctyvalue"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/providers/parts"
)

// Some things can be written inside a parent, as a security group's rules can, or as
// resources of their own. Written both ways, each apply undoes an edit of the other.

// object is an imported or managed resource, as far as finding such overlaps needs it.
type object struct {
	hclgen.Referent
	items []hclgen.Item
}

func (r *resource) object() object { return object{r.referent, r.body.Items()} }

// written is the body without the arguments that other resources manage.
func (r *resource) written() hclgen.Body {
	return r.body.Without(slices.Collect(maps.Keys(r.owners))...)
}

// leaveToOwners finds the arguments of each resource that another resource manages.
func (g *Generator) leaveToOwners(ctx context.Context, resources []*resource) {
	generated := lo.Map(resources, func(r *resource, _ int) object { return r.object() })
	managed := objectsOf(g.managed)
	children := indexChildren(slices.Concat(generated, managed, objectsOf(g.Elsewhere)))
	type question struct {
		leader   *resource
		argument string
	}
	answers := map[question]*candidate{}
	var candidates []*candidate
	for i, r := range resources {
		r.owners = children.inside(generated[i])
		for _, name := range slices.Sorted(maps.Keys(r.owners)) {
			if q := (question{cmp.Or(r.leader, r), name}); answers[q] == nil {
				answers[q] = r.with(r.body.Without(name))
				candidates = append(candidates, answers[q])
			}
		}
	}
	g.lab.Budget = minPlans * (1 + len(candidates)/lab.MaxVariants)
	// With no answer from the provider, ignore_changes is the form that is always safe.
	err := g.try(ctx, candidates)
	for _, r := range resources {
		for name := range r.owners {
			without := answers[question{cmp.Or(r.leader, r), name}].verdict
			if err != nil || cost(without) > cost(r.verdict) || r.isRewritten(name, without) {
				r.keptByIgnoring = append(r.keptByIgnoring, name)
			}
		}
	}
	g.noteInlineInParents(managed, indexChildren(generated))
}

// isRewritten reports whether a plan changes an argument both with and without it in the block,
// as when the provider spells a stored document in another way.
func (r *resource) isRewritten(name string, without lab.Verdict) bool {
	argument := hclgen.Item{Path: name}
	return isChanged(argument, r.verdict.Delta) && isChanged(argument, without.Delta)
}

func objectsOf(referents []hclgen.Referent) []object {
	return lo.FilterMap(referents, func(referent hclgen.Referent, _ int) (object, bool) {
		body, err := hclgen.FromState(referent.Values, referent.Schema)
		return object{referent, body.Items()}, err == nil
	})
}

// childIndex finds the objects that may be inside another.
type childIndex struct {
	// byValue has them under the values of their required arguments, one of which names the parent.
	byValue map[string][]object
	// byPath has those that package parts describes, under each start of their paths.
	byPath map[string][]object
}

func indexChildren(objects []object) childIndex {
	index := childIndex{map[string][]object{}, map[string][]object{}}
	for _, o := range objects {
		for _, item := range o.items {
			if item.Parent == "" && item.Required && !item.Block {
				index.byValue[ctyvalue.Text(item.Value)] = append(index.byValue[ctyvalue.Text(item.Value)], o)
			}
		}
		for _, path := range o.describe().Paths {
			for n := 2; n <= len(path); n++ {
				index.byPath[path[:n].Key()] = append(index.byPath[path[:n].Key()], o)
			}
		}
	}
	return index
}

func (o object) describe() parts.Description {
	return lo.FromPtr(parts.For(o.Provider).Describe(o.Type, parts.Values{Known: o.Values}))
}

// inside gives, for each argument of a parent, the addresses of the objects that manage it too.
func (index childIndex) inside(parent object) map[string][]string {
	owners := map[string][]string{}
	for _, identifier := range parent.Identifiers() {
		for _, child := range index.byValue[identifier] {
			for _, name := range overlaps(parent, child) {
				owners[name] = append(owners[name], child.Address)
			}
		}
	}
	// The values cannot show every overlap. An instance's block for a volume does not hold the volume's ID.
	for _, inline := range parent.describe().Inline {
		isSet := slices.ContainsFunc(parent.items, func(item hclgen.Item) bool { return item.Key == inline.Argument && !item.Required })
		for _, child := range index.byPath[inline.At.Key()] {
			if isSet && child.Type != parent.Type && child.Provider == parent.Provider && !child.isElsewhereThan(parent) {
				owners[inline.Argument] = append(owners[inline.Argument], child.Address)
			}
		}
	}
	return owners
}

// noteInlineInParents warns of the overlaps that only the user can mend.
func (g *Generator) noteInlineInParents(managed []object, generated childIndex) {
	for _, parent := range managed {
		owners := generated.inside(parent)
		for _, name := range slices.Sorted(maps.Keys(owners)) {
			if g.Root.Config.Resource(parent.Address).Sets(name) {
				g.Root.Note(fmt.Sprintf("Remove %s from %s. It is now managed by %s too, and if both set it, "+
					"each apply will undo a change to the other.", name, parent.Address, someOf(sortedSet(owners[name]))))
			}
		}
	}
}
