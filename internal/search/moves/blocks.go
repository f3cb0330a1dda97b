package moves

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
)

// block is one or more blocks of a root's new file, and the pairs that need them.
type block struct {
	text  string
	pairs []pair
}

func textOfAll(blocks []*block) string {
	return strings.Join(lo.Map(blocks, func(b *block, _ int) string { return b.text }), "\n")
}

func movedBlock(from, to string) string {
	return fmt.Sprintf("moved {\n  from = %s\n  to   = %s\n}\n", from, to)
}

func importBlock(to, id string) string {
	return fmt.Sprintf("import {\n  to = %s\n  id = %s\n}\n", to, hclwrite.TokensForValue(cty.StringVal(id)).Bytes())
}

func (r *Root) removedBlock(from string) string {
	if r.Removed == BareRemovedBlock {
		return "# Only OpenTofu keeps the object with this form. From 1.10 on, add lifecycle { destroy = false }.\n" +
			fmt.Sprintf("removed {\n  from = %s\n}\n", from)
	}
	return fmt.Sprintf("removed {\n  from = %s\n\n  lifecycle {\n    destroy = false\n  }\n}\n", from)
}

// blocks writes a root's part of some pairs.
func (s *search) blocks(r *Root, pairs []pair) []*block {
	var moves, forgets []pair
	var imports []*block
	for _, p := range pairs {
		if !p.isHandover() && p.from.root == r {
			moves = append(moves, p)
		}
		if p.isHandover() && p.from.root == r && !p.from.forgotten && r.Removed != NoRemovedBlock {
			forgets = append(forgets, p)
		}
		if p.isHandover() && p.to.root == r {
			imports = append(imports, &block{importBlock(p.to.Address, s.importIDs[p]), []pair{p}})
		}
	}
	return slices.Concat(r.impliedBlocks(slices.Concat(moves, forgets)), r.movedBlocks(moves), r.removedBlocks(forgets), imports)
}

// impliedBlocks spells out the moves that the engine makes by itself when count is added or taken away.
// It stops making them for a resource as soon as a moved block names that resource.
func (r *Root) impliedBlocks(pairs []pair) (blocks []*block) {
	naming := map[string][]pair{}
	for _, p := range pairs {
		for _, i := range []*instance{p.from, p.to} {
			if resource := address.Resource(i.Address); i.root == r {
				naming[resource] = append(naming[resource], p)
			}
		}
	}
	for _, addr := range r.first.Addresses() {
		was := r.first.Changes[addr].PreviousAddress
		if needing := naming[address.Resource(addr)]; was != "" && needing != nil && r.checked.Config.MoveFrom(was) == nil {
			blocks = append(blocks, &block{movedBlock(was, addr), needing})
		}
	}
	return blocks
}

// ends are the two addresses of a moved block.
type ends struct{ from, to string }

// noKey ends the address of a module's only instance, to tell it from that of the call.
const noKey = "[]"

func (p path) endpoint() string { return p.String() + lo.Ternary(p[len(p)-1] == "", noKey, "") }

// widerEnds lists the blocks for a module or a resource that would make a pair's move, the widest first.
func widerEnds(p pair) (all []ends) {
	from, to := p.from.path, p.to.path
	for len(from) > 1 && len(to) > 1 && from[len(from)-1] == to[len(to)-1] {
		from, to = from[:len(from)-1], to[:len(to)-1]
		// Without a key at either end, the engine takes a block to be for the whole call.
		if from[len(from)-1]+to[len(to)-1] != "" {
			all = append(all, ends{from.endpoint(), to.endpoint()})
		}
	}
	slices.Reverse(all)
	return all
}

// movedBlocks gives one block to a module or a resource whose objects all move alike.
func (r *Root) movedBlocks(pairs []pair) (blocks []*block) {
	// held counts the objects below each address, and declared has the addresses that are configured.
	held, declared, served := map[string]int{}, map[string]bool{}, map[ends]int{}
	for addr, delta := range r.first.Deltas {
		full := pathOf(addr)
		for i := range full {
			prefix := full[:i+1].endpoint()
			held[prefix] += lo.Ternary(delta.Action == plan.Create, 0, 1)
			declared[prefix] = declared[prefix] || r.leaving[addr] == nil
		}
	}
	for _, p := range pairs {
		for _, e := range widerEnds(p) {
			served[e]++
		}
	}
	serves := func(e ends) bool {
		return !r.separately && served[e] == held[e.from] && held[e.to] == 0 && !declared[e.from]
	}
	byEnds := map[ends]*block{}
	for _, p := range pairs {
		e := lo.FindOrElse(widerEnds(p), ends{p.from.Address, p.to.Address}, serves)
		if byEnds[e] == nil {
			// The engine allows one block for each new address, so a block that is there already is chained to.
			to := r.checked.Config.FormerAddress(strings.TrimSuffix(e.to, noKey))
			byEnds[e] = &block{text: movedBlock(strings.TrimSuffix(e.from, noKey), to)}
			blocks = append(blocks, byEnds[e])
		}
		byEnds[e].pairs = append(byEnds[e].pairs, p)
	}
	return blocks
}

// removedBlocks gives one block to a resource whose objects all leave.
func (r *Root) removedBlocks(forgets []pair) (blocks []*block) {
	leaving := lo.CountValuesBy(lo.Keys(r.leaving), address.Config)
	for _, pairs := range lo.PartitionBy(forgets, func(p pair) string { return address.Config(p.from.Address) }) {
		resource := address.Config(pairs[0].from.Address)
		if leaving[resource] == len(pairs) && r.checked.Config.Resource(resource) == nil {
			blocks = append(blocks, &block{r.removedBlock(resource), pairs})
			continue
		}
		for _, p := range pairs {
			blocks = append(blocks, &block{r.removedInstance(p.from), []pair{p}})
		}
	}
	return blocks
}

// removedInstance drops one object of a resource. A removed block takes no instance keys, so the
// object is first moved to a resource of its own, which keeps its name for the rest of the search.
func (r *Root) removedInstance(object *instance) string {
	config := r.checked.Config
	for object.ownResource == "" {
		r.ownResources++
		name := fmt.Sprintf("%s_leaving_%d", object.path.name(), r.ownResources)
		if config.Resource(name) == nil && r.first.Changes[name] == nil && config.FormerAddress(name) == name {
			object.ownResource = name
		}
	}
	return movedBlock(object.Address, object.ownResource) + "\n" + r.removedBlock(object.ownResource)
}

// blockAt finds the block on a line of the text that textOfAll gives, or returns nil.
func blockAt(blocks []*block, line int) *block {
	for _, b := range blocks {
		if line -= strings.Count(b.text, "\n") + 1; line <= 0 {
			return b
		}
	}
	return nil
}

func comparePairs(a, b pair) int {
	return cmp.Or(cmp.Compare(a.from.root.Name, b.from.root.Name), slices.CompareFunc(a.from.path, b.from.path, comparePart))
}

// comparePart puts [2] before [10].
func comparePart(a, b string) int {
	if strings.HasPrefix(a, "[") && strings.HasPrefix(b, "[") && a[1] != '"' && b[1] != '"' {
		return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
	}
	return cmp.Compare(a, b)
}
