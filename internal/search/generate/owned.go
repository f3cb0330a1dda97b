package generate

import (
	"context"
	"fmt"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/hclgen"
)

// Some things can be written inside a parent, as a security group's rules can, or as
// resources of their own. Written both ways, each apply undoes an edit of the other.

// object is an imported or managed resource, as far as finding such overlaps needs it.
type object struct {
	hclgen.Referent
	items []hclgen.Item
}

func (r *resource) object() object { return object{r.referent, r.body.Items()} }

// leaveToOwners takes out of each body the arguments that another resource manages.
func (g *Generator) leaveToOwners(ctx context.Context, resources []*resource) {
	managed := g.managedObjects()
	var children []object
	for _, r := range resources {
		children = append(children, r.object())
	}
	children = append(children, managed...)
	var candidates []*candidate
	var names []string
	for i, r := range resources {
		for _, child := range children {
			for _, name := range overlaps(children[i], child) {
				if r.owners == nil {
					r.owners = map[string][]string{}
				}
				if r.owners[name] == nil {
					candidates, names = append(candidates, &candidate{owner: r, body: r.body.Without(name)}), append(names, name)
				}
				r.owners[name] = append(r.owners[name], child.Address)
			}
		}
		g.noteInlineInParent(managed, children[i])
	}
	// With no answer from the provider, ignore_changes is the form that is always safe.
	err := g.try(ctx, candidates)
	for i, c := range candidates {
		r := c.owner
		r.body = r.body.Without(names[i])
		if err != nil || cost(c.verdict) > cost(r.verdict) {
			r.ignored = append(r.ignored, names[i])
		}
	}
}

// managedObjects lists the resources that the user's own configuration has.
func (g *Generator) managedObjects() (objects []object) {
	for _, addr := range g.imported.Addresses() {
		known := g.imported.Resources[addr]
		if known == nil || g.Root.Config.Resource(addr) == nil {
			continue
		}
		referent := g.referent(addr, known)
		if body, err := hclgen.FromState(referent.Values, referent.Schema); err == nil {
			objects = append(objects, object{referent, body.Items()})
		}
	}
	return objects
}

// noteInlineInParent warns of the overlap that only the user can mend.
func (g *Generator) noteInlineInParent(managed []object, child object) {
	for _, parent := range managed {
		for _, name := range overlaps(parent, child) {
			if block := g.Root.Config.Resource(parent.Address); block.Sets(name) {
				g.Root.Note(fmt.Sprintf("Remove %s from %s. %s now manages the same thing, and if both set it, "+
					"each apply will undo a change to the other.", name, parent.Address, child.Address))
			}
		}
	}
}
