package tfconfig

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
)

// Move is a moved block.
type Move struct {
	Range    hcl.Range
	from, to address.Parsed
	// oneInstance is set when either address ends in a key. Otherwise all instances move.
	oneInstance bool
}

func (m *Module) addMove(block *hcl.Block) {
	attrs := content(block.Body, []string{"from", "to"}).Attributes
	if from, to := moveEndpoint(attrs["from"]), moveEndpoint(attrs["to"]); from != nil && to != nil {
		oneInstance := from[len(from)-1].Keyed() || to[len(to)-1].Keyed()
		m.moves = append(m.moves, Move{Range: block.DefRange, from: from, to: to, oneInstance: oneInstance})
	}
}

// moveEndpoint is nil for an argument that the engine will refuse.
func moveEndpoint(attr *hcl.Attribute) address.Parsed {
	if attr == nil {
		return nil
	}
	traversal, diags := hcl.AbsTraversalForExpr(attr.Expr)
	if diags.HasErrors() {
		return nil
	}
	parsed, _ := address.FromTraversal(traversal)
	if len(parsed) == 3 && parsed[0].Name == "resource" {
		return parsed[1:]
	}
	return parsed
}

// HasMoves reports whether any module that is loaded has a moved block.
func (c *Config) HasMoves() bool {
	for _, module := range c.Modules {
		if len(module.moves) > 0 {
			return true
		}
	}
	return false
}

// MoveFrom finds a moved block whose from covers an instance, or returns nil.
func (c *Config) MoveFrom(instance string) *Move {
	steps, _ := address.Parse(instance)
	for key := ""; c.Modules[key] != nil; key, steps = strings.TrimPrefix(key+"."+steps[1].Name, "."), steps[2:] {
		for _, move := range c.Modules[key].moves {
			if move.covers(steps) {
				return &move
			}
		}
		if len(steps) <= 2 || steps[0].Name != "module" {
			break
		}
	}
	return nil
}

// FormerAddress follows moved blocks back from the address of a module, a resource or an instance.
// It gives the address itself if no block has that as its target.
func (c *Config) FormerAddress(addr string) string {
	seen := map[string]bool{}
	for former := addr; former != "" && !seen[former]; former = c.movedFrom(addr) {
		addr, seen[former] = former, true
	}
	return addr
}

func (c *Config) movedFrom(addr string) string {
	all, _ := address.Parse(addr)
	for key, steps := "", all; c.Modules[key] != nil && len(steps) >= 2; {
		target := steps.String()
		for _, move := range c.Modules[key].moves {
			if move.to[len(move.to)-1].Name == steps[len(steps)-1].Name && move.to.String() == target {
				return slices.Concat(all[:len(all)-len(steps)], move.from).String()
			}
		}
		if steps[0].Name != "module" {
			break
		}
		key, steps = strings.TrimPrefix(key+"."+steps[1].Name, "."), steps[2:]
	}
	return ""
}

// covers takes an address from the block's own module.
func (m Move) covers(instance address.Parsed) bool {
	if len(instance) < len(m.from) {
		return false
	}
	for i, step := range m.from {
		other := instance[i]
		anyKey := i == len(m.from)-1 && !m.oneInstance
		sameKey := step.Keyed() == other.Keyed() && (!step.Keyed() || step.Key.RawEquals(other.Key))
		if step.Name != other.Name || !anyKey && !sameKey {
			return false
		}
	}
	return true
}
